//! The options that say what the table is, and what may be asked of its columns.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::forms::{OneOrMany, pairs, texts};
use crate::predicate::{Cuts, Declared, Wishes};
use crate::table::{ColumnType, Dialect, Reading, quoted};
use crate::{Error, Result};

/// The table, its columns and the predicates.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Columns")]
#[serde(default)]
pub struct DataOptions {
    /// Labelled samples; with a black box, a pool of inputs to draw from
    #[arg(skip)]
    pub data: Option<PathBuf>,
    /// The column with the black box's answers [default: the last]
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    /// Columns that no predicate may test, separated by commas
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    #[serde(deserialize_with = "texts")]
    #[schemars(with = "OneOrMany<String>")]
    pub ignore: Vec<String>,
    /// Thresholds for each numeric column, or `all` [default: 32]
    #[arg(long, value_name = "N")]
    pub cuts: Option<Cuts>,
    /// Read a column as number, date, category or boolean; may be repeated
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = column_and_type, hide_short_help = true)]
    #[serde(rename = "type", with = "pairs")]
    #[schemars(with = "BTreeMap<String, ColumnType>")]
    pub types: Vec<(String, ColumnType)>,
    /// Add a feature, such as 'ratio=debt / income'; may be repeated
    #[arg(long, value_name = "NAME=EXPRESSION", value_parser = name_and_expression, hide_short_help = true)]
    #[serde(with = "pairs")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub derived: Vec<(String, String)>,
    /// The predicates that models may use [default: automatic tests on every column]
    #[arg(skip)]
    pub predicate: Vec<Declared>,
}

fn column_and_type(text: &str) -> Result<(String, ColumnType), &'static str> {
    let (column, kind) = text.rsplit_once('=').ok_or("expected COLUMN=TYPE, such as zip=category")?;
    let kind = ColumnType::from_str(kind.trim(), true)
        .or(Err("the types are number, date, category and boolean"))?;
    Ok((column.trim().to_owned(), kind))
}

fn name_and_expression(text: &str) -> Result<(String, String), &'static str> {
    let (name, expression) =
        text.split_once('=').ok_or("expected NAME=EXPRESSION, such as 'ratio=debt / income'")?;
    Ok((name.trim().to_owned(), expression.to_owned()))
}

impl DataOptions {
    /// The predicates to choose, and how to read the table for them.
    pub(super) fn check(&self, dialect: &Dialect) -> Result<(Wishes, Reading)> {
        let mut wishes = Wishes::default();
        wishes.cuts = self.cuts.unwrap_or_default();
        wishes.ignore = self.ignore.iter().map(|name| name.trim().to_owned()).collect();
        wishes.missing.clone_from(&dialect.missing);
        self.derived.iter().try_for_each(|(name, expression)| wishes.derive(name, expression))?;
        self.predicate.iter().try_for_each(|declared| wishes.declare(declared))?;
        if self.cuts.is_some() && !wishes.is_automatic() {
            let message = "--cuts places automatic thresholds, but the spec declares every predicate";
            return Err(Error::Input(message.into()));
        }
        if let Some(label) = self.label.as_ref().filter(|label| wishes.ignore.contains(label)) {
            return Err(Error::Input(format!("{} is the label, so it cannot be in --ignore", quoted(label))));
        }
        let types = self.types.iter().cloned().collect();
        let mut reading = Reading { dialect: dialect.clone(), types, ..Reading::default() };
        wishes.shape(&mut reading);
        Ok((wishes, reading))
    }
}
