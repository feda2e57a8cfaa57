//! A first look at a set of cells: its splits, and what is known of their sides without a search.

use std::ops::Range;

use paretree_model::{Budget, Stopped};
use smallvec::SmallVec;

use super::Search;
use super::margins::{Candidate, Margins, Members, Weight};
use super::measure::Measure;
use super::stairs::{OPEN, Stairs};
use super::subtree::{Plan, Price, Solved, Subtree};
use super::tables::{Bench, Counted};
use super::twigs::{self, Twigs};
use crate::search::space::{Block, CellSet, Lane};

/// What the sums were taken from.
enum Source<M: Measure> {
    /// Every question is a candidate, and stumps are known as well as leaves.
    Tables(Counted<M>),
    Members(Members<M::Stat>),
}

pub(super) struct Survey<M: Measure> {
    pub(super) margins: Margins<M>,
    source: Source<M>,
    pub(super) weight: Weight,
}

impl<M: Measure> Survey<M> {
    pub(super) fn new(
        search: &Search<M>,
        bench: Option<&mut Bench<M>>,
        cells: &CellSet,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let Some(bench) = bench else {
            let members = Members::new(search.measure, cells.iter());
            let margins = Margins::new(search.measure, search.questions, &members, budget)?;
            return Ok(Self { margins, weight: members.weight, source: Source::Members(members) });
        };
        let (counted, gains) = bench.count(cells)?;
        let (weights, last) = (&counted.weights, counted.weights.channels() - 1);
        let candidates = (0..weights.questions()).map(|question| {
            let [weight, presence] = [0, last].map(|channel| weights.single(question, channel).to_i64());
            Candidate { question: question as u32, weight: Weight { weight, presence } }
        });
        let features = 0..search.questions.problem.features().len();
        let of_features = features.map(|feature| search.questions.of_feature(feature)).collect();
        let margins = Margins { candidates: candidates.collect(), of_features, gains };
        let weight =
            Weight { weight: weights.totals()[0].to_i64(), presence: weights.totals()[last].to_i64() };
        Ok(Self { margins, weight, source: Source::Tables(counted) })
    }

    #[inline]
    pub(super) fn counted(&self) -> Option<&Counted<M>> {
        match &self.source {
            Source::Tables(counted) => Some(counted),
            Source::Members(_) => None,
        }
    }

    pub(super) fn of_features(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.margins.of_features.iter().cloned().enumerate()
    }

    #[inline]
    pub(super) fn question(&self, position: usize) -> usize {
        self.margins.candidates[position].question as usize
    }

    #[inline]
    pub(super) fn side_weight(&self, position: usize, holds: bool) -> Weight {
        let holding = self.margins.candidates[position].weight;
        if holds { holding } else { self.weight.minus(holding) }
    }

    /// The loss of a candidate with the best that is known on each side. It only guides the order.
    pub(super) fn shallow_loss(&self, measure: &M, position: usize) -> i64 {
        let gains = &self.margins.gains;
        let [failing, holding] = [false, true].map(|holds| gains.at(gains.tiers() - 1, position, holds));
        measure.loss(self.weight.weight, M::join(failing, holding)).unwrap_or(OPEN)
    }

    /// The set as a leaf, if that is allowed.
    pub(super) fn leaf(&self, measure: &M) -> Option<Subtree> {
        let totals = match &self.source {
            Source::Tables(counted) => counted.stats.totals(),
            Source::Members(members) => &members.totals,
        };
        let loss =
            measure.loss(self.weight.weight, measure.gain(|channel| Block::splat(totals[channel])).0[0])?;
        Some(Subtree { price: Price::default(), loss, plan: Plan::Leaf })
    }

    /// The best trees of depth 2 in a plain problem, and the ceiling below which none is missing.
    pub(super) fn twigs(&self, search: &Search<M>, ceiling: &Stairs) -> Result<(Twigs, Stairs), Stopped> {
        Ok(match &self.source {
            Source::Tables(_) => (
                twigs::from_gains(search.measure, &self.margins.gains, self.weight.weight),
                Stairs::flat(OPEN),
            ),
            Source::Members(members) => {
                (twigs::by_sorting(search, members, &self.margins, ceiling)?, ceiling.clone())
            }
        })
    }

    /// The leaf on one side of a candidate, and then each dearer stump that loses less.
    #[inline]
    pub(super) fn shallow(
        &self,
        search: &Search<M>,
        (position, holds): (usize, bool),
    ) -> impl Iterator<Item = Subtree<usize>> {
        let (Weight { weight, presence }, mut least) = (self.side_weight(position, holds), OPEN);
        (0..self.margins.gains.tiers()).filter_map(move |tier| {
            let loss = search.measure.loss(weight, self.margins.gains.at(tier, position, holds));
            least = loss.filter(|&loss| loss < least)?;
            let price =
                tier.checked_sub(1).map(|index| search.grading.price(search.grading.costs[index], presence));
            Some(Subtree { price: price.unwrap_or_default(), loss: least, plan: tier })
        })
    }

    /// What is known of one side of a candidate, where trees of this depth are allowed.
    #[inline]
    pub(super) fn side(&self, search: &Search<M>, (position, holds): (usize, bool), depth: u32) -> Solved {
        let (grading, known_depth) = (&search.grading, u32::from(self.margins.gains.tiers() > 1));
        let mut trees = SmallVec::new();
        for Subtree { price, loss, plan: tier } in self.shallow(search, (position, holds)) {
            match tier.checked_sub(1) {
                None => trees.push(Subtree { price, loss, plan: Plan::Leaf }),
                Some(index) if depth > 0 => {
                    trees.push(Subtree { price, loss, plan: Plan::Stump(grading.costs[index]) })
                }
                Some(_) => break,
            }
        }
        let is_whole = depth <= known_depth;
        let covered =
            if is_whole { Stairs::flat(OPEN) } else { Stairs::open_below(grading.lowest(known_depth + 1)) };
        Solved { trees, covered }
    }
}
