//! Controllers from end to end. The search itself is compared with enumeration in `control/tests`.

mod command;
mod reports;
mod specs;

use paretree::Result;
use paretree::control::{Config, Job, Spec, Status};
use paretree::report::Report;

/// A walk along a line: from 0, `up` reaches 3 in three steps, and from 6 only `down` does.
const WALK: &str = r#"
goal = "reach"
horizon = 20
actions = ["down", "up"]
starts = [[0], [6]]
column = [{ name = "place", range = [-2, 8], step = 1 }]
"#;

fn walk(state: &mut [f64], action: usize) -> Result<Status> {
    state[0] += [-1.0, 1.0][action];
    Ok(match state[0] {
        3.0 => Status::Reached,
        ..-4.0 => Status::Failed,
        _ => Status::Running,
    })
}

/// [`WALK`], with these keys in place of its own.
fn config(changes: &str) -> Result<Config> {
    let mut table: toml::Table = WALK.parse().unwrap();
    table.extend(changes.parse::<toml::Table>().unwrap());
    Config::new(Spec::from_table(table)?)
}

fn solve(changes: &str) -> Report {
    Job::new(&config(changes).unwrap()).simulator(&walk).control().unwrap().report
}

fn steps(report: &Report) -> Vec<(u32, Option<u64>)> {
    report.first.points.iter().map(|point| (point.size, point.steps())).collect()
}
