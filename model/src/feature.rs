//! Features: a level for each cell, and the family of predicates that test it.
//!
//! A column with 10,000 thresholds is one feature, so its predicates cost no memory per cell.

use serde::{Deserialize, Serialize};

use crate::{Branch, Cost};

/// Which predicates a feature offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FeatureKind {
    /// One predicate, whose branch is the level.
    Multiway,
    /// `level ≥ t` for each t in `1..levels`; branch 1 when it holds.
    Ordered,
    /// `level = v` for each level v; branch 1 when it holds.
    Categorical,
}

/// A level in `0..levels` for each cell. Some levels may have no cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// Which predicates test it.
    pub kind: FeatureKind,
    /// The number of levels, at least 2.
    pub levels: u32,
    /// The cost of each of its predicates, at least 1.
    pub cost: Cost,
    /// The level of each cell.
    pub codes: Vec<u32>,
}

impl Feature {
    /// The number of branches of each of its predicates.
    pub fn arity(&self) -> u32 {
        if self.kind == FeatureKind::Multiway { self.levels } else { 2 }
    }

    /// The `level` of each of its predicates, in order.
    pub fn tested_levels(&self) -> std::ops::Range<u32> {
        match self.kind {
            FeatureKind::Multiway => 0..1,
            FeatureKind::Ordered => 1..self.levels,
            FeatureKind::Categorical => 0..self.levels,
        }
    }
}

/// One test of a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Predicate {
    /// The feature's position in the problem.
    pub feature: usize,
    /// The feature's kind.
    pub kind: FeatureKind,
    /// The threshold or the value that is tested; 0 for a multi-way predicate.
    pub level: u32,
    /// The number of branches, at least 2.
    pub arity: u32,
    /// What one use of it costs.
    pub cost: Cost,
}

impl Predicate {
    /// The branch that a cell with this level takes.
    #[inline]
    pub fn branch(&self, code: u32) -> Branch {
        match self.kind {
            FeatureKind::Multiway => code,
            FeatureKind::Ordered => Branch::from(code >= self.level),
            FeatureKind::Categorical => Branch::from(code == self.level),
        }
    }
}
