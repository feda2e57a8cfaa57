//! The sums on each side of each question, from one histogram for each feature.

use std::ops::Range;

use paretree_model::{Budget, FeatureKind, Stopped};

use super::gains::{Gains, Sides};
use super::measure::Measure;
use crate::search::space::{Block, LANES, Lane, Questions, Stats, kernel};

/// A question with the weight of the cells in which it holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) question: u32,
    pub(super) weight: Weight,
}

/// The first and last channel of [`Measure::weights`], summed over a set of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Weight {
    pub(super) weight: i64,
    pub(super) presence: i64,
}

impl Weight {
    pub(super) fn of(weights: &Stats, cell: usize) -> Self {
        let channel = |channel| {
            weights.of(cell).iter().find(|term| term.0 as usize == channel).map_or(0, |term| term.1)
        };
        Self { weight: channel(0), presence: channel(weights.channels() - 1) }
    }

    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, presence: self.presence + other.presence }
    }

    #[inline]
    pub(super) fn minus(self, other: Self) -> Self {
        Self { weight: self.weight - other.weight, presence: self.presence - other.presence }
    }
}

/// One statistic of one cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Term<S> {
    pub(super) cell: u32,
    pub(super) channel: u32,
    pub(super) value: S,
}

/// The statistics of a set of cells, laid out for passes over them.
pub(super) struct Members<S> {
    pub(super) terms: Vec<Term<S>>,
    weights: Vec<(u32, Weight)>,
    pub(super) totals: Vec<S>,
    pub(super) weight: Weight,
}

impl<S: Lane> Members<S> {
    pub(super) fn new<M: Measure<Stat = S>>(measure: &M, cells: impl Iterator<Item = usize>) -> Self {
        let totals = vec![S::default(); measure.channels()];
        let mut members = Self { terms: Vec::new(), weights: Vec::new(), totals, weight: Weight::default() };
        for cell in cells {
            let weight = Weight::of(measure.weights(), cell);
            members.weights.push((cell as u32, weight));
            members.weight = members.weight.plus(weight);
            for &(channel, value) in measure.stats().of(cell) {
                let term = Term { cell: cell as u32, channel, value: S::from_i64(value) };
                members.totals[channel as usize] = members.totals[channel as usize].plus(term.value);
                members.terms.push(term);
            }
        }
        members
    }
}

/// The questions that split a set in different ways, with the leaves on their sides. Of thresholds
/// that split it alike, the lowest stands for all. A wide predicate keeps all its questions.
pub(super) struct Margins<M: Measure> {
    pub(super) candidates: Vec<Candidate>,
    /// Each feature's positions among the candidates.
    pub(super) of_features: Vec<Range<usize>>,
    pub(super) gains: Gains<M::Gain>,
}

impl<M: Measure> Margins<M> {
    pub(super) fn new(
        measure: &M,
        questions: &Questions,
        members: &Members<M::Stat>,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let channels = measure.channels();
        let (mut candidates, mut of_features) = (Vec::new(), Vec::new());
        let mut leaves = Leaves::new(measure, &members.totals);
        let (mut weights, mut sums, mut sums_above) = (Vec::new(), Vec::new(), Vec::new());
        for (index, feature) in questions.problem.features().iter().enumerate() {
            if members.terms.len() > 1 << 14 {
                budget.check()?;
            }
            reset(&mut weights, feature.levels as usize);
            reset(&mut sums, feature.levels as usize * channels);
            for &(cell, weight) in &members.weights {
                let bin: &mut Weight = &mut weights[feature.codes[cell as usize] as usize];
                *bin = bin.plus(weight);
            }
            for term in &members.terms {
                let bin =
                    &mut sums[feature.codes[term.cell as usize] as usize * channels + term.channel as usize];
                *bin = term.value.plus(*bin);
            }
            let start = candidates.len();
            let mut above = members.weight;
            sums_above.clone_from(&members.totals);
            for (level, (&weight, sums)) in (0..).zip(weights.iter().zip(sums.chunks_exact(channels))) {
                let splits = weight.presence > 0 && weight.presence < members.weight.presence;
                if feature.kind == FeatureKind::Ordered && splits {
                    above = above.minus(weight);
                    sums_above.iter_mut().zip(sums).for_each(|(rest, sum)| *rest = rest.minus(*sum));
                    if above.presence > 0 {
                        let question = (questions.of_feature(index).start + level as usize) as u32;
                        candidates.push(Candidate { question, weight: above });
                        leaves.push(&sums_above);
                    }
                } else if let Some(question) = questions.at_level(index, level)
                    && (splits || questions.is_wide(index))
                {
                    candidates.push(Candidate { question: question as u32, weight });
                    leaves.push(sums);
                }
            }
            of_features.push(start..candidates.len());
        }
        Ok(Self { candidates, of_features, gains: leaves.finish() })
    }
}

pub(super) fn reset<T: Clone + Default>(values: &mut Vec<T>, length: usize) {
    values.clear();
    values.resize(length, T::default());
}

/// Turns the sums where each candidate holds into gains, a block at a time.
struct Leaves<'a, M: Measure> {
    measure: &'a M,
    totals: &'a [M::Stat],
    sides: [Vec<Block<M::Stat>>; 2],
    lane: usize,
    gains: Vec<[Block<M::Gain>; 2]>,
}

impl<'a, M: Measure> Leaves<'a, M> {
    fn new(measure: &'a M, totals: &'a [M::Stat]) -> Self {
        let sides = [(); 2].map(|()| vec![Block::default(); totals.len()]);
        Self { measure, totals, sides, lane: 0, gains: Vec::new() }
    }

    #[inline]
    fn push(&mut self, sums: &[M::Stat]) {
        self.sides[1].iter_mut().zip(sums).for_each(|(block, sum)| block.0[self.lane % LANES] = *sum);
        self.lane += 1;
        if self.lane == LANES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.gains.push(leaf_gains(self.measure, self.totals, &mut self.sides));
        self.lane = 0;
    }

    fn finish(mut self) -> Gains<M::Gain> {
        self.flush();
        Gains::of_leaves(self.gains)
    }
}

kernel! {
    fn leaf_gains<M: Measure>(
        measure: &M,
        totals: &[M::Stat],
        sides: &mut [Vec<Block<M::Stat>>; 2],
    ) -> [Block<M::Gain>; 2] {
        let [failing, holding] = sides;
        for (channel, &total) in totals.iter().enumerate() {
            failing[channel] = Block::splat(total).minus(holding[channel]);
        }
        Sides { measure, failing, holding }.leaves()
    }
}
