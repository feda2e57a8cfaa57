//! Squared error, with a constant or a line over one column in each leaf.

use paretree_engines::measures::{DAMPING, NORM, Regression, moments};

use crate::Result;
use crate::report::{Fit, Trend};
use crate::spec::{Config, Leaves};
use crate::table::{Table, Values};

/// The engine rounds a column to this share of its norm.
const GRAIN: f64 = 1.0 / NORM;

/// The columns that a leaf's line may use.
#[derive(Clone, Debug, Default)]
pub(super) struct Regressors {
    names: Vec<String>,
    pub columns: Vec<Vec<f64>>,
    /// For each column, the sum of squares around its mean.
    spreads: Vec<f64>,
}

impl Regressors {
    /// For linear leaves, the numeric columns that vary.
    pub fn new(config: &Config, table: &Table) -> Self {
        let mut regressors = Self::default();
        let is_offered = |name: &String| {
            config.measure.leaves == Some(Leaves::Linear)
                && !config.predicates.ignore.contains(name)
                && config.reading.only.as_ref().is_none_or(|only| only.contains(name))
        };
        for column in table.columns.iter().filter(|column| is_offered(&column.name)) {
            let Values::Numbers(numbers) = &column.values else { continue };
            let values: Vec<_> = numbers.iter().collect();
            let (_, spread) = moments(&values);
            if spread.is_normal() {
                regressors.names.push(column.name.clone());
                regressors.columns.push(values);
                regressors.spreads.push(spread);
            }
        }
        regressors
    }

    /// The fit of each leaf, and how far their loss may be from the engine's by its rounding and damping.
    pub fn fit(&self, targets: &[f64], leaves: &[Vec<usize>], table: &Table) -> Result<(Vec<Fit>, f64)> {
        let ((_, whole), mut fits) = (moments(targets), Vec::new());
        let mut slack = GRAIN * (targets.len() as f64).sqrt() * whole;
        let lines = Regression { cell_of_row: &[], targets, regressors: &self.columns }.fit(leaves);
        for (line, rows) in lines.into_iter().zip(leaves) {
            let trend = line.trend.map(|(index, centre, slope)| {
                let reach = slope.abs() * self.spreads[index].sqrt();
                slack += DAMPING * reach * reach + GRAIN * reach * (rows.len() as f64 * whole).sqrt();
                Trend { column: self.names[index].clone(), centre, slope }
            });
            // Far from 0, a float holds the answer itself only so finely.
            let offset =
                line.mean.abs() + line.trend.map_or(0.0, |(_, centre, slope)| (centre * slope).abs());
            let blur = 2.0 * f64::EPSILON * offset * (rows.len() as f64).sqrt();
            slack += blur * (2.0 * whole.sqrt() + blur);
            let fit = Fit { value: line.mean, trend, ..Fit::default() };
            let squares: f64 = {
                let answer = fit.on(table)?;
                rows.iter().map(|&row| (targets[row] - answer(row)).powi(2)).sum()
            };
            fits.push(Fit { error: (!rows.is_empty()).then(|| (squares / rows.len() as f64).sqrt()), ..fit });
        }
        Ok((fits, slack))
    }
}

pub(super) fn loss(targets: &[f64], answers: &[f64]) -> f64 {
    targets.iter().zip(answers).map(|(target, answer)| (target - answer).powi(2)).sum()
}
