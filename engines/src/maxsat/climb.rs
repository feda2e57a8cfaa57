//! Climbs the front from the lowest cost to the highest.
//!
//! Invariant: below the first open cost, the front is proven. Each question is "is there a model of
//! cost at most c that beats the best at the first open cost?". A yes improves the front; a no is a
//! lower bound. Both bounds are assumptions, so all that the solver learns holds for every question.

use paretree_encodings::Halt;
use paretree_model::{Budget, Cost, Front, Loss, Point, Problem};

use super::cases::Cases;
use super::costs::Costs;

/// Is there a model of at most this cost with a loss below this?
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Question {
    pub cost: Cost,
    pub to_beat: Loss,
}

/// The answer to a question.
pub(super) enum Finding {
    Model(Point),
    NoModel(Question),
}

/// Completes the front where its loss is below `wanted_below`, and reports each step.
pub(super) fn climb(
    problem: &Problem,
    mut front: Front,
    wanted_below: Loss,
    budget: &Budget,
    report: impl Fn(Finding),
) -> Result<(), Halt> {
    let mut cases = Cases::new(problem, budget)?;
    let costs = Costs::new(problem);
    // Costs that bring nothing are passed in ever longer strides.
    let mut stride = 1;
    while let Some(open) = first_open(&front, wanted_below) {
        let next_point = front.points().iter().map(|point| point.cost).find(|&cost| cost > open.cost);
        let last = next_point.map_or(front.max_cost(), |cost| cost - 1);
        let question = Question { cost: costs.stride_from(open.cost, stride).min(last), ..open };
        if let Some(point) = cases.answer(question)? {
            assert!(front.offer(point.clone()), "a solution of the clauses is not a better model");
            report(Finding::Model(point));
            stride = 1;
        } else {
            front.prove(question.cost, question.to_beat);
            report(Finding::NoModel(question));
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
