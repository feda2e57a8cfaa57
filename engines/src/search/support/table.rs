//! The cells as one support sees them.
//!
//! Losses are kept relative to label 0. The **margin** of another label is what it saves over label 0,
//! and the **gain** of a group of rows is the largest sum of margins, or 0. Merging groups never raises
//! their gain, which is what every bound rests on.

use paretree_model::{Branch, Label, PredicateId, Problem};
use rustc_hash::FxHashMap;

use super::rounds::Score;

/// One row for each combination of branches in which the label matters.
pub(crate) struct Table {
    /// The support. A **test** is a position here.
    pub predicates: Vec<PredicateId>,
    /// The branches of each test.
    pub arities: Vec<u32>,
    /// The number of margins in a row: one for each label but the first.
    pub channels: usize,
    /// The margins, row by row.
    pub margins: Vec<Score>,
    /// The loss of always answering label 0.
    pub base: Score,
    /// The loss when each row gets its best label.
    pub floor: Score,
    branches: Vec<Branch>,
}

impl Table {
    /// A table with no rows yet.
    pub(super) fn empty(problem: &Problem, support: &[PredicateId], base: Score) -> Self {
        const USUAL_ROWS: usize = 32;
        Self {
            predicates: support.to_vec(),
            arities: support.iter().map(|&id| problem.predicate(id).arity).collect(),
            channels: problem.cells.labels() - 1,
            margins: Vec::with_capacity(USUAL_ROWS),
            base,
            floor: base,
            branches: Vec::with_capacity(USUAL_ROWS * support.len()),
        }
    }

    pub(super) fn from_cells(problem: &Problem, support: &[PredicateId]) -> Self {
        let (cells, labels) = (&problem.cells, problem.cells.labels());
        let (keys, count) = keys(problem, support);
        let (mut votes, mut member) = (vec![0; count * labels], vec![0; count]);
        let mut weight = 0;
        for (cell, &key) in keys.iter().enumerate() {
            member[key] = cell;
            weight += cells.weight(cell) as Score;
            for &(label, vote) in cells.votes(cell) {
                votes[key * labels + label.index()] += vote as Score;
            }
        }
        let mut table = Self::empty(problem, support, weight - votes.iter().step_by(labels).sum::<Score>());
        for (votes, cell) in votes.chunks_exact(labels).zip(member) {
            table.push(votes, support.iter().map(|&id| problem.branch(id, cell)));
        }
        table
    }

    /// Adds the row for a new combination of branches, unless its votes are all alike.
    #[inline]
    pub(super) fn push(&mut self, votes: &[Score], branches: impl Iterator<Item = Branch>) {
        if votes.iter().any(|&vote| vote != votes[0]) {
            self.margins.extend(votes[1..].iter().map(|vote| vote - votes[0]));
            self.branches.extend(branches);
            self.floor -= gain(&self.margins[self.margins.len() - self.channels..]);
        }
    }

    pub fn rows(&self) -> usize {
        self.margins.len() / self.channels
    }

    #[inline]
    pub fn branch(&self, row: usize, test: usize) -> Branch {
        self.branches[row * self.predicates.len() + test]
    }

    #[inline]
    pub fn margins(&self, row: usize) -> &[Score] {
        &self.margins[row * self.channels..][..self.channels]
    }
}

/// A number for each cell that is equal where the branches are, and a limit on those numbers.
fn keys(problem: &Problem, support: &[PredicateId]) -> (Vec<usize>, usize) {
    let (mut keys, mut count) = (vec![0; problem.cells.len()], 1);
    for &id in support {
        let predicate = problem.predicate(id);
        let arity = predicate.arity as usize;
        for (key, &code) in keys.iter_mut().zip(&problem.features()[predicate.feature].codes) {
            *key = *key * arity + predicate.branch(code) as usize;
        }
        count *= arity;
        if count > 4 * keys.len() {
            let mut renumbered = FxHashMap::default();
            for key in &mut keys {
                let next = renumbered.len();
                *key = *renumbered.entry(*key).or_insert(next);
            }
            count = renumbered.len();
        }
    }
    (keys, count)
}

/// What the best label saves over label 0.
#[inline]
pub(crate) fn gain(margins: &[Score]) -> Score {
    match margins {
        [margin] => 0.max(*margin),
        _ => margins.iter().fold(0, |best, &margin| best.max(margin)),
    }
}

/// What a label saves over label 0.
#[inline]
pub(crate) fn margin(margins: &[Score], label: Label) -> Score {
    label.index().checked_sub(1).map_or(0, |channel| margins[channel])
}

/// The first label with the largest margin.
#[inline]
pub(crate) fn best_label(margins: &[Score]) -> Label {
    let best = gain(margins);
    let channel = margins.iter().position(|&margin| margin == best && best > 0);
    Label::new(channel.map_or(0, |channel| channel + 1))
}

/// Adds `sign` times `margins` to `sums`.
#[inline]
pub(crate) fn add(sums: &mut [Score], margins: &[Score], sign: Score) {
    match margins {
        [margin] => sums[0] += sign * margin,
        _ => sums.iter_mut().zip(margins).for_each(|(sum, margin)| *sum += sign * margin),
    }
}
