//! Squared error, with a constant or a line over one column in each leaf.
//!
//! Columns are centred and rounded to integers whose squares add up to about 2^60, so that sums are
//! exact in any order. A leaf's loss follows from the sums of y, y², x, x² and xy. A row without x gets
//! the leaf's mean, so a column with gaps also needs the count and the sum of y where it has a value.

use paretree_model::Front;

use super::Setting;
use crate::search::space::{Block, Stats, one_block_at_a_time};
use crate::search::tree::measure::fitted::{self, Formula, TICKS};

/// The root of the sum of a rounded column's squares.
pub const NORM: f64 = (1u64 << 30) as f64;
/// This share of a column's whole spread is added to its spread in a leaf. It keeps a slope finite
/// where the column barely varies.
pub const DAMPING: f64 = 1.0 / (1u64 << 26) as f64;

/// Numbers to explain. All must be finite, but a regressor is NaN where it is missing.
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
                let products = values.iter().zip(&targets).map(|(x, y)| (x - centre) * (y - mean));
                let together: f64 = products.filter(|product| !product.is_nan()).sum();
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
        let has_gaps = |column: &Vec<f64>| column.iter().any(|value| value.is_nan());
        let formula = SquaredError { has_gaps: self.regressors.iter().map(has_gaps).collect() };
        let channels = 3 + formula.has_gaps.iter().map(|&has_gaps| width(has_gaps)).sum::<usize>();
        let columns = || regressors.iter().zip(self.regressors).zip(&formula.has_gaps);
        let stats = Stats::of_rows(self.cell_of_row, setting.problem.cells.len(), channels, |row| {
            let y = targets[row];
            let of_column = move |((rounded, column), &has_gaps): ((&Vec<i64>, &Vec<f64>), &bool)| {
                let (x, present) = (rounded[row], i64::from(!column[row].is_nan()));
                [x, x * x, x * y, present, present * y].into_iter().take(width(has_gaps))
            };
            [1, y, y * y].into_iter().chain(columns().flat_map(of_column))
        });
        fitted::front(formula, stats, setting)
    }
}

/// The mean, and the sum of squares around it, of the values that are not missing.
pub fn moments(values: &[f64]) -> (f64, f64) {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let first = present().next().unwrap_or(0.0);
    let mean = first + present().map(|value| value - first).sum::<f64>() / present().count().max(1) as f64;
    (mean, present().map(|value| (value - mean).powi(2)).sum())
}

/// The channels of one regressor.
#[inline(always)]
fn width(has_gaps: bool) -> usize {
    if has_gaps { 5 } else { 3 }
}

/// A missing value becomes 0.
fn rounded(values: &[f64]) -> Vec<i64> {
    let (mean, spread) = moments(values);
    let scale = if spread > 0.0 { NORM / spread.sqrt() } else { 0.0 };
    values.iter().map(|value| ((value - mean) * scale).round() as i64).collect()
}

struct SquaredError {
    /// For each regressor.
    has_gaps: Vec<bool>,
}

impl Formula for SquaredError {
    /// A row without x gets the line's value at the leaf's centre, which further rows can move its way.
    fn is_monotone(&self) -> bool {
        !self.has_gaps.contains(&true)
    }

    #[inline(always)]
    fn ticks(&self, sums: impl Fn(usize) -> Block<f64>) -> Block<f64> {
        let share = sums(0).map(|samples| 1.0 / samples.max(1.0));
        let mean = sums(1).times(share);
        let (mut explained, mut first) = (Block::splat(0.0), 3);
        for &has_gaps in &self.has_gaps {
            one_block_at_a_time();
            let (mut share, mut mean) = (share, mean);
            if has_gaps {
                share = sums(first + 3).map(|samples| 1.0 / samples.max(1.0));
                mean = sums(first + 4).times(share);
            }
            let x = sums(first);
            let spread = sums(first + 1).minus(x.times(x).times(share));
            let together = sums(first + 2).minus(x.times(mean));
            first += width(has_gaps);
            explained =
                explained.larger(together.zip(spread, |xy, xx| xy * xy / (xx + DAMPING * NORM * NORM)));
        }
        sums(2).minus(sums(1).times(mean)).minus(explained).map(|loss| loss * (TICKS / (NORM * NORM)))
    }
}
