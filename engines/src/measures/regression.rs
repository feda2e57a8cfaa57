//! Squared error, with a constant or a line over one column in each leaf.
//!
//! Columns are centred and rounded to integers whose squares add up to about 2^60, so that sums are
//! exact in any order. A leaf's loss follows from the sums of y, y², x, x² and xy.

use paretree_model::Front;

use super::Setting;
use crate::search::space::{Block, Stats, one_block_at_a_time};
use crate::search::tree::measure::fitted::{self, Formula, TICKS};

/// The root of the sum of a rounded column's squares.
const NORM: f64 = (1u64 << 30) as f64;
/// This share of a column's whole spread is added to its spread in a leaf. It keeps a slope finite
/// where the column barely varies.
const DAMPING: f64 = 1.0 / (1u64 << 26) as f64;

/// Numbers to explain. All must be finite.
#[derive(Clone, Copy, Debug)]
pub struct Regression<'a> {
    /// The cell of each row.
    pub cell_of_row: &'a [u32],
    /// The black box's answer for each row.
    pub targets: &'a [f64],
    /// The columns that a leaf's line may use, by row. With none, leaves are constant.
    pub regressors: &'a [Vec<f64>],
}

/// The answer of a leaf: `mean + slope × (x − centre)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// The mean of its targets.
    pub mean: f64,
    /// A position among the regressors, its mean in the leaf, and the slope; none if no line helps.
    pub trend: Option<(usize, f64, f64)>,
}

impl Regression<'_> {
    /// The best answer for each leaf, given its rows. An empty leaf gets the mean of all rows.
    pub fn fit(&self, leaves: &[Vec<usize>]) -> Vec<Line> {
        let dampings: Vec<_> = self.regressors.iter().map(|column| DAMPING * moments(column).1).collect();
        let line = |rows: &Vec<usize>| {
            let of = |column: &[f64]| rows.iter().map(|&row| column[row]).collect::<Vec<_>>();
            let targets = of(self.targets);
            let (mean, spread) = moments(if rows.is_empty() { self.targets } else { &targets });
            let (mut most, mut trend) = (spread / TICKS, None);
            for (index, column) in self.regressors.iter().enumerate().filter(|_| !rows.is_empty()) {
                let values = of(column);
                let (centre, spread) = moments(&values);
                let together: f64 = values.iter().zip(&targets).map(|(x, y)| (x - centre) * (y - mean)).sum();
                let slope = together / (spread + dampings[index]);
                if slope * together > most {
                    (most, trend) = (slope * together, Some((index, centre, slope)));
                }
            }
            Line { mean, trend }
        };
        leaves.iter().map(line).collect()
    }

    pub(super) fn tick(&self) -> f64 {
        moments(self.targets).1 / TICKS
    }

    pub(super) fn front(&self, setting: Setting) -> Front {
        let targets = rounded(self.targets);
        let regressors: Vec<_> = self.regressors.iter().map(|column| rounded(column)).collect();
        let stats =
            Stats::of_rows(self.cell_of_row, setting.problem.cells.len(), 3 + 3 * regressors.len(), |row| {
                let y = targets[row];
                [1, y, y * y]
                    .into_iter()
                    .chain(regressors.iter().flat_map(move |x| [x[row], x[row] * x[row], x[row] * y]))
            });
        fitted::front(SquaredError { regressors: regressors.len() }, stats, setting)
    }
}

/// The mean, and the sum of squares around it.
fn moments(values: &[f64]) -> (f64, f64) {
    let first = values.first().copied().unwrap_or(0.0);
    let mean = first + values.iter().map(|value| value - first).sum::<f64>() / values.len().max(1) as f64;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum())
}

fn rounded(values: &[f64]) -> Vec<i64> {
    let (mean, spread) = moments(values);
    let scale = if spread > 0.0 { NORM / spread.sqrt() } else { 0.0 };
    values.iter().map(|value| ((value - mean) * scale).round() as i64).collect()
}

struct SquaredError {
    regressors: usize,
}

impl Formula for SquaredError {
    #[inline(always)]
    fn ticks(&self, sums: impl Fn(usize) -> Block<f64>) -> Block<f64> {
        let share = sums(0).map(|samples| 1.0 / samples.max(1.0));
        let mean = sums(1).times(share);
        let mut explained = Block::splat(0.0);
        for first in (1..=self.regressors).map(|regressor| 3 * regressor) {
            one_block_at_a_time();
            let x = sums(first);
            let spread = sums(first + 1).minus(x.times(x).times(share));
            let together = sums(first + 2).minus(x.times(mean));
            explained =
                explained.larger(together.zip(spread, |xy, xx| xy * xy / (xx + DAMPING * NORM * NORM)));
        }
        sums(2).minus(sums(1).times(mean)).minus(explained).map(|loss| loss * (TICKS / (NORM * NORM)))
    }
}
