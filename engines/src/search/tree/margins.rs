//! The sums on each side of each question, from one histogram for each feature.

use std::ops::Range;

use paretree_model::{Budget, FeatureKind, Stopped};

use super::gains::{Gains, Sides};
use super::measure::Measure;
use crate::search::space::{Block, LANES, Lane, Questions, Stats, kernel, one_block_at_a_time};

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
    /// For each term: its cell's weight if it is the cell's first, and else nothing.
    weights: Vec<Weight>,
    pub(super) totals: Vec<S>,
    pub(super) weight: Weight,
}

impl<S: Lane> Members<S> {
    pub(super) fn new<M: Measure<Stat = S>>(measure: &M, cells: impl Iterator<Item = usize>) -> Self {
        let totals = vec![S::default(); measure.channels()];
        let mut members = Self { terms: Vec::new(), weights: Vec::new(), totals, weight: Weight::default() };
        for cell in cells {
            let mut weight = Weight::of(measure.weights(), cell);
            members.weight = members.weight.plus(weight);
            let stats = measure.stats().of(cell);
            for &(channel, value) in if stats.is_empty() { &[(0, 0)] } else { stats } {
                members.weights.push(std::mem::take(&mut weight));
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
        let (mut weights, mut sums, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        let mut above = members.totals.clone();
        for (index, feature) in questions.problem.features().iter().enumerate() {
            if members.terms.len() > 1 << 14 {
                budget.check()?;
            }
            reset(&mut weights, feature.levels as usize);
            reset(&mut sums, feature.levels as usize * channels);
            for (term, &weight) in members.terms.iter().zip(&members.weights) {
                let level = feature.codes[term.cell as usize] as usize;
                weights[level] = weight.plus(weights[level]);
                let bin = &mut sums[level * channels + term.channel as usize];
                *bin = term.value.plus(*bin);
            }
            let start = candidates.len();
            let first_question = questions.of_feature(index).start;
            list_levels(&weights, questions.is_wide(index), &mut levels);
            if feature.kind == FeatureKind::Ordered {
                let (mut weight, above) = (members.weight, &mut above[..channels]);
                above.copy_from_slice(&members.totals);
                for &level in &levels[..levels.len().saturating_sub(1)] {
                    weight = weight.minus(weights[level]);
                    let sums = &sums[level * channels..][..channels];
                    above.iter_mut().zip(sums).for_each(|(rest, sum)| *rest = rest.minus(*sum));
                    candidates.push(Candidate { question: (first_question + level) as u32, weight });
                    leaves.push(above);
                }
            } else if levels.len() > 1 {
                for &level in &levels {
                    if let Some(question) = questions.at_level(index, level as u32) {
                        candidates.push(Candidate { question: question as u32, weight: weights[level] });
                        leaves.push(&sums[level * channels..][..channels]);
                    }
                }
            }
            of_features.push(start..candidates.len());
        }
        Ok(Self { candidates, of_features, gains: leaves.finish() })
    }
}

/// Lists the levels that have cells, without a branch that the processor could not predict.
fn list_levels(weights: &[Weight], keeps_all: bool, levels: &mut Vec<usize>) {
    levels.resize(weights.len(), 0);
    let mut count = 0;
    for (level, weight) in weights.iter().enumerate() {
        levels[count] = level;
        count += usize::from(keeps_all | (weight.presence > 0));
    }
    levels.truncate(count);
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
        self.sides[1][..sums.len()]
            .iter_mut()
            .zip(sums)
            .for_each(|(block, sum)| block.0[self.lane % LANES] = *sum);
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
        // Spare lanes stand for a question that never holds.
        self.sides[1].iter_mut().for_each(|block| block.0[self.lane..].fill(M::Stat::default()));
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
            one_block_at_a_time();
            failing[channel] = Block::splat(total).minus(holding[channel]);
        }
        Sides { measure, failing, holding }.leaves()
    }
}
