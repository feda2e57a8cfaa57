//! A partial tree or diagram: the final one, cut down to the paths of its witnesses.
//!
//! An edge stands for a path of the final graph, through nodes at which all witnesses go one way. A cell that
//! the final graph answers differently leaves its present path somewhere: at a node whose threshold is still
//! open, or at one of those hidden nodes, whose test parts it from the witnesses of the edge.
//!
//! In a diagram the hidden node may lie on several edges with one target. And the cell may go on from it to
//! a node, or to another hidden node, where a tree has only a leaf.

use paretree_model::{Graph, Label, Model, Node, NodeId, Stopped, Target};
use smallvec::{SmallVec, smallvec};

use super::literals::{Literals, Span};
use super::member::{Change, Member, Visit};
use crate::anytime::bits::Bits;

#[derive(Clone)]
pub(super) struct PartialGraph<const IS_DIAGRAM: bool> {
    /// The edge into the root, and then the two [`branches`] of each node.
    edges: Vec<Edge>,
    /// A node's final literal is one of its span. Until that is settled, the first stands for it.
    spans: Vec<Span>,
}

#[derive(Clone)]
struct Edge {
    /// The literals that hold on all its witnesses. A hidden node may test only these.
    allowed: Bits,
    to: Target,
}

/// The edges on which a node's literal fails and holds.
fn branches(node: NodeId) -> [usize; 2] {
    [2 * node.index() + 1, 2 * node.index() + 2]
}

impl<const IS_DIAGRAM: bool> PartialGraph<IS_DIAGRAM> {
    fn children(&self, node: NodeId) -> [Target; 2] {
        branches(node).map(|edge| self.edges[edge].to)
    }

    fn is_deeper(&self, from: Target, depth: u32) -> bool {
        let Target::Node(node) = from else { return false };
        depth == 0 || self.children(node).into_iter().any(|child| self.is_deeper(child, depth - 1))
    }

