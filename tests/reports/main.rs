//! Reports: what they hold, how they read, and that nothing damages them or escapes from them.

mod commands;
mod damage;
mod ensembles;
mod folder;
mod measures;
mod pictures;
mod scores;
mod wording;

use std::fmt::Write;

use paretree::model::Budget;
use paretree::predicate::Vocabulary;
use paretree::report::{Findings, Report, Run};
use paretree::spec::{Config, Spec};
use paretree::table::{self, Samples};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// Multi-way predicates for [`applicants`], with an extra branch for missing incomes.
const DECLARED: &str = r#"
    [[predicate]]
    column = "age"
    cuts = [35, 60]
    [[predicate]]
    column = "income"
    cuts = [3000]
    [[predicate]]
    column = "region"
    groups = [["north"], ["east"], ["south", "west"]]
"#;

/// A table with noisy labels, three of them, and some missing incomes.
fn applicants(seed: u64, rows: usize) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut text = String::from("age,income,region,decision\n");
    for _ in 0..rows {
        let (age, income) = (rng.random_range(18..80), rng.random_range(1..9) * 750);
        let region = *["north", "east", "south", "west"].choose(&mut rng).unwrap();
        let missing = rng.random_bool(0.1);
        let decision = match (age, region) {
            _ if rng.random_bool(0.05) => "refer",
            (35..60, _) if income >= 3000 && !missing => "approve",
            (35.., "north" | "east") => "refer",
            (_, "north") if income >= 3000 => "approve",
            _ => "deny",
        };
        let income = if missing { String::new() } else { income.to_string() };
        writeln!(text, "{age},{income},{region},{decision}").unwrap();
    }
    text
}

/// The report for a spec on a table whose last column is the label, and the samples as they were read.
fn explain_with_samples(spec: &str, table: &str) -> (Report, Samples) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    std::fs::write(&path, table).unwrap();
    let config = Config::load(Some(&path), &Spec::parse(spec).unwrap()).unwrap();
    let (samples, summary) = table::read_samples(&path, None, &config.reading).unwrap();
    let vocabulary = Vocabulary::choose(&samples.inputs, &config.predicates).unwrap();
    let merged = vocabulary.merge(&samples).unwrap();
    let solve = |limits| {
        let problem = config.problem(&merged, limits);
        let front =
            paretree_engines::explore(&problem, &config.options(&problem), &Budget::unlimited(), &|_| ());
        (problem, front.unwrap())
    };
    let solved: Vec<_> = config.classes.iter().map(solve).collect();
    let findings = Findings {
        samples: &samples,
        label: summary.label,
        predicate: &|id| vocabulary.predicate(id),
        fronts: solved.iter().map(|(problem, front)| (problem, front)).collect(),
        examples: config.output.examples.unwrap_or(0),
        run: Run::default(),
    };
    (Report::assemble(findings).unwrap(), samples)
}

fn explain(spec: &str, table: &str) -> Report {
    explain_with_samples(spec, table).0
}

/// Small fronts of all four classes.
fn all_classes() -> Report {
    explain(&format!("class = 'all'\nmax_size = 4\nexamples = 2\n{DECLARED}"), &applicants(1, 400))
}

/// Fronts with votes of all four classes, and the samples.
fn votes() -> (Report, Samples) {
    let row = |number: u32| {
        let bits = [0, 1, 2, 3].map(|bit| number >> bit & 1);
        let answer = match (bits[0] + bits[1] + bits[2], bits[3]) {
            (2.., _) => "approve",
            (_, 0) => "deny",
            _ => "refer",
        };
        format!("{},{answer}\n", bits.map(|bit| bit.to_string()).join(","))
    };
    let table = "a,b,c,d,decision\n".to_owned() + &(0..16).cycle().take(150).map(row).collect::<String>();
    let (report, samples) = explain_with_samples("class = 'all'\nensemble = 4\nmax_size = 5", &table);
    assert!(report.fronts().all(|front| front.points.iter().any(|point| point.model.members().len() > 1)));
    (report, samples)
}

/// Three hundred labels, four rows each.
fn many_labels() -> Report {
    let rows = (0..1200).map(|row| format!("{},{},kind {}\n", row / 4, row % 7, row / 4));
    explain("max_size = 3\ncuts = 8", &("x,y,kind\n".to_owned() + &rows.collect::<String>()))
}
