//! A controller as a table, or as a section of a Markdown document.

use super::markdown::{literal, table};
use crate::render::{Controllers, Style, Words, model_text, put};
use crate::report::Point;

/// A header, then a row for each leaf.
pub(super) fn leaves(controllers: Controllers, point: &Point) -> Vec<Vec<String>> {
    let conditions = Words(controllers.report).leaves(&point.model);
    let rows = point.leaves.iter().zip(conditions).enumerate().map(|(index, (leaf, condition))| {
        vec![Words::part(index, leaf), condition, leaf.label.clone(), leaf.samples.to_string()]
    });
    [["part", "condition", "action", "steps"].map(String::from).to_vec()].into_iter().chain(rows).collect()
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
