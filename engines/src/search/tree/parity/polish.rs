//! A local search for fair trees: it gives each leaf, and each last test, every other leaf or test.
//!
//! Loss and balance add over leaves, so an edit is scored from the sums of one set of cells. Its effort
//! is counted in work and not in time, so that a run which ends gives the same trees.

use std::rc::Rc;

use paretree_model::{Branch, Cost, Graph, Label, Model, Node, NodeId, Point, PredicateId, Stopped, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Groups;
use super::fair::{Fair, Kept};
use super::sums::{Ledger, Side, Split, Sums};
use crate::search::space::Questions;

/// The codes that one run may read, and what scoring one edit counts as.
const EFFORT: usize = 1 << 27;
const EDIT_EFFORT: usize = 8;

type Path = Vec<(PredicateId, Branch)>;

pub(super) struct Polish<'a> {
    ledger: Ledger<'a>,
    edited: FxHashSet<Model>,
    /// The sums of the cells at the end of each path, and their splits.
    places: FxHashMap<Path, Rc<(Sums, Vec<Split>)>>,
    effort: usize,
}

/// What adds over the parts of a tree.
#[derive(Clone, Copy, Default)]
struct Totals {
    cost: Cost,
    size: u32,
    loss: i64,
    balance: i64,
}

/// A leaf, or a test that has only leaves.
struct Tip {
    /// The branch that leads to it, unless it is the root.
    edge: Option<(NodeId, usize)>,
    path: Path,
    own: Totals,
}

impl Totals {
    fn leaf(sums: Sums, label: Label) -> Self {
        Self {
            loss: sums.losses[label.index()],
            balance: sums.balance * i64::from(label.0),
            ..Self::default()
        }
    }

    fn plus(self, other: Self) -> Self {
        let Self { cost, size, loss, balance } = other;
        Self {
            cost: self.cost + cost,
            size: self.size + size,
            loss: self.loss + loss,
            balance: self.balance + balance,
        }
    }

    fn minus(self, other: Self) -> Self {
        let Self { cost, size, loss, balance } = other;
        Self {
            cost: self.cost - cost,
            size: self.size - size,
            loss: self.loss - loss,
            balance: self.balance - balance,
        }
    }
}

impl<'a> Polish<'a> {
    pub(super) fn new(questions: &'a Questions<'a>, groups: &Groups) -> Self {
        Self {
            ledger: Ledger::new(questions, groups),
            edited: FxHashSet::default(),
            places: FxHashMap::default(),
            effort: 0,
        }
    }

    /// Edits these trees, and then the kept ones until none is new.
    pub(super) fn run<K: Kept>(&mut self, fair: &mut Fair<K>, seeds: &[Model]) -> Result<(), Stopped> {
        self.effort = 0;
        self.places.clear();
        let mut trees = seeds.to_vec();
        while !trees.is_empty() {
            for model in trees {
                fair.setting.budget.check()?;
                if self.effort > EFFORT {
                    return Ok(());
                }
                if let (true, Model::Tree(tree)) = (self.edited.insert(model.clone()), &model) {
                    self.edit(fair, tree)?;
                }
            }
            trees = fair.kept.models().filter(|model| !self.edited.contains(model)).cloned().collect();
        }
        Ok(())
    }

