//! The cells that a trajectory has passed: as a list, and as the sets that trees are fitted to.

use crate::set::Set;
use crate::task::{Rank, Task};

/// The distinct cells of a trajectory, with the action taken in each.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub ranks: Vec<Rank>,
    pub actions: Vec<u8>,
}

impl History {
    pub fn has(&self, cell: &[Rank]) -> bool {
        self.ranks.rchunks_exact(cell.len()).any(|known| known.iter().zip(cell).all(|(a, b)| a == b))
    }

    pub fn push(&mut self, cell: &[Rank], action: u8) {
        self.ranks.extend_from_slice(cell);
        self.actions.push(action);
    }

    pub fn pop(&mut self, columns: usize) {
        self.actions.pop();
        self.ranks.truncate(self.actions.len() * columns);
    }
}

/// The ranks that occur in a column, ascending, and for each the cells at or below it.
pub struct Ladder<S> {
    pub ranks: Vec<Rank>,
    pub up_to: Vec<S>,
}

impl<S: Set> Ladder<S> {
    fn insert(&mut self, cell: usize, rank: Rank, none: &S) {
        let rung = self.ranks.partition_point(|&other| other < rank);
        if self.ranks.get(rung) != Some(&rank) {
            self.ranks.insert(rung, rank);
            self.up_to.insert(rung, self.up_to[..rung].last().unwrap_or(none).clone());
        }
        self.up_to[rung..].iter_mut().for_each(|below| below.insert(cell));
    }

    /// Keeps only these cells, and the rungs that they need.
    fn retain(&mut self, kept: &S, none: &S) {
        let mut rungs = 0;
        for rung in 0..self.ranks.len() {
            let below = self.up_to[rung].and(kept);
            let is_needed = !below.is_within(self.up_to[..rungs].last().unwrap_or(none));
            (self.ranks[rungs], self.up_to[rungs]) = (self.ranks[rung], below);
            rungs += usize::from(is_needed);
        }
        self.ranks.truncate(rungs);
        self.up_to.truncate(rungs);
    }

    /// The rungs of the lowest and highest cell of a set that is not empty.
    #[inline]
    pub fn span(&self, set: &S) -> (usize, usize) {
        (self.lowest(set), self.highest(set))
    }

    #[inline]
    pub fn lowest(&self, set: &S) -> usize {
        self.up_to.partition_point(|below| !set.meets(below))
    }

    #[inline]
    fn highest(&self, set: &S) -> usize {
        self.up_to.partition_point(|below| !set.is_within(below))
    }
}

/// A history as sets. One history mostly begins like the one before, so only the rest is changed.
pub struct Cells<S> {
    history: History,
    none: S,
    pub all: S,
    pub ladders: Vec<Ladder<S>>,
    by_action: Vec<S>,
}

impl<S: Set> Cells<S> {
    pub fn new(task: &Task) -> Self {
        Self::with_capacity(task.columns(), task.actions, 0)
    }

    fn with_capacity(columns: usize, actions: usize, cells: usize) -> Self {
        let ladders = (0..columns).map(|_| Ladder { ranks: Vec::new(), up_to: Vec::new() }).collect();
        let none = S::empty(cells);
        Self {
            history: History::default(),
            all: none.clone(),
            ladders,
            by_action: vec![none.clone(); actions],
            none,
        }
    }

    pub fn load(&mut self, history: &History) {
        let (columns, count) = (self.ladders.len(), history.actions.len());
        if count > self.none.capacity() {
            *self = Self::with_capacity(columns, self.by_action.len(), count + count / 4);
        }
        let shared = shared_length(&self.history.ranks, &history.ranks) / columns;
        let same = shared_length(&self.history.actions[..shared], &history.actions);
        if shared < self.history.actions.len() {
            self.all = self.all.before(shared);
            self.ladders.iter_mut().for_each(|ladder| ladder.retain(&self.all, &self.none));
        }
        for (cell, ranks) in history.ranks.chunks_exact(columns).enumerate().skip(shared) {
            self.all.insert(cell);
            self.ladders
                .iter_mut()
                .zip(ranks)
                .for_each(|(ladder, &rank)| ladder.insert(cell, rank, &self.none));
        }
        self.by_action.iter_mut().for_each(|cells| *cells = cells.before(same));
        (same..count).for_each(|cell| self.by_action[usize::from(history.actions[cell])].insert(cell));
        self.history.ranks.clone_from(&history.ranks);
        self.history.actions.clone_from(&history.actions);
    }

    pub fn action(&self, cell: usize) -> u8 {
        self.history.actions[cell]
    }

    /// The cells with the action of a set's first, unless it is empty.
    #[inline]
    pub fn alike(&self, set: &S) -> Option<&S> {
        Some(&self.by_action[usize::from(self.action(set.first()?))])
    }
}

/// The length of the common prefix.
fn shared_length<T: PartialEq>(some: &[T], others: &[T]) -> usize {
    let blocks = some.as_chunks::<16>().0.iter().zip(others.as_chunks::<16>().0);
    let start = 16 * blocks.take_while(|(a, b)| a == b).count();
    start + some[start..].iter().zip(&others[start..]).take_while(|(a, b)| a == b).count()
}
