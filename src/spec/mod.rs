//! The spec: flags, files and Python arguments all become one checked value here.
//!
//! [`Spec`] is every option as it was given. It is the command's flags, the TOML file and the JSON Schema
//! at once, so a key has the name of its flag. [`Config`] is what a run needs: checked, with defaults.

mod config;
mod data;
pub(crate) mod file;
mod forms;
mod measure;
mod models;
mod output;
pub mod sampling;
mod solving;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use config::Config;
pub(crate) use config::{highest_cost, most_lost};
pub use data::DataOptions;
pub(crate) use forms::texts;
pub use forms::{OneOrMany, Scalar};
pub use measure::{Leaves, MeasureOptions};
pub use models::{ClassChoice, CountChoice, ModelOptions};
pub use output::OutputOptions;
pub use sampling::SamplingOptions;
pub use solving::{EngineChoice, SolvingOptions};

use crate::table::Dialect;

/// What to explain, and how.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(about = None, long_about = None)]
#[schemars(title = "paretree spec", extend("additionalProperties" = false))]
pub struct Spec {
    /// The table, its columns and the predicates.
    #[command(flatten)]
    #[serde(flatten)]
    pub data: DataOptions,
    /// The classes and their limits.
    #[command(flatten)]
    #[serde(flatten)]
    pub models: ModelOptions,
    /// What the models minimise.
    #[command(flatten)]
    #[serde(flatten)]
    pub measure: MeasureOptions,
    /// The black box and the guarantee.
    #[command(flatten)]
    #[serde(flatten)]
    pub sampling: SamplingOptions,
    /// The engine and its budget.
    #[command(flatten)]
    #[serde(flatten)]
    pub solving: SolvingOptions,
    /// What the run writes.
    #[command(flatten)]
    #[serde(flatten)]
    pub output: OutputOptions,
    /// How the table's file is written.
    #[command(flatten)]
    #[serde(flatten)]
    pub dialect: Dialect,
}

/// The JSON Schema of a spec.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Spec)
}
