//! The options that say how a black box is sampled and what is claimed about the result.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scalar;
use crate::{Error, Result};

/// How a black box is sampled and what is claimed about the result.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "Black box")]
pub struct SamplingOptions {
    /// A program that reads CSV and writes one label a line
    #[arg(long, value_name = "'PROGRAM ARGS'")]
    pub command: Option<CommandLine>,
    /// The black box.
    #[arg(skip)]
    pub blackbox: Option<BlackBoxTable>,
    /// A distribution for each column, in place of a pool of inputs.
    #[arg(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<Input>,
    /// A program that draws the inputs, in place of a pool.
    #[arg(skip)]
    pub sampler: Option<SamplerTable>,
    /// How far a model may fall short of the best [default: 0.05]
    #[arg(long, value_name = "E", allow_negative_numbers = true, help_heading = "Guarantee")]
    pub epsilon: Option<f64>,
    /// The chance that the guarantee fails [default: 0.05]
    #[arg(long, value_name = "D", allow_negative_numbers = true, help_heading = "Guarantee")]
    pub delta: Option<f64>,
    /// Draw only what a model with no errors needs; other models get a wider ε
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        hide_short_help = true,
        help_heading = "Guarantee"
    )]
    pub realizable: Option<bool>,
    /// When to stop drawing [default: sequential]
    #[arg(long, value_name = "WAY", hide_short_help = true, help_heading = "Guarantee")]
    pub sampling: Option<Sampling>,
    /// Ask about at most N inputs; about all N without --epsilon
    #[arg(long, value_name = "N")]
    pub max_queries: Option<u64>,
    /// Narrow the intervals with N fresh queries
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Guarantee")]
    pub validate: Option<u64>,
    /// Set this share of a labelled file aside for the intervals
    #[arg(
        long,
        value_name = "FRACTION",
        allow_negative_numbers = true,
        hide_short_help = true,
        help_heading = "Guarantee"
    )]
    pub holdout: Option<f64>,
    /// Take the intervals from this labelled file
    #[arg(long, value_name = "FILE", hide_short_help = true, help_heading = "Guarantee")]
    pub test: Option<PathBuf>,
    /// First move cuts to the black box's own boundaries, in this many rounds
    #[arg(long, value_name = "ROUNDS", hide_short_help = true)]
    pub refine: Option<u32>,
    /// Run this many copies of the black box at once [default: 1]
    #[arg(long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Inputs for each call of the black box [default: from 16, growing while calls are quick]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub batch_size: Option<usize>,
    /// End a call of the black box after this long [default: 600]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, hide_short_help = true)]
    pub timeout: Option<f64>,
    /// Repeat a failed call this many times [default: 2]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub retries: Option<u32>,
    /// Use the saved answers of the last run, even if it finished
    #[arg(long, num_args = 0, default_missing_value = "true", hide_short_help = true)]
    pub reuse: Option<bool>,
    /// Ask everything anew, and leave the answers of an unfinished run as they are
    #[arg(long, num_args = 0, default_missing_value = "true", hide_short_help = true)]
    pub fresh: Option<bool>,
}

/// When to stop drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// As soon as the samples establish the guarantee
    #[default]
    Sequential,
    /// At the count that suffices for any black box
    Fixed,
}

/// A program with its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a command is a list of words such as [\"python3\", \"model.py\"], or one line"
)]
pub enum CommandLine {
    /// The program, then each argument.
    Words(Vec<String>),
    /// One line, split as a shell would, but with nothing expanded.
    Line(String),
}

impl From<String> for CommandLine {
    fn from(line: String) -> Self {
        Self::Line(line)
    }
}

impl CommandLine {
    /// The program, then each argument.
    pub(crate) fn words(&self) -> Result<Vec<String>> {
        let words = match self {
            Self::Words(words) => words.clone(),
            Self::Line(line) => shlex::split(line)
                .ok_or_else(|| Error::Input("the command has a quote that is not closed".into()))?,
        };
        match words.first() {
            Some(program) if !program.is_empty() => Ok(words),
            _ => Err(Error::Input("the command is empty; name a program".into())),
        }
    }
}

/// The `[blackbox]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BlackBoxTable {
    /// It runs in the spec's folder, reads CSV on standard input and writes one label a line.
    pub command: Option<CommandLine>,
    /// Every answer that it can give. Any other is then a failure.
    pub labels: Option<Vec<Scalar>>,
}

