//! Solves one place exactly, to a small depth and over a selection of predicates.

use std::sync::Arc;
use std::time::Duration;

use paretree_model::{Cells, Class, Feature, FeatureKind, Limits, Model, PredicateId, Problem};

use super::greedy;
use super::place::{Place, min_leaf};
use super::subtree::Subtree;
use crate::anytime::context::Context;
use crate::{Board, Options, search};

/// For depths 2, 3 and 4, the number of predicates that the exact search takes in about a millisecond.
const PREDICATES: [usize; 3] = [256, 64, 24];
/// A solve that takes longer gives what it has found.
const PATIENCE: Duration = Duration::from_millis(50);
/// Places with more codes to copy are left to the other moves.
const MOST_CODES: usize = 1 << 20;

/// Sketches of the front of a place with a depth of 2 or more left. The predicates of `guide` are always among those selected.
pub(super) fn solve(context: &mut Context, place: &Place, guide: &Subtree) -> Vec<Arc<Subtree>> {
    let problem = context.problem;
    let depth = (guide.graph().depth() + 1).clamp(3, 4).min(place.depth);
    let selected = select(context, place, guide, PREDICATES[depth as usize - 2]);
    let members: Vec<_> = context.votes.cells(&place.reach).collect();
    if selected.is_empty() || members.len() * selected.len() > MOST_CODES {
        return Vec::new();
    }
    let mut cells = Cells::new(problem.cells.labels());
    for &cell in &members {
        cells.push(problem.cells.samples(cell), problem.cells.weight(cell), problem.cells.votes(cell));
    }
    let feature = |&id: &PredicateId| {
        let predicate = problem.predicate(id);
        let codes = members.iter().map(|&cell| problem.branch(id, cell)).collect();
        Feature { kind: FeatureKind::Multiway, levels: predicate.arity, cost: predicate.cost, codes }
    };
    let limits = Limits {
        max_depth: Some(depth),
        max_cost: Some(place.room.cost),
        min_leaf: min_leaf(context.votes),
        ..Limits::new(Class::Tree, place.room.size.min(guide.worth.size.max(5) + 2))
    };
    let part = Problem::new(selected.iter().map(feature).collect(), cells, limits);
    let board = Board::new(&part, None, &|_| ());
    let options = Options { memory_limit: 1 << 24, ..Options::default() };
    if search::solve(&board, &options, &context.budget.within(PATIENCE)).is_err() {
        return Vec::new();
    }
    let sketch = |model: &Model| match model.map(|id| selected[id.index()], |&label| label) {
        Model::Tree(graph) => Some(Subtree::of_graph(&graph, graph.root)),
        _ => None,
    };
    board.front().points().iter().filter_map(|point| sketch(&point.model)).collect()
}

/// The guide's predicates, the best ones here and below a few tests, and others by chance.
fn select(context: &mut Context, place: &Place, guide: &Subtree, count: usize) -> Vec<PredicateId> {
    let mut choices = greedy::tests(context, place, false);
    if let Some(first) = choices.get(context.dice.below(choices.len().max(1)))
        && choices.len() < count
    {
        for below in place.split(context.votes, first.predicate).unwrap_or_default() {
            choices.extend(greedy::tests(context, &below, false));
        }
    }
    for choice in &mut choices {
        choice.score = (choice.score.max(0.0) + 1e-9).sqrt().sqrt() * context.dice.fraction();
    }
    choices.sort_by(|first, second| second.score.total_cmp(&first.score));
    let own = guide.graph().nodes.into_iter().map(|node| node.predicate);
    itertools::Itertools::unique(own.chain(choices.iter().map(|choice| choice.predicate)))
        .take(count)
        .collect()
}
