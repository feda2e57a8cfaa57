//! An inspection in words.

use std::fmt;

use itertools::Itertools;

use super::{Difference, Domain, Inspection, MinimalSupports, Support};
use crate::render::{counted, terminal};

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { samples, labels, columns, cells, conflicting_samples, conflicting_cells, floor, .. } =
            self;
        let conflicts = self.conflict.as_ref().map_or("none".into(), |conflict| {
            format!(
                "{conflicting_samples} in {}, such as {conflict}",
                counted(*conflicting_cells as u64, "cell")
            )
        });
        let domain =
            |Domain { column, values }: &Domain| format!("{}, in {column}", counted(*values as u64, "value"));
        let difference = match self.largest_difference {
            Difference { columns: None, complete: true } => "none: there is only one label".into(),
            Difference { columns: None, complete: false } => "not found in time".into(),
            Difference { columns: Some(most), complete } => format!(
                "{}{}, between samples of different labels",
                if complete { "" } else { "at least " },
                counted(most as u64, "column")
            ),
        };
        let lines = [
            ("Samples", format!("{samples}, with {}", counted(*labels as u64, "label"))),
            ("Columns that vary", columns.to_string()),
            ("Cells", cells.to_string()),
            ("Conflicting samples", conflicts),
            ("Floor", counted(*floor, "error")),
            ("Largest domain", self.largest_domain.as_ref().map_or("none".into(), domain)),
            ("Largest difference", difference),
            (
                if self.support.optimal { "Minimum support set" } else { "Small support set" },
                self.support.words(),
            ),
        ];
        lines.iter().try_for_each(|(term, text)| writeln!(out, "{term:<21}{}", terminal(text)))?;
        let Some(MinimalSupports { up_to, sets, complete }) = &self.minimal_supports else { return Ok(()) };
        let state = if *complete { "" } else { " found, and there may be more" };
        writeln!(
            out,
            "\nMinimal support sets of up to {}: {}{state}",
            counted(*up_to as u64, "column"),
            sets.len()
        )?;
        sets.iter().try_for_each(|set| writeln!(out, "  {}", terminal(&braced(set))))
    }
}

impl Support {
    fn words(&self) -> String {
        let found = format!("{}: {}", counted(self.columns.len() as u64, "column"), braced(&self.columns));
        match self.optimal {
            true => found,
            false => format!("{found}; NOT proven minimum, but any has at least {}", self.lower_bound),
        }
    }
}

fn braced(columns: &[String]) -> String {
    format!("{{{}}}", columns.iter().format(", "))
}
