//! Runs a controller from scratch: with no cache, no shortcut, and the evaluator of `predict`.

use paretree_model::{Budget, Label, Model, PredicateId};

use super::guard::Guard;
use super::{Batch, Config, Goal, Status};
use crate::predicate::{Predicate, Test};
use crate::report::{Branches, Ending, Trajectory, places};
use crate::table::{Column, Table, Values};
use crate::{Error, Result};

/// A trajectory keeps at most so many states, and so many numbers.
const MOST_STATES: usize = 1_000;
const MOST_NUMBERS: usize = 8_000;
/// The evaluator takes so many states at once.
const BLOCK: usize = 4_096;

/// What a controller did.
#[derive(Clone, Debug)]
pub(super) struct Replay {
    /// One for each start.
    pub trajectories: Vec<Trajectory>,
    /// How many steps each leaf decided.
    pub leaves: Vec<u64>,
}

impl Config {
    /// A predicate of the search, as a report stores it.
    pub(super) fn predicate(&self, id: PredicateId) -> Predicate {
        let (column, threshold) = self.task.test(id);
        Predicate::new(&self.spec.column[column].name, Test::Cuts(vec![threshold]), 0)
    }

    /// A model of the search in the user's terms, with its predicates as positions among these ascending ones.
    pub(super) fn named(&self, model: &Model, used: &[PredicateId]) -> Model<String> {
        let position = |id| PredicateId::new(used.partition_point(|&other| other < id));
        model.map(position, |action| self.spec.actions[action.index()].name())
    }
}

impl Replay {
    pub fn new(guard: &Guard, model: &Model, budget: &Budget) -> Result<Self> {
        let Config { task, spec, .. } = guard.config;
        let decide = |state: &[f64]| {
            let branch = |(column, threshold): (usize, f64)| u32::from(state[column] >= threshold);
            model.decide(|id| branch(task.test(id))).index()
        };
        let mut judge = Judge::new(guard.config, model);
        let mut trajectories: Vec<_> = task.starts.iter().map(|_| Trajectory::default()).collect();
        let mut running: Vec<_> = task.starts.iter().cloned().enumerate().collect();
        while !running.is_empty() {
            let mut requests = Batch::default();
            running.iter().for_each(|(_, state)| requests.push(state, decide(state)));
            let answers = guard.ask(&requests, budget)?;
            let mut steps = requests.actions.iter().zip(answers.answers());
            running.retain_mut(|(start, state)| {
                let (&action, (next, status)) = steps.next().expect("each request has its answer");
                let trajectory = &mut trajectories[*start];
                trajectory.record(state, action);
                state.copy_from_slice(next);
                trajectory.ending = match (status, spec.goal) {
                    (Status::Failed, _) => Ending::Failed,
                    (Status::Reached, Some(Goal::Reach)) => Ending::Reached,
                    _ if trajectory.steps == task.horizon => Ending::Horizon,
                    _ => return true,
                };
                trajectory.states.push(state.clone());
                false
            });
            judge.take(&requests)?;
        }
        judge.flush()?;
        Ok(Self { trajectories, leaves: judge.leaves })
    }
}

impl Trajectory {
    /// Counts a step, and keeps its state if its turn has come. When too many are kept, two of three go:
    /// an even spacing would hide the commonest oscillation, which has a period of two.
    fn record(&mut self, state: &[f64], action: usize) {
        if self.steps.is_multiple_of(self.every)
            && self.states.len() == (MOST_NUMBERS / state.len()).min(MOST_STATES)
        {
            self.states = self.states.drain(..).step_by(3).collect();
            self.actions = self.actions.drain(..).step_by(3).collect();
            self.every *= 3;
        }
        if self.steps.is_multiple_of(self.every) {
            self.states.push(state.to_vec());
            self.actions.push(Label::new(action));
        }
        self.steps += 1;
    }
}

/// Applies the model as a report holds it to each state, and checks that it takes the same action.
struct Judge<'a> {
    config: &'a Config,
    predicates: Vec<Predicate>,
    model: Model<String>,
    pending: Batch,
    leaves: Vec<u64>,
}

impl<'a> Judge<'a> {
    fn new(config: &'a Config, model: &Model) -> Self {
        let mut used = model.tests();
        used.sort_unstable();
        let (predicates, model) =
            (used.iter().map(|&id| config.predicate(id)).collect(), config.named(model, &used));
        Self { config, predicates, leaves: vec![0; places(&model).len()], model, pending: Batch::default() }
    }

    fn take(&mut self, requests: &Batch) -> Result<()> {
        requests.requests().for_each(|(state, action)| self.pending.push(state, action));
        if self.pending.actions.len() >= BLOCK { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let steps = std::mem::take(&mut self.pending);
        let column = |(column, name)| {
            let values: Vec<_> = steps.requests().map(|(state, _)| state[column]).collect();
            Column::new(name, Values::Numbers(values.into()))
        };
        let columns = self.config.column_names().enumerate().map(column).collect();
        let table = Table { columns, rows: steps.actions.len() };
        let prediction = Branches::new(&self.predicates, [&self.model], &table)?.apply(&self.model);
        prediction.deciding_leaves().into_iter().for_each(|leaf| self.leaves[leaf as usize] += 1);
        let names: Vec<_> = self.config.spec.actions.iter().map(super::Action::name).collect();
        match prediction.labels().into_iter().eq(steps.actions.iter().map(|&action| &names[action])) {
            true => Ok(()),
            false => Err(Error::System(
                "a controller takes other actions than `predict` gives; this is a bug in paretree, so no report is made"
                    .into(),
            )),
        }
    }
}
