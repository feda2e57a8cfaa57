//! Stands between the search and a simulator: checks each answer, and caches those of a slow one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use paretree_control::Dynamics;
use paretree_model::{Budget, Stopped, lock};

use super::cache::{Cache, are_same};
use super::simulator::status_name;
use super::{Batch, Config, Simulator, Status};
use crate::table::quoted;
use crate::{Error, Result};

/// One in so many cached steps is asked again, to notice a simulator that changes its answers.
const DOUBT_PERIOD: u64 = 1_000;

pub(super) struct Guard<'a> {
    pub config: &'a Config,
    simulator: &'a dyn Simulator,
    /// With how often it was looked at.
    cache: Option<Mutex<(Cache, u64)>>,
    failure: Mutex<Option<Error>>,
    /// Set with `failure`.
    pub has_failed: Arc<AtomicBool>,
}

impl<'a> Guard<'a> {
    pub fn new(config: &'a Config, simulator: &'a dyn Simulator) -> Self {
        let cache = simulator.is_slow().then(Mutex::default);
        Self { config, simulator, cache, failure: Mutex::default(), has_failed: Arc::default() }
    }

    /// Asks the first step of each action twice, so that a simulator with noise or a memory fails at once.
    pub fn probe(&self, budget: &Budget) -> Result<()> {
        let mut requests = Batch::default();
        (0..self.config.task.actions).for_each(|action| requests.push(&self.config.task.starts[0], action));
        let (first, second) = (self.ask(&requests, budget)?, self.ask(&requests, budget)?);
        let answers = first.answers().zip(second.answers());
        requests
            .requests()
            .zip(answers)
            .try_for_each(|(request, (first, second))| self.compare(request, first, second))
    }

    /// The simulator's own answers, never the cache's. There may be more requests than a batch holds.
    pub fn ask(&self, requests: &Batch, budget: &Budget) -> Result<Batch> {
        let (mut answers, most) = (Batch::default(), self.config.batch_size);
        for (states, actions) in
            requests.states.chunks(most * requests.columns()).zip(requests.actions.chunks(most))
        {
            let statuses = vec![Status::Running; actions.len()];
            let mut batch = Batch { states: states.to_vec(), actions: actions.to_vec(), statuses };
            self.simulator.step_batch(&mut batch, budget)?;
            if (batch.states.len(), batch.actions.len(), batch.statuses.len())
                != (states.len(), actions.len(), actions.len())
            {
                return Err(Error::BlackBox("the simulator changed the length of a batch".into()));
            }
            answers.states.extend(batch.states);
            answers.actions.extend(batch.actions);
            answers.statuses.extend(batch.statuses);
        }
        let mut cache = self.cache.as_ref().map(lock);
        for (request, answer) in requests.requests().zip(answers.answers()) {
            self.check_finite(answer.0, request.1)?;
            let Some((cache, _)) = cache.as_deref_mut() else { continue };
            match cache.get(request.0, request.1) {
                Some(known) => self.compare(request, known, answer)?,
                None => cache.insert(request, answer),
            }
        }
        Ok(answers)
    }

    /// Keeps the first failure, which ends the search. A spent budget is none.
    pub fn fail(&self, error: Error) -> Stopped {
        if !matches!(error, Error::Interrupted(_)) {
            lock(&self.failure).get_or_insert(error);
            self.has_failed.store(true, Ordering::Relaxed);
        }
        Stopped
    }

    pub fn verdict(&self) -> Result<()> {
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    fn action(&self, action: usize) -> String {
        quoted(&self.config.spec.actions[action].name())
    }

    #[inline]
    fn check_finite(&self, next: &[f64], action: usize) -> Result<()> {
        if next.iter().all(|value| value.is_finite()) {
            return Ok(());
        }
        let action = self.action(action);
        Err(Error::BlackBox(format!(
            "the simulator gave a state with NaN or an infinite number: {next:?}, for {action}"
        )))
    }

    fn compare(
        &self,
        request: (&[f64], usize),
        first: (&[f64], Status),
        second: (&[f64], Status),
    ) -> Result<()> {
        if are_same(first.0, second.0) && first.1 == second.1 {
            return Ok(());
        }
        let [first, second] =
            [first, second].map(|(next, status)| format!("{next:?}, {}", status_name(status)));
        Err(inconsistent(&format!(
            "for {} in the state {:?} it gave {first}, and later {second}",
            self.action(request.1),
            request.0
        )))
    }
}

pub(super) fn inconsistent(evidence: &str) -> Error {
    Error::BlackBox(format!(
        "the simulator answers one request in two ways: {evidence}. It must depend on nothing but the state and the action"
    ))
}

impl Dynamics for Guard<'_> {
    fn step_now(&self, state: &mut [f64], action: usize) -> Result<Option<Status>, Stopped> {
        let Some(cache) = &self.cache else {
            let status = self.simulator.step(state, action).map_err(|error| self.fail(error))?;
            self.check_finite(state, action).map_err(|error| self.fail(error))?;
            return Ok(Some(status));
        };
        let (cache, looks) = &mut *lock(cache);
        *looks += 1;
        let known = cache.get(state, action).filter(|_| !looks.is_multiple_of(DOUBT_PERIOD));
        Ok(known.inspect(|(next, _)| state.copy_from_slice(next)).map(|(_, status)| status))
    }

    fn batch_size(&self) -> usize {
        self.config.batch_size
    }

    fn step_batch(&self, batch: &mut Batch, budget: &Budget) -> Result<(), Stopped> {
        self.ask(batch, budget).map(|answers| *batch = answers).map_err(|error| self.fail(error))
    }
}
