//! Twigs: the best trees of depth 2, in closed form, where all tests are two-way and cost the same.
//!
//! Below the root, each side takes its best leaf or stump by itself. So it is enough to know those
//! two gains for both sides of every question.

mod boughs;
mod refine;
mod sorted;

pub(super) use self::refine::by_sorting;
use super::cache::Answer;
use super::gains::Gains;
use super::grading::Grading;
use super::measure::Measure;
use super::stairs::OPEN;
use super::subtree::{Plan, Subtree};
use crate::search::space::{Block, LANES, Lane, kernel, one_block_at_a_time};

/// The sides that have a stump, for each shape of twig. Ties go to the earlier.
const SHAPES: [[bool; 2]; 4] = [[false, false], [true, false], [false, true], [true, true]];

#[derive(Clone, Copy, Debug)]
struct Twig {
    loss: i64,
    question: u32,
    stumps: [bool; 2],
}

/// The best twig with 1, 2 and 3 tests. Ties go to the lowest question.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twigs([Twig; 3]);

impl Answer for Twigs {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl Twigs {
    const NONE: Self = Self([Twig { loss: OPEN, question: u32::MAX, stumps: [false; 2] }; 3]);

    #[inline(always)]
    fn offer(&mut self, twig: Twig) {
        let best = &mut self.0[stumps_in(twig.stumps)];
        if (twig.loss, twig.question) < (best.loss, best.question) {
            *best = twig;
        }
    }

    /// The least loss with up to 0, 1, 2 and 3 tests.
    #[inline]
    fn losses(&self, leaf: i64) -> [i64; 4] {
        let [one, two, three] = self.0.map(|twig| twig.loss.min(leaf));
        [leaf, one, one.min(two), one.min(two).min(three)]
    }

    fn plan(&self, tests: usize, grading: &Grading) -> Plan {
        match tests {
            0 => Plan::Leaf,
            1 => Plan::Stump(grading.plain_price(1).cost),
            _ => Plan::Twig { question: self.0[tests - 1].question, stumps: self.0[tests - 1].stumps },
        }
    }

    /// Those that beat all smaller ones and a leaf that loses `leaf`.
    pub(super) fn trees(self, leaf: i64, grading: &Grading) -> impl Iterator<Item = Subtree> {
        let losses = self.losses(leaf);
        (1..4).filter(move |&tests| losses[tests] < losses[tests - 1]).map(move |tests| Subtree {
            price: grading.plain_price(tests as u32),
            loss: losses[tests],
            plan: self.plan(tests, grading),
        })
    }
}

#[inline(always)]
fn stumps_in(shape: [bool; 2]) -> usize {
    usize::from(shape[0]) + usize::from(shape[1])
}

kernel! {
    /// The twigs of a set, as far as the gains of its candidates tell: with leaves alone, only those
    /// of one test, which need no question.
    pub(super) fn from_gains<M: Measure>(measure: &M, gains: &Gains<M::Gain>, weight: i64) -> Twigs {
        let mut twigs = Twigs::NONE;
        for &stumps in &SHAPES[..if gains.tiers() > 1 { SHAPES.len() } else { 1 }] {
            let (mut most, mut first) = (M::Gain::VERY_LOW, 0);
            for (block, tiers) in gains.blocks().enumerate() {
                one_block_at_a_time();
                let gains = twig_gains::<M>(tiers, stumps);
                let largest = gains.largest();
                if largest > most {
                    (most, first) = (largest, block * LANES + gains.first_lane_with(largest));
                }
            }
            if let Some(loss) = measure.loss(weight, most) {
                twigs.offer(Twig { loss, question: first as u32, stumps });
            }
        }
        twigs
    }
}

#[inline(always)]
fn twig_gains<M: Measure>(tiers: &[[Block<M::Gain>; 2]], stumps: [bool; 2]) -> Block<M::Gain> {
    tiers[usize::from(stumps[0])][0].zip(tiers[usize::from(stumps[1])][1], M::join)
}
