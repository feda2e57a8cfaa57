//! A spec that has been checked, with its defaults.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use paretree_control::{self as search, Task};

use super::{Action, Column, Goal, Spec};
use crate::spec::{Scalar, SolvingOptions};
use crate::table::quoted;
use crate::{Error, Result};

const MOST_STARTS: usize = 1_000;
const LONGEST_HORIZON: u32 = 1_000_000;
const LARGEST_BATCH: usize = 100_000;

/// What a search for controllers needs.
#[derive(Clone, Debug)]
pub struct Config {
    pub(super) spec: Spec,
    pub(super) task: Task,
    /// Where the command runs.
    pub(super) folder: PathBuf,
    pub(super) time_limit: Duration,
    pub(super) threads: usize,
    pub(super) batch_size: usize,
    pub(super) timeout: Duration,
}

impl Config {
    /// From a spec file, if there is one, and the flags that override it.
    pub fn load(path: Option<&Path>, flags: &Spec) -> Result<Self> {
        let Some(path) = path else { return Self::new(flags.clone()) };
        Ok(Self { folder: path.with_file_name(""), ..Self::new(Spec::read(path)?.overlaid(flags)?)? })
    }

    /// Checks a spec. Its command runs in the working folder.
    pub fn new(spec: Spec) -> Result<Self> {
        let solving =
            SolvingOptions { time_limit: spec.time_limit, threads: spec.threads, ..Default::default() };
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let timeout = match spec.timeout.unwrap_or(30.0) {
            seconds if seconds > 0.0 => Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            seconds => {
                return refuse(format!("--timeout must be a number of seconds above 0, not {seconds}"));
            }
        };
        Ok(Self {
            task: task(&spec)?,
            folder: PathBuf::new(),
            time_limit: solving.time_limit()?,
            threads: solving.threads()?.unwrap_or_else(cores),
            batch_size: within("--batch-size", spec.batch_size.unwrap_or(128), 1..=LARGEST_BATCH)?,
            timeout,
            spec,
        })
    }

    /// The options as they were given.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// What a controller with this loss does, such as "reaches the target in 106 steps".
    pub fn outcome(&self, loss: u64) -> String {
        super::assemble::system(self).outcome(loss)
    }

    pub(super) fn column_names(&self) -> impl Iterator<Item = &str> {
        self.spec.column.iter().map(|column| column.name.as_str())
    }
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::Input(message))
}

fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    match range.contains(&value) {
        true => Ok(value),
        false => refuse(format!("{what} must be from {} to {}, not {value}", range.start(), range.end())),
    }
}

fn task(spec: &Spec) -> Result<Task> {
    let goal = match spec.goal {
        Some(Goal::Reach) => search::Goal::Reach,
        Some(Goal::Safe) => search::Goal::Safe,
        None => return refuse("the spec needs a `goal`: \"reach\" or \"safe\"".into()),
    };
    let Some(horizon) = spec.horizon else {
        return refuse("the spec needs a `horizon`: the most steps from one start".into());
    };
    let (max_size, max_depth) = tree_limits(spec)?;
    Ok(Task {
        thresholds: thresholds(&spec.column)?,
        actions: actions(&spec.actions)?,
        starts: starts(spec)?,
        goal,
        horizon: within("--horizon", horizon, 1..=LONGEST_HORIZON)?.into(),
        max_size,
        max_depth,
    })
}

fn tree_limits(spec: &Spec) -> Result<(u32, u32)> {
    let Some(size) = spec.max_size else {
        let deepest = (Task::MOST_SIZE + 1).ilog2();
        let depth = within("without --max-size, --max-depth", spec.max_depth.unwrap_or(2), 0..=deepest)?;
        return Ok(((1 << depth) - 1, depth));
    };
    let depth = spec.max_depth.unwrap_or(size).min(within("--max-size", size, 0..=Task::MOST_SIZE)?);
    Ok((u64::from(size).min((1 << depth) - 1) as u32, depth))
}

fn check_names(kind: &str, names: impl Iterator<Item = String>) -> Result<()> {
    let names = names.collect_vec();
    if let Some(name) = names.iter().find(|name| name.is_empty() || name.trim() != *name) {
        return refuse(format!(
            "the name of {kind} cannot be {}: it is empty or ends in a space",
            quoted(name)
        ));
    }
    match names.iter().duplicates().next() {
        Some(name) => refuse(format!("{} is the name of {kind} twice", quoted(name))),
        None => Ok(()),
    }
}

fn thresholds(columns: &[Column]) -> Result<Vec<Vec<f64>>> {
    within("the number of [[column]] tables", columns.len(), 1..=Task::MOST_COLUMNS)?;
    check_names("a column", columns.iter().map(|column| column.name.clone()))?;
    let of = |column: &Column| {
        column.thresholds().or_else(|fault| refuse(format!("the column {}: {fault}", quoted(&column.name))))
    };
    let thresholds: Vec<_> = columns.iter().map(of).collect::<Result<_>>()?;
    match thresholds.iter().all(Vec::is_empty) {
        true => refuse("no column has thresholds; give one `range` and `step`, or `cuts`".into()),
        false => Ok(thresholds),
    }
}

fn actions(actions: &[Action]) -> Result<usize> {
    within("the number of `actions`", actions.len(), 2..=Task::MOST_ACTIONS)?;
    check_names("an action", actions.iter().map(Action::name))?;
    match actions.iter().find(|action| matches!(action.value(), Scalar::Float(value) if !value.is_finite())) {
        Some(action) => refuse(format!("the action {} must be finite", quoted(&action.name()))),
        None => Ok(actions.len()),
    }
}

fn starts(spec: &Spec) -> Result<Vec<Vec<f64>>> {
    within("the number of `starts`", spec.starts.len(), 1..=MOST_STARTS)?;
    let columns = spec.column.len();
    let is_state = |start: &Vec<f64>| start.len() == columns && start.iter().all(|value| value.is_finite());
    match spec.starts.iter().position(|start| !is_state(start)) {
        Some(at) => {
            refuse(format!("start {} must have a finite number for each column, {columns} in all", at + 1))
        }
        None => Ok(spec.starts.clone()),
    }
}
