//! `paretree show`.

use crate::Result;
use crate::render::{self, Style};
use crate::report::{Choice, Report};

use super::{Printer, Selection};

#[derive(Debug, clap::Args)]
#[command(after_help = "Unless you choose a model, the front is printed with the recommended one.")]
pub struct Show {
    #[command(flatten)]
    selection: Selection,
    /// Print every model in full
    #[arg(long, conflicts_with = "point")]
    all: bool,
}

impl Show {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let mut report = Report::read(&self.selection.report)?;
        if self.selection.names_a_model() {
            let (front, point) = self.selection.find(&report, Choice::Recommended)?;
            let text = if printer.json {
                point.to_json()
            } else {
                render::point_text(&report, front, point, Style::for_stdout())
            };
            return printer.print(text);
        }
        if self.selection.class.is_some() {
            report.first = report.front(self.selection.class)?.clone();
            report.other_classes.clear();
        }
        printer.print_front(&report, self.all, None)
    }
}
