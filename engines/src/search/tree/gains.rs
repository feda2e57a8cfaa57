//! The gains of the best leaf and the best stumps on each side of every question.

use std::ops::Range;

use super::measure::Measure;
use crate::search::space::{Block, LANES, Lane, Pairs, kernel, one_block_at_a_time};

/// Tier 0 holds leaves. Tier `1 + k` holds the best of that leaf and the stumps of the k-th cost.
#[derive(Default)]
pub(super) struct Gains<G> {
    tiers: usize,
    /// By block and then tier; the side where the question fails comes first.
    blocks: Vec<[Block<G>; 2]>,
}

impl<G: Lane> Gains<G> {
    /// Gains of leaves alone.
    pub(super) fn of_leaves(blocks: Vec<[Block<G>; 2]>) -> Self {
        Self { tiers: 1, blocks }
    }

    #[inline(always)]
    pub(super) fn tiers(&self) -> usize {
        self.tiers
    }

    #[inline(always)]
    pub(super) fn at(&self, tier: usize, position: usize, holds: bool) -> G {
        self.blocks[position / LANES * self.tiers + tier][usize::from(holds)].0[position % LANES]
    }

    /// The tiers of each block.
    #[inline(always)]
    pub(super) fn blocks(&self) -> std::slice::ChunksExact<'_, [Block<G>; 2]> {
        self.blocks.chunks_exact(self.tiers)
    }
}

/// Adjacent questions whose predicates belong to one tier.
pub(super) struct Run {
    pub(super) questions: Range<usize>,
    pub(super) tier: usize,
    /// Whether they are the branches of one predicate, and not each a predicate.
    pub(super) is_wide: bool,
}

/// Room to scan tables in.
#[derive(Default)]
pub(super) struct Scanner<S> {
    /// The sums where each question holds, by question and then channel.
    singles: Vec<S>,
    /// The sums where the questions of one block fail.
    failing: Vec<Block<S>>,
}

impl<S: Lane> Scanner<S> {
    /// Reads the gains of all tiers off a table.
    pub(super) fn scan<M>(
        &mut self,
        measure: &M,
        pairs: &Pairs<S>,
        runs: (&[Run], usize),
        gains: &mut Gains<M::Gain>,
    ) where
        M: Measure<Stat = S>,
    {
        gains.tiers = runs.1;
        scan(measure, pairs, runs.0, self, gains);
    }
}

kernel! {
    fn scan<M: Measure>(
        measure: &M,
        pairs: &Pairs<M::Stat>,
        runs: &[Run],
        scanner: &mut Scanner<M::Stat>,
        gains: &mut Gains<M::Gain>,
    ) {
        let channels = measure.channels();
        let Scanner { singles, failing } = scanner;
        singles.resize(pairs.width() * LANES * channels, M::Stat::default());
        for (block, singles) in singles.chunks_exact_mut(LANES * channels).enumerate() {
            let holding = &pairs.column(block).1[..channels];
            for (lane, singles) in singles.chunks_exact_mut(channels).enumerate() {
                singles.iter_mut().zip(holding).for_each(|(single, holding)| *single = holding.0[lane]);
            }
        }
        failing.resize(channels, Block::default());
        gains.blocks.resize(pairs.width() * gains.tiers, Default::default());
        for (block, tiers) in gains.blocks.chunks_exact_mut(gains.tiers).enumerate() {
            let (rows, holding) = pairs.column(block);
            for channel in 0..channels {
                one_block_at_a_time();
                failing[channel] = Block::splat(pairs.totals()[channel]).minus(holding[channel]);
            }
            let sides = Sides { measure, failing: &failing[..channels], holding: &holding[..channels] };
            let leaves = sides.leaves();
            for tier in tiers.iter_mut() {
                one_block_at_a_time();
                *tier = leaves;
            }
            for run in runs {
                let span = run.questions.start * channels..run.questions.end * channels;
                let rows = rows[span.clone()].chunks_exact(channels).zip(singles[span].chunks_exact(channels));
                let mut best = tiers[run.tier];
                if run.is_wide {
                    sides.try_wide(&mut best, rows);
                } else {
                    for (both, child) in rows {
                        one_block_at_a_time();
                        sides.try_stump(&mut best, both, child);
                    }
                }
                tiers[run.tier] = best;
            }
        }
    }
}

/// The sums on the two sides of a block of questions.
pub(super) struct Sides<'a, M: Measure> {
    pub(super) measure: &'a M,
    pub(super) failing: &'a [Block<M::Stat>],
    pub(super) holding: &'a [Block<M::Stat>],
}

impl<M: Measure> Sides<'_, M> {
    #[inline(always)]
    pub(super) fn leaves(&self) -> [Block<M::Gain>; 2] {
        [
            self.measure.gain(
                #[inline(always)]
                |channel| self.failing[channel],
            ),
            self.measure.gain(
                #[inline(always)]
                |channel| self.holding[channel],
            ),
        ]
    }

    /// Tries one more question as a stump on both sides. `child` has the sums where it holds, and
    /// `both` those where the block's questions hold too.
    #[inline(always)]
    pub(super) fn try_stump(
        &self,
        best: &mut [Block<M::Gain>; 2],
        both: &[Block<M::Stat>],
        child: &[M::Stat],
    ) {
        let failing = self.measure.split_gain(
            #[inline(always)]
            |channel| Block::splat(child[channel]).minus(both[channel]),
            #[inline(always)]
            |channel| self.failing[channel],
        );
        let holding = self.measure.split_gain(
            #[inline(always)]
            |channel| both[channel],
            #[inline(always)]
            |channel| self.holding[channel],
        );
        *best = [best[0].larger(failing), best[1].larger(holding)];
    }

    /// Like [`Self::try_stump`], for a predicate with a question for each branch.
    #[inline(always)]
    fn try_wide<'r>(
        &self,
        best: &mut [Block<M::Gain>; 2],
        branches: impl Iterator<Item = (&'r [Block<M::Stat>], &'r [M::Stat])>,
    ) {
        let mut total = [self.measure.gain(|_| Block::default()); 2];
        for (both, child) in branches {
            one_block_at_a_time();
            let failing = self.measure.gain(|channel| Block::splat(child[channel]).minus(both[channel]));
            for (total, gain) in total.iter_mut().zip([failing, self.measure.gain(|channel| both[channel])]) {
                *total = total.zip(gain, |total, gain| M::join(total, gain).larger(M::Gain::VERY_LOW));
            }
        }
        *best = [best[0].larger(total[0]), best[1].larger(total[1])];
    }
}
