//! What a user may say about how a table is read.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Table, quoted};
use crate::{Error, Result};

/// What the fields of a column mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    /// Floating-point numbers.
    Number,
    /// Days of the calendar.
    Date,
    /// Texts that match exactly.
    Category,
    /// `true` and `false`, or `yes` and `no`, in any letter case.
    Boolean,
}

impl ColumnType {
    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Number => "numbers",
            Self::Date => "dates",
            Self::Category => "categories",
            Self::Boolean => "booleans",
        }
    }
}

/// The mark between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all, and a comment would lengthen --help")]
pub enum Decimal {
    #[value(alias = ".")]
    #[serde(alias = ".")]
    Point,
    #[value(alias = ",")]
    #[serde(alias = ",")]
    Comma,
}

/// How a file is written, where that cannot be told from the file.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "File format")]
pub struct Dialect {
    /// The character between fields, or `tab` [default: detected]
    #[arg(long, value_name = "CHAR", hide_short_help = true)]
    pub delimiter: Option<String>,
    /// The decimal mark [default: detected]
    #[arg(long, value_name = "MARK", hide_short_help = true)]
    pub decimal: Option<Decimal>,
    /// The encoding of a file with no byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub encoding: Option<String>,
    /// The line that names the columns [default: the first below any title]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub header_line: Option<usize>,
    /// Another text that means a missing value; may be repeated
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true, hide_short_help = true)]
    #[serde(deserialize_with = "crate::spec::texts")]
    #[schemars(with = "crate::spec::OneOrMany<crate::spec::Scalar>")]
    pub missing: Vec<String>,
    /// The form of dates that are not ISO, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT", hide_short_help = true)]
    pub date_format: Option<String>,
}

impl Dialect {
    pub(super) fn delimiter(&self) -> Result<Option<u8>> {
        let byte = |text: &String| match text.as_bytes() {
            b"tab" | b"\\t" => Ok(b'\t'),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
            _ => Err(Error::Input(format!("--delimiter takes one character or `tab`, not {}", quoted(text)))),
        };
        self.delimiter.as_ref().map(byte).transpose()
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static encoding_rs::Encoding>> {
        let find = |name: &String| {
            encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                Error::Input(format!("--encoding {} is unknown; try windows-1252 or utf-16le", quoted(name)))
            })
        };
        // UTF-8 passes through, so that a wrong byte is an error and not a replacement character.
        Ok(self.encoding.as_ref().map(find).transpose()?.filter(|&found| found != encoding_rs::UTF_8))
    }
}

/// Which columns to read, and how.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// How the file is written.
    pub dialect: Dialect,
    /// The columns whose type is not to be inferred.
    pub types: BTreeMap<String, ColumnType>,
    /// Columns that no predicate may test.
    pub ignore: Vec<String>,
    /// If given, the only inputs that predicates test.
    pub only: Option<Vec<String>>,
    /// Keeps every input as it was written, for a black box. Untested columns are then kept too.
    pub keep_written: bool,
    /// A pool's label column, which is dropped if it is there.
    pub without: Option<String>,
    /// Columns that the measure reads, and that are never taken for the label.
    pub aside: Vec<String>,
    /// Whether the label is a number, to be kept however many values it has.
    pub numeric_label: bool,
}

impl Reading {
    /// For more rows of a table: its columns keep their types.
    pub fn like(mut self, table: &Table) -> Self {
        self.types.extend(table.columns.iter().map(|column| (column.name.clone(), column.values.kind())));
        self
    }
}
