//! Weighted errors.

use std::marker::PhantomData;

use paretree_model::{Cells, Loss};

use super::{Bounds, Measure};
use crate::search::space::{Block, Excess, Lane, Stats, one_block_at_a_time};

/// For any number of labels: a leaf gains the votes of its best label.
pub(super) struct Votes<L> {
    votes: Stats,
    weights: Stats,
    floor: Loss,
    lane: PhantomData<L>,
}

impl<L> Votes<L> {
    /// With `samples`, every cell matters, and its presence is its number of samples.
    pub(super) fn new(excess: Excess, samples: Option<&Cells>) -> Self {
        let weights = Stats::new(excess.weights.len(), 1 + usize::from(samples.is_some()), |cell| {
            [(0, excess.weights[cell]), (1, samples.map_or(0, |cells| cells.samples(cell) as i64))]
        });
        Self { votes: excess.votes, weights, floor: excess.floor, lane: PhantomData }
    }
}

impl<L: Lane> Measure for Votes<L> {
    type Stat = L;
    type Gain = L;
    const CUTS_BETWEEN_LABELS: bool = true;

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        Bounds::Similar
    }

    #[inline(always)]
    fn stats(&self) -> &Stats {
        &self.votes
    }

    fn weights(&self) -> &Stats {
        &self.weights
    }

    #[inline(always)]
    fn gain(&self, votes: impl Fn(usize) -> Block<L>) -> Block<L> {
        let mut most = Block::default();
        for label in 0..self.channels() {
            one_block_at_a_time();
            most = most.larger(votes(label));
        }
        most
    }

    #[inline(always)]
    fn loss(&self, weight: i64, gain: L) -> Option<i64> {
        (gain >= L::default()).then(|| weight - gain.to_i64())
    }

    fn floor(&self) -> Loss {
        self.floor
    }
}

/// For two labels one channel is enough: a leaf gains the margin by which its label wins.
pub(in super::super) struct Margin<L>(Votes<L>);

impl<L> Margin<L> {
    pub(in super::super) fn new(excess: Excess, samples: Option<&Cells>) -> Self {
        Self(Votes::new(Excess { votes: excess.margins(), ..excess }, samples))
    }
}

impl<L: Lane> Measure for Margin<L> {
    type Stat = L;
    type Gain = L;

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        Bounds::Similar
    }

    fn stats(&self) -> &Stats {
        &self.0.votes
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        1
    }

    fn weights(&self) -> &Stats {
        &self.0.weights
    }

    #[inline(always)]
    fn gain(&self, margin: impl Fn(usize) -> Block<L>) -> Block<L> {
        margin(0).map(L::magnitude)
    }

    /// |a| + |b| is the larger of |a + b| and |a − b|. The first is the gain of no test at all.
    #[inline(always)]
    fn split_gain(&self, part: impl Fn(usize) -> Block<L>, whole: impl Fn(usize) -> Block<L>) -> Block<L> {
        part(0).plus(part(0)).minus(whole(0)).map(L::magnitude)
    }

    #[inline(always)]
    fn loss(&self, weight: i64, gain: L) -> Option<i64> {
        (gain >= L::default()).then(|| (weight - gain.to_i64()) / 2)
    }

    fn floor(&self) -> Loss {
        self.0.floor
    }
}
