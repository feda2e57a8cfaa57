//! Two samples that no model can both get right.

use std::fmt;

use paretree_model::Loss;
use serde::Serialize;

use crate::Error;
use crate::predicate::{Cuts, Merged};
use crate::spec::Config;
use crate::table::{self, Samples, quoted};

/// One sample of a conflict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// Its position among the samples, from 0.
    pub row: usize,
    /// Its line, if the samples are from a text file.
    pub line: Option<u64>,
    /// Its label.
    pub label: String,
}

/// Two samples of one cell with different labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict(pub [Row; 2]);

impl Conflict {
    /// The first sample that contradicts an earlier one, and that one.
    pub(crate) fn first(config: &Config, samples: &Samples, merged: &Merged) -> Option<Self> {
        let (labels, mut first_rows) = (&samples.labels.codes, vec![None; merged.cells.len()]);
        let rows = merged.cell_of_row.iter().enumerate().find_map(|(row, &cell)| {
            let first = *first_rows[cell as usize].get_or_insert(row);
            (labels[first] != labels[row]).then_some([first, row])
        })?;
        let lines = config.data.as_deref().and_then(|path| table::lines_of(path, &config.reading, &rows));
        Some(Self([0, 1].map(|at| Row {
            row: rows[at],
            line: lines.as_ref().map(|lines| lines[at]),
            label: samples.labels.names[labels[rows[at]] as usize].clone(),
        })))
    }

    pub(super) fn refusal(&self, floor: Loss, cuts: Cuts) -> Error {
        let finer = if cuts == Cuts::All { "" } else { ", or try more --cuts" };
        Error::Input(format!(
            "no model over these tests is free of errors: no test tells apart {self}. Add --allow-floor to aim for \
             the fewest possible errors, which is {floor}{finer}"
        ))
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.0.each_ref().map(|Row { row, line, label }| match line {
            Some(line) => format!("line {line} (labelled {})", quoted(label)),
            None => format!("row {} (labelled {})", row + 1, quoted(label)),
        });
        let origin = if self.0[0].line.is_none() { ", counting from 1" } else { "" };
        write!(out, "{first} and {second}{origin}")
    }
}
