//! Proves a front from low cost to high, one round for each cost.
//!
//! A round looks for the least loss at its cost, among the models that beat all cheaper ones. Its work
//! is cut into jobs with a fixed [`Rank`], and each job meets its models in a fixed order. A job must
//! beat the models of earlier jobs and its own, but need only match those of later jobs and of the
//! board. So the winner is the first best model in the fixed order, whatever the timing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard};

use paretree_model::{Budget, Cost, Loss, Model, Part, Point, Problem, Stopped, lock};

use crate::{Board, Unsupported};

/// A loss, or a difference of losses.
pub(crate) type Score = i64;

/// Steps of work, each of about a nanosecond, between two looks at the clock and the other threads.
const POLL_STEPS: usize = 1 << 17;

/// Runs rounds until the front is complete or the budget ends.
pub(crate) fn prove_front(
    board: &Board,
    budget: &Budget,
    search: impl FnMut(&Round) -> Result<(), Stopped>,
) -> Result<(), Unsupported> {
    let cells = &board.problem.cells;
    if (0..cells.len()).map(|cell| u128::from(cells.weight(cell))).sum::<u128>() > 1 << 61 {
        return Err(Unsupported("the weights are too large: scale them down".into()));
    }
    // A stop is an ordinary result: the board holds what was proven until then.
    let (Ok(()) | Err(Stopped)) = run_rounds(board, budget, search);
    Ok(())
}

fn run_rounds(
    board: &Board,
    budget: &Budget,
    mut search: impl FnMut(&Round) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    let problem = board.problem;
    let floor = problem.cells.floor();
    let mut least = problem.best_constant().loss;
    let mut costs = attainable_costs(problem).peekable();
    while let Some(first) = costs.next().filter(|_| least > floor) {
        // Finely graded costs would make thousands of rounds. So costs that lie close together are taken
        // from the top down, which needs one round for each of their points.
        while costs.next_if(|&cost| cost <= first + first / 16).is_some() {
            budget.check()?;
        }
        let mut last = costs.peek().map_or(problem.max_cost(), |next| next - 1);
        if board.part() != Part::WHOLE {
            // The best cheaper model may be of another share.
            least = least.min(board.to_beat(first - 1));
        }
        let (to_beat, mut finished) = (least, Vec::new());
        while last >= first {
            let best = Mutex::new(None);
            let round = Round { board, budget, costs: first..=last, to_beat, best };
            search(&round)?;
            finished.push(last);
            let Some((rank, point)) = round.best().take() else { break };
            (least, last) = (least.min(point.loss), point.cost - 1);
            board.settle_ranked(point, [rank.task as u64, rank.job as u64]);
        }
        for cost in finished {
            board.prove(cost, board.to_beat(cost));
        }
    }
    Ok(())
}

/// The costs above 0 that a model within the limits may have, ascending.
fn attainable_costs(problem: &Problem) -> impl Iterator<Item = Cost> {
    let steps: BTreeSet<_> = if problem.counts_rules() {
        BTreeSet::from([1])
    } else {
        problem.features().iter().map(|feature| feature.cost).collect()
    };
    let (max_cost, max_size) = (problem.max_cost(), problem.max_size());
    let mut least_size = BTreeMap::from([(0, 0)]);
    let next = move || {
        let (cost, size): (Cost, u32) = least_size.pop_first()?;
        for step in steps.iter().filter(|&&step| size < max_size && step <= max_cost - cost) {
            least_size.entry(cost + step).and_modify(|old| *old = (size + 1).min(*old)).or_insert(size + 1);
        }
        Some(cost)
    };
    std::iter::from_fn(next).skip(1)
}

/// A job's place in the order that breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub task: usize,
    pub job: usize,
}

/// One search for a best model.
pub(crate) struct Round<'a> {
    board: &'a Board<'a>,
    pub budget: &'a Budget,
    /// The costs in question. No cheaper model is within a runner's limit.
    pub costs: RangeInclusive<Cost>,
    /// The least loss of the cheaper models.
    pub to_beat: Loss,
    best: Mutex<Option<(Rank, Point)>>,
}

impl Round<'_> {
    /// The most tests of a model in this round.
    pub fn max_size(&self) -> usize {
        let problem = self.board.problem;
        let by_cost = if problem.counts_rules() {
            self.costs.end().saturating_mul(problem.limits.rule_length().into())
        } else {
            self.costs.end() / problem.cheapest_test()
        };
        by_cost.min(problem.max_size().into()) as usize
    }

    /// The most rules of a list or set in this round.
    pub fn max_rules(&self) -> usize {
        let problem = self.board.problem;
        let by_cost = if problem.counts_rules() { *self.costs.end() } else { Cost::MAX };
        (by_cost.min(problem.limits.rules().into()) as usize).min(self.max_size())
    }

    /// What the predicates of a model in this round may cost together.
    pub fn test_costs(&self) -> RangeInclusive<Cost> {
        if self.board.problem.counts_rules() { 0..=Cost::MAX } else { self.costs.clone() }
    }

    /// No model that costs `saving` less than this round allows has a lower loss.
    pub fn cheaper_bound(&self, saving: Cost) -> Score {
        self.board.lower_bound(self.costs.end().saturating_sub(saving)) as Score
    }

    /// The part whose share of the round's work is to be done.
    pub fn part(&self) -> Part {
        self.board.part()
    }

    /// Starts a job.
    pub fn runner(&self, rank: Rank) -> Result<Runner<'_>, Stopped> {
        let mut runner = Runner { round: self, rank, limit: self.to_beat as Score - 1, steps: 0 };
        runner.poll()?;
        Ok(runner)
    }

    fn best(&self) -> MutexGuard<'_, Option<(Rank, Point)>> {
        lock(&self.best)
    }
}

/// One job's view of its round.
pub(crate) struct Runner<'a> {
    pub round: &'a Round<'a>,
    rank: Rank,
    limit: Score,
    steps: usize,
}

impl Runner<'_> {
    /// The highest loss that is still of use. It never rises, and is negative once nothing is of use.
    #[inline]
    pub fn limit(&self) -> Score {
        self.limit
    }

    /// Accounts for work, and polls now and then.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Stopped> {
        self.steps += steps;
        if self.steps < POLL_STEPS { Ok(()) } else { self.poll() }
    }

    /// Checks the budget, and learns what others have found.
    pub fn poll(&mut self) -> Result<(), Stopped> {
        let Round { board, budget, costs, .. } = self.round;
        self.steps = 0;
        budget.check()?;
        self.limit = self.limit.min(board.to_match(*costs.end()) as Score);
        if let Some((rank, point)) = &*self.round.best() {
            self.limit = self.limit.min(point.loss as Score - Score::from(*rank <= self.rank));
        }
        if self.limit < board.lower_bound(*costs.end()) as Score {
            self.limit = -1;
        }
        Ok(())
    }

    /// A rank for a job that comes after this runner's work so far, and before the rest.
    pub fn next_job(&mut self) -> Rank {
        self.rank.job += 1;
        self.rank
    }

    /// Hands in a model whose loss is within the limit.
    pub fn submit(&mut self, loss: Score, model: Model) -> Result<(), Stopped> {
        debug_assert!(loss <= self.limit);
        let board = self.round.board;
        let point = Point { cost: board.problem.cost(&model), loss: loss as Loss, model };
        board.offer(point.clone());
        let mut best = self.round.best();
        if best.as_ref().is_none_or(|(rank, best)| (point.loss, self.rank) < (best.loss, *rank)) {
            *best = Some((self.rank, point));
        }
        drop(best);
        self.poll()
    }
}
