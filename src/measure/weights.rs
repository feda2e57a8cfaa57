//! Weighted errors: sample weights, label weights, balanced accuracy and a matrix of costs.
//!
//! Answering a sample loses its weight × its label's weight × the cost of that answer for its label.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{Cells, Label, Loss};

use super::fraction::{READINGS, in_proportion, integers};
use super::rounding;
use crate::report::{Measure, Scoring};
use crate::table::{Samples, Table, quoted};
use crate::{Error, Result};

/// The engines count exactly up to this total.
const MOST: u128 = 1 << 57;

/// The three factors of each loss.
#[derive(Clone, Debug)]
pub(super) struct Prices<T = f64> {
    pub of_row: Vec<T>,
    of_label: Vec<T>,
    /// For each label, the cost of each answer; none if only `of_error` applies.
    of_answer: Vec<Vec<T>>,
    of_error: T,
}

/// The weight of each row.
pub(super) fn read(table: &Table, column: Option<&String>) -> Result<Vec<f64>> {
    let Some(column) = column else { return Ok(vec![1.0; table.rows]) };
    let weights = super::numbers(table, column)?.iter().collect_vec();
    let fault = match weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0)) {
        Some(row) if weights[row].is_nan() => format!("row {} has no weight", row + 1),
        Some(row) => format!("row {} has the weight {}, but weights go from 0 up", row + 1, weights[row]),
        None if weights.iter().all(|&weight| weight == 0.0) => "every weight is 0".into(),
        None => return Ok(weights),
    };
    Err(Error::Input(format!("column {}: {fault}", quoted(column))))
}

impl<T: Copy + Default + PartialOrd + std::ops::AddAssign> Prices<T> {
    fn cost(&self, label: usize, answer: usize) -> T {
        let usual = if label == answer { T::default() } else { self.of_error };
        self.of_answer[label].get(answer).copied().unwrap_or(usual)
    }

    fn worst(&self, label: usize) -> T {
        self.of_answer[label]
            .iter()
            .copied()
            .reduce(|a, b| if b > a { b } else { a })
            .unwrap_or(self.of_error)
    }

    /// The weight of the rows with each label.
    fn totals(&self, samples: &Samples) -> Vec<T> {
        let mut totals = vec![T::default(); samples.labels.names.len()];
        self.of_row
            .iter()
            .zip(&samples.labels.codes)
            .for_each(|(&weight, &code)| totals[code as usize] += weight);
        totals
    }

    /// `ticks` gives the loss of a row with its label, at a cost.
    fn cells(
        &self,
        samples: &Samples,
        cell_of_row: &[u32],
        ticks: impl Fn(usize, usize, T) -> Loss,
    ) -> Cells {
        let codes = &samples.labels.codes;
        let rows =
            (0..codes.len()).sorted_unstable_by_key(|&row| (cell_of_row[row], codes[row])).collect_vec();
        let mut cells = Cells::new(samples.labels.names.len());
        for cell in rows.chunk_by(|&a, &b| cell_of_row[a] == cell_of_row[b]) {
            let (mut whole, mut votes) = (0, BTreeMap::new());
            for alike in cell.chunk_by(|&a, &b| codes[a] == codes[b]) {
                let label = codes[alike[0]] as usize;
                let lost = |cost| alike.iter().map(|&row| ticks(row, label, cost)).sum::<Loss>();
                let (worst, listed) = (lost(self.worst(label)), self.of_answer[label].len());
                whole += worst;
                for answer in if listed == 0 { label..label + 1 } else { 0..listed } {
                    *votes.entry(Label::new(answer)).or_insert(0) += worst - lost(self.cost(label, answer));
                }
            }
            cells.push(cell.len() as u64, whole, &Vec::from_iter(votes));
        }
        cells
    }
}

impl Prices {
    pub fn new(measure: Measure, scoring: &Scoring, samples: &Samples) -> Result<Self> {
        let names = &samples.labels.names;
        let costs = |row: &BTreeMap<String, f64>| {
            names.iter().map(|name| row.get(name).copied().unwrap_or(0.0)).collect()
        };
        let mut prices = Self {
            of_row: read(&samples.inputs, scoring.weights.as_ref())?,
            of_label: names
                .iter()
                .map(|name| scoring.label_weights.get(name).copied().unwrap_or(1.0))
                .collect(),
            of_answer: names
                .iter()
                .map(|name| scoring.error_costs.get(name).map_or_else(Vec::new, costs))
                .collect(),
            of_error: 1.0,
        };
        if measure == Measure::BalancedAccuracy {
            let totals = prices.totals(samples);
            let present = totals.iter().filter(|&&total| total > 0.0).count() as f64;
            prices.of_label =
                totals.iter().map(|&total| if total > 0.0 { 1.0 / (present * total) } else { 0.0 }).collect();
        }
        Ok(prices)
    }

