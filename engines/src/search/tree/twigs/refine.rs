//! Twigs over many thresholds, without trying each as the root.
//!
//! A pass scores a spread of thresholds. A stump's loss on one side only rises as that side gains
//! cells, and falls by at most the weight of the cells that it loses. So the nearest scored
//! thresholds bound those between, and only the ones that could still win go to the next pass.
//! The whole set bounds each category in the same way, which dismisses the rare ones.

use std::ops::Range;

use paretree_model::{FeatureKind, Stopped};

use super::super::Search;
use super::super::margins::{Margins, Members};
use super::super::measure::{Bounds, Measure};
use super::super::stairs::{OPEN, Stairs};
use super::sorted::Sorted;
use super::{SHAPES, Twig, Twigs, from_gains};
use crate::search::space::{Block, LANES, Lane};

/// The twigs of a set. Those at or above the ceiling may be missing or not the best.
pub(in super::super) fn by_sorting<M: Measure>(
    search: &Search<M>,
    members: &Members<M::Stat>,
    margins: &Margins<M>,
    ceiling: &Stairs,
) -> Result<Twigs, Stopped> {
    let weight = members.weight.weight;
    let twigs = from_gains(search.measure, &margins.gains, weight);
    let mut refiner = Refiner { search, margins, weight, ceiling, twigs };
    if ceiling.reach() >= 2 && twigs.0[0].loss > 0 {
        let mut sorted = Sorted::new(search.measure, search.questions.problem, members, search.budget)?;
        let features = search.questions.problem.features();
        let (ordered, others): (Vec<_>, Vec<_>) =
            (0..features.len()).partition(|&feature| features[feature].kind == FeatureKind::Ordered);
        ordered.into_iter().try_for_each(|feature| refiner.refine(&mut sorted, feature))?;
        others.into_iter().try_for_each(|feature| refiner.sift(&mut sorted, feature))?;
    }
    Ok(refiner.twigs)
}

/// A threshold, or an end of the range, with the loss of the best stump on each side.
#[derive(Clone, Copy)]
struct Scored {
    holding_weight: i64,
    stumps: [i64; 2],
}

/// Candidates that are still open, between two that were scored.
#[derive(Clone)]
struct Gap {
    positions: Range<usize>,
    low: Scored,
    high: Scored,
}

struct Refiner<'a, M: Measure> {
    search: &'a Search<'a, M>,
    margins: &'a Margins<M>,
    weight: i64,
    ceiling: &'a Stairs,
    twigs: Twigs,
}

