//! Grades: costs in a unit that keeps them small enough to index bounds by.
//!
//! A test's grade is its cost divided by the unit, rounded down, and a tree's grade is the sum. So
//! a tree costs at least `grade × unit`, and exactly that where the unit divides every cost.

use itertools::Itertools;
use paretree_model::{Cost, Problem};

use super::subtree::Price;

pub(super) type Grade = u32;

/// With more steps than this, comparing bounds would cost more than it saves.
const MAX_STEPS: Cost = 256;
/// Costs per sample take nearly every value, so finer steps would rarely make a bound exact.
const STEPS_PER_SAMPLE: Cost = 24;

pub(super) struct Grading {
    unit: Cost,
    /// The number of samples, if each pays for the tests that it meets.
    samples: Option<u64>,
    least_costs: Vec<Cost>,
    /// The different costs of predicates, rising.
    pub(super) costs: Vec<Cost>,
    pub(super) max_cost: Cost,
    pub(super) max_size: u32,
    pub(super) max_depth: u32,
    /// Whether the size limit says more than the cost limit. If not, every size is recorded as 0.
    tracks_size: bool,
    /// Whether all predicates are two-way and cost the same, so that a grade is a size.
    pub(super) is_plain: bool,
    /// For each depth, the highest grade of a tree.
    highest: Vec<Grade>,
}

impl Grading {
    /// With `is_per_sample`, a test costs its predicate's cost for each sample that meets it.
    pub(super) fn new(problem: &Problem, is_per_sample: bool) -> Self {
        let costs: Vec<_> = problem.features().iter().map(|feature| feature.cost).sorted().dedup().collect();
        let (cheapest, dearest) = (problem.cheapest_test(), problem.dearest_test());
        let samples = is_per_sample.then(|| problem.cells.total_samples());
        let arity = Cost::from(problem.widest_test());
        let max_size = problem.max_size();
        let max_depth = problem.limits.depth().min(max_size);
        let full_size =
            |depth| (0..depth).fold(0, |below: Cost, _| below.saturating_mul(arity).saturating_add(1));
        let dearest_tree = |depth| match samples {
            Some(samples) => Cost::from(depth) * dearest * samples,
            None => full_size(depth).min(max_size.into()) * dearest,
        };
        let max_cost = dearest_tree(max_depth).min(problem.limits.max_cost.unwrap_or(Cost::MAX));
        let divisor = costs.iter().copied().fold(cheapest, num_integer::gcd);
        let unit = match samples {
            Some(_) => max_cost.div_ceil(STEPS_PER_SAMPLE).max(1),
            None if costs.len() <= 1 || max_cost / divisor <= MAX_STEPS => divisor,
            None => max_cost.div_ceil(MAX_STEPS),
        };
        let highest: Vec<_> =
            (0..=max_depth).map(|depth| (dearest_tree(depth).min(max_cost) / unit) as Grade).collect();
        Self {
            unit,
            samples,
            max_cost,
            max_size,
            max_depth,
            tracks_size: Cost::from(max_size) < full_size(max_depth).min(max_cost / cheapest),
            is_plain: costs.len() <= 1 && arity == 2 && !is_per_sample,
            least_costs: (0..=highest[max_depth as usize]).map(|grade| Cost::from(grade) * unit).collect(),
            highest,
            costs,
        }
    }

    pub(super) fn is_per_sample(&self) -> bool {
        self.samples.is_some()
    }

    /// The price of one test that this many samples meet.
    #[inline]
    pub(super) fn price(&self, cost: Cost, samples: i64) -> Price {
        let cost = if self.samples.is_some() { cost * samples as Cost } else { cost };
        let grade =
            if cost == self.unit { 1 } else { (cost.min(self.max_cost + self.unit) / self.unit) as Grade };
        Price { cost, grade, size: u32::from(self.tracks_size) }
    }

    /// The price of this many tests in a plain problem.
    #[inline]
    pub(super) fn plain_price(&self, tests: u32) -> Price {
        Price { cost: self.unit * Cost::from(tests), grade: tests, size: 0 }
    }

    /// The least that a tree of each grade costs, up to the highest.
    pub(super) fn least_costs(&self) -> &[Cost] {
        &self.least_costs
    }

    /// The least that a tree costs if it is deeper than this.
    pub(super) fn least_cost_beyond(&self, depth: u32) -> Cost {
        (self.samples.unwrap_or(1) + Cost::from(depth)) * self.costs[0]
    }

    /// The lowest grade of a tree with this many tests.
    #[inline]
    pub(super) fn lowest(&self, tests: u32) -> Grade {
        self.costs.first().map_or(0, |&cheapest| tests * self.price(cheapest, 1).grade)
    }

    /// The highest grade of a tree of this depth.
    #[inline]
    pub(super) fn highest(&self, depth: u32) -> Grade {
        self.highest[depth as usize]
    }

    /// The depth that trees up to this grade can have, if `depth` is allowed.
    #[inline]
    pub(super) fn depth_within(&self, grade: Grade, depth: u32) -> u32 {
        grade.checked_div(self.lowest(1)).map_or(depth, |tests| tests.min(depth))
    }

    /// From this grade on, every tree is at least as dear and as large as `price`.
    #[inline]
    pub(super) fn no_cheaper_from(&self, price: Price) -> Grade {
        if self.is_plain {
            return price.grade;
        }
        let dearest = self
            .costs
            .last()
            .map_or(0, |&dearest| self.price(dearest, self.samples.unwrap_or(1) as i64).grade);
        let by_size = price.size.checked_sub(1).map_or(0, |smaller| smaller * dearest + 1);
        by_size.max(price.cost.div_ceil(self.unit) as Grade)
    }
}
