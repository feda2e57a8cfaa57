//! What the terminal shows.

use itertools::Itertools;

use super::figures::{Count, Percent, counted, interval, significant};
use super::measure::{figures, glossary, meaning};
use super::typeset::{headed, paragraph, table};
use super::{Style, Words, model_text, put, terminal};
use crate::pac::Claims;
use crate::report::{ClassFront, Point, RECOMMENDATION_RULE, Report, Role};
use crate::smallest::Minimum;

const MOST_FAIR_ROWS: usize = 15;
/// A limit on correctness above this is not worth a sentence.
pub(super) const NEARLY_ALL: f64 = 0.9999;

/// The table of each front, the recommended model in full (or all models), and the guarantee.
pub fn summary(report: &Report, style: Style, all_models: bool) -> String {
    if let Some(minimum) = &report.smallest {
        return smallest(report, minimum, style);
    }
    let out = &mut String::new();
    let (_, recommended) = report.recommended();
    for front in report.fronts() {
        let state =
            if front.complete { "proven complete" } else { "NOT proven complete: better models may exist" };
        let votes =
            if front.limits.as_ref().is_some_and(|limits| limits.ensemble > 1) { "votes of " } else { "" };
        let heading =
            format!("Best {votes}{}s on {}, {state}", front.class.name(), counted(report.samples, "sample"));
        put!(out, "{}\n", style.bold(&heading));
        if let Some(scope) = super::scope::scope(report, front) {
            put!(out, "{}\n", style.dim(&format!("Searched: {scope}")));
        }
        let mut rows = front_table(report, front);
        rows[0].insert(0, String::new());
        for (row, point) in rows[1..].iter_mut().zip(&front.points) {
            row.insert(0, if std::ptr::eq(point, recommended) { "*" } else { "" }.to_owned());
        }
        put!(out, "{}\n", table(&rows, style));
    }
    if let Some(fairness) = &report.fairness {
        let state = if fairness.complete { "proven complete" } else { "NOT proven complete" };
        put!(
            out,
            "{}\n",
            style.bold(&format!("Best trees against disparity, {state}; --max-disparity chooses one"))
        );
        let (last, shown) = (fairness.points.len() - 1, thinned(&fairness.points, all_models));
        put!(out, "{}", table(&points_table(report, &report.first, &shown), style));
        if shown.len() <= last {
            put!(
                out,
                "These are {} of {} points; `paretree show --all` lists them all.\n",
                shown.len(),
                last + 1
            );
        }
        out.push('\n');
    }
    if let Some(note) = measure_note(report) {
        paragraph(out, &note);
        out.push('\n');
    }
    if let Some(region) = region(report) {
        put!(out, "{region}\n\n");
    }
    if all_models {
        let others = report.points().filter(|&point| !std::ptr::eq(point, recommended));
        others.for_each(|point| put!(out, "{}\n", titled(report, point, style)));
    }
    paragraph(out, &format!("* Recommended: {RECOMMENDATION_RULE}."));
    put!(out, "\n{}\n", titled(report, recommended, style));
    if let Some(most) = report.floor.map(|floor| report.correctness(floor)).filter(|&most| most < NEARLY_ALL)
    {
        let most = Percent::fine(most);
        paragraph(out, &format!("With these predicates no model of any size exceeds {most} on the samples."));
    }
    claims(out, &report.claims);
    std::mem::take(out)
}

/// Of a long front against disparity: both ends, and the best point within each of evenly spaced limits.
fn thinned(points: &[Point], all: bool) -> Vec<&Point> {
    if all || points.len() <= MOST_FAIR_ROWS {
        return points.iter().collect();
    }
    let (disparity, steps) = (|point: &Point| point.disparity.unwrap_or(0.0), MOST_FAIR_ROWS - 1);
    let (low, high) = (disparity(&points[0]), disparity(&points[points.len() - 1]));
    let limits = (1..steps).map(|step| low + (high - low) * step as f64 / steps as f64);
    let best =
        limits.map(|limit| points.partition_point(|point| disparity(point) <= limit).saturating_sub(1));
    [0].into_iter().chain(best).chain([points.len() - 1]).dedup().map(|at| &points[at]).collect()
}

fn smallest(report: &Report, minimum: &Minimum, style: Style) -> String {
    let (out, point) = (&mut String::new(), &report.first.points[0]);
    put!(out, "{}\n", style.bold(&minimum.heading(report)));
    if let Some(scope) = super::scope::scope(report, &report.first) {
        put!(out, "{}\n", style.dim(&format!("Searched: {scope}")));
    }
    put!(out, "\n{}\n", titled(report, point, style));
    if point.errors > 0 {
        let (errors, samples) = (counted(point.errors, "error"), counted(report.samples, "sample"));
        paragraph(
            out,
            &format!("It makes {errors} on {samples}, where samples conflict. No model makes fewer."),
        );
    }
    paragraph(out, &minimum.verdict(report));
    claims(out, &report.claims);
    std::mem::take(out)
}

