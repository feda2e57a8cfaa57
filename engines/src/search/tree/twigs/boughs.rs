//! The level above twigs, in a plain problem with tables. Nearly all splits of a search are here.
//!
//! The rules are those of any split, but a side has just four sizes, so bounds are small arrays. And
//! each solved side bounds the sides of all other questions at once, through the table of weights.

use std::sync::Arc;

use paretree_model::Stopped;

use super::super::measure::{Bounds, Measure};
use super::super::node::{Node, Worker};
use super::super::stairs::OPEN;
use super::super::subtree::{Plan, Subtree};
use super::super::tables::{Counted, Tables};
use super::{Twigs, from_gains};
use crate::search::space::{Block, LANES, Lane, Pairs, kernel, one_block_at_a_time};

/// For each side and for 2 and 3 tests, a lower bound on the loss, in a block of questions.
type Floors<S> = [[Block<S>; 2]; 2];

/// The loss of a side with up to 0, 1, 2 and 3 tests, or a lower bound.
type Losses = [i64; 4];

/// The best tree of one size so far.
#[derive(Clone, Copy)]
struct Bough {
    loss: i64,
    question: usize,
    /// The number of tests on each side, and its twigs.
    sides: [(usize, Twigs); 2],
}

impl<M: Measure> Worker<'_, M> {
    /// Gives the node its trees of depth 3.
    pub(in super::super) fn boughs(
        &mut self,
        node: &Node<M>,
        tables: &Tables<M::Stat>,
        counted: &Counted<M>,
    ) -> Result<(), Stopped> {
        let (search, survey, weights) = (self.search, &node.survey, &counted.weights);
        let measure = search.measure;
        let ceiling = node.ceiling(search, 1);
        let mut ceiling: [i64; 8] = std::array::from_fn(|tests| ceiling.at(tests as u32));
        let mut best = [None; 8];
        let mut floors = vec![Floors::<M::Stat>::default(); weights.width()];
        let leaf = survey.leaf(measure).map_or(OPEN, |leaf| leaf.loss);
        let own = from_gains(measure, &survey.margins.gains, survey.weight.weight).losses(leaf);
        raise_floors(measure, &mut floors, weights, None, own);
        for &question in &tables.order {
            let sides = [false, true].map(|holds| survey.side_weight(question, holds));
            if sides[0].presence == 0 || sides[1].presence == 0 {
                continue;
            }
            let mut losses = [0, 1].map(|side| {
                let loss = |tier| {
                    measure.loss(sides[side].weight, survey.margins.gains.at(tier, question, side == 1))
                };
                let floor =
                    |tests: usize| floors[question / LANES][side][tests - 2].0[question % LANES].to_i64();
                [loss(0).unwrap_or(OPEN), loss(1).unwrap_or(OPEN), floor(2), floor(3)]
            });
            if question % 16 == 0 || tables.layout().sets.len() > 16 * LANES {
                search.budget.check()?;
            }
            let mut twigs = [Twigs::NONE; 2];
            let heavier = usize::from(sides[1].weight > sides[0].weight);
            for side in [heavier, 1 - heavier] {
                if could_use_twigs::<M>(&ceiling, &losses[side], &losses[1 - side]) {
                    twigs[side] = self.twigs_of_side(node, counted, (question, side == 1))?;
                    losses[side] = twigs[side].losses(losses[side][0]);
                    raise_floors(measure, &mut floors, weights, Some((question, side == 1)), losses[side]);
                } else {
                    losses[side][2..].fill(OPEN);
                }
            }
            for (failing, holding) in itertools::iproduct!(0..4, 0..4) {
                let (loss, tests) =
                    (M::JOIN.of(losses[0][failing], losses[1][holding]), 1 + failing + holding);
                if loss < ceiling[tests] {
                    ceiling[tests..].iter_mut().for_each(|ceiling| *ceiling = loss.min(*ceiling));
                    best[tests] =
                        Some(Bough { loss, question, sides: [(failing, twigs[0]), (holding, twigs[1])] });
                }
            }
        }
        for (tests, bough) in (0..).zip(best) {
            if let Some(Bough { loss, question, sides }) = bough {
                let branches =
                    Arc::new(sides.map(|(tests, twigs)| twigs.plan(tests, &search.grading)).to_vec());
                let plan = Plan::Fork { question: question as u32, branches };
                node.offer(search, Subtree { price: search.grading.plain_price(tests), loss, plan }, 1);
            }
        }
        Ok(())
    }
}

/// Whether 2 or 3 tests on this side could be part of a tree below the ceiling. They must gain on
/// fewer tests, which rules out a side that one test already gets right.
#[inline(always)]
fn could_use_twigs<M: Measure>(ceiling: &[i64; 8], own: &Losses, other: &Losses) -> bool {
    let mut could = false;
    for tests in 2..4 {
        for (other_tests, &other) in other.iter().enumerate() {
            could |=
                (own[tests] < own[1]) & (M::JOIN.of(own[tests], other) < ceiling[1 + tests + other_tests]);
        }
    }
    could
}

kernel! {
    /// Bounds every side by one whose losses are known: one side of a question, or else the whole
    /// set. Trees lose at least what they lose there, less what the cells that are gone could explain.
    fn raise_floors<M: Measure>(
        measure: &M,
        floors: &mut [Floors<M::Stat>],
        weights: &Pairs<M::Stat>,
        known: Option<(usize, bool)>,
        losses: Losses,
    ) {
        if measure.bounds() == Bounds::None {
            return;
        }
        // Without similarity only a subset helps, and presence tells exactly whether cells are gone.
        let channel = if measure.bounds() == Bounds::Similar { 0 } else { weights.channels() - 1 };
        let total = weights.totals()[channel];
        let size = Block::splat(match known {
            None => total,
            Some((question, true)) => weights.single(question, channel),
            Some((question, false)) => total.minus(weights.single(question, channel)),
        });
        for (block, floors) in floors.iter_mut().enumerate() {
            one_block_at_a_time();
            let (rows, singles) = weights.column(block);
            let shared = match known {
                None => singles[channel],
                Some((question, true)) => rows[question * weights.channels() + channel],
                Some((question, false)) => singles[channel].minus(rows[question * weights.channels() + channel]),
            };
            for (floors, gone) in floors.iter_mut().zip([shared, size.minus(shared)]) {
                for (floor, &loss) in floors.iter_mut().zip(&losses[2..]) {
                    let (loss, none) = (M::Stat::from_i64(loss), M::Stat::default());
                    *floor = floor.larger(gone.map(#[inline(always)] |gone| match measure.bounds() {
                        Bounds::Similar => loss.minus(gone),
                        _ if gone == none => loss,
                        _ => none,
                    }));
                }
            }
        }
    }
}
