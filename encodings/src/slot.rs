//! A place for one test: a node of a graph, or a literal of a rule.
//!
//! A cell's clauses mention one or two literals for each feature, however many predicates it has:
//! the slot says once, for each level, which branch that level takes.

use paretree_model::{FeatureKind, PredicateId, Problem};
use rustsat::types::Lit;

use crate::formula::{Formula, Halt, Solution, chosen};

/// The choice of at most one predicate.
pub(crate) struct Slot {
    /// It holds a predicate.
    pub used: Lit,
    /// For each feature: the predicate is one of its.
    pub tests: Vec<Lit>,
    /// For each predicate: it is this one.
    pub picks: Vec<Lit>,
    /// For each branch of the widest predicate: the chosen one has it.
    pub has: Vec<Lit>,
    routes: Vec<Routes>,
}

/// For each level of a feature: the slot tests the feature, and this level takes branch 0, or branch 1.
/// Empty for a multi-way feature, whose branch is the level.
type Routes = Vec<[Option<Lit>; 2]>;

impl Slot {
    /// Slots of which the used ones come first.
    pub fn row(problem: &Problem, count: usize, formula: &mut Formula) -> Result<Vec<Self>, Halt> {
        formula.expect_more(count.saturating_mul(problem.predicates().len() * 8))?;
        let slots: Vec<_> = (0..count).map(|_| Self::new(problem, formula)).collect::<Result<_, _>>()?;
        for pair in slots.windows(2) {
            formula.imply([pair[1].used], [pair[0].used]);
        }
        Ok(slots)
    }

    fn new(problem: &Problem, formula: &mut Formula) -> Result<Self, Halt> {
        let (mut tests, mut picks, mut routes) = (Vec::new(), Vec::new(), Vec::new());
        for feature in problem.features() {
            formula.check()?;
            let own = formula.fresh_many(feature.tested_levels().len());
            let (tested, own_routes) = match feature.kind {
                FeatureKind::Multiway => (own[0], Vec::new()),
                FeatureKind::Ordered => thresholds(&own, formula),
                FeatureKind::Categorical => equalities(&own, formula),
            };
            tests.push(tested);
            routes.push(own_routes);
            picks.extend(own);
        }
        let used = formula.one_of(&tests);
        let mut has = Vec::new();
        for arity in arities(problem) {
            let wide = problem.features().iter().zip(&tests).filter(|(f, _)| f.arity() as usize >= arity);
            let wide: Vec<_> = wide.map(|(_, &tested)| tested).collect();
            has.resize(arity, if has.is_empty() { used } else { formula.any(&wide) });
        }
        Ok(Self { used, tests, picks, has, routes })
    }

    /// Each branch that this level may take, with the literal that says it does.
    pub fn routes(&self, feature: usize, level: u32) -> impl Iterator<Item = (usize, Lit)> {
        match self.routes[feature].get(level as usize) {
            None => [Some((level as usize, self.tests[feature])), None],
            Some([low, high]) => [low.map(|lit| (0, lit)), high.map(|lit| (1, lit))],
        }
        .into_iter()
        .flatten()
    }

    /// The routes of a cell, over all features.
    pub fn ways(&self, problem: &Problem, cell: usize) -> impl Iterator<Item = (usize, Lit)> {
        let features = problem.features().iter().enumerate();
        features.flat_map(move |(at, feature)| self.routes(at, feature.codes[cell]))
    }

    /// For each branch that a cell may take, a new literal that implies that it does.
    pub fn exits(&self, problem: &Problem, cell: usize, formula: &mut Formula) -> Vec<(usize, Lit)> {
        let mut ways: Vec<_> = self.ways(problem, cell).collect();
        ways.sort_by_key(|&(branch, _)| branch);
        let exit = |ways: &[(usize, Lit)]| {
            let exit = formula.fresh();
            formula.imply([exit], ways.iter().map(|&(_, way)| way));
            (ways[0].0, exit)
        };
        ways.chunk_by(|a, b| a.0 == b.0).map(exit).collect()
    }

    pub fn decode(&self, solution: Solution) -> Option<PredicateId> {
        chosen(&self.picks, solution).map(PredicateId::new)
    }
}

/// Two ladders: level v takes branch 1 if a threshold up to v is picked, and branch 0 if a later one is.
fn thresholds(picks: &[Lit], formula: &mut Formula) -> (Lit, Routes) {
    let high = formula.prefixes(picks.iter().copied());
    let mut low = formula.prefixes(picks.iter().rev().copied());
    low.reverse();
    for (&up_to, &later) in high.iter().zip(&low[1..]) {
        formula.add([!up_to, !later]);
    }
    let tested = high[high.len() - 1];
    if picks.len() > 1 {
        formula.imply([tested], [low[0]]);
        formula.imply([low[0]], [tested]);
    }
    let route = |level: usize| [low.get(level).copied(), level.checked_sub(1).map(|below| high[below])];
    (tested, (0..=picks.len()).map(route).collect())
}

/// Level v takes branch 1 if v is picked, and branch 0 if another value is.
fn equalities(picks: &[Lit], formula: &mut Formula) -> (Lit, Routes) {
    let tested = formula.one_of(picks);
    (tested, picks.iter().map(|&pick| [Some(formula.both(tested, !pick)), Some(pick)]).collect())
}

/// The numbers of branches that occur, ascending.
pub(crate) fn arities(problem: &Problem) -> std::collections::BTreeSet<usize> {
    problem.features().iter().map(|feature| feature.arity() as usize).collect()
}
