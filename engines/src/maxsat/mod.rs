//! The MaxSAT engine: one incremental SAT solver, asked for ever better models at ever higher costs.
//!
//! It reads the board once, at the start, and from then on only writes to it, so what other threads do
//! meanwhile cannot change the models that it settles on.
//!
//! On a large formula CaDiCaL goes for tenths of a second without polling the budget. So it works on a
//! thread of its own, with a copy of the problem, and a caller that is out of time does not wait for it.

mod cases;
mod climb;
mod costs;
mod oracle;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use paretree_encodings::{Encoding, Halt, TooLarge};
use paretree_model::Budget;

use crate::{Board, Options, Unsupported};
pub use cases::supports;
use climb::{Finding, climb};

/// The longest wait between two looks at the budget.
const POLL: Duration = Duration::from_millis(10);

/// Works on the board until it is complete or the budget ends.
///
/// # Errors
///
/// If the formula would be too large.
pub fn solve(board: &Board, _options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    let too_large = || Unsupported(TooLarge.to_string());
    if board.is_complete() {
        return Ok(());
    }
    if !Encoding::may_fit(board.problem) {
        return Err(too_large());
    }
    let (problem, front, wanted_below) = (board.problem.clone(), board.front(), board.to_beat(0));
    let ((sender, findings), own_budget) = (mpsc::channel(), budget.clone());
    let work = move || climb(&problem, front, wanted_below, &own_budget, |found| _ = sender.send(found));
    let worker = thread::Builder::new().spawn(work);
    let worker = worker.map_err(|cause| Unsupported(format!("cannot start the MaxSAT solver: {cause}")))?;
    while !budget.is_spent() {
        match findings.recv_timeout(POLL) {
            Ok(Finding::Model(point)) => board.settle(point),
            Ok(Finding::NoModel(question)) => board.prove(question.cost, question.to_beat),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return match worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)) {
                    Ok(()) | Err(Halt::Stopped) => Ok(()),
                    Err(Halt::TooLarge) => Err(too_large()),
                };
            }
        }
    }
    Ok(())
}
