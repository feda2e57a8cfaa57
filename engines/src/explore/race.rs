//! Runs the local search beside a proof, so that a run which cannot finish keeps improving.
//!
//! The search has a thread of its own but no core of its own: during each of its turns, one thread of
//! the proof waits where it polls the budget. Turns start only once the proof has run for a while, and
//! grow rare while they find nothing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use paretree_model::Budget;

use super::Anytime;
use crate::Board;

/// A proof that ends within this time runs alone.
const HEAD_START: Duration = Duration::from_millis(50);
/// The usual length of a turn.
const TURN: Duration = Duration::from_millis(5);
/// At this age of the proof, a search that still gains rests only as long as it works.
const FULL_SHARE_AGE: Duration = Duration::from_millis(800);
/// The longest rest, in turns.
const LONGEST_REST: f64 = 12.0;
/// With no proof to wait for, the search ends after this much fruitless work at the least.
const PATIENCE: Duration = Duration::from_millis(250);

/// Runs `prove` with the budget that it is to poll, while the search improves the board.
pub(super) fn beside<T>(
    search: &mut dyn Anytime,
    board: &Board,
    budget: &Budget,
    prove: impl FnOnce(&Budget) -> T,
) -> T {
    let threads = rayon::current_num_threads();
    let (turn, proof_ended) = (Arc::new(Mutex::new(())), Arc::new(AtomicBool::new(false)));
    let waiting_for = turn.clone();
    let pause = move || {
        if threads == 1 || rayon::current_thread_index() == Some(threads - 1) {
            drop(waiting_for.lock());
        }
    };
    let own_budget = budget.until(proof_ended.clone());
    thread::scope(|scope| {
        // Dropping the sender wakes the search from a rest, also if the proof panics.
        let (proving, ended) = mpsc::channel();
        let racer = Racer { search, board, budget: &own_budget, turn: &turn, ended, threads };
        // If the system has no thread to spare, the proof goes on alone.
        _ = thread::Builder::new().spawn_scoped(scope, || racer.run());
        let result = prove(&budget.with_pause(Arc::new(pause)));
        proof_ended.store(true, Ordering::Relaxed);
        drop(proving);
        result
    })
}

/// Improves the board until the budget ends or the search has long found nothing.
pub(super) fn alone(search: &mut dyn Anytime, board: &Board, budget: &Budget) {
    let mut record = Record::default();
    while record.fruitless < PATIENCE + 4 * record.fruitful && !budget.is_spent() && !board.is_complete() {
        record.take_turn(search, board, budget);
    }
}

/// The search's side of a race.
struct Racer<'r> {
    search: &'r mut dyn Anytime,
    board: &'r Board<'r>,
    budget: &'r Budget,
    turn: &'r Mutex<()>,
    ended: Receiver<()>,
    threads: usize,
}

impl Racer<'_> {
    fn run(self) {
        let Self { search, board, budget, turn, ended, threads } = self;
        let rested = |rest| ended.recv_timeout(rest) == Err(RecvTimeoutError::Timeout);
        let (start, mut record) = (Instant::now(), Record::default());
        if !rested(HEAD_START) {
            return;
        }
        // The exact solves of the search must not queue behind the proof in its pool.
        let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() else { return };
        while !budget.is_spent() && !board.is_complete() {
            let length = {
                let _turn = turn.lock();
                pool.install(|| record.take_turn(search, board, budget))
            };
            let youth = FULL_SHARE_AGE.div_duration_f64(start.elapsed());
            let drought = record.fruitless.div_duration_f64(record.fruitful + 4 * TURN).powi(2);
            let shortest = 1.0 / threads as f64;
            let longest = if search.is_main_hope() { shortest } else { LONGEST_REST };
            if !rested(length.mul_f64(youth.max(drought).clamp(shortest, longest))) {
                return;
            }
        }
    }
}

/// The search's working time until its last gain, and since.
#[derive(Default)]
struct Record {
    fruitful: Duration,
    fruitless: Duration,
}

impl Record {
    /// Returns how long the turn took.
    fn take_turn(&mut self, search: &mut dyn Anytime, board: &Board, budget: &Budget) -> Duration {
        let start = Instant::now();
        search.take_turn(&board.front(), TURN, budget);
        let gained = search.publish(board, budget);
        let length = start.elapsed();
        self.fruitless += length;
        if gained {
            self.fruitful += std::mem::take(&mut self.fruitless);
        }
        length
    }
}
