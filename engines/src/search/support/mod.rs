//! What the searches for diagrams, lists and sets share: they choose the predicates first.
//!
//! The **support** of a model is the set of predicates that it tests. Cells that agree on the whole
//! support get one answer, so the floor of the cells merged that way bounds every model with that
//! support, whatever its shape. There are far fewer supports than models, and few pass this bound.
//!
//! - [`rounds`] works through the costs, and keeps the best model of each round.
//! - [`sieve`] finds the supports that pass, many at a time.
//! - [`table`] merges the cells for a support that passed.
//! - [`stock`] says how often each of its predicates is tested. The class then arranges those tests.

mod family;
mod lanes;
mod margins;
pub(crate) mod rounds;
mod sieve;
pub(crate) mod stock;
pub(crate) mod table;
pub(crate) mod twins;

use paretree_model::{PredicateId, Problem, Stopped};
use rayon::prelude::*;

use self::family::Catalog;
use self::rounds::{Rank, Round, Runner};
use self::sieve::Sieve;
use self::stock::Stock;
use self::table::Table;
use crate::Options;

/// Submits the best model that uses up a stock of tests, if it is within the runner's limit.
pub(crate) type Arrange = fn(&Problem, Stock, Runner) -> Result<(), Stopped>;

/// The supports of one problem.
pub(crate) struct Supports<'a> {
    problem: &'a Problem,
    catalog: Catalog<'a>,
}

impl<'a> Supports<'a> {
    pub fn new(problem: &'a Problem, options: &Options) -> Self {
        Self { problem, catalog: Catalog::new(problem, options.memory_limit) }
    }

    /// Tries every support and stock that the round's costs allow, small supports first.
    pub fn search(&self, round: &Round, arrange: Arrange) -> Result<(), Stopped> {
        let mut started = 0;
        for size in 1..=round.max_size().min(self.catalog.len()).min(Stock::MAX_PREDICATES) {
            let tasks = sieve::tasks(&self.catalog, size);
            (started..).zip(&tasks).par_bridge().try_for_each(|(number, task)| {
                let mut runner = round.runner(Rank { task: number, job: 0 })?;
                let mut try_support =
                    |support: &[PredicateId], runner: &mut Runner| self.try_support(support, runner, arrange);
                if self.catalog.margins.are_narrow() {
                    Sieve::<i16>::new(&self.catalog, task, &mut runner, &mut try_support).run()
                } else {
                    Sieve::<i32>::new(&self.catalog, task, &mut runner, &mut try_support).run()
                }
            })?;
            started += tasks.len();
        }
        Ok(())
    }

    fn try_support(
        &self,
        support: &[PredicateId],
        runner: &mut Runner,
        arrange: Arrange,
    ) -> Result<(), Stopped> {
        let round = runner.round;
        let mut stocks = stock::counts(self.problem, support, round).peekable();
        if stocks.peek().is_none() {
            return Ok(());
        }
        let table = Table::new(self.problem, support);
        runner.spend(self.problem.cells.len() * support.len())?;
        while stocks.peek().is_some() && table.floor <= runner.limit() {
            let jobs: Vec<_> = stocks.by_ref().take(256).map(|counts| (runner.next_job(), counts)).collect();
            jobs.into_par_iter().with_max_len(1).try_for_each(|(rank, counts)| {
                arrange(self.problem, Stock::new(&table, counts), round.runner(rank)?)
            })?;
            runner.poll()?;
        }
        Ok(())
    }
}
