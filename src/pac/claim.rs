//! The statistical claims that a report makes, and their plain wording.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The argument behind a guarantee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GuaranteeKind {
    /// A fixed number of samples and a finite class.
    Agnostic,
    /// As `agnostic`, with a smaller ε for a model that makes no error on the samples.
    Realizable,
    /// Sampling stopped as soon as the samples established the claim.
    Sequential,
    /// The samples chose the cuts, so the claim counts the ways in which tests can split samples.
    Growth,
    /// Every row of the pool was labelled, so nothing is left to chance.
    ExactForPool,
}

/// With probability at least 1 − δ, for every cost bound at once, the model for that bound disagrees
/// with the black box at most ε more often than the best model of the class within that bound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Guarantee {
    /// The argument behind it.
    pub kind: GuaranteeKind,
    /// The ε that this run achieved, with what the search left unproven added.
    pub epsilon: f64,
    /// The chance that the draw was so unlucky that the claim fails.
    pub delta: f64,
    /// The logarithm of an upper bound on the number of models, or of their behaviours on the samples.
    pub ln_class_size: f64,
    /// For `realizable`: `epsilon` holds for models with no error, and this for all the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agnostic_epsilon: Option<f64>,
    /// The claim covers only cost bounds from this one up, since cheaper models were not asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_cost: Option<u64>,
    /// The claim leaves out the classes that have no model of the correctness that was asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_reaching_classes: bool,
    /// The samples came from a file, so the claim assumes that its rows are independent draws.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub assumes_independent_rows: bool,
}

/// Limits on a model's true correctness.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interval {
    /// The lower limit.
    pub low: f64,
    /// The upper limit.
    pub high: f64,
}

/// The samples that intervals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum IntervalSource {
    /// The samples that chose the models, with an allowance for that choice.
    Samples,
    /// Fresh answers of the black box.
    Validation,
    /// Rows of the file that were set aside.
    Holdout,
    /// A separate file.
    Test,
}

/// What the intervals of all points rest on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IntervalBasis {
    /// Where the samples came from.
    pub source: IntervalSource,
    /// How many there were.
    pub samples: u64,
    /// The chance that any point's interval misses the truth.
    pub delta: f64,
}

/// All that a run claims about inputs that it has not seen, but for each point's own [`Interval`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claims {
    /// How close the models are to the best of their class, or null where nothing can be claimed.
    pub guarantee: Option<Guarantee>,
    /// Why there is no guarantee.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_guarantee: Option<String>,
    /// What the points' intervals rest on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervals: Option<IntervalBasis>,
    /// The inputs that this run sent to the black box, for whatever purpose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queries: Option<u64>,
}

impl Claims {
    /// What a guarantee does not say. It belongs wherever the figures appear.
    pub const CAVEAT: &str = "This does not say that a model is close to the black box: its correctness \
        says that. Nor does a column's absence from a model show that the black box ignores it, since \
        another column may stand in for it.";

    /// The guarantee in plain words, or why there is none.
    pub fn sentence(&self) -> String {
        match (&self.guarantee, &self.no_guarantee) {
            (Some(guarantee), _) => guarantee.sentence(),
            (None, Some(reason)) => format!("No guarantee: {reason}."),
            (None, None) => "No guarantee is made for inputs beyond these samples.".to_owned(),
        }
    }
}

impl Guarantee {
    /// The claim in plain words.
    pub fn sentence(&self) -> String {
        let left_out = " This leaves out each class that has no model of the correctness that was asked for.";
        self.claim() + if self.only_reaching_classes { left_out } else { "" }
    }

    fn claim(&self) -> String {
        let dearer = self.from_cost.map(|cost| format!(" and of cost {cost} or more")).unwrap_or_default();
        let rival = format!("no model of the same class{dearer}, within this run’s predicates and limits,");
        let beats = |epsilon: f64| {
            let margin =
                if epsilon > 0.0 { format!(" by more than {}", points(epsilon)) } else { String::new() };
            format!("{rival} beats the best one shown within its cost{margin}")
        };
        if self.kind == GuaranteeKind::ExactForPool {
            return format!("Every row of the pool was labelled: on the pool, {}.", beats(self.epsilon));
        }
        let claim = match self.agnostic_epsilon {
            Some(others) => format!(
                "the model with no errors differs from the black box on at most {}% of new inputs, and {}",
                rounded_up(self.epsilon),
                beats(others)
            ),
            None => format!("on new inputs {}", beats(self.epsilon)),
        };
        let proviso = if self.assumes_independent_rows { ", if the rows are independent draws" } else { "" };
        format!("With {} confidence, {claim}{proviso}.", confidence(self.delta))
    }
}

impl IntervalBasis {
    /// What the intervals mean, in plain words.
    pub fn sentence(&self) -> String {
        let s = if self.samples == 1 { "" } else { "s" };
        let source = match self.source {
            IntervalSource::Samples => format!("sample{s} that chose the models"),
            IntervalSource::Validation => format!("fresh sample{s}"),
            IntervalSource::Holdout => format!("held-out row{s}"),
            IntervalSource::Test => format!("row{s} of the test file"),
        };
        format!(
            "With {} confidence, all the intervals hold the true correctness; they come from the {} {source}.",
            confidence(self.delta),
            self.samples
        )
    }
}

fn points(epsilon: f64) -> String {
    format!("{} percentage points", rounded_up(epsilon))
}

/// A share as a percentage of two or three digits, rounded so that the claim only weakens.
fn rounded_up(share: f64) -> f64 {
    let scale = 10f64.powi((1.0 - (share * 100.0).log10().floor()).clamp(1.0, 12.0) as i32);
    (share * 100.0 * scale - 1e-9).ceil() / scale
}

/// 1 − δ as a percentage, rounded down.
pub(crate) fn confidence(delta: f64) -> String {
    format!("{}%", ((1.0 - delta) * 1e10 + 1e-4).floor() / 1e8)
}
