//! `report.html`: one file that works offline.
//!
//! Every model is in the page as plain HTML, and a few lines of script show one at a time. Users' text
//! enters only through [`Xml`], and never enters the script or the style sheet.

mod fairness;
mod model;

use super::escape::Xml;
use super::figures::{Count, Percent, counted, interval};
use super::measure::{figures, glossary, meaning};
use super::text::NEARLY_ALL;
use super::{Controllers, Words, claim, picture_if_small, plot, put, status};
use crate::Result;
use crate::report::{ClassFront, Point, RECOMMENDATION_RULE, Report};

/// The page of a report.
pub fn page(report: &Report) -> Result<String> {
    let sections = report
        .points_with_fronts()
        .map(|(front, point)| section(report, front, point, picture_if_small(report, point).as_deref()));
    let sections: Vec<_> = sections.collect::<Result<_>>()?;
    let [top, bottom] = frame(report)?;
    Ok([top].into_iter().chain(sections).chain([bottom]).collect())
}

/// The section for one model.
pub(crate) fn section(
    report: &Report,
    front: &ClassFront,
    point: &Point,
    picture: Option<&str>,
) -> Result<String> {
    match Controllers::of(report) {
        Some(controllers) => controllers.section(point, picture),
        None => model::section(report, front, point, picture),
    }
}

/// All of the page before the models' sections, and all after them.
pub(crate) fn frame(report: &Report) -> Result<[String; 2]> {
    let out = &mut String::with_capacity(1 << 16);
    let title = match &report.label {
        _ if let Some(controllers) = Controllers::of(report) => controllers.title(),
        Some(label) => format!("The black box’s “{label}”, in simple models"),
        None => "The black box, in simple models".to_owned(),
    };
    put!(out, include_str!("head.html"), title = Xml(&title), style = include_str!("page.css"));
    lead(out, report);
    if report.smallest.is_some() {
        out.push_str("<section><h2>The result</h2>");
        points_table(out, report);
        out.push_str("</section>\n");
    } else {
        trade_off(out, report)?;
    }
    let top = std::mem::take(out);
    fairness::section(out, report)?;
    trust(out, report);
    provenance(out, report);
    put!(out, "</main><script>{}</script></body></html>\n", include_str!("page.js"));
    Ok([top, std::mem::take(out)])
}

fn trade_off(out: &mut String, report: &Report) -> Result<()> {
    let introduction = match Controllers::of(report) {
        Some(controllers) => controllers.introduction().to_owned(),
        None => format!(
            "Each point is the most correct model found for its simplicity. Correctness is {}. {}",
            meaning(report),
            glossary(report).iter().flat_map(|entry| [entry, " "]).collect::<String>()
        ),
    };
    put!(
        out,
        "<section><h2>The trade-off</h2><p>{}<span class=\"screen\">Choose a point or a row to read its model, \
         or use the ← and → keys.</span></p><div class=\"trade-off\">",
        Xml(&introduction)
    );
    clickable_plot(out, report, "wide", (580, 380))?;
    clickable_plot(out, report, "narrow", (350, 360))?;
    points_table(out, report);
    out.push_str("</div></section>\n");
    Ok(())
}

/// The name of a point's section.
pub(super) fn id(point: &Point) -> String {
    format!("{}-cost-{}", point.model.class().name(), point.cost)
}

fn lead(out: &mut String, report: &Report) {
    if let Some(controllers) = Controllers::of(report) {
        return controllers.lead(out);
    }
    let (_, point) = report.recommended();
    if let Some(minimum) = &report.smallest {
        return put!(
            out,
            "<p class=\"lead\"><a href=\"#{}\" id=\"recommended\">{}</a>.</p><p class=\"guarantee\">{}</p>",
            id(point),
            Xml(&minimum.heading(report)),
            Xml(&minimum.verdict(report))
        );
    }
    put!(
        out,
        "<p class=\"lead\">A <a href=\"#{}\" id=\"recommended\">{}</a> reaches <b>{} correctness</b> on {} of the \
         black box’s answers.",
        id(point),
        Words::title(point).to_lowercase(),
        Percent::fine(point.correctness),
        Count(report.samples)
    );
    if point.size > 0 {
        put!(
            out,
            " {} reaches {}.",
            if report.first.points[0].is_one_line() {
                "One straight line"
            } else {
                "Giving every input the same answer"
            },
            Percent::fine(report.first.points[0].correctness)
        );
    }
    put!(out, "</p><p class=\"guarantee\">{}</p>", Xml(&report.claims.sentence()));
    if let Some(region) = super::text::region(report) {
        put!(out, "<p class=\"warning\">{}</p>", Xml(&region));
    }
    if report.fronts().any(|front| !front.complete) {
        out.push_str(
            "<p class=\"warning\">The search did not prove the whole trade-off, so better models may exist. \
             The shaded area shows where.</p>",
        );
    }
}

fn clickable_plot(out: &mut String, report: &Report, class: &str, size: (u32, u32)) -> Result<()> {
    let plot::Plot { svg, places } = plot::draw(report, size)?;
    put!(out, "<figure class=\"plot {class}\">{}", svg.trim_end().trim_end_matches("</svg>"));
    for ((_, point), (x, y)) in report.points_with_fronts().zip(places) {
        put!(
            out,
            "<a href=\"#{}\"><title>{}: {}</title><circle class=\"spot\" cx=\"{x}\" cy=\"{y}\" r=\"13\"/></a>",
            id(point),
            Words::title(point),
            Xml(&Words(report).score(point))
        );
    }
    out.push_str("</svg></figure>\n");
    Ok(())
}

