//! Trees and diagrams: nodes in topological order, each branch choosing a later node or a label.
//!
//! A demand is met by a witness: a path from the root that its cell really takes and that ends at an
//! accepted label. Nothing forces a witness to exist, so the clauses point one way only.

mod diagram;
mod tree;

use paretree_model::{Class, Graph, Label, Model, Node, NodeId, Problem, Target};
use rustsat::types::Lit;

use crate::Demand;
use crate::formula::{Formula, Halt, Solution, chosen};
use crate::slot::{Slot, arities};

/// Up to here each feature gets its own clauses for a cell, which solve faster. Beyond, features share
/// one variable for each branch, which is smaller.
const FEW_FEATURES: usize = 8;

/// The variables that spell a tree or diagram.
pub(crate) struct GraphShape {
    pub slots: Vec<Slot>,
    /// For each label: the model is this constant.
    constant: Vec<Lit>,
    /// By node and branch.
    arrows: Vec<Vec<Arrow>>,
}

/// Where one branch leads.
struct Arrow {
    /// The first node that it may lead to.
    first: usize,
    to_nodes: Vec<Lit>,
    to_labels: Vec<Lit>,
    /// It leads to some node.
    goes_on: Lit,
    /// For each later node: this branch or an earlier one leads there.
    so_far: Vec<Lit>,
}

impl Arrow {
    fn to(&self, node: usize) -> Lit {
        self.to_nodes[node - self.first]
    }

    fn so_far(&self, node: usize) -> Lit {
        self.so_far[node - self.first]
    }

    fn targets(&self) -> impl Iterator<Item = Lit> {
        self.to_nodes.iter().chain(&self.to_labels).copied()
    }

    fn decode(&self, solution: Solution) -> Option<Target> {
        let node = chosen(&self.to_nodes, solution).map(|at| Target::Node(NodeId::new(self.first + at)));
        node.or_else(|| chosen(&self.to_labels, solution).map(|at| Target::Label(Label::new(at))))
    }
}

impl GraphShape {
    pub fn new(problem: &Problem, slots: Vec<Slot>, formula: &mut Formula) -> Result<Self, Halt> {
        let labels = problem.cells.labels();
        let has_root = slots.first().map_or_else(|| formula.any(&[]), |root| root.used);
        let constant = formula.choice(!has_root, labels);
        let mut arrows = Vec::new();
        for (node, slot) in slots.iter().enumerate() {
            let (first, mut own) = (node + 1, Vec::<Arrow>::new());
            for &has in &slot.has {
                formula.check()?;
                let mut to_nodes = formula.choice(has, slots.len() - first + labels);
                let to_labels = to_nodes.split_off(slots.len() - first);
                let so_far = own.last().map_or(to_nodes.clone(), |before| {
                    before.so_far.iter().zip(&to_nodes).map(|(&a, &b)| formula.any(&[a, b])).collect()
                });
                own.push(Arrow { first, goes_on: formula.any(&to_nodes), to_nodes, to_labels, so_far });
            }
            arrows.push(own);
        }
        let shape = Self { slots, constant, arrows };
        shape.connect(formula);
        shape.number_breadth_first(formula)?;
        shape.forbid_useless_tests(problem, formula)?;
        shape.limit_depth(problem.limits.depth() as usize, formula)?;
        if problem.limits.class == Class::Tree {
            tree::restrict(&shape, problem, formula)?;
        } else {
            diagram::restrict(&shape, problem, formula)?;
        }
        Ok(shape)
    }

    fn len(&self) -> usize {
        self.slots.len()
    }

    /// Some branch of `parent` leads to `child`.
    fn edge(&self, parent: usize, child: usize) -> Lit {
        let arrows = &self.arrows[parent];
        arrows[arrows.len() - 1].so_far(child)
    }

