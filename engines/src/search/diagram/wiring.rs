//! Gives each branch of a sequence of nodes its target, by branch and bound.
//!
//! A node holds the margins that flow into it, summed over each group of rows that it and the nodes
//! after it cannot separate. Invariant: `loss` is the loss if every such group, and every group of a
//! branch with no target yet, got its own best label. Routing a branch merges groups, and raises `loss`
//! by the gain that this destroys. After the last branch it is exact.
//!
//! Among the best diagrams, take one in which the rows travel the fewest edges. The rules below prune
//! only diagrams that could be changed, at no loss and within every limit, to travel fewer.

use std::rc::Rc;

use paretree_model::{Graph, Limits, Model, Node, NodeId, Paths, Stopped, Target};

use crate::search::support::rounds::{Runner, Score};
use crate::search::support::stock::{Grouping, Stock};
use crate::search::support::table::{self, Table};

/// What the edges into a node imply.
#[derive(Clone, Copy, Default)]
struct Reach {
    last_parent: Option<usize>,
    /// The most nodes before it on a path.
    depth: u32,
    /// The tests of those nodes, on any path.
    tests: u64,
}

/// One branch of a node.
#[derive(Clone)]
struct Edge {
    /// The node's groups that take it, and in which the label matters.
    groups: Vec<u32>,
    /// Its best label, and how much that loses against the groups' own best labels.
    label: Target,
    regret: Score,
    target: Target,
}

struct Slot {
    test: usize,
    grouping: Rc<Grouping>,
    /// Some parent must be this node or a later one.
    parent_from: usize,
    reach: Reach,
    inflow: Vec<Score>,
    edges: Vec<Edge>,
}

pub(super) struct Wiring<'a> {
    table: &'a Table,
    runner: Runner<'a>,
    max_depth: u32,
    read_once: bool,
    /// The nodes, and after them a slot that stands for whatever else may follow.
    slots: Vec<Slot>,
    nodes: usize,
    /// Whether nothing else follows, so that a wiring is a diagram.
    complete: bool,
    sums: Vec<Score>,
}

impl<'a> Wiring<'a> {
    pub fn new(limits: &Limits, stock: &Stock<'a>, runner: Runner<'a>) -> Self {
        Self {
            table: stock.table,
            runner,
            max_depth: limits.depth(),
            read_once: limits.paths != Paths::Free,
            slots: Vec::with_capacity(stock.size() + 1),
            nodes: 0,
            complete: false,
            sums: vec![0; stock.table.channels],
        }
    }

    pub fn is_hopeless(&self) -> bool {
        self.table.floor > self.runner.limit()
    }

    /// Appends a node. `grouping` is by its test and all that follow.
    pub fn push(&mut self, test: usize, grouping: Rc<Grouping>, parent_from: usize) {
        self.set_next(grouping);
        let slot = &mut self.slots[self.nodes];
        (slot.test, slot.parent_from) = (test, parent_from);
        let label = Target::Label(Default::default());
        let edge = Edge { groups: Vec::new(), label, regret: 0, target: label };
        slot.edges.resize(self.table.arities[test] as usize, edge);
        if self.nodes == 0 {
            // At the root, each row is a group of its own.
            slot.inflow.copy_from_slice(&self.table.margins);
        }
        self.nodes += 1;
    }

    pub fn pop(&mut self) {
        self.nodes -= 1;
    }

    /// Whether the nodes so far can be wired within the limit, if an edge may also leave them and then
    /// loses only what `rest`, the grouping by the tests to come, cannot separate.
    pub fn may_succeed(&mut self, rest: Rc<Grouping>) -> Result<bool, Stopped> {
        Ok(self.nodes == 1 || self.start(rest, false)?)
    }

    /// Submits the best wiring, if it is within the limit. `rest` is the grouping by no test.
    pub fn submit_best(&mut self, rest: Rc<Grouping>) -> Result<(), Stopped> {
        self.start(rest, true).map(drop)
    }

    fn start(&mut self, rest: Rc<Grouping>, complete: bool) -> Result<bool, Stopped> {
        self.set_next(rest);
        self.complete = complete;
        self.open(0, self.table.floor)
    }

    fn set_next(&mut self, grouping: Rc<Grouping>) {
        if let Some(slot) = self.slots.get_mut(self.nodes) {
            slot.grouping = grouping;
        } else {
            let inflow = vec![0; self.table.margins.len()];
            let reach = Reach::default();
            self.slots.push(Slot { test: 0, grouping, parent_from: 0, reach, inflow, edges: Vec::new() });
        }
    }

