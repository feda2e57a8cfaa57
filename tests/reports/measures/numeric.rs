//! Leaves that answer with numbers: regression and survival.

use std::fmt::Write;

use itertools::Itertools;
use paretree::render;
use paretree::report::Report;

use super::{Row, assert_near, explain, folder, predict, rows, sum};
use crate::commands::Stored;

#[test]
fn regression_leaves_are_means_or_lines() {
    let rows = rows(5, 200);
    let stored = folder(&rows, "y", |row| row.time.to_string());
    for leaves in ["constant", "linear"] {
        let report =
            explain(&stored, &format!("table.csv --measure squared-error --max-size 3 --leaves {leaves}"));
        assert_eq!(report.first.points.len(), 4);
        for point in &report.first.points {
            let answers = predict(&stored, &format!("--cost {}", point.cost));
            assert_near(point.loss.0, sum(&rows, &answers, |row, answer| (row.time - answer).powi(2)));
        }
    }
    let stored =
        folder(&rows, "y", |row| (if row.x[0] < 2 { 3 * row.x[1] } else { 50 - row.x[2] }).to_string());
    let report = explain(&stored, "table.csv --measure squared-error --leaves linear --max-size 1");
    assert_near(report.first.points[1].correctness, 1.0);
    std::fs::write(stored.0.path().join("table.csv"), "a,b,c\n0,10,0\n0,,0\n").unwrap();
    let low = rows.iter().filter(|row| row.x[0] < 2).map(|row| f64::from(3 * row.x[1])).collect_vec();
    let answers = predict(&stored, "--cost 1");
    assert!((answers[0] - 30.0).abs() < 1e-4);
    assert_near(answers[1], low.iter().sum::<f64>() / low.len() as f64);
}

#[test]
fn a_line_may_use_a_column_with_gaps() {
    let rows = rows(5, 200);
    let stored = folder(&rows, "x,y", |row| match row.event {
        0 => format!(",{}", row.x[0]),
        _ => format!("{},{}", row.time, 3.0 * row.time),
    });
    let report = explain(&stored, "table.csv --measure squared-error --leaves linear --max-size 1");
    let trend = report.first.points[0].leaves[0].fit.as_ref().unwrap().trend.as_ref().unwrap();
    assert!(trend.column == "x" && (trend.slope - 3.0).abs() < 1e-6);
    assert!(report.first.points[1].correctness > 0.99);
}

#[test]
fn a_leaf_with_gaps_may_lose_less_on_more_rows() {
    let mut table = String::from("a,x,y\n");
    let blocks = [(3, 1), (0, 1), (2, -2), (0, 2), (0, -2)];
    let xs = [Some(0), Some(0), None, None, None, None, Some(20), Some(20)];
    for (a, ((offset, slope), x)) in itertools::iproduct!(blocks, xs).enumerate() {
        let y = offset + slope * x.map_or(0, |x: i32| x - 10);
        writeln!(table, "{a},{},{y}", x.map_or(String::new(), |x| x.to_string())).unwrap();
    }
    let stored = Stored(tempfile::tempdir().unwrap());
    std::fs::write(stored.0.path().join("table.csv"), table).unwrap();
    let report =
        explain(&stored, "table.csv --measure squared-error --leaves linear --max-depth 3 --cuts all");
    assert!(report.first.points.iter().any(|point| point.cost <= 4 && point.loss.0 < 1e-3));
}

#[test]
fn numbers_far_from_zero_are_no_harder() {
    let rows = rows(5, 200);
    let scores = [0.0, 1e12].map(|offset| {
        let stored = folder(&rows, "y", |row| (offset + row.time / 10.0).to_string());
        explain(&stored, "table.csv --measure squared-error --leaves linear --max-size 1").first.points[1]
            .correctness
    });
    assert!((scores[0] - scores[1]).abs() < 1e-3, "{scores:?}");
}

#[test]
fn a_survival_leaf_has_the_ratio_of_its_events_to_the_expected() {
    let rows = rows(6, 250);
    let stored = folder(&rows, "time,dead", |row| format!("{},{}", row.time, row.event));
    let report = explain(&stored, "table.csv --measure survival --event dead --max-size 2");
    let at_risk = |time| rows.iter().filter(|row| row.time >= time).count() as f64;
    let hazard = |time| {
        rows.iter()
            .filter(|row| row.time <= time)
            .map(|row| f64::from(row.event) / at_risk(row.time))
            .sum::<f64>()
    };
    let ratios = predict(&stored, "--cost 2");
    for fit in report.first.points[2].leaves.iter().map(|leaf| leaf.fit.as_ref().unwrap()) {
        let within = |term: &dyn Fn(&Row) -> f64| {
            sum(&rows, &ratios, |row, ratio| if ratio == fit.value { term(row) } else { 0.0 })
        };
        assert_near(fit.value, within(&|row| row.event.into()) / within(&|row| hazard(row.time)));
        let &(time, chance) = fit.survival.as_ref().unwrap().curve.last().unwrap();
        assert_near(chance, (-fit.value * hazard(time)).exp());
    }
}

#[test]
fn the_key_of_survival_curves_is_text() {
    let stored = folder(&rows(6, 40), "time,dead", |row| format!("{},{}", row.time, row.event));
    let json = stored.output("explain table.csv --measure survival --event dead --max-size 1 --json");
    let page = render::page(&Report::from_json(&json.replace("hazard ×", "\\u001b<b>")).unwrap()).unwrap();
    assert!(page.contains("Chance to survive") && !page.contains('\u{1b}') && !page.contains("{1b}<b>"));
}
