//! The promise itself: on black boxes whose true front is known, claims fail no more often than δ.
//!
//! Inputs are uniform on a grid, so the grid as a table of samples gives the true front and the true
//! correctness of any model. The long version prints its counts:
//!
//!     cargo test --release --test blackbox promise -- --ignored --nocapture

use itertools::iproduct;
use paretree::explain::Job;
use paretree::pac::exact_interval;
use paretree::report::Report;
use paretree::table::{self, Column, Samples, Table, Texts, Values};

use crate::fixture::{config, explain};

struct Case {
    name: &'static str,
    /// Column a has so many values, b has 8 and c has 20.
    width: u32,
    limits: &'static str,
    predicates: &'static str,
    rule: fn(&[f64]) -> u32,
}

const DECLARED: &str = "[[predicate]]\ncolumn = 'a'\ncuts = [2, 4, 6]\ncost = 2\n[[predicate]]\ncolumn = 'a'\ncuts = [4]\n\
    [[predicate]]\ncolumn = 'b'\ncuts = [2, 4, 6]\ncost = 2\n[[predicate]]\ncolumn = 'b'\ncuts = [3]\n";

const CASES: [Case; 4] = [
    Case {
        name: "slanted",
        width: 8,
        limits: "class = 'diagram'\nmax_size = 3",
        predicates: DECLARED,
        rule: |x| (x[0] + x[1] + x[2] / 5.0 > 8.0).into(),
    },
    // No predicate sees c, so each cell has one label in 45%, 50% or 55% of its inputs.
    Case {
        name: "near-ties",
        width: 8,
        limits: "class = 'tree'\nmax_size = 3",
        predicates: DECLARED,
        rule: |x| (x[2] < 9.0 + ((x[0] / 2.0).floor() + (x[1] / 2.0).floor()) % 3.0).into(),
    },
    Case {
        name: "rare labels",
        width: 8,
        limits: "class = 'list'\nmax_size = 3",
        predicates: DECLARED,
        rule: |x| {
            if x[2] == 0.0 && x[1] == 0.0 { x[0] as u32 + 3 } else { ((x[0] + x[2] / 4.0) / 5.0) as u32 }
        },
    },
    Case {
        name: "every threshold",
        width: 1200,
        limits: "class = 'tree'\nmax_size = 1\ncuts = 'all'",
        predicates: "[[predicate]]\ncolumn = 'a'\n",
        rule: |x| (x[0] + 40.0 * x[2] > 900.0).into(),
    },
];

impl Case {
    fn grid(&self) -> Samples {
        let rows: Vec<_> =
            iproduct!(0..self.width, 0..8, 0..20).map(|(a, b, c)| [a, b, c].map(f64::from)).collect();
        let column = |(at, name)| {
            Column::new(name, Values::Numbers(rows.iter().map(|row: &[f64; 3]| row[at]).collect()))
        };
        let answers: Vec<_> = rows.iter().map(|row| (self.rule)(row).to_string()).collect();
        let inputs = Table { columns: (0..3).zip(["a", "b", "c"]).map(column).collect(), rows: rows.len() };
        Samples {
            inputs,
            labels: table::labels(&answers.iter().map(String::as_str).collect::<Texts>()).unwrap().0,
        }
    }

    fn run(&self, options: &str, seed: u64) -> Report {
        let input = |(name, count): (&str, u32)| {
            format!("[[input]]\nname = '{name}'\ninteger = [0, {}]\n", count - 1)
        };
        let inputs = [("a", self.width), ("b", 8), ("c", 20)].map(input).concat();
        explain(&format!("{options}\nseed = {seed}\n{}\n{inputs}{}", self.limits, self.predicates), self.rule)
    }
}

fn check(seeds: u64, epsilon: f64, delta: f64) {
    for case in CASES {
        let grid = case.grid();
        let truth = Job::new(&config(&format!("{}\n{}", case.limits, case.predicates)))
            .samples(grid.clone())
            .explain()
            .unwrap()
            .report;
        assert!(truth.first.complete);
        for way in ["sampling = 'sequential'", "sampling = 'fixed'", "validate = 1000"] {
            let (mut missed_epsilon, mut missed_interval, mut worst, mut queries) = (0, 0, 0.0, 0);
            for seed in 0..seeds {
                let report = case.run(&format!("{way}\nepsilon = {epsilon}\ndelta = {delta}"), seed);
                let errors = report.errors_on(&grid).unwrap();
                let points =
                    || report.first.points.iter().zip(errors.iter().map(|&errors| 1.0 - truth.share(errors)));
                let shown = |cost| points().rfind(|(point, _)| point.cost <= cost).unwrap().1;
                let best =
                    |cost| truth.first.points.iter().rfind(|point| point.cost <= cost).unwrap().correctness;
                let regret = (0..=6).map(|cost| best(cost) - shown(cost)).fold(0.0, f64::max);
                let claimed = report.claims.guarantee.as_ref().unwrap().epsilon;
                assert!(claimed <= epsilon, "{} with {way}, seed {seed}: only ε = {claimed}", case.name);
                missed_epsilon += u64::from(regret > claimed);
                missed_interval += u64::from(points().any(|(point, truth)| {
                    point.interval.is_none_or(|interval| !(interval.low..=interval.high).contains(&truth))
                }));
                (worst, queries) = (regret.max(worst), queries + report.claims.queries.unwrap());
            }
            println!(
                "| {} | {way} | {} | {missed_epsilon} | {worst:.3} | {missed_interval} |",
                case.name,
                queries / seeds
            );
            for missed in [missed_epsilon, missed_interval] {
                assert!(
                    exact_interval(missed, seeds, 0.001).low <= delta,
                    "{} with {way}: {missed} of {seeds}",
                    case.name
                );
            }
        }
    }
}

#[test]
fn claims_hold_on_a_few_seeds() {
    check(6, 0.2, 0.05);
}

#[test]
#[ignore = "takes minutes"]
fn claims_hold_on_500_seeds() {
    check(500, 0.05, 0.05);
}
