//! Brings a model into the form in which it is reported, without raising its loss or cost.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Ensemble, Graph, Model, Node, NodeId, Point, Problem, Rules, Target};

impl Graph {
    /// The graph under `root`, whose nodes may come in any order. Unreachable nodes are dropped, and
    /// the rest are numbered topologically, first branches first.
    pub fn reachable(root: Target, nodes: &[Node]) -> Self {
        fn visit(id: NodeId, nodes: &[Node], seen: &mut [bool], finished: &mut Vec<NodeId>) {
            if !std::mem::replace(&mut seen[id.index()], true) {
                for child in nodes[id.index()].children().rev() {
                    visit(child, nodes, seen, finished);
                }
                finished.push(id);
            }
        }
        let mut order = Vec::new();
        if let Target::Node(root) = root {
            visit(root, nodes, &mut vec![false; nodes.len()], &mut order);
        }
        order.reverse();
        let place: BTreeMap<_, _> =
            order.iter().enumerate().map(|(new, &old)| (old, NodeId::new(new))).collect();
        let moved = |target: &Target| match target {
            Target::Node(old) => Target::Node(place[old]),
            label => *label,
        };
        let node = |old: &NodeId| {
            let old = &nodes[old.index()];
            Node { predicate: old.predicate, branches: old.branches.iter().map(moved).collect() }
        };
        Self { root: moved(&root), nodes: order.iter().map(node).collect() }
    }

    /// The graph in which everything that led to `node` leads to `target`.
    pub fn bypass(&self, node: NodeId, target: Target) -> Self {
        let moved = |old: Target| if old == Target::Node(node) { target } else { old };
        let mut nodes = self.nodes.clone();
        for branch in nodes.iter_mut().flat_map(|node| &mut node.branches) {
            *branch = moved(*branch);
        }
        Self::reachable(moved(self.root), &nodes)
    }

    fn without_one_test(&self) -> Vec<Self> {
        let ways =
            self.nodes.iter().enumerate().flat_map(|(index, node)| {
                node.branches.iter().map(move |&target| (NodeId::new(index), target))
            });
        let distinct: BTreeSet<_> = ways.collect();
        distinct.into_iter().map(|(node, target)| self.bypass(node, target)).collect()
    }
}

impl Rules {
    fn without_one_test(&self) -> Vec<Self> {
        let mut smaller = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            smaller.push_mut(self.clone()).rules.remove(index);
            for literal in (0..rule.when.len()).filter(|_| rule.when.len() > 1) {
                smaller.push_mut(self.clone()).rules[index].when.remove(literal);
            }
        }
        smaller
    }
}

impl Model {
    /// Every model that is left when one node, literal, rule or member is dropped.
    pub fn without_one_test(&self) -> Vec<Self> {
        match self {
            Self::Tree(graph) => graph.without_one_test().into_iter().map(Self::Tree).collect(),
            Self::Diagram(graph) => graph.without_one_test().into_iter().map(Self::Diagram).collect(),
            Self::List(rules) => rules.without_one_test().into_iter().map(Self::List).collect(),
            Self::Set(rules) => rules.without_one_test().into_iter().map(Self::Set).collect(),
            Self::Ensemble(Ensemble { members, ties }) => {
                let mut smaller = self.without_one_member();
                for (at, member) in members.iter().enumerate() {
                    let with = |new| Self::vote([&members[..at], &[new], &members[at + 1..]].concat(), ties);
                    smaller.extend(member.without_one_test().into_iter().map(with));
                }
                smaller
            }
        }
    }
}

impl Problem {
    /// Drops tests for as long as the loss does not rise. A point that is proven optimal has none to
    /// drop, unless cost counts rules; but it may have constant members that change nothing.
    pub fn drop_useless_tests(&self, mut point: Point) -> Point {
        loop {
            let smaller = point.model.without_one_test().into_iter().filter(|model| self.allows(model));
            match smaller.map(|model| self.score(model)).find(|smaller| smaller.loss <= point.loss) {
                Some(smaller) => point = smaller,
                None => return point,
            }
        }
    }

    /// Gives each branch that no sample reaches the majority label of its node.
    pub fn label_unreached_branches(&self, model: &mut Model) {
        if let Model::Ensemble(Ensemble { members, ties }) = model {
            members.iter_mut().for_each(|member| self.label_unreached_branches(member));
            *model = Model::vote(std::mem::take(members), ties);
        }
        let (Model::Tree(graph) | Model::Diagram(graph)) = model else { return };
        // A two-way node with an unreached branch is a useless test, so only wider nodes can have one.
        if graph.nodes.iter().all(|node| node.branches.len() == 2) {
            return;
        }
        let mut passing = vec![Vec::new(); graph.nodes.len()];
        let mut reached: Vec<_> = graph.nodes.iter().map(|node| vec![false; node.branches.len()]).collect();
        for cell in 0..self.cells.len() {
            let visit = |node: NodeId, branch| {
                passing[node.index()].push(cell);
                reached[node.index()][branch as usize] = true;
            };
            graph.walk(|id| self.branch(id, cell), visit);
        }
        for ((node, cells), reached) in graph.nodes.iter_mut().zip(passing).zip(reached) {
            let majority = Target::Label(self.cells.majority(cells).0);
            for (target, _) in node.branches.iter_mut().zip(reached).filter(|(_, reached)| !reached) {
                *target = majority;
            }
        }
        *graph = Graph::reachable(graph.root, &graph.nodes);
    }
}
