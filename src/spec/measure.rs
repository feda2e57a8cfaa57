//! The options that say what the models minimise.

use std::collections::BTreeMap;

use clap::ValueEnum;
use paretree_engines::Engine;
use paretree_model::Class;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::forms::pairs;
use super::{Config, Scalar};
use crate::report::Measure;
use crate::table::{ColumnType, quoted};
use crate::{Error, Result};

const DEEPEST_EXTENSION: u32 = 6;
const COMBINATIONS: &str = "The measures take:
  accuracy           any class; --weights, --label-weights, error_costs
  balanced-accuracy  any class; --weights
  f1                 any class; --positive (needed), --weights
  leaf-accuracy      trees; --extend-leaves
  squared-error      trees; --leaves
  survival           trees from a labelled table; --event (needed)
With trees, the first two also take --cost-per-sample, or --group with --group-value and --max-disparity.
What takes only trees takes only the search engine. --refine and --realizable take only plain accuracy.";

/// What a leaf of a regression tree answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all, and a comment would lengthen --help")]
pub enum Leaves {
    Constant,
    Linear,
}

/// The measure, its weights and its limits.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Measure")]
#[serde(default)]
pub struct MeasureOptions {
    /// accuracy, balanced-accuracy, f1, leaf-accuracy, squared-error or survival [default: accuracy]
    #[arg(long, value_name = "NAME", hide_possible_values = true)]
    pub measure: Option<Measure>,
    /// The column with each sample's weight
    #[arg(long, value_name = "COLUMN")]
    pub weights: Option<String>,
    /// Each label's weight, such as fraud=20,honest=1 [default: 1]
    #[arg(long, value_name = "LABEL=W", value_delimiter = ',', value_parser = label_and_weight, hide_short_help = true)]
    #[serde(with = "pairs")]
    #[schemars(with = "BTreeMap<String, f64>")]
    pub label_weights: Vec<(String, f64)>,
    /// For each of the black box's labels, the cost of each answer [default: 0 for the same, else 1]
    #[arg(skip)]
    pub error_costs: BTreeMap<String, BTreeMap<String, f64>>,
    /// f1: the label to find
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true, hide_short_help = true)]
    pub positive: Option<Scalar>,
    /// leaf-accuracy: fit a tree of this depth in each leaf [default: 2]
    #[arg(long, value_name = "DEPTH", num_args = 0..=1, default_missing_value = "2", hide_short_help = true)]
    #[serde(deserialize_with = "depth")]
    #[schemars(with = "Option<Depth>")]
    pub extend_leaves: Option<u32>,
    /// Trees: a test costs its cost for each sample that meets it
    #[arg(long, hide_short_help = true)]
    pub cost_per_sample: bool,
    /// Trees: compare how often this column's two groups get a label
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Compare this value of --group with all others
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, hide_short_help = true)]
    pub group_value: Option<Scalar>,
    /// Trees: the most that those rates may differ, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    pub max_disparity: Option<f64>,
    /// squared-error: what a leaf answers [default: constant]
    #[arg(long, value_name = "KIND", hide_short_help = true)]
    pub leaves: Option<Leaves>,
    /// survival: the column with 1 for an event and 0 for a censored time
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    pub event: Option<String>,
}

/// A depth, or `true` for the usual one.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a depth, true or false")]
enum Depth {
    Usual(bool),
    Given(u32),
}

fn depth<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    Ok(match Option::deserialize(from)? {
        Some(Depth::Usual(true)) => Some(2),
        Some(Depth::Given(depth)) => Some(depth),
        _ => None,
    })
}

fn label_and_weight(text: &str) -> Result<(String, f64), &'static str> {
    let pair = text.rsplit_once('=').and_then(|(label, weight)| Some((label, weight.trim().parse().ok()?)));
    pair.map(|(label, weight)| (label.trim().to_owned(), weight))
        .ok_or("expected LABEL=WEIGHT, such as fraud=20")
}

impl MeasureOptions {
    /// The measure.
    pub fn kind(&self) -> Measure {
        self.measure.unwrap_or_default()
    }

    /// Whether the loss is the number of errors, and cost and limits are as usual.
    pub(crate) fn is_plain(&self) -> bool {
        *self == Self { measure: self.measure.map(|_| Measure::Accuracy), ..Self::default() }
    }

    /// Whether the black box's answers are numbers.
    pub(crate) fn is_numeric(&self) -> bool {
        self.kind().is_numeric()
    }

    /// Whether the front is that of the weighted errors in a problem's cells, with nothing added.
    pub(crate) fn is_weighted_errors(&self) -> bool {
        self.kind().adds_errors() && !self.cost_per_sample && self.group.is_none()
    }

