//! One trajectory in the making, from all the starts.
//!
//! Invariant: its candidates are smallest among the trees that take its actions so far. It divides wherever
//! trees within the size differ, so every such tree follows exactly one rollout.

use paretree_model::{Loss, Model};

use crate::candidates::Candidates;
use crate::cells::History;
use crate::fit::Fitter;
use crate::task::{Goal, Rank, Status, Task, each};

/// Where the simulation stands.
///
/// To reach, the starts go one after another, since the first that is too slow ends the rollout. To stay
/// safe they take turns, since the first failure does.
#[derive(Clone)]
struct Episode {
    /// The states under way, then the same at the last step that was a power of two.
    states: Vec<f64>,
    start: usize,
    /// The steps that each state under way has taken, without those of this turn.
    steps: u64,
    /// The most steps that an earlier start took to the target.
    slowest: u64,
}

/// A trajectory and the trees that produce it.
pub struct Rollout {
    episode: Episode,
    /// The cell of the last decision.
    cell: Vec<Rank>,
    /// The action in that cell.
    pub action: u8,
    /// The action taken wherever there was more than one.
    pub choices: Vec<u8>,
    candidates: Candidates,
    /// Dropped once the candidates are all the trees that can follow.
    history: Option<History>,
}

impl Rollout {
    /// The rollout that starts with this action, among trees of at most this size.
    pub fn new(task: &Task, action: u8, size: u32) -> Self {
        let under_way = if task.goal == Goal::Safe { &task.starts[..] } else { &task.starts[..1] };
        let episode = Episode { states: under_way.concat().repeat(2), start: 0, steps: 0, slowest: 0 };
        let mut cell = vec![0; task.columns()];
        locate(task, &task.starts[0], &mut cell);
        let history = (size > 0).then(|| History { ranks: cell.clone(), actions: vec![action] });
        Self {
            episode,
            cell,
            action,
            choices: vec![action],
            candidates: Candidates::constant(action),
            history,
        }
    }

    /// The state that steps next.
    #[inline]
    pub fn state(&mut self, task: &Task) -> &mut [f64] {
        self.episode.state(task)
    }

    /// The states that step later in this turn, each with an action that a candidate takes there.
    pub fn upcoming<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = (&'a [f64], usize)> {
        let under_way = &self.episode.states[..self.episode.states.len() / 2];
        let mut cell = self.cell.clone();
        under_way.chunks_exact(task.columns()).skip(self.episode.start + 1).map(move |state| {
            locate(task, state, &mut cell);
            (state, self.candidates.actions(&cell).trailing_zeros() as usize)
        })
    }

    /// No continuation has a lower loss.
    #[inline]
    pub fn least_loss(&self, task: &Task) -> Loss {
        match task.goal {
            Goal::Reach => self.episode.slowest.max(self.episode.steps + 1),
            Goal::Safe => 0,
        }
    }

    pub fn model(&self) -> Model {
        self.candidates.model()
    }

    /// Takes note of a step. Returns the loss if the trajectory is over.
    #[inline]
    pub fn stepped(&mut self, task: &Task, status: Status) -> Option<Loss> {
        let episode = &mut self.episode;
        match (task.goal, status) {
            (Goal::Reach, Status::Failed) => Some(task.worst_loss()),
            (Goal::Reach, Status::Running) => episode.ends_turn(task).then_some(task.worst_loss()),
            (Goal::Reach, Status::Reached) => {
                let (slowest, start) = (episode.slowest.max(episode.steps + 1), episode.start + 1);
                let Some(state) = task.starts.get(start) else { return Some(slowest) };
                *episode = Episode { states: state.repeat(2), start, steps: 0, slowest };
                None
            }
            (Goal::Safe, Status::Failed) => Some(task.horizon - episode.steps),
            (Goal::Safe, _) if episode.start + 1 < task.starts.len() => {
                episode.start += 1;
                None
            }
            (Goal::Safe, _) => {
                episode.start = 0;
                episode.ends_turn(task).then_some(0)
            }
        }
    }

