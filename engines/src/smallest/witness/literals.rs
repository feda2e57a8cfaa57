//! The literals of an excerpt, by cell and by literal.

use paretree_model::{Budget, FeatureKind, Literal, PredicateId, Problem, Stopped};

use crate::anytime::bits::Bits;

/// The first and last of some adjacent literals of a chain.
pub(super) type Span = (usize, usize);

/// The thresholds of a feature in one direction are a *chain*: they are adjacent, and each implies those
/// before it. Any other literal is a chain by itself.
pub(super) struct Literals {
    pub literals: Vec<Literal>,
    /// The first literal of each literal's chain.
    pub chains: Vec<usize>,
    /// The cells on which each literal holds.
    pub cells: Vec<Bits>,
    /// The literals that hold on each cell.
    pub holding: Vec<Bits>,
    pub all_cells: Bits,
}

impl Literals {
    pub fn new(problem: &Problem, budget: &Budget) -> Result<Self, Stopped> {
        let (mut literals, mut chains, mut first) = (Vec::new(), Vec::new(), 0);
        for feature in problem.features() {
            let ids = first..first + feature.tested_levels().len();
            for (branch, ids) in [(1, ids.clone().collect::<Vec<_>>()), (0, ids.clone().rev().collect())] {
                let start = literals.len();
                for predicate in ids.into_iter().map(PredicateId::new) {
                    chains.push(if feature.kind == FeatureKind::Ordered { start } else { literals.len() });
                    literals.push(Literal { predicate, branch, negated: false });
                }
            }
            first = ids.end;
        }
        let holds = |literal: &Literal, cell| literal.holds(problem.branch(literal.predicate, cell));
        let every: Vec<_> = (0..problem.cells.len()).collect();
        let cells_of = |literal| budget.check().map(|()| Bits::of(&every, |&cell| holds(literal, cell)));
        let holding = |&cell| budget.check().map(|()| Bits::of(&literals, |literal| holds(literal, cell)));
        Ok(Self {
            cells: literals.iter().map(cells_of).collect::<Result<_, _>>()?,
            holding: every.iter().map(holding).collect::<Result<_, _>>()?,
            all_cells: Bits::of(&every, |_| true),
            literals,
            chains,
        })
    }

    /// For each chain: the first and last of its `allowed` literals that fail on a cell.
    pub fn failing(&self, allowed: &Bits, cell: usize) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for literal in allowed.minus(&self.holding[cell]).members() {
            match spans.last_mut() {
                Some(span) if self.chains[span.0] == self.chains[literal] => span.1 = literal,
                _ => spans.push((literal, literal)),
            }
        }
        spans
    }

    /// The number of `allowed` literals that fail on a cell.
    pub fn count_failing(&self, allowed: &Bits, cell: usize) -> usize {
        let words = allowed.0.iter().zip(&self.holding[cell].0[..]);
        words.map(|(allowed, holding)| (allowed & !holding).count_ones() as usize).sum()
    }
}
