//! Models at the floor, built quickly and then improved. They are what a run that stops early reports.
//!
//! Given the seed, the models of each pass depend on neither the clock nor the threads.

mod rules;
mod scan;
mod tree;

use paretree_model::{Budget, Class, Model, Rules, Stopped};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::scan::Scanner;
use super::Room;
use super::accepted::Task;
use super::tree::Tree;

pub(super) struct Builder<'a> {
    task: &'a Task<'a>,
    by_depth: bool,
    scanner: Scanner<'a>,
    /// n ln n, for each n up to the number of cells.
    entropy_terms: Vec<f64>,
    dice: ChaCha8Rng,
    budget: Budget,
    passes: usize,
    tree: Option<Tree>,
    rules: Option<Rules>,
}

impl<'a> Builder<'a> {
    pub fn new(task: &'a Task, by_depth: bool, seed: u64) -> Self {
        let term = |count: usize| count as f64 * (count.max(1) as f64).ln();
        Self {
            task,
            by_depth,
            scanner: Scanner::new(task.problem),
            entropy_terms: (0..=task.cells.len()).map(term).collect(),
            dice: ChaCha8Rng::seed_from_u64(seed),
            budget: Budget::unlimited(),
            passes: 0,
            tree: None,
            rules: None,
        }
    }

    /// The first model, or one made from the last; none if it would be over the problem's size limit.
    /// Subtrees of at most `exact` nodes are solved exactly.
    pub fn pass(&mut self, exact: u32, budget: &Budget) -> Result<Option<Model>, Stopped> {
        (self.budget, self.passes) = (budget.clone(), self.passes + 1);
        let (task, limits) = (self.task, &self.task.problem.limits);
        if matches!(limits.class, Class::List | Class::Set) {
            let Some(rules) = self.rules(self.rules.clone().as_ref())? else { return Ok(None) };
            self.rules = Some(rules.clone());
            return Ok(Some(if limits.class == Class::List {
                Model::List(rules)
            } else {
                Model::Set(rules)
            }));
        }
        let tree = match self.tree.clone() {
            Some(tree) => Some(self.regrow(&tree, &task.cells, exact)?),
            None => self.grow(&task.cells, Room::new(limits.max_size, u32::MAX))?,
        };
        let Some(tree) = tree else { return Ok(None) };
        let model = match limits.class {
            Class::Tree => Model::Tree(tree.graph()),
            _ => Model::Diagram(self.fold(&tree)?),
        };
        self.tree = Some(tree);
        Ok(Some(model))
    }

    /// The first pass leaves nothing to chance.
    fn chance(&mut self) -> Option<u64> {
        (self.passes > 1).then(|| self.dice.random())
    }
}