    /// For each node, whether it is `last` or has a path to it.
    fn ancestors(&self, last: NodeId) -> SmallVec<[bool; 32]> {
        let mut found = smallvec![false; self.spans.len()];
        let mut open: SmallVec<[usize; 16]> = smallvec![last.index()];
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut found[node], true) {
                let into = self.edges[1..].iter().enumerate();
                let into = into.filter(|(_, edge)| edge.to == Target::Node(NodeId::new(node)));
                open.extend(into.map(|(at, _)| at / 2));
            }
        }
        found
    }

    /// Tries each hidden node of an edge at which the cell turns off. The cell comes by the edge `arrival`,
    /// and the node may also lie on the edges from `first_other` on.
    fn reveal(
        &self,
        [edge, arrival, first_other]: [usize; 3],
        change: &Change,
        visit: Visit<Self>,
    ) -> Result<bool, Stopped> {
        let spans = change.literals.failing(&self.edges[edge].allowed, change.cell);
        let (node, to) = (Target::Node(NodeId::new(self.spans.len())), self.edges[edge].to);
        for span in spans.into_iter().filter(|span| change.admits(span.1)) {
            let (mut new, holding) = (self.clone(), &change.literals.holding[change.cell]);
            new.spans.push(span);
            (new.edges[edge].to, new.edges[arrival].to) = (node, node);
            new.edges[arrival].allowed.keep(holding, true);
            let others = if IS_DIAGRAM { first_other..self.edges.len() } else { 0..0 };
            let may_join = |&at: &usize| new.edges[at].to == to && new.edges[at].allowed.contains(span.0);
            let others: SmallVec<[usize; 8]> = others.filter(may_join).collect();
            new.edges.extend([Edge { allowed: holding.clone(), to }, self.edges[edge].clone()]);
            if new.join(&others, change, visit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries the newest node on each subset of these edges.
    fn join(self, others: &[usize], change: &Change, visit: Visit<Self>) -> Result<bool, Stopped> {
        let node = NodeId::new(self.spans.len() - 1);
        for (count, &other) in others.iter().enumerate() {
            let (mut new, allowed) = (self.clone(), &self.edges[other].allowed);
            let span = &mut new.spans[node.index()];
            span.1 = (span.0..=span.1).rfind(|&literal| allowed.contains(literal)).unwrap_or(span.0);
            new.edges[other].to = Target::Node(node);
            new.edges[branches(node)[1]].allowed.keep(allowed, true);
            if change.admits(span.1) && new.join(&others[..count], change, visit)? {
                return Ok(true);
            }
        }
        self.land(node, change, visit)
    }

    /// Tries each target for the cell, which has turned off at this new node.
    fn land(mut self, node: NodeId, change: &Change, visit: Visit<Self>) -> Result<bool, Stopped> {
        let loose = branches(node)[0];
        let fits =
            |graph: &Self| graph.size() <= change.depth || !graph.is_deeper(graph.edges[0].to, change.depth);
        self.edges[loose].to = Target::Label(Label(0));
        if !fits(&self) {
            return Ok(false);
        }
        let above = if IS_DIAGRAM { self.ancestors(node) } else { SmallVec::new() };
        let below = (0..above.len()).filter(|&other| !above[other]).map(NodeId::new).map(Target::Node);
        for to in change.labels.iter().copied().map(Target::Label).chain(below) {
            let mut new = self.clone();
            new.edges[loose].to = to;
            if (matches!(to, Target::Label(_)) || fits(&new)) && visit(new)? {
                return Ok(true);
            }
        }
        if IS_DIAGRAM && change.spare > 1 {
            let change = Change { spare: change.spare - 1, ..*change };
            for edge in (0..self.edges.len()).filter(|&edge| edge != loose) {
                let is_cycle = matches!(self.edges[edge].to, Target::Node(to) if above[to.index()]);
                if !is_cycle && self.reveal([edge, loose, edge + 1], &change, visit)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl<const IS_DIAGRAM: bool> Member for PartialGraph<IS_DIAGRAM> {
    const STARTS_FROM_FIRST_CELL: bool = true;

    fn new(label: Label, literals: &Literals) -> Self {
        let root = Edge { allowed: literals.holding[0].clone(), to: Target::Label(label) };
        Self { edges: vec![root], spans: Vec::new() }
    }

    fn size(&self) -> u32 {
        self.spans.len() as u32
    }

    fn regions(&self, literals: &Literals) -> Vec<(Label, Bits)> {
        let (mut regions, mut open) = (Vec::new(), vec![(self.edges[0].to, literals.all_cells.clone())]);
        while let Some((at, cells)) = open.pop() {
            match at {
                _ if cells.is_empty() => {}
                Target::Label(label) => regions.push((label, cells)),
                Target::Node(node) => {
                    let holding = &literals.cells[self.spans[node.index()].0];
                    let [fails, holds] = self.children(node);
                    open.extend([(fails, cells.minus(holding)), (holds, cells.and(holding))]);
                }
            }
        }
        regions
    }

    fn ways(&self, cell: usize, may_grow: bool, literals: &Literals) -> usize {
        let (mut edge, mut ways, holding) = (&self.edges[0], 0, &literals.holding[cell]);
        loop {
            ways += if may_grow { literals.count_failing(&edge.allowed, cell) } else { 0 };
            let Target::Node(node) = edge.to else { return ways };
            let span = self.spans[node.index()];
            ways += usize::from(holding.contains(span.0) && !holding.contains(span.1));
            edge = &self.edges[branches(node)[usize::from(holding.contains(span.0))]];
        }
    }

    fn extend(mut self, change: &Change, visit: Visit<Self>) -> Result<bool, Stopped> {
        let (mut edge, mut room, holding) = (0, change.depth, &change.literals.holding[change.cell]);
        loop {
            let fits = room > self.size() || room > 0 && !self.is_deeper(self.edges[edge].to, room - 1);
            if change.spare > 0 && fits && self.reveal([edge, edge, 0], change, visit)? {
                return Ok(true);
            }
            // In the cases that are left, the cell is a witness of the edge.
            self.edges[edge].allowed.keep(holding, true);
            let Target::Node(node) = self.edges[edge].to else { return Ok(false) };
            let span = self.spans[node.index()];
            let failing = (span.0..=span.1).find(|&literal| !holding.contains(literal));
            if let Some(failing) = failing.filter(|&failing| failing > span.0) {
                let mut turned = self.clone();
                turned.spans[node.index()].0 = failing;
                if visit(turned)? {
                    return Ok(true);
                }
                self.spans[node.index()].1 = failing - 1;
            }
            (edge, room) = (branches(node)[usize::from(failing != Some(span.0))], room - 1);
        }
    }

    fn has_open_threshold(&self, _: &Literals) -> bool {
        self.spans.iter().any(|span| span.0 < span.1)
    }

    fn model(&self, literals: &Literals) -> Model {
        let node = |(at, span): (usize, &Span)| {
            let (literal, [fails, holds]) = (literals.literals[span.0], self.children(NodeId::new(at)));
            let branches = if literal.branch == 1 { vec![fails, holds] } else { vec![holds, fails] };
            Node { predicate: literal.predicate, branches }
        };
        let nodes: Vec<_> = self.spans.iter().enumerate().map(node).collect();
        let graph = Graph::reachable(self.edges[0].to, &nodes);
        if IS_DIAGRAM { Model::Diagram(graph) } else { Model::Tree(graph) }
    }
}
