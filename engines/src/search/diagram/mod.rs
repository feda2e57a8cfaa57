//! The diagram search. For each stock of tests that the sieve lets through, [`order`] puts the nodes in
//! topological order and [`wiring`] gives each branch its target.

mod order;
#[path = "../support/mod.rs"]
pub(crate) mod support;
mod wiring;

use paretree_model::Budget;

use self::support::{Supports, rounds};
use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    let supports = std::cell::LazyCell::new(|| Supports::new(board.problem, options));
    rounds::prove_front(board, budget, |round| supports.search(round, order::arrange))
}
