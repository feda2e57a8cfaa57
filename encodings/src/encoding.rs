//! The clauses for one problem, written as they are asked for.

use std::collections::HashMap;

use paretree_model::{Budget, Cost, Label, Loss, Model, Problem};
use rustsat::types::Lit;

use crate::counter::LITERALS_PER_BIT;
use crate::ensemble::Vote;
use crate::formula::{Formula, Halt, MAX_LITERALS};
use crate::shape::Shape;
use crate::{Counter, Demand};

/// Clauses whose solutions are models within the limits. For each allowed model, some solution gives
/// the same answers at no higher cost.
pub struct Encoding<'a> {
    /// The clauses so far.
    pub formula: Formula,
    problem: &'a Problem,
    vote: Vote,
    cost: Counter,
    met: HashMap<Demand, Lit>,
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
        let mut prices = Vec::new();
        let vote = Vote::new(problem, most_tests(problem), &mut prices, &mut formula)?;
        let cost = Counter::of_parts(&prices, problem.max_cost(), &mut formula)?;
        formula.expect_more(literals_for_cells(problem, &vote)?)?;
        Ok(Self { formula, problem, vote, cost, met: HashMap::new() })
    }

    /// Literals that together keep the cost within this bound and the problem's own.
    pub fn cost_at_most(&self, bound: Cost) -> Vec<Lit> {
        self.cost.at_most(bound.min(self.problem.max_cost()))
    }

    /// A new literal that holds exactly if the model tests this feature.
    pub fn uses(&mut self, feature: usize) -> Lit {
        let slots = self.vote.members.iter().flat_map(Shape::slots);
        self.formula.any(&slots.map(|slot| slot.tests[feature]).collect::<Vec<_>>())
    }

    /// For each demand, its weight and a literal that holds if the model fails it. The literal can be
    /// false whenever the model meets the demand.
    pub fn failures(&mut self, demands: &[(Demand, Loss)]) -> Result<Vec<(Lit, Loss)>, Halt> {
        let mut failures = Vec::new();
        for (demand, weight) in demands {
            if !self.met.contains_key(demand) {
                self.formula.check()?;
                self.met.insert(demand.clone(), self.vote.meet(self.problem, demand, &mut self.formula)?);
            }
            failures.push((!self.met[demand], *weight));
        }
        Ok(failures)
    }

    /// The model in a solution of the clauses.
    pub fn decode(&self, solution: impl Fn(Lit) -> bool) -> Model {
        self.vote.decode(self.problem.limits.class, &solution)
    }
}

/// About how many literals all demands and their sum will take, from a trial on the first cell.
fn literals_for_cells(problem: &Problem, vote: &Vote) -> Result<usize, Halt> {
    let (cells, mut trial) = (&problem.cells, Formula::new(&Budget::unlimited()));
    if !cells.is_empty() {
        vote.meet(problem, &Demand { cell: 0, accepted: vec![Label(0)] }, &mut trial)?;
    }
    let demands = |cell| cells.votes(cell).iter().take(cells.labels() - 1);
    let literals =
        |&(_, vote): &(Label, Loss)| trial.literals() + vote.count_ones() as usize * LITERALS_PER_BIT;
    Ok((0..cells.len()).flat_map(demands).map(literals).sum())
}

fn most_tests(problem: &Problem) -> usize {
    let affordable = if problem.counts_rules() {
        problem.max_cost().saturating_mul(problem.limits.rule_length().into())
    } else {
        problem.max_cost() / problem.cheapest_test()
    };
    affordable.min(problem.max_size().into()) as usize
}
