//! The explorer: it owns the budget, runs the engines, and hands back a front that is fit to report.

use paretree_model::{Budget, Front, Loss, Problem};

use crate::{Board, maxsat, search};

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
pub fn explore(
    problem: &Problem,
    options: &Options,
    budget: &Budget,
    watch: &(dyn Fn(&Front) + Sync),
) -> Result<Front, Unsupported> {
    let board = Board::new(problem, options.max_loss, watch);
    match options.engine {
        Engine::Auto | Engine::MaxSat => maxsat::solve(&board, options, budget)?,
        Engine::Search => search::solve(&board, options, budget)?,
    }
    let mut front = board.front();
    for point in front.points().to_vec() {
        let mut point = problem.drop_useless_tests(point);
        problem.label_unreached_branches(&mut point.model);
        front.settle(problem.score(point.model));
    }
    Ok(front)
}