/// The `[sampler]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SamplerTable {
    /// It gets a count and a seed as its last two arguments, and writes that many rows of CSV with a header.
    pub command: CommandLine,
}

/// The distribution of one column: one of `integer`, `uniform`, `normal` and `choice`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// The column's name.
    pub name: String,
    /// Each whole number from the first to the second, both included, equally often.
    pub integer: Option<[i64; 2]>,
    /// Uniform from the first number up to the second.
    pub uniform: Option<[f64; 2]>,
    /// A normal distribution.
    pub normal: Option<Normal>,
    /// One of these values.
    pub choice: Option<Vec<Scalar>>,
    /// How likely each choice is, in any unit.
    pub weights: Option<Vec<f64>>,
}

/// A normal distribution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Normal {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
}

impl SamplingOptions {
    /// ε, or its default.
    pub fn epsilon(&self) -> f64 {
        self.epsilon.unwrap_or(0.05)
    }

    /// δ, or its default.
    pub fn delta(&self) -> f64 {
        self.delta.unwrap_or(0.05)
    }

    /// How long one call of a program may take.
    pub(crate) fn timeout(&self) -> Duration {
        Duration::try_from_secs_f64(self.timeout.unwrap_or(600.0)).unwrap_or(Duration::MAX)
    }

    /// How often a failed call is repeated.
    pub(crate) fn retries(&self) -> u32 {
        self.retries.unwrap_or(2)
    }

    /// The most queries for checking that each answer belongs to its own input.
    pub(crate) fn check_queries(&self) -> u64 {
        const MOST: u64 = 400;
        let share = |all: u64| {
            (all / 100).clamp(MOST / 4, MOST).min(all.saturating_sub(self.validate.unwrap_or(0)) / 4)
        };
        self.max_queries.map_or(MOST, share)
    }

    /// The black box's command. The flag goes before the table.
    pub(crate) fn black_box_command(&self) -> Option<&CommandLine> {
        self.command.as_ref().or_else(|| self.blackbox.as_ref()?.command.as_ref())
    }

    /// The labels that the spec declares, if it does.
    pub fn labels(&self) -> Option<Vec<String>> {
        Some(self.blackbox.as_ref()?.labels.as_ref()?.iter().map(Scalar::to_string).collect())
    }

    /// Refuses values that make no sense.
    pub fn check(&self) -> Result<()> {
        let refuse = |message: String| Err(Error::Input(message));
        for (name, share) in [("epsilon", self.epsilon), ("delta", self.delta), ("holdout", self.holdout)] {
            if let Some(share) = share.filter(|&share| !(share > 0.0 && share < 1.0)) {
                return refuse(format!(
                    "--{name} must be above 0 and below 1, such as 0.05, but it is {share}"
                ));
            }
        }
        let counts = [
            ("max-queries", self.max_queries),
            ("validate", self.validate),
            ("jobs", self.jobs.map(|jobs| jobs as u64)),
            ("batch-size", self.batch_size.map(|size| size as u64)),
            ("labels", self.labels().map(|labels| labels.len() as u64)),
        ];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return refuse(format!("`{name}` needs at least 1"));
        }
        let clashes = [
            (self.jobs > Some(crate::limits::JOBS), "--jobs may be at most 256"),
            (
                self.labels().is_some_and(|labels| labels.len() > crate::limits::LABELS),
                "`labels` may be at most 10000",
            ),
            (self.retries > Some(100), "--retries may be at most 100"),
            (self.refine > Some(100), "--refine may be at most 100"),
            (
                self.timeout.is_some_and(|time| time.is_nan() || time <= 0.0),
                "--timeout must be above 0 seconds",
            ),
            (self.holdout.is_some() && self.test.is_some(), "give --holdout or --test, not both"),
            (self.reuse == Some(true) && self.fresh == Some(true), "give --reuse or --fresh, not both"),
            (self.sampler.is_some() && !self.input.is_empty(), "give [[input]] or [sampler], not both"),
            (
                self.realizable == Some(true) && self.sampling == Some(Sampling::Sequential),
                "--realizable draws a fixed number of samples; leave out --sampling sequential",
            ),
        ];
        clashes.iter().find(|clash| clash.0).map_or(Ok(()), |clash| refuse(clash.1.to_owned()))
    }
}
