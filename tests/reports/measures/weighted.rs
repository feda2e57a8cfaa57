//! Weights, costs of errors, balanced accuracy and F1.

use paretree::report::Report;
use paretree::spec::Spec;

use super::{Row, assert_near, explain, folder, is_wrong, predict, rows, sum};
use crate::commands::Stored;

/// The answers of every model of at most one test, for two labels.
fn stumps(rows: &[Row]) -> impl Iterator<Item = Vec<f64>> {
    let answers = |(column, cut, flip): (usize, u32, bool)| {
        rows.iter().map(|row| f64::from((row.x[column] >= cut) != flip)).collect()
    };
    itertools::iproduct!(0..3, 0..4, [false, true]).map(answers)
}

/// Each point has the loss of its own predictions, and no model of one test is better than the front's.
fn check(stored: &Stored, report: &Report, rows: &[Row], loss: impl Fn(&[f64]) -> f64) {
    for point in &report.first.points {
        let answers = predict(stored, &format!("--cost {}", point.cost));
        assert_near(point.loss.0, loss(&answers));
        assert_eq!(point.errors as f64, sum(rows, &answers, |row, answer| f64::from(is_wrong(row, answer))));
    }
    let best = report.first.points.iter().rfind(|point| point.size <= 1).unwrap();
    assert_near(best.loss.0, stumps(rows).map(|answers| loss(&answers)).fold(f64::INFINITY, f64::min));
}

#[test]
fn weights_and_costs_multiply_in_every_class() {
    for (seed, class) in (0..).zip(["tree", "diagram", "list", "set"]) {
        let rows = rows(seed, 120);
        let stored = folder(&rows, "y,w", |row| format!("{},{}", row.label, row.weight));
        let spec = "data = 'table.csv'\nweights = 'w'\nerror_costs = { 1 = { 0 = 3.5, 1 = 0.5 } }";
        std::fs::write(stored.0.path().join("spec.toml"), spec).unwrap();
        let report =
            explain(&stored, &format!("spec.toml --label-weights 0=1.5 --class {class} --max-size 2"));
        assert!(report.predicates.iter().all(|predicate| predicate.column != "w"));
        let cost = |row: &Row, answer: f64| {
            row.weight * [[0.0, 1.5], [3.5, 0.5]][row.label as usize][answer as usize]
        };
        check(&stored, &report, &rows, |answers| sum(&rows, answers, cost));
    }
}

#[test]
fn balanced_accuracy_and_f1_follow_their_definitions() {
    for (seed, options) in (0..).zip(["--class tree", "--class list --engine maxsat", "--class set"]) {
        let rows = rows(seed, 60);
        let stored = folder(&rows, "y", |row| row.label.to_string());
        let count = |label| rows.iter().filter(|row| row.label == label).count() as f64;
        let report =
            explain(&stored, &format!("table.csv --measure balanced-accuracy --max-size 2 {options}"));
        let missed = |row: &Row, answer| f64::from(is_wrong(row, answer)) / count(row.label) / 2.0;
        check(&stored, &report, &rows, |answers| sum(&rows, answers, missed));

        let report = explain(&stored, &format!("table.csv --measure f1 --positive 1 --max-size 2 {options}"));
        let found = |answers: &[f64]| sum(&rows, answers, |row, answer| f64::from(row.label) * answer);
        check(&stored, &report, &rows, |answers| {
            1.0 - 2.0 * found(answers) / (count(1) + answers.iter().sum::<f64>())
        });
    }
}

#[test]
fn f1_sets_one_of_many_labels_against_the_rest() {
    let stored = folder(&rows(1, 80), "y", |row| ["ant", "bee", "cat", "cat"][row.x[0] as usize].into());
    let report = explain(&stored, "table.csv --measure f1 --positive Bee --min-correctness 1");
    assert_eq!(report.labels, ["not bee", "bee"]);
    assert_eq!(
        report.first.points.iter().map(|point| (point.cost, point.correctness)).next_back(),
        Some((2, 1.0))
    );
}

#[test]
fn a_weighted_front_is_certified_in_its_own_units() {
    let stored = folder(&rows(9, 40), "y,w", |row| format!("{},{}", row.label, row.weight));
    stored.output("explain table.csv --weights w --max-size 1 --certify --out out");
    stored.output("verify out --data table.csv");
    let mut report = Report::read(&stored.0.path().join("out")).unwrap();
    report.first.points[0].loss.0 += 1e-9;
    std::fs::write(stored.0.path().join("out/report.json"), report.to_json()).unwrap();
    assert_eq!(stored.run("verify out").0, 1);
}

#[test]
fn false_is_a_label_like_any_other() {
    let [spec, flags] =
        ["positive = true \n png = true", "positive = false"].map(|text| Spec::parse(text).unwrap());
    let both = spec.overlaid(&flags).unwrap();
    assert!(both.measure.positive == flags.measure.positive && both.output.png);

    let stored = folder(&rows(1, 60), "y", |row| (row.label == 1).to_string());
    let spec = "data = 'table.csv' \n measure = 'f1' \n positive = false \n max_size = 1";
    std::fs::write(stored.0.path().join("spec.toml"), spec).unwrap();
    assert_eq!(explain(&stored, "spec.toml").run.options["positive"], false);
}
