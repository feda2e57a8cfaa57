//! Weighted errors.

use std::marker::PhantomData;

use paretree_model::{Cells, Front, Loss, Problem};

use super::super::Job;
use super::super::grading::Grading;
use super::min_leaf::MinLeaf;
use super::{Bounds, Measure};
use crate::measures::Setting;
use crate::search::space::{Block, Excess, Lane, Stats, one_block_at_a_time};
use crate::{Board, Unsupported};

/// The front of weighted errors, where a test costs its predicate's cost for each sample that meets it.
pub(crate) fn by_test_cost(
    Setting { problem, options, budget, watch }: Setting,
) -> Result<Front, Unsupported> {
    let max_cost = Grading::new(problem, true).max_cost;
    let front = Front::from_constant(problem.best_constant(), max_cost, problem.cells.floor());
    let board = Board::from_front(problem, front, options.max_loss, watch);
    run(Job { board: &board, options, budget, is_per_sample: true, starts_greedily: true })?;
    Ok(board.front())
}

/// Runs the job with weighted errors, in the narrowest lanes that hold its sums.
pub(in super::super) fn run(job: Job) -> Result<(), Unsupported> {
    let problem = job.board.problem;
    let excess = Excess::new(&problem.cells);
    let levels = problem.features().iter().map(|feature| i128::from(feature.levels)).max().unwrap_or(0);
    let mut largest: i128 = excess.weights.iter().map(|&weight| i128::from(weight)).sum();
    if job.counts_samples() {
        // A forbidden leaf must outweigh all other gains, with only half the range.
        largest = 2 * largest.max(problem.cells.total_samples().into());
    }
    match largest.max(levels) {
        largest if largest < i16::MAX.into() => with_lanes::<i16>(problem, excess, job),
        largest if largest < i32::MAX.into() => with_lanes::<i32>(problem, excess, job),
        largest if largest < 1 << 58 => with_lanes::<i64>(problem, excess, job),
        _ => return Err(Unsupported("the weights add up to more than the search can count (2^57)".into())),
    }
    Ok(())
}

fn with_lanes<L: Lane>(problem: &Problem, excess: Excess, job: Job) {
    let samples = job.is_per_sample.then_some(&problem.cells);
    match problem.cells.labels() {
        _ if problem.limits.min_leaf > 1 => job.run(&MinLeaf::new(problem, Votes::<L>::new(excess, None))),
        2 => job.run(&Margin::<L>::new(excess, samples)),
        _ => job.run(&Votes::<L>::new(excess, samples)),
    }
}

/// For any number of labels: a leaf gains the votes of its best label.
struct Votes<L> {
    votes: Stats,
    weights: Stats,
    floor: Loss,
    lane: PhantomData<L>,
}

impl<L> Votes<L> {
    /// With `samples`, every cell matters, and its presence is its number of samples.
    fn new(excess: Excess, samples: Option<&Cells>) -> Self {
        let weights = Stats::new(excess.weights.len(), 1 + usize::from(samples.is_some()), |cell| {
            [(0, excess.weights[cell]), (1, samples.map_or(0, |cells| cells.samples(cell) as i64))]
        });
        Self { votes: excess.votes, weights, floor: excess.floor, lane: PhantomData }
    }
}

impl<L: Lane> Measure for Votes<L> {
    type Stat = L;
    type Gain = L;
    const CUTS_BETWEEN_LABELS: bool = true;

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        Bounds::Similar
    }

    #[inline(always)]
    fn stats(&self) -> &Stats {
        &self.votes
    }

    fn weights(&self) -> &Stats {
        &self.weights
    }

    #[inline(always)]
    fn gain(&self, votes: impl Fn(usize) -> Block<L>) -> Block<L> {
        let mut most = Block::default();
        for label in 0..self.channels() {
            one_block_at_a_time();
            most = most.larger(votes(label));
        }
        most
    }

    #[inline(always)]
    fn loss(&self, weight: i64, gain: L) -> Option<i64> {
        (gain >= L::default()).then(|| weight - gain.to_i64())
    }

    fn floor(&self) -> Loss {
        self.floor
    }
}

/// For two labels one channel is enough: a leaf gains the margin by which its label wins.
pub(in super::super) struct Margin<L>(Votes<L>);

impl<L> Margin<L> {
    pub(in super::super) fn new(excess: Excess, samples: Option<&Cells>) -> Self {
        Self(Votes::new(Excess { votes: excess.margins(), ..excess }, samples))
    }
}

impl<L: Lane> Measure for Margin<L> {
    type Stat = L;
    type Gain = L;

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        Bounds::Similar
    }

    fn stats(&self) -> &Stats {
        &self.0.votes
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        1
    }

    fn weights(&self) -> &Stats {
        &self.0.weights
    }

    #[inline(always)]
    fn gain(&self, margin: impl Fn(usize) -> Block<L>) -> Block<L> {
        margin(0).map(L::magnitude)
    }

    /// |a| + |b| is the larger of |a + b| and |a − b|. The first is the gain of no test at all.
    #[inline(always)]
    fn split_gain(&self, part: impl Fn(usize) -> Block<L>, whole: impl Fn(usize) -> Block<L>) -> Block<L> {
        part(0).plus(part(0)).minus(whole(0)).map(L::magnitude)
    }

    #[inline(always)]
    fn loss(&self, weight: i64, gain: L) -> Option<i64> {
        (gain >= L::default()).then(|| (weight - gain.to_i64()) / 2)
    }

    fn floor(&self) -> Loss {
        self.0.floor
    }
}
