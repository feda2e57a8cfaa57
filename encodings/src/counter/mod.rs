//! Upper bounds on a weighted sum of literals.
//!
//! Both encodings are monotone: once the true terms exceed the bound, propagation alone finds the
//! conflict. A binary adder would be smaller, but would leave the solver to try out the other terms.

mod unary;
mod watchdog;

use rustsat::types::Lit;

use crate::formula::{Formula, Halt};
pub(crate) use unary::Unary;
use watchdog::Watchdog;

/// The most clauses in a unary counter, which propagates better than a watchdog but grows faster.
const UNARY_CLAUSES: u64 = 100_000;
/// About what a large counter writes for each set bit of a weight.
pub(crate) const LITERALS_PER_BIT: usize = 300;

/// A sum that can be bounded from above.
pub struct Counter(Kind);

enum Kind {
    Unary(Unary),
    Watchdog(Watchdog),
}

impl Counter {
    /// A counter for bounds up to `most`. Weights are positive.
    pub fn new(terms: &[(Lit, u64)], most: u64, formula: &mut Formula) -> Result<Self, Halt> {
        let parts: Vec<_> = terms.iter().map(|&(lit, weight)| vec![(weight, lit)]).collect();
        Self::of_parts(&parts, most, formula)
    }

    /// A counter over numbers that are in unary already.
    pub(crate) fn of_parts(parts: &[Unary], most: u64, formula: &mut Formula) -> Result<Self, Halt> {
        let cap = most.saturating_add(1);
        if unary::size(parts, cap).clauses <= UNARY_CLAUSES {
            return Ok(Self(Kind::Unary(unary::sum(parts, cap, formula))));
        }
        let mut steps = Vec::new();
        for part in parts {
            let below = [0].into_iter().chain(part.iter().map(|&(value, _)| value));
            steps.extend(part.iter().zip(below).map(|(&(value, lit), below)| (lit, cap.min(value - below))));
        }
        Ok(Self(Kind::Watchdog(Watchdog::new(&steps, cap, formula)?)))
    }

    /// Adds clauses that keep a sum at or below `most`.
    pub fn require(terms: &[(Lit, u64)], most: u64, formula: &mut Formula) -> Result<(), Halt> {
        if terms.iter().map(|&(_, weight)| weight).sum::<u64>() > most {
            for lit in Self::new(terms, most, formula)?.at_most(most) {
                formula.add([lit]);
            }
        }
        Ok(())
    }

    /// Literals that together keep the sum at or below `bound`, which the counter must have been made
    /// for. Those of two bounds must not hold at once, so with several bounds they are assumptions.
    pub fn at_most(&self, bound: u64) -> Vec<Lit> {
        match &self.0 {
            Kind::Unary(sum) => Vec::from_iter(sum.iter().find(|sum| sum.0 > bound).map(|&(_, lit)| !lit)),
            Kind::Watchdog(watchdog) => watchdog.below(bound + 1),
        }
    }
}
