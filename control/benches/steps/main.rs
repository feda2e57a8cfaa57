//! Counts the simulator steps of the search or of the baseline, with the simulator in process.
//!
//! `steps TASK DEPTH SIZE THREADS SECONDS` prints one line of JSON. With 0 threads it runs the baseline.
//! `benchmarks/control.py` makes the table.

mod baseline;
mod tasks;

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use paretree_control::{Batch, Dynamics, Status, search};
use paretree_model::{Budget, Stopped};

/// Each thread counts by itself, so that counting does not slow the others.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicU64);

struct Counted {
    step: tasks::Step,
    counters: Vec<Counter>,
    next: AtomicU64,
}

thread_local!(static OWN: Cell<Option<usize>> = const { Cell::new(None) });

impl Dynamics for Counted {
    fn step_now(&self, state: &mut [f64], action: usize) -> Result<Option<Status>, Stopped> {
        let own = OWN.get().unwrap_or_else(|| self.next.fetch_add(1, Ordering::Relaxed) as usize);
        OWN.set(Some(own));
        let counter = &self.counters[own].0;
        counter.store(counter.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        Ok(Some((self.step)(state, action)))
    }

    fn batch_size(&self) -> usize {
        1
    }

    fn step_batch(&self, _: &mut Batch, _: &Budget) -> Result<(), Stopped> {
        unreachable!("every step is taken at once")
    }
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [name, numbers @ ..] = &words[..] else { return println!("run benchmarks/control.py") };
    let numbers: Vec<u32> = numbers.iter().map(|word| word.parse().expect("a whole number")).collect();
    let [depth, size, threads, seconds] = numbers[..] else { panic!("give DEPTH SIZE THREADS SECONDS") };
    let ((task, step), patience) = (tasks::task(name, depth, size), Duration::from_secs(seconds.into()));
    // A round has threads of its own, and a size has at most three rounds.
    let counters = (0..3 * (size + 1) * threads).map(|_| Counter::default()).collect();
    let dynamics = Counted { step, counters, next: AtomicU64::new(0) };
    let start = Instant::now();
    let (losses, steps, complete): (Vec<_>, u64, _) = if threads == 0 {
        let mut baseline = baseline::Baseline::new(&task, step, start + patience);
        (baseline.losses(), baseline.steps, !baseline.is_late)
    } else {
        let budget = Budget::unlimited().within(patience);
        let front =
            search(&task, &dynamics, threads as usize, &budget, &mut |_| ()).expect("nothing interrupts");
        let steps = dynamics.counters.iter().map(|counter| counter.0.load(Ordering::Relaxed)).sum();
        ((0..=size).map(|size| front.best(size.into()).loss).collect(), steps, front.is_complete())
    };
    let seconds = start.elapsed().as_secs_f64();
    println!(r#"{{"losses": {losses:?}, "steps": {steps}, "complete": {complete}, "seconds": {seconds}}}"#);
}
