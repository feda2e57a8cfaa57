//! The order in which a node's splits are tried, and the pruning of whole ranges of thresholds.
//!
//! Thresholds are taken by bisection. Between two solved thresholds, the failing side is a superset
//! of the lower one's and the holding side a superset of the higher one's, so their losses bound
//! every threshold between. The order is fixed in advance; bounds only skip parts of it.

use std::ops::Range;
use std::sync::Arc;

use paretree_model::{Cost, FeatureKind, Stopped};

use super::Search;
use super::measure::{Bounds, Measure};
use super::node::{Node, Worker};
use super::split::Split;
use super::stairs::Stairs;
use super::subtree::Rank;
use crate::search::space::Questions;

/// Candidates that are still to be tried: a range of thresholds, or the questions of one predicate.
pub(super) struct Interval {
    feature: usize,
    positions: Range<usize>,
    /// The rank of its first split. The others follow.
    rank: Rank,
    /// The nearest solved threshold below and above.
    edges: [Option<Arc<Edge>>; 2],
}

struct Edge {
    holding_weight: i64,
    /// Lower bounds for the failing and the holding side.
    bounds: [Stairs; 2],
}

impl Interval {
    /// All of a node's candidates, with ranks from `first_rank`. At the root the most promising come
    /// first, to lower the ceiling early. Further down, neighbours are worth more: they bound each other.
    pub(super) fn all<M: Measure>(search: &Search<M>, node: &Node<M>, first_rank: Rank) -> Vec<Self> {
        let mut intervals = Vec::new();
        for (feature, positions) in node.survey.of_features() {
            let is_ordered = search.questions.problem.features()[feature].kind == FeatureKind::Ordered;
            let length =
                if is_ordered || search.questions.is_wide(feature) { positions.len().max(1) } else { 1 };
            let interval =
                |start| Self { feature, positions: start..start + length, rank: 0, edges: [None, None] };
            intervals.extend(positions.step_by(length).map(interval));
        }
        if node.path.len() == 0 {
            let loss = |position| node.survey.shallow_loss(search.measure, position);
            intervals.sort_by_cached_key(|interval| interval.positions.clone().map(loss).min());
        }
        let mut rank = first_rank;
        for interval in &mut intervals {
            interval.rank = rank;
            rank += interval.positions.len() as Rank;
        }
        intervals
    }

    /// Whether even the smallest failing side and the smallest holding side together lose too much.
    fn is_hopeless<M: Measure>(&self, search: &Search<M>, node: &Node<M>, cost: Cost) -> bool {
        if search.bounds() == Bounds::None {
            return false;
        }
        let [failing, holding] =
            [(self.positions.start, false), (self.positions.end - 1, true)].map(|smallest| {
                let mut bound = node.survey.side(search, smallest, node.depth - 1).bound();
                self.raise(search, node, smallest, &mut bound);
                bound
            });
        let price = search.grading.price(cost, node.survey.weight.presence);
        !node.ceiling(search, self.rank).admits(price.grade, [&failing, &holding], M::JOIN)
    }

    /// What is left if its next split falls to another part, whose `share` is other questions. The
    /// remaining splits keep their ranks.
    pub(super) fn pass_over<M: Measure>(
        &self,
        search: &Search<M>,
        node: &Node<M>,
        share: &Range<usize>,
    ) -> Option<[Option<Self>; 2]> {
        if search.questions.is_wide(self.feature) {
            return (!share.contains(&search.questions.of_feature(self.feature).start))
                .then_some([None, None]);
        }
        let pivot = pivot(self.positions.clone(), search.sweeps());
        (!share.contains(&node.survey.question(pivot))).then(|| {
            let meets_share = |Self { positions, .. }: &Self| {
                node.survey.question(positions.start) < share.end
                    && node.survey.question(positions.end - 1) >= share.start
            };
            let rest = Self { positions: self.positions.clone(), edges: self.edges.clone(), ..*self };
            rest.divide(pivot, None).map(|rest| rest.filter(meets_share))
        })
    }

    /// The candidates below and above one that is done with.
    #[inline]
    fn divide(self, pivot: usize, edge: Option<Arc<Edge>>) -> [Option<Self>; 2] {
        let Self { feature, positions: Range { start, end }, rank, edges: [below, above] } = self;
        let part = |positions: Range<usize>, rank, edges| {
            (!positions.is_empty()).then_some(Self { feature, positions, rank, edges })
        };
        [
            part(start..pivot, rank + 1, [below.clone(), edge.clone().or(above.clone())]),
            part(pivot + 1..end, rank + 1 + (pivot - start) as Rank, [edge.or(below), above]),
        ]
    }

