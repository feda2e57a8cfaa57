//! Scores a report's models on samples that they have not seen.

use paretree_model::{Class, Cost};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::apply::Branches;
use super::score::{Truth, errors};
use super::{Loss, Point, Report, Role};
use crate::measure::{Judge, against_rest};
use crate::pac::{Interval, exact_interval};
use crate::table::{Samples, Texts, label_key};
use crate::{Error, Result};

/// How a report's models do on new samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The number of new samples.
    pub samples: u64,
    /// The chance that one given interval misses the truth.
    pub delta: f64,
    /// A score for each point, class by class.
    pub points: Vec<Score>,
    /// The new samples' labels that the report does not know. They count as errors.
    pub unknown_labels: Vec<String>,
}

/// How one model does on new samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    /// Its class.
    pub class: Class,
    /// Its cost.
    pub cost: Cost,
    /// The new samples on which it differs from the black box.
    pub errors: u64,
    /// Its correctness on them.
    pub correctness: f64,
    /// The exact binomial interval for its true correctness, if that is plain accuracy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// Its correctness in the report.
    pub reported: f64,
    /// Whether the two differ by more than the chance of both draws explains; false with no `interval`.
    pub changed: bool,
    /// Its disparity on them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disparity: Option<f64>,
    /// The mean cost of the tests that they meet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_cost: Option<f64>,
    /// Why it is in the report.
    #[serde(skip_serializing_if = "Role::is_front")]
    pub role: Role,
}

impl Evaluation {
    /// The evaluation as JSON, in which `changed` is null where no test was made.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!(self);
        for (at, _) in self.points.iter().enumerate().filter(|(_, score)| score.interval.is_none()) {
            json["points"][at]["changed"] = serde_json::Value::Null;
        }
        super::file::json_lines(&json)
    }
}

impl Report {
    /// The errors of each point, class by class, on other samples.
    pub fn errors_on(&self, samples: &Samples) -> Result<Vec<u64>> {
        self.check_has_samples()?;
        if self.scoring.is_some() {
            return Ok(self
                .judge(samples)?
                .0
                .iter()
                .filter(|score| score.role == Role::Front)
                .map(|score| score.errors)
                .collect());
        }
        let labels = self.respell(&samples.labels);
        let truth = Truth::new(&labels);
        let models = || self.points().map(|point| &point.model);
        let branches = Branches::new(&self.predicates, models(), &samples.inputs)?;
        Ok(models().map(|model| errors(&truth.confusion(&branches.apply(model)))).collect())
    }

    /// Scores every point on new samples, each with an interval of confidence 1 − `delta`.
    pub fn evaluate(&self, samples: &Samples, delta: f64) -> Result<Evaluation> {
        self.check_has_samples()?;
        if !(delta > 0.0 && delta < 1.0) {
            return Err(Error::Input(format!("delta must lie between 0 and 1, not {delta}")));
        }
        let count = samples.inputs.rows as u64;
        if count == 0 {
            return Err(Error::Input("there are no rows to evaluate on".into()));
        }
        if self.scoring.is_some() {
            let (points, unknown_labels) = self.judge(samples)?;
            return Ok(Evaluation { samples: count, delta, points, unknown_labels });
        }
        let errors = self.errors_on(samples)?;
        // A change is flagged for any of the points by chance with probability at most delta.
        let strict = delta / (2 * errors.len()) as f64;
        let score = |(point, errors): (&Point, u64)| {
            let now = exact_interval(count - errors, count, strict);
            let then = exact_interval(self.samples - point.errors, self.samples, strict);
            Score {
                class: point.model.class(),
                cost: point.cost,
                errors,
                correctness: Loss::from(errors).correctness(count.into()),
                interval: Some(exact_interval(count - errors, count, delta)),
                disparity: None,
                mean_cost: None,
                role: point.role,
                reported: point.correctness,
                changed: now.high < then.low || now.low > then.high,
            }
        };
        Ok(Evaluation {
            samples: count,
            delta,
            points: self.points().zip(errors).map(score).collect(),
            unknown_labels: self.respell(&samples.labels).names.split_off(self.labels.len()),
        })
    }

    /// Records each model's scores on samples that had no part in choosing it.
    pub(crate) fn hold_out(&mut self, samples: &Samples) -> Result<()> {
        let mut scores = self.judge(samples)?.0.into_iter();
        let mut record = |point: &mut Point| {
            if let Some(score) = scores.next() {
                (point.held_out, point.held_out_disparity) = (Some(score.correctness), score.disparity);
            }
        };
        self.fronts_mut().flat_map(|front| &mut front.points).for_each(&mut record);
        self.fairness.iter_mut().flat_map(|fairness| &mut fairness.points).for_each(&mut record);
        self.first.points.iter_mut().filter_map(|point| point.hybrid.as_deref_mut()).for_each(record);
        Ok(())
    }

    /// The score of every point by the measure's definition, and the labels that the report does not know.
    fn judge(&self, samples: &Samples) -> Result<(Vec<Score>, Vec<String>)> {
        let scoring = self.scoring.clone().unwrap_or_default();
        let labels = match &scoring.positive {
            _ if self.measure.is_numeric() => samples.labels.clone(),
            Some(positive) => against_rest(&samples.labels, self.labels.clone(), positive),
            None => self.respell(&samples.labels),
        };
        let unknown =
            if self.measure.is_numeric() { Vec::new() } else { labels.names[self.labels.len()..].to_vec() };
        let samples = &Samples { inputs: samples.inputs.clone(), labels };
        let judge = Judge::new(self.measure, &scoring, samples)?;
        let branches =
            Branches::new(&self.predicates, self.every_point().map(|point| &point.model), &samples.inputs)?;
        let score = |point: &Point| {
            let verdict = judge.judge(point, samples, &self.predicates, &branches)?;
            Ok(Score {
                class: point.model.class(),
                cost: point.cost,
                errors: verdict.errors,
                correctness: verdict.correctness,
                interval: None,
                reported: point.correctness,
                changed: false,
                disparity: verdict.disparity,
                mean_cost: verdict.test_cost.map(|cost| cost as f64 / samples.inputs.rows as f64),
                role: point.role,
            })
        };
        Ok((self.every_point().map(score).collect::<Result<_>>()?, unknown))
    }

    /// The same labels, numbered and spelled as in the report. Unknown ones follow the report's.
    fn respell(&self, labels: &Texts) -> Texts {
        let mut names = self.labels.clone();
        let mut known: FxHashMap<_, _> = names.iter().map(|name| label_key(name)).zip(0u32..).collect();
        let mut code = |name: &String| {
            *known.entry(label_key(name)).or_insert_with(|| {
                names.push(name.clone());
                names.len() as u32 - 1
            })
        };
        let codes: Vec<_> = labels.names.iter().map(&mut code).collect();
        Texts { names, codes: labels.codes.iter().map(|&old| codes[old as usize]).collect() }
    }
}
