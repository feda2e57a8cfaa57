//! The explorer: it owns the budget, runs the engines, and hands back a front that is fit to report.

mod anytime;
mod finish;
mod parts;
mod race;

use paretree_model::{Budget, Front, Loss, Problem};

pub(crate) use self::anytime::Anytime;
pub use self::parts::{explore_part, merge};
use crate::anytime::LocalSearch;
use crate::ensemble::local::EnsembleSearch;
use crate::{Board, ensemble, maxsat, search};

/// The order in which `auto` tries the engines. The search has been the faster on every kind of problem
/// measured, few multi-way predicates at large sizes included.
const PREFERENCE: [Engine; 2] = [Engine::Search, Engine::MaxSat];

/// Which method proves the front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The one that suits the problem.
    #[default]
    Auto,
    /// Weighted MaxSAT.
    MaxSat,
    /// A search that exploits the structure of the class.
    Search,
}

/// How to explore. The threads are those of the current rayon pool.
#[derive(Clone, Debug)]
pub struct Options {
    /// Which method proves the front.
    pub engine: Engine,
    /// Points with a higher loss are not wanted, and need no proof.
    pub max_loss: Option<Loss>,
    /// Bytes that caches may hold.
    pub memory_limit: usize,
    /// Seeds the local search.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { engine: Engine::Auto, max_loss: None, memory_limit: 1 << 30, seed: 0 }
    }
}

/// The chosen engine cannot take the problem.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unsupported(pub String);

/// The front of a problem, as far as the budget allows. `watch` sees it grow.
///
/// Points above [`Options::max_loss`] are left out, except for the constant. A run that ends by itself gives
/// the same models for the same problem and options, whatever the threads and the timing.
///
/// # Errors
///
/// If the engine that was asked for cannot take the problem. [`Engine::Auto`] never fails: where no
/// engine can prove anything, it gives the models of the local search.
pub fn explore(
    problem: &Problem,
    options: &Options,
    budget: &Budget,
    watch: &(dyn Fn(&Front) + Sync),
) -> Result<Front, Unsupported> {
    let board = Board::new(problem, options.max_loss, watch);
    if problem.limits.ensemble > 1 {
        let local = &mut EnsembleSearch::new(&board, options, budget);
        return Explorer { local, board: &board, options, budget }.run();
    }
    let Ok(mut local) = LocalSearch::new(&board, options, budget) else { return Ok(board.front()) };
    local.fill(&board, budget);
    Explorer { local: &mut local, board: &board, options, budget }.run()
}

/// One run, after the greedy models are on its board.
struct Explorer<'a> {
    local: &'a mut dyn Anytime,
    board: &'a Board<'a>,
    options: &'a Options,
    budget: &'a Budget,
}

impl Explorer<'_> {
    fn run(mut self) -> Result<Front, Unsupported> {
        if self.options.engine != Engine::Auto {
            self.prove(self.options.engine)?;
        } else if !PREFERENCE.into_iter().any(|engine| self.prove(engine).is_ok()) {
            race::alone(self.local, self.board, self.budget);
        }
        Ok(finish::front(self.board, self.local, self.options.max_loss))
    }

    fn prove(&mut self, engine: Engine) -> Result<(), Unsupported> {
        let Self { board, options, budget, .. } = *self;
        if budget.is_spent() {
            Ok(())
        } else if engine == Engine::MaxSat {
            self.prove_by_maxsat()
        } else {
            race::beside(self.local, board, budget, |budget| search::solve(board, options, budget))
        }
    }

    /// MaxSAT's models depend on those that it is shown. So it works on a board of its own, which no
    /// race touches, and what it finds is copied to the shared one.
    fn prove_by_maxsat(&mut self) -> Result<(), Unsupported> {
        let Self { board, options, budget, .. } = *self;
        let share = |front: &Front| {
            for point in front.points().iter().filter(|point| point.loss < board.to_beat(point.cost)) {
                board.offer(point.clone());
            }
            for &(cost, loss) in
                front.lower_bounds().iter().filter(|&&(cost, loss)| loss > board.lower_bound(cost))
            {
                board.prove(cost, loss);
            }
        };
        let own = Board::new(board.problem, options.max_loss, &share);
        if board.problem.limits.ensemble > 1 {
            copy_proven(board, &own);
            let singles = ensemble::singles(board.problem);
            let warm = Board::new(&singles, options.max_loss, &|_| ());
            warm_up(&warm, options, budget);
            warm.front().points().iter().for_each(|point| _ = own.offer(point.clone()));
        } else {
            warm_up(&own, options, budget);
        }
        race::beside(self.local, board, budget, |budget| maxsat::solve(&own, options, budget))?;
        own.front().points().iter().for_each(|point| board.settle(point.clone()));
        Ok(())
    }
}

fn warm_up(board: &Board, options: &Options, budget: &Budget) {
    if let Ok(mut local) = LocalSearch::new(board, options, budget) {
        local.warm_up(board, budget);
        local.publish(board, budget);
    }
}

/// Hands on what the search proved before it gave up. It settled those models, so no race has chosen them.
fn copy_proven(from: &Board, to: &Board) {
    let (front, floor) = (from.front(), from.problem.cells.floor());
    for &(cost, loss) in front.lower_bounds().iter().filter(|bound| bound.1 > floor) {
        if front.best(cost).loss == loss && loss <= from.to_match(cost) {
            to.offer(front.best(cost).clone());
        }
        to.prove(cost, loss);
    }
}
