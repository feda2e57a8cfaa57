//! Priced errors: `scale × loss + price × balance`, which add over cells like any weighted errors.

use paretree_model::{Cells, Cost, Front, Label, Limits, Loss, Problem, Stopped};

use super::Groups;
use crate::measures::Setting;
use crate::{Board, Unsupported, search};

/// A price of this much weighs all the balance as heavily as all the errors.
const FINENESS: i128 = 64;

/// One price, with the front of its problem. The floor is taken out of every cell.
pub(super) struct Priced {
    pub(super) front: Front,
    pub(super) price: i64,
    scale: i64,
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

fn scale(problem: &Problem, groups: &Groups) -> i64 {
    (FINENESS * i128::from(groups.whole) / total_weight(problem)).max(1) as i64
}

/// The price at which two trees tie, given the loss and balance of each.
pub(super) fn tying_price(problem: &Problem, groups: &Groups, [first, second]: [(Loss, i64); 2]) -> i64 {
    let scale = scale(problem, groups);
    let highest = (16 * total_weight(problem) * i128::from(scale) / i128::from(groups.whole)) as f64;
    let slope = (second.0 as f64 - first.0 as f64) / (first.1 - second.1) as f64;
    (slope * scale as f64).clamp(-highest, highest).round() as i64
}

/// The problem at a price and within other limits, and the floor that was taken out of it.
pub(super) fn problem(old: &Problem, groups: &Groups, price: i64, limits: &Limits) -> (Problem, i64) {
    let (scale, mut cells, mut floor) = (scale(old, groups), Cells::new(2), 0);
    for (cell, balance) in groups.balances.iter().enumerate() {
        let [zero, one] = [0, 1].map(|label| scale * old.cells.loss(cell, Label(label)) as i64);
        let one = one + price * balance;
        floor += zero.min(one);
        let margin = zero.abs_diff(one);
        cells.push(old.cells.samples(cell), margin, &[(Label(u32::from(one < zero)), margin)]);
    }
    (Problem::new(old.features().to_vec(), cells, limits.clone()), floor)
}

impl Priced {
    /// The front is complete unless the budget ends.
    pub(super) fn solve(
        setting: Setting,
        groups: &Groups,
        price: i64,
        limits: &Limits,
    ) -> Result<Self, Stopped> {
        setting.budget.check()?;
        let (problem, floor) = problem(setting.problem, groups, price, limits);
        let board = Board::new(&problem, None, &|_| ());
        search::solve(&board, setting.options, setting.budget).map_err(|_| Stopped)?;
        Ok(Self { front: board.front(), price, scale: scale(setting.problem, groups), floor })
    }

    /// How far the [`Self::ceiling`] for a loss lies above the best tree.
    pub(super) fn gap(&self, loss: Loss, limit: i64) -> i64 {
        self.ceiling(loss, limit) - self.front.lower_bound(Cost::MAX) as i64
    }

    /// The ceiling that admits trees up to `band` errors worse than the best.
    pub(super) fn band(&self, band: Loss) -> i64 {
        (self.front.lower_bound(Cost::MAX) as i64)
            .saturating_add_unsigned(band.saturating_mul(self.scale as Loss))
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
