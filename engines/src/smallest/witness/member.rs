//! What the witness search needs of a partial model.

use paretree_model::{Label, Model, Stopped};

use super::literals::Literals;
use crate::anytime::bits::Bits;

/// Sees an extension, and says whether the search is over.
pub(super) type Visit<'v, M> = &'v mut dyn FnMut(M) -> Result<bool, Stopped>;

/// The demand that a member answer a cell differently.
pub(super) struct Change<'a> {
    pub cell: usize,
    /// What it may answer instead.
    pub labels: &'a [Label],
    pub label_count: usize,
    /// The number of further tests that there is room for.
    pub spare: u32,
    pub depth: u32,
    /// If only one test is left to choose: the wrong cells, all of which it must turn away.
    pub last_for: Option<&'a Bits>,
    pub literals: &'a Literals,
}

impl Change<'_> {
    /// Whether a literal, or a weaker one of its chain, may be the next test.
    pub fn admits(&self, literal: usize) -> bool {
        let holding = &self.literals.cells[literal].0[..];
        self.last_for
            .is_none_or(|wrong| wrong.0.iter().zip(holding).all(|(wrong, holding)| wrong & holding == 0))
    }
}

/// A partial model of one class.
pub(super) trait Member: Clone + Send + Sync {
    /// Whether the label of [`Self::new`] is the final answer for the first cell. Else it is the default.
    const STARTS_FROM_FIRST_CELL: bool;

    fn new(label: Label, literals: &Literals) -> Self;
    fn size(&self) -> u32;
    /// Its answers, on disjoint sets that hold every cell.
    fn regions(&self, literals: &Literals) -> Vec<(Label, Bits)>;
    /// Roughly the number of its extensions for a cell, and 0 only if there is none.
    fn ways(&self, cell: usize, may_grow: bool, literals: &Literals) -> usize;
    /// Visits its extensions until the search is over, and says whether it is.
    fn extend(self, change: &Change, visit: Visit<Self>) -> Result<bool, Stopped>;
    /// Whether one of its thresholds may still move.
    fn has_open_threshold(&self, literals: &Literals) -> bool;
    /// The tests that it has paid for and still lacks.
    fn unfinished(&self) -> u32 {
        0
    }
    /// Visits each way to supply one such test.
    fn finish(self, _: &Literals, visit: Visit<Self>) -> Result<bool, Stopped> {
        visit(self)
    }
    fn model(&self, literals: &Literals) -> Model;
}
