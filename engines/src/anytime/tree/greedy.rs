//! Greedy trees: the leaf whose best test lowers the Gini impurity most is split next.

use std::cmp::Reverse;
use std::sync::Arc;

use paretree_model::{Graph, Label, Loss, Node, NodeId, PredicateId, Target};

use super::place::{Place, min_leaf};
use super::subtree::Subtree;
use crate::anytime::context::Context;
use crate::anytime::scan::{Choice, heaviest};

/// Only the heaviest labels of a place take part in choosing its test.
const MOST_LABELS: usize = 16;

/// The best test of each feature at a place, scored by how much it raises the sum of `worth` over the
/// leaves. That gets the weight of each label in a leaf, and their sum.
fn scan(context: &Context, place: &Place, worth: impl Fn(&[f64], f64) -> f64) -> Vec<Choice> {
    let votes = context.votes;
    if !place.has_room() {
        return Vec::new();
    }
    let mut labels: Vec<(usize, Loss)> =
        votes.tally(&place.reach).into_iter().enumerate().filter(|&(_, won)| won > 0).collect();
    if labels.len() < 2 {
        return Vec::new();
    }
    labels.sort_by_key(|&(_, won)| Reverse(won));
    labels.truncate(MOST_LABELS);
    let groups: Vec<_> =
        labels.iter().map(|&(label, _)| place.reach.and(&votes.of_label(Label::new(label)))).collect();
    let totals: Vec<f64> = labels.iter().map(|&(_, won)| won as f64).collect();
    let total: f64 = totals.iter().sum();
    // The scan knows weights and not samples, so this is an estimate; `Place::split` has the last word.
    let mut least = 0.0;
    if min_leaf(votes) > 1 {
        let samples: u64 = votes.cells(&place.reach).map(|cell| context.problem.cells.samples(cell)).sum();
        least = (min_leaf(votes) as f64 - 0.5) * total / samples as f64;
    }
    let leaf = |branch: &[f64]| match branch.iter().sum() {
        0.0 => 0.0,
        weight if weight < least => -total,
        weight => worth(branch, weight),
    };
    let before = worth(&totals, total);
    match groups.len() {
        2 => context.scan(&groups, |branches| branches.chunks_exact(2).map(leaf).sum::<f64>() - before),
        width => {
            context.scan(&groups, |branches| branches.chunks_exact(width).map(leaf).sum::<f64>() - before)
        }
    }
}

/// The best test of each feature at a place, scored by the fall in impurity, for its cost if `thrifty`.
pub(super) fn tests(context: &Context, place: &Place, thrifty: bool) -> Vec<Choice> {
    let mut choices =
        scan(context, place, |labels, weight| labels.iter().map(|own| own * own).sum::<f64>() / weight);
    for choice in choices.iter_mut().filter(|_| thrifty) {
        choice.score /= context.problem.predicate(choice.predicate).cost as f64;
    }
    choices
}

/// The test that wins most with only leaves below it, among those up to a cost drawn by chance.
pub(super) fn best_stump(context: &mut Context, place: &Place) -> Option<PredicateId> {
    let cost = |choice: &Choice| context.problem.predicate(choice.predicate).cost;
    let choices = scan(context, place, |labels, _| heaviest(labels));
    let cap = cost(choices.get(context.dice.below(choices.len().max(1)))?);
    context.dice.best(
        choices.iter().filter(|choice| cost(choice) <= cap).map(|choice| (choice.predicate, choice.score)),
    )
}

/// A test drawn by chance: mostly one of the best few, but any feature may come up.
pub(super) fn promising_test(context: &mut Context, place: &Place, thrifty: bool) -> Option<PredicateId> {
    let mut choices = tests(context, place, thrifty);
    // The test that suits one half of a place best is often a good start for the whole.
    if context.dice.one_in(4)
        && let Some(first) = choices.get(context.dice.below(choices.len().max(1)))
        && let Some(below) = place.split(context.votes, first.predicate)
    {
        let half = &below[context.dice.below(below.len())];
        choices = tests(context, half, thrifty);
    }
    let among = choices.len().min(context.dice.among(&[4, 12, 32, usize::MAX]));
    let rank = context.dice.below(among.max(1));
    let by_score = |first: &Choice, second: &Choice| {
        second.score.total_cmp(&first.score).then(first.predicate.cmp(&second.predicate))
    };
    (among > 0).then(|| choices.select_nth_unstable_by(rank, by_score).1.predicate)
}

/// A leaf with the test that it would get.
struct Bud {
    /// The node and branch that lead to it.
    edge: Option<(usize, usize)>,
    gain: f64,
    predicate: PredicateId,
    below: Vec<Place>,
}

impl Bud {
    fn new(context: &Context, place: &Place, edge: Option<(usize, usize)>, thrifty: bool) -> Option<Self> {
        let mut choices = tests(context, place, thrifty);
        loop {
            let (best, _) = choices
                .iter()
                .enumerate()
                .min_by(|(_, first), (_, second)| second.score.total_cmp(&first.score))?;
            let Choice { predicate, score } = choices.swap_remove(best);
            if let Some(below) = place.split(context.votes, predicate) {
                return Some(Self { edge, gain: score, predicate, below });
            }
        }
    }
}

/// The sketch of a tree of up to `size` nodes, or of as many as the budget allows.
pub(super) fn grow(context: &Context, place: &Place, size: usize, thrifty: bool) -> Arc<Subtree> {
    let leaf = Target::Label(Label(0));
    let mut graph = Graph { root: leaf, nodes: Vec::new() };
    let mut buds: Vec<_> = Bud::new(context, place, None, thrifty).into_iter().collect();
    while let Some(best) =
        (0..buds.len()).max_by(|&first, &second| buds[first].gain.total_cmp(&buds[second].gain))
    {
        let (bud, index) = (buds.swap_remove(best), graph.nodes.len());
        graph.nodes.push(Node { predicate: bud.predicate, branches: vec![leaf; bud.below.len()] });
        let link = bud.edge.map_or(&mut graph.root, |(node, branch)| &mut graph.nodes[node].branches[branch]);
        *link = Target::Node(NodeId::new(index));
        if graph.nodes.len() >= size || context.budget.is_spent() {
            break;
        }
        let below = bud.below.iter().enumerate();
        buds.extend(
            below.filter_map(|(branch, place)| Bud::new(context, place, Some((index, branch)), thrifty)),
        );
    }
    Subtree::of_graph(&graph, graph.root)
}
