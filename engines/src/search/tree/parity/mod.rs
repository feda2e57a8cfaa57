//! Demographic parity: the fewest errors among trees that give label 1 to two groups about equally often.
//!
//! A tree's *balance* is the difference between the two rates, scaled to an integer. It adds over
//! leaves, but no subtree is better than one with another balance, so the plain search would have to
//! keep them all. Instead a price is put on balance (a Lagrange multiplier). A fair tree with few
//! errors is then close to optimal in priced errors, and the plain search bounds those exactly. So
//! only near-optimal trees are listed, in bands that widen until no better fair tree can be outside.

mod priced;
mod sums;
mod variants;

use paretree_model::{Front, Label, Loss, Model, Point, Problem, Stopped};

use self::priced::Priced;
use self::variants::Lister;
use super::measure::accuracy::Margin;
use super::stairs::Stairs;
use crate::Unsupported;
use crate::measures::Setting;
use crate::search::space::Excess;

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

    /// The front of errors against disparity. Each point is the best tree that is fairer than the last.
    ///
    /// # Errors
    /// Unless the problem is about trees and has two labels.
    pub fn trade_off(&self, setting: Setting) -> Result<TradeOff, Unsupported> {
        let mut points: Vec<(Point, f64)> = Vec::new();
        let (mut limit, mut proven) = (self.whole, 0);
        while limit >= 0 {
            let mut fair = Fair::new(self, limit, setting, true)?;
            let is_proven = fair.search().is_ok();
            let (point, balance) = fair.best;
            while points.last().is_some_and(|last| last.0.loss >= point.loss) {
                (proven, _) = (proven.min(points.len() - 1), points.pop());
            }
            proven += usize::from(is_proven && proven == points.len());
            points.push((point, balance as f64 / self.whole as f64));
            limit = balance - 1;
        }
        Ok(TradeOff { points, proven })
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
    let mut fair = Fair::new(groups, limit, setting, false)?;
    _ = fair.search();
    Ok(fair.front)
}

/// The search for one limit on the balance.
struct Fair<'a> {
    groups: &'a Groups,
    limit: i64,
    setting: Setting<'a>,
    /// Whether only `best` is wanted, and not every cost.
    wants_best_only: bool,
    front: Front,
    /// The tree with the least loss, then balance, then cost; and the size of that balance.
    best: (Point, i64),
}

impl<'a> Fair<'a> {
    fn new(
        groups: &'a Groups,
        limit: i64,
        setting: Setting<'a>,
        wants_best_only: bool,
    ) -> Result<Self, Unsupported> {
        let problem = setting.problem;
        setting.require_tree_search()?;
        priced::check(problem, groups)?;
        let (front, best) = (Front::new(problem), (problem.best_constant(), 0));
        Ok(Self { groups, limit, setting, wants_best_only, front, best })
    }

    fn search(&mut self) -> Result<(), Stopped> {
        let priced = Priced::find(self)?;
        let measure = Margin::<i64>::new(Excess::new(&priced.problem.cells));
        let Setting { options, budget, .. } = self.setting;
        super::with_search(&priced.problem, &measure, (options, budget), false, |search| {
            let mut lister = Lister::new(search, self.groups, options.memory_limit);
            let mut band = 1;
            loop {
                let ceiling = |fair: &Fair| fair.ceiling(&priced, search.grading.least_costs(), band);
                let is_last = ceiling(self) == self.ceiling(&priced, search.grading.least_costs(), Loss::MAX);
                lister.list_fair(self, &priced, &ceiling)?;
                if is_last {
                    self.prove_all();
                    return Ok(());
                }
                self.prove(&priced, band);
                band += 1 + band / 2;
            }
        })
    }

    /// A tree of this cost is wanted if its loss is below this.
    fn to_beat(&self, cost: u64) -> Loss {
        let to_beat = if self.wants_best_only { self.best.0.loss + 1 } else { self.front.best(cost).loss };
        to_beat.min(self.setting.options.max_loss.map_or(Loss::MAX, |max_loss| max_loss + 1))
    }

    /// In priced errors: it admits every wanted fair tree whose loss is less than `band` above its bound.
    fn ceiling(&self, priced: &Priced, costs: &[u64], band: Loss) -> Stairs {
        Stairs::from_fn(costs.len() as u32, |grade| match costs.get(grade as usize) {
            Some(&cost) => priced.ceiling(self.to_beat(cost).min(self.edge(priced, cost, band)), self.limit),
            None => 0,
        })
    }

    fn edge(&self, priced: &Priced, cost: u64, band: Loss) -> Loss {
        let cost = if self.wants_best_only { self.front.max_cost() } else { cost };
        priced.lower_bound(cost, self.limit).saturating_add(band)
    }

    fn prove(&mut self, priced: &Priced, band: Loss) {
        let costs: Vec<_> = self.ends(&priced.front).chain(self.ends(&self.front)).collect();
        for cost in costs {
            self.front.prove(
                cost,
                self.edge(priced, cost, band).min(self.to_beat(cost)).min(self.front.best(cost).loss),
            );
        }
        (self.setting.watch)(&self.front);
    }

    fn prove_all(&mut self) {
        for cost in self.ends(&self.front).collect::<Vec<_>>() {
            self.front.prove(cost, self.to_beat(cost).min(self.front.best(cost).loss));
        }
    }

    /// The highest cost of each step of a front.
    fn ends<'f>(&self, front: &'f Front) -> impl Iterator<Item = u64> + use<'f> {
        front.points().iter().filter_map(|point| point.cost.checked_sub(1)).chain([front.max_cost()])
    }

    /// Whether a fair tree with this cost, loss and balance would be kept.
    fn wants(&self, cost: u64, loss: Loss, balance: i64) -> bool {
        let (best, best_balance) = &self.best;
        loss < self.to_beat(cost)
            && (!self.wants_best_only || (loss, balance.abs(), cost) < (best.loss, *best_balance, best.cost))
    }

    /// Keeps a tree if it is fair and wanted. Returns its loss and balance.
    fn offer(&mut self, mut model: Model) -> (Loss, i64) {
        let problem = self.setting.problem;
        problem.label_unreached_branches(&mut model);
        let (balance, point) = (self.groups.balance(problem, &model), problem.score(model));
        let loss = point.loss;
        if balance.abs() <= self.limit && self.wants(point.cost, loss, balance) {
            self.best = (point.clone(), balance.abs());
            self.front.offer(point);
        }
        (loss, balance)
    }
}