impl<M: Measure> Refiner<'_, M> {
    /// All candidates of a feature. At either end of the range, one side is the whole set.
    fn whole_range(&self, feature: usize) -> Gap {
        let whole = self.twigs.0[0].loss;
        Gap {
            positions: self.margins.of_features[feature].clone(),
            low: Scored { holding_weight: self.weight, stumps: [0, whole] },
            high: Scored { holding_weight: 0, stumps: [whole, 0] },
        }
    }

    /// Tries the categories of a feature that could still win.
    fn sift(&mut self, sorted: &mut Sorted<M>, feature: usize) -> Result<(), Stopped> {
        let range = self.whole_range(feature);
        let mut rest = range.positions.clone();
        loop {
            let open = rest.by_ref().filter(|&position| self.could_win(&range, position, position));
            let picked: Vec<_> = open.take(LANES).collect();
            if picked.is_empty() {
                return Ok(());
            }
            sorted.set_root(feature);
            self.score(sorted, feature, &picked)?;
        }
    }

    /// Tries the thresholds of a feature that could still win.
    fn refine(&mut self, sorted: &mut Sorted<M>, feature: usize) -> Result<(), Stopped> {
        let is_bounded = self.search.measure.bounds() >= Bounds::Monotone;
        let mut gaps = vec![self.whole_range(feature)];
        loop {
            if is_bounded {
                gaps.iter_mut().for_each(|gap| self.trim(gap));
            }
            gaps.retain(|gap| !gap.positions.is_empty());
            let picked = spread(&gaps, is_bounded);
            if picked.is_empty() {
                return Ok(());
            }
            sorted.set_root(feature);
            let mut scored = picked.iter().copied().zip(self.score(sorted, feature, &picked)?).peekable();
            for mut gap in std::mem::take(&mut gaps) {
                while let Some((position, scored)) = scored.next_if(|next| next.0 < gap.positions.end) {
                    gaps.push(Gap { positions: gap.positions.start..position, high: scored, ..gap });
                    (gap.positions.start, gap.low) = (position + 1, scored);
                }
                gaps.push(gap);
            }
        }
    }

    /// Tries these candidates as the root, in one pass.
    fn score(
        &mut self,
        sorted: &Sorted<M>,
        feature: usize,
        picked: &[usize],
    ) -> Result<Vec<Scored>, Stopped> {
        let Search { questions, budget, .. } = *self.search;
        budget.check()?;
        let levels = Block::from_fn(|lane| {
            let question = self.margins.candidates[picked[lane.min(picked.len() - 1)]].question as usize;
            M::Stat::from_i64(questions.level(feature, question).into())
        });
        let gains = sorted.stumps(levels, budget)?;
        let scored = picked.iter().enumerate().map(|(lane, &position)| {
            let leaves = self.leaves(position);
            let stumps = self.losses(position, [gains[0].0[lane], gains[1].0[lane]]);
            for &shape in &SHAPES[1..] {
                self.offer(
                    position,
                    shape,
                    [0, 1].map(|side| if shape[side] { stumps[side] } else { leaves[side] }),
                );
            }
            Scored { holding_weight: self.margins.candidates[position].weight.weight, stumps }
        });
        Ok(scored.collect())
    }

    /// Cuts off both ends of a gap as far as they are hopeless, in steps that halve.
    fn trim(&self, gap: &mut Gap) {
        let mut step = gap.positions.len();
        while step > 0 && !gap.positions.is_empty() {
            let Range { start, end } = gap.positions;
            step = step.min(end - start);
            if !self.could_win(gap, start, start + step - 1) {
                gap.positions.start += step;
            } else if step < end - start && !self.could_win(gap, end - step, end - 1) {
                gap.positions.end -= step;
            } else {
                step /= 2;
            }
        }
    }

    /// Whether a threshold from `first` to `last` could be the root of a twig that is kept.
    fn could_win(&self, Gap { low, high, .. }: &Gap, first: usize, last: usize) -> bool {
        let [one, two, three] = self.twigs.0;
        let candidates = &self.margins.candidates;
        let mut stumps = [low.stumps[0], high.stumps[1]];
        if self.search.measure.bounds() == Bounds::Similar {
            stumps[0] =
                stumps[0].max(high.stumps[0] - (candidates[first].weight.weight - high.holding_weight));
            stumps[1] = stumps[1].max(low.stumps[1] - (low.holding_weight - candidates[last].weight.weight));
        }
        let leaves = [self.leaves(first)[0], self.leaves(last)[1]];
        let beats = |loss, best: Twig, below: i64| {
            loss < below.min(one.loss) && (loss, candidates[first].question) < (best.loss, best.question)
        };
        beats(M::JOIN.of(stumps[0], stumps[1]), three, self.ceiling.at(3).min(two.loss))
            || beats(
                M::JOIN.of(stumps[0], leaves[1]).min(M::JOIN.of(leaves[0], stumps[1])),
                two,
                self.ceiling.at(2),
            )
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

/// A block's worth of open positions: evenly spread where they will bound others, else the first.
fn spread(gaps: &[Gap], is_bounded: bool) -> Vec<usize> {
    let open: usize = gaps.iter().map(|gap| gap.positions.len()).sum();
    let count = open.min(LANES);
    let (mut gap, mut before) = (0, 0);
    let position = |lane| {
        let nth = if is_bounded { (2 * lane + 1) * open / (2 * count) } else { lane };
        while nth >= before + gaps[gap].positions.len() {
            before += gaps[gap].positions.len();
            gap += 1;
        }
        gaps[gap].positions.start + nth - before
    };
    (0..count).map(position).collect()
}
