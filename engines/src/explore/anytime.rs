//! What the explorer needs of a search that improves models and proves nothing.

use std::time::Duration;

use paretree_model::{Budget, Front, Point, Stopped};

use crate::Board;
use crate::anytime::LocalSearch;

/// A search that can be put aside and taken up again.
pub(crate) trait Anytime: Send {
    /// Takes over what is `known`, then works for about this long.
    fn take_turn(&mut self, known: &Front, length: Duration, budget: &Budget);

    /// Whether the proof beside it is unlikely to end, so that it should keep its share of the time.
    fn is_main_hope(&self) -> bool {
        false
    }

    /// Tidies its new models and offers them. Returns whether the board took any.
    fn publish(&mut self, board: &Board, budget: &Budget) -> bool;

    /// The best of the models that it has tidied.
    fn published(&self) -> &Front;

    /// A model with nothing that could be dropped, and with its unreached branches labelled.
    fn tidied(&self, point: Point, budget: &Budget) -> Result<Point, Stopped>;
}

impl Anytime for LocalSearch<'_> {
    fn take_turn(&mut self, known: &Front, length: Duration, budget: &Budget) {
        self.learn(known, budget);
        self.take_turn(length, budget);
    }

    fn publish(&mut self, board: &Board, budget: &Budget) -> bool {
        self.publish(board, budget)
    }

    fn published(&self) -> &Front {
        self.published()
    }

    fn tidied(&self, point: Point, budget: &Budget) -> Result<Point, Stopped> {
        self.tidied(point, budget)
    }
}
