//! The prices at which the best tree changes: the convex hull of loss against balance.
//!
//! The price at which two neighbouring trees tie either finds one between them or shows that there is
//! none. Any price gives true bounds, so the search may stop early.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use paretree_model::{Limits, Loss, Model, Stopped};

use super::fair::{Fair, Kept};
use super::priced::{self, Priced};

/// The most prices that are tried for one limit on the balance, and for a range of them.
const PRICES: [usize; 2] = [9, 24];

/// The prices that were solved, and the trees on their fronts.
#[derive(Default)]
pub(super) struct Hull {
    pub(super) prices: Vec<Priced>,
    pub(super) trees: Vec<Model>,
}

impl Hull {
    /// The part of the hull that bounds these sizes of balance. Fair trees that turn up are kept.
    pub(super) fn find<K: Kept>(
        fair: &mut Fair<K>,
        limits: &Limits,
        wanted: RangeInclusive<i64>,
    ) -> Result<Self, Stopped> {
        let (problem, mut hull) = (fair.setting.problem, Self::default());
        let best = hull.solve(fair, 0, limits)?;
        let (sign, most) = (best.1.signum(), PRICES[usize::from(wanted.start() < wanted.end())]);
        let mut edges = VecDeque::from([[best, (problem.best_constant().loss, 0)]]);
        while let Some([outer, inner]) = edges.pop_front().filter(|_| hull.prices.len() < most) {
            if outer.1 * sign <= *wanted.start() || inner.1 * sign > *wanted.end() {
                continue;
            }
            let price = priced::tying_price(problem, fair.groups, [outer, inner]);
            if hull.prices.iter().all(|priced| priced.price != price) {
                let found = hull.solve(fair, price, limits)?;
                if (inner.1 * sign + 1..outer.1 * sign).contains(&(found.1 * sign)) {
                    edges.extend([[outer, found], [found, inner]]);
                } else if found.1 * sign <= inner.1 * sign {
                    edges.push_back([outer, found]);
                }
            }
        }
        Ok(hull)
    }

    /// The price that leaves the fewest trees to list, for those within a limit that lose less than `loss`.
    pub(super) fn tightest(&self, loss: Loss, limit: i64) -> &Priced {
        self.prices.iter().min_by_key(|priced| priced.gap(loss, limit)).expect("price 0 is always solved")
    }

    /// Returns the loss and balance of the best tree.
    fn solve<K: Kept>(
        &mut self,
        fair: &mut Fair<K>,
        price: i64,
        limits: &Limits,
    ) -> Result<(Loss, i64), Stopped> {
        let priced = Priced::solve(fair.setting, fair.groups, price, limits)?;
        let best = priced.front.models().fold((0, 0), |_, model| fair.offer(model.clone()));
        if !priced.front.is_complete() {
            return Err(Stopped);
        }
        self.trees.extend(priced.front.models().cloned());
        self.prices.push(priced);
        Ok(best)
    }
}
