//! Priced errors: `scale × loss + price × balance`, which add over cells like any weighted errors.

use paretree_model::{Cells, Cost, Front, Label, Loss, Problem, Stopped};

use super::{Fair, Groups};
use crate::{Board, Unsupported, search};

/// Any price gives true bounds, so the search for the best one may stop early.
const MAX_ROUNDS: usize = 8;
/// A price of this much weighs all the balance as heavily as all the errors.
const FINENESS: i128 = 64;

/// The problem at one price, with the floor taken out of every cell, and its front.
pub(super) struct Priced {
    pub(super) problem: Problem,
    pub(super) front: Front,
    scale: i64,
    price: i64,
    /// What was taken out.
    floor: i64,
}

pub(super) fn check(problem: &Problem, groups: &Groups) -> Result<(), Unsupported> {
    if problem.cells.labels() != 2 {
        Err(Unsupported("disparity needs two labels".into()))
    } else if total_weight(problem).max(FINENESS * i128::from(groups.whole)) > 1 << 48 {
        Err(Unsupported("there are too many samples, or too fine weights, to count disparity exactly".into()))
    } else {
        Ok(())
    }
}

fn total_weight(problem: &Problem) -> i128 {
    (0..problem.cells.len()).map(|cell| i128::from(problem.cells.weight(cell))).sum::<i128>().max(1)
}

impl Priced {
    /// Moves the price until the best tree's balance crosses the limit. Fair trees that turn up on
    /// the way are kept.
    pub(super) fn find(fair: &mut Fair) -> Result<Self, Stopped> {
        let weight = total_weight(fair.setting.problem);
        let scale = (FINENESS * i128::from(fair.groups.whole) / weight).max(1) as i64;
        let max_price = (16 * weight * i128::from(scale) / i128::from(fair.groups.whole)) as f64;
        let (mut priced, mut outside) = Self::solve(fair, scale, 0)?;
        let (sign, mut inside) = (outside.1.signum(), (fair.setting.problem.best_constant().loss, 0));
        for _ in 0..if outside.1.abs() > fair.limit { MAX_ROUNDS } else { 0 } {
            // The price at which the two trees tie.
            let slope = (inside.0 as f64 - outside.0 as f64) / (outside.1 - inside.1) as f64;
            let price = (slope * scale as f64).clamp(-max_price, max_price).round() as i64;
            if price == priced.price {
                break;
            }
            let found;
            (priced, found) = Self::solve(fair, scale, price)?;
            *(if found.1 * sign > fair.limit { &mut outside } else { &mut inside }) = found;
        }
        Ok(priced)
    }

    /// Also returns the loss and balance of the best tree.
    fn solve(fair: &mut Fair, scale: i64, price: i64) -> Result<(Self, (Loss, i64)), Stopped> {
        fair.setting.budget.check()?;
        let old = fair.setting.problem;
        let (mut cells, mut floor) = (Cells::new(2), 0);
        for (cell, balance) in fair.groups.balances.iter().enumerate() {
            let [zero, one] = [0, 1].map(|label| scale * old.cells.loss(cell, Label(label)) as i64);
            let one = one + price * balance;
            floor += zero.min(one);
            cells.push(
                old.cells.samples(cell),
                zero.abs_diff(one),
                &[(Label(u32::from(one < zero)), zero.abs_diff(one))],
            );
        }
        let problem = Problem::new(old.features().to_vec(), cells, old.limits.clone());
        let board = Board::new(&problem, None, &|_| ());
        search::solve(&board, fair.setting.options, fair.setting.budget).map_err(|_| Stopped)?;
        let front = board.front();
        let best = front.points().iter().fold((0, 0), |_, point| fair.offer(point.model.clone()));
        let priced = Self { problem, front, scale, price, floor };
        if !priced.front.is_complete() {
            return Err(Stopped);
        }
        fair.prove(&priced, 0);
        Ok((priced, best))
    }

    /// No fair tree of at most this cost has a lower loss.
    pub(super) fn lower_bound(&self, cost: Cost, limit: i64) -> Loss {
        let scaled = self.front.lower_bound(cost) as i64 + self.floor - self.price.abs() * limit;
        (scaled.max(0) as Loss).div_ceil(self.scale as Loss)
    }

    /// Every fair tree whose loss is below `loss` has priced errors below this.
    pub(super) fn ceiling(&self, loss: Loss, limit: i64) -> i64 {
        if loss == 0 {
            0
        } else {
            (self.scale * (loss as i64 - 1) + self.price.abs() * limit - self.floor + 1).max(0)
        }
    }

    /// What undoes the pricing.
    pub(super) fn unprice(&self) -> impl Fn(i64, i64) -> Loss + use<> {
        let Self { scale, price, floor, .. } = *self;
        move |priced, balance| ((priced + floor - price * balance) / scale) as Loss
    }
}
