//! The page's section for one model.

use std::cmp::Reverse;
use std::fmt;

use itertools::Itertools;
use paretree_model::{Class, Label};

use super::id;
use crate::Result;
use crate::render::escape::Xml;
use crate::render::figures::{Count, Percent, counted, interval};
use crate::render::measure::{figures, fit_note};
use crate::render::{Palette, Style, Words, model_text, put, status, survival_plot};
use crate::report::{ClassFront, Point, Report};

/// A confusion matrix over more labels becomes a list of the commonest confusions.
const MOST_MATRIX_LABELS: usize = 10;
const MOST_CONFUSIONS: usize = 12;

/// A percentage, which may start with `<` or `>`, in HTML.
struct Share(Percent);

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Xml(&self.0.to_string()).fmt(out)
    }
}

pub(crate) fn section(
    report: &Report,
    front: &ClassFront,
    point: &Point,
    picture: Option<&str>,
) -> Result<String> {
    let out = &mut String::with_capacity(2 * picture.map_or(0, str::len) + 2048);
    let recommended = std::ptr::eq(point, report.recommended().1);
    put!(out, "<section class=\"model\" id=\"{}\"><h2>{}", id(point), Words::title(point));
    if recommended {
        out.push_str(" <span class=\"badge\">★ recommended</span>");
    }
    let class = if point.optimal { "proven" } else { "unproven" };
    put!(out, " <span class=\"badge {class}\">{}</span></h2>", Xml(&status(report, front, point)));
    put!(out, "<p><b>{} correctness</b>", Share(Percent::fine(point.correctness)));
    if let Some(limits) = point.interval {
        put!(out, " ({} on new inputs)", interval(limits));
    }
    figures(report, point).iter().for_each(|(heading, figure)| put!(out, ", {heading} {}", Xml(figure)));
    out.push_str(". ");
    let has_labels = !report.measure.is_numeric();
    if has_labels {
        put!(
            out,
            "It differs from the black box on {} of {}. ",
            Count(point.errors),
            counted(report.samples, "sample")
        );
    }
    if let Some(simpler) = front.points.iter().rfind(|other| other.cost < point.cost) {
        gain(out, report, point, simpler);
    }
    let Some(picture) = picture else {
        put!(
            out,
            "<p>It is too large to show here; <code>paretree show</code> and <code>export</code> take it whole."
        );
        out.push_str("</section>\n");
        return Ok(std::mem::take(out));
    };
    put!(
        out,
        "<figure class=\"picture\"><div class=\"scroll\">{picture}</div><figcaption>{}{}</figcaption></figure>",
        Words::reading(point),
        if has_labels { " “Agree” is how often the black box gives the same answer there." } else { "" }
    );
    if let Some(curves) = survival_plot(point)? {
        put!(out, "<h3>Survival in each leaf</h3><figure class=\"picture\">{curves}</figure>");
    }
    leaves(out, report, point);
    if has_labels {
        confusion(out, report, point);
    }
    if let Some(hybrid) = &point.hybrid {
        put!(
            out,
            "<details><summary>The hybrid, with {}</summary><pre>",
            counted(hybrid.size.into(), "test")
        );
        model_text(report, hybrid, Style::Plain).lines().for_each(|line| put!(out, "{}\n", Xml(line)));
        out.push_str("</pre></details>");
    }
    examples(out, report, point);
    let notes = Words(report).notes(&point.model);
    if !notes.is_empty() {
        out.push_str("<details><summary>Missing values and unseen categories</summary><ul>");
        notes.iter().for_each(|note| put!(out, "<li>{}", Xml(note)));
        out.push_str("</ul></details>");
    }
    out.push_str("</section>\n");
    Ok(std::mem::take(out))
}

fn gain(out: &mut String, report: &Report, point: &Point, simpler: &Point) {
    put!(
        out,
        "<span class=\"gain\">Over the <a href=\"#{}\">next simpler model</a> it gains {} percentage points \
         for {} more in cost",
        id(simpler),
        Xml(&Percent::fine(point.correctness - simpler.correctness).points()),
        point.cost - simpler.cost
    );
    let (now, before) = (Words(report).columns(&point.model), Words(report).columns(&simpler.model));
    for (change, columns, others) in [("brings in", &now, &before), ("does without", &before, &now)] {
        let changed = columns.iter().filter(|column| !others.contains(column)).join(", ");
        if !changed.is_empty() {
            put!(out, "; it {change} <i>{}</i>", Xml(&changed));
        }
    }
    out.push_str(".</span>");
}