    /// Raises the bound for one side of any threshold whose side includes that of `position`.
    fn raise<M: Measure>(
        &self,
        search: &Search<M>,
        node: &Node<M>,
        (position, holds): (usize, bool),
        bound: &mut Stairs,
    ) {
        let (side, total) = (usize::from(holds), node.survey.weight.weight);
        if search.bounds() >= Bounds::Monotone
            && let Some(subset) = &self.edges[side]
        {
            bound.raise(&subset.bounds[side], 0);
        }
        if search.bounds() == Bounds::Similar {
            let (superset, weight) = match &self.edges[1 - side] {
                Some(edge) if holds => (&edge.bounds[side], edge.holding_weight),
                Some(edge) => (&edge.bounds[side], total - edge.holding_weight),
                None => (&node.shallower, total),
            };
            bound.raise(superset, weight - node.survey.side_weight(position, holds).weight);
        }
    }
}

/// The candidate of a range that is tried first.
fn pivot(positions: Range<usize>, sweeps: bool) -> usize {
    if sweeps { positions.start } else { positions.start.midpoint(positions.end) }
}

/// All questions of a plain problem, in the order in which a node below the root tries them.
pub(super) fn order(questions: &Questions, sweeps: bool) -> Vec<usize> {
    let mut order = Vec::with_capacity(questions.len());
    for (index, feature) in questions.problem.features().iter().enumerate() {
        let mut later = vec![questions.of_feature(index)];
        while let Some(range) = later.pop() {
            if !range.is_empty() {
                let pivot = pivot(range.clone(), sweeps || feature.kind != FeatureKind::Ordered);
                order.push(pivot);
                later.extend([pivot + 1..range.end, range.start..pivot]);
            }
        }
    }
    order
}

impl<M: Measure> Worker<'_, M> {
    /// Tries one split of the interval, and returns what is left below and above it.
    pub(super) fn visit(
        &mut self,
        node: &Node<M>,
        interval: Interval,
    ) -> Result<[Option<Interval>; 2], Stopped> {
        let (search, Range { start, end }) = (self.search, interval.positions.clone());
        let cost = search.questions.problem.features()[interval.feature].cost;
        if search.questions.is_wide(interval.feature) {
            if let Some(mut split) =
                Split::new(search, node, cost, (start..end).map(|position| (position, true)))
            {
                self.try_split(node, &mut split, (node.ceiling(search, interval.rank), 0), interval.rank)?;
            }
            return Ok([None, None]);
        }
        if end - start > 1 && interval.is_hopeless(search, node, cost) {
            return Ok([None, None]);
        }
        let pivot = pivot(start..end, search.sweeps());
        let is_ruled_out = node.rules_out(search, (cost, pivot), interval.rank);
        let edge = if is_ruled_out { None } else { self.try_pivot(node, &interval, (cost, pivot))? };
        Ok(interval.divide(pivot, edge))
    }

    /// Returns what the split tells about the rest of its interval.
    fn try_pivot(
        &mut self,
        node: &Node<M>,
        interval: &Interval,
        (cost, pivot): (Cost, usize),
    ) -> Result<Option<Arc<Edge>>, Stopped> {
        let (search, positions) = (self.search, &interval.positions);
        let Some(mut split) = Split::new(search, node, cost, [(pivot, false), (pivot, true)].into_iter())
        else {
            return Ok(None);
        };
        for side in &mut split.sides {
            interval.raise(search, node, (pivot, side.holds), &mut side.bound);
        }
        // Sides solved only as far as this split needs would say nothing about its neighbours.
        let holding = |position| node.survey.side_weight(position, true).weight;
        let is_bisecting = search.bounds() == Bounds::Similar && !search.sweeps();
        let slack =
            if is_bisecting { (holding(positions.start) - holding(positions.end - 1)) / 6 } else { 0 };
        let is_informed =
            self.try_split(node, &mut split, (node.ceiling(search, interval.rank), slack), interval.rank)?;
        let edge = || Arc::new(Edge { holding_weight: holding(pivot), bounds: split.bounds() });
        Ok((is_informed && positions.len() > 1).then(edge))
    }
}

impl<M: Measure> Search<'_, M> {
    /// Whether thresholds are taken in order instead of by bisection.
    fn sweeps(&self) -> bool {
        self.bounds() == Bounds::None || self.tables.as_ref().is_some_and(|tables| tables.favour_sweeps)
    }
}
