//! The options that say what a run writes.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a run writes.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Output")]
#[serde(default)]
pub struct OutputOptions {
    /// Write report.html, report.json and the pictures here
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Put in the report up to N of your rows that each model gets wrong
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub examples: Option<usize>,
    /// Write proofs that no model does better, for `paretree verify`
    #[arg(long)]
    pub certify: bool,
    /// Write each picture as PNG too
    #[arg(long, hide_short_help = true)]
    pub png: bool,
    /// Print every model in full, not only the recommended one
    #[arg(long)]
    pub show_all: bool,
}
