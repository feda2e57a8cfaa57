//! Weights that no integers hold in exact proportion still give the exact front.

use itertools::Itertools;
use paretree::report::Report;

use super::{Row, explain, folder, rows};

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
