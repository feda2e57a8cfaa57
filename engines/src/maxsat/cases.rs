//! Splits a question by the set of features that the model tests.
//!
//! Over fewer features, cells pool and the floor rises. Most cases then fall to their floor alone, and
//! the rest leave the solver a small sum to bound, which is what makes its proofs short. Each model
//! belongs to exactly one case. Where the sets are too many, one case covers them all.

use std::collections::BTreeMap;

use paretree_encodings::{Halt, Objective};
use paretree_model::{Budget, Cost, Point, Problem};

use super::climb::Question;
use super::oracle::{Oracle, Support};

/// The most cases for one question.
const MOST_CASES: usize = 256;
/// The most cells, over all its cases.
const MOST_CELLS: usize = 1 << 20;

pub(super) struct Cases<'a> {
    problem: &'a Problem,
    budget: &'a Budget,
    oracle: Oracle<'a>,
    known: BTreeMap<Support, Case>,
}

struct Case {
    objective: Objective,
    /// The last question that had no answer here.
    refuted: Question,
}

impl<'a> Cases<'a> {
    pub fn new(problem: &'a Problem, budget: &'a Budget) -> Result<Self, Halt> {
        Ok(Self { problem, budget, oracle: Oracle::new(problem, budget)?, known: BTreeMap::new() })
    }

    /// A model that answers the question, if there is one.
    pub fn answer(&mut self, question: Question) -> Result<Option<Point>, Halt> {
        let most_cases = MOST_CASES.min(MOST_CELLS / self.problem.cells.len().max(1));
        let mut supports = supports(self.problem, question.cost, most_cases);
        for support in &supports {
            self.budget.check()?;
            self.known.entry(support.clone()).or_insert_with(|| Case::new(self.problem, support));
        }
        supports.retain(|support| self.known[support].may_answer(question));
        supports.sort_by_key(|support| self.known[support].objective.floor);
        for support in supports {
            let case = self.known.get_mut(&support).expect("every support has its case");
            match self.oracle.ask(question, &support, &case.objective)? {
                Some(point) => return Ok(Some(point)),
                None => case.refuted = question,
            }
        }
        Ok(None)
    }
}

impl Case {
    fn new(problem: &Problem, support: &Support) -> Self {
        let objective = match support {
            Some(features) => Objective::over(problem, features),
            None => Objective::new(problem),
        };
        Self { objective, refuted: Question::default() }
    }

    fn may_answer(&self, question: Question) -> bool {
        self.objective.floor < question.to_beat
            && (self.refuted.cost < question.cost || self.refuted.to_beat < question.to_beat)
    }
}

/// Every set of features that a model within this cost may test. If those are too many, only `None`.
pub fn supports(problem: &Problem, cost: Cost, most_cases: usize) -> Vec<Support> {
    let mut most_features = Cost::from(problem.max_size());
    if problem.counts_rules() {
        most_features = most_features.min(cost * Cost::from(problem.limits.rule_length()));
    }
    let mut sets = vec![(Vec::new(), 0)];
    for (at, feature) in problem.features().iter().enumerate() {
        let price = if problem.counts_rules() { 0 } else { feature.cost };
        let fits =
            |(set, paid): &&(Vec<usize>, Cost)| (set.len() as Cost) < most_features && paid + price <= cost;
        let larger = sets.iter().filter(fits).map(|(set, paid)| ([set, &[at][..]].concat(), paid + price));
        sets.extend(larger.collect::<Vec<_>>());
        if sets.len() > most_cases {
            return vec![None];
        }
    }
    sets.into_iter().map(|(set, _)| Some(set)).collect()
}
