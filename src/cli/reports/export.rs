//! `paretree export`.

use std::io::IsTerminal;

use crate::export::{Format, export};
use crate::render::terminal;
use crate::report::{Choice, Report};
use crate::{Error, Result};

use super::{Printer, Selection};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Unless you choose a model, the last of the front is exported, as `predict` applies it."
)]
pub struct Export {
    #[command(flatten)]
    selection: Selection,
    /// python, rust, sql, csv, markdown, dot, svg or png
    #[arg(long, short, alias = "to", hide_possible_values = true)]
    format: Format,
}

impl Export {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let report = Report::read(&self.selection.report)?;
        let (front, point) = self.selection.find(&report, Choice::Last)?;
        let content = export(&report, front, point, self.format)?;
        if !std::io::stdout().is_terminal() {
            return printer.print(content);
        }
        // SQL has no escapes, so it may hold a label's control characters as they are.
        let text = String::from_utf8(content).map_err(|_| {
            Error::Input("a PNG cannot be shown here; send it to a file with `> model.png`".into())
        })?;
        text.lines().try_for_each(|line| printer.print(format!("{}\n", terminal(line))))
    }
}
