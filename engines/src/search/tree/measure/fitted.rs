//! Measures whose leaves are fitted to numbers, with a loss that is a real number.
//!
//! Each leaf's loss is rounded up to whole ticks. Sums are then exact, a perfect leaf loses 0, and a
//! test that gains nothing never seems to gain.

use paretree_model::{Front, Label, Problem};

use super::{Bounds, Measure};
use crate::measures::Setting;
use crate::search::space::{Block, CellSet, Lane, Stats};

/// About the number of ticks that the constant model loses.
pub(crate) const TICKS: f64 = (1u64 << 34) as f64;
/// This much of a tick is taken for the error of floating-point arithmetic.
const NOISE: f64 = 1.0 / 128.0;

/// The loss of the best fit to a leaf. It is a sum over samples of losses that are never negative.
pub(crate) trait Formula: Sync {
    /// The loss in each lane, in ticks. Channel 0 counts samples.
    fn ticks(&self, sums: impl Fn(usize) -> Block<f64>) -> Block<f64>;

    /// Whether more samples never lower a leaf's loss.
    fn is_monotone(&self) -> bool {
        true
    }
}

pub(crate) fn front(formula: impl Formula, stats: Stats, setting: Setting) -> Front {
    let cells = &setting.problem.cells;
    let weights = Stats::new(cells.len(), 1, |cell| [(0, cells.samples(cell) as i64)]);
    let min_leaf = setting.problem.limits.min_leaf.min(cells.total_samples()) as f64;
    super::front_by(&Fitted { formula, stats, weights, min_leaf }, setting)
}

/// A leaf's gain is its loss, negated.
struct Fitted<F> {
    formula: F,
    stats: Stats,
    weights: Stats,
    min_leaf: f64,
}

impl<F: Formula> Measure for Fitted<F> {
    type Stat = i64;
    type Gain = f64;

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        if self.min_leaf > 1.0 || !self.formula.is_monotone() { Bounds::None } else { Bounds::Monotone }
    }

    fn stats(&self) -> &Stats {
        &self.stats
    }

    fn weights(&self) -> &Stats {
        &self.weights
    }

    #[inline(always)]
    fn gain(&self, sums: impl Fn(usize) -> Block<i64>) -> Block<f64> {
        let ticks = self.formula.ticks(
            #[inline(always)]
            |channel| sums(channel).map(|sum| sum as f64),
        );
        ticks.zip(
            sums(0),
            #[inline(always)]
            |ticks, samples| {
                let gain = -(ticks - NOISE).ceil().larger(0.0);
                if (samples > 0) & ((samples as f64) < self.min_leaf) { f64::VERY_LOW } else { gain }
            },
        )
    }

    #[inline(always)]
    fn loss(&self, _: i64, gain: f64) -> Option<i64> {
        (gain > f64::VERY_LOW).then_some(-gain as i64)
    }

    fn label(&self, _: &Problem, _: &CellSet) -> Label {
        Label(0)
    }
}