    fn edit<K: Kept>(&mut self, fair: &mut Fair<K>, tree: &Graph) -> Result<(), Stopped> {
        let (problem, mut tips) = (fair.setting.problem, Vec::new());
        let whole = self.collect_tips(fair, tree, (None, Vec::new()), &mut tips)?;
        let is_filled = |sums: Sums| sums.samples == 0 || sums.samples as u64 >= problem.limits.min_leaf;
        let max_cost = problem.max_cost();
        for Tip { edge, path, own } in tips {
            let (place, rest) = (self.place(fair, &path)?, whole.minus(own));
            let mut offer = |part: Totals, make: &dyn Fn(&mut Vec<Node>) -> Target| {
                let Totals { cost, size, loss, balance } = rest.plus(part);
                if size <= problem.limits.max_size
                    && cost <= max_cost
                    && fair.wants(cost, loss as u64, balance)
                {
                    fair.keep(Point { cost, loss: loss as u64, model: replaced(tree, edge, make) }, balance);
                }
            };
            for label in [0, 1].map(Label) {
                offer(Totals::leaf(place.0, label), &|_| Target::Label(label));
            }
            for Split { predicate, sides } in
                place.1.iter().filter(|split| split.sides.iter().all(|side| is_filled(side.sums)))
            {
                let test = Totals { cost: problem.predicate(*predicate).cost, size: 1, ..Totals::default() };
                // Each branch gets its best label, but for one or none.
                for flipped in 0..=sides.len() {
                    let label = |(branch, side): (usize, &Side)| {
                        Label(u32::from((side.sums.losses[1] < side.sums.losses[0]) != (branch == flipped)))
                    };
                    let labels = || sides.iter().enumerate().map(label);
                    let leaves = labels().zip(sides).map(|(label, side)| Totals::leaf(side.sums, label));
                    offer(leaves.fold(test, Totals::plus), &|nodes| {
                        nodes.push(Node {
                            predicate: *predicate,
                            branches: labels().map(Target::Label).collect(),
                        });
                        Target::Node(NodeId::new(nodes.len() - 1))
                    });
                    self.effort += EDIT_EFFORT * sides.len();
                }
            }
        }
        Ok(())
    }

    /// Returns the totals of the subtree at the end of a path.
    fn collect_tips<K>(
        &mut self,
        fair: &Fair<K>,
        tree: &Graph,
        (edge, path): (Option<(NodeId, usize)>, Path),
        tips: &mut Vec<Tip>,
    ) -> Result<Totals, Stopped> {
        let (own, is_tip) =
            match edge.map_or(tree.root, |(node, branch)| tree.nodes[node.index()].branches[branch]) {
                Target::Label(label) => (Totals::leaf(self.place(fair, &path)?.0, label), true),
                Target::Node(id) => {
                    let node = &tree.nodes[id.index()];
                    let cost = fair.setting.problem.predicate(node.predicate).cost;
                    let mut own = Totals { cost, size: 1, ..Totals::default() };
                    for branch in 0..node.branches.len() {
                        let below = [&path[..], &[(node.predicate, branch as Branch)]].concat();
                        own = own.plus(self.collect_tips(fair, tree, (Some((id, branch)), below), tips)?);
                    }
                    (own, node.children().next().is_none())
                }
            };
        tips.extend(is_tip.then_some(Tip { edge, path, own }));
        Ok(own)
    }

    fn place<K>(&mut self, fair: &Fair<K>, path: &Path) -> Result<Rc<(Sums, Vec<Split>)>, Stopped> {
        if let Some(place) = self.places.get(path) {
            return Ok(place.clone());
        }
        fair.setting.budget.check()?;
        let problem = fair.setting.problem;
        let reaches = |&cell: &usize| path.iter().all(|&(id, branch)| problem.branch(id, cell) == branch);
        let members: Vec<_> = (0..problem.cells.len()).filter(reaches).collect();
        let is_deepest = path.len() >= problem.limits.depth() as usize;
        let splits = if is_deepest {
            Vec::new()
        } else {
            self.ledger.splits(&self.ledger.histogram(members.iter().copied()))
        };
        self.effort += problem.cells.len() + members.len() * problem.features().len() + 64 * splits.len();
        let place = Rc::new((self.ledger.total(&members), splits));
        self.places.insert(path.clone(), place.clone());
        Ok(place)
    }
}

/// The tree in which an edge leads to the subtree that `make` adds to its nodes.
fn replaced(tree: &Graph, edge: Option<(NodeId, usize)>, make: &dyn Fn(&mut Vec<Node>) -> Target) -> Model {
    let Graph { mut root, mut nodes } = tree.clone();
    let target = make(&mut nodes);
    *edge.map_or(&mut root, |(node, branch)| &mut nodes[node.index()].branches[branch]) = target;
    Model::Tree(Graph::reachable(root, &nodes))
}
