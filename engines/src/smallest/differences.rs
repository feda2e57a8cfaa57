//! The features in which cells differ.

use std::sync::atomic::{AtomicUsize, Ordering};

use paretree_model::{Budget, Problem};
use rayon::prelude::*;

use super::accepted::Accepted;
use crate::search::space::kernel;

/// The levels of each cell, side by side.
pub(super) struct Rows {
    pub width: usize,
    codes: Vec<u32>,
}

impl Rows {
    pub fn new(problem: &Problem) -> Self {
        let (width, features) = (problem.features().len(), problem.features());
        let row = |cell| features.iter().map(move |feature| feature.codes[cell]);
        Self { width, codes: (0..problem.cells.len()).flat_map(row).collect() }
    }

    #[inline(always)]
    pub fn of(&self, cell: usize) -> &[u32] {
        &self.codes[cell * self.width..][..self.width]
    }

    /// The number of features in which a cell differs from each of the others.
    pub fn distances(&self, cell: usize, others: &[usize]) -> Vec<u32> {
        distances(self, cell, others)
    }
}

kernel! {
    fn distances(rows: &Rows, cell: usize, others: &[usize]) -> Vec<u32> {
        let (own, mut distances) = (rows.of(cell), Vec::with_capacity(others.len()));
        for &other in others {
            distances.push(own.iter().zip(rows.of(other)).map(|(a, b)| u32::from(a != b)).sum());
        }
        distances
    }
}

/// The most features in which two samples of different labels differ, and whether all pairs were compared
/// before the budget ended. It is `None` if there is only one label.
pub fn largest_difference(problem: &Problem, budget: &Budget) -> (Option<usize>, bool) {
    let (rows, cells) = (Rows::new(problem), &problem.cells);
    // A cell with several labels differs in label from every cell, itself included.
    let only_label = |cell| if let [(only, _)] = cells.votes(cell) { Some(*only) } else { None };
    let mut order: Vec<_> = (0..cells.len()).collect();
    order.sort_by_key(|&cell| only_label(cell));
    let beyond_largest = AtomicUsize::new(0);
    let is_settled = || beyond_largest.load(Ordering::Relaxed) > rows.width;
    let compare = |(at, &cell): (usize, &usize)| {
        let unlike =
            only_label(cell).map_or(at, |own| order.partition_point(|&other| only_label(other) <= Some(own)));
        if let Some(farthest) = rows.distances(cell, &order[unlike..]).into_iter().max() {
            beyond_largest.fetch_max(farthest as usize + 1, Ordering::Relaxed);
        }
        !is_settled() && !budget.is_spent()
    };
    let is_whole = order.par_iter().enumerate().all(compare) || is_settled();
    (beyond_largest.into_inner().checked_sub(1), is_whole)
}

/// The features of which a support set needs one, for the sake of an impure group of cells: those in which
/// the anchor differs from the nearest cells that together refuse all its labels.
pub(super) fn contested(rows: &Rows, accepted: &Accepted, group: &[usize], anchor: usize) -> Vec<bool> {
    let (mut labels, mut differs) = (accepted.of(anchor).to_vec(), vec![false; rows.width]);
    let distances = rows.distances(anchor, group);
    while let Some(&label) = labels.first() {
        let refusing = group.iter().zip(&distances).filter(|(cell, _)| !accepted.accepts(**cell, label));
        let nearest = *refusing.min_by_key(|found| found.1).expect("the group is impure").0;
        labels.retain(|&label| accepted.accepts(nearest, label));
        let pairs = rows.of(anchor).iter().zip(rows.of(nearest));
        differs.iter_mut().zip(pairs).for_each(|(differs, (a, b))| *differs |= a != b);
    }
    differs
}