    /// Wires this node, whose inflow is now final, and the later ones. Returns whether the search is over.
    fn open(&mut self, node: usize, loss: Score) -> Result<bool, Stopped> {
        if node == self.nodes {
            if self.complete {
                self.runner.submit(loss, self.model())?;
            }
            return Ok(!self.complete);
        }
        let (table, channels) = (self.table, self.table.channels);
        let Slot { test, grouping, inflow, edges, .. } = &mut self.slots[node];
        edges.iter_mut().for_each(|edge| edge.groups.clear());
        for (group, (&row, margins)) in
            grouping.first_row.iter().zip(inflow.chunks_exact(channels)).enumerate()
        {
            if margins.iter().any(|&margin| margin != 0) {
                edges[table.branch(row as usize, *test) as usize].groups.push(group as u32);
            }
        }
        for edge in edges.iter_mut() {
            self.sums.fill(0);
            let mut apart = 0;
            for &group in &edge.groups {
                let margins = &inflow[group as usize * channels..][..channels];
                apart += table::gain(margins);
                table::add(&mut self.sums, margins, 1);
            }
            edge.regret = apart - table::gain(&self.sums);
            edge.label = Target::Label(table::best_label(&self.sums));
        }
        self.runner.spend(8 * grouping.len() * channels)?;
        self.route(node, 0, loss)
    }

    fn route(&mut self, node: usize, mut branch: usize, mut loss: Score) -> Result<bool, Stopped> {
        let (next, branches) = (&self.slots[node + 1], self.slots[node].edges.len());
        let is_last = node + 1 == self.nodes;
        let next_is_fed = is_last || next.reach.last_parent >= Some(next.parent_from);
        // A branch that one label serves as well as anything could needs no node.
        for edge in &mut self.slots[node].edges[branch..] {
            if edge.regret > 0 && !(is_last && self.complete) {
                break;
            }
            (edge.target, branch, loss) = (edge.label, branch + 1, loss + edge.regret);
        }
        if branch == branches {
            return Ok(next_is_fed && loss <= self.runner.limit() && self.open(node + 1, loss)?);
        }
        let Edge { label, regret, ref groups, .. } = self.slots[node].edges[branch];
        self.runner.spend(16 + 8 * groups.len() * self.table.channels)?;
        let must_feed_next = !next_is_fed && branch + 1 == branches;
        let end = if must_feed_next { node + 2 } else { self.nodes };
        let mut may_leave = !must_feed_next;
        for child in node + 1..end {
            if !self.may_link(node, child) {
                continue;
            }
            let before = self.slots[child].reach;
            let loss = loss + self.pour(node, branch, child, 1);
            let within = loss <= self.runner.limit();
            let mut over = false;
            if within {
                let Slot { reach, test, .. } = self.slots[node];
                let (depth, tests) =
                    (before.depth.max(reach.depth + 1), before.tests | reach.tests | 1 << test);
                self.slots[child].reach = Reach { last_parent: Some(node), depth, tests };
                self.slots[node].edges[branch].target = Target::Node(NodeId::new(child));
                over = self.route(node, branch + 1, loss)?;
                self.slots[child].reach = before;
            }
            self.pour(node, branch, child, -1);
            if over {
                return Ok(true);
            }
            // Too much is lost even with the child to itself, and later targets separate still less.
            if !within && before.last_parent.is_none() {
                may_leave = false;
                break;
            }
        }
        if !may_leave {
            return Ok(false);
        }
        let mut lost = regret;
        if !self.complete && self.slots[node].reach.depth + 1 < self.max_depth {
            lost = self.pour(node, branch, self.nodes, 1);
            self.pour(node, branch, self.nodes, -1);
        }
        self.slots[node].edges[branch].target = label;
        Ok(loss + lost <= self.runner.limit() && self.route(node, branch + 1, loss + lost)?)
    }

    fn may_link(&self, node: usize, child: usize) -> bool {
        let (from, to, sibling) = (&self.slots[node], &self.slots[child], &self.slots[child - 1]);
        // An edge to the same test could skip that node. And neighbours with one test can trade places,
        // so the first of them is fed first.
        from.test != to.test
            && (sibling.test != to.test || sibling.reach.last_parent.is_some())
            && from.reach.depth + 1 < self.max_depth
            && !(self.read_once && from.reach.tests >> to.test & 1 == 1)
    }

    /// Adds `sign` times a branch's rows to a child's inflow. For +1, returns the gain that is destroyed.
    #[inline(always)]
    fn pour(&mut self, node: usize, branch: usize, child: usize, sign: Score) -> Score {
        let channels = self.table.channels;
        let [from, .., to] = &mut self.slots[node..=child] else { unreachable!("edges lead forward") };
        let mut destroyed = 0;
        for &group in &from.edges[branch].groups {
            let merged = to.grouping.group[from.grouping.first_row[group as usize] as usize];
            let margins = &from.inflow[group as usize * channels..][..channels];
            let sums = &mut to.inflow[merged as usize * channels..][..channels];
            destroyed += table::gain(margins) + table::gain(sums);
            table::add(sums, margins, sign);
            destroyed -= table::gain(sums);
        }
        destroyed
    }

    fn model(&self) -> Model {
        let node = |slot: &Slot| Node {
            predicate: self.table.predicates[slot.test],
            branches: slot.edges.iter().map(|edge| edge.target).collect(),
        };
        let nodes: Vec<_> = self.slots[..self.nodes].iter().map(node).collect();
        Model::Diagram(Graph::reachable(Target::Node(NodeId(0)), &nodes))
    }
}
