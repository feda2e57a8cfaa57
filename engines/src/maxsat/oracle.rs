//! The SAT solver, kept in step with the encoding. It turns a question into assumptions.

use std::collections::BTreeMap;

use paretree_encodings::{Counter, Encoding, Halt, Objective};
use paretree_model::{Budget, Loss, Point, Problem};
use rustsat::solvers::{ControlSignal, Solve, SolveIncremental, SolverResult, Terminate};
use rustsat::types::{Lit, TernaryVal};
use rustsat_cadical::CaDiCaL;

use super::climb::Question;

/// The questions are many, short and alike, so what CaDiCaL does for one long search does not pay.
const OPTIONS: [(&str, i32); 8] = [
    ("inprocessing", 0),
    ("preprocesslight", 0),
    ("lucky", 0),
    ("walk", 0),
    ("rephase", 0),
    ("chrono", 0),
    ("bumpreason", 0),
    ("stabilizeonly", 1),
];
/// Clauses loaded between two looks at the clock.
const CLAUSES_PER_CHECK: usize = 1024;
/// With this many literals from other cases, a new case starts on a new solver.
const CROWDED: usize = 1_000_000;
/// A new counter loses what was learned about the old one, so it must be this much smaller.
const SHRINK: Loss = 16;

/// The features that a model tests, ascending; `None` stands for any.
pub(super) type Support = Option<Vec<usize>>;

pub(super) struct Oracle<'a> {
    problem: &'a Problem,
    budget: &'a Budget,
    encoding: Encoding<'a>,
    solver: CaDiCaL<'a, 'static>,
    /// For each feature: the model tests it. Empty until a case needs it.
    uses: Vec<Lit>,
    /// The sum of each case's failed demands, and the highest bound that it takes.
    counters: BTreeMap<Support, (Counter, Loss)>,
}

impl<'a> Oracle<'a> {
    pub fn new(problem: &'a Problem, budget: &'a Budget) -> Result<Self, Halt> {
        let encoding = Encoding::new(problem, budget)?;
        let mut solver = CaDiCaL::default();
        for (name, value) in OPTIONS {
            solver.set_option(name, value).expect("the bundled CaDiCaL has this option");
        }
        solver.attach_terminator(|| {
            if budget.is_spent() { ControlSignal::Terminate } else { ControlSignal::Continue }
        });
        Ok(Self { problem, budget, encoding, solver, uses: Vec::new(), counters: BTreeMap::new() })
    }

    /// A model with this support that answers the question. The objective's floor must allow one.
    pub fn ask(
        &mut self,
        question: Question,
        support: &Support,
        objective: &Objective,
    ) -> Result<Option<Point>, Halt> {
        let is_new = !self.counters.is_empty() && !self.counters.contains_key(support);
        if is_new && self.encoding.formula.literals() > CROWDED {
            *self = Self::new(self.problem, self.budget)?;
        }
        let mut assumptions = self.encoding.cost_at_most(question.cost);
        assumptions.extend(support.iter().flat_map(|features| self.uses_exactly(features)));
        assumptions.extend(self.loss_below(question.to_beat, support, objective)?);
        self.solve(&assumptions)
    }

    fn uses_exactly(&mut self, features: &[usize]) -> Vec<Lit> {
        let missing = self.uses.len()..self.problem.features().len();
        self.uses.extend(missing.map(|feature| self.encoding.uses(feature)));
        let signed = |(feature, &uses): (usize, &Lit)| if features.contains(&feature) { uses } else { !uses };
        self.uses.iter().enumerate().map(signed).collect()
    }

    fn loss_below(
        &mut self,
        to_beat: Loss,
        support: &Support,
        objective: &Objective,
    ) -> Result<Vec<Lit>, Halt> {
        let slack = to_beat - 1 - objective.floor;
        let mut failures = self.encoding.failures(&objective.demands)?;
        // A demand that outweighs the slack is hard, and need not be counted.
        let heavy = failures.extract_if(.., |&mut (_, weight)| weight > slack);
        let mut assumptions: Vec<_> = heavy.map(|(failed, _)| !failed).collect();
        let formula = &mut self.encoding.formula;
        let (counter, most) = match self.counters.remove(support) {
            Some((counter, most)) if (most / SHRINK..=most).contains(&slack) => (counter, most),
            Some(kept) if slack <= kept.1 && formula.literals() > CROWDED => kept,
            _ => (Counter::new(&failures, slack, formula)?, slack),
        };
        assumptions.extend(counter.at_most(slack));
        self.counters.insert(support.clone(), (counter, most));
        Ok(assumptions)
    }

    /// The only error of a solver that is used in order is a lack of memory.
    fn solve(&mut self, assumptions: &[Lit]) -> Result<Option<Point>, Halt> {
        let mut loaded = 0;
        self.encoding.formula.drain(|clause| {
            if loaded % CLAUSES_PER_CHECK == 0 {
                self.budget.check()?;
            }
            loaded += 1;
            self.solver.add_clause_ref(clause).map_err(|_| Halt::TooLarge)
        })?;
        match self.solver.solve_assumps(assumptions).map_err(|_| Halt::TooLarge)? {
            SolverResult::Interrupted => Err(Halt::Stopped),
            SolverResult::Unsat => Ok(None),
            SolverResult::Sat => {
                let holds = |lit| self.solver.lit_val(lit).is_ok_and(|value| value == TernaryVal::True);
                Ok(Some(self.problem.score(self.encoding.decode(holds))))
            }
        }
    }
}
