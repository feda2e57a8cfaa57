//! `paretree evaluate`.

use std::path::PathBuf;

use crate::render::{self, Style};
use crate::report::{Branches, Report};
use crate::table::{self, Dialect};
use crate::{Error, Result};

use super::Printer;
use super::predict::note_surprises;

const MOST_LABELS_NAMED: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Evaluate {
    /// report.json, or the folder that holds it
    report: PathBuf,
    /// A table of inputs with the black box's answers, or - for standard input
    data: PathBuf,
    /// The column of answers [default: the report's, or else the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The chance that an interval misses the truth
    #[arg(long, value_name = "D", default_value_t = 0.05)]
    delta: f64,
    #[command(flatten)]
    dialect: Dialect,
}

impl Evaluate {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let report = Report::read(&self.report)?;
        report.check_has_samples()?;
        let reading = report.reading(self.dialect);
        let label = self.label.as_ref().or(report.label.as_ref());
        let (samples, summary) = table::read_samples(&self.data, label.map(String::as_str), &reading)?;
        summary.notes.iter().for_each(|note| printer.note(note));
        let evaluation = report.evaluate(&samples, self.delta)?;
        let models = report.points().map(|point| &point.model);
        note_surprises(printer, &report, &Branches::new(&report.predicates, models, &samples.inputs)?);
        let unknown = &evaluation.unknown_labels;
        let named =
            render::terminal(&unknown[..unknown.len().min(MOST_LABELS_NAMED)].join(", ")).into_owned();
        if unknown.len() == samples.labels.names.len() {
            return Err(Error::Input(format!(
                "the report knows none of the table's labels (such as {named}); name the column of answers with --label"
            )));
        }
        if !unknown.is_empty() {
            printer.note(&format!("labels that the report does not know count as errors (such as {named})"));
        }
        let text = if printer.json {
            evaluation.to_json()
        } else {
            render::evaluation(&evaluation, Style::for_stdout())
        };
        printer.print(text)
    }
}
