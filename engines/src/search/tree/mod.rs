//! Exact search for trees, by dynamic programming.
//!
//! A subproblem is the set of cells at the end of a path, with the depth that is left. Its answer
//! is every undominated triple of cost, size and loss, so one pass yields the whole front. A
//! *ceiling* comes down with each subproblem and says which losses could still improve the front;
//! trees at or above it may be left out.
//!
//! Among equal trees the first in a fixed order wins. Ceilings, the cache and other threads decide
//! only how much is skipped, so they never change a model.

mod build;
mod cache;
mod gains;
mod grading;
mod interval;
mod margins;
mod measure;
mod node;
mod root;
mod split;
mod stairs;
mod subtree;
mod survey;
mod tables;
mod twigs;

use std::sync::Arc;

use paretree_model::Budget;

use self::cache::Cache;
use self::grading::Grading;
use self::measure::Measure;
use self::subtree::Solved;
use self::tables::Tables;
use self::twigs::Twigs;
use super::space::{Counting, Layout, Questions};
use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    measure::choose(board.problem, Job { board, options, budget })
}

/// A search that only lacks its measure.
#[derive(Clone, Copy)]
struct Job<'a> {
    board: &'a Board<'a>,
    options: &'a Options,
    budget: &'a Budget,
}

/// What all threads share.
struct Search<'a, M: Measure> {
    measure: &'a M,
    questions: &'a Questions<'a>,
    grading: Grading,
    /// Absent where there are too many questions to count all pairs.
    tables: Option<Tables<'a>>,
    /// The answers for the current depth limit.
    cache: Cache<Arc<Solved>>,
    twigs: Cache<Twigs>,
    budget: &'a Budget,
}

impl Job<'_> {
    fn run<M: Measure>(self, measure: &M) {
        let questions = Questions::new(self.board.problem);
        let grading = Grading::new(self.board.problem);
        let allowance = tables::allowance(&questions, measure, self.options.memory_limit);
        let layout = allowance.as_ref().map(|_| Layout::new(&questions));
        let tables = layout.as_ref().map(|layout| {
            let countings = [measure.stats(), measure.weights()].map(|stats| Counting::new(layout, stats));
            Tables::new(countings, &grading, M::BOUNDS)
        });
        let spare = self.options.memory_limit - allowance.as_ref().map_or(0, |tables| tables.bytes);
        let (cache, twigs) = (Cache::new(spare / 2), Cache::new(spare / 2));
        let search =
            Search { measure, questions: &questions, grading, tables, cache, twigs, budget: self.budget };
        let fewer = allowance.filter(|tables| tables.threads < rayon::current_num_threads());
        match fewer
            .and_then(|tables| rayon::ThreadPoolBuilder::new().num_threads(tables.threads).build().ok())
        {
            Some(pool) => pool.install(|| root::deepen(&search, self.board)),
            None => root::deepen(&search, self.board),
        }
    }
}
