//! The smallest model at the floor, and the features that any such model needs.
//!
//! A greedy model bounds the size from above. From below, one size after another is ruled out, until one has
//! a model or the greedy one is reached. So the lower bound is proven at every moment.

mod accepted;
mod decide;
mod differences;
mod excerpt;
mod greedy;
mod room;
mod subsets;
mod support;
mod tree;
mod witness;

use std::time::Duration;

use paretree_model::{Budget, Class, Model, Point, Problem, Stopped};

use self::accepted::Task;
use self::decide::{Decider, Halt};
pub use self::differences::largest_difference;
use self::greedy::Builder;
use self::room::{Room, full_tree};
pub use self::support::Supports;
use crate::anytime::LocalSearch;
use crate::{Board, Engine, Options, Unsupported, ensemble};

/// The searches recurse once for each test, and a thread's stack is small.
const LARGEST_PROOF: u32 = 300;
/// With more cells the first model may take the whole budget, so the sizes up to the second number go first.
const SLOW_START: usize = 2_000;
const QUICK_PROOF: u32 = 2;
/// A deeper tree's nodes cannot be counted.
const DEEPEST_PROOF: u32 = 24;
/// From this size on, it pays to look for better models and for a bound from support sets.
const LONG_PROOF: u32 = 7;
/// The most steps that go into either, after one size.
const MOST_EFFORT: usize = 1 << 24;
/// An excerpt with more features than this makes even small trees slow to rule out, as the other classes are.
const MANY_FEATURES: usize = 256;
/// Support sets are tried on problems of at most so many codes.
const SUPPORT_CODES: usize = 1 << 21;
/// Without a proof to wait for, the improvement ends after so many passes in vain.
const PATIENCE: usize = 1_000;
/// After the proof of an ensemble, that of a single model gets one of so many parts of its time.
const SINGLE_SHARE: u32 = 12;
/// The first model may take this much longer than the budget.
const GRACE: Duration = Duration::from_millis(100);

/// What to minimise, and how.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// For trees and diagrams: the depth first, and then the size at that depth.
    pub by_depth: bool,
    /// The proof ends after this long, and the rest of the budget improves the model.
    pub proof_time: Option<Duration>,
    /// The engine, memory and seed.
    pub options: Options,
}

/// The best model so far, and what is proven.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Least {
    /// A model at the floor, if one was found.
    pub model: Option<Model>,
    /// No model at the floor is smaller; by depth, none that is as shallow as `model`.
    pub size_bound: u32,
    /// No model at the floor is shallower. It is 0 unless the goal is by depth.
    pub depth_bound: u32,
}

/// The most tests on a path of a tree or diagram, or of any member of an ensemble of them.
pub fn depth<L>(model: &Model<L>) -> u32 {
    let of = |member: &Model<L>| match member {
        Model::Tree(graph) | Model::Diagram(graph) => graph.depth(),
        _ => 0,
    };
    model.members().iter().map(of).max().unwrap_or(0)
}

