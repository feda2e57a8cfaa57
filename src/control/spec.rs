//! The spec of a search for controllers: the command's flags, the TOML file and the JSON Schema at once.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::report::Goal;
use crate::spec::Scalar;
use crate::spec::file::{parse_table, plain_words, read_text, with_flags};
use crate::spec::sampling::CommandLine;
use crate::table::{quoted, suggestion};
use crate::{Error, Result};

/// A system, a goal, and which controllers to try.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(about = None, long_about = None)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "paretree control spec")]
pub struct Spec {
    /// What a controller is to do, in the worst case over the starts.
    #[arg(skip)]
    pub goal: Option<Goal>,
    /// The actions.
    #[arg(skip)]
    pub actions: Vec<Action>,
    /// The states to start from, each with a number for each column.
    #[arg(skip)]
    pub starts: Vec<Vec<f64>>,
    /// The values that make up a state, in order.
    #[arg(skip)]
    pub column: Vec<Column>,
    /// The simulator, if it is a program.
    #[arg(skip)]
    pub simulator: Option<SimulatorTable>,
    /// The most tests in a tree [default: all that the depth holds]
    #[arg(long, value_name = "N", help_heading = "Controllers")]
    pub max_size: Option<u32>,
    /// The most tests on a path [default: 2, or none with --max-size]
    #[arg(long, value_name = "N", help_heading = "Controllers")]
    pub max_depth: Option<u32>,
    /// The most steps from one start
    #[arg(long, value_name = "STEPS", help_heading = "Controllers")]
    pub horizon: Option<u32>,
    /// Stop after this long, with the best front so far [default: 60]
    #[arg(long, value_name = "SECONDS", help_heading = "Solving")]
    pub time_limit: Option<f64>,
    /// The threads, each with a simulator [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Solving")]
    pub threads: Option<usize>,
    /// The most requests in one batch [default: 128]
    #[arg(long, value_name = "N", help_heading = "Solving")]
    pub batch_size: Option<usize>,
    /// How long the simulator may take for a batch [default: 30]
    #[arg(long, value_name = "SECONDS", help_heading = "Solving")]
    pub timeout: Option<f64>,
    /// Write report.json, report.html and the pictures into this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Write each picture as PNG too
    #[arg(long, help_heading = "Output")]
    pub png: bool,
    /// Print every controller in full, not only the recommended one
    #[arg(long, help_heading = "Output")]
    pub show_all: bool,
}

/// One of a controller's choices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "an action is a text, a number, or a table such as { name = \"left\", value = -1 }"
)]
pub enum Action {
    /// What the simulator gets, which is also its name.
    Plain(Scalar),
    /// A name for reports, and what the simulator gets.
    #[allow(missing_docs, reason = "the names say it all")]
    Named { name: String, value: Scalar },
}

/// A `[[column]]` table. With neither `range` nor `cuts`, no controller tests the column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// The first threshold, and a number that none exceeds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(equal = 2))]
    pub range: Option<Vec<f64>>,
    /// The distance between the thresholds of `range`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    /// The thresholds, ascending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cuts: Option<Vec<f64>>,
}

/// The `[simulator]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SimulatorTable {
    /// It runs in the spec's folder, and answers each line of JSON requests with a line of JSON answers.
    pub command: CommandLine,
}

/// The JSON Schema of the spec of `paretree control`.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Spec)
}

impl Action {
    /// What reports call it.
    pub fn name(&self) -> String {
        match self {
            Self::Plain(value) => value.to_string(),
            Self::Named { name, .. } => name.clone(),
        }
    }

    /// What a command gets.
    pub fn value(&self) -> &Scalar {
        match self {
            Self::Plain(value) | Self::Named { value, .. } => value,
        }
    }
}

impl Spec {
    /// Reads a spec file. Its `out` becomes relative to the working folder.
    pub fn read(path: &Path) -> Result<Self> {
        let in_file = |error: Error| Error::Input(format!("{}: {error}", path.display()));
        let mut spec = Self::parse(&read_text(path)?).map_err(in_file)?;
        spec.out = spec.out.map(|out| path.with_file_name("").join(out));
        Ok(spec)
    }

    /// From the text of a spec.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_table(parse_table(text)?)
    }

    /// From keys and values. An unknown key is an error.
    pub fn from_table(table: Table) -> Result<Self> {
        for (key, value) in &table {
            let alone = Table::from_iter([(key.clone(), value.clone())]);
            alone.try_into::<Self>().map_err(|error| Error::Input(fault(key, error.message())))?;
        }
        table.try_into().map_err(|error: toml::de::Error| Error::Input(error.message().to_owned()))
    }

    /// This spec, with every option that `flags` gives taken from there.
    pub fn overlaid(&self, flags: &Self) -> Result<Self> {
        Self::from_table(with_flags(self, flags)?)
    }
}

/// What serde's message about the value of a key means.
fn fault(key: &str, message: &str) -> String {
    let Some((unknown, known)) =
        message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`'))
    else {
        let form = if key == "starts" { "; write a list of states, such as [[0.5, 0]]" } else { "" };
        return format!("`{key}`: {}{form}", plain_words(message));
    };
    let place = if unknown == key { String::new() } else { format!("`{key}`: ") };
    let is_misplaced = schema().get("properties").is_some_and(|keys| keys.get(unknown).is_some());
    let help = match is_misplaced {
        true => "; move it above the first line in square brackets".to_owned(),
        false => suggestion(unknown, known.split('`').skip(1).step_by(2)).unwrap_or(known.to_owned()),
    };
    format!("{place}unknown key {}{help}", quoted(unknown))
}