    /// The loss of the worst answer for every sample.
    pub fn whole(&self, samples: &Samples) -> f64 {
        let totals = self.totals(samples).into_iter().enumerate();
        totals.map(|(label, total)| total * self.of_label[label] * self.worst(label)).sum()
    }

    pub fn loss(&self, samples: &Samples, answers: &[u32]) -> f64 {
        let mut lost = vec![0.0; self.of_label.len()];
        for ((weight, &label), &answer) in self.of_row.iter().zip(&samples.labels.codes).zip(answers) {
            lost[label as usize] += weight * self.cost(label as usize, answer as usize);
        }
        lost.iter().zip(&self.of_label).map(|(lost, weight)| lost * weight).sum()
    }

    /// Cells whose integer losses are in exact proportion to these, if such integers fit.
    pub fn exact_cells(&self, measure: Measure, samples: &Samples, cell_of_row: &[u32]) -> Option<Cells> {
        let is_balanced = measure == Measure::BalancedAccuracy;
        let exact = READINGS.into_iter().find_map(|digits| self.exact(digits, is_balanced, samples))?;
        let ticks =
            |row: usize, label: usize, cost| (exact.of_row[row] * exact.of_label[label] * cost) as Loss;
        Some(exact.cells(samples, cell_of_row, ticks))
    }

    /// Cells with each sample's losses rounded down, unless that would lose a sample.
    pub fn rounded_cells(&self, samples: &Samples, cell_of_row: &[u32]) -> Result<Cells> {
        let whole = self.whole(samples);
        let ticks = |row: usize, label: usize, cost| {
            self.of_row[row] * self.of_label[label] * cost / whole * rounding::WHOLE
        };
        let least_cost = |costs: &Vec<f64>| {
            costs.iter().copied().filter(|&cost| cost > 0.0).reduce(f64::min).unwrap_or(self.of_error)
        };
        let least_costs = self.of_answer.iter().map(least_cost).collect_vec();
        let is_lost = |&(row, &label): &(usize, &u32)| {
            let label = label as usize;
            let counts = self.of_row[row] > 0.0 && self.of_label[label] > 0.0;
            counts && !(rounding::LIGHTEST..f64::INFINITY).contains(&ticks(row, label, least_costs[label]))
        };
        match samples.labels.codes.iter().enumerate().find(is_lost) {
            Some((row, _)) => Err(Error::Input(format!(
                "the weights differ too much in size: an error in row {} counts for less than {:.0e} of all errors. \
                 Set the least weights to 0, or raise them",
                row + 1,
                rounding::LIGHTEST / rounding::WHOLE
            ))),
            None => Ok(self.cells(samples, cell_of_row, |row, label, cost| ticks(row, label, cost) as Loss)),
        }
    }

    fn exact(&self, digits: usize, is_balanced: bool, samples: &Samples) -> Option<Prices<u128>> {
        let costs = self.of_answer.iter().flatten().copied().chain([self.of_error]).collect_vec();
        let mut costs = integers(&costs, digits)?.into_iter();
        let mut exact = Prices {
            of_row: integers(&self.of_row, digits)
                .filter(|weights| weights.iter().all(|&weight| weight <= MOST))?,
            of_label: Vec::new(),
            of_answer: self.of_answer.iter().map(|row| costs.by_ref().take(row.len()).collect()).collect(),
            of_error: costs.next()?,
        };
        let totals = exact.totals(samples);
        exact.of_label = if is_balanced {
            in_proportion(&totals.iter().map(|&total| (u128::from(total > 0), total.max(1))).collect_vec())?
        } else {
            integers(&self.of_label, digits)?
        };
        let whole = totals.iter().enumerate().try_fold(0u128, |sum, (label, total)| {
            sum.checked_add(total.checked_mul(exact.of_label[label])?.checked_mul(exact.worst(label))?)
        })?;
        (whole <= MOST).then_some(exact)
    }
}