    /// Each pair of a node and a later one.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.len()).flat_map(|child| (0..child).map(move |parent| (parent, child)))
    }

    /// `used(j) ↔ ⋁ edge(i, j)` for every node but the root.
    fn connect(&self, formula: &mut Formula) {
        for child in 1..self.len() {
            formula.imply([self.slots[child].used], (0..child).map(|parent| self.edge(parent, child)));
        }
        for (parent, child) in self.pairs() {
            formula.imply([self.edge(parent, child)], [self.slots[child].used]);
        }
    }

    /// Nodes are sorted by their last parent, then by its first branch to them. Every graph has exactly
    /// one such numbering: the order in which a queue releases nodes whose parents are all done.
    fn number_breadth_first(&self, formula: &mut Formula) -> Result<(), Halt> {
        for (parent, child) in self.pairs().filter(|&(_, child)| child + 1 < self.len()) {
            formula.check()?;
            let (next, edge) = (child + 1, self.edge(parent, child));
            let later_parents = (parent + 1..next).map(|later| self.edge(later, next));
            let parents = later_parents.clone().chain([self.edge(parent, next)]);
            formula.imply([edge, self.slots[next].used], parents);
            let mut earlier_branch = None;
            for arrow in &self.arrows[parent] {
                formula.imply([edge, arrow.to(next)], later_parents.clone().chain(earlier_branch));
                earlier_branch = Some(arrow.so_far(child));
            }
        }
        Ok(())
    }

    /// No node sends all its branches to one target, or repeats the only predicate of its parent's
    /// feature. A branch could skip such a node with the same answers and within every limit.
    fn forbid_useless_tests(&self, problem: &Problem, formula: &mut Formula) -> Result<(), Halt> {
        for arity in arities(problem) {
            for (slot, arrows) in self.slots.iter().zip(&self.arrows) {
                formula.check()?;
                let mut branches: Vec<_> = arrows[..arity].iter().map(Arrow::targets).collect();
                for _ in arrows[0].targets() {
                    let elsewhere = branches.iter_mut().filter_map(Iterator::next).map(|to| !to);
                    formula.add(elsewhere.chain(slot.has.get(arity).copied()));
                }
            }
        }
        for (parent, child) in self.pairs() {
            formula.check()?;
            for (at, feature) in problem.features().iter().enumerate() {
                if feature.tested_levels().len() == 1 {
                    let repeats = self.slots[child].tests[at];
                    formula.imply([self.edge(parent, child), self.slots[parent].tests[at]], [!repeats]);
                }
            }
        }
        Ok(())
    }

    /// `edge(i, j) ∧ under(i, d) → under(j, d + 1)`, where `under(j, d)` says that some path has d
    /// tests before node j.
    fn limit_depth(&self, depth: usize, formula: &mut Formula) -> Result<(), Halt> {
        if depth >= self.len() {
            return Ok(());
        }
        let mut under = Vec::new();
        for slot in &self.slots {
            under.push([vec![slot.used], formula.fresh_many(depth - 1)].concat());
        }
        for (parent, child) in self.pairs() {
            formula.check()?;
            for (tests, &deep) in under[parent].iter().enumerate() {
                formula.imply([self.edge(parent, child), deep], under[child].get(tests + 1).copied());
            }
        }
        Ok(())
    }

    /// `met` implies a witness. If the cell passes node i and takes branch b, then
    /// `to(i, b, j) → passes(j)`, and if the branch leads to no node, its label is accepted.
    pub fn meet(&self, problem: &Problem, demand: &Demand, met: Lit, formula: &mut Formula) {
        let mut passes = vec![met];
        passes.extend(formula.fresh_many(self.len().saturating_sub(1)));
        let has_root = self.slots.first().map(|root| root.used);
        formula.imply([met], demand.among(&self.constant).chain(has_root));
        for (node, slot) in self.slots.iter().enumerate() {
            // Each branch, with the literals that are all false when the cell passes and takes it.
            let unless: Vec<_> = if problem.features().len() <= FEW_FEATURES {
                let ways = slot.ways(problem, demand.cell);
                ways.map(|(branch, way)| (branch, [Some(!passes[node]), Some(!way)])).collect()
            } else {
                let exits = slot.exits(problem, demand.cell, formula);
                formula.imply([passes[node], slot.used], exits.iter().map(|&(_, exit)| exit));
                exits.into_iter().map(|(branch, exit)| (branch, [Some(!exit), None])).collect()
            };
            for (branch, unless) in unless {
                let (arrow, unless) = (&self.arrows[node][branch], unless.into_iter().flatten());
                formula.add(unless.clone().chain(demand.among(&arrow.to_labels)).chain([arrow.goes_on]));
                for (&to, &passes_child) in arrow.to_nodes.iter().zip(&passes[node + 1..]) {
                    formula.add(unless.clone().chain([!to, passes_child]));
                }
            }
        }
    }

    pub fn decode(&self, class: Class, solution: Solution) -> Model {
        if let Some(label) = chosen(&self.constant, solution) {
            return Model::constant(class, Label::new(label));
        }
        let nodes = self.slots.iter().zip(&self.arrows).map_while(|(slot, arrows)| {
            let branches = arrows.iter().map_while(|arrow| arrow.decode(solution)).collect();
            Some(Node { predicate: slot.decode(solution)?, branches })
        });
        let graph = Graph::reachable(Target::Node(NodeId(0)), &nodes.collect::<Vec<_>>());
        if class == Class::Tree { Model::Tree(graph) } else { Model::Diagram(graph) }
    }
}
