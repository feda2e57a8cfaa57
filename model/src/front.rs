//! The best models found, and what has been proven about the best that exist.
//!
//! Invariant: at every cost, `lower_bound(cost) ≤ the true optimum ≤ best(cost).loss`.

use serde::{Deserialize, Serialize};

use crate::{Cost, Loss, Model, Problem};

/// A model with its place on the front.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// Its cost.
    pub cost: Cost,
    /// Its loss.
    pub loss: Loss,
    /// The model.
    pub model: Model,
}

/// Two staircases over cost: the points above and the lower bounds below.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Front {
    points: Vec<Point>,
    bounds: Vec<(Cost, Loss)>,
}

impl Front {
    /// What is known before any search: the best constant, and the floor.
    pub fn new(problem: &Problem) -> Self {
        let mut front =
            Self::from_constant(problem.best_constant(), problem.max_cost(), problem.cells.floor());
        if !problem.counts_rules() {
            front.prove(problem.cheapest_test() - 1, front.points[0].loss);
        }
        front
    }

    /// A front over the costs `0..=max_cost`, from the best model of cost 0 and a bound on all losses.
    pub fn from_constant(constant: Point, max_cost: Cost, floor: Loss) -> Self {
        let loss = constant.loss;
        let mut front = Self { points: vec![constant], bounds: vec![(max_cost, floor)] };
        front.prove(0, loss);
        front
    }

    /// The undominated models so far, by rising cost.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Pairs (c, e), by rising cost: no model of cost at most c has a loss below e.
    pub fn lower_bounds(&self) -> &[(Cost, Loss)] {
        &self.bounds
    }

    /// The highest cost that the front covers.
    pub fn max_cost(&self) -> Cost {
        self.bounds[self.bounds.len() - 1].0
    }

    /// The best model so far of cost at most `cost`.
    pub fn best(&self, cost: Cost) -> &Point {
        &self.points[self.points.partition_point(|point| point.cost <= cost) - 1]
    }

    /// No model of cost at most `cost` has a lower loss.
    pub fn lower_bound(&self, cost: Cost) -> Loss {
        let cost = cost.min(self.max_cost());
        self.bounds[self.bounds.partition_point(|bound| bound.0 < cost)].1
    }

    /// How much better than the best so far a model of cost at most `cost` might be.
    pub fn gap(&self, cost: Cost) -> Loss {
        self.best(cost).loss - self.lower_bound(cost)
    }

    /// The largest gap at any cost.
    pub fn max_gap(&self) -> Loss {
        self.steps().map(|cost| self.gap(cost)).max().unwrap_or(0)
    }

    /// The costs at which the gap may change, in no order.
    pub fn steps(&self) -> impl Iterator<Item = Cost> {
        let after_bounds = self.bounds.iter().map(|bound| bound.0 + 1);
        self.points.iter().map(|point| point.cost).chain(after_bounds).filter(|&cost| cost <= self.max_cost())
    }

    /// The last cost of each step, in no order, if the front ends at `max_cost`.
    pub fn step_ends(&self, max_cost: Cost) -> impl Iterator<Item = Cost> {
        let ends = self.steps().filter_map(|cost| cost.checked_sub(1));
        ends.filter(move |&cost| cost < max_cost).chain([max_cost])
    }

    /// Whether a point is proven: nothing as cheap is better, and nothing cheaper is as good.
    pub fn is_optimal(&self, point: &Point) -> bool {
        self.lower_bound(point.cost) >= point.loss
            && (point.cost == 0 || self.lower_bound(point.cost - 1) > point.loss)
    }

    /// Whether no point can be missing.
    pub fn is_complete(&self) -> bool {
        self.max_gap() == 0
    }

    /// Adds a point unless one as cheap is as good. Returns whether it was added.
    pub fn offer(&mut self, point: Point) -> bool {
        if self.best(point.cost).loss <= point.loss {
            return false;
        }
        assert!(point.cost <= self.max_cost(), "a model exceeds the cost limit");
        assert!(point.loss >= self.lower_bound(point.cost), "a model beats a proven bound");
        self.points.retain(|old| old.cost < point.cost || old.loss < point.loss);
        let at = self.points.partition_point(|old| old.cost < point.cost);
        self.points.insert(at, point);
        true
    }

    /// Like [`Self::offer`], but also replaces an equal point. An exact engine settles its models, so
    /// that the result does not depend on what a racing heuristic found first.
    pub fn settle(&mut self, point: Point) {
        match self.points.iter_mut().find(|old| (old.cost, old.loss) == (point.cost, point.loss)) {
            Some(old) => *old = point,
            None => _ = self.offer(point),
        }
    }

    /// Takes over the better models and bounds of another front of the same problem.
    pub fn absorb(&mut self, other: &Self) {
        other.points.iter().for_each(|point| _ = self.offer(point.clone()));
        other.bounds.iter().for_each(|&(cost, loss)| self.prove(cost, loss));
    }

    /// Records that no model of cost at most `cost` has a loss below `loss`.
    pub fn prove(&mut self, cost: Cost, loss: Loss) {
        let cost = cost.min(self.max_cost());
        if self.lower_bound(cost) >= loss {
            return;
        }
        assert!(self.best(cost).loss >= loss, "a bound contradicts a known model");
        self.bounds.retain(|old| old.0 > cost || old.1 > loss);
        let at = self.bounds.partition_point(|old| old.0 < cost);
        self.bounds.insert(at, (cost, loss));
    }
}
