//! Every model that a run might have returned, whatever its samples.

use paretree_model::{Class, Cost, Limits, Model};
use statrs::function::factorial::ln_binomial;

use super::count::{Tests, ln_models, ln_sum};

/// The models of all a run's classes, fixed before any label is seen.
#[derive(Clone, Debug)]
pub struct Universe {
    tests: Vec<Tests>,
    classes: Vec<Limits>,
    /// An upper bound on the number of cells that inputs can fall into.
    cells: f64,
    /// The share of inputs on which a test may differ from the counted test that stands for it.
    bracket: f64,
}

impl Universe {
    /// The models over predicates that the samples had no part in choosing.
    pub fn new(mut tests: Vec<Tests>, cells: f64, classes: &[Limits]) -> Self {
        tests.sort_by_key(|tests| (tests.arity, tests.cost));
        tests.dedup_by(|next, kept| {
            let alike = (next.arity, next.cost) == (kept.arity, kept.cost);
            kept.count += if alike { next.count } else { 0.0 };
            alike
        });
        Self { tests, classes: classes.to_vec(), cells, bracket: 0.0 }
    }

    /// These models, and those that also use any threshold or category of some columns.
    ///
    /// Like the growth function, this counts the tests that `grid` inputs can tell apart, but on the true
    /// distribution: a column splits into `grid + 1` ranges and `2 grid + 1` groups of categories, so that
    /// any test differs from a counted one only on a fixed set of at most `1 / grid` of the inputs. With
    /// missing values on either side of a threshold, and a test for them, a column has `4 grid + 4` tests.
    pub fn with_any_cut(mut self, columns: usize, grid: u64) -> Self {
        self.tests.push(Tests {
            count: columns.max(1) as f64 * (4.0 * grid as f64 + 4.0),
            arity: 2,
            cost: 1,
        });
        Self { bracket: 1.0 / grid as f64, ..Self::new(self.tests, f64::INFINITY, &self.classes) }
    }

    /// ln |E|, for a black box with this many labels.
    pub fn ln_size(&self, labels: usize) -> f64 {
        self.capped(ln_sum(self.classes.iter().map(|limits| self.ln_class(limits, labels))), labels)
    }

    /// The most tests in one model.
    fn max_size(&self) -> u32 {
        self.classes.iter().map(|limits| limits.max_size).max().unwrap_or(0)
    }

    /// Whether the samples chose the cuts.
    pub(super) fn is_infinite(&self) -> bool {
        self.bracket > 0.0
    }

    /// Whether the best model of each cost is the same whatever the samples. It is not when they choose
    /// the cuts, or decide which trees have leaves that are large enough.
    pub(super) fn has_fixed_rivals(&self) -> bool {
        !self.is_infinite()
            && self.classes.iter().all(|limits| limits.class != Class::Tree || limits.min_leaf <= 1)
    }

    /// How far a model's error may lie from that of the counted model that stands for it.
    pub(super) fn slack(&self) -> f64 {
        self.bracket * f64::from(self.max_size())
    }

    /// The logarithm of a number of models among which the best of every cost bound is sure to be.
    pub(super) fn ln_rivals(&self, labels: usize) -> f64 {
        if !self.has_fixed_rivals() {
            return self.ln_size(labels);
        }
        let dearest = self.tests.iter().map(|tests| tests.cost).max().unwrap_or(0);
        let costs = |limits: &Limits| {
            let (size, kinds) = (u64::from(limits.max_size), self.tests.len() as u64);
            let most = dearest.saturating_mul(size).min(limits.max_cost.unwrap_or(Cost::MAX));
            (most as f64).ln_1p().min(ln_binomial(size + kinds, kinds))
        };
        ln_sum(self.classes.iter().map(costs))
    }

    /// −ln of a model's part of the failure probability. Each class and size gets an equal part, which its
    /// models share, so that the parts of all models add up to at most 1 and small models pay little.
    pub(super) fn surprise(&self, model: &Model, labels: usize) -> f64 {
        let class = self.classes.iter().find(|limits| limits.class == model.class());
        let smaller = |limits: &Limits| Limits { max_size: model.size(), ..limits.clone() };
        let groups: f64 = self.classes.iter().map(|limits| f64::from(limits.max_size) + 1.0).sum();
        groups.ln()
            + class
                .map_or(f64::INFINITY, |limits| self.capped(self.ln_class(&smaller(limits), labels), labels))
    }

    fn ln_class(&self, limits: &Limits, labels: usize) -> f64 {
        ln_models(&self.tests, labels.max(2), limits)
    }

    /// A model is a function from cells to labels. Rivals that depend on the samples are told apart by
    /// their shape, so the cap is not for them.
    fn capped(&self, ln_count: f64, labels: usize) -> f64 {
        if self.has_fixed_rivals() {
            ln_count.min(self.cells * (labels.max(2) as f64).ln())
        } else {
            ln_count
        }
    }
}
