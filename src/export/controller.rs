//! A controller as a table, or as a section of a Markdown document.

use super::csv::inert;
use super::markdown::{literal, table};
use crate::render::{Controllers, Style, Words, model_text, put};
use crate::report::Point;
use crate::{Error, Result};

/// A header, then a row for each leaf.
fn leaves(controllers: Controllers, point: &Point) -> Vec<Vec<String>> {
    let conditions = Words(controllers.report).leaves(&point.model);
    let rows = point.leaves.iter().zip(conditions).enumerate().map(|(index, (leaf, condition))| {
        vec![Words::part(index, leaf), condition, leaf.label.clone(), leaf.samples.to_string()]
    });
    [["part", "condition", "action", "steps"].map(String::from).to_vec()].into_iter().chain(rows).collect()
}

pub(super) fn csv(controllers: Controllers, point: &Point) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::System(format!("cannot write CSV: {cause}"));
    // The byte-order mark tells Excel that this is UTF-8.
    let mut table = csv::Writer::from_writer(Vec::from("\u{feff}"));
    for row in leaves(controllers, point) {
        table.write_record(row.iter().map(|field| inert(field))).map_err(|error| failed(&error))?;
    }
    table.into_inner().map_err(|error| failed(&error))
}

pub(super) fn markdown(controllers: Controllers, point: &Point) -> String {
    let (report, out) = (controllers.report, &mut format!("## {}\n\n", Words::title(point)));
    put!(out, "It {}; {}.\n\n", controllers.score(point), controllers.status(point));
    model_text(report, point, Style::Plain).lines().for_each(|line| put!(out, "    {line}\n"));
    put!(out, "\n{}\n### The front\n\n", table(&leaves(controllers, point)));
    put!(out, "Searched: {}.\n\n{}\n", controllers.scope(), table(&controllers.front_table()));
    controllers.warning().iter().for_each(|warning| put!(out, "{warning}\n\n"));
    put!(out, "{}\n", literal(&report.claims.sentence()));
    std::mem::take(out)
}
