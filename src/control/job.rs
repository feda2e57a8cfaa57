//! A search for controllers from end to end.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use paretree_control::search;
use paretree_model::{Budget, Front, Model};

use super::command::Command;
use super::guard::{Guard, inconsistent};
use super::replay::Replay;
use super::{Config, Simulator, assemble};
use crate::report::{Report, prepare_folder, write_folder};
use crate::{Error, Result};

/// After an interrupt, how long the controllers that have not been run again may take.
const GRACE: Duration = Duration::from_millis(100);
/// While the search runs, so many times a replay's length passes before the next, and at least `GRACE`.
const REPLAY_SPACING: u32 = 10;

/// One search.
pub struct Job<'a> {
    config: &'a Config,
    simulator: Option<&'a dyn Simulator>,
    observer: Option<&'a dyn Fn(&Front)>,
    budget: Budget,
}

/// What a search gave.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The report, which has been written if the spec has `out`.
    pub report: Report,
    /// Whether the stop flag cut the search short.
    pub interrupted: bool,
}

impl<'a> Job<'a> {
    /// With the spec's command as the simulator.
    pub fn new(config: &'a Config) -> Self {
        Self { config, simulator: None, observer: None, budget: Budget::unlimited() }
    }

    /// With this simulator in place of a command.
    pub fn simulator(self, simulator: &'a dyn Simulator) -> Self {
        Self { simulator: Some(simulator), ..self }
    }

    /// Shows the front so far to a function, many times a second.
    pub fn observer(self, observer: &'a dyn Fn(&Front)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Stops early, with the front so far, once the flag is set.
    pub fn stop_flag(self, flag: Arc<AtomicBool>) -> Self {
        Self { budget: self.budget.until(flag), ..self }
    }

    /// Finds the front of size against steps.
    pub fn control(self) -> Result<Outcome> {
        let spec = &self.config.spec;
        let command;
        let simulator = match self.simulator {
            Some(simulator) => simulator,
            None => {
                command = Command::new(self.config)?;
                &command
            }
        };
        spec.out.as_deref().map(prepare_folder).transpose()?;
        let Checked { front, replays } = self.solve(&Guard::new(self.config, simulator))?;
        let front =
            front.ok_or_else(|| Error::Interrupted("interrupted before there was a controller".into()))?;
        let report = assemble::report(self.config, &front, &replays, simulator.fingerprint());
        spec.out.as_deref().map(|folder| write_folder(&report, folder, spec.png)).transpose()?;
        Ok(Outcome { interrupted: self.budget.is_interrupted() && !report.first.complete, report })
    }

    fn solve(&self, guard: &Guard) -> Result<Checked> {
        guard.probe(&self.budget)?;
        let budget = self.budget.within(self.config.time_limit).until(Arc::clone(&guard.has_failed));
        let (mut checked, mut next_replay) = (Checked::default(), Instant::now() + GRACE);
        // Controllers are run again on the way, so that an interrupt has little to wait for.
        let mut watch = |front: &Front| {
            self.observer.inspect(|observer| observer(front));
            let start = Instant::now();
            if start >= next_replay {
                _ = checked.adopt(guard, front, &budget).map_err(|error| guard.fail(error));
                next_replay = Instant::now() + start.elapsed() * REPLAY_SPACING;
            }
        };
        let front = search(&self.config.task, guard, self.config.threads, &budget, &mut watch);
        guard.verdict()?;
        if let Some(front) = &front {
            let is_urgent = self.budget.is_interrupted();
            let budget = if is_urgent { Budget::unlimited().within(GRACE) } else { self.budget.clone() };
            _ = checked.adopt(guard, front, &budget).map_err(|error| guard.fail(error));
        }
        guard.verdict().map(|()| checked)
    }
}

/// The latest front whose controllers have all been run again.
#[derive(Default)]
struct Checked {
    front: Option<Front>,
    replays: BTreeMap<Model, Replay>,
}

impl Checked {
    fn adopt(&mut self, guard: &Guard, front: &Front, budget: &Budget) -> Result<()> {
        let system = assemble::system(guard.config);
        for point in front.points() {
            let replay = match self.replays.entry(point.model.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Replay::new(guard, &point.model, budget)?),
            };
            let loss = system.loss(&replay.trajectories);
            if loss != point.loss {
                let (first, second) = (system.outcome(point.loss), system.outcome(loss));
                return Err(inconsistent(&format!("one controller {first}, and when run again it {second}")));
            }
        }
        self.replays.retain(|model, _| front.points().iter().any(|point| point.model == *model));
        self.front = Some(front.clone());
        Ok(())
    }
}
