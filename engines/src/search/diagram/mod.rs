//! The diagram search. For each stock of tests that the sieve lets through, [`order`] puts the nodes in
//! topological order and [`wiring`] gives each branch its target.

mod order;
mod wiring;

use paretree_model::{Budget, Stopped};

use super::support::{Supports, rounds};
use crate::{Board, Options, Unsupported};

/// Wiring recurses once for each branch of each node but the last, and a thread's stack is small.
const MAX_OPEN_BRANCHES: usize = 2048;

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    let mut supports = Supports::new(board.problem, options);
    let widest = board.problem.widest_test();
    let mut too_wide = false;
    rounds::prove_front(board, budget, |round| {
        too_wide = (round.max_size() - 1) * widest as usize > MAX_OPEN_BRANCHES;
        if too_wide { Err(Stopped) } else { supports.search(round, order::arrange) }
    })?;
    if too_wide {
        return Err(Unsupported(format!(
            "a predicate has {widest} branches, too many to search diagrams this large: group its values, \
             or lower max_size"
        )));
    }
    Ok(())
}
