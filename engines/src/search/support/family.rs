//! The predicates and cells in the form that the sieve needs.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use paretree_model::{Branch, Budget, Cost, FeatureKind, PredicateId, Problem, Stopped};

use super::lanes::{Mask, TOTAL};
use super::margins;
use super::rounds::Score;
use super::twins::distinct_predicates;
use crate::search::space::Excess;

/// A predicate as one step of a sweep over the levels of its feature.
pub(super) struct Step {
    pub predicate: PredicateId,
    /// Whether the sweep starts again from no cells.
    pub fresh: bool,
    /// The levels to add, after which the sweep holds one side of a two-way predicate.
    pub levels: Range<usize>,
    /// The branch of that side.
    pub side: Branch,
    /// The most by which moving the cells of these levels can change a gain.
    pub spread: Score,
    /// The most that a model can gain by this predicate: what is at stake on its lighter side.
    pub stake: Score,
}

/// The predicates of one feature.
pub(super) struct Family {
    pub cost: Cost,
    /// Whether it is one predicate with more than two branches.
    pub wide: bool,
    /// Whether it is one predicate with a branch for each level.
    pub plain: bool,
    /// Whether its predicates are thresholds. Other steps come by falling stake.
    pub ordered: bool,
    /// The positions of its steps in the catalog.
    pub steps: Range<usize>,
    /// The highest stake of its steps.
    pub stake: Score,
    /// All cells, by level.
    pub cells: Vec<u32>,
    /// Where each level starts in `cells`, and where the last one ends.
    pub starts: Vec<usize>,
}

/// Two-way predicates that are weighed together, one in each lane.
pub(super) struct Batch {
    pub steps: Range<usize>,
    /// Its masks, if there is room to keep them.
    masks: Option<OnceLock<Vec<Mask>>>,
}

/// Every predicate worth testing, in one order: wide ones, other plain ones, then by the size of their family.
pub(super) struct Catalog<'a> {
    pub problem: &'a Problem,
    pub steps: Vec<Step>,
    pub families: Vec<Family>,
    /// The first batch is empty. It stands in for the supports that have no two-way predicate.
    pub batches: Vec<Batch>,
}

impl<'a> Catalog<'a> {
    pub fn new(problem: &'a Problem, memory_limit: usize, budget: &Budget) -> Result<Self, Stopped> {
        let (spreads, stakes) = (margins::spreads(&problem.cells), Excess::new(&problem.cells).weights);
        let predicates = distinct_predicates(problem, budget)?;
        let feature_of = |id: PredicateId| problem.predicate(id).feature;
        let mut kin: Vec<_> = predicates.chunk_by(|&a, &b| feature_of(a) == feature_of(b)).collect();
        kin.sort_by_key(|kin| (problem.predicate(kin[0]).arity == 2, !is_plain(problem, kin), kin.len()));
        let mut steps = Vec::new();
        let family =
            |kin: &&[_]| budget.check().map(|()| Family::new(problem, kin, [&spreads, &stakes], &mut steps));
        let families = kin.iter().map(family).collect::<Result<Vec<_>, _>>()?;
        // Late predicates are the last of the most supports, so theirs are the batches to fill.
        let wide = families.iter().filter(|family| family.wide).count();
        let ends = (wide + 1..=steps.len()).rev().step_by(TOTAL);
        let ranges =
            std::iter::once(wide..wide).chain(ends.map(|end| end.saturating_sub(TOTAL).max(wide)..end));
        let kept = memory_limit / 2 / (problem.cells.len() * size_of::<Mask>());
        let batch = |(index, steps)| Batch { steps, masks: (index < kept).then(OnceLock::new) };
        Ok(Self { problem, steps, families, batches: ranges.enumerate().map(batch).collect() })
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// For each cell, the lanes of a batch that hold for it.
    pub fn masks<'b>(&self, batch: &'b Batch) -> Cow<'b, [Mask]> {
        let make = || {
            let mut masks = vec![1 << TOTAL; self.problem.cells.len()];
            for (lane, step) in self.steps[batch.steps.clone()].iter().enumerate() {
                let predicate = self.problem.predicate(step.predicate);
                for (mask, &code) in masks.iter_mut().zip(&self.problem.features()[predicate.feature].codes) {
                    *mask |= (predicate.branch(code) as Mask) << lane;
                }
            }
            masks
        };
        batch.masks.as_ref().map_or_else(|| make().into(), |kept| kept.get_or_init(make).into())
    }
}