fn points_table(out: &mut String, report: &Report) {
    if let Some(controllers) = Controllers::of(report) {
        return controllers.points_table(out);
    }
    let recommended = report.recommended().1;
    let plain_costs = report.points().all(|point| point.cost == u64::from(point.size));
    let has_intervals = report.points().any(|point| point.interval.is_some());
    put!(
        out,
        "<div class=\"points\"><table><thead><tr><th>Model{}<th class=\"n\">Correctness{}{}<th>Status</thead><tbody>",
        if plain_costs { "" } else { "<th class=\"n\">Cost" },
        figures(report, recommended)
            .iter()
            .flat_map(|figure| ["<th class=\"n figure\">", figure.0])
            .collect::<String>(),
        if has_intervals { "<th class=\"n interval\">On new inputs" } else { "" }
    );
    for (front, point) in report.points_with_fronts() {
        let class =
            if report.other_classes.is_empty() { String::new() } else { format!("{}, ", front.class.name()) };
        let star =
            if std::ptr::eq(point, recommended) { " <span title=\"recommended\">★</span>" } else { "" };
        put!(
            out,
            "<tr><td><a href=\"#{}\">{class}{}</a>{star}",
            id(point),
            counted(point.size.into(), "test")
        );
        if !plain_costs {
            put!(out, "<td class=\"n\">{}", point.cost);
        }
        put!(out, "<td class=\"n\">{}", Xml(&Percent::fine(point.correctness).to_string()));
        figures(report, point).iter().for_each(|figure| put!(out, "<td class=\"n\">{}", Xml(&figure.1)));
        if has_intervals {
            put!(out, "<td class=\"n interval\">{}", point.interval.map(interval).unwrap_or_default());
        }
        let class = if point.optimal { "proven" } else { "unproven" };
        put!(out, "<td class=\"{class}\">{}\n", Xml(&status(report, front, point)));
    }
    out.push_str("</tbody></table></div>");
}

fn trust(out: &mut String, report: &Report) {
    out.push_str("<section class=\"trust\"><h2>How far to trust this</h2><dl>");
    let mut entry = |term: &str, text: &str| put!(out, "<dt>{term}<dd>{}", Xml(text));
    match Controllers::of(report) {
        Some(controllers) => controllers.glossary().iter().for_each(|(term, text)| entry(term, text)),
        None => trust_entries(report, &mut entry),
    }
    out.push_str("</dl></section>\n");
}

fn trust_entries(report: &Report, entry: &mut dyn FnMut(&str, &str)) {
    entry("Guarantee", &claim(&report.claims));
    let scope = |front: &ClassFront| {
        Some(format!(
            "Each {}: {}.",
            super::kind(front.limits.as_ref()?),
            super::scope::scope(report, front)?
        ))
    };
    let scopes: Vec<_> = report.fronts().filter_map(scope).collect();
    if !scopes.is_empty() {
        entry("What was searched", &scopes.join(" "));
    }
    if let Some(basis) = &report.claims.intervals {
        entry("On new inputs", &basis.sentence());
    }
    if report.run.options["certify"] == true {
        entry(
            "Certificate",
            "The run was asked for proofs. “paretree verify” on this page’s folder checks them, and says which \
             points they cover.",
        );
    }
    if report.smallest.is_some() {
        return;
    }
    entry(
        "Proven best",
        "On these samples, no model of the same class, within the run’s limits, is as simple and more correct, \
         or simpler and as correct.",
    );
    if let Some(floor) = report.floor.filter(|&floor| report.correctness(floor) < NEARLY_ALL) {
        entry(
            "Limit of these predicates",
            &format!(
                "The predicates are the tests that a model may use. Samples that no predicate tells apart get \
                 the same answer, so no model of any size exceeds {} on these samples. Close to that limit, only better \
                 predicates can help.",
                Percent::fine(report.correctness(floor))
            ),
        );
    }
    let summed = if report.first.points[0].mean_cost.is_some() {
        " over the tests that each sample meets"
    } else {
        ""
    };
    entry(
        "Cost",
        &format!("Each test costs 1 unless the run set other costs, and a model’s cost is the sum{summed}."),
    );
    entry("★ Recommended", &format!("It is {RECOMMENDATION_RULE}."));
}

fn provenance(out: &mut String, report: &Report) {
    let run = &report.run;
    let (seed, noun) = match report.control {
        Some(_) => (String::new(), "start"),
        None => (format!(", seed {}", run.seed), "sample"),
    };
    put!(out, "<footer><p>paretree {}{seed}, {}", Xml(&run.version), counted(report.samples, noun));
    if let Some(queries) = report.claims.queries {
        put!(out, ", queries to the black box: {}", Count(queries));
    }
    for limits in
        report.fronts().filter_map(|front| front.limits.as_ref()).filter(|_| report.smallest.is_none())
    {
        put!(out, ". Each {} has at most {}", super::kind(limits), counted(limits.max_size.into(), "test"));
    }
    put!(out, ".<p>Hash of the {noun}s: <code>{}</code>", Xml(&run.samples_hash));
    if let Some(hash) = &run.command_hash {
        put!(out, "<p>Hash of the command: <code>{}</code>", Xml(hash));
    }
    put!(
        out,
        "<details><summary>Options</summary><code>{}</code></details></footer>",
        Xml(&run.options.to_string())
    );
}
