//! The anytime search: greedy construction fills the front, and local search keeps improving it.
//!
//! It proves nothing. Given the seed, [`LocalSearch::warm_up`] depends on neither the clock nor the
//! threads, unless the budget ends.

pub(crate) mod bits;
mod context;
mod cut;
mod diagram;
mod firing;
mod flow;
mod rules;
mod scan;
mod tree;
mod votes;
mod walk;

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use paretree_model::{Budget, Class, Front, Label, Model, Point, Stopped};

use self::context::{Context, Dice};
use self::scan::Scanner;
use self::tree::{Solving, Trees};
use self::votes::Votes;
use self::walk::Walk;
use crate::{Board, Options};

/// The size that the first stage of greedy construction reaches on a large problem.
const FIRST_STAGE: u32 = 8;
/// After this time no further stage begins before the proof does.
const FIRST_FILL: Duration = Duration::from_millis(20);
/// Greedy sets are grown for this many defaults, the commonest labels first.
const DEFAULTS: usize = 2;
/// The search for diagrams spends one turn in this many on trees, which seed it.
const TURNS_FOR_A_TREE: usize = 8;

/// Walks lengthen up to about this many steps for each test.
const LONGEST_WALK: usize = 200;
/// A warm-up takes at most this many steps, and scans at most about this many codes.
const WARM_UP_STEPS: usize = 4000;
const WARM_UP_CODES: usize = 1 << 27;

/// The search, which can be put aside and taken up again.
pub(crate) struct LocalSearch<'a> {
    votes: Votes<'a>,
    scanner: Scanner,
    dice: Dice,
    progress: Progress,
    /// The best models that are fit to report.
    tidy: Front,
}

/// What the moves change.
struct Progress {
    /// The best models met, which may have useless tests, and the bounds heard of.
    best: Front,
    trees: Option<Trees>,
    walk: Option<Walk>,
    walks: usize,
    /// The size that greedy construction has been taken to.
    grown: u32,
}

impl<'a> LocalSearch<'a> {
    /// A search that starts from a board with only the constant on it.
    pub fn new(board: &Board<'a>, options: &Options, budget: &Budget) -> Result<Self, Stopped> {
        budget.check()?;
        // The engine's caches have the first claim on the memory.
        let memory = options.memory_limit / 8;
        let votes = Votes::new(board.problem, memory);
        let has_nodes = matches!(board.problem.limits.class, Class::Tree | Class::Diagram);
        let trees = has_nodes.then(|| Trees::new(&votes, memory));
        Ok(Self {
            scanner: Scanner::new(&votes, budget)?,
            votes,
            dice: Dice::new(options.seed),
            progress: Progress { best: board.front(), trees, walk: None, walks: 0, grown: 0 },
            tidy: board.front(),
        })
    }

    /// Builds and publishes greedy models. A large problem goes in stages, small models first, and the
    /// stages that would hold up the proof are left to later turns.
    pub fn fill(&mut self, board: &Board, budget: &Budget) {
        let start = Instant::now();
        self.fill_while(board, budget, || start.elapsed() < FIRST_FILL);
    }

    fn fill_while(&mut self, board: &Board, budget: &Budget, has_time: impl Fn() -> bool) {
        while !budget.is_spent() && self.grow(budget) {
            self.publish(board, budget);
            if !has_time() {
                break;
            }
        }
    }

    /// Builds the greedy models of the next stage, if one is left.
    fn grow(&mut self, budget: &Budget) -> bool {
        let (problem, grown) = (self.votes.problem, self.progress.grown);
        let largest = problem.max_size();
        let is_large = self.votes.row.len() > scan::LARGE || largest > FIRST_STAGE * FIRST_STAGE;
        let size = match problem.limits.class {
            _ if grown >= largest => return false,
            _ if !is_large => largest,
            _ if grown == 0 => FIRST_STAGE,
            // A tree is grown afresh at each stage, and the others go on from the last.
            Class::Tree => grown.saturating_mul(4),
            _ => grown + (grown / 4).max(FIRST_STAGE),
        };
        self.work(budget, |progress, context| {
            context.hasty = true;
            progress.fill(context, size.min(largest));
        });
        true
    }

    /// Builds greedy models, then takes a fixed number of steps: few on a tiny problem, and few again where each is slow.
    pub fn warm_up(&mut self, board: &Board, budget: &Budget) {
        let problem = self.votes.problem;
        let (cells, size) = (problem.cells.len(), problem.max_size() as usize);
        let affordable = WARM_UP_CODES / (cells * problem.features().len()).max(1);
        let steps = (cells * size * size / 4).min(affordable).min(WARM_UP_STEPS);
        self.fill_while(board, budget, || true);
        self.work(budget, |progress, context| {
            for _ in (0..steps).take_while(|_| !budget.is_spent()) {
                progress.step(context, problem.limits.class == Class::Tree, Solving::Forbidden);
            }
        });
    }

