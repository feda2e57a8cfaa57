//! The costs that a model can have. Those between them need no question of their own.

use std::collections::BTreeSet;

use paretree_model::{Cost, Problem};

/// Past this many costs, the rest are not told apart: strides are long by then.
const MOST: usize = 1000;

/// Sums of predicate costs, ascending. They only pace the questions, so no proof rests on them.
pub(super) struct Costs(Vec<Cost>);

impl Costs {
    pub fn new(problem: &Problem) -> Self {
        let price = |cost| if problem.counts_rules() { 1 } else { cost };
        let prices: BTreeSet<_> = problem.features().iter().map(|feature| price(feature.cost)).collect();
        let (mut sums, mut open) = (Vec::new(), BTreeSet::from([0]));
        while let Some(sum) = open.pop_first().filter(|_| sums.len() < MOST) {
            sums.push(sum);
            open.extend(prices.iter().map(|price| sum + price).filter(|&sum| sum <= problem.max_cost()));
        }
        Self(sums)
    }

    /// The highest bound that admits only `count` more costs, from `first` on.
    pub fn stride_from(&self, first: Cost, count: usize) -> Cost {
        let beyond = self.0.partition_point(|&cost| cost < first).saturating_add(count);
        self.0.get(beyond).map_or(Cost::MAX, |cost| cost - 1)
    }
}