/// The smallest model at the floor, as far as the budget allows. `watch` sees each gain.
///
/// Of the problem's limits it heeds the class and the number of members, and it builds no greedy model above
/// `max_size`. Any two cells must differ in some feature. A run that ends by itself gives the same model for
/// the same problem and goal, whatever the threads and the timing.
///
/// # Errors
///
/// If a predicate has a cost or more than two branches, or the engine that was asked for cannot go on.
pub fn smallest(
    problem: &Problem,
    goal: &Goal,
    budget: &Budget,
    watch: &(dyn Fn(&Least) + Sync),
) -> Result<Least, Unsupported> {
    if problem.predicates().iter().any(|predicate| predicate.arity > 2 || predicate.cost > 1) {
        return Err(Unsupported("the smallest model is found only over two-way predicates of cost 1".into()));
    }
    let task = Task::new(problem);
    if let Some(label) = task.accepted.common(&task.cells) {
        return Ok(Least { model: Some(Model::constant(problem.limits.class, label)), ..Least::default() });
    }
    // A single model with n tests has at most n + 1 labels.
    let labels = if problem.limits.ensemble == 1 { task.accepted.forced_labels().max(2) as u32 } else { 2 };
    let depth_bound = if goal.by_depth { labels.next_power_of_two().ilog2() } else { 0 };
    let mut climb = Climb {
        task: &task,
        goal,
        least: Least { model: None, size_bound: labels - 1, depth_bound },
        builder: Builder::new(&task, goal.by_depth, goal.options.seed),
        tidier: None,
        watch,
    };
    let proof_budget = goal.proof_time.map_or(budget.clone(), |time| budget.within(time));
    if !goal.by_depth && task.cells.len() > SLOW_START {
        // Whatever halts this halts the whole proof below.
        _ = climb.prove(QUICK_PROOF, &proof_budget);
    }
    climb.start(budget);
    match climb.prove(LARGEST_PROOF, &proof_budget) {
        Err(Halt::Unsupported(cause)) if goal.options.engine != Engine::Auto => return Err(cause),
        Err(_) if problem.limits.ensemble > 1 && !budget.is_spent() => {
            // A single model is a vote too, and its searches reach much further.
            let proof_time = goal.proof_time.map(|time| time / SINGLE_SHARE);
            let single =
                smallest(&ensemble::singles(problem), &Goal { proof_time, ..goal.clone() }, budget, &|_| ());
            if let Ok(Least { model: Some(model), .. }) = single {
                climb.offer(model, budget);
            }
        }
        Err(_) => _ = climb.polish(budget),
        Ok(()) => {}
    }
    Ok(climb.least)
}

struct Climb<'a> {
    task: &'a Task<'a>,
    goal: &'a Goal,
    least: Least,
    builder: Builder<'a>,
    tidier: Option<LocalSearch<'a>>,
    watch: &'a (dyn Fn(&Least) + Sync),
}

