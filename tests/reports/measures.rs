//! Each measure through the binary, against values that are worked out here from the rows.

use std::fmt::Write;

use itertools::Itertools;
use paretree::report::{Point, Report};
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

fn sum(rows: &[Row], answers: &[f64], term: impl Fn(&Row, f64) -> f64) -> f64 {
    rows.iter().zip_eq(answers).map(|(row, &answer)| term(row, answer)).sum()
}

fn is_wrong(row: &Row, answer: f64) -> bool {
    f64::from(row.label) != answer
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

/// The least loss for each size up to 2 of a tree over the rows, by trying all. `lost` is for one label.
fn best_trees(rows: &[&Row], lost: &impl Fn(&Row, u32) -> u128, labels: u32, size: usize) -> u128 {
    let leaf = (0..labels).map(|label| rows.iter().map(|row| lost(row, label)).sum()).min().unwrap();
    let split = |(column, cut, left): (usize, u32, usize)| {
        let (low, high): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.x[column] < cut);
        best_trees(&low, lost, labels, left) + best_trees(&high, lost, labels, size - 1 - left)
    };
    itertools::iproduct!(0..3, 1..4, 0..size).map(split).fold(leaf, u128::min)
}

/// The front has the costs and losses of the exact one, whose losses are `lost` in units of `1 / scale`.
fn assert_front_of_trees(report: &Report, rows: &[Row], scale: u128, lost: impl Fn(&Row, u32) -> u128) {
    let (rows, labels) = (rows.iter().collect_vec(), report.labels.len() as u32);
    let best = (0..=2).map(|size| (size as u64, best_trees(&rows, &lost, labels, size)));
    let scoring = report.scoring.as_ref().unwrap();
    let tolerance = scoring.tolerance.unwrap();
    assert!(tolerance < 1e-12);
    for (point, (cost, loss)) in report.first.points.iter().zip_eq(best.dedup_by(|a, b| a.1 == b.1)) {
        assert!(point.optimal && point.cost == cost);
        assert!((point.loss.0 - loss as f64 / scale as f64).abs() <= tolerance * scoring.whole.0);
    }
}

#[test]
fn balanced_accuracy_over_many_labels_has_the_exact_front() {
    const COUNTS: [usize; 12] = [23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71];
    let multiple: u128 = COUNTS.iter().map(|&count| count as u128).product();
    for seed in 0..6 {
        let mut rows = rows(seed, COUNTS.iter().sum());
        let labels = (0..).zip(COUNTS).flat_map(|(label, count)| std::iter::repeat_n(label, count));
        for (row, label) in rows.iter_mut().zip(labels) {
            row.label = label;
            // Labels that no test tells apart tie exactly, though their rounded weights differ.
            row.x = if seed % 2 == 0 { [label % 2, 0, 0] } else { [label % 4, row.x[1], row.x[2]] };
        }
        let stored = folder(&rows, "y", |row| format!("kind {:02}", row.label));
        let report = explain(&stored, "table.csv --measure balanced-accuracy --max-size 2");
        let lost =
            |row: &Row, label| u128::from(row.label != label) * multiple / COUNTS[row.label as usize] as u128;
        assert_front_of_trees(&report, &rows, 12 * multiple, lost);
    }
}

