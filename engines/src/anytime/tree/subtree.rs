//! Subtrees that share their parts, and fronts of them.

use std::sync::Arc;

use paretree_model::{Cost, Graph, Label, Loss, Node, NodeId, PredicateId, Target};

/// Costs are told apart in this many steps at most when fronts are combined.
const COST_STEPS: Cost = 2048;

/// What a subtree uses and wins, on the votes that it was built for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Worth {
    pub cost: Cost,
    pub size: u32,
    pub won: Loss,
}

#[derive(Debug)]
pub(super) enum Shape {
    Leaf(Label),
    Split(PredicateId, Vec<Arc<Subtree>>),
}

#[derive(Debug)]
pub(super) struct Subtree {
    pub worth: Worth,
    pub shape: Shape,
}

impl Subtree {
    pub fn leaf(label: Label, won: Loss) -> Arc<Self> {
        Arc::new(Self { worth: Worth { cost: 0, size: 0, won }, shape: Shape::Leaf(label) })
    }

    /// A shape whose worth is not known yet.
    pub fn sketch(shape: Shape) -> Arc<Self> {
        Arc::new(Self { worth: Worth::default(), shape })
    }

    /// The sketch of a tree.
    pub fn of_graph(graph: &Graph, at: Target) -> Arc<Self> {
        Self::sketch(match at {
            Target::Label(label) => Shape::Leaf(label),
            Target::Node(id) => {
                let node = &graph.nodes[id.index()];
                Shape::Split(
                    node.predicate,
                    node.branches.iter().map(|&at| Self::of_graph(graph, at)).collect(),
                )
            }
        })
    }

    pub fn graph(&self) -> Graph {
        let mut nodes = Vec::new();
        Graph { root: self.write(&mut nodes), nodes }
    }

    fn write(&self, nodes: &mut Vec<Node>) -> Target {
        match &self.shape {
            Shape::Leaf(label) => Target::Label(*label),
            Shape::Split(predicate, children) => {
                let index = nodes.len();
                nodes.push(Node { predicate: *predicate, branches: Vec::new() });
                nodes[index].branches = children.iter().map(|child| child.write(nodes)).collect();
                Target::Node(NodeId::new(index))
            }
        }
    }
}

/// Subtrees for the same votes, by rising cost and rising weight won.
pub(super) type Stairs = Arc<[Arc<Subtree>]>;

/// The best subtree of at most this cost, or else the cheapest.
pub(super) fn within(stairs: &Stairs, cost: Cost) -> &Arc<Subtree> {
    &stairs[stairs.partition_point(|subtree| subtree.worth.cost <= cost).saturating_sub(1)]
}

/// The front of both. The newer subtree wins a tie, which lets the search cross plateaus.
pub(super) fn merge(older: &Stairs, newer: &Stairs) -> Stairs {
    let rank = |subtree: &Subtree| (subtree.worth.cost, Loss::MAX - subtree.worth.won, subtree.worth.size);
    let both = itertools::merge_join_by(newer.iter(), older.iter(), |new, old| rank(new) <= rank(old));
    let mut most = None;
    both.map(|either| either.into_inner())
        .filter(|subtree| rises(&mut most, subtree.worth.won))
        .cloned()
        .collect()
}

/// The best ways to put one subtree of each of `branches` under a test of this `cost`, using no more
/// than `room`. Worths add up, so the branches can be combined one at a time.
pub(super) fn join(predicate: PredicateId, cost: Cost, branches: &[Stairs], room: Worth) -> Stairs {
    // Each layer holds the undominated sums so far, with the positions of their two parts.
    let mut layers = vec![vec![(Worth { cost, size: 1, won: 0 }, 0, 0)]];
    for stairs in branches {
        let sums = &layers[layers.len() - 1];
        let span = sums[sums.len() - 1].0.cost + within(stairs, Cost::MAX).worth.cost;
        let shift = Cost::BITS - (span.min(room.cost) / COST_STEPS).leading_zeros();
        let mut best: Vec<Option<(Worth, usize, usize)>> =
            vec![None; (span.min(room.cost) >> shift) as usize + 1];
        for (earlier, (sum, ..)) in sums.iter().enumerate() {
            for (position, own) in stairs.iter().map(|subtree| subtree.worth).enumerate() {
                let next =
                    Worth { cost: sum.cost + own.cost, size: sum.size + own.size, won: sum.won + own.won };
                if next.cost > room.cost {
                    break;
                }
                let slot = &mut best[(next.cost >> shift) as usize];
                if next.size <= room.size && slot.is_none_or(|(old, ..)| next.won > old.won) {
                    *slot = Some((next, earlier, position));
                }
            }
        }
        let mut most = None;
        layers.push(best.into_iter().flatten().filter(|(sum, ..)| rises(&mut most, sum.won)).collect());
    }
    let assemble = |(mut at, &(worth, ..)): (usize, &(Worth, usize, usize))| {
        let mut children = Vec::with_capacity(branches.len());
        for (layer, stairs) in layers[1..].iter().zip(branches).rev() {
            children.push(stairs[layer[at].2].clone());
            at = layer[at].1;
        }
        children.reverse();
        Arc::new(Subtree { worth, shape: Shape::Split(predicate, children) })
    };
    layers[branches.len()].iter().enumerate().map(assemble).collect()
}

/// Whether `won` sets a new record.
fn rises(most: &mut Option<Loss>, won: Loss) -> bool {
    let rises = Some(won) > *most;
    *most = Some(won).max(*most);
    rises
}
