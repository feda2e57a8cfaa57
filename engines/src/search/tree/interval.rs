//! The order in which a node's splits are tried, and the pruning of whole ranges of thresholds.
//!
//! Thresholds are taken by bisection. Between two solved thresholds, the failing side is a superset
//! of the lower one's and the holding side a superset of the higher one's, so their losses bound
//! every threshold between. The order is fixed in advance; bounds only skip parts of it.

use std::ops::Range;
use std::sync::Arc;

use paretree_model::{FeatureKind, Stopped};

use super::Search;
use super::measure::{Bounds, Measure};
use super::node::{Node, Worker};
use super::split::Split;
use super::stairs::Stairs;
use super::subtree::Rank;
use super::tables::Tables;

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
    /// All of a node's candidates, with ranks from `first_rank`.
    pub(super) fn all<M: Measure>(
        search: &Search<M>,
        node: &Node<M>,
        first_rank: Rank,
    ) -> impl Iterator<Item = Self> {
        node.survey.of_features().flat_map(move |(feature, positions)| {
            let is_ordered = search.questions.problem.features()[feature].kind == FeatureKind::Ordered;
            let length =
                if is_ordered || search.questions.is_wide(feature) { positions.len().max(1) } else { 1 };
            positions.step_by(length).map(move |start| Self {
                feature,
                positions: start..start + length,
                rank: first_rank + start as Rank,
                edges: [None, None],
            })
        })
    }

    /// Raises the bound for one side of any threshold whose side includes that of `position`.
    fn raise<M: Measure>(&self, node: &Node<M>, (position, holds): (usize, bool), bound: &mut Stairs) {
        let (side, total) = (usize::from(holds), node.survey.weight.weight);
        if M::BOUNDS >= Bounds::Monotone
            && let Some(subset) = &self.edges[side]
        {
            bound.raise(&subset.bounds[side], 0);
        }
        if M::BOUNDS == Bounds::Similar {
            let (superset, weight) = match &self.edges[1 - side] {
                Some(edge) if holds => (&edge.bounds[side], edge.holding_weight),
                Some(edge) => (&edge.bounds[side], total - edge.holding_weight),
                None => (&node.shallower, total),
            };
            bound.raise(superset, weight - node.survey.side_weight(position, holds).weight);
        }
    }
}

impl<M: Measure> Worker<'_, M> {
    /// Tries one split of the interval, and returns what is left below and above it.
    pub(super) fn visit(
        &mut self,
        node: &Node<M>,
        interval: Interval,
    ) -> Result<[Option<Interval>; 2], Stopped> {
        let (search, Range { start, end }) = (self.search, interval.positions.clone());
        let ceiling = node.ceiling(search, interval.rank);
        let price = search.grading.price(search.questions.problem.features()[interval.feature].cost);
        if search.questions.is_wide(interval.feature) {
            let split = Split::new(search, node, price, (start..end).map(|position| (position, true)));
            split
                .map(|mut split| self.try_split(node, &mut split, (ceiling, 0), interval.rank))
                .transpose()?;
            return Ok([None, None]);
        }
        if end - start > 1 && M::BOUNDS >= Bounds::Monotone {
            let [failing, holding] = [(start, false), (end - 1, true)].map(|smallest| {
                let mut bound = node.survey.side(search, smallest, node.depth - 1).bound();
                interval.raise(node, smallest, &mut bound);
                bound
            });
            if !ceiling.admits(price.grade, [&failing, &holding], M::JOIN) {
                return Ok([None, None]);
            }
        }
        let sweeps = M::BOUNDS == Bounds::None || search.tables.as_ref().is_some_and(Tables::favour_sweeps);
        let pivot = if sweeps { start } else { (start + end) / 2 };
        let holding_weight = node.survey.side_weight(pivot, true).weight;
        let mut edge = None;
        if let Some(mut split) = Split::new(search, node, price, [(pivot, false), (pivot, true)].into_iter())
        {
            split
                .sides
                .iter_mut()
                .for_each(|side| interval.raise(node, (pivot, side.holds), &mut side.bound));
            // Sides solved only as far as this split needs would say nothing about its neighbours.
            let reach =
                node.survey.side_weight(start, true).weight - node.survey.side_weight(end - 1, true).weight;
            let slack = if M::BOUNDS == Bounds::Similar && !sweeps { reach / 4 } else { 0 };
            if self.try_split(node, &mut split, (ceiling, slack), interval.rank)? && end - start > 1 {
                edge = Some(Arc::new(Edge { holding_weight, bounds: split.into_bounds() }));
            }
        }
        let Interval { feature, rank, edges: [below, above], .. } = interval;
        let part = |positions: Range<usize>, rank, edges| {
            (!positions.is_empty()).then_some(Interval { feature, positions, rank, edges })
        };
        Ok([
            part(start..pivot, rank + 1, [below.clone(), edge.clone().or(above.clone())]),
            part(pivot + 1..end, rank + 1 + (pivot - start) as Rank, [edge.or(below), above]),
        ])
    }
}
