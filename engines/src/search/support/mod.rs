//! What the searches for diagrams, lists, sets and ensembles share: they choose the predicates first.
//!
//! The **support** of a model is the set of predicates that it tests. Cells that agree on the whole
//! support get one answer, so the floor of the cells merged that way bounds every model with that
//! support, whatever its shape. There are far fewer supports than models, and few pass this bound.
//!
//! - [`rounds`] works through the costs, and keeps the best model of each round.
//! - [`sieve`] finds the supports that pass, many at a time.
//! - [`table`] merges the cells for a support that passed.
//! - [`stock`] says how often each of its predicates is tested. The class then arranges those tests.

mod answers;
mod family;
mod finding;
mod lanes;
mod layer;
mod margins;
pub(crate) mod rounds;
mod sieve;
pub(crate) mod stock;
pub(crate) mod table;
pub(crate) mod twins;

use paretree_model::{PredicateId, Problem, Stopped};
use rayon::prelude::*;

use self::family::Catalog;
use self::margins::Margins;
use self::rounds::{Rank, Round, Runner, Score};
use self::sieve::Sieve;
use self::stock::Stock;
use self::table::Table;
use crate::Options;

/// Submits the best model that uses up a stock of tests, if it is within the runner's limit.
type Arrange<'a> = &'a (dyn Fn(&Problem, Stock, Runner) -> Result<(), Stopped> + Sync);

/// The supports of one problem.
pub(crate) struct Supports<'a> {
    problem: &'a Problem,
    /// Made on first use.
    catalog: Option<Catalog<'a>>,
    memory_limit: usize,
    /// The rank of a search's first task. Where a round has two searches, the lower ranks win a tie.
    pub first_rank: usize,
}

impl<'a> Supports<'a> {
    pub fn new(problem: &'a Problem, options: &Options) -> Self {
        Self { problem, catalog: None, memory_limit: options.memory_limit, first_rank: 0 }
    }

    /// Tries every support and stock that the round's costs allow, small supports first.
    pub fn search(
        &mut self,
        round: &Round,
        arrange: impl Fn(&Problem, Stock, Runner) -> Result<(), Stopped> + Sync,
    ) -> Result<(), Stopped> {
        let Self { problem, memory_limit, first_rank, .. } = *self;
        let catalog = &*match &mut self.catalog {
            Some(catalog) => catalog,
            none => none.insert(Catalog::new(problem, memory_limit, round.budget)?),
        };
        let sets = answers::label_sets(problem, round);
        let mut started = first_rank;
        for size in 1..=round.max_size().min(catalog.len()).min(Stock::MAX_PREDICATES) {
            let tasks = sieve::tasks(catalog, size);
            for (labels, bound) in &sets {
                let numbers = started..started + tasks.len();
                started = numbers.end;
                if round.runner(Rank { task: numbers.start, job: 0 })?.limit() < *bound as Score {
                    continue;
                }
                let margins = Margins::new(&problem.cells, labels, memory_limit / 2);
                let share = numbers.zip(&tasks).enumerate().filter(|task| round.part().is_dealt(task.0));
                share.par_bridge().try_for_each(|(_, (number, task))| {
                    let runner = &mut round.runner(Rank { task: number, job: 0 })?;
                    let found = &|support: &[PredicateId], table: &dyn Fn() -> Table, runner: &mut Runner| {
                        try_support(problem, support, table, runner, &arrange)
                    };
                    if runner.limit() < *bound as Score {
                        Ok(())
                    } else if margins.narrow {
                        Sieve::<i16>::new((catalog, &margins), task, runner, found).run()
                    } else {
                        Sieve::<i32>::new((catalog, &margins), task, runner, found).run()
                    }
                })?;
            }
        }
        Ok(())
    }
}

/// Arranges each stock of a support that passed the sieve.
fn try_support(
    problem: &Problem,
    support: &[PredicateId],
    table: &dyn Fn() -> Table,
    runner: &mut Runner,
    arrange: Arrange,
) -> Result<(), Stopped> {
    let round = runner.round;
    let mut stocks = stock::counts(problem, support, round).peekable();
    if stocks.peek().is_none() {
        return Ok(());
    }
    let table = table();
    runner.poll()?;
    while stocks.peek().is_some() && table.floor <= runner.limit() {
        let jobs: Vec<_> = stocks.by_ref().take(256).map(|counts| (runner.next_job(), counts)).collect();
        jobs.into_par_iter().with_max_len(1).try_for_each(|(rank, counts)| {
            arrange(problem, Stock::new(&table, counts), round.runner(rank)?)
        })?;
        runner.poll()?;
    }
    Ok(())
}
