//! Proves the front of ensembles from low cost to high, for as long as their repertoires can be listed.
//!
//! An ensemble of few tests is a function of few predicates, so the sieve of supports applies as it does to
//! a single model. Single models are in the repertoires too, as votes of one.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use paretree_model::{Budget, Class, Cost, Label, Problem, Stopped};
use rustc_hash::FxHashMap;

use super::members::{Effort, Signature};
use super::repertoire::Repertoire;
use crate::search::support::Supports;
use crate::search::support::rounds::{self, Round, Runner, Score};
use crate::search::support::stock::Stock;
use crate::search::support::table::{gain, margin};
use crate::{Board, Engine, Options, Unsupported};

/// The least and most work for listing repertoires, in steps of about a nanosecond. Between them it grows
/// with the cells and predicates, since on small problems MaxSAT is the quicker way on.
const EFFORT: (u64, u64) = (1 << 25, 1 << 32);
const EFFORT_PER_CELL_AND_PREDICATE: u64 = 1 << 15;

/// By signature, whose tests are in ascending order.
type Repertoires = FxHashMap<Vec<(u32, u32)>, Repertoire>;

/// Works on the board until it is complete, the budget ends or the ensembles get too large.
pub(crate) fn solve(board: &Board, options: &Options, budget: &Budget) -> Result<(), Unsupported> {
    let problem = board.problem;
    if problem.counts_rules() || (problem.limits.class == Class::Tree && problem.limits.min_leaf > 1) {
        return Err(Unsupported(
            "--engine search takes no ensembles with --min-leaf or --count rules; use --engine auto or maxsat".into(),
        ));
    }
    let scale = (problem.cells.len() as u64).saturating_mul(problem.predicates().len() as u64);
    let worthwhile = scale.saturating_mul(EFFORT_PER_CELL_AND_PREDICATE).clamp(EFFORT.0, EFFORT.1);
    let mut effort =
        Effort { left: if options.engine == Engine::Auto { worthwhile } else { EFFORT.1 }, budget };
    let (mut supports, mut repertoires, mut size) =
        (Supports::new(problem, options), Repertoires::default(), 0);
    let arities = arities(problem);
    rounds::prove_front(board, budget, |round| {
        size = round.max_size();
        // All are listed beforehand, so that the order in which threads meet them cannot decide what fits.
        let mut list = |signature: &Signature| {
            effort.spend(100)?;
            if !repertoires.contains_key(signature) {
                let repertoire =
                    Repertoire::new(signature, problem.cells.labels(), &problem.limits, &mut effort)?;
                repertoires.insert(signature.to_vec(), repertoire);
            }
            Ok(())
        };
        each_signature(&arities, &mut Vec::new(), Room::of(round), &mut list)?;
        let mut pass = Pass {
            repertoires: &repertoires,
            singles_only: false,
            least: [Score::MAX; 2].map(AtomicI64::new),
        };
        supports.first_rank = usize::MAX / 2;
        supports.search(round, |_, stock, runner| pass.arrange(&stock, runner))?;
        // A single model is easier to read than an equal vote, so one gets a second chance at lower ranks.
        // If the winner is single already, that only finds it again.
        let [single, vote] = pass.least.each_ref().map(|least| least.load(Relaxed));
        if vote < Score::MAX && vote <= single {
            (pass.singles_only, supports.first_rank) = (true, 0);
            supports.search(round, |_, stock, runner| pass.arrange(&stock, runner))?;
        }
        Ok(())
    })?;
    if effort.left == 0 {
        return Err(Unsupported(format!(
            "--engine search cannot list the ensembles of {size} tests here; use --engine auto or maxsat, or a \
             lower --max-size"
        )));
    }
    Ok(())
}

/// For each number of branches: how many predicates have it, and the least cost of one.
fn arities(problem: &Problem) -> BTreeMap<u32, (usize, Cost)> {
    let mut arities = BTreeMap::new();
    for predicate in problem.predicates() {
        let (count, cheapest) = arities.entry(predicate.arity).or_insert((0, Cost::MAX));
        (*count, *cheapest) = (*count + 1, predicate.cost.min(*cheapest));
    }
    arities
}

#[derive(Clone, Copy)]
struct Room {
    size: u32,
    cost: Cost,
}

impl Room {
    fn of(round: &Round) -> Self {
        Self { size: round.max_size() as u32, cost: *round.costs.end() }
    }
}

/// Shows every longer signature that starts with this one and may fit in the room.
fn each_signature(
    arities: &BTreeMap<u32, (usize, Cost)>,
    signature: &mut Vec<(u32, u32)>,
    room: Room,
    show: &mut dyn FnMut(&Signature) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    for (&arity, &(available, cost)) in arities {
        for count in (1..=room.size).take_while(|&count| Cost::from(count) * cost <= room.cost) {
            let taken = signature.iter().filter(|test| test.0 == arity).count();
            if taken < available && signature.last() <= Some(&(arity, count)) {
                signature.push((arity, count));
                show(signature)?;
                let rest = Room { size: room.size - count, cost: room.cost - Cost::from(count) * cost };
                each_signature(arities, signature, rest, show)?;
                signature.pop();
            }
        }
    }
    Ok(())
}

/// One search of a round.
struct Pass<'a> {
    repertoires: &'a Repertoires,
    singles_only: bool,
    /// The least loss of the single models that it submitted, and of the votes.
    least: [AtomicI64; 2],
}

impl Pass<'_> {
    /// Submits the best ensemble that uses up a stock of tests, if it is within the runner's limit.
    fn arrange(&self, stock: &Stock, mut runner: Runner) -> Result<(), Stopped> {
        let (table, kind) = (stock.table, |&test: &usize| (stock.table.arities[test], stock.count(test)));
        let tests = stock.tests().sorted_by_key(kind).collect_vec();
        let repertoire = &self.repertoires[&tests.iter().map(kind).collect_vec()];
        let labels = table.channels + 1;
        let mut regrets = vec![0; repertoire.rows() * labels];
        for row in 0..table.rows() {
            let at = tests.iter().fold(0, |at, &test| at * table.arities[test] + table.branch(row, test));
            let (margins, best) = (table.margins(row), gain(table.margins(row)));
            for (label, regret) in regrets[at as usize * labels..][..labels].iter_mut().enumerate() {
                *regret = best - margin(margins, Label::new(label));
            }
        }
        let predicates = tests.iter().map(|&test| table.predicates[test]).collect_vec();
        match repertoire.best((table.floor, &regrets), &predicates, self.singles_only, &mut runner)? {
            Some((loss, model)) if loss <= runner.limit() => {
                self.least[usize::from(model.members().len() > 1)].fetch_min(loss, Relaxed);
                runner.submit(loss, model)
            }
            _ => Ok(()),
        }
    }
}
