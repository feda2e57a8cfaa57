//! The one place that knows what a report's losses mean.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{Point, Report};
use crate::predicate::{Predicate, Test};
use crate::table::{self, Dialect, Reading, Texts};

/// What the models minimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The number of samples on which the model differs from the black box, or their weight.
    #[default]
    Accuracy,
    /// The mean, over the labels, of the share of a label's samples that the model gets wrong.
    BalancedAccuracy,
    /// 1 less the F1 score for the positive label.
    F1,
    /// 1 less the agreement of the worst leaf.
    LeafAccuracy,
    /// The sum of the squared differences from the black box's numbers.
    SquaredError,
    /// Half the deviance of proportional hazards, for right-censored times.
    Survival,
    /// A controller's steps to the target, or those that it lacks of staying safe up to the horizon.
    #[value(skip)]
    Steps,
}

impl Measure {
    /// Its name in flags, specs and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::BalancedAccuracy => "balanced-accuracy",
            Self::F1 => "f1",
            Self::LeafAccuracy => "leaf-accuracy",
            Self::SquaredError => "squared-error",
            Self::Survival => "survival",
            Self::Steps => "steps",
        }
    }

    /// Whether models answer with numbers.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::SquaredError | Self::Survival)
    }

    /// The black box's answers as this measure takes them: as labels or as numbers.
    pub fn answers(self, answers: &Texts) -> crate::Result<Texts> {
        if self.is_numeric() { table::numeric_labels(answers) } else { Ok(table::labels(answers)?.0) }
    }

    /// Whether the loss is a weighted sum of errors.
    pub(crate) fn adds_errors(self) -> bool {
        matches!(self, Self::Accuracy | Self::BalancedAccuracy)
    }
}

/// What it takes to score a model, where that is more than counting its errors.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scoring {
    /// The loss on the samples at which correctness is 0.
    pub whole: Loss,
    /// The column with each sample's weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
    /// The weight of the samples with each label; 1 if it is not listed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub label_weights: BTreeMap<String, f64>,
    /// For some of the black box's labels, the cost of each answer. For the others an error costs 1.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub error_costs: BTreeMap<String, BTreeMap<String, f64>>,
    /// The label that F1 is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// Whether cost is summed over the tests that each sample meets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cost_per_sample: bool,
    /// Its two branches are the groups whose disparity is measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Predicate>,
    /// For each of those groups, the share of its samples to which the black box gives the second label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_rates: Option<[f64; 2]>,
    /// Only trees of at most this disparity were allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_disparity: Option<f64>,
    /// The column that tells events from censored times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// The user's own words for a missing value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Where weights could not be counted exactly: the difference in correctness below which two models may
    /// be taken as equal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
}

impl Scoring {
    /// Whether some errors count more than others because the user said so.
    pub(crate) fn is_weighted(&self) -> bool {
        self.weights.is_some() || !self.label_weights.is_empty() || !self.error_costs.is_empty()
    }

    /// A predicate that has a column read: as numbers for a test by cuts, and else as text.
    fn reader(&self, column: &str, test: Test) -> Predicate {
        Predicate { missing: self.missing.clone(), ..Predicate::new(column, test, 1) }
    }
}

impl Report {
    /// The correctness of a model with this loss.
    pub fn correctness(&self, loss: Loss) -> f64 {
        loss.correctness(self.scoring.as_ref().map_or(self.samples.into(), |scoring| scoring.whole))
    }

    /// The report with each weighted loss as the integer that the engines counted, of which `whole_ticks`
    /// make up the whole. `None` if some loss is no such integer.
    pub(crate) fn in_ticks(mut self, whole_ticks: u64) -> Option<Self> {
        let Some(scoring) = &mut self.scoring else { return Some(self) };
        let whole = std::mem::replace(&mut scoring.whole, whole_ticks.into());
        let convert = |loss: &mut Loss| {
            let ticks = (loss.0 / whole.0 * whole_ticks as f64).round() as u64;
            (std::mem::replace(loss, ticks.into()) == Loss::of_ticks(ticks, whole_ticks as f64, whole))
                .then_some(())
        };
        self.floor.iter_mut().chain(&mut self.max_loss).try_for_each(convert)?;
        for front in self.fronts_mut() {
            let bounds = front.lower_bounds.iter_mut().map(|bound| &mut bound.1);
            front.points.iter_mut().map(|point| &mut point.loss).chain(bounds).try_for_each(convert)?;
        }
        Some(self)
    }

    /// Predicates over all the columns that a point's model needs: those that it tests, and those of its lines.
    pub fn needs(&self, point: &Point) -> Vec<Predicate> {
        let trends = point
            .leaves
            .iter()
            .filter_map(|leaf| Some((self.scoring.as_ref()?, leaf.fit.as_ref()?.trend.as_ref()?)));
        let lines = trends.map(|(scoring, trend)| scoring.reader(&trend.column, Test::Cuts(Vec::new())));
        self.tested([&point.model]).into_iter().chain(lines).collect()
    }

    /// Predicates over all the columns that it takes to score every model.
    pub fn needs_to_score(&self) -> Vec<Predicate> {
        let mut needed = self.predicates.clone();
        if let Some(scoring) = &self.scoring {
            needed.extend(self.first.points.iter().flat_map(|point| self.needs(point)));
            needed
                .extend(scoring.weights.iter().map(|column| scoring.reader(column, Test::Cuts(Vec::new()))));
            needed
                .extend(scoring.event.iter().map(|column| scoring.reader(column, Test::Groups(Vec::new()))));
            needed.extend(scoring.group.clone());
        }
        needed
    }

    /// How to read samples on which every model is to be scored.
    pub fn reading(&self, dialect: Dialect) -> Reading {
        Reading {
            numeric_label: self.measure.is_numeric(),
            ..crate::predicate::reading(&self.needs_to_score(), dialect)
        }
    }
}

/// A value of the measure. It is written as an integer when it is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Loss(pub f64);

impl Loss {
    /// So many of the ticks that make up the whole.
    pub(crate) fn of_ticks(ticks: u64, whole_ticks: f64, whole: Self) -> Self {
        Self(if ticks == 0 { 0.0 } else { (ticks as f64 * (whole.0 / whole_ticks)).min(whole.0) })
    }

    /// 1 less its share of the whole. Where there is nothing to lose, any loss is the whole.
    pub fn correctness(self, whole: Self) -> f64 {
        if whole.0 > 0.0 { 1.0 - self.0 / whole.0 } else { f64::from(self.0 <= 0.0) }
    }
}

impl From<u64> for Loss {
    fn from(loss: u64) -> Self {
        Self(loss as f64)
    }
}

impl Serialize for Loss {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as u64;
        if whole as f64 == self.0 {
            serializer.serialize_u64(whole)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