impl Climb<'_> {
    fn start(&mut self, budget: &Budget) {
        if !self.is_proven() && self.improve(0, budget).is_err() && self.least.model.is_none() {
            _ = self.improve(0, &Budget::unlimited().within(GRACE));
        }
    }

    fn prove(&mut self, largest: u32, budget: &Budget) -> Result<(), Halt> {
        let (limits, mut decider) = (&self.task.problem.limits, Decider::new(self.task, &self.goal.options));
        while self.least.depth_bound < self.standing().0 {
            let depth = self.least.depth_bound;
            if depth > DEEPEST_PROOF {
                return Err(Halt::Stopped);
            }
            // A diagram unfolds into a tree of the same depth.
            let room = Room { size: full_tree(depth) * limits.ensemble, depth };
            match decider.find(Class::Tree, room, budget)? {
                Some(trees) => self.offer(self.in_class(trees), budget),
                None => {
                    self.least.depth_bound += 1;
                    self.least.size_bound = self.least.size_bound.max(depth + 1);
                    self.after_bound(3 * depth, budget)?;
                }
            }
        }
        let depth = if self.goal.by_depth { self.least.depth_bound } else { u32::MAX };
        let mut supports = None;
        while self.least.size_bound < self.standing().1 {
            let size = self.least.size_bound;
            if size > largest {
                return Err(Halt::Stopped);
            }
            let is_hard = limits.class != Class::Tree || decider.features() > MANY_FEATURES;
            if self.lacks_support(&mut supports, size, is_hard, budget) {
                self.least.size_bound += 1;
                continue;
            }
            let room = if limits.ensemble == 1 { Room::new(size, depth) } else { Room { size, depth } };
            match decider.find(limits.class, room, budget)? {
                Some(model) => self.offer(model, budget),
                None => {
                    self.least.size_bound += 1;
                    self.after_bound(size + 1, budget)?;
                }
            }
        }
        Ok(())
    }

    /// Whether every support set is quickly shown to be larger. A model has a test for each feature of one.
    fn lacks_support(
        &self,
        supports: &mut Option<Option<Supports>>,
        size: u32,
        is_hard: bool,
        budget: &Budget,
    ) -> bool {
        let problem = self.task.problem;
        let (features, cells) = (problem.features().len(), problem.cells.len());
        let is_slow = size > if is_hard { QUICK_PROOF } else { LONG_PROOF };
        let is_worth_it = is_slow && features > size as usize && features * cells <= SUPPORT_CODES;
        if !is_worth_it || self.goal.options.engine == Engine::MaxSat {
            return false;
        }
        let slot = supports.get_or_insert_with(|| Some(Supports::new(problem)));
        let Some(search) = slot else { return false };
        search.limit_effort(if is_hard { effort(3 * size) } else { effort(size) / 16 });
        let found = search.within(size as usize, budget);
        if matches!(found, Ok(Some(_))) {
            *slot = None;
        }
        found == Ok(None)
    }

    /// Improves the model with an effort that grows with the size, as that of the proof does.
    fn after_bound(&mut self, size: u32, budget: &Budget) -> Result<(), Stopped> {
        (self.watch)(&self.least);
        let pass = 32 * self.task.cells.len() * self.task.problem.features().len();
        for _ in 0..(effort(size) / pass).min(16) {
            if size >= LONG_PROOF && !self.is_proven() {
                self.improve(size.saturating_sub(3).min(LONG_PROOF - 1), budget)?;
            }
        }
        Ok(())
    }

    fn polish(&mut self, budget: &Budget) -> Result<(), Stopped> {
        let mut in_vain = 0;
        while in_vain < PATIENCE && !self.is_proven() {
            let before = self.standing();
            budget.check()?;
            self.improve(LONG_PROOF, budget)?;
            in_vain = if self.standing() < before { 0 } else { in_vain + 1 };
        }
        Ok(())
    }

    fn improve(&mut self, exact: u32, budget: &Budget) -> Result<(), Stopped> {
        if let Some(model) = self.builder.pass(exact, budget)? {
            self.offer(model, budget);
        }
        Ok(())
    }

    /// Takes a model at the floor if it is better, without the tests that it can spare.
    fn offer(&mut self, model: Model, budget: &Budget) {
        if self.rank(&model) < self.standing() {
            self.least.model = Some(self.tidied(&model, budget).unwrap_or(model));
            (self.watch)(&self.least);
        }
    }

    fn tidied(&mut self, model: &Model, budget: &Budget) -> Result<Model, Stopped> {
        let problem = self.task.problem;
        let point = Point { cost: model.size().into(), loss: problem.cells.floor(), model: model.clone() };
        if model.members().len() > 1 {
            return Ok(problem.drop_useless_tests(point).model);
        }
        if model.size() == self.least.size_bound {
            return Ok(point.model);
        }
        let tidier = match &mut self.tidier {
            Some(tidier) => tidier,
            none => none.insert(LocalSearch::new(
                &Board::new(problem, None, &|_| ()),
                &self.goal.options,
                budget,
            )?),
        };
        Ok(tidier.tidied(point, budget)?.model)
    }

    fn in_class(&self, trees: Model) -> Model {
        let convert = |member: &Model| match (member, self.task.problem.limits.class) {
            (Model::Tree(graph), Class::Diagram) => Model::Diagram(graph.clone()),
            _ => member.clone(),
        };
        Model::vote(trees.members().iter().map(convert).collect(), trees.ties())
    }

    /// The depth, if it counts, and the size.
    fn rank(&self, model: &Model) -> (u32, u32) {
        (if self.goal.by_depth { depth(model) } else { 0 }, model.size())
    }

    /// The rank of the best model so far.
    fn standing(&self) -> (u32, u32) {
        let none = (if self.goal.by_depth { u32::MAX } else { 0 }, u32::MAX);
        self.least.model.as_ref().map_or(none, |model| self.rank(model))
    }

    fn is_proven(&self) -> bool {
        self.standing() == (self.least.depth_bound, self.least.size_bound)
    }
}

fn effort(size: u32) -> usize {
    3usize.saturating_pow(size).saturating_mul(32).min(MOST_EFFORT)
}
