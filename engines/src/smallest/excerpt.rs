//! Some of a problem's cells, as a problem of their own.
//!
//! A model at the floor of the whole is at the floor of an excerpt, so a size that is too small for an
//! excerpt is too small for the whole. Tests that split the excerpt alike become one, and those that do not
//! split it go. That is why columns that rarely differ, and thresholds by the thousand, cost little.

use itertools::Itertools;
use paretree_model::{Budget, Cells, Feature, FeatureKind, PredicateId, Problem, Stopped};
use rustc_hash::FxHashSet;

use super::accepted::Task;

/// A level is rare if at most one of so many cells has it, or only two.
const RARITY: usize = 100;

/// Its floor is 0.
pub(super) struct Excerpt {
    pub problem: Problem,
    /// For each of its predicates, one of the whole that sends its cells the same way.
    origins: Vec<PredicateId>,
}

impl Excerpt {
    pub fn new(task: &Task, cells: &[usize], budget: &Budget) -> Result<Self, Stopped> {
        let (mut features, mut origins, mut first) = (Vec::new(), Vec::new(), 0);
        let mut known = FxHashSet::default();
        for (index, feature) in task.problem.features().iter().enumerate() {
            if index % 64 == 0 {
                budget.check()?;
            }
            if let Some((narrowed, offsets)) = narrow(feature, cells)
                && known.insert(partition(&narrowed))
            {
                origins.extend(offsets.into_iter().map(|offset| PredicateId(first + offset)));
                features.push(narrowed);
            }
            first += feature.tested_levels().len() as u32;
        }
        let mut statistics = Cells::new(task.accepted.labels);
        for &cell in cells {
            statistics.push(1, 1, &task.accepted.of(cell).iter().map(|&label| (label, 1)).collect_vec());
        }
        Ok(Self { problem: Problem::new(features, statistics, task.problem.limits.clone()), origins })
    }

    /// One of its predicates, as a predicate of the whole.
    pub fn origin(&self, id: PredicateId) -> PredicateId {
        self.origins[id.index()]
    }
}

/// For each cell, the two-level features in which it differs from nearly all others. Each such feature
/// brings an excerpt one more test, so cells with none make the cheapest excerpts.
pub(super) fn oddities(problem: &Problem) -> Vec<u32> {
    let cells = problem.cells.len();
    let mut oddities = vec![0; cells];
    for feature in problem.features().iter().filter(|feature| feature.levels == 2) {
        let high = feature.codes.iter().sum::<u32>() as usize;
        if high.min(cells - high) <= (cells / RARITY).max(2) {
            let usual = u32::from(2 * high > cells);
            oddities.iter_mut().zip(&feature.codes).for_each(|(count, code)| *count += code ^ usual);
        }
    }
    oddities
}

/// The feature over the levels that these cells have, and the place of each of its predicates among those
/// of the old one.
fn narrow(feature: &Feature, cells: &[usize]) -> Option<(Feature, Vec<u32>)> {
    let mut codes = cells.iter().map(|&cell| feature.codes[cell]).collect_vec();
    if codes.iter().all_equal() {
        return None;
    }
    let present = if feature.levels == 2 {
        vec![0, 1]
    } else {
        let present = codes.iter().copied().sorted_unstable().dedup().collect_vec();
        codes.iter_mut().for_each(|code| *code = present.partition_point(|other| other < code) as u32);
        present
    };
    let (kind, offsets) = match feature.kind {
        // The middle of a gap is the best guess for the cells that are left out.
        FeatureKind::Ordered => {
            (feature.kind, present.iter().tuple_windows().map(|(low, high)| (low + high - 1) / 2).collect())
        }
        FeatureKind::Categorical if present.len() > 2 => (feature.kind, present.clone()),
        FeatureKind::Categorical => (FeatureKind::Multiway, vec![present[1]]),
        FeatureKind::Multiway => (feature.kind, vec![0]),
    };
    Some((Feature { kind, levels: present.len() as u32, cost: 1, codes }, offsets))
}

/// Equal for features whose tests split the cells alike.
fn partition(feature: &Feature) -> (Option<FeatureKind>, Vec<u32>) {
    if feature.levels > 2 {
        return (Some(feature.kind), feature.codes.clone());
    }
    let word = |codes: &[u32]| codes.iter().fold(0, |word, code| word << 1 | (code ^ feature.codes[0]));
    (None, feature.codes.chunks(32).map(word).collect())
}
