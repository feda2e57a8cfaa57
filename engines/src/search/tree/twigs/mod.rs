//! Twigs: the best trees of depth 2, in closed form, where all tests are two-way and cost the same.
//!
//! Below the root, each side takes its best leaf or stump by itself. So it is enough to know those
//! two gains for both sides of every question.

mod refine;
mod sorted;

pub(super) use self::refine::by_sorting;
use super::gains::Gains;
use super::grading::Grading;
use super::measure::Measure;
use super::stairs::OPEN;
use super::subtree::{Plan, Subtree};
use crate::search::space::{Block, LANES, Lane, kernel};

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

impl Twigs {
    const NONE: Self = Self([Twig { loss: OPEN, question: u32::MAX, stumps: [false; 2] }; 3]);

    #[inline(always)]
    fn offer(&mut self, twig: Twig) {
        let best = &mut self.0[stumps_in(twig.stumps)];
        if (twig.loss, twig.question) < (best.loss, best.question) {
            *best = twig;
        }
    }

    /// Those that beat all smaller ones and a leaf that loses `leaf`.
    #[inline]
    pub(super) fn trees(self, mut leaf: i64, grading: &Grading) -> impl Iterator<Item = Subtree> {
        (1..).zip(self.0).filter_map(move |(tests, Twig { loss, question, stumps })| {
            let price = grading.plain_price(tests);
            let plan = if tests == 1 { Plan::Stump(price.cost) } else { Plan::Twig { question, stumps } };
            let is_better = loss < leaf;
            leaf = leaf.min(loss);
            is_better.then_some(Subtree { price, loss, plan })
        })
    }
}

#[inline(always)]
fn stumps_in(shape: [bool; 2]) -> usize {
    usize::from(shape[0]) + usize::from(shape[1])
}

kernel! {
    /// The twigs of a set, from the gains of leaves and stumps for every question.
    pub(super) fn from_gains<M: Measure>(measure: &M, gains: &Gains<M::Gain>, weight: i64) -> Twigs {
        let mut twigs = Twigs::NONE;
        for stumps in SHAPES {
            let mut most = Block::splat(M::Gain::VERY_LOW);
            for tiers in gains.blocks() {
                most = most.larger(twig_gains::<M>(tiers, stumps));
            }
            let most = most.largest();
            let Some(loss) = measure.loss(weight, most) else { continue };
            for (block, tiers) in gains.blocks().enumerate() {
                let lane = twig_gains::<M>(tiers, stumps).first_lane_with(most);
                if lane < LANES {
                    twigs.offer(Twig { loss, question: (block * LANES + lane) as u32, stumps });
                    break;
                }
            }
        }
        twigs
    }
}

#[inline(always)]
fn twig_gains<M: Measure>(tiers: &[[Block<M::Gain>; 2]], stumps: [bool; 2]) -> Block<M::Gain> {
    tiers[usize::from(stumps[0])][0].zip(tiers[usize::from(stumps[1])][1], M::join)
}
