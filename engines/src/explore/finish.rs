//! Turns the board into the front that is reported, quickly even after a stop.

use std::time::Duration;

use paretree_model::{Budget, Front, Loss, Point};

use super::Anytime;
use crate::Board;

/// How long each of the two kinds of unproven models may be tidied once the budget has ended.
const GRACE: Duration = Duration::from_millis(40);

/// The wanted points, each with a tidy model. An unproven model that there is no time left to tidy
/// gives way to one that the local search has tidied before.
pub(super) fn front(board: &Board, search: &mut dyn Anytime, max_loss: Option<Loss>) -> Front {
    let (problem, unlimited) = (board.problem, Budget::unlimited());
    if !board.is_complete() {
        search.publish(board, &unlimited.within(GRACE));
    }
    let found = board.front();
    let mut front = Front::from_constant(problem.best_constant(), found.max_cost(), 0);
    let grace = unlimited.within(GRACE);
    let is_wanted = |point: &&Point| max_loss.is_none_or(|max_loss| point.loss <= max_loss);
    for point in found.points().iter().filter(is_wanted).rev() {
        let proven = found.is_optimal(point);
        // Dropping a test would give a cheaper model that is as good, which the proof rules out. A constant
        // member costs nothing, though.
        let is_minimal = proven
            && !problem.counts_rules()
            && point.model.members().iter().skip(1).all(|member| member.size() > 0);
        let is_two_way = || point.model.tests().into_iter().all(|id| problem.predicate(id).arity == 2);
        if (is_minimal && is_two_way()) || search.published().best(point.cost) == point {
            front.offer(point.clone());
        } else if let Ok(point) = search.tidied(point.clone(), if proven { &unlimited } else { &grace }) {
            front.offer(point);
        }
    }
    for point in search.published().points().iter().filter(is_wanted) {
        front.offer(point.clone());
    }
    found.lower_bounds().iter().for_each(|&(cost, loss)| front.prove(cost, loss));
    front
}
