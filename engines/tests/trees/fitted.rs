//! The measures whose leaves are fitted to numbers, against a list of every tree.

use paretree_engines::measures::{Measure, Regression, Survival};
use paretree_model::{Class, Model, Problem};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measures::{assert_by_leaves, explore, problem, undominated};
use crate::seeds;
use crate::shapes::{leaves, shapes};

/// The cell of each row, and a function from a leaf's cells to its rows.
fn rows(problem: &Problem) -> (Vec<u32>, impl Fn(&Vec<usize>) -> Vec<usize>) {
    let cells =
        (0..problem.cells.len()).flat_map(|cell| vec![cell as u32; problem.cells.samples(cell) as usize]);
    let cell_of_row: Vec<_> = cells.collect();
    let own = cell_of_row.clone();
    (cell_of_row, move |leaf| (0..own.len()).filter(|&row| leaf.contains(&(own[row] as usize))).collect())
}

#[test]
fn squared_error_is_exact_with_constant_and_linear_leaves() {
    for seed in seeds(90) {
        let (problem, rng) = (problem(seed, Class::Tree, 2), &mut ChaCha8Rng::seed_from_u64(seed));
        let (cell_of_row, rows_of) = rows(&problem);
        let noise = if seed % 5 == 0 { 0.0 } else { 1.0 };
        let mut column = |noise: f64| -> Vec<f64> {
            let level = |cell: u32| f64::from(problem.features()[0].codes[cell as usize]);
            cell_of_row.iter().map(|&cell| 1e3 + 0.3 * level(cell) + noise * rng.random::<f64>()).collect()
        };
        let (targets, regressors) =
            (column(noise), (0..seed / 2 % 3).map(|_| column(1.0)).collect::<Vec<_>>());
        let regression = Regression { cell_of_row: &cell_of_row, targets: &targets, regressors: &regressors };
        let least_squares = |leaf: &Vec<usize>| {
            let rows = rows_of(leaf);
            let mean = |column: &[f64]| rows.iter().map(|&row| column[row]).sum::<f64>() / rows.len() as f64;
            let together = |a: &[f64], b: &[f64]| {
                let means = (mean(a), mean(b));
                rows.iter().map(|&row| (a[row] - means.0) * (b[row] - means.1)).sum::<f64>()
            };
            let explained =
                regressors.iter().map(|x| together(x, &targets).powi(2) / (together(x, x) + 1e-9));
            together(&targets, &targets) - explained.fold(0.0, f64::max)
        };
        let measure = Measure::SquaredError(&regression);
        let (front, shapes) = (explore(measure, &problem, seed), shapes(&problem));
        let truth = undominated(
            shapes.iter().map(|shape| (shape.cost, shape.leaves.iter().map(least_squares).sum())),
        );
        let as_fitted = |model: &Model| {
            let leaves: Vec<_> = leaves(&problem, model).iter().map(&rows_of).collect();
            let residuals = leaves
                .iter()
                .zip(regression.fit(&leaves))
                .flat_map(|(rows, line)| rows.iter().map(move |&row| (row, line)));
            let trend = |row: usize, (column, centre, slope): (usize, f64, f64)| {
                slope * (regressors[column][row] - centre)
            };
            residuals
                .map(|(row, line)| {
                    (targets[row] - line.mean - line.trend.map_or(0.0, |line| trend(row, line))).powi(2)
                })
                .sum::<f64>()
        };
        // Damping may cost a line over nearly equal values a little, so costs are compared one by one.
        for cost in 0..=problem.max_cost() {
            let (best, point) = (truth.iter().rfind(|pair| pair.0 <= cost).unwrap().1, front.best(cost));
            let tolerance = if regressors.is_empty() { 1e-6 } else { 1e-3 } * (1.0 + truth[0].1);
            assert!((as_fitted(&point.model) - best).abs() <= tolerance, "seed {seed}, cost {cost}");
            assert!(
                (point.loss as f64 * measure.tick() - best).abs() <= tolerance,
                "seed {seed}, cost {cost}"
            );
        }
        assert!(!regressors.is_empty() || front.points().len() == truth.len(), "seed {seed}");
    }
}

#[test]
fn survival_is_exact() {
    for seed in seeds(90) {
        let (problem, rng) = (problem(seed, Class::Tree, 2), &mut ChaCha8Rng::seed_from_u64(seed));
        let (cell_of_row, rows_of) = rows(&problem);
        let times: Vec<f64> =
            cell_of_row.iter().map(|&cell| rng.random_range(1..5 + 3 * (cell % 4)).into()).collect();
        let events: Vec<bool> = times.iter().map(|_| rng.random_bool(0.7)).collect();
        let at_risk = |time: f64| times.iter().filter(|&&other| other >= time).count() as f64;
        let until = |time: f64| {
            (0..times.len())
                .filter(|&row| events[row] && times[row] <= time)
                .map(|row| 1.0 / at_risk(times[row]))
                .sum()
        };
        let hazards: Vec<f64> = times.iter().map(|&time| until(time)).collect();
        let survival = Survival::new(&cell_of_row, &times, &events);
        let deviance = |leaf: &Vec<usize>| {
            let rows = rows_of(leaf);
            let expected = |row: usize| survival.fit(&rows) * hazards[row];
            rows.iter()
                .map(|&row| expected(row) - if events[row] { 1.0 + expected(row).ln() } else { 0.0 })
                .sum::<f64>()
        };
        assert_by_leaves(
            Measure::Survival(&survival),
            &problem,
            |leaves| leaves.iter().map(deviance).sum(),
            seed,
        );
    }
}
