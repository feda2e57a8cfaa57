//! Twigs over many thresholds, without trying each as the root.
//!
//! A pass scores a spread of thresholds. A stump's loss on one side only rises as that side gains
//! cells, and falls by at most the weight of the cells that it loses. So the nearest scored
//! thresholds bound those between, and only the ones that could still win go to the next pass.

use paretree_model::{FeatureKind, Stopped};

use super::super::Search;
use super::super::margins::{Margins, Members};
use super::super::measure::{Bounds, Measure};
use super::super::stairs::{OPEN, Stairs};
use super::sorted::Sorted;
use super::{SHAPES, Twig, Twigs};
use crate::search::space::{Block, LANES, Lane};

/// The twigs of a set. Those at or above the ceiling may be missing or not the best.
pub(in super::super) fn by_sorting<M: Measure>(
    search: &Search<M>,
    members: &Members<M::Stat>,
    margins: &Margins<M>,
    ceiling: &Stairs,
) -> Result<Twigs, Stopped> {
    let mut refiner = Refiner { search, margins, weight: members.weight.weight, ceiling, twigs: Twigs::NONE };
    for position in 0..margins.candidates.len() {
        refiner.offer(position, [false; 2], refiner.leaves(position));
    }
    if ceiling.reach() >= 2 && refiner.twigs.0[0].loss > 0 {
        let mut sorted = Sorted::new(search.measure, search.questions.problem, members, search.budget)?;
        for feature in 0..margins.of_features.len() {
            refiner.refine(&mut sorted, feature)?;
        }
    }
    Ok(refiner.twigs)
}

/// A threshold, or an end of the range, with lower bounds for a stump on each side.
#[derive(Clone, Copy)]
struct Scored {
    /// It comes after the candidates before this position.
    after: usize,
    holding_weight: i64,
    stumps: [i64; 2],
}

struct Refiner<'a, M: Measure> {
    search: &'a Search<'a, M>,
    margins: &'a Margins<M>,
    weight: i64,
    ceiling: &'a Stairs,
    twigs: Twigs,
}

impl<M: Measure> Refiner<'_, M> {
    fn refine(&mut self, sorted: &mut Sorted<M>, feature: usize) -> Result<(), Stopped> {
        let Search { questions, budget, .. } = *self.search;
        let positions = self.margins.of_features[feature].clone();
        let is_bounded = M::BOUNDS >= Bounds::Monotone
            && questions.problem.features()[feature].kind == FeatureKind::Ordered;
        // At either end of the range, one side is the whole set.
        let whole = Some(self.twigs.0[0].loss).filter(|&loss| loss < OPEN).unwrap_or(0);
        let mut scored = vec![
            Scored { after: positions.start, holding_weight: self.weight, stumps: [0, whole] },
            Scored { after: positions.end, holding_weight: 0, stumps: [whole, 0] },
        ];
        let mut open: Vec<usize> = positions.collect();
        let mut is_prepared = false;
        loop {
            if is_bounded {
                self.drop_hopeless(&mut open, &scored);
            }
            if open.is_empty() {
                return Ok(());
            }
            if !std::mem::replace(&mut is_prepared, true) {
                sorted.set_root(feature);
            }
            budget.check()?;
            let picked = if is_bounded {
                take_spread(&mut open)
            } else {
                open.split_off(open.len().saturating_sub(LANES))
            };
            let levels = Block::from_fn(|lane| {
                let question = self.margins.candidates[picked[lane.min(picked.len() - 1)]].question as usize;
                M::Stat::from_i64(questions.level(feature, question).into())
            });
            let gains = sorted.stumps(levels, budget)?;
            for (lane, &position) in picked.iter().enumerate() {
                let (leaves, stumps) =
                    (self.leaves(position), self.losses(position, gains.map(|side| side.0[lane])));
                for shape in &SHAPES[1..] {
                    self.offer(
                        position,
                        *shape,
                        [0, 1].map(|side| if shape[side] { stumps[side] } else { leaves[side] }),
                    );
                }
                let holding_weight = self.margins.candidates[position].weight.weight;
                scored.extend(is_bounded.then_some(Scored { after: position + 1, holding_weight, stumps }));
            }
            scored.sort_by_key(|scored| (scored.after, -scored.holding_weight));
        }
    }

    /// Keeps the thresholds that could be the root of a twig that is kept.
    fn drop_hopeless(&self, open: &mut Vec<usize>, scored: &[Scored]) {
        let [one, two, three] = self.twigs.0;
        let below_two = self.ceiling.at(2).min(one.loss);
        let below_three = self.ceiling.at(3).min(one.loss).min(two.loss);
        let mut next = 1;
        open.retain(|&position| {
            while scored[next].after <= position {
                next += 1;
            }
            let (low, high, candidate) = (scored[next - 1], scored[next], self.margins.candidates[position]);
            let mut stumps = [low.stumps[0], high.stumps[1]];
            if M::BOUNDS == Bounds::Similar {
                stumps[0] = stumps[0].max(high.stumps[0] - (candidate.weight.weight - high.holding_weight));
                stumps[1] = stumps[1].max(low.stumps[1] - (low.holding_weight - candidate.weight.weight));
            }
            let beats = |loss, best: Twig, below| {
                loss < below && (loss, candidate.question) < (best.loss, best.question)
            };
            beats(M::JOIN.of(stumps[0], stumps[1]), three, below_three) || {
                let leaves = self.leaves(position);
                beats(M::JOIN.of(stumps[0], leaves[1]).min(M::JOIN.of(leaves[0], stumps[1])), two, below_two)
            }
        });
    }

    #[inline]
    fn offer(&mut self, position: usize, stumps: [bool; 2], [failing, holding]: [i64; 2]) {
        let question = self.margins.candidates[position].question;
        self.twigs.offer(Twig { loss: M::JOIN.of(failing, holding), question, stumps });
    }

    #[inline]
    fn leaves(&self, position: usize) -> [i64; 2] {
        self.losses(
            position,
            [self.margins.gains.at(0, position, false), self.margins.gains.at(0, position, true)],
        )
    }

    #[inline]
    fn losses(&self, position: usize, gains: [M::Gain; 2]) -> [i64; 2] {
        let holding = self.margins.candidates[position].weight.weight;
        let loss = |weight, gain| self.search.measure.loss(weight, gain).unwrap_or(OPEN);
        [loss(self.weight - holding, gains[0]), loss(holding, gains[1])]
    }
}

/// Removes a block's worth of evenly spread positions.
fn take_spread(open: &mut Vec<usize>) -> Vec<usize> {
    if open.len() <= LANES {
        return std::mem::take(open);
    }
    let picked: Vec<_> = (0..LANES).map(|lane| open[(2 * lane + 1) * open.len() / (2 * LANES)]).collect();
    let mut next = 0;
    open.retain(|position| {
        let is_picked = picked.get(next) == Some(position);
        next += usize::from(is_picked);
        !is_picked
    });
    picked
}
