//! Fronts under measures other than weighted errors.
//!
//! Weights and error costs need nothing here: they are the votes of the cells. Losses stay integers,
//! so a measure whose loss is a fraction or a real number counts it in *ticks*.

mod f1;
mod regression;
mod survival;

use paretree_model::{Budget, Class, Front, Label, Problem};

pub use self::regression::{DAMPING, Line, NORM, Regression, moments};
pub use self::survival::Survival;
pub use crate::search::tree::parity::{Groups, TradeOff};
use crate::search::tree::{self, parity};
use crate::{Engine, Options, Unsupported};

/// What to minimise, and against which cost.
#[derive(Clone, Copy, Debug)]
pub enum Measure<'a> {
    /// 1 − F1 for this label, which must be one of two. It takes every class and engine.
    F1(Label),
    /// 1 − the agreement of the worst leaf. Ties go to the tree with the fewest errors.
    LeafAccuracy,
    /// Weighted errors, where cost is summed over the tests that each sample passes through.
    TestCost,
    /// Weighted errors, among the trees whose [`Groups::disparity`] is at most this.
    Parity(&'a Groups, f64),
    /// Squared error. Leaves all get label 0; [`Regression::fit`] gives their answers.
    SquaredError(&'a Regression<'a>),
    /// Deviance. Leaves all get label 0; [`Survival::fit`] gives their answers.
    Survival(&'a Survival<'a>),
}

/// What every measure's search is given.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The cells and limits.
    pub problem: &'a Problem,
    /// How to explore. `max_loss` is in ticks.
    pub options: &'a Options,
    /// When to stop.
    pub budget: &'a Budget,
    /// Sees the front grow.
    pub watch: &'a (dyn Fn(&Front) + Sync),
}

impl Measure<'_> {
    /// The size of one unit of a front's loss, on the measure's own scale.
    pub fn tick(&self) -> f64 {
        match self {
            Self::F1(_) => 1.0 / f1::ONE as f64,
            Self::LeafAccuracy => 1.0 / tree::measure::leaf_accuracy::ONE,
            Self::TestCost | Self::Parity(..) => 1.0,
            Self::SquaredError(regression) => regression.tick(),
            Self::Survival(survival) => survival.tick(),
        }
    }

    /// The front, as far as the budget allows.
    ///
    /// # Errors
    /// If the measure does not take the class or the engine, or the weights are too large to count.
    pub fn explore(&self, setting: Setting) -> Result<Front, Unsupported> {
        if !matches!(self, Self::F1(_)) {
            setting.require_tree_search()?;
        }
        match *self {
            Self::F1(positive) => f1::front(positive, setting),
            Self::LeafAccuracy => {
                tree::measure::leaf_accuracy::front(setting).map(|front| setting.tidy(front))
            }
            Self::TestCost => tree::measure::accuracy::by_test_cost(setting).map(|front| setting.tidy(front)),
            Self::Parity(groups, limit) => parity::front(groups, limit, setting),
            Self::SquaredError(regression) => Ok(regression.front(setting)),
            Self::Survival(survival) => Ok(survival.front(setting)),
        }
    }
}

impl Setting<'_> {
    fn tidy(&self, mut front: Front) -> Front {
        for mut point in front.points().to_vec() {
            self.problem.label_unreached_branches(&mut point.model);
            front.settle(point);
        }
        front
    }

    pub(crate) fn require_tree_search(&self) -> Result<(), Unsupported> {
        if self.problem.limits.class == Class::Tree && self.options.engine != Engine::MaxSat {
            Ok(())
        } else {
            Err(Unsupported("this measure takes only trees, by the search engine".into()))
        }
    }
}
