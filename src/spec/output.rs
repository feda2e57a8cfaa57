//! The options that say what a run writes.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a run writes.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Output")]
#[serde(default)]
pub struct OutputOptions {
    /// Write report.json, report.html, front.svg and a picture of each model into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Keep in the report, for each model, up to N of your rows on which it differs from the black box
    #[arg(long, value_name = "N")]
    pub examples: Option<usize>,
    /// Write proofs that no model does better, for `paretree verify`
    #[arg(long)]
    pub certify: bool,
    /// Write each picture as PNG too
    #[arg(long)]
    pub png: bool,
    /// Print every model in full, not only the recommended one
    #[arg(long)]
    pub show_all: bool,
}
