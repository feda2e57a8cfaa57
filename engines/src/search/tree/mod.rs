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
mod greedy;
mod interval;
mod landmarks;
mod margins;
pub(crate) mod measure;
mod node;
pub(crate) mod parity;
mod root;
mod split;
mod stairs;
mod subtree;
mod survey;
mod tables;
mod twigs;

use std::sync::Arc;

use paretree_model::{Budget, Problem};

use self::cache::Cache;
use self::grading::Grading;
use self::measure::{Bounds, Measure};
use self::subtree::Solved;
use self::tables::Tables;
use self::twigs::Twigs;
use super::space::{Layout, Questions};
use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    measure::accuracy::run(Job { board, options, budget, is_per_sample: false, starts_greedily: false })
}

/// A search that only lacks its measure.
#[derive(Clone, Copy)]
struct Job<'a> {
    board: &'a Board<'a>,
    options: &'a Options,
    budget: &'a Budget,
    /// Whether a test is paid for by each sample that meets it.
    is_per_sample: bool,
    /// Whether the board is still to get its first trees.
    starts_greedily: bool,
}

/// What all threads share.
struct Search<'a, M: Measure> {
    measure: &'a M,
    questions: &'a Questions<'a>,
    grading: Grading,
    /// Absent where there are too many questions to count all pairs.
    tables: Option<Tables<'a, M::Stat>>,
    /// The answers for the current depth limit.
    cache: Cache<Arc<Solved>>,
    twigs: Cache<Twigs>,
    budget: &'a Budget,
}

impl Job<'_> {
    fn run<M: Measure>(self, measure: &M) {
        let Self { board, options, budget, is_per_sample, starts_greedily } = self;
        with_search(board.problem, measure, (options, budget), is_per_sample, |search| {
            let threads = search.tables.as_ref().map(|tables| tables.threads);
            let fewer = threads.filter(|&threads| threads < rayon::current_num_threads());
            match fewer.and_then(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok())
            {
                Some(pool) => pool.install(|| root::deepen(search, board, starts_greedily)),
                None => root::deepen(search, board, starts_greedily),
            }
        });
    }

    /// Whether the search must know the number of samples in each set.
    fn counts_samples(self) -> bool {
        self.is_per_sample || self.board.problem.limits.min_leaf > 1
    }
}

impl<M: Measure> Search<'_, M> {
    /// Where each sample pays for its tests, a tree also costs less on fewer cells, so similarity fails.
    #[inline]
    fn bounds(&self) -> Bounds {
        self.measure.bounds().min(if self.grading.is_per_sample() {
            Bounds::Monotone
        } else {
            Bounds::Similar
        })
    }
}

fn with_search<M: Measure, T>(
    problem: &Problem,
    measure: &M,
    (options, budget): (&Options, &Budget),
    is_per_sample: bool,
    work: impl for<'s> FnOnce(&'s Search<'s, M>) -> T,
) -> T {
    let questions = Questions::new(problem);
    let grading = Grading::new(problem, is_per_sample);
    let allowance = tables::allowance(&questions, measure, options.memory_limit);
    let spare = options.memory_limit - allowance.as_ref().map_or(0, |tables| tables.bytes);
    let layout = allowance.map(|allowance| (Layout::new(&questions), allowance.threads));
    let tables = layout.as_ref().map(|(layout, threads)| Tables::new(layout, measure, &grading, *threads));
    let (cache, twigs) = (Cache::new(spare / 2), Cache::new(spare / 2));
    work(&Search { measure, questions: &questions, grading, tables, cache, twigs, budget })
}
