//! The labels that each cell accepts. A model is at the floor when it gives every cell one of them.

use paretree_model::{Cells, Label, Problem};

/// For each cell, the labels that lose the least there: one, unless its votes are tied.
pub(super) struct Accepted {
    pub labels: usize,
    starts: Vec<usize>,
    accepted: Vec<Label>,
}

impl Accepted {
    pub fn new(cells: &Cells) -> Self {
        let (mut starts, mut accepted) = (vec![0], Vec::with_capacity(cells.len()));
        for cell in 0..cells.len() {
            let votes = cells.votes(cell);
            match votes.iter().map(|vote| vote.1).max() {
                Some(most) => accepted.extend(votes.iter().filter(|vote| vote.1 == most).map(|vote| vote.0)),
                None => accepted.extend((0..cells.labels()).map(Label::new)),
            }
            starts.push(accepted.len());
        }
        Self { labels: cells.labels(), starts, accepted }
    }

    #[inline(always)]
    pub fn of(&self, cell: usize) -> &[Label] {
        &self.accepted[self.starts[cell]..self.starts[cell + 1]]
    }

    #[inline]
    pub fn accepts(&self, cell: usize, label: Label) -> bool {
        self.of(cell).contains(&label)
    }

    /// The cells that some answer gets wrong. The others need no thought.
    pub fn demanding(&self) -> Vec<usize> {
        (0..self.starts.len() - 1).filter(|&cell| self.of(cell).len() < self.labels).collect()
    }

    /// A label that all these cells accept. They are then *pure*.
    pub fn common(&self, cells: &[usize]) -> Option<Label> {
        let Some(&first) = cells.first() else { return Some(Label(0)) };
        self.of(first).iter().copied().find(|&label| cells.iter().all(|&cell| self.accepts(cell, label)))
    }

    /// The number of labels that a model must be able to give.
    pub fn forced_labels(&self) -> usize {
        let mut forced = vec![false; self.labels];
        for cell in 0..self.starts.len() - 1 {
            if let [only] = self.of(cell) {
                forced[only.index()] = true;
            }
        }
        forced.into_iter().filter(|&forced| forced).count()
    }
}

/// A problem that is to be solved at its floor.
pub(super) struct Task<'a> {
    pub problem: &'a Problem,
    pub accepted: Accepted,
    /// See [`Accepted::demanding`].
    pub cells: Vec<usize>,
}

impl<'a> Task<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let accepted = Accepted::new(&problem.cells);
        Self { problem, cells: accepted.demanding(), accepted }
    }
}