    /// Sets the next action. Each other that a tree of at most this size can take gets a rollout on the
    /// stack, with the earliest choice on top.
    #[inline]
    pub fn decide(&mut self, task: &Task, size: u32, fitter: &mut Fitter, stack: &mut Vec<Self>) {
        if !locate(task, self.episode.state(task), &mut self.cell) {
            return;
        }
        let possible = self.candidates.actions(&self.cell);
        if possible.is_power_of_two() && self.history.as_ref().is_none_or(|history| history.has(&self.cell)) {
            self.action = possible.trailing_zeros() as u8;
        } else {
            self.divide(task, size, fitter, stack);
        }
    }

    fn divide(&mut self, task: &Task, size: u32, fitter: &mut Fitter, stack: &mut Vec<Self>) {
        let (possible, cell) = (self.candidates.actions(&self.cell), &self.cell);
        let mut others = Vec::new();
        if let Some(history) = &mut self.history {
            let least = self.candidates.size + u32::from(self.candidates.is_whole);
            for action in (0..task.actions as u8).filter(|action| possible & 1 << action == 0) {
                history.push(cell, action);
                others.extend(fitter.smallest(history, least, size).map(|found| (action, found)));
                history.pop(cell.len());
            }
        }
        // Larger trees come first: they divide less, which keeps the stack short.
        let larger = others.len();
        let mut kept = each(possible);
        let last = kept.next().expect("a candidate takes some action");
        others.extend(kept.map(|action| (action, self.candidates.taking(action, cell))));
        let old = match others.len() > larger {
            true => self.candidates.taking(last, cell),
            false => std::mem::take(&mut self.candidates),
        };
        others.push((last, old));
        let mut ways = (0..others.len() as u8).zip(others);
        let (_, (action, candidates)) = ways.next().expect("one was just added");
        let is_choice = ways.len() > 0;
        for (choice, (action, candidates)) in ways.rev() {
            let history = self.history.as_ref().filter(|_| candidates.size < size || !candidates.is_whole);
            let mut other = Self {
                episode: self.episode.clone(),
                cell: cell.clone(),
                action,
                choices: [&self.choices[..], &[choice]].concat(),
                history: history.cloned(),
                candidates,
            };
            other.remember(size);
            stack.push(other);
        }
        self.choices.extend(is_choice.then_some(0));
        (self.action, self.candidates) = (action, candidates);
        self.remember(size);
    }

    fn remember(&mut self, size: u32) {
        self.history.take_if(|_| self.candidates.size == size && self.candidates.is_whole);
        self.history.iter_mut().for_each(|history| history.push(&self.cell, self.action));
    }
}

impl Episode {
    #[inline]
    fn state(&mut self, task: &Task) -> &mut [f64] {
        let from = if task.goal == Goal::Safe { self.start * task.columns() } else { 0 };
        &mut self.states[from..from + task.columns()]
    }

    /// Counts a step of all the states under way. Returns whether nothing more can happen: they are at the
    /// horizon, or back where they were, and then every tree repeats itself for good.
    #[inline]
    fn ends_turn(&mut self, task: &Task) -> bool {
        self.steps += 1;
        let half = self.states.len() / 2;
        let (now, before) = self.states.split_at_mut(half);
        let is_cycle = now.iter().zip(&*before).all(|(now, before)| now.to_bits() == before.to_bits());
        if self.steps.is_power_of_two() {
            before.copy_from_slice(now);
        }
        is_cycle || self.steps == task.horizon
    }
}

/// Moves `cell` to that of a state, and returns whether it is another.
#[inline]
fn locate(task: &Task, state: &[f64], cell: &mut [Rank]) -> bool {
    let mut has_moved = false;
    for ((thresholds, &value), rank) in task.thresholds.iter().zip(state).zip(cell) {
        let (below, above) = thresholds.split_at(usize::from(*rank));
        if below.last().is_some_and(|&low| value < low) || above.first().is_some_and(|&high| value >= high) {
            *rank = thresholds.partition_point(|&threshold| threshold <= value) as Rank;
            has_moved = true;
        }
    }
    has_moved
}
