//! The tree search.

use paretree_model::Budget;

use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(_board: &Board, _options: &Options, _budget: &Budget) -> Result<(), Unsupported> {
    Err(Unsupported("the tree search is not built yet".into()))
}
