//! The fair trees found so far.

use paretree_model::{Cost, Front, Loss, Model, Point};

use super::{Groups, priced};
use crate::Unsupported;
use crate::measures::Setting;

/// A front of trees: against cost, or against the size of their balance.
pub(super) trait Kept {
    fn wants(&self, cost: Cost, loss: Loss, balance: i64) -> bool;

    fn keep(&mut self, point: Point, balance: i64);

    fn models(&self) -> impl Iterator<Item = &Model>;
}

impl Kept for Front {
    fn wants(&self, cost: Cost, loss: Loss, _: i64) -> bool {
        loss < self.best(cost).loss
    }

    fn keep(&mut self, point: Point, _: i64) {
        self.offer(point);
    }

    fn models(&self) -> impl Iterator<Item = &Model> {
        self.points().iter().map(|point| &point.model)
    }
}

/// The trees whose balance is within a limit.
pub(super) struct Fair<'a, K> {
    pub(super) groups: &'a Groups,
    pub(super) limit: i64,
    pub(super) setting: Setting<'a>,
    pub(super) kept: K,
}

impl<'a, K: Kept> Fair<'a, K> {
    pub(super) fn new(
        groups: &'a Groups,
        limit: i64,
        setting: Setting<'a>,
        kept: K,
    ) -> Result<Self, Unsupported> {
        setting.require_tree_search()?;
        priced::check(setting.problem, groups)?;
        Ok(Self { groups, limit, setting, kept })
    }

    /// Whether a tree with this cost, loss and balance would be kept.
    pub(super) fn wants(&self, cost: Cost, loss: Loss, balance: i64) -> bool {
        balance.abs() <= self.limit
            && self.setting.options.max_loss.is_none_or(|max_loss| loss <= max_loss)
            && self.kept.wants(cost, loss, balance.abs())
    }

    /// Scores a tree, and keeps it if it is wanted. Returns its loss and balance.
    pub(super) fn offer(&mut self, model: Model) -> (Loss, i64) {
        let problem = self.setting.problem;
        let (balance, point) = (self.groups.balance(problem, &model), problem.score(model));
        let loss = point.loss;
        if self.wants(point.cost, loss, balance) {
            self.keep(point, balance);
        }
        (loss, balance)
    }

    /// Keeps a tree that is wanted.
    pub(super) fn keep(&mut self, mut point: Point, balance: i64) {
        let problem = self.setting.problem;
        problem.label_unreached_branches(&mut point.model);
        debug_assert!(problem.allows(&point.model) && problem.score(point.model.clone()) == point);
        debug_assert_eq!(self.groups.balance(problem, &point.model), balance);
        self.kept.keep(point, balance.abs());
    }
}
