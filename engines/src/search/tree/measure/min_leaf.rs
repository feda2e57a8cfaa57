//! A least number of samples in each leaf, on top of any measure.

use paretree_model::{Label, Loss, Problem};

use super::super::stairs::Join;
use super::{Bounds, Measure};
use crate::search::space::{Block, CellSet, Lane, Stats};

/// Counts samples in one more channel, and forbids leaves that have some but too few.
pub(super) struct MinLeaf<M: Measure> {
    inner: M,
    stats: Stats,
    weights: Stats,
    least: M::Stat,
}

impl<M: Measure> MinLeaf<M> {
    pub(super) fn new(problem: &Problem, inner: M) -> Self {
        let cells = &problem.cells;
        let with_samples = |stats: &Stats| {
            Stats::new(cells.len(), stats.channels() + 1, |cell| {
                let own = stats.of(cell).iter().map(|&(channel, value)| (channel as usize, value));
                own.chain([(stats.channels(), cells.samples(cell) as i64)])
            })
        };
        let least = M::Stat::from_i64(problem.limits.min_leaf.min(cells.total_samples()) as i64);
        Self { stats: with_samples(inner.stats()), weights: with_samples(inner.weights()), least, inner }
    }
}

impl<M: Measure> Measure for MinLeaf<M> {
    type Stat = M::Stat;
    type Gain = M::Gain;
    const JOIN: Join = M::JOIN;

    /// More cells can make a forbidden leaf allowed.
    #[inline(always)]
    fn bounds(&self) -> Bounds {
        Bounds::None
    }

    fn stats(&self) -> &Stats {
        &self.stats
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        self.inner.channels() + 1
    }

    fn weights(&self) -> &Stats {
        &self.weights
    }

    #[inline(always)]
    fn gain(&self, sums: impl Fn(usize) -> Block<M::Stat>) -> Block<M::Gain> {
        let samples = sums(self.inner.channels());
        self.inner.gain(sums).zip(samples, |gain, samples| {
            if (samples > M::Stat::default()) & (samples < self.least) { M::Gain::VERY_LOW } else { gain }
        })
    }

    #[inline(always)]
    fn loss(&self, weight: i64, gain: M::Gain) -> Option<i64> {
        self.inner.loss(weight, gain)
    }

    fn floor(&self) -> Loss {
        self.inner.floor()
    }

    fn label(&self, problem: &Problem, cells: &CellSet) -> Label {
        self.inner.label(problem, cells)
    }
}
