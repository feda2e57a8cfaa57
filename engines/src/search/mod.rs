//! Exact search, with one method for each class.

pub(crate) mod diagram;
pub(crate) mod rules;
pub(crate) mod space;
pub(crate) mod support;
pub(crate) mod tree;

use paretree_model::{Budget, Class};

use crate::{Board, Options, Unsupported, ensemble};

/// Works on the board until it is complete or the budget ends.
pub fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    match board.problem.limits.class {
        _ if board.problem.limits.ensemble > 1 => ensemble::exact::solve(board, options, budget),
        Class::Tree => tree::solve(board, options, budget),
        Class::Diagram => diagram::solve(board, options, budget),
        Class::List | Class::Set => rules::solve(board, options, budget),
    }
}
