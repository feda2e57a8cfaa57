//! The search for lists and sets. Each round takes one of two methods:
//!
//! - The sieve picks the tests, and [`spelling`] turns them into literals and rules.
//! - [`peeling`] builds the rules in turn, which is quicker when they are short or few.

mod memo;
mod peeling;
mod spelling;
mod tally;

use paretree_model::{Budget, Part, Problem};

use self::tally::Tally;
use super::support::Supports;
use super::support::rounds::{self, Rank, Round};
use crate::{Board, Options, Unsupported};

const PART_TALLY_BYTES: usize = 128 << 20;

/// Works on the board until it is complete or the budget ends.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    let problem = board.problem;
    let mut supports = Supports::new(problem, options);
    // The two methods share out their work differently, so all parts must choose alike on any machine.
    let room = if board.part() == Part::WHOLE { options.memory_limit / 2 } else { PART_TALLY_BYTES };
    let tally_fits = problem.predicates().len() * problem.cells.len() / 8 <= room;
    let mut tally = None;
    rounds::prove_front(board, budget, |round| {
        if !(tally_fits && peeling::applies(problem, round) && peeling_is_quicker(problem, round)) {
            return supports.search(round, spelling::arrange);
        }
        let tally = match &mut tally {
            Some(tally) => tally,
            none => none.insert(Tally::new(problem, &mut round.runner(Rank { task: 0, job: 0 })?)?),
        };
        peeling::search(problem, round, tally, options.memory_limit / 2)
    })
}

/// The choice never rests on timing, because the two methods break ties differently.
fn peeling_is_quicker(problem: &Problem, round: &Round) -> bool {
    // The sieve passes over the cells once for all the thresholds of a feature, and peeling once for each.
    let many_thresholds = problem.predicates().len() >= 6 * problem.features().len();
    let suits_sieve = many_thresholds && problem.cells.len() >= 1000 && round.max_size() <= 6;
    let few_rules = round.max_rules() <= 2 && round.max_size() > round.max_rules();
    !suits_sieve && (problem.limits.rule_length() == 1 || few_rules)
}
