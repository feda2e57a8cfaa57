//! The statistics of each cell.
//!
//! Answering `label` in a cell loses `weight − vote(label)`. For plain accuracy a vote is the number
//! of samples with that label and the weight is their sum. A matrix of error costs has the same form
//! without that sum, so engines rely only on `vote ≤ weight`.

use serde::{Deserialize, Serialize};

use crate::{Label, Loss};

/// The weight, votes and number of samples of each cell. Votes are sparse: labels may be many.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells {
    labels: usize,
    samples: Vec<u64>,
    weights: Vec<Loss>,
    starts: Vec<usize>,
    votes: Vec<(Label, Loss)>,
}

impl Cells {
    /// No cells yet, over this many labels.
    pub fn new(labels: usize) -> Self {
        Self { labels, samples: Vec::new(), weights: Vec::new(), starts: vec![0], votes: Vec::new() }
    }

    /// Adds a cell. Each label has at most one vote, and no vote exceeds `weight`.
    pub fn push(&mut self, samples: u64, weight: Loss, votes: &[(Label, Loss)]) {
        debug_assert!(votes.iter().all(|&(label, vote)| label.index() < self.labels && vote <= weight));
        self.samples.push(samples);
        self.weights.push(weight);
        self.votes.extend(votes.iter().filter(|&&(_, vote)| vote > 0));
        self.starts.push(self.votes.len());
    }

    /// Adds a cell for plain accuracy, from the number of samples with each label.
    pub fn push_counts(&mut self, counts: &[(Label, u64)]) {
        let samples = counts.iter().map(|&(_, count)| count).sum();
        self.push(samples, samples, counts);
    }

    /// The number of cells.
    #[inline]
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// Whether there is no cell.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// The number of labels.
    #[inline]
    pub fn labels(&self) -> usize {
        self.labels
    }

    /// The number of samples in a cell, whatever their weights.
    #[inline]
    pub fn samples(&self, cell: usize) -> u64 {
        self.samples[cell]
    }

    /// The number of samples in all cells.
    pub fn total_samples(&self) -> u64 {
        self.samples.iter().sum()
    }

    /// The loss of a label that has no vote in this cell.
    #[inline]
    pub fn weight(&self, cell: usize) -> Loss {
        self.weights[cell]
    }

    /// What each label saves of the cell's weight. Labels that save nothing are left out.
    #[inline]
    pub fn votes(&self, cell: usize) -> &[(Label, Loss)] {
        &self.votes[self.starts[cell]..self.starts[cell + 1]]
    }

    /// The loss of answering `label` in a cell.
    #[inline]
    pub fn loss(&self, cell: usize, label: Label) -> Loss {
        self.weight(cell) - self.votes(cell).iter().find(|vote| vote.0 == label).map_or(0, |vote| vote.1)
    }

    /// The least loss of any label in a cell.
    #[inline]
    pub fn floor_of(&self, cell: usize) -> Loss {
        self.weight(cell) - self.votes(cell).iter().map(|vote| vote.1).max().unwrap_or(0)
    }

    /// The loss that no model can avoid.
    pub fn floor(&self) -> Loss {
        (0..self.len()).map(|cell| self.floor_of(cell)).sum()
    }

    /// The best single answer for these cells, and its loss. Ties go to the first label.
    pub fn majority(&self, cells: impl IntoIterator<Item = usize>) -> (Label, Loss) {
        let (mut weight, mut totals) = (0, vec![0; self.labels]);
        for cell in cells {
            weight += self.weight(cell);
            for &(label, vote) in self.votes(cell) {
                totals[label.index()] += vote;
            }
        }
        let losses = totals.iter().enumerate().map(|(label, total)| (Label::new(label), weight - total));
        losses.min_by_key(|&(_, loss)| loss).unwrap_or((Label(0), weight))
    }
}
