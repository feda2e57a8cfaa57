//! The agreement of the worst leaf, with ties going to the fewest errors.
//!
//! The two parts do not combine subtree by subtree: a better worst leaf in one subtree is worthless
//! if its sibling has a worse one. So one search finds the front of the worst leaf. Then, for each
//! point, another finds the fewest errors among trees whose leaves are all that good.

use paretree_model::{Front, Loss, Model, Point, Problem};

use super::super::Job;
use super::super::stairs::Join;
use super::min_leaf::MinLeaf;
use super::{Bounds, Measure};
use crate::measures::Setting;
use crate::search::space::{Block, Lane, Stats, one_block_at_a_time};
use crate::{Board, Unsupported};

/// The ticks in a loss of 1. Fractions whose denominators fit [`MAX_WEIGHT`] get different ticks.
pub(crate) const ONE: f64 = (1u64 << 54) as f64;
const MAX_WEIGHT: u64 = 1 << 26;

pub(crate) fn front(setting: Setting) -> Result<Front, Unsupported> {
    let Setting { problem, options, budget, .. } = setting;
    let cells = &problem.cells;
    if (0..cells.len()).map(|cell| cells.weight(cell).max(cells.samples(cell))).sum::<u64>() > MAX_WEIGHT {
        return Err(Unsupported(format!(
            "leaf accuracy can count a total weight of {MAX_WEIGHT} at the most"
        )));
    }
    let mut front = super::front_by(&MinLeaf::new(problem, Agreement::new(problem, WorstLeaf)), setting);
    for point in front.points().to_vec().into_iter().skip(1) {
        let mut capped = problem.clone();
        capped.limits.max_cost = Some(point.cost);
        // Nothing cheaper is as good in its worst leaf, so the constant can stand in for all that is.
        let mut start =
            Front::from_constant(Point { loss: Loss::MAX / 8, ..problem.best_constant() }, point.cost, 0);
        start.offer(problem.score(point.model.clone()));
        let board = Board::from_front(&capped, start, None, &|_| ());
        let least = worst_leaf(problem, &point.model);
        Job { board: &board, options, budget, is_per_sample: false, starts_greedily: false }
            .run(&MinLeaf::new(problem, Agreement::new(problem, GoodLeaves(least))));
        let Point { cost, model, .. } = board.front().best(point.cost).clone();
        let (agreeing, all) = worst_leaf(problem, &model);
        front.settle(Point { cost, loss: ticks(agreeing / all) as Loss, model });
    }
    Ok(front)
}

fn ticks(agreement: f64) -> i64 {
    ONE as i64 - (agreement * ONE) as i64
}

/// The agreeing weight and the whole weight of a tree's worst leaf.
fn worst_leaf(problem: &Problem, model: &Model) -> (f64, f64) {
    let Model::Tree(tree) = model else { unreachable!("the tree search gives trees") };
    let mut leaves = std::collections::BTreeMap::<_, (f64, f64)>::new();
    for cell in (0..problem.cells.len()).filter(|&cell| problem.cells.weight(cell) > 0) {
        let mut place = None;
        let label = *tree.walk(|id| problem.branch(id, cell), |node, branch| place = Some((node, branch)));
        let (leaf, weight) = (leaves.entry(place).or_default(), problem.cells.weight(cell));
        *leaf = (leaf.0 + (weight - problem.cells.loss(cell, label)) as f64, leaf.1 + weight as f64);
    }
    leaves.into_values().min_by(|a, b| (a.0 * b.1).total_cmp(&(b.0 * a.1))).unwrap_or((1.0, 1.0))
}

/// What one of the two searches makes of a leaf's agreement.
trait Goal: Sync {
    type Gain: Lane;
    const JOIN: Join;

    /// From the votes of the best label, and of all.
    fn gain(&self, most: i32, all: i32) -> Self::Gain;

    fn loss(weight: i64, gain: Self::Gain) -> Option<i64>;
}

/// A tree gains the agreement of its worst leaf.
struct WorstLeaf;

impl Goal for WorstLeaf {
    type Gain = f64;
    const JOIN: Join = Join::Worst;

    #[inline(always)]
    fn gain(&self, most: i32, all: i32) -> f64 {
        f64::from(most.max(1)) / f64::from(all.max(1))
    }

    #[inline(always)]
    fn loss(_: i64, gain: f64) -> Option<i64> {
        (gain >= 0.0).then(|| ticks(gain))
    }
}

/// Weighted errors, where a leaf must agree at least as often as a given fraction.
struct GoodLeaves((f64, f64));

impl Goal for GoodLeaves {
    type Gain = i32;
    const JOIN: Join = Join::Sum;

    #[inline(always)]
    fn gain(&self, most: i32, all: i32) -> i32 {
        let (agreeing, of) = self.0;
        if f64::from(most) * of >= f64::from(all) * agreeing { most } else { i32::VERY_LOW }
    }

    #[inline(always)]
    fn loss(weight: i64, gain: i32) -> Option<i64> {
        (gain >= 0).then(|| weight - i64::from(gain))
    }
}

/// A channel for each label. The floor stays in, since it counts against a leaf's agreement.
struct Agreement<G> {
    votes: Stats,
    weights: Stats,
    goal: G,
}

impl<G> Agreement<G> {
    fn new(problem: &Problem, goal: G) -> Self {
        let cells = &problem.cells;
        let of_cell = |cell| cells.votes(cell).iter().map(|&(label, vote)| (label.index(), vote as i64));
        let weights = Stats::new(cells.len(), 1, |cell| [(0, cells.weight(cell) as i64)]);
        Self { votes: Stats::new(cells.len(), cells.labels(), of_cell), weights, goal }
    }
}

impl<G: Goal> Measure for Agreement<G> {
    type Stat = i32;
    type Gain = G::Gain;
    const JOIN: Join = G::JOIN;

    fn bounds(&self) -> Bounds {
        Bounds::None
    }

    fn stats(&self) -> &Stats {
        &self.votes
    }

    fn weights(&self) -> &Stats {
        &self.weights
    }

    #[inline(always)]
    fn gain(&self, votes: impl Fn(usize) -> Block<i32>) -> Block<G::Gain> {
        let (mut most, mut all) = (Block::<i32>::default(), Block::<i32>::default());
        for label in 0..self.channels() {
            one_block_at_a_time();
            let votes = votes(label);
            (most, all) = (most.larger(votes), all.plus(votes));
        }
        most.zip(all, |most, all| self.goal.gain(most, all))
    }

    #[inline(always)]
    fn loss(&self, weight: i64, gain: G::Gain) -> Option<i64> {
        G::loss(weight, gain)
    }
}
