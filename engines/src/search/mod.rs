//! Exact search, with one method for each class.

pub(crate) mod diagram;
pub(crate) mod rules;
pub(crate) mod space;
mod support;
pub(crate) mod tree;

use paretree_model::{Budget, Class};

use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    match board.problem.limits.class {
        Class::Tree => tree::solve(board, options, budget),
        Class::Diagram => diagram::solve(board, options, budget),
        Class::List | Class::Set => rules::solve(board, options, budget),
    }
}
