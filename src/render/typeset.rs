//! Sets text for a terminal: emphasis, tables and paragraphs.

use std::io::IsTerminal;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{put, terminal};

const PARAGRAPH_WIDTH: usize = 100;

/// Whether text may use a terminal's bold and dim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No escape sequences.
    Plain,
    /// Bold and dim.
    Ansi,
}

impl Style {
    /// Plain, unless standard output is a terminal and `NO_COLOR` is not set.
    pub(crate) fn for_stdout() -> Self {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        if std::io::stdout().is_terminal() && !refused { Self::Ansi } else { Self::Plain }
    }

    pub(super) fn bold(self, text: &str) -> String {
        self.paint(1, text)
    }

    pub(super) fn dim(self, text: &str) -> String {
        self.paint(2, text)
    }

    fn paint(self, code: u8, text: &str) -> String {
        match self {
            Self::Plain => text.to_owned(),
            Self::Ansi => format!("\x1b[{code}m{text}\x1b[0m"),
        }
    }
}

/// A header, then the figures of each row.
pub(super) fn headed(rows: Vec<Vec<(&str, String)>>) -> Vec<Vec<String>> {
    let header = rows.first().into_iter().flatten().map(|(heading, _)| (*heading).to_owned()).collect_vec();
    let width = header.len();
    let rows = rows.into_iter().map(|row| {
        row.into_iter().map(|cell| cell.1).pad_using(width, |_| String::new()).take(width).collect()
    });
    [header].into_iter().chain(rows).collect()
}

/// Columns are set flush right, but for the last.
pub(super) fn table(rows: &[Vec<String>], style: Style) -> String {
    let widths =
        (0..rows[0].len() - 1).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let widths = widths.chain([0]).collect_vec();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:>width$}")).join("  ")
    };
    [style.dim(&line(&rows[0]))]
        .into_iter()
        .chain(rows[1..].iter().map(line))
        .map(|line| line + "\n")
        .collect()
}

pub(super) fn paragraph(out: &mut String, text: &str) {
    for line in super::font::wrap(&terminal(text), PARAGRAPH_WIDTH as f32, |_| 1.0) {
        put!(out, "{line}\n");
    }
}