    /// Takes steps for about this long.
    pub fn take_turn(&mut self, length: Duration, budget: &Budget) {
        let start = Instant::now();
        while start.elapsed() < length && !budget.is_spent() && self.grow(budget) {}
        self.work(budget, |progress, context| {
            let on_trees =
                context.problem.limits.class == Class::Tree || context.dice.one_in(TURNS_FOR_A_TREE);
            context.hasty = !context.dice.one_in(4);
            while start.elapsed() < length && !budget.is_spent() {
                progress.step(context, on_trees, Solving::Allowed);
            }
        });
    }

    /// Takes over an engine's better models as starting points, and its bounds to avoid proven costs.
    pub fn learn(&mut self, front: &Front, budget: &Budget) {
        let Progress { best, trees, .. } = &mut self.progress;
        for point in front.points().iter().take_while(|_| !budget.is_spent()) {
            if point.loss < best.best(point.cost).loss {
                best.offer(point.clone());
                if let (Some(trees), Model::Tree(tree)) = (trees.as_mut(), &point.model) {
                    trees.learn(&self.votes, tree);
                }
            }
        }
        front.lower_bounds().iter().for_each(|&(cost, loss)| best.prove(cost, loss));
    }

    /// Tidies the new models and offers them. Returns whether the board took any.
    pub fn publish(&mut self, board: &Board, budget: &Budget) -> bool {
        let is_new = |point: &&Point| point.loss < self.tidy.best(point.cost).loss;
        let mut new: Vec<_> =
            self.progress.best.points().iter().filter(is_new).cloned().rev().enumerate().collect();
        // From coarse to fine, so that a stop on the way still leaves models of all sizes.
        new.sort_by_key(|&(position, _)| Reverse(position.trailing_zeros()));
        let mut taken = false;
        for (_, point) in new {
            let Ok(point) = self.tidied(point, budget) else { break };
            self.progress.best.offer(point.clone());
            self.tidy.offer(point.clone());
            taken |= board.offer(point);
        }
        taken
    }

    /// The best of the models that it has published.
    pub fn published(&self) -> &Front {
        &self.tidy
    }

    /// A model with no test that could be dropped, and with its unreached branches labelled.
    pub fn tidied(&self, point: Point, budget: &Budget) -> Result<Point, Stopped> {
        cut::tidy(&self.votes, point, budget)
    }

    fn work(&mut self, budget: &Budget, task: impl FnOnce(&mut Progress, &mut Context)) {
        let Self { votes, scanner, dice, progress, .. } = self;
        task(progress, &mut Context { problem: votes.problem, votes, scanner, budget, dice, hasty: false });
        if let Some(trees) = &progress.trees {
            trees.offer(votes, &mut progress.best);
        }
    }
}

impl Progress {
    fn fill(&mut self, context: &mut Context, size: u32) {
        let votes = context.votes;
        if let Some(trees) = &mut self.trees {
            trees.fill(context, size);
            trees.offer(votes, &mut self.best);
        }
        let starts = match context.problem.limits.class {
            Class::Tree => Vec::new(),
            Class::Set if self.grown == 0 => {
                let mut labels: Vec<_> = votes.tally(&votes.all).into_iter().enumerate().collect();
                labels.sort_by_key(|&(_, won)| Reverse(won));
                labels
                    .iter()
                    .take(DEFAULTS)
                    .map(|&(label, _)| walk::constant_of(context, Label::new(label)))
                    .collect()
            }
            _ => self.best.points().last().cloned().into_iter().collect(),
        };
        starts.into_iter().for_each(|start| walk::grow(context, &mut self.best, start, size));
        self.grown = size;
    }

    fn step(&mut self, context: &mut Context, on_trees: bool, solving: Solving) {
        if let Some(trees) = self.trees.as_mut().filter(|_| on_trees) {
            (context.dice.heat, context.dice.price) = (0.0, 0.0);
            let cost = walk::open_cost(context, &self.best, 1);
            return trees.step(context, cost, solving);
        }
        if self.walk.as_ref().is_none_or(Walk::is_over) {
            // Short walks mend the greedy models quickly; later ones have time to leave a valley.
            self.walks += 1;
            let length = (2 + self.walks / 4).min(LONGEST_WALK) << context.dice.below(3);
            self.walk = Some(Walk::new(context, &mut self.best, length));
        }
        if let Some(walk) = &mut self.walk {
            walk.step(context, &mut self.best);
        }
    }
}
