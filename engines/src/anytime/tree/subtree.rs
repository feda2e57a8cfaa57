//! Subtrees that share their parts.

use std::sync::Arc;

use paretree_model::{Cost, Graph, Label, Loss, Node, NodeId, PredicateId, Target};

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

/// Whether `won` sets a new record.
pub(super) fn rises(most: &mut Option<Loss>, won: Loss) -> bool {
    let rises = Some(won) > *most;
    *most = Some(won).max(*most);
    rises
}
