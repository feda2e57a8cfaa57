//! Demographic parity: the fewest errors among trees that give label 1 to two groups about equally often.
//!
//! A tree's *balance* is the difference between the two rates, scaled to an integer. It adds over
//! leaves, but no subtree is better than one with another balance, so the plain search would have to
//! keep them all. Instead a price is put on balance (a Lagrange multiplier). A fair tree with few
//! errors is then close to optimal in priced errors, and the plain search bounds those exactly. So
//! only near-optimal trees are listed, in bands that widen until no better fair tree can be outside.
//!
//! - [`hull`] tries prices, at each depth in turn.
//! - [`polish`] edits the trees that those give, so that good fair ones are known early.
//! - [`proof`] sets the bands, and [`lister`] lists the trees within them.

mod fair;
mod hull;
mod lister;
mod polish;
mod priced;
mod proof;
mod staircase;
mod sums;
mod variants;

use paretree_model::{Front, Label, Model, Point, Problem};

use self::fair::Fair;
use self::staircase::Staircase;
use crate::Unsupported;
use crate::measures::Setting;

/// Two groups of samples.
#[derive(Clone, Debug)]
pub struct Groups {
    /// For each cell, what giving it label 1 adds to the balance.
    balances: Vec<i64>,
    /// The balance of a disparity of 1.
    whole: i64,
}

/// The best trade-offs between errors and disparity, within the limits on size.
#[derive(Clone, Debug)]
pub struct TradeOff {
    /// Trees with their disparity, which falls as their loss rises.
    pub points: Vec<(Point, f64)>,
    /// How many of the first points are proven; all of them if the front is complete.
    pub proven: usize,
}

impl Groups {
    /// From each cell's number of samples in the first and the second group. Neither may be empty.
    pub fn new(cells: &[[u64; 2]]) -> Self {
        let [first, second] = [0, 1].map(|group| cells.iter().map(|cell| cell[group] as i64).sum::<i64>());
        let balances = cells.iter().map(|cell| cell[0] as i64 * second - cell[1] as i64 * first).collect();
        Self { balances, whole: (first * second).max(1) }
    }

    /// How much more often one group gets label 1 than the other, from 0 to 1.
    pub fn disparity(&self, problem: &Problem, model: &Model) -> f64 {
        self.balance(problem, model).abs() as f64 / self.whole as f64
    }

    /// The front of errors against disparity. It is proven from its least fair end.
    ///
    /// # Errors
    /// Unless the problem is about trees and has two labels.
    pub fn trade_off(&self, setting: Setting) -> Result<TradeOff, Unsupported> {
        let mut fair = Fair::new(self, self.whole, setting, Staircase::new(setting.problem.best_constant()))?;
        _ = proof::by_balance(&mut fair);
        let steps = fair.kept.into_steps();
        let proven = steps.iter().filter(|step| step.balance > fair.limit).count();
        let points =
            steps.into_iter().rev().map(|step| (step.point, step.balance as f64 / self.whole as f64));
        Ok(TradeOff { points: points.collect(), proven })
    }

    fn balance(&self, problem: &Problem, model: &Model) -> i64 {
        let gets_one = |&cell: &usize| *model.decide(|id| problem.branch(id, cell)) == Label(1);
        (0..self.balances.len()).filter(gets_one).map(|cell| self.balances[cell]).sum()
    }
}

pub(crate) fn front(groups: &Groups, max_disparity: f64, setting: Setting) -> Result<Front, Unsupported> {
    // The largest balance that is reported as within the limit.
    let near = (max_disparity.clamp(0.0, 1.0) * groups.whole as f64).round() as i64;
    let limit = near - i64::from(near > 0 && near as f64 / groups.whole as f64 > max_disparity);
    let mut fair = Fair::new(groups, limit, setting, Front::new(setting.problem))?;
    _ = proof::by_cost(&mut fair);
    Ok(fair.kept)
}
