//! Predicates as yes-or-no questions.
//!
//! A two-way predicate is one question, which holds on branch 1. A wider one has a question for each
//! branch. Questions keep the order of their predicates, so those of one feature are adjacent.

use std::ops::Range;

use paretree_model::{Feature, FeatureKind, PredicateId, Problem};
use rayon::prelude::*;

use super::CellSet;

/// The questions of a problem.
pub(crate) struct Questions<'a> {
    pub(crate) problem: &'a Problem,
    /// For each feature and one past the last: its first question and its first predicate.
    starts: Vec<(usize, usize)>,
}

impl<'a> Questions<'a> {
    pub(crate) fn new(problem: &'a Problem) -> Self {
        let mut starts = vec![(0, 0)];
        for feature in problem.features() {
            let (question, predicate) = starts[starts.len() - 1];
            let questions = (feature.levels - lowest_level(feature)) as usize;
            starts.push((question + questions, predicate + feature.tested_levels().len()));
        }
        Self { problem, starts }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.starts[self.starts.len() - 1].0
    }

    /// The questions about one feature.
    #[inline]
    pub(crate) fn of_feature(&self, feature: usize) -> Range<usize> {
        self.starts[feature].0..self.starts[feature + 1].0
    }

    /// The feature that a question is about.
    pub(crate) fn feature(&self, question: usize) -> usize {
        self.starts.partition_point(|start| start.0 <= question) - 1
    }

    /// Whether a feature is one predicate with a question for each of more than two branches.
    #[inline]
    pub(crate) fn is_wide(&self, feature: usize) -> bool {
        let feature = &self.problem.features()[feature];
        feature.kind == FeatureKind::Multiway && feature.levels > 2
    }

    /// The predicate behind a question about `feature`.
    #[inline]
    pub(crate) fn predicate(&self, feature: usize, question: usize) -> PredicateId {
        let (first_question, first_predicate) = self.starts[feature];
        PredicateId::new(first_predicate + if self.is_wide(feature) { 0 } else { question - first_question })
    }

    /// The last question about `feature` that holds at a level. Those before it also hold if the
    /// feature is ordered, and otherwise do not.
    #[inline]
    pub(crate) fn at_level(&self, feature: usize, level: u32) -> Option<usize> {
        let offset = level.checked_sub(lowest_level(&self.problem.features()[feature]))?;
        Some(self.starts[feature].0 + offset as usize)
    }

    /// The level that a question about `feature` tests.
    #[inline]
    pub(crate) fn level(&self, feature: usize, question: usize) -> u32 {
        (question - self.starts[feature].0) as u32 + lowest_level(&self.problem.features()[feature])
    }

    /// The cells in which a question holds.
    pub(crate) fn cells(&self, question: usize) -> CellSet {
        let index = self.feature(question);
        let feature = &self.problem.features()[index];
        let level = self.level(index, question);
        let codes = &feature.codes[..];
        match feature.kind {
            FeatureKind::Ordered => CellSet::from_fn(codes.len(), |cell| codes[cell] >= level),
            _ => CellSet::from_fn(codes.len(), |cell| codes[cell] == level),
        }
    }

    /// [`Self::cells`] of every question, with one pass over each feature.
    pub(crate) fn all_cells(&self) -> Vec<CellSet> {
        let cells = self.problem.cells.len();
        let of_feature = |(index, feature): (usize, &Feature)| {
            let questions = self.of_feature(index);
            if questions.len() == 1 {
                return vec![self.cells(questions.start)];
            }
            let mut sets = vec![CellSet::empty(cells); feature.levels as usize];
            feature.codes.iter().enumerate().for_each(|(cell, &code)| sets[code as usize].insert(cell));
            for level in (1..sets.len()).rev().filter(|_| feature.kind == FeatureKind::Ordered) {
                let (below, above) = sets.split_at_mut(level);
                below[level - 1].union_with(&above[0]);
            }
            sets.split_off(lowest_level(feature) as usize)
        };
        let features_per_job = (1 << 18) / (cells + 1) + 1;
        let features = self.problem.features().par_iter().with_min_len(features_per_job);
        features.enumerate().flat_map_iter(of_feature).collect()
    }
}

/// The level that a feature's first question asks about.
#[inline]
fn lowest_level(feature: &Feature) -> u32 {
    match feature.kind {
        FeatureKind::Ordered => 1,
        FeatureKind::Multiway => u32::from(feature.levels == 2),
        FeatureKind::Categorical => 0,
    }
}
