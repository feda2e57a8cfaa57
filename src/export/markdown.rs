//! A model as a section of a Markdown document.

use itertools::Itertools;

use crate::render::{
    Percent, Style, Words, claim, front_table, measure_note, model_text, put, status, terminal,
};
use crate::report::{ClassFront, Point, Report};

pub(super) fn section(report: &Report, front: &ClassFront, point: &Point) -> String {
    let out = &mut format!("## {}\n\n", Words::title(point));
    let standing = format!(
        "{} on {} samples; {}.",
        Percent::fine(point.correctness),
        report.samples,
        status(report, front, point)
    );
    put!(out, "Correctness {} {}\n\n", literal(&standing), Words::reading(point));
    // An indented block has no fence that a label could close.
    model_text(report, point, Style::Plain).lines().for_each(|line| put!(out, "    {line}\n"));

    let mut rows = vec![
        [
            "part",
            "when",
            "answer",
            "samples",
            "share",
            if report.measure.is_numeric() { "fit" } else { "agreement" },
        ]
        .map(String::from)
        .to_vec(),
    ];
    for (index, (leaf, condition)) in point.leaves.iter().zip(Words(report).leaves(&point.model)).enumerate()
    {
        rows.push(vec![
            Words::part(index, leaf),
            condition,
            leaf.label.clone(),
            leaf.samples.to_string(),
            Percent::rough(report.share(leaf.samples)).to_string(),
            Words(report).support(leaf)[1].trim_end_matches(" agree").to_owned(),
        ]);
    }
    put!(out, "\n{}\n", table(&rows));
    for note in Words(report).notes(&point.model) {
        put!(out, "- {}\n", literal(&note));
    }
    put!(out, "\n### The front\n\n{}\n", table(&front_table(report, front)));
    measure_note(report).iter().for_each(|note| put!(out, "{}\n\n", literal(note)));
    put!(out, "{}\n", literal(&claim(&report.claims)));
    if let Some(basis) = &report.claims.intervals {
        put!(out, "\n{}\n", basis.sentence());
    }
    std::mem::take(out)
}

pub(super) fn table(rows: &[Vec<String>]) -> String {
    let mut lines = rows
        .iter()
        .map(|row| format!("| {} |\n", row.iter().map(|cell| literal(cell)).format(" | ")))
        .collect_vec();
    lines.insert(1, format!("|{}\n", " --- |".repeat(rows[0].len())));
    lines.concat()
}

/// Text within a line, with all that could start markup, HTML or a formula escaped.
pub(super) fn literal(text: &str) -> String {
    let out = &mut String::new();
    for char in terminal(text).chars() {
        match char {
            '<' => out.push_str("&lt;"),
            '&' => out.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => put!(out, "\\{char}"),
            _ => out.push(char),
        }
    }
    std::mem::take(out)
}
