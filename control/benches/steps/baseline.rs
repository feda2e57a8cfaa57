//! The baseline: every tree in turn, each simulated from the start.
//!
//! A node notes the smallest value that passed its test, and its threshold then moves straight past that
//! value, since those between give the same trajectory. To be fair to it, it also leaves out tests that
//! their path decides and twin leaves, ends a rollout that is no better than the best so far, and stops at
//! a controller that cannot be beaten.

use std::time::Instant;

use paretree_control::{Goal, Status, Task};

use crate::tasks::Step;

#[derive(Clone, Copy)]
enum Slot {
    Action(usize),
    Test { column: usize, threshold: usize, upper: usize },
}

/// A subtree still to be made: its size and depth, the thresholds left to it, and the test above it.
#[derive(Clone)]
struct Hole {
    size: u32,
    depth: u32,
    open: Vec<std::ops::Range<usize>>,
    parent: Option<usize>,
}

pub struct Baseline<'a> {
    task: &'a Task,
    step: Step,
    deadline: Instant,
    /// In preorder.
    tree: Vec<Slot>,
    /// For each slot, the smallest value that passed it since its threshold last moved.
    passed: Vec<f64>,
    best: u64,
    pub steps: u64,
    pub is_late: bool,
}

impl<'a> Baseline<'a> {
    pub fn new(task: &'a Task, step: Step, deadline: Instant) -> Self {
        let (passed, best) = (vec![0.0; 2 * task.max_size as usize + 1], task.worst_loss());
        Self { task, step, deadline, tree: Vec::new(), passed, best, steps: 0, is_late: false }
    }

    /// The least loss at each size.
    pub fn losses(&mut self) -> Vec<u64> {
        let open: Vec<_> = self.task.thresholds.iter().map(|thresholds| 0..thresholds.len()).collect();
        let sizes = 0..=self.task.max_size;
        let best = |size| {
            self.fill(&mut vec![Hole { size, depth: self.task.max_depth, open: open.clone(), parent: None }]);
            self.best
        };
        sizes.map(best).collect()
    }

    fn fill(&mut self, holes: &mut Vec<Hole>) {
        if self.is_late || self.best == self.task.least_loss() {
            return;
        }
        let Some(hole) = holes.pop() else { return self.simulate() };
        let at = self.tree.len();
        if let Some(Slot::Test { upper, .. }) = hole.parent.map(|parent| &mut self.tree[parent]) {
            *upper = at;
        }
        for action in (0..self.task.actions).filter(|_| hole.size == 0) {
            let follows_its_sibling = hole.parent.is_some_and(|parent| parent + 2 == at);
            if !(follows_its_sibling && matches!(self.tree[at - 1], Slot::Action(twin) if twin == action)) {
                self.tree.push(Slot::Action(action));
                self.fill(holes);
                self.tree.pop();
            }
        }
        let fits = |size: u32| size < 1 << (hole.depth - 1);
        for lower in (0..hole.size).filter(|&lower| fits(lower) && fits(hole.size - 1 - lower)) {
            (0..hole.open.len()).for_each(|column| self.sweep(&hole, column, lower, holes));
        }
        holes.push(hole);
    }

    fn sweep(&mut self, hole: &Hole, column: usize, lower: u32, holes: &mut Vec<Hole>) {
        let (at, range) = (self.tree.len(), hole.open[column].clone());
        let mut threshold = range.start;
        while threshold < range.end {
            let side = |size, part, parent| {
                let mut open = hole.open.clone();
                open[column] = part;
                Hole { size, depth: hole.depth - 1, open, parent }
            };
            holes.push(side(hole.size - 1 - lower, threshold + 1..range.end, Some(at)));
            holes.push(side(lower, range.start..threshold, None));
            self.tree.push(Slot::Test { column, threshold, upper: 0 });
            let before = self.steps;
            self.passed[at] = f64::INFINITY;
            self.fill(holes);
            self.tree.pop();
            holes.truncate(holes.len() - 2);
            // Where no tree could be made, nothing was learnt.
            let past = self.task.thresholds[column].partition_point(|&next| next <= self.passed[at]);
            threshold = if self.steps == before { threshold + 1 } else { past };
        }
    }

    fn simulate(&mut self) {
        let Task { goal, horizon, .. } = *self.task;
        let mut state = self.task.starts[0].clone();
        let last = if goal == Goal::Reach { self.best - 1 } else { horizon };
        let mut loss = if goal == Goal::Reach { self.best } else { 0 };
        for steps in 1..=last {
            let action = self.decide(&state);
            self.steps += 1;
            self.is_late |= self.steps.is_multiple_of(1 << 16) && Instant::now() > self.deadline;
            loss = match ((self.step)(&mut state, action), goal) {
                (Status::Reached, Goal::Reach) => steps,
                (Status::Failed, Goal::Safe) => horizon + 1 - steps,
                (Status::Failed, Goal::Reach) => loss,
                _ => continue,
            };
            break;
        }
        self.best = self.best.min(loss);
    }

    fn decide(&mut self, state: &[f64]) -> usize {
        let mut at = 0;
        loop {
            match self.tree[at] {
                Slot::Action(action) => return action,
                Slot::Test { column, threshold, upper }
                    if state[column] >= self.task.thresholds[column][threshold] =>
                {
                    self.passed[at] = self.passed[at].min(state[column]);
                    at = upper;
                }
                Slot::Test { .. } => at += 1,
            }
        }
    }
}