fn leaves(out: &mut String, report: &Report, point: &Point) {
    let (heading, when) = match point.model.class() {
        Class::Tree | Class::Diagram => ("Each leaf", "When"),
        Class::List => ("Each rule", "When no earlier rule applies, and"),
        Class::Set => ("Each rule (their samples may overlap)", "When"),
    };
    let (member, answer) =
        if point.model.members().len() > 1 { ("<th>Member", "Vote") } else { ("", "Answer") };
    put!(
        out,
        "<h3>{heading}</h3><div class=\"scroll\"><table class=\"leaves\"><thead><tr>{member}<th>{when}<th>{answer}\
         <th class=\"n\">Samples<th class=\"n\">Share<th class=\"n\">{}</thead>",
        if report.measure.is_numeric() { "Fit" } else { "Agree" }
    );
    let palette = Palette::new(report);
    for (leaf, condition) in point.leaves.iter().zip(Words(report).leaves(&point.model)) {
        out.push_str("<tr>");
        leaf.member.iter().for_each(|at| put!(out, "<td>{}", at + 1));
        put!(
            out,
            "<td>{}<td><span class=\"answer\" style=\"background:{}\">{}</span><td class=\"n\">{}<td class=\"n\">{}",
            Xml(&condition),
            palette.colour(&leaf.label).tint,
            Xml(&leaf.label),
            Count(leaf.samples),
            Share(Percent::rough(report.share(leaf.samples)))
        );
        match (leaf.agreement(), &leaf.fit) {
            (_, Some(fit)) => put!(out, "<td class=\"n\">{}\n", fit_note(fit)),
            (Some(agreement), _) => put!(out, "<td class=\"n\">{}\n", Share(Percent::rough(agreement))),
            _ => out.push_str("<td class=\"n\">–\n"),
        }
    }
    out.push_str("</table></div>");
}

fn confusion(out: &mut String, report: &Report, point: &Point) {
    let name = |label: Label| Xml(&report.labels[label.index()]);
    if report.labels.len() > MOST_MATRIX_LABELS {
        let wrong = point.confusion.iter().filter(|cell| cell.0 != cell.1);
        let commonest = wrong.k_smallest_by_key(MOST_CONFUSIONS, |cell| (Reverse(cell.2), cell.0, cell.1));
        out.push_str(
            "<h3>The commonest confusions</h3><div class=\"scroll\"><table class=\"confusion\"><thead><tr>\
             <th>The black box says<th>This model says<th class=\"n\">Samples</thead>",
        );
        let mut others = point.errors;
        for &(truth, answer, count) in commonest {
            put!(out, "<tr><td>{}<td>{}<td class=\"n\">{}", name(truth), name(answer), Count(count));
            others -= count;
        }
        put!(
            out,
            "<tr><td colspan=\"2\">All other confusions<td class=\"n\">{}</table></div>",
            Count(others)
        );
        return;
    }
    let labels = || (0..report.labels.len()).map(Label::new);
    put!(
        out,
        "<h3>Confusion matrix</h3><div class=\"scroll\"><table class=\"confusion\"><thead><tr>\
         <th rowspan=\"2\">The black box says<th colspan=\"{}\" class=\"over\">This model says<tr>",
        report.labels.len()
    );
    labels().for_each(|answer| put!(out, "<th class=\"n\">{}", name(answer)));
    out.push_str("</thead>");
    for truth in labels() {
        put!(out, "<tr><th>{}", name(truth));
        for answer in labels() {
            let count = point
                .confusion
                .iter()
                .find(|cell| (cell.0, cell.1) == (truth, answer))
                .map_or(0, |cell| cell.2);
            let class = match count {
                0 => "n",
                _ if truth == answer => "n same",
                _ => "n differs",
            };
            put!(out, "<td class=\"{class}\">{}", Count(count));
        }
    }
    out.push_str("</table></div>");
}

fn examples(out: &mut String, report: &Report, point: &Point) {
    let Some(examples) = report.examples.as_ref().filter(|_| !point.examples.is_empty()) else { return };
    out.push_str(
        "<h3>Some rows on which it differs</h3><div class=\"scroll\"><table class=\"examples\"><thead><tr>\
         <th>Black box<th>This model",
    );
    examples.columns.iter().for_each(|column| put!(out, "<th>{}", Xml(column)));
    out.push_str("</thead>");
    for &(row, answer) in &point.examples {
        let (fields, truth) = &examples.rows[row];
        put!(
            out,
            "<tr><th>{}<th>{}",
            Xml(&report.labels[truth.index()]),
            Xml(&report.labels[answer.index()])
        );
        fields.iter().for_each(|field| put!(out, "<td>{}", Xml(field)));
    }
    out.push_str("</table></div>");
}
