//! The two proofs: of a front against cost within one limit, and of a front against the balance.

use paretree_model::{Cost, Front, Limits, Loss, Problem, Stopped};

use super::super::measure::accuracy::Margin;
use super::super::stairs::Stairs;
use super::super::with_search;
use super::fair::{Fair, Kept};
use super::hull::Hull;
use super::lister::Lister;
use super::polish::Polish;
use super::priced::{self, Priced};
use super::staircase::Staircase;
use crate::search::space::{Excess, Questions};

/// Each depth proves the costs at which no tree is deeper, and the last proves all.
pub(super) fn by_cost(fair: &mut Fair<Front>) -> Result<(), Stopped> {
    let (problem, limit) = (fair.setting.problem, fair.limit);
    let questions = Questions::new(problem);
    let mut polish = Polish::new(&questions, fair.groups);
    for mut limits in depths(problem) {
        let hull = Hull::find(fair, &limits, limit..=limit)?;
        let mut max_cost = problem.max_cost();
        if limits != problem.limits {
            max_cost = max_cost.min(problem.cheapest_test() * Cost::from(limits.depth() + 1) - 1);
            limits.max_cost = Some(max_cost);
        }
        hull.prices.iter().for_each(|priced| prove(fair, priced, 0, max_cost));
        if fair.kept.is_complete() {
            break;
        }
        polish.run(fair, &hull.trees)?;
        let priced = hull.tightest(to_beat(fair, max_cost), limit);
        let ceiling = |fair: &Fair<Front>, cost, band| priced.ceiling(edge(fair, priced, cost, band), limit);
        list(fair, (priced, &limits), ceiling, |fair, band| {
            prove(fair, priced, band, max_cost);
            fair.kept.is_complete()
        })?;
    }
    Ok(())
}

/// Proves the steps from the top down, as many at once as share their best price. All above the limit
/// that it leaves are proven.
pub(super) fn by_balance(fair: &mut Fair<Staircase>) -> Result<(), Stopped> {
    let problem = fair.setting.problem;
    let questions = Questions::new(problem);
    let (mut polish, mut hull) = (Polish::new(&questions, fair.groups), Hull::default());
    for limits in depths(problem) {
        hull = Hull::find(fair, &limits, 0..=fair.limit)?;
        polish.run(fair, &hull.trees)?;
    }
    while let Some((top, limit)) = { fair.kept.down_from(fair.limit).next() } {
        // Trees that tie with a step are listed too, since they may be fairer or cheaper.
        let priced = hull.tightest(top.point.loss + 1, limit);
        let steps = fair.kept.down_from(limit);
        let alike =
            steps.take_while(|&(step, end)| hull.tightest(step.point.loss + 1, end).price == priced.price);
        let lowest = alike.last().map_or(0, |(step, _)| step.balance);
        let ceiling = |fair: &Fair<Staircase>, _, band| {
            let steps = fair.kept.down_from(limit).take_while(|&(_, end)| end >= lowest);
            let highest = steps.map(|(step, end)| priced.ceiling(step.point.loss + 1, end)).max();
            highest.unwrap_or(0).min(priced.band(band))
        };
        list(fair, (priced, &problem.limits), ceiling, |_, _| false)?;
        fair.limit = lowest - 1;
    }
    Ok(())
}

/// The limits at each depth from 2, ending with the problem's own.
fn depths(problem: &Problem) -> impl Iterator<Item = Limits> {
    let shallower = |depth| Limits { max_depth: Some(depth), ..problem.limits.clone() };
    (2..problem.limits.depth()).map(shallower).chain([problem.limits.clone()])
}

/// Lists ever wider bands of trees. `ceiling` is that for a cost in a band, and `done` hears of each
/// finished band and says whether that is enough; the last is `Loss::MAX`.
fn list<K: Kept>(
    fair: &mut Fair<K>,
    (priced, limits): (&Priced, &Limits),
    ceiling: impl Fn(&Fair<K>, Cost, Loss) -> i64,
    done: impl Fn(&mut Fair<K>, Loss) -> bool,
) -> Result<(), Stopped> {
    let (setting, groups) = (fair.setting, fair.groups);
    let (problem, _) = priced::problem(setting.problem, groups, priced.price, limits);
    let measure = Margin::<i64>::new(Excess::new(&problem.cells), None);
    with_search(&problem, &measure, (setting.options, setting.budget), false, |search| {
        let lister = Lister::new(search, groups, setting.options.memory_limit);
        let costs = search.grading.least_costs();
        let stairs = |fair: &Fair<K>, band| {
            let at = |grade: u32| costs.get(grade as usize).map_or(0, |&cost| ceiling(fair, cost, band));
            Stairs::from_fn(costs.len() as u32, at)
        };
        let mut band = 0;
        while band < Loss::MAX {
            band = 4 * band + 1;
            if stairs(fair, band) == stairs(fair, Loss::MAX) {
                band = Loss::MAX;
            }
            lister.list_fair(fair, priced, &|fair| stairs(fair, band))?;
            if done(fair, band) {
                break;
            }
        }
        Ok(())
    })
}

/// A tree of this cost is wanted if its loss is below this.
fn to_beat(fair: &Fair<Front>, cost: Cost) -> Loss {
    fair.kept.best(cost).loss.min(fair.setting.options.max_loss.map_or(Loss::MAX, |max_loss| max_loss + 1))
}

/// A band holds every wanted fair tree of this cost that loses less than this.
fn edge(fair: &Fair<Front>, priced: &Priced, cost: Cost, band: Loss) -> Loss {
    priced.lower_bound(cost, fair.limit).saturating_add(band).min(to_beat(fair, cost))
}

/// Records that a band has been listed, for the trees up to a cost.
fn prove(fair: &mut Fair<Front>, priced: &Priced, band: Loss, max_cost: Cost) {
    let ends: Vec<_> = priced.front.step_ends(max_cost).chain(fair.kept.step_ends(max_cost)).collect();
    for cost in ends {
        fair.kept.prove(cost, edge(fair, priced, cost, band));
    }
    (fair.setting.watch)(&fair.kept);
}
