//! What was understood of a file, for the user to check at a glance.

use std::fmt;

use itertools::Itertools;
use rayon::prelude::*;

use super::names::some_of;
use super::typing::near_twins;
use super::{Column, ColumnType, Table, Values, quoted};

/// What was read. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The label column, if there is one.
    pub label: Option<String>,
    /// What the user should know beyond that line.
    pub notes: Vec<String>,
    /// The start of the line: the file, its rows and its inputs.
    overview: String,
    /// The remaining clauses of the line.
    clauses: Vec<String>,
}

impl Summary {
    /// `unused` has the name of each column that gets no predicate, with the reason.
    pub(super) fn new(file: &str, table: &Table, mut unused: Vec<(String, &str)>) -> Self {
        let listed: rustc_hash::FxHashSet<&str> = unused.iter().map(|(name, _)| name.as_str()).collect();
        let unlisted = table.columns.iter().filter(|column| !listed.contains(column.name.as_str()));
        let (keys, inputs): (Vec<_>, Vec<_>) = unlisted.partition(|column| column.is_identifier());
        unused
            .extend(keys.iter().map(|column| (column.name.clone(), "text that differs in nearly every row")));

        let kinds = [
            (ColumnType::Number, "numeric"),
            (ColumnType::Category, "categorical"),
            (ColumnType::Boolean, "boolean"),
            (ColumnType::Date, "date"),
        ];
        let counted =
            kinds.map(|(kind, word)| (inputs.iter().filter(|c| c.values.kind() == kind).count(), word));
        let kinds =
            counted.iter().filter(|kind| kind.0 > 0).map(|(n, word)| format!("{n} {word}")).join(", ");
        let kinds = if inputs.is_empty() { String::new() } else { format!(" ({kinds})") };
        let overview =
            format!("{file}: {}, {}{kinds}", count(table.rows, "row"), count(inputs.len(), "input"));

        let mut summary = Self { overview, ..Self::default() };
        summary.add_count(inputs.iter().map(|column| column.values.missing()).sum(), "missing value", "");
        for (reason, columns) in
            &unused.iter().filter(|column| !column.1.is_empty()).chunk_by(|column| column.1)
        {
            let names = columns.map(|(name, _)| name.as_str()).filter(|name| !name.is_empty());
            summary.add(match some_of(names) {
                names if names.is_empty() => format!("left out {reason}"),
                names => format!("left out {names} ({reason})"),
            });
        }
        let twins = |column: &&Column| {
            let Values::Categories(texts) = &column.values else { return None };
            let [a, b] = near_twins(texts)?.map(quoted);
            Some(format!("{a} and {b} are two categories of {}", quoted(&column.name)))
        };
        let share = if table.rows < 10_000 { usize::MAX } else { 1 };
        summary.notes = inputs.par_iter().with_min_len(share).filter_map(twins).collect();
        summary
    }

    pub(super) fn add(&mut self, clause: impl Into<String>) {
        self.clauses.push(clause.into());
    }

    /// Adds a clause such as `2 blank rows skipped`, unless there are none.
    pub(super) fn add_count(&mut self, number: usize, noun: &str, rest: &str) {
        if number > 0 {
            self.add(count(number, noun) + rest);
        }
    }
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", [&self.overview].into_iter().chain(&self.clauses).format("; "))
    }
}
