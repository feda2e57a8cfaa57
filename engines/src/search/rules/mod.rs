//! The search for lists and sets. For each stock of tests that the sieve lets through, [`spelling`]
//! turns the tests into literals and rules.

mod spelling;

use paretree_model::Budget;

use super::diagram::support::{Supports, rounds};
use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    let supports = std::cell::LazyCell::new(|| Supports::new(board.problem, options));
    rounds::prove_front(board, budget, |round| supports.search(round, spelling::arrange))
}
