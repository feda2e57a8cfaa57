//! Moves on a diagram: a new node on some edges, or a new test and new targets for an old node.
//!
//! Both fit one node to the votes that reach it. Its branches may lead to any label, and to any node
//! that does not lead back to it, which is how nodes come to be shared.

use paretree_model::{Graph, Label, Model, Node, NodeId, Point, Target};

use super::bits::Bits;
use super::context::Context;
use super::flow::{Flow, Wins};
use super::scan::heaviest;
use super::votes::Votes;

/// The targets that take part in choosing the predicate. Each is one more group to scan.
const MOST_GROUPS: usize = 6;
/// The targets tried for each branch once the predicate is chosen.
const MOST_TARGETS: usize = 32;

/// A branch of a node.
type Edge = (usize, usize);

/// The diagram with one more node, on the path of a vote that it loses.
pub(super) fn add_node(context: &mut Context, graph: &Graph) -> Option<Point> {
    let (votes, problem) = (context.votes, context.problem);
    let flow = Flow::new(votes, graph);
    let lost = votes.row[context.some_vote(&votes.all.minus(&flow.wins.of(graph.root)))?];
    let mut path: Vec<Edge> = Vec::new();
    let branch = |id| problem.branch(id, lost.cell as usize);
    graph.walk(branch, |node, branch| path.push((node.index(), branch as usize)));
    path.truncate(if context.dice.one_in(2) { path.len() } else { context.dice.below(path.len() + 1) });

    let (mut edges, mut old, mut reach) = (Vec::new(), graph.root, votes.all.clone());
    if let Some(&(node, branch)) = path.last() {
        old = graph.nodes[node].branches[branch];
        let company = context.dice.among(&[0.0, 0.0, 0.4, 1.0]);
        edges = edges_to(graph, old)
            .filter(|&edge| edge == (node, branch) || context.dice.fraction() < company)
            .collect();
        reach = votes.none();
        for &(node, branch) in &edges {
            reach.add_common(&flow.reach[node], &votes.branches(graph.nodes[node].predicate)[branch]);
        }
    }
    let sources: Vec<_> = edges.iter().map(|&(node, _)| node).collect();
    let allowed = allowed_targets(context, graph, &sources, 1);
    let node = fit(context, &flow.wins, &reach, vec![old, Target::Label(lost.label)], allowed)?;

    let new = Target::Node(NodeId::new(graph.nodes.len()));
    let mut nodes = graph.nodes.clone();
    nodes.push(node);
    edges.iter().for_each(|&(node, branch)| nodes[node].branches[branch] = new);
    Some(scored(votes, if edges.is_empty() { new } else { graph.root }, &nodes))
}

/// The diagram with one node fitted anew.
pub(super) fn refit_node(context: &mut Context, graph: &Graph) -> Option<Point> {
    let index = context.dice.below(graph.nodes.len().max(1));
    let favoured = graph.nodes.get(index)?.branches.clone();
    let flow = Flow::new(context.votes, graph);
    let allowed = allowed_targets(context, graph, &[index], 0);
    let mut nodes = graph.nodes.clone();
    nodes[index] = fit(context, &flow.wins, &flow.reach[index], favoured, allowed)?;
    Some(scored(context.votes, graph.root, &nodes))
}

fn edges_to(graph: &Graph, target: Target) -> impl Iterator<Item = Edge> {
    graph.nodes.iter().enumerate().flat_map(move |(index, node)| {
        let branches = node.branches.iter().enumerate();
        branches.filter(move |&(_, &own)| own == target).map(move |(branch, _)| (index, branch))
    })
}

/// Where a branch may lead that lies `added` tests below the `sources`, with no cycle and within the
/// depth. Many are thinned out by chance.
fn allowed_targets(context: &mut Context, graph: &Graph, sources: &[usize], added: u32) -> Vec<Target> {
    // For each node, the most tests from it to a label, and to a source if it leads to one.
    let mut heights: Vec<(u32, Option<u32>)> = vec![(0, None); graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        let start = (0, sources.contains(&index).then_some(0));
        let below = node.children().map(|child| heights[child.index()]);
        let (height, to_source) = below.fold(start, |most, own| (most.0.max(own.0), most.1.max(own.1)));
        heights[index] = (height + 1, to_source.map(|tests| tests + 1));
    }
    let above = heights.first().and_then(|root| root.1).unwrap_or(0) + added;
    let depth = context.problem.limits.max_depth.unwrap_or(u32::MAX);
    let fits = |index: &usize| heights[*index].1.is_none() && above + heights[*index].0 <= depth;
    let mut targets: Vec<_> =
        (0..context.problem.cells.labels()).map(|label| Target::Label(Label::new(label))).collect();
    targets.extend((0..heights.len()).filter(fits).map(|index| Target::Node(NodeId::new(index))));
    while targets.len() > MOST_TARGETS {
        targets.swap_remove(context.dice.below(targets.len()));
    }
    targets
}

/// A good node for the votes in `reach`. The predicate is chosen for the `favoured` targets and a few
/// of the `allowed`; then each branch takes its pick of all.
pub(super) fn fit(
    context: &mut Context,
    wins: &Wins,
    reach: &Bits,
    mut favoured: Vec<Target>,
    mut allowed: Vec<Target>,
) -> Option<Node> {
    let votes = context.votes;
    allowed.extend(&favoured);
    allowed.sort_unstable();
    allowed.dedup();
    favoured.extend((0..context.dice.below(3)).map(|_| context.dice.among(&allowed)).collect::<Vec<_>>());
    favoured.sort_unstable();
    favoured.dedup();
    while favoured.len() > MOST_GROUPS {
        favoured.swap_remove(context.dice.below(favoured.len()));
    }
    let mut groups: Vec<_> = favoured.iter().map(|&target| reach.and(&wins.of(target))).collect();
    // Votes that every target wins cannot sway the choice.
    let safe = groups.iter().fold(reach.clone(), |safe, group| safe.and(group));
    groups.iter_mut().for_each(|group| group.keep(&safe, false));
    let predicate =
        context.choose(&groups, |branches| branches.chunks_exact(groups.len()).map(heaviest).sum())?;

    let allowed: Vec<_> = allowed.into_iter().map(|target| (target, wins.of(target))).collect();
    let pick = |taken: &Bits| {
        let sent = reach.and(taken);
        context
            .dice
            .best(allowed.iter().map(|(target, wins)| (*target, votes.weigh_common(&sent, wins) as f64)))
    };
    Some(Node { predicate, branches: votes.branches(predicate).iter().map(pick).collect::<Option<_>>()? })
}

fn scored(votes: &Votes, root: Target, nodes: &[Node]) -> Point {
    let graph = Graph::reachable(root, nodes);
    let loss = votes.loss(votes.weigh(&Wins::new(votes, &graph).of(graph.root)));
    let model = Model::Diagram(graph);
    Point { cost: votes.problem.cost(&model), loss, model }
}
