//! What only trees have: the worst leaf, hybrids, the cost for each sample, and disparity.

use itertools::Itertools;
use paretree::report::{Point, Report};

use super::{assert_near, explain, folder, is_wrong, predict, rows, sum};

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
    let (status, _, errors) = stored.run("show . --max-disparity 0.5");
    assert!(status == 2 && errors.contains("0.2 only"), "{errors}");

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
fn fresh_rows_give_a_score_and_no_interval() {
    let stored = folder(&rows(7, 200), "y", |row| (row.x[0] / 2).to_string());
    let report =
        stored.output("explain table.csv --measure leaf-accuracy --holdout 0.3 --extend-leaves 1 --json");
    let last = Report::from_json(&report).unwrap().first.points.pop().unwrap();
    assert_eq!((last.held_out, last.interval, last.hybrid.unwrap().held_out), (Some(1.0), None, Some(1.0)));
}
