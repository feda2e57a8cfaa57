//! Specs, and simulators in process.

use std::sync::atomic::{AtomicU64, Ordering};

use paretree::control::{Batch, Job, Simulator, Status};
use paretree::model::Budget;
use paretree::predicate::Test;
use paretree::{Error, Result};

use crate::{config, solve, steps, walk};

#[test]
fn a_bad_spec_is_refused_with_its_cause() {
    let cases = [
        ("horizn = 3", "horizon"),
        ("seed = 1", "unknown key \"seed\""),
        ("horizon = 0", "--horizon must be from 1"),
        ("horizon = 2000000", "--horizon must be from 1"),
        ("max_size = 64", "--max-size must be from 0 to 63"),
        ("max_depth = 40", "--max-depth must be from 0 to 6"),
        ("goal = 'win'", "reach"),
        ("actions = ['a']", "from 2 to 64"),
        ("actions = ['a', 'a']", "twice"),
        ("actions = [nan, 1.0]", "finite"),
        ("starts = []", "from 1 to 1000"),
        ("starts = [0]", "list of states"),
        ("starts = [[0], [1, 2]]", "start 2"),
        ("starts = [[inf]]", "start 1"),
        ("batch_size = 0", "--batch-size"),
        ("timeout = -1", "--timeout"),
        ("column = [{ name = 'x' }]", "no column has thresholds"),
        ("column = [{ name = 'x', cuts = [1], horizon = 3 }]", "move it above"),
        ("column = [{ name = 'x', cuts = [2, 1] }]", "must rise"),
        ("column = [{ name = 'x', range = [0, 1] }]", "either"),
        ("column = [{ name = 'x', range = [0, 1, 2], step = 1 }]", "[low, high]"),
        ("column = [{ name = 'x', range = [0, 1], step = 0 }]", "above 0"),
        ("column = [{ name = 'x', range = [0, 1e9], step = 1e-9 }]", "more than 10000"),
        ("column = [{ name = 'x', range = [1e300, 1e301], step = 1e-300 }]", "too fine"),
    ];
    for (change, cause) in cases {
        let Err(Error::Input(message)) = config(change) else { panic!("{change} was not refused") };
        assert!(message.contains(cause), "{change}: {message}");
    }
}

#[test]
fn thresholds_are_the_decimals_of_the_range() {
    // Floats would make it -1.2 + 15 × 0.1 = 0.30000000000000004, and stop short of it.
    let report = solve(
        "starts = [[0.2], [0.3]]\ngoal = 'safe'\ncolumn = [{ name = 'x', range = [-1.2, 0.3], step = 0.1 }]",
    );
    assert_eq!(report.control.unwrap().thresholds, 16);
    let config =
        config("starts = [[0.2], [0.3]]\ncolumn = [{ name = 'x', range = [-1.2, 0.6], step = 0.1 }]")
            .unwrap();
    let sort = |state: &mut [f64], action: usize| {
        Ok(if (state[0] == 0.3) == (action == 1) { Status::Reached } else { Status::Failed })
    };
    let report = Job::new(&config).simulator(&sort).control().unwrap().report;
    assert_eq!(report.predicates[0].test, Test::Cuts(vec![0.3]));
}

#[test]
fn the_worst_start_counts() {
    assert_eq!(steps(&solve("")), [(0, None), (1, Some(3))]);
    assert_eq!(steps(&solve("starts = [[0], [-2]]")), [(0, Some(5))]);
    assert_eq!(steps(&solve("horizon = 3")), [(0, None), (1, Some(3))]);
    assert_eq!(steps(&solve("horizon = 2")), [(0, None)]);
    assert_eq!(steps(&solve("goal = 'safe'")), [(0, Some(20))]);
}

#[test]
fn no_time_leaves_the_constants_and_claims_no_more() {
    let report = solve("time_limit = 0");
    assert_eq!((steps(&report), report.first.complete), (vec![(0, None)], false));
    assert_eq!(report.first.lower_bounds, [(0, 21.into()), (3, 1.into())]);
}

struct Counted {
    calls: AtomicU64,
    is_slow: bool,
    /// From this call on it moves twice as far.
    drift: u64,
}

impl Simulator for Counted {
    fn step(&self, state: &mut [f64], action: usize) -> Result<Status> {
        if self.calls.fetch_add(1, Ordering::Relaxed) >= self.drift {
            walk(state, action)?;
        }
        walk(state, action)
    }

    fn is_slow(&self) -> bool {
        self.is_slow
    }
}

#[test]
fn a_slow_simulator_is_asked_less() {
    let config = config("horizon = 8\nstarts = [[0], [6], [20]]\nthreads = 1\nbatch_size = 1").unwrap();
    let run = |is_slow| {
        let simulator = Counted { calls: 0.into(), is_slow, drift: u64::MAX };
        (Job::new(&config).simulator(&simulator).control().unwrap().report, simulator.calls.into_inner())
    };
    let ((plain, all), (cached, fewer)) = (run(false), run(true));
    assert!(plain == cached && 3 * fewer < all, "{fewer} of {all}");
}

struct Batches(AtomicU64);

impl Simulator for Batches {
    fn step(&self, state: &mut [f64], action: usize) -> Result<Status> {
        walk(state, action)
    }

    fn step_batch(&self, batch: &mut Batch, budget: &Budget) -> Result<()> {
        self.0.fetch_add(1, Ordering::Relaxed);
        walk.step_batch(batch, budget)
    }

    fn is_slow(&self) -> bool {
        true
    }
}

#[test]
fn the_starts_of_one_turn_share_a_batch() {
    let starts: Vec<_> = (0..40).map(|start| [50.0 + f64::from(start) / 64.0]).collect();
    let config = config(&format!("goal = 'safe'\nthreads = 1\nstarts = {starts:?}")).unwrap();
    let simulator = Batches(0.into());
    let report = Job::new(&config).simulator(&simulator).control().unwrap().report;
    assert_eq!(report, Job::new(&config).simulator(&walk).control().unwrap().report);
    // Two constants and one run from scratch, of 20 steps each.
    assert!(simulator.0.into_inner() < 80);
}

#[test]
fn a_simulator_that_changes_is_caught() {
    let config = config("threads = 1").unwrap();
    for is_slow in [false, true] {
        let steady = Counted { calls: 0.into(), is_slow, drift: u64::MAX };
        Job::new(&config).simulator(&steady).control().unwrap();
        // In the first requests, and only when the controllers are run again.
        for drift in [2, steady.calls.into_inner() - 6] {
            let error = Job::new(&config)
                .simulator(&Counted { calls: 0.into(), is_slow, drift })
                .control()
                .unwrap_err();
            assert!(matches!(&error, Error::BlackBox(message) if message.contains("in two ways")), "{error}");
        }
    }
}

#[test]
fn nan_from_a_simulator_in_process_is_an_error() {
    let broken =
        |state: &mut [f64], action| walk(state, action).inspect(|_| state[0] = (state[0] + 2.0).sqrt() - 3.0);
    let error = Job::new(&config("").unwrap()).simulator(&broken).control().unwrap_err();
    assert!(matches!(&error, Error::BlackBox(message) if message.contains("NaN")), "{error}");
}
