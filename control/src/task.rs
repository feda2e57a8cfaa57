//! What is searched: the system, the goal and the trees that are allowed.

use paretree_model::{Budget, Loss, PredicateId, Stopped};

/// What a controller is to do, in the worst case over the starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Reach the target in the fewest steps. The loss is the steps, or the horizon plus 1 for a miss.
    Reach,
    /// Take the most steps that do not fail. The loss is what these lack of the horizon.
    Safe,
}

/// What a step led to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// Nothing yet.
    #[default]
    Running,
    /// The target. Under [`Goal::Safe`] it counts as running.
    Reached,
    /// A failure, which ends the trajectory.
    Failed,
}

/// Requests that a simulator answers together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// The states, one after another. The simulator replaces each with the next.
    pub states: Vec<f64>,
    /// The position of each request's action.
    pub actions: Vec<usize>,
    /// One for each request, for the simulator to set.
    pub statuses: Vec<Status>,
}

impl Batch {
    /// Adds a request.
    pub fn push(&mut self, state: &[f64], action: usize) {
        self.states.extend_from_slice(state);
        self.actions.push(action);
        self.statuses.push(Status::Running);
    }

    /// The number of values in a state.
    pub fn columns(&self) -> usize {
        self.states.len().checked_div(self.actions.len()).unwrap_or(1)
    }

    /// The state and action of each request.
    pub fn requests(&self) -> impl Iterator<Item = (&[f64], usize)> {
        self.states.chunks(self.columns()).zip(self.actions.iter().copied())
    }

    /// The state and status of each answer.
    pub fn answers(&self) -> impl Iterator<Item = (&[f64], Status)> {
        self.states.chunks(self.columns()).zip(self.statuses.iter().copied())
    }
}

/// A deterministic system with finite states, as the search sees it. An error stops the search.
pub trait Dynamics: Sync {
    /// Takes a step if that needs no waiting. Otherwise it leaves the state alone and gives `None`.
    fn step_now(&self, state: &mut [f64], action: usize) -> Result<Option<Status>, Stopped>;

    /// The most requests in a batch.
    fn batch_size(&self) -> usize;

    /// Takes steps that [`Self::step_now`] declined. It should give up once the budget is spent.
    fn step_batch(&self, batch: &mut Batch, budget: &Budget) -> Result<(), Stopped>;
}

/// A search for controllers. A test is `column ≥ threshold`, and costs 1.
#[derive(Clone, Debug)]
pub struct Task {
    /// For each column of the state, its ascending thresholds.
    pub thresholds: Vec<Vec<f64>>,
    /// The number of actions.
    pub actions: usize,
    /// The states to start from; at least one.
    pub starts: Vec<Vec<f64>>,
    /// What a controller is to do.
    pub goal: Goal,
    /// The most steps from one start; at least 1.
    pub horizon: u64,
    /// The most tests in a tree.
    pub max_size: u32,
    /// The most tests on a path.
    pub max_depth: u32,
}

impl Task {
    /// The most actions.
    pub const MOST_ACTIONS: usize = 64;
    /// The most tests in a tree.
    pub const MOST_SIZE: u32 = 63;
    /// The most columns.
    pub const MOST_COLUMNS: usize = 256;
    /// The most thresholds of one column.
    pub const MOST_THRESHOLDS: usize = 10_000;

    /// The loss of a controller that misses the target, or fails at once.
    pub fn worst_loss(&self) -> Loss {
        self.horizon + u64::from(self.goal == Goal::Reach)
    }

    /// No controller has a lower loss.
    pub fn least_loss(&self) -> Loss {
        u64::from(self.goal == Goal::Reach)
    }

    /// The column and threshold of a predicate in the search's models. Branch 1 is at or above it.
    pub fn test(&self, predicate: PredicateId) -> (usize, f64) {
        let (column, position) =
            (predicate.index() / Self::MOST_THRESHOLDS, predicate.index() % Self::MOST_THRESHOLDS);
        (column, self.thresholds[column][position])
    }

    pub(crate) fn predicate(column: usize, position: usize) -> PredicateId {
        PredicateId::new(column * Self::MOST_THRESHOLDS + position)
    }

    pub(crate) fn columns(&self) -> usize {
        self.thresholds.len()
    }
}

/// How many of a column's thresholds are at or below a value. The ranks of a state are its *cell*: no tree
/// tells two states of one cell apart.
pub(crate) type Rank = u16;

/// A bit for each action.
pub(crate) type Actions = u64;

/// The actions in a set, ascending.
pub(crate) fn each(mut actions: Actions) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let action = (actions != 0).then(|| actions.trailing_zeros() as u8)?;
        actions &= actions - 1;
        Some(action)
    })
}