fn is_plain(problem: &Problem, kin: &[PredicateId]) -> bool {
    let predicate = problem.predicate(kin[0]);
    kin.len() == 1 && predicate.arity == problem.features()[predicate.feature].levels
}

impl Family {
    fn new(
        problem: &Problem,
        kin: &[PredicateId],
        [spreads, stakes]: [&[Score]; 2],
        steps: &mut Vec<Step>,
    ) -> Self {
        let predicate = problem.predicate(kin[0]);
        let feature = &problem.features()[predicate.feature];
        let levels = feature.levels as usize;
        let mut starts = vec![0; levels + 1];
        feature.codes.iter().for_each(|&code| starts[code as usize + 1] += 1);
        // A category with most of the cells trades places with the last, so that all others are one range.
        let major = (0..levels).find(|&level| 2 * starts[level + 1] > feature.codes.len());
        let major = major.filter(|_| feature.kind == FeatureKind::Categorical || levels == 2);
        let place = |level: usize| match major {
            Some(major) if level == major => levels - 1,
            Some(major) if level == levels - 1 => major,
            _ => level,
        };
        starts.swap(place(levels - 1) + 1, levels);
        (0..levels).for_each(|level| starts[level + 1] += starts[level]);
        let (mut cells, mut next) = (vec![0; feature.codes.len()], starts.clone());
        for (cell, &code) in feature.codes.iter().enumerate() {
            let next = &mut next[place(code as usize)];
            cells[*next] = cell as u32;
            *next += 1;
        }
        let mut family = Self {
            cost: feature.cost,
            wide: predicate.arity > 2,
            plain: is_plain(problem, kin),
            ordered: feature.kind == FeatureKind::Ordered && levels > 2,
            steps: 0..0,
            stake: 0,
            cells,
            starts,
        };
        let first = steps.len();
        let category = |&id: &PredicateId| match place(problem.predicate(id).level as usize) {
            level if levels == 2 || (major.is_some() && level == levels - 1) => (id, true, 0..levels - 1),
            level => (id, true, level..level + 1),
        };
        let sweep =
            if family.ordered { family.thresholds(problem, kin) } else { kin.iter().map(category).collect() };
        let (total, mut swept): (Score, Score) = (stakes.iter().sum(), 0);
        for (predicate, fresh, levels) in sweep {
            let sum = |values: &[Score]| -> Score {
                family.cells_in(&levels).iter().map(|&cell| values[cell as usize]).sum()
            };
            swept = sum(stakes) + if fresh { 0 } else { swept };
            let (spread, stake) = (sum(spreads), if family.wide { total } else { swept.min(total - swept) });
            let side = problem.predicate(predicate).branch(place(levels.start) as u32);
            family.stake = family.stake.max(stake);
            steps.push(Step { predicate, fresh, levels, side, spread, stake });
        }
        if !family.ordered {
            // Rare categories then fill batches of their own, which the sieve can skip.
            steps[first..].sort_by_key(|step| Reverse(step.stake));
        }
        family.steps = first..steps.len();
        family
    }

    /// Thresholds are swept from both ends toward the middle cell, whose level is then never visited.
    fn thresholds(&self, problem: &Problem, kin: &[PredicateId]) -> Vec<(PredicateId, bool, Range<usize>)> {
        let levels = self.starts.len() - 1;
        let level = |id: PredicateId| problem.predicate(id).level as usize;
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
