//! Each measure through the binary, against values that are worked out here from the rows.

mod numeric;
mod rounded;
mod trees;
mod weighted;

use std::fmt::Write;

use itertools::Itertools;
use paretree::report::Report;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::commands::Stored;

/// One row. `label` is 0 or 1, `time` is any number above 0, and `event` is 0 or 1.
struct Row {
    x: [u32; 3],
    group: u32,
    weight: f64,
    label: u32,
    time: f64,
    event: u32,
}

fn rows(seed: u64, count: usize) -> Vec<Row> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut row = |_| {
        let x = [(); 3].map(|()| rng.random_range(0..4));
        Row {
            x,
            group: rng.random_bool(0.2 + 0.2 * f64::from(x[0])).into(),
            weight: *[0.0, 0.1, 1.0 / 3.0, 2.5, 2.0 / 7.0].choose(&mut rng).unwrap(),
            label: rng.random_bool(0.05 + 0.1 * f64::from(x[0]) + 0.04 * f64::from(x[1] * x[2])).into(),
            time: rng.random_range(0.1..1.0) * f64::from(1 + x[0] * x[1]) + f64::from(x[2]),
            event: rng.random_bool(0.7).into(),
        }
    };
    (0..count).map(&mut row).collect()
}

/// A folder whose table.csv has a, b, c and these further columns.
fn folder(rows: &[Row], header: &str, more: impl Fn(&Row) -> String) -> Stored {
    let mut table = format!("a,b,c,{header}\n");
    rows.iter().for_each(|row| writeln!(table, "{},{}", row.x.iter().join(","), more(row)).unwrap());
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("table.csv"), table).unwrap();
    Stored(folder)
}

/// The report, once `evaluate` on the same rows has given its scores again and every view has been drawn.
fn explain(stored: &Stored, options: &str) -> Report {
    stored.output(&format!("explain {options} --out ."));
    let report = Report::read(stored.0.path()).unwrap();
    let again: serde_json::Value =
        serde_json::from_str(&stored.output("evaluate . table.csv --json")).unwrap();
    for (point, score) in report.every_point().zip_eq(again["points"].as_array().unwrap()) {
        assert_near(score["correctness"].as_f64().unwrap(), point.correctness);
    }
    assert!(report.first.complete && report.claims.guarantee.is_none() && report.claims.intervals.is_none());
    assert!(stored.output("show .").contains("Correctness is"));
    report
}

fn predict(stored: &Stored, choice: &str) -> Vec<f64> {
    stored
        .output(&format!("predict . table.csv {choice}"))
        .lines()
        .map(|line| line.parse().unwrap())
        .collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9 * expected.abs().max(1.0), "{found} is not {expected}");
}

fn sum(rows: &[Row], answers: &[f64], term: impl Fn(&Row, f64) -> f64) -> f64 {
    rows.iter().zip_eq(answers).map(|(row, &answer)| term(row, answer)).sum()
}

fn is_wrong(row: &Row, answer: f64) -> bool {
    f64::from(row.label) != answer
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let stored = folder(&rows(8, 300), "t,y", |row| format!("{},{}", row.time, row.label));
    let refusals = [
        ("--measure survival --class list --event a", "only --class tree"),
        ("--measure squared-error --weights a", "does not take --weights. The measures take"),
        ("--measure f1", "needs --positive"),
        ("--measure f1 --positive 7", "no sample has"),
        ("--measure f1 --positive 1 --certify --out out", "--certify takes"),
        ("--weights t --certify --out out", "--certify needs losses that can be counted exactly"),
        ("--label-weights 0=1e-20,1=0.123456789", "the weights differ too much in size: an error in row"),
        ("--label-weights 1=-2", "from 0 up"),
        ("--group a", "--group-value"),
        ("--group a --group-value 9", "no row has a = 9"),
        ("--measure survival --event a", "an event is 1"),
        ("--measure survival --event y --command false --label t", "not a black box"),
    ];
    for (options, cause) in refusals {
        let (status, _, errors) = stored.run(&format!("explain table.csv {options}"));
        assert!(status == 2 && errors.contains(cause), "{options}: {errors}");
    }
}
