//! The one place that knows what a report's losses mean.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// What the models minimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The number of samples on which the model differs from the black box.
    #[default]
    Accuracy,
}

impl Measure {
    /// The measure's usual score for this loss.
    pub fn correctness(self, loss: Loss, samples: u64) -> f64 {
        match self {
            Self::Accuracy => 1.0 - loss.0 / samples as f64,
        }
    }

    /// What correctness is, in words that complete "Correctness is ...".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Accuracy => "the share of samples on which a model gives the black box’s answer",
        }
    }

    /// The title of an axis that shows correctness.
    pub fn axis(self) -> &'static str {
        match self {
            Self::Accuracy => "Correctness (agreement with the black box)",
        }
    }
}

/// A value of the measure. It is written as an integer when it is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Loss(pub f64);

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
