//! What a simulator is.

use paretree_model::Budget;

use super::{Batch, Status};
use crate::table::quoted;
use crate::{Error, Result};

/// A deterministic function from a state and an action to the next state and a status. Calls come from
/// several threads, in any order, so the state must hold all that the system remembers.
pub trait Simulator: Sync {
    /// Replaces the state with the next. The action is a position among the spec's.
    fn step(&self, state: &mut [f64], action: usize) -> Result<Status>;

    /// Whether a step takes longer than about a microsecond. Its steps are then cached, and asked in batches.
    fn is_slow(&self) -> bool {
        false
    }

    /// Answers each request. Once the budget is spent, it should fail with [`Error::Interrupted`].
    fn step_batch(&self, batch: &mut Batch, budget: &Budget) -> Result<()> {
        let columns = batch.columns();
        let requests = batch.states.chunks_mut(columns).zip(&batch.actions);
        requests.zip(&mut batch.statuses).try_for_each(|((state, &action), status)| {
            budget.check().map_err(|_| Error::Interrupted("interrupted".into()))?;
            self.step(state, action).map(|answer| *status = answer)
        })
    }

    /// A hash that changes when the simulator is known to have changed. Reports hold it.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

impl<F: Fn(&mut [f64], usize) -> Result<Status> + Sync> Simulator for F {
    fn step(&self, state: &mut [f64], action: usize) -> Result<Status> {
        self(state, action)
    }
}

impl dyn Simulator + '_ {
    /// One step as a batch, for a simulator that has no quicker way.
    pub fn step_by_batch(&self, state: &mut [f64], action: usize) -> Result<Status> {
        let mut batch = Batch::default();
        batch.push(state, action);
        self.step_batch(&mut batch, &Budget::unlimited())?;
        state.copy_from_slice(&batch.states);
        Ok(batch.statuses[0])
    }
}

const STATUSES: [(&str, Status); 3] =
    [("running", Status::Running), ("reached", Status::Reached), ("failed", Status::Failed)];

/// Puts pairs of a state and the name of a status into a batch. An error completes "the simulator ...".
pub fn record_answers(batch: &mut Batch, answers: &[(Vec<f64>, String)]) -> Result<(), String> {
    let (columns, requests) = (batch.columns(), batch.actions.len());
    if answers.len() != requests {
        return Err(format!(
            "gave {} to a batch of {requests}",
            crate::render::counted(answers.len() as u64, "answer")
        ));
    }
    for ((state, status), (next, name)) in
        batch.states.chunks_mut(columns).zip(&mut batch.statuses).zip(answers)
    {
        if next.len() != columns {
            return Err(format!("gave a state of length {}, but the spec's has {columns}", next.len()));
        }
        let Some(known) = STATUSES.iter().find(|known| known.0 == name) else {
            return Err(format!(
                "gave the status {}; it must be \"running\", \"reached\" or \"failed\"",
                quoted(name)
            ));
        };
        state.copy_from_slice(next);
        *status = known.1;
    }
    Ok(())
}

pub(super) fn status_name(status: Status) -> &'static str {
    STATUSES.iter().find(|known| known.1 == status).map_or("", |known| known.0)
}
