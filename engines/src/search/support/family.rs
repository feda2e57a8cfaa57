//! The predicates and cells in the form that the sieve needs.

use std::ops::Range;
use std::sync::OnceLock;

use paretree_model::{Cost, FeatureKind, PredicateId, Problem};

use super::lanes::{Mask, TOTAL};
use super::margins::Margins;

use super::rounds::Score;
use super::twins::distinct_predicates;

/// A predicate as one step of a sweep over the levels of its feature.
pub(super) struct Step {
    pub predicate: PredicateId,
    /// Whether the sweep starts again from no cells.
    pub fresh: bool,
    /// The levels to add, after which the sweep holds one side of a two-way predicate.
    pub levels: Range<usize>,
    /// The most by which moving the cells of these levels can change a gain.
    pub spread: Score,
}

/// The predicates of one feature.
pub(super) struct Family {
    pub cost: Cost,
    /// Whether it is one predicate with more than two branches.
    pub wide: bool,
    /// The positions of its steps in the catalog.
    pub steps: Range<usize>,
    /// All cells, by level.
    pub cells: Vec<u32>,
    /// Where each level starts in `cells`, and where the last one ends.
    pub starts: Vec<usize>,
}

/// Two-way predicates that are weighed together, one in each lane.
pub(super) struct Batch {
    pub steps: Range<usize>,
    masks: OnceLock<Vec<Mask>>,
}

/// Every predicate worth testing, in one order: wide ones first, then by the size of their family.
pub(super) struct Catalog<'a> {
    pub problem: &'a Problem,
    pub steps: Vec<Step>,
    pub families: Vec<Family>,
    /// The first batch is empty. It stands in for the supports that have no two-way predicate.
    pub batchs: Vec<Batch>,
    pub margins: Margins,
}

impl<'a> Catalog<'a> {
    pub fn new(problem: &'a Problem, memory_limit: usize) -> Self {
        let margins = Margins::new(problem, memory_limit);
        let predicates = distinct_predicates(problem);
        let feature_of = |id: PredicateId| problem.predicate(id).feature;
        let mut kin: Vec<_> = predicates.chunk_by(|&a, &b| feature_of(a) == feature_of(b)).collect();
        kin.sort_by_key(|kin| (problem.predicate(kin[0]).arity == 2, kin.len()));
        let mut steps = Vec::new();
        let families: Vec<_> =
            kin.iter().map(|kin| Family::new(problem, kin, &margins, &mut steps)).collect();
        // Late predicates are the last of the most supports, so theirs are the batchs to fill.
        let wide = families.iter().filter(|family| family.wide).count();
        let ends = (wide + 1..=steps.len()).rev().step_by(TOTAL);
        let ranges =
            std::iter::once(wide..wide).chain(ends.map(|end| end.saturating_sub(TOTAL).max(wide)..end));
        let batchs = ranges.map(|steps| Batch { steps, masks: OnceLock::new() }).collect();
        Self { problem, steps, families, batchs, margins }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// For each cell, the lanes of a batch that hold for it.
    pub fn masks<'b>(&self, batch: &'b Batch) -> &'b [Mask] {
        batch.masks.get_or_init(|| {
            let mut masks = vec![1 << TOTAL; self.problem.cells.len()];
            for (lane, step) in self.steps[batch.steps.clone()].iter().enumerate() {
                let predicate = self.problem.predicate(step.predicate);
                for (mask, &code) in masks.iter_mut().zip(&self.problem.features()[predicate.feature].codes) {
                    *mask |= (predicate.branch(code) as Mask) << lane;
                }
            }
            masks
        })
    }
}

impl Family {
    fn new(problem: &Problem, kin: &[PredicateId], margins: &Margins, steps: &mut Vec<Step>) -> Self {
        let predicate = problem.predicate(kin[0]);
        let feature = &problem.features()[predicate.feature];
        let levels = feature.levels as usize;
        let mut starts = vec![0; levels + 1];
        feature.codes.iter().for_each(|&code| starts[code as usize + 1] += 1);
        (0..levels).for_each(|level| starts[level + 1] += starts[level]);
        let (mut cells, mut next) = (vec![0; feature.codes.len()], starts.clone());
        for (cell, &code) in feature.codes.iter().enumerate() {
            cells[next[code as usize]] = cell as u32;
            next[code as usize] += 1;
        }
        let mut family = Self { cost: feature.cost, wide: predicate.arity > 2, steps: 0..0, cells, starts };
        let first = steps.len();
        for (predicate, fresh, levels) in family.sweep(problem, kin) {
            let spread = family.cells_in(&levels).iter().map(|&cell| margins.spread(cell as usize)).sum();
            steps.push(Step { predicate, fresh, levels, spread });
        }
        family.steps = first..steps.len();
        family
    }

    /// Thresholds are swept from both ends toward the middle cell, whose level is then never visited.
    fn sweep(&self, problem: &Problem, kin: &[PredicateId]) -> Vec<(PredicateId, bool, Range<usize>)> {
        let levels = self.starts.len() - 1;
        let level = |id: PredicateId| problem.predicate(id).level as usize;
        if levels == 2 {
            let rarer = usize::from(2 * self.starts[1] > self.cells.len());
            return kin.iter().map(|&id| (id, true, rarer..rarer + 1)).collect();
        }
        if problem.predicate(kin[0]).kind != FeatureKind::Ordered {
            return kin.iter().map(|&id| (id, true, level(id)..level(id) + 1)).collect();
        }
        let (low, high) =
            kin.split_at(kin.partition_point(|&id| 2 * self.starts[level(id)] <= self.cells.len()));
        let (mut below, mut above) = (0, levels);
        let up = low.iter().map(|&id| (id, below == 0, std::mem::replace(&mut below, level(id))..level(id)));
        let down = high
            .iter()
            .rev()
            .map(|&id| (id, above == levels, level(id)..std::mem::replace(&mut above, level(id))));
        up.chain(down).collect()
    }

    pub fn cells_in(&self, levels: &Range<usize>) -> &[u32] {
        &self.cells[self.starts[levels.start]..self.starts[levels.end]]
    }
}
