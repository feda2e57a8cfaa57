//! The MaxSAT engine: one incremental SAT solver, asked for ever better models at ever higher costs.
//!
//! Invariant: below the first open cost, the front is proven. Each question is "is there a model of
//! cost at most c that beats the best at the first open cost?". A yes improves the front; a no is a
//! lower bound. Both bounds are assumptions, so all that the solver learns holds for every question.
//!
//! The engine reads the board once, at the start, and from then on only writes to it. What other
//! threads do meanwhile cannot change the models that it settles on.

mod cases;
mod costs;
mod oracle;

use paretree_encodings::{Halt, TooLarge};
use paretree_model::{Budget, Cost, Front, Loss};

use crate::{Board, Options, Unsupported};
use cases::Cases;
use costs::Costs;

/// Works on the board until it is complete or the budget ends.
pub fn solve(board: &Board, _options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    match climb(board, budget) {
        Ok(()) | Err(Halt::Stopped) => Ok(()),
        Err(Halt::TooLarge) => Err(Unsupported(TooLarge.to_string())),
    }
}

/// Is there a model of at most this cost with a loss below this?
#[derive(Clone, Copy, Debug, Default)]
struct Question {
    cost: Cost,
    to_beat: Loss,
}

fn climb(board: &Board, budget: &Budget) -> Result<(), Halt> {
    let (problem, mut front, wanted_below) = (board.problem, board.front(), board.to_beat(0));
    if board.is_complete() {
        return Ok(());
    }
    let costs = Costs::new(problem);
    let mut cases = Cases::new(problem, budget)?;
    // Costs that bring nothing are passed in ever longer strides.
    let mut stride = 1;
    while let Some(open) = first_open(&front, wanted_below) {
        let next_point = front.points().iter().map(|point| point.cost).find(|&cost| cost > open.cost);
        let last = next_point.map_or(front.max_cost(), |cost| cost - 1);
        let question = Question { cost: costs.stride_from(open.cost, stride).min(last), ..open };
        if let Some(point) = cases.answer(question)? {
            assert!(front.offer(point.clone()), "a solution of the clauses is not a better model");
            board.settle(point);
            stride = 1;
        } else {
            front.prove(question.cost, question.to_beat);
            board.prove(question.cost, question.to_beat);
            stride = stride.saturating_mul(2);
        }
    }
    Ok(())
}

/// The lowest cost at which a wanted model may be missing.
fn first_open(front: &Front, wanted_below: Loss) -> Option<Question> {
    let questions =
        front.steps().map(|cost| Question { cost, to_beat: front.best(cost).loss.min(wanted_below) });
    questions.filter(|open| front.lower_bound(open.cost) < open.to_beat).min_by_key(|open| open.cost)
}