/// One model in full, with how far to trust it.
pub fn point_text(report: &Report, front: &ClassFront, point: &Point, style: Style) -> String {
    let out = &mut titled(report, point, style);
    let errors = match report.measure.is_numeric() {
        true => format!("A loss of {}", significant(point.loss.0, 6)),
        false => counted(point.errors, "error"),
    };
    put!(out, "\n{errors} on {}; {}.\n", counted(report.samples, "sample"), status(report, front, point));
    if let Some(note) = measure_note(report) {
        let figures =
            figures(report, point).into_iter().map(|(heading, figure)| format!("{heading}: {figure}\n"));
        out.extend(figures);
        if point.role != Role::Hybrid {
            paragraph(out, &note);
        }
    }
    if let Some(limits) = point.interval {
        put!(out, "Correctness on new inputs: {}.\n", interval(limits));
    }
    for note in Words(report).notes(&point.model) {
        put!(out, "{}\n", style.dim(&terminal(&note)));
    }
    out.push('\n');
    claims(out, &report.claims);
    std::mem::take(out)
}

/// What correctness and the further figures mean, unless the measure is plain accuracy.
pub(crate) fn measure_note(report: &Report) -> Option<String> {
    report.scoring.as_ref()?;
    Some([format!("Correctness is {}.", meaning(report))].into_iter().chain(glossary(report)).join(" "))
}

/// What is proven about a point.
pub(crate) fn status(report: &Report, front: &ClassFront, point: &Point) -> String {
    let possible = report.best_possible(front, point.cost);
    if let Some(minimum) = &report.smallest {
        minimum.status()
    } else if point.optimal {
        "proven best".to_owned()
    } else if point.role == Role::Hybrid {
        "a hybrid, whose correctness is its overall agreement".to_owned()
    } else if point.role == Role::Fairness {
        "unproven".to_owned()
    } else if possible > point.correctness {
        format!("unproven: at most {} is possible", Percent::fine(possible))
    } else {
        "unproven: a cheaper model may be as good".to_owned()
    }
}

/// A header, then a row for each point.
pub(crate) fn front_table(report: &Report, front: &ClassFront) -> Vec<Vec<String>> {
    points_table(report, front, &front.points.iter().collect_vec())
}

fn points_table(report: &Report, front: &ClassFront, points: &[&Point]) -> Vec<Vec<String>> {
    let has_intervals = points.iter().any(|point| point.interval.is_some());
    let row = |point: &&Point| {
        let mut row = vec![("cost", point.cost.to_string()), ("size", point.size.to_string())];
        row.extend((!report.measure.is_numeric()).then(|| ("errors", Count(point.errors).to_string())));
        row.push(("correctness", Percent::fine(point.correctness).to_string()));
        row.extend(figures(report, point));
        row.push(("explainability", Percent::rough(point.explainability).to_string()));
        row.extend(
            has_intervals.then(|| ("on new inputs", point.interval.map(interval).unwrap_or_default())),
        );
        row.push(("status", status(report, front, point)));
        row
    };
    headed(points.iter().map(row).collect())
}

pub(super) fn titled(report: &Report, point: &Point, style: Style) -> String {
    let title = format!("{}: {}", Words::title(point), Words(report).score(point));
    format!("{}\n{}", style.bold(&title), model_text(report, point, style))
}

/// The guarantee with what it does not say, or why there is none.
pub(crate) fn claim(claims: &Claims) -> String {
    if claims.guarantee.is_some() {
        format!("{} {}", claims.sentence(), Claims::CAVEAT)
    } else {
        claims.sentence()
    }
}

/// What the run left out on purpose.
pub(super) fn region(report: &Report) -> Option<String> {
    let max_loss = report.max_loss.filter(|_| report.smallest.is_none())?;
    let asked = report.run.options.get("min_correctness").and_then(|asked| asked.as_f64());
    let least = Percent::fine(asked.unwrap_or(report.correctness(max_loss)));
    let is_reached = report.points().any(|point| point.loss <= max_loss);
    Some(match (is_reached, report.fronts().all(|front| front.complete)) {
        (true, _) => {
            format!("As asked, models below {least} correctness were not looked for, but for the constant.")
        }
        (false, true) => {
            format!("No model within the limits reaches {least} correctness. Only the constant is shown.")
        }
        (false, false) => {
            format!("No model of {least} correctness was found in time. Only the constant is shown.")
        }
    })
}

fn claims(out: &mut String, claims: &Claims) {
    paragraph(out, &claim(claims));
    if let Some(basis) = &claims.intervals {
        paragraph(out, &basis.sentence());
    }
}