#[test]
fn any_float_is_a_weight() {
    const SCALE: u128 = 1 << 60;
    for (seed, engine) in (0..6).zip(["search", "maxsat"].iter().cycle()) {
        let mut rows = rows(seed, 24);
        rows.iter_mut().for_each(|row| row.weight = row.time);
        let stored = folder(&rows, "y,w", |row| format!("{},{}", row.label, row.weight));
        let report = explain(&stored, &format!("table.csv --weights w --max-size 2 --engine {engine}"));
        let lost = |row: &Row, label| u128::from(row.label != label) * (row.weight * SCALE as f64) as u128;
        assert_front_of_trees(&report, &rows, SCALE, lost);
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
fn the_worst_leaf_decides_and_hybrids_improve_on_their_trees() {
    let rows = rows(2, 300);
    let stored = folder(&rows, "y", |row| row.label.to_string());
    let report = explain(&stored, "table.csv --measure leaf-accuracy --min-leaf 20 --extend-leaves");
    for point in &report.first.points {
        assert_near(
            point.correctness,
            point.leaves.iter().filter_map(|leaf| leaf.agreement()).fold(1.0, f64::min),
        );
        let (hybrid, answers) =
            (point.hybrid.as_ref().unwrap(), predict(&stored, &format!("--cost {} --extended", point.cost)));
        assert_near(
            hybrid.correctness,
            1.0 - sum(&rows, &answers, |row, answer| f64::from(is_wrong(row, answer))) / 300.0,
        );
        assert!(hybrid.errors <= point.errors);
    }
    let plain = Report::from_json(&stored.output("explain table.csv --max-depth 2 --json")).unwrap();
    assert_eq!(
        report.first.points[0].hybrid.as_ref().unwrap().errors,
        plain.first.points.last().unwrap().errors
    );
}

#[test]
fn a_test_costs_once_for_each_sample_that_meets_it() {
    let rows = rows(3, 100);
    let stored = folder(&rows, "y", |row| u32::from(row.x[0] == 3 && row.x[1] >= 2).to_string());
    let last = explain(&stored, "table.csv --cost-per-sample").first.points.pop().unwrap();
    let cost = 100 + rows.iter().filter(|row| row.x[0] == 3).count() as u64;
    assert_eq!((last.errors, last.cost, last.mean_cost), (0, cost, Some(cost as f64 / 100.0)));
}

#[test]
fn disparity_is_a_limit_and_a_front() {
    let rows = rows(4, 150);
    let stored = folder(&rows, "y,sex", |row| format!("{},{}", row.x[0] / 2, ["f", "m"][row.group as usize]));
    let disparity = |answers: &[f64]| {
        let size = |group| rows.iter().filter(|row| row.group == group).count() as f64;
        sum(&rows, answers, |row, answer| answer / size(row.group) * [1.0, -1.0][row.group as usize]).abs()
    };
    let fairness = explain(&stored, "table.csv --group sex --max-depth 2").fairness.unwrap();
    assert!(fairness.complete && fairness.points.len() > 2 && stored.0.path().join("fairness.svg").exists());
    for point in &fairness.points {
        let found = point.disparity.unwrap();
        assert_near(disparity(&predict(&stored, &format!("--max-disparity {found}"))), found);
    }
    let is_fair = |point: &&Point| point.disparity.unwrap() <= 0.2;
    let limited = explain(&stored, "table.csv --group sex --max-depth 2 --max-disparity 0.2").first.points;
    assert!(limited.iter().all(|point| is_fair(&point)) && !stored.0.path().join("fairness.svg").exists());
    assert_eq!(limited.last().unwrap().errors, fairness.points.iter().rfind(is_fair).unwrap().errors);

    std::fs::write(stored.0.path().join("test.csv"), "a,b,c,y,sex\n0,0,0,0,f\n3,0,0,1,f\n3,0,0,1,m\n")
        .unwrap();
    let report = stored.output(
        "explain table.csv --label y --group sex --max-disparity 1 --max-size 1 --test test.csv --json",
    );
    let report = Report::from_json(&report).unwrap();
    let [female, male] = report.scoring.unwrap().group_rates.unwrap();
    assert_near(male - female, disparity(&rows.iter().map(|row| f64::from(row.x[0] / 2)).collect_vec()));
    assert_near(report.first.points[1].held_out_disparity.unwrap(), 0.5);
}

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
fn fresh_rows_give_a_score_and_no_interval() {
    let stored = folder(&rows(7, 200), "y", |row| (row.x[0] / 2).to_string());
    let report =
        stored.output("explain table.csv --measure leaf-accuracy --holdout 0.3 --extend-leaves 1 --json");
    let last = Report::from_json(&report).unwrap().first.points.pop().unwrap();
    assert_eq!((last.held_out, last.interval, last.hybrid.unwrap().held_out), (Some(1.0), None, Some(1.0)));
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
