//! What a report of controllers has beyond other reports.

use paretree_model::{Class, Label, Model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Measure, Point, Report};
use crate::{Error, Result};

/// The format of a report of controllers.
pub(crate) const CONTROL_FORMAT: u32 = 2;

/// What a controller is to do, in the worst case over the starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// Reach the target in the fewest steps, and not fail on the way.
    Reach,
    /// Take the most steps that do not fail.
    Safe,
}

/// The system that a report's trees control.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct System {
    /// What they are to do.
    pub goal: Goal,
    /// The most steps from one start.
    pub horizon: u64,
    /// The names of the values in a state.
    pub columns: Vec<String>,
    /// The number of thresholds that a test could choose from.
    pub thresholds: usize,
}

/// What a controller does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Performance {
    /// From its worst start, the steps to the target or those that did not fail. Null if it misses the target.
    pub steps: Option<u64>,
    /// One for each start, in the spec's order.
    pub trajectories: Vec<Trajectory>,
}

/// What a controller does from one start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trajectory {
    /// The steps that it took, with any that failed.
    pub steps: u64,
    /// Why it took no more.
    pub ending: Ending,
    /// The steps from one of `states` to the next; the last may come sooner.
    pub every: u64,
    /// States from the start to the end. Only the worst starts have them.
    pub states: Vec<Vec<f64>>,
    /// The action in each of `states` but the last, as a position in `labels`.
    pub actions: Vec<Label>,
}

/// Why a trajectory ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// Its last step reached the target.
    Reached,
    /// Its last step failed.
    Failed,
    /// It took all the steps of the horizon.
    Horizon,
}

impl Default for Trajectory {
    fn default() -> Self {
        Self { steps: 0, ending: Ending::Horizon, every: 1, states: Vec::new(), actions: Vec::new() }
    }
}

impl Trajectory {
    /// Each state that was kept, with the number of steps before it.
    pub fn timed_states(&self) -> impl Iterator<Item = (u64, &[f64])> {
        (0..).zip(&self.states).map(|(index, state)| ((index * self.every).min(self.steps), &state[..]))
    }
}

impl System {
    /// The loss of a controller that misses the target, or fails at once.
    pub(crate) fn worst_loss(&self) -> u64 {
        self.horizon + u64::from(self.goal == Goal::Reach)
    }

    /// The loss of the worst of these.
    pub fn loss<'a>(&self, trajectories: impl IntoIterator<Item = &'a Trajectory>) -> u64 {
        let loss = |trajectory: &Trajectory| match (self.goal, trajectory.ending) {
            (Goal::Reach, Ending::Reached) => trajectory.steps,
            (Goal::Reach, _) => self.horizon + 1,
            (Goal::Safe, Ending::Failed) => self.horizon + 1 - trajectory.steps,
            (Goal::Safe, _) => 0,
        };
        trajectories.into_iter().map(loss).max().unwrap_or(0)
    }

    /// The steps that a loss stands for, unless it is a miss of the target.
    pub fn steps(&self, loss: u64) -> Option<u64> {
        match self.goal {
            Goal::Reach => (loss <= self.horizon).then_some(loss),
            Goal::Safe => Some(self.horizon.saturating_sub(loss)),
        }
    }

    /// How many of these miss the target, or fail to stay safe up to the horizon.
    pub(crate) fn misses(&self, trajectories: &[Trajectory]) -> u64 {
        let wanted = if self.goal == Goal::Reach { Ending::Reached } else { Ending::Horizon };
        trajectories.iter().filter(|trajectory| trajectory.ending != wanted).count() as u64
    }

    fn fits(&self, report: &Report, point: &Point) -> bool {
        let is_possible = |trajectory: &Trajectory| {
            let Trajectory { steps, every, states, actions, .. } = trajectory;
            (1..=self.horizon).contains(steps)
                && (1..=*steps).contains(every)
                && (states.is_empty() || states.len() as u64 == steps.div_ceil(*every) + 1)
                && actions.len() == states.len().saturating_sub(1)
                && states.iter().all(|state| state.len() == self.columns.len())
                && actions.iter().all(|action| action.index() < report.labels.len())
        };
        let Some(Performance { steps, trajectories }) = &point.control else { return false };
        trajectories.len() as u64 == report.samples
            && trajectories.iter().all(is_possible)
            && point.loss == self.loss(trajectories).into()
            && *steps == self.steps(self.loss(trajectories))
            && point.errors == self.misses(trajectories)
            && matches!(point.model, Model::Tree(_))
            && point.hybrid.is_none()
            && point.leaves.iter().all(|leaf| leaf.fit.is_none() && report.labels.contains(&leaf.label))
    }
}

impl Point {
    /// A controller's steps from its worst start: to the target, or without a failure.
    pub fn steps(&self) -> Option<u64> {
        self.control.as_ref()?.steps
    }

    /// A controller's trajectory from each start.
    pub fn trajectories(&self) -> &[Trajectory] {
        self.control.as_ref().map_or(&[], |control| &control.trajectories)
    }
}

impl Report {
    /// Refuses a report of controllers, which have no labels to agree with.
    pub(crate) fn check_has_samples(&self) -> Result<()> {
        let refusal = "this is a report of controllers, which only their simulator can score; \
                       `predict` gives a controller's action in each state";
        self.control.as_ref().map_or(Ok(()), |_| Err(Error::Input(refusal.into())))
    }

    /// Whether it has all the parts of a report of controllers, and they fit together; or else none of them.
    pub(super) fn is_sound_control(&self) -> bool {
        let Some(system) = &self.control else {
            return self.measure != Measure::Steps && self.every_point().all(|point| point.control.is_none());
        };
        (self.format, self.measure, self.first.class) == (CONTROL_FORMAT, Measure::Steps, Class::Tree)
            && (1..=u64::from(u32::MAX)).contains(&system.horizon)
            && self.scoring.as_ref().is_some_and(|scoring| scoring.whole == system.worst_loss().into())
            && (self.other_classes.is_empty() && self.fairness.is_none() && self.smallest.is_none())
            && self.first.points.is_sorted_by(|a, b| a.loss > b.loss)
            && self.first.points.iter().all(|point| system.fits(self, point))
    }
}
