//! Drops the members and tests of an ensemble that gain nothing, polling the budget as it goes.

use itertools::Itertools;
use paretree_model::{Budget, Loss, Model, Point, Problem, Stopped};

use super::seat::{Seat, poll};

/// The model as it is reported: no member or test can be dropped without a rise in loss, and each branch
/// that no sample reaches has the majority label of its node.
pub(super) fn tidy(problem: &Problem, mut point: Point, budget: &Budget) -> Result<Point, Stopped> {
    loop {
        budget.check()?;
        problem.label_unreached_branches(&mut point.model);
        let smaller = match without_a_member(problem, &point, budget)? {
            None => without_a_test(problem, &point, budget)?,
            found => found,
        };
        match smaller {
            Some((model, loss)) => (point.model, point.loss) = (model, loss),
            None => return Ok(Point { cost: problem.cost(&point.model), ..point }),
        }
    }
}

fn without_a_member(
    problem: &Problem,
    point: &Point,
    budget: &Budget,
) -> Result<Option<(Model, Loss)>, Stopped> {
    for model in point.model.without_one_member() {
        let mut loss = 0;
        for cell in 0..problem.cells.len() {
            poll(cell, budget)?;
            loss += problem.cells.loss(cell, *model.decide(|id| problem.branch(id, cell)));
        }
        if loss <= point.loss {
            return Ok(Some((model, loss)));
        }
    }
    Ok(None)
}

fn without_a_test(
    problem: &Problem,
    point: &Point,
    budget: &Budget,
) -> Result<Option<(Model, Loss)>, Stopped> {
    let ranking = point.model.ties().iter().chain(point.model.labels()).copied().unique().collect_vec();
    for at in 0..point.model.members().len() {
        let mut members = point.model.members().to_vec();
        let member = members.remove(at);
        let seat = Seat::new(problem, &members, &ranking, budget)?;
        for smaller in member.without_one_test() {
            let loss = seat.loss(&smaller, budget)?;
            if loss <= point.loss && problem.allows(&smaller) {
                members.push(smaller);
                return Ok(Some((Model::vote(members, &ranking), loss)));
            }
        }
    }
    Ok(None)
}