    fn check_values(&self) -> Result<()> {
        let refuse = |message: String| Err(Error::Input(message));
        let costs = self.error_costs.values().flat_map(BTreeMap::values);
        let mut weights = self.label_weights.iter().map(|pair| &pair.1).chain(costs);
        if let Some(weight) = weights.find(|weight| !(weight.is_finite() && **weight >= 0.0)) {
            return refuse(format!("weights and costs must be numbers from 0 up, not {weight}"));
        }
        if let Some(share) = self.max_disparity.filter(|share| !(0.0..=1.0).contains(share)) {
            return refuse(format!("--max-disparity must be from 0 to 1, not {share}"));
        }
        match self.extend_leaves.filter(|depth| !(1..=DEEPEST_EXTENSION).contains(depth)) {
            Some(depth) => {
                refuse(format!("--extend-leaves must be from 1 to {DEEPEST_EXTENSION}, not {depth}"))
            }
            None => Ok(()),
        }
    }

    /// What is wrong with the combination of options, if anything.
    fn misfit(&self, config: &Config) -> Option<String> {
        use Measure::{Accuracy, F1, LeafAccuracy, SquaredError, Survival};
        let (kind, sampling) = (self.kind(), &config.sampling);
        if kind == Measure::Steps {
            return Some("the measure `steps` is that of `paretree control`".into());
        }
        let only_trees = kind != F1 && !self.is_weighted_errors();
        let options = [
            ("--weights", self.weights.is_some(), kind.adds_errors() || kind == F1),
            ("--label-weights", !self.label_weights.is_empty(), kind == Accuracy),
            ("error_costs", !self.error_costs.is_empty(), kind == Accuracy),
            ("--positive", self.positive.is_some(), kind == F1),
            ("--extend-leaves", self.extend_leaves.is_some(), kind == LeafAccuracy),
            ("--cost-per-sample", self.cost_per_sample, kind.adds_errors()),
            ("--group", self.group.is_some(), kind.adds_errors()),
            ("--leaves", self.leaves.is_some(), kind == SquaredError),
            ("--event", self.event.is_some(), kind == Survival),
            ("--examples", config.output.examples.is_some_and(|count| count > 0), !kind.is_numeric()),
        ];
        if let Some((option, ..)) = options.iter().find(|&&(_, given, taken)| given && !taken) {
            return Some(format!("--measure {} does not take {option}", kind.name()));
        }
        let names_group = self.group_value.is_some() || self.max_disparity.is_some();
        let other_class = config.classes.iter().any(|limits| limits.class != Class::Tree);
        let faults = [
            (kind == F1 && self.positive.is_none(), "--measure f1 needs --positive LABEL"),
            (kind == Survival && self.event.is_none(), "--measure survival needs --event COLUMN"),
            (names_group && self.group.is_none(), "--max-disparity and --group-value need --group COLUMN"),
            (self.cost_per_sample && self.group.is_some(), "--cost-per-sample does not go with --group"),
            (
                self.cost_per_sample && config.min_explainability.is_some(),
                "--cost-per-sample does not go with --min-explainability",
            ),
        ];
        let culprit = match kind {
            _ if self.group.is_some() => "--group".into(),
            _ if self.cost_per_sample => "--cost-per-sample".into(),
            Accuracy => "a weighted accuracy".into(),
            _ => format!("--measure {}", kind.name()),
        };
        let misfits = [
            (only_trees && other_class, "takes only --class tree"),
            (only_trees && config.engine == Engine::MaxSat, "does not take --engine maxsat"),
            (sampling.refine.is_some(), "does not take --refine"),
            (sampling.realizable == Some(true), "does not take --realizable"),
        ];
        let misfit =
            || misfits.iter().find(|misfit| misfit.0).map(|misfit| format!("{culprit} {}", misfit.1));
        faults.iter().find(|fault| fault.0).map(|fault| fault.1.to_owned()).or_else(misfit)
    }
}

impl Config {
    /// Checks the measure against the other options, and has its columns read but not tested.
    pub(super) fn with_measure(mut self) -> Result<Self> {
        let options = &self.measure;
        if options.is_plain() {
            return Ok(self);
        }
        options.check_values()?;
        if let Some(misfit) = options.misfit(&self) {
            return Err(Error::Input(format!("{misfit}. {COMBINATIONS}")));
        }
        for column in [&options.weights, &options.group, &options.event].into_iter().flatten() {
            if self.label.as_ref() == Some(column) {
                let column = quoted(column);
                return Err(Error::Input(format!(
                    "{column} is the label, so it cannot hold weights, groups or events"
                )));
            }
            self.predicates.ignore.push(column.clone());
            self.reading.ignore.retain(|ignored| ignored != column);
            self.reading.only.iter_mut().for_each(|only| only.push(column.clone()));
            self.reading.aside.push(column.clone());
        }
        self.reading.types.extend(options.weights.clone().map(|column| (column, ColumnType::Number)));
        self.reading.numeric_label = options.is_numeric();
        Ok(self)
    }
}
