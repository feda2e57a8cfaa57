//! How the votes flow through a tree or diagram.
//!
//! What reaches a node depends only on the nodes before it, and what it would win only on those after
//! it. So the effect of any edit at one node is a count over two known sets.

use std::sync::Arc;

use paretree_model::{Graph, Loss, Node, NodeId, Target};

use super::bits::Bits;
use super::cut::Cut;
use super::votes::Votes;

/// What each target of a graph would win if every vote were sent there.
pub(super) struct Wins<'a> {
    votes: &'a Votes<'a>,
    nodes: Vec<Arc<Bits>>,
}

impl<'a> Wins<'a> {
    pub fn new(votes: &'a Votes<'a>, graph: &Graph) -> Self {
        let unknown = Arc::new(Bits::none(0));
        let mut wins = Self { votes, nodes: vec![unknown; graph.nodes.len()] };
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            let mut won = votes.none();
            for (taken, &target) in votes.branches(node.predicate).iter().zip(&node.branches) {
                won.add_common(taken, &wins.of(target));
            }
            wins.nodes[index] = Arc::new(won);
        }
        wins
    }

    pub fn of(&self, target: Target) -> Arc<Bits> {
        match target {
            Target::Node(node) => self.nodes[node.index()].clone(),
            Target::Label(label) => self.votes.of_label(label),
        }
    }
}

/// A graph with what reaches each node and what each would win.
pub(super) struct Flow<'a> {
    votes: &'a Votes<'a>,
    pub graph: &'a Graph,
    pub reach: Vec<Bits>,
    pub wins: Wins<'a>,
}

impl<'a> Flow<'a> {
    pub fn new(votes: &'a Votes<'a>, graph: &'a Graph) -> Self {
        let start = |index| if index == 0 { votes.all.clone() } else { votes.none() };
        let mut reach: Vec<_> = (0..graph.nodes.len()).map(start).collect();
        for (index, node) in graph.nodes.iter().enumerate() {
            let (earlier, later) = reach.split_at_mut(index + 1);
            for (taken, target) in votes.branches(node.predicate).iter().zip(&node.branches) {
                if let Target::Node(child) = target {
                    later[child.index() - index - 1].add_common(&earlier[index], taken);
                }
            }
        }
        Self { votes, graph, reach, wins: Wins::new(votes, graph) }
    }

    /// See [`Cut::all`].
    pub fn cuts(&self, loss: Loss, others: &[Target]) -> Vec<(Cut, Loss)> {
        let (mut cuts, mut targets) = (Vec::new(), Vec::new());
        for (index, node) in self.graph.nodes.iter().enumerate() {
            let id = NodeId::new(index);
            let won = |target| self.votes.weigh_common(&self.reach[index], &self.wins.of(target));
            let loss_without = loss + won(Target::Node(id));
            targets.extend(&node.branches);
            targets
                .extend(others.iter().filter(|other| !matches!(other, Target::Node(other) if *other <= id)));
            targets.sort_unstable();
            targets.dedup();
            cuts.extend(
                targets.drain(..).map(|target| (Cut::Bypass(id, target), loss_without - won(target))),
            );
        }
        cuts
    }

    pub fn with_unreached_branches_labelled(&self) -> Graph {
        let labelled = |(node, reach): (&Node, &Bits)| {
            let (mut node, mut majority) = (node.clone(), None);
            for (taken, target) in self.votes.branches(node.predicate).iter().zip(&mut node.branches) {
                if reach.and(taken).is_empty() {
                    *target = Target::Label(*majority.get_or_insert_with(|| self.votes.majority(reach).0));
                }
            }
            node
        };
        let nodes: Vec<_> = self.graph.nodes.iter().zip(&self.reach).map(labelled).collect();
        Graph::reachable(self.graph.root, &nodes)
    }
}
