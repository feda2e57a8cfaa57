//! `paretree predict`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Result;
use crate::render::{Words, terminal};
use crate::report::{Branches, Choice, Report};
use crate::table::{self, Dialect};
use serde_json::json;

use super::{Printer, Selection};

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Debug, clap::Args)]
#[command(after_help = "Unless you choose a model, the last of the front is applied: the most correct.")]
pub struct Predict {
    #[command(flatten)]
    selection: Selection,
    /// A table with the columns that the model tests, in any order, or - for standard input
    inputs: PathBuf,
    /// After each label and a tab, give the path or rule behind it
    #[arg(long)]
    why: bool,
    #[command(flatten)]
    dialect: Dialect,
}

impl Predict {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let report = Report::read(&self.selection.report)?;
        let point = self.selection.find(&report, Choice::Last)?.1;
        let model = &point.model;
        let reading = crate::predicate::reading(&report.needs(point), self.dialect);
        let (inputs, summary) = table::read(&self.inputs, &reading)?;
        summary.notes.iter().for_each(|note| printer.note(note));
        let branches = Branches::new(&report.predicates, [model], &inputs)?;
        note_surprises(printer, &report, &branches);

        let numbers = report.measure.is_numeric().then(|| point.numbers(&branches, &inputs)).transpose()?;
        let mut reasons = BTreeMap::new();
        let tests = model.tests();
        let mut buffer = String::new();
        for (row, label) in branches.apply(model).labels().into_iter().enumerate() {
            let why = self.why.then(|| {
                let pattern: Vec<_> = tests.iter().map(|&id| branches.branch(id, row)).collect();
                &*reasons
                    .entry(pattern)
                    .or_insert_with(|| Words(&report).why(model, |id| branches.branch(id, row)))
            });
            let number = numbers.as_ref().map(|numbers| numbers[row]);
            let answer = || number.map_or_else(|| json!(label), |number| json!(number));
            let text = || number.map_or_else(|| terminal(label), |number| number.to_string().into());
            match (printer.json, why) {
                (true, Some(why)) => buffer += &json!({"label": answer(), "why": why}).to_string(),
                (true, None) => buffer += &json!({"label": answer()}).to_string(),
                (false, Some(why)) => buffer.extend([&text(), "\t", &terminal(why)]),
                (false, None) => buffer += &text(),
            }
            buffer.push('\n');
            if buffer.len() >= BUFFER_BYTES {
                printer.print(&buffer)?;
                buffer.clear();
            }
        }
        printer.print(buffer)
    }
}

/// Counts, for each column, the values of a kind that the report's samples did not have.
pub(super) fn note_surprises(printer: &Printer, report: &Report, branches: &Branches) {
    let unseen = branches.unseen().filter(|(id, _)| !report.meet_unlisted.contains(id));
    let missing = branches.missing().filter(|(id, _)| !report.meet_missing.contains(id));
    let surprises =
        unseen.map(|found| (found, "an unseen category")).chain(missing.map(|found| (found, "no value")));
    let mut counts = BTreeMap::new();
    for ((id, rows), what) in surprises {
        let count = counts.entry((&report.predicates[id.index()].column, what)).or_insert(0);
        *count = rows.max(*count);
    }
    for ((column, what), rows) in counts {
        let rows = if rows == 1 { "1 row has".to_owned() } else { format!("{rows} rows have") };
        printer.note(&format!(
            "{rows} {what} in `{column}`; each test has a branch for that, which `paretree show --cost C` names"
        ));
    }
}
