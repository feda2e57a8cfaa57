//! The maxsat engine.

use paretree_model::Budget;

use crate::{Board, Options, Unsupported};

/// Works on the board until it is complete or the budget ends.
pub fn solve(_board: &Board, _options: &Options, _budget: &Budget) -> Result<(), Unsupported> {
    Err(Unsupported("the maxsat engine is not built yet".into()))
}
