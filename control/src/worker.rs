//! One thread's share of a search: depth first, but with a batch of rollouts waiting for a slow simulator.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use paretree_model::{Budget, Stopped, lock};

use crate::fit::Fitter;
use crate::incumbent::{Incumbent, Record};
use crate::rollout::Rollout;
use crate::task::{Batch, Dynamics, Status, Task};

/// The search among the trees of at most one size, as its threads share it.
pub struct Round<'a> {
    task: &'a Task,
    dynamics: &'a dyn Dynamics,
    size: u32,
    pub incumbent: Incumbent,
    stop: Arc<AtomicBool>,
    pool: Mutex<Pool>,
    changed: Condvar,
    /// How many threads wait for a rollout that the pool does not have.
    hungry: AtomicUsize,
}

struct Pool {
    rollouts: Vec<Rollout>,
    /// The threads that have rollouts of their own.
    busy: usize,
    waiting: usize,
}

impl<'a> Round<'a> {
    pub fn new(task: &'a Task, dynamics: &'a dyn Dynamics, size: u32, incumbent: Incumbent) -> Self {
        let rollouts = (0..task.actions as u8).rev().map(|action| Rollout::new(task, action, size)).collect();
        let pool = Mutex::new(Pool { rollouts, busy: 0, waiting: 0 });
        let (stop, changed, hungry) = Default::default();
        Self { task, dynamics, size, incumbent, stop, pool, changed, hungry }
    }

    /// Ends the round unfinished.
    pub fn stop(&self) {
        let _pool = lock(&self.pool);
        self.stop.store(true, Ordering::Relaxed);
        self.changed.notify_all();
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Works until the round is over.
    pub fn work(&self) {
        /// A simulator that panics must not leave the other threads waiting.
        struct Guard<'a>(&'a Round<'a>);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.stop();
                }
            }
        }
        let _guard = Guard(self);
        let (fitter, record) = (Fitter::new(self.task, &self.stop), self.incumbent.record());
        let budget = Budget::unlimited().until(Arc::clone(&self.stop));
        let mut worker = Worker { round: self, fitter, record, budget, stack: Vec::new() };
        while let Some(rollout) = self.take() {
            if worker.exhaust(rollout).is_err() {
                self.stop();
            }
            lock(&self.pool).busy -= 1;
        }
    }

    fn take(&self) -> Option<Rollout> {
        let mut pool = lock(&self.pool);
        while !self.is_stopped() && pool.rollouts.is_empty() && pool.busy > 0 {
            pool.waiting += 1;
            self.hungry.store(pool.waiting, Ordering::Relaxed);
            pool = self.changed.wait(pool).unwrap_or_else(PoisonError::into_inner);
            pool.waiting -= 1;
        }
        let rollout = pool.rollouts.pop().filter(|_| !self.is_stopped());
        self.hungry.store(pool.waiting.saturating_sub(pool.rollouts.len()), Ordering::Relaxed);
        match rollout {
            Some(_) => pool.busy += 1,
            None => self.changed.notify_all(),
        }
        rollout
    }

    fn give(&self, rollout: Rollout) {
        let mut pool = lock(&self.pool);
        pool.rollouts.push(rollout);
        self.hungry.store(pool.waiting.saturating_sub(pool.rollouts.len()), Ordering::Relaxed);
        self.changed.notify_one();
    }
}

struct Worker<'a> {
    round: &'a Round<'a>,
    fitter: Fitter<'a>,
    record: Record,
    /// It is spent once the round is stopped.
    budget: Budget,
    stack: Vec<Rollout>,
}

impl Worker<'_> {
    /// Follows a rollout and all that it divides into.
    fn exhaust(&mut self, rollout: Rollout) -> Result<(), Stopped> {
        let Round { task, dynamics, .. } = *self.round;
        let mut waiting: Vec<Rollout> = Vec::new();
        self.stack.push(rollout);
        loop {
            while waiting.len() < dynamics.batch_size()
                && let Some(rollout) = self.stack.pop()
            {
                waiting.extend(self.follow(rollout, None)?);
            }
            if waiting.is_empty() {
                return Ok(());
            }
            let mut batch = Batch::default();
            for rollout in &mut waiting {
                let action = rollout.action.into();
                batch.push(rollout.state(task), action);
            }
            // Spare room goes to the steps that are likely to come next, which the dynamics then remember.
            let spare = dynamics.batch_size().saturating_sub(waiting.len());
            for (state, action) in waiting.iter().flat_map(|rollout| rollout.upcoming(task)).take(spare) {
                if dynamics.step_now(&mut state.to_vec(), action)?.is_none() {
                    batch.push(state, action);
                }
            }
            dynamics.step_batch(&mut batch, &self.budget)?;
            for (mut rollout, (state, status)) in
                std::mem::take(&mut waiting).into_iter().zip(batch.answers())
            {
                rollout.state(task).copy_from_slice(state);
                waiting.extend(self.follow(rollout, Some(status))?);
            }
        }
    }

    /// Goes on from a step that was just answered, if any. Returns the rollout if it must wait for another.
    fn follow(
        &mut self,
        mut rollout: Rollout,
        mut answer: Option<Status>,
    ) -> Result<Option<Rollout>, Stopped> {
        let round @ &Round { task, dynamics, size, .. } = self.round;
        let mut bar = self.record.bar(&rollout.choices);
        loop {
            if round.is_stopped() {
                return Err(Stopped);
            }
            if round.incumbent.refresh(&mut self.record) {
                bar = self.record.bar(&rollout.choices);
            }
            if let Some(loss) = answer.and_then(|status| rollout.stepped(task, status)) {
                if loss < bar {
                    round.incumbent.offer(loss, &rollout.choices, rollout.model());
                }
                return Ok(None);
            }
            // Losses only grow along a trajectory, and its choices only come later.
            if rollout.least_loss(task) >= bar {
                return Ok(None);
            }
            if answer.is_some() {
                rollout.decide(task, size, &mut self.fitter, &mut self.stack);
            }
            // The oldest rollout has the most work below it.
            if round.hungry.load(Ordering::Relaxed) > 0 && !self.stack.is_empty() {
                round.give(self.stack.remove(0));
            }
            let action = rollout.action.into();
            answer = dynamics.step_now(rollout.state(task), action)?;
            if answer.is_none() {
                return Ok(Some(rollout));
            }
        }
    }
}
