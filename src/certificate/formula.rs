//! The formula of a step. Proving and verifying both build it here.
//!
//! It has the clauses of the class within the step's cost, and one *case* for each set of features that
//! so cheap a model can test: if the model tests exactly this set, then its loss over the cells, pooled
//! by that set, is below the bound. A model that beats the step satisfies every case, so no proof rests
//! on which sets are listed. Pooling raises the floor, which keeps proofs short.

use std::io::{self, BufWriter, Write};

use paretree_encodings::{Counter, Encoding, Halt, Objective};
use paretree_engines::maxsat::supports;
use paretree_model::{Budget, Loss, Problem};
use rustsat::types::Lit;

use super::Step;

/// The most cells that are pooled, over all cases.
const MOST_POOLED: usize = 1 << 26;
/// The most literals that say which case applies.
const MOST_GUARDS: usize = 1 << 21;

pub(super) struct Cnf {
    claim: String,
    literals: Vec<Lit>,
    ends: Vec<usize>,
    pub variables: u32,
}

impl Cnf {
    pub fn new(problem: &Problem, step: &Step, budget: &Budget) -> Result<Self, Halt> {
        if !Encoding::may_fit(problem) {
            return Err(Halt::TooLarge);
        }
        let mut problem = problem.clone();
        problem.limits = step.limits(&problem.limits).ok_or(Halt::TooLarge)?;
        problem.limits.max_cost = Some(step.cost.min(problem.max_cost()));
        let (cells, features) = (problem.cells.len().max(1), problem.features().len().max(1));
        let most_cases = (MOST_POOLED / cells).min(MOST_GUARDS / features);
        let cases = supports(&problem, problem.max_cost(), most_cases);
        match Self::with_cases(&problem, step, &cases, budget) {
            Err(Halt::TooLarge) if cases != [None] => Self::with_cases(&problem, step, &[None], budget),
            built => built,
        }
    }

    /// The case `None` covers every model.
    fn with_cases(
        problem: &Problem,
        step: &Step,
        cases: &[Option<Vec<usize>>],
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let mut encoding = Encoding::new(problem, budget)?;
        for within in encoding.cost_at_most(step.cost) {
            encoding.formula.add([within]);
        }
        let uses: Vec<_> = (0..problem.features().len()).map(|feature| encoding.uses(feature)).collect();
        for case in cases {
            budget.check()?;
            let applies = encoding.formula.fresh();
            let objective = if let Some(features) = case {
                let differs = |(at, &uses): (usize, &Lit)| if features.contains(&at) { !uses } else { uses };
                encoding.formula.add(uses.iter().enumerate().map(differs).chain([applies]));
                Objective::over(problem, features)
            } else {
                encoding.formula.add([applies]);
                Objective::new(problem)
            };
            bound_loss(&mut encoding, applies, &objective, step.loss)?;
        }
        let (mut literals, mut ends) = (Vec::new(), Vec::new());
        encoding.formula.drain(|clause| {
            literals.extend_from_slice(clause);
            ends.push(literals.len());
            Ok::<_, Halt>(())
        })?;
        let variables = literals.iter().map(|literal| literal.vidx32() + 1).max().unwrap_or(0);
        Ok(Self { claim: step.claim(), literals, ends, variables })
    }

    pub fn clauses(&self) -> impl Iterator<Item = &[Lit]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.literals[start..end])
    }

    /// Writes it as DIMACS.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        writeln!(out, "c paretree: if this is unsatisfiable, {}", self.claim)?;
        writeln!(out, "p cnf {} {}", self.variables, self.ends.len())?;
        for clause in self.clauses() {
            clause.iter().try_for_each(|literal| write!(out, "{} ", literal.to_ipasir()))?;
            out.write_all(b"0\n")?;
        }
        out.flush()
    }
}

/// `applies → the objective is below the bound`.
fn bound_loss(encoding: &mut Encoding, applies: Lit, objective: &Objective, bound: Loss) -> Result<(), Halt> {
    let Some(slack) = bound.checked_sub(objective.floor + 1) else {
        encoding.formula.add([!applies]);
        return Ok(());
    };
    let mut failures = encoding.failures(&objective.demands)?;
    // A demand that outweighs the slack must be met, and need not be counted.
    let heavy = failures.extract_if(.., |&mut (_, weight)| weight > slack);
    let mut needed: Vec<_> = heavy.map(|(failed, _)| !failed).collect();
    needed.extend(Counter::new(&failures, slack, &mut encoding.formula)?.at_most(slack));
    for literal in needed {
        encoding.formula.add([!applies, literal]);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use paretree_engines::{Engine, Options};
    use paretree_model::{Cells, Class, Count, Feature, FeatureKind, Label, Limits, Paths};
    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;
    use rustsat::solvers::{Solve, SolverResult};

    use super::*;
    use crate::certificate::Basis;

    /// Any class and limits, over cells with weighted errors.
    fn problem(seed: u64) -> Problem {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (count, labels) = (rng.random_range(4..14), rng.random_range(2..4));
        let feature = |kind| {
            let levels = rng.random_range(2..4);
            let codes = (0..count).map(|_| rng.random_range(0..levels)).collect();
            Feature { kind, levels, cost: rng.random_range(1..3), codes }
        };
        let features = [FeatureKind::Multiway, FeatureKind::Ordered, FeatureKind::Categorical].map(feature);
        let mut cells = Cells::new(labels);
        for _ in 0..count {
            let weight = rng.random_range(1..30);
            let votes: Vec<_> =
                (0..labels).map(|at| (Label::new(at), rng.random_range(0..=weight))).collect();
            cells.push(rng.random_range(1..4), weight, &votes);
        }
        let limits = Limits {
            max_depth: rng.random_bool(0.3).then_some(2),
            min_leaf: rng.random_range(1..4),
            paths: [Paths::Free, Paths::ReadOnce, Paths::Ordered][rng.random_range(0..3)],
            max_rules: rng.random_bool(0.3).then_some(2),
            count: if rng.random_bool(0.3) { Count::Rules } else { Count::Literals },
            ..Limits::new(Class::ALL[seed as usize % 4], rng.random_range(1..5))
        };
        Problem::new(features.to_vec(), cells, limits)
    }

    fn is_satisfiable(cnf: &Cnf) -> bool {
        let mut solver = rustsat_cadical::CaDiCaL::default();
        cnf.clauses().for_each(|clause| solver.add_clause_ref(clause).unwrap());
        solver.solve().unwrap() == SolverResult::Sat
    }

    /// The search engine, which the brute force checks, shares no code with the formulas.
    #[test]
    fn exactly_the_true_steps_have_proofs() {
        let budget = Budget::unlimited();
        let options = Options { engine: Engine::Search, max_loss: None, memory_limit: 1 << 26, seed: 0 };
        for problem in (0..80).map(problem) {
            let front = paretree_engines::explore(&problem, &options, &budget, &|_| ()).unwrap();
            assert!(front.is_complete());
            for (cost, above) in (0..=problem.max_cost()).flat_map(|cost| [(cost, 0), (cost, 1)]) {
                let (class, loss) = (problem.limits.class, front.best(cost).loss + above);
                let step = Step { class, cost, depth: None, loss, basis: Basis::Proof };
                let whole = Cnf::with_cases(&problem, &step, &[None], &budget).unwrap();
                for cnf in [Cnf::new(&problem, &step, &budget).unwrap(), whole] {
                    assert_eq!(is_satisfiable(&cnf), above == 1, "{step} in {problem:?}");
                }
                assert!(above == 0 || !step.follows_by_counting(&problem), "{step} in {problem:?}");
            }
        }
    }
}
