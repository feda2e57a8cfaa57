//! Checks that each answer belongs to its own input, by asking some inputs of a batch again in another order.
//!
//! A black box that shifts or reorders its answers then contradicts itself, but so does one that answers
//! at random. A contradiction therefore only starts an [`inquiry`](super::inquiry), which refuses the
//! black box if its answers provably follow other rows' inputs.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::inquiry;
use super::strays::Strays;
use crate::Error;
use crate::spec::sampling::SamplingOptions;
use crate::table::label_key;

/// So many inputs of a batch are asked again.
pub(crate) const SPOT: usize = 8;
/// Batches of some size pass once so many answers that are not their most frequent have been confirmed.
const CONFIRMED: usize = 3;
/// Batches are checked again when they have grown so much, since a black box may split only large ones.
const GROWTH: usize = 4;
/// A black box that answers at random is looked into no more often than this.
const INQUIRIES: u32 = 3;

/// An answer, whatever its spelling.
pub(super) type Answer = usize;

/// Gives the labels of the inputs at some positions of a batch.
type Call<'a> = &'a dyn Fn(&[usize]) -> Result<Vec<String>, Error>;

/// Why a check ends the run.
pub(super) enum Halt {
    /// What the black box does wrong, in words that follow its name.
    Misaligned(String),
    /// A call failed.
    Failed(Error),
}

/// What the checks so far have shown.
pub(super) struct Alignment {
    /// The queries that checks may still make.
    allowance: usize,
    /// The most inputs in one call.
    most_rows: usize,
    are_numbers: bool,
    by_text: FxHashMap<String, Answer>,
    by_key: FxHashMap<String, Answer>,
    texts: Vec<String>,
    strays: Strays,
    /// The size of the last batch that passed.
    passed: usize,
    confirmed: usize,
    inquiries: u32,
    /// Whether it has contradicted itself in sorted order, and every batch since then was sorted.
    seems_to_sort: bool,
}

/// Asks about the inputs at some positions of the batch that is being checked.
pub(super) struct Probe<'a> {
    alignment: &'a mut Alignment,
    call: Call<'a>,
}

impl Alignment {
    pub fn new(options: &SamplingOptions, are_numbers: bool) -> Self {
        Self {
            allowance: options.check_queries() as usize,
            most_rows: options.batch_size.unwrap_or(usize::MAX),
            are_numbers,
            by_text: FxHashMap::default(),
            by_key: FxHashMap::default(),
            texts: Vec::new(),
            strays: Strays::default(),
            passed: 0,
            confirmed: 0,
            inquiries: 0,
            seems_to_sort: false,
        }
    }

    /// A whole pool may take some of the queries that were kept back.
    pub fn allow_at_most(&mut self, queries: usize) {
        self.allowance = self.allowance.min(queries);
    }

    /// Checks the labels of a batch. Gives two labels that one input got, if that is all that is wrong.
    pub fn check(&mut self, labels: &[String], call: Call) -> Result<Option<[String; 2]>, Halt> {
        let is_due =
            labels.len() >= GROWTH * self.passed && self.inquiries < INQUIRIES && self.allowance >= SPOT / 2;
        if !is_due && !self.seems_to_sort && self.strays.has_seen_enough() {
            return Ok(None);
        }
        let batch = self.take(labels)?;
        self.refuse_sorted(&batch)?;
        // Equal answers are right in any order.
        if !is_due || batch.iter().all_equal() {
            return Ok(None);
        }
        let (spot, unusual) = spot(&batch, SPOT.min(self.allowance));
        let again = Probe { alignment: self, call }.ask(&spot)?;
        let changed = (0..spot.len()).filter(|&at| again[at] != batch[spot[at]]).collect_vec();
        let Some(&example) = changed.first() else {
            self.confirmed += unusual;
            if self.confirmed >= CONFIRMED {
                (self.passed, self.confirmed) = (batch.len(), 0);
            }
            return Ok(None);
        };
        self.seems_to_sort = changed.len() > 1 && inquiry::is_sorted(&again);
        self.refuse_sorted(&batch)?;
        (self.passed, self.inquiries) = (batch.len(), self.inquiries + 1);
        let mut probe = Probe { alignment: self, call };
        inquiry::refuse_displaced(&mut probe, &batch, &spot, &again)?;
        inquiry::refuse_reordered(&mut probe, &batch, &spot, &again)?;
        // A number may be rounded either way.
        let is_noteworthy = !self.are_numbers || changed.len() > 1;
        Ok(is_noteworthy
            .then(|| [batch[spot[example]], again[example]].map(|answer| self.texts[answer].clone())))
    }

    fn refuse_sorted(&mut self, batch: &[Answer]) -> Result<(), Halt> {
        self.seems_to_sort = self.seems_to_sort && inquiry::is_sorted(batch);
        if self.seems_to_sort { inquiry::refuse_sorted(batch) } else { Ok(()) }
    }

    /// The answers of one call.
    fn take(&mut self, labels: &[String]) -> Result<Vec<Answer>, Halt> {
        let answers = labels.iter().map(|label| self.answer(label)).collect_vec();
        self.strays.check(&answers, &self.texts).map_err(Halt::Misaligned).map(|()| answers)
    }

    fn answer(&mut self, label: &str) -> Answer {
        if let Some(&answer) = self.by_text.get(label) {
            return answer;
        }
        // The last digits of a number often depend on the size of the batch.
        let key = label_key(label);
        let rounded =
            key.parse().ok().filter(|_| self.are_numbers).map(|number: f64| format!("{number:.3e}"));
        let answer = *self.by_key.entry(rounded.unwrap_or(key)).or_insert_with(|| {
            self.texts.push(label.to_owned());
            self.texts.len() - 1
        });
        *self.by_text.entry(label.to_owned()).or_insert(answer)
    }
}

impl Probe<'_> {
    /// The queries that are left.
    pub fn allowance(&self) -> usize {
        self.alignment.allowance
    }

    /// The most inputs of the next call.
    pub fn room(&self) -> usize {
        self.alignment.most_rows.min(self.allowance())
    }

    pub fn text(&self, answer: Answer) -> &str {
        &self.alignment.texts[answer]
    }

    pub fn ask(&mut self, positions: &[usize]) -> Result<Vec<Answer>, Halt> {
        self.alignment.allowance -= positions.len();
        let labels = (self.call)(positions).map_err(Halt::Failed)?;
        self.alignment.take(&labels)
    }
}

/// Positions from all over a batch, with its answers in turn, since a rare answer is seldom repeated by
/// chance. Also gives how many of them lack the most frequent answer.
fn spot(batch: &[Answer], most: usize) -> (Vec<usize>, usize) {
    let by_answer = (0..batch.len()).rev().into_group_map_by(|&at| batch[at]);
    let groups =
        by_answer.into_values().sorted_by_key(|group| Reverse((group.len(), group[0]))).collect_vec();
    let spread = |(turn, group): (usize, &Vec<usize>)| {
        let stride = (group.len() / (most / 2)).max(1);
        let mut order = (0..stride).flat_map(|first| group.iter().skip(first).step_by(stride));
        order.nth(turn).copied()
    };
    let turns = (0..most).cartesian_product(groups.iter().step_by(groups.len().div_ceil(most)));
    let mut spot = turns.filter_map(spread).take(most).collect_vec();
    // Two answers then come as ABBABAAB, which no shift or sorting leaves as it is.
    spot.chunks_exact_mut(2).skip(1).take(2).for_each(<[_]>::reverse);
    let unusual = spot.iter().filter(|&&at| batch[at] != batch[groups[0][0]]).count();
    (spot, unusual)
}
