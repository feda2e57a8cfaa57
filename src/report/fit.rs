//! The answers of leaves that give numbers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Branches, Point};
use crate::table::{Numbers, Table};
use crate::{Error, Result};

/// The answer of a leaf of a regression or survival tree. The leaf's label is its rounded wording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fit {
    /// The mean of its samples' numbers, or their hazard as a multiple of that of all samples.
    pub value: f64,
    /// What a linear leaf adds to the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trend: Option<Trend>,
    /// Regression: the root of the mean squared error on its samples.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    /// Survival: its curve.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survival: Option<Curve>,
}

/// `slope × (column − centre)`, or nothing where the column has no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trend {
    /// A numeric column.
    pub column: String,
    /// Its mean in the leaf.
    pub centre: f64,
    /// The change in the answer for each unit of it.
    pub slope: f64,
}

/// How the samples of a leaf survive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Curve {
    /// The events among its samples.
    pub events: u64,
    /// The first time at which the chance to have survived is at most a half, if there is one.
    pub median: Option<f64>,
    /// Pairs of a time and the chance to survive past it, at up to 100 of the events' times.
    pub curve: Vec<(f64, f64)>,
}

impl Fit {
    /// The answer for a row of a table, as a function of the row's position.
    pub(crate) fn on<'a>(&'a self, table: &'a Table) -> Result<impl Fn(usize) -> f64 + 'a> {
        let line: Option<(&Trend, &Numbers)> = match &self.trend {
            Some(trend) => Some((trend, crate::measure::numbers(table, &trend.column)?)),
            None => None,
        };
        Ok(move |row| match line {
            Some((trend, x)) if !x.get(row).is_nan() => {
                self.value + trend.slope * (x.get(row) - trend.centre)
            }
            _ => self.value,
        })
    }
}

impl Point {
    /// The fit behind one of its model's labels, if the model answers with numbers.
    pub fn fit(&self, label: &str) -> Option<&Fit> {
        self.leaves.iter().find(|leaf| leaf.label == label)?.fit.as_ref()
    }

    /// Whether its model has no test, and answers with a line in place of a constant.
    pub(crate) fn is_one_line(&self) -> bool {
        self.size == 0
            && self.leaves.iter().any(|leaf| leaf.fit.as_ref().is_some_and(|fit| fit.trend.is_some()))
    }

    /// The answer of a regression tree, or the hazard ratio of a survival tree, for each row of a table.
    pub fn numbers(&self, branches: &Branches, table: &Table) -> Result<Vec<f64>> {
        let mut numbers = vec![0.0; table.rows];
        for (leaf, rows) in self.leaves.iter().zip(&branches.apply(&self.model).leaves) {
            let fit =
                leaf.fit.as_ref().ok_or_else(|| Error::Input("this model answers with labels".into()))?;
            let answer = fit.on(table)?;
            rows.iter().for_each(|row| numbers[row] = answer(row));
        }
        Ok(numbers)
    }
}
