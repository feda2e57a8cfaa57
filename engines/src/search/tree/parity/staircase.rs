//! The undominated trees by loss and balance. Of two that tie in both, the cheaper stays.

use paretree_model::{Cost, Loss, Model, Point};

use super::fair::Kept;

pub(super) struct Step {
    pub(super) point: Point,
    /// The size of the tree's balance.
    pub(super) balance: i64,
}

/// By rising balance, from 0, and so by falling loss.
pub(super) struct Staircase(Vec<Step>);

impl Staircase {
    pub(super) fn new(constant: Point) -> Self {
        Self(vec![Step { point: constant, balance: 0 }])
    }

    /// Each step within the limit, from the top, with the highest balance at which it is the best.
    pub(super) fn down_from(&self, limit: i64) -> impl Iterator<Item = (&Step, i64)> {
        let within = &self.0[..self.0.partition_point(|step| step.balance <= limit)];
        within.iter().rev().scan(limit, |end, step| Some((step, std::mem::replace(end, step.balance - 1))))
    }

    pub(super) fn into_steps(self) -> Vec<Step> {
        self.0
    }
}

impl Kept for Staircase {
    fn wants(&self, cost: Cost, loss: Loss, balance: i64) -> bool {
        let best = &self.0[self.0.partition_point(|step| step.balance <= balance) - 1];
        (loss, balance, cost) < (best.point.loss, best.balance, best.point.cost)
    }

    fn keep(&mut self, point: Point, balance: i64) {
        let first = self.0.partition_point(|step| step.balance < balance);
        let beaten = self.0[first..].partition_point(|step| step.point.loss >= point.loss);
        self.0.splice(first..first + beaten, [Step { point, balance }]);
    }

    fn models(&self) -> impl Iterator<Item = &Model> {
        self.0.iter().map(|step| &step.point.model)
    }
}
