//! Takes the sizes in turn. A round that ends proves the best loss of its size, and the next must beat it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use paretree_model::{Budget, Class, Cost, Front, Label, Loss, Model, Point, Stopped};

use crate::incumbent::Incumbent;
use crate::task::{Dynamics, Goal, Task};
use crate::worker::Round;

/// How often the calling thread looks at the budget and shows the front.
const WATCH_PERIOD: Duration = Duration::from_millis(10);

/// The front of size against loss, as far as the budget and the dynamics let it be proven. `None` if the
/// search stopped before it had tried every constant.
///
/// A label is the position of an action, and [`Task::test`] names a predicate. The calling thread passes
/// the front to `watch` now and then. A complete front has the same models on any number of threads.
///
/// # Panics
/// If the task is beyond the limits that [`Task`] states.
pub fn search(
    task: &Task,
    dynamics: &dyn Dynamics,
    threads: usize,
    budget: &Budget,
    watch: &mut dyn FnMut(&Front),
) -> Option<Front> {
    assert!((1..=Task::MOST_ACTIONS).contains(&task.actions) && task.max_size <= Task::MOST_SIZE);
    assert!((1..=Task::MOST_COLUMNS).contains(&task.columns()));
    assert!(task.thresholds.iter().all(|thresholds| thresholds.len() <= Task::MOST_THRESHOLDS));
    let search = Search { task, dynamics, threads, budget };
    // Without the constants there is no front, so only an interrupt stops them.
    let round = Round::new(task, dynamics, 0, Incumbent::new(task.worst_loss()));
    search.run(&round, &mut || budget.is_interrupted()).ok()?;
    let model = Model::constant(Class::Tree, Label(0));
    let constant = found(&round, 0).unwrap_or(Point { cost: 0, loss: task.worst_loss(), model });
    let mut front = Front::from_constant(constant, task.max_size.into(), task.least_loss());
    // A path has no more tests than the tree, and a tree no more than its depth holds.
    let largest = u64::from(task.max_size).min((1 << task.max_depth.min(task.max_size)) - 1) as u32;
    for size in 1..=largest {
        if front.is_complete() || search.prove(size, &mut front, watch).is_err() {
            return Some(front);
        }
    }
    front.prove(front.max_cost(), front.best(front.max_cost()).loss);
    Some(front)
}

struct Search<'a> {
    task: &'a Task,
    dynamics: &'a dyn Dynamics,
    threads: usize,
    budget: &'a Budget,
}

impl Search<'_> {
    fn prove(&self, size: u32, front: &mut Front, watch: &mut dyn FnMut(&Front)) -> Result<(), Stopped> {
        let cost = Cost::from(size);
        for bar in self.bars(front.best(cost).loss) {
            self.budget.check()?;
            let round = Round::new(self.task, self.dynamics, size, Incumbent::new(bar));
            let ending = self.run(&round, &mut || {
                found(&round, cost).into_iter().for_each(|point| front.settle(point));
                watch(front);
                self.budget.is_spent()
            });
            found(&round, cost).into_iter().for_each(|point| front.settle(point));
            ending?;
            front.prove(cost, round.incumbent.record().loss);
            if front.gap(cost) == 0 {
                break;
            }
        }
        Ok(())
    }

    /// The losses to get below, in turn. Until some controller reaches the target, nothing cuts a rollout
    /// short, so a much nearer horizon is tried first.
    fn bars(&self, best: Loss) -> impl Iterator<Item = Loss> {
        let is_blind = self.task.goal == Goal::Reach && best == self.task.worst_loss();
        let nearer =
            [64, 8].into_iter().map(move |share| best / share).filter(move |&bar| is_blind && bar > 1);
        nearer.chain([best])
    }

    fn run(&self, round: &Round, must_stop: &mut dyn FnMut() -> bool) -> Result<(), Stopped> {
        std::thread::scope(|scope| {
            let (alive, ended) = mpsc::channel::<()>();
            for alive in std::iter::repeat_n(alive, self.threads.max(1)) {
                scope.spawn(move || {
                    round.work();
                    drop(alive);
                });
            }
            while ended.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                if must_stop() {
                    round.stop();
                }
            }
        });
        if round.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}

/// The smaller sizes are exhausted, so what beats them has all the tests of its round.
fn found(round: &Round, cost: Cost) -> Option<Point> {
    let record = round.incumbent.record();
    Some(Point { cost, loss: record.loss, model: record.model? })
}
