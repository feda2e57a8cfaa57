//! The clauses for one problem, written as they are asked for.

use std::collections::{BTreeSet, HashMap};

use paretree_model::{Budget, Class, Cost, Label, Loss, Model, Problem};
use rustsat::types::Lit;

use crate::counter::LITERALS_PER_BIT;
use crate::formula::{Formula, Halt, MAX_LITERALS};
use crate::graph::GraphShape;
use crate::rules::RuleShape;
use crate::slot::Slot;
use crate::{Counter, Demand};

/// Clauses whose solutions are models within the limits. For each allowed model, some solution gives
/// the same answers at no higher cost.
pub struct Encoding<'a> {
    /// The clauses so far.
    pub formula: Formula,
    problem: &'a Problem,
    shape: Shape,
    cost: Counter,
    met: HashMap<Demand, Lit>,
}

enum Shape {
    Graph(GraphShape),
    Rules(RuleShape),
}

impl Shape {
    /// A new literal that implies that the demand is met.
    fn meet(&self, problem: &Problem, demand: &Demand, formula: &mut Formula) -> Lit {
        let met = formula.fresh();
        match self {
            Self::Graph(graph) => graph.meet(problem, demand, met, formula),
            Self::Rules(rules) => rules.meet(problem, demand, met, formula),
        }
        met
    }

    /// About how many literals all demands and their sum will take, from a trial on the first cell.
    fn literals_for_cells(&self, problem: &Problem) -> usize {
        let (cells, mut trial) = (&problem.cells, Formula::new(&Budget::unlimited()));
        if !cells.is_empty() {
            self.meet(problem, &Demand { cell: 0, accepted: vec![Label(0)] }, &mut trial);
        }
        let demands = |cell| cells.votes(cell).iter().take(cells.labels() - 1);
        let literals =
            |&(_, vote): &(Label, Loss)| trial.literals() + vote.count_ones() as usize * LITERALS_PER_BIT;
        (0..cells.len()).flat_map(demands).map(literals).sum()
    }
}

impl<'a> Encoding<'a> {
    /// A test in constant time that the largest problems fail. [`Self::new`] has the last word.
    pub fn may_fit(problem: &Problem) -> bool {
        problem.predicates().len() + problem.cells.len() * problem.features().len() <= MAX_LITERALS
    }

    /// Writes the structure of the class and every limit, except the one on cost. A problem whose cells
    /// would not fit is refused here, before any of them is written.
    pub fn new(problem: &'a Problem, budget: &Budget) -> Result<Self, Halt> {
        let mut formula = Formula::new(budget);
        let slots = Slot::row(problem, most_tests(problem), &mut formula)?;
        let mut prices = Vec::new();
        if !problem.counts_rules() {
            for slot in &slots {
                formula.check()?;
                prices.push(price(problem, slot, &mut formula));
            }
        }
        let shape = match problem.limits.class {
            Class::Tree | Class::Diagram => Shape::Graph(GraphShape::new(problem, slots, &mut formula)?),
            Class::List | Class::Set => {
                let shape = RuleShape::new(problem, slots, &mut formula)?;
                if problem.counts_rules() {
                    prices.extend(shape.ends.iter().map(|&ends| vec![(1, ends)]));
                }
                Shape::Rules(shape)
            }
        };
        let cost = Counter::of_parts(&prices, problem.max_cost(), &mut formula)?;
        formula.expect_more(shape.literals_for_cells(problem))?;
        Ok(Self { formula, problem, shape, cost, met: HashMap::new() })
    }

    /// Literals that together keep the cost within this bound and the problem's own.
    pub fn cost_at_most(&self, bound: Cost) -> Vec<Lit> {
        self.cost.at_most(bound.min(self.problem.max_cost()))
    }

    /// A new literal that holds exactly if the model tests this feature.
    pub fn uses(&mut self, feature: usize) -> Lit {
        let slots = match &self.shape {
            Shape::Graph(graph) => &graph.slots,
            Shape::Rules(rules) => &rules.slots,
        };
        self.formula.any(&slots.iter().map(|slot| slot.tests[feature]).collect::<Vec<_>>())
    }

    /// For each demand, its weight and a literal that holds if the model fails it. The literal can be
    /// false whenever the model meets the demand.
    pub fn failures(&mut self, demands: &[(Demand, Loss)]) -> Result<Vec<(Lit, Loss)>, Halt> {
        let mut failures = Vec::new();
        for (demand, weight) in demands {
            if !self.met.contains_key(demand) {
                self.formula.check()?;
                self.met.insert(demand.clone(), self.shape.meet(self.problem, demand, &mut self.formula));
            }
            failures.push((!self.met[demand], *weight));
        }
        Ok(failures)
    }

    /// The model in a solution of the clauses.
    pub fn decode(&self, solution: impl Fn(Lit) -> bool) -> Model {
        match &self.shape {
            Shape::Graph(graph) => graph.decode(self.problem.limits.class, &solution),
            Shape::Rules(rules) => rules.decode(self.problem.limits.class, &solution),
        }
    }
}

fn most_tests(problem: &Problem) -> usize {
    let cheapest = problem.features().iter().map(|feature| feature.cost).min().unwrap_or(1);
    let affordable = if problem.counts_rules() {
        problem.max_cost().saturating_mul(problem.limits.rule_length().into())
    } else {
        problem.max_cost() / cheapest
    };
    affordable.min(problem.max_size().into()) as usize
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
