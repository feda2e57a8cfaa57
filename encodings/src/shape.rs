//! The variables that spell one model of any class.

use std::collections::BTreeSet;

use paretree_model::{Class, Cost, Model, Problem};
use rustsat::types::Lit;

use crate::Demand;
use crate::counter::Unary;
use crate::formula::{Formula, Halt, Solution};
use crate::graph::GraphShape;
use crate::rules::RuleShape;
use crate::slot::Slot;

pub(crate) enum Shape {
    Graph(GraphShape),
    Rules(RuleShape),
}

impl Shape {
    /// A model of at most `size` tests. The parts of its cost are added to `prices`.
    pub fn new(
        problem: &Problem,
        size: usize,
        prices: &mut Vec<Unary>,
        formula: &mut Formula,
    ) -> Result<Self, Halt> {
        let slots = Slot::row(problem, size, formula)?;
        if !problem.counts_rules() {
            for slot in &slots {
                formula.check()?;
                prices.push(price(problem, slot, formula));
            }
        }
        Ok(match problem.limits.class {
            Class::Tree | Class::Diagram => Self::Graph(GraphShape::new(problem, slots, formula)?),
            Class::List | Class::Set => {
                let shape = RuleShape::new(problem, slots, formula)?;
                if problem.counts_rules() {
                    prices.extend(shape.ends.iter().map(|&ends| vec![(1, ends)]));
                }
                Self::Rules(shape)
            }
        })
    }

    pub fn slots(&self) -> &[Slot] {
        match self {
            Self::Graph(graph) => &graph.slots,
            Self::Rules(rules) => &rules.slots,
        }
    }

    /// A new literal that implies that the demand is met.
    pub fn meet(&self, problem: &Problem, demand: &Demand, formula: &mut Formula) -> Lit {
        let met = formula.fresh();
        match self {
            Self::Graph(graph) => graph.meet(problem, demand, met, formula),
            Self::Rules(rules) => rules.meet(problem, demand, met, formula),
        }
        met
    }

    pub fn decode(&self, class: Class, solution: Solution) -> Model {
        match self {
            Self::Graph(graph) => graph.decode(class, solution),
            Self::Rules(rules) => rules.decode(class, solution),
        }
    }
}

/// A slot's cost, in unary.
fn price(problem: &Problem, slot: &Slot, formula: &mut Formula) -> Vec<(Cost, Lit)> {
    let costs: BTreeSet<_> = problem.features().iter().map(|feature| feature.cost).collect();
    let mut price: Vec<(Cost, Lit)> = Vec::new();
    for &cost in costs.iter().rev() {
        let tests = problem.features().iter().zip(&slot.tests).filter(|(feature, _)| feature.cost == cost);
        let dearer = price.last().map(|&(_, dearer)| dearer);
        let ways: Vec<_> = tests.map(|(_, &tested)| tested).chain(dearer).collect();
        price.push((cost, formula.any(&ways)));
    }
    price.reverse();
    if let Some((_, cheapest)) = price.first() {
        formula.imply([slot.used], [*cheapest]);
    }
    price
}
