//! Compares a model's answers with the black box's.

use paretree_model::{Label, Model};
use rustc_hash::FxHashMap;

use super::apply::Prediction;
use super::leaf::{Leaf, owners, places};
use super::rows::Rows;
use crate::table::Texts;

/// Up to this many labels, a set of rows for each is quicker than visiting the rows.
const FEW_LABELS: usize = 16;

/// The black box's labels, ready to be counted within sets of rows.
pub(super) struct Truth<'a> {
    labels: &'a Texts,
    by_label: Option<Vec<Rows>>,
    positions: FxHashMap<&'a str, Label>,
}

impl<'a> Truth<'a> {
    pub fn new(labels: &'a Texts) -> Self {
        let codes = 0..labels.names.len() as u32;
        let by_label = (labels.names.len() <= FEW_LABELS)
            .then(|| codes.clone().map(|code| Rows::with_code(&labels.codes, code)).collect());
        let positions = labels.names.iter().map(String::as_str).zip(codes.map(Label)).collect();
        Self { labels, by_label, positions }
    }

    /// The number of samples with each label among these rows.
    fn count(&self, rows: &Rows) -> Vec<u64> {
        if let Some(by_label) = &self.by_label {
            return by_label.iter().map(|labelled| labelled.count_shared(rows)).collect();
        }
        let mut counts = vec![0; self.labels.names.len()];
        for row in rows.iter() {
            counts[self.labels.codes[row] as usize] += 1;
        }
        counts
    }

    fn agreeing(&self, counts: &[u64], answer: &str) -> u64 {
        self.positions.get(answer).map_or(0, |label| counts[label.index()])
    }

    pub fn leaves(&self, model: &Model<String>, prediction: &Prediction) -> Vec<Leaf> {
        let leaf = |(((at, label), member), rows)| {
            let counts = self.count(rows);
            let agreeing = self.agreeing(&counts, label);
            Leaf { member, at, label: String::from(label), samples: counts.iter().sum(), agreeing, fit: None }
        };
        places(model).into_iter().zip(owners(model)).zip(&prediction.leaves).map(leaf).collect()
    }

    /// The model's answers must all be among the labels.
    pub fn confusion(&self, prediction: &Prediction) -> Vec<(Label, Label, u64)> {
        let mut confusion = Vec::new();
        for (answer, rows) in &prediction.answers {
            let counts = (0..).map(Label).zip(self.count(rows)).filter(|&(_, count)| count > 0);
            confusion.extend(counts.map(|(truth, count)| (truth, self.positions[answer], count)));
        }
        confusion.sort_unstable();
        confusion
    }

    /// Up to `most` rows with a wrong answer, and that answer. The answers take turns, so that each shows.
    pub fn mistakes(&self, prediction: &Prediction, most: usize) -> Vec<(usize, Label)> {
        let mut mistakes = Vec::new();
        for (answer, rows) in &prediction.answers {
            let answer = self.positions[answer];
            let wrong = rows.iter().filter(|&row| self.labels.codes[row] != answer.0);
            mistakes.extend(wrong.take(most).enumerate().map(|(turn, row)| (turn, row, answer)));
        }
        mistakes.sort_unstable();
        mistakes.into_iter().take(most).map(|(_, row, answer)| (row, answer)).collect()
    }
}

/// The samples off the diagonal of a confusion matrix.
pub(super) fn errors(confusion: &[(Label, Label, u64)]) -> u64 {
    confusion.iter().filter(|(truth, answer, _)| truth != answer).map(|cell| cell.2).sum()
}
