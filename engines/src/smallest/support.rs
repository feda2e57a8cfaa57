//! Support sets: sets of features that are enough to reach the floor.
//!
//! A support set meets every set of features in which two conflicting cells differ. There are too many
//! such *demands* to list, so the search meets those that it knows, and learns more from the cells that its
//! choice still confuses. It branches on the smallest open demand. Open demands that share no feature need
//! one feature each, which bounds the rest.

use std::cmp::Reverse;

use itertools::Itertools;
use paretree_model::{Budget, Problem, Stopped};

use super::accepted::Accepted;
use super::differences::{Rows, contested};
use crate::anytime::bits::Bits;

/// One lesson compares about so many codes, and brings at most so many demands; the first brings more.
const LESSON_CODES: usize = 1 << 25;
const LESSON: usize = 24;
const FIRST_LESSON: usize = 1024;

/// The search for the support sets of one problem, whose cells differ from each other in some feature.
pub struct Supports {
    rows: Rows,
    accepted: Accepted,
    cells: Vec<usize>,
    demands: Vec<Bits>,
    /// The demands that may still be looked at.
    effort: usize,
}

/// Sees a support set, and says whether the search is over.
type Visit<'v> = &'v mut dyn FnMut(&Supports, &[usize]) -> bool;

/// A partial choice.
struct Choice {
    features: Vec<usize>,
    /// What may be added to it.
    allowed: Bits,
    /// Those of the first `seen` demands that it does not meet.
    open: Vec<usize>,
    seen: usize,
}

impl Supports {
    /// Nothing is searched yet.
    pub fn new(problem: &Problem) -> Self {
        let accepted = Accepted::new(&problem.cells);
        let cells = accepted.demanding();
        Self { rows: Rows::new(problem), accepted, cells, demands: Vec::new(), effort: usize::MAX }
    }

    /// A support set that is found quickly. It is minimal unless the budget ends.
    pub fn greedy(&mut self, budget: &Budget) -> Vec<usize> {
        let (mut choice, every) = (self.nothing(), (0..self.rows.width).collect_vec());
        while !self.is_met(&mut choice) {
            let mut met = vec![0; every.len()];
            choice
                .open
                .iter()
                .flat_map(|&at| self.demands[at].members())
                .for_each(|feature| met[feature] += 1);
            let best = every
                .iter()
                .filter(|&&feature| met[feature] > 0)
                .min_by_key(|&&feature| Reverse(met[feature]));
            let Some(&best) = best.filter(|_| !budget.is_spent()) else { return every };
            choice = self.with(&choice, best);
        }
        let mut features = choice.features;
        for at in (0..features.len()).rev().take_while(|_| !budget.is_spent()) {
            if self.can_spare(&features, at) {
                features.remove(at);
            }
        }
        features.sort_unstable();
        features
    }

    /// A support set of at most this size.
    pub fn within(&mut self, size: usize, budget: &Budget) -> Result<Option<Vec<usize>>, Stopped> {
        let mut found = None;
        self.search(self.nothing(), size, budget, &mut |_, features| {
            found = Some(features.iter().copied().sorted_unstable().collect());
            true
        })?;
        Ok(found)
    }

    /// Shows each minimal support set of at most this size to `visit`, until that returns true.
    pub fn each_minimal(
        &mut self,
        size: usize,
        budget: &Budget,
        mut visit: impl FnMut(Vec<usize>) -> bool,
    ) -> Result<(), Stopped> {
        let mut if_minimal = |supports: &Self, features: &[usize]| {
            !(0..features.len()).any(|at| supports.can_spare(features, at))
                && visit(features.iter().copied().sorted_unstable().collect())
        };
        self.search(self.nothing(), size, budget, &mut if_minimal).map(drop)
    }

    /// From now on, a search stops once it has looked at so many demands.
    pub(super) fn limit_effort(&mut self, effort: usize) {
        self.effort = effort;
    }

    fn search(
        &mut self,
        mut choice: Choice,
        size: usize,
        budget: &Budget,
        visit: Visit,
    ) -> Result<bool, Stopped> {
        budget.check()?;
        self.effort = self.effort.checked_sub(choice.open.len() + 1).ok_or(Stopped)?;
        if self.is_met(&mut choice) {
            return Ok(visit(self, &choice.features));
        }
        let ways = |at: &usize| self.demands[*at].and(&choice.allowed);
        choice.open.sort_by_cached_key(|at| ways(at).len());
        let (mut used, mut needed) = (Bits::none(self.rows.width), choice.features.len());
        for ways in choice.open.iter().map(ways) {
            if used.and(&ways).is_empty() {
                used.add_common(&ways, &ways);
                needed += 1;
                if needed > size {
                    return Ok(false);
                }
            }
        }
        let meets =
            |feature: &usize| choice.open.iter().filter(|&&at| self.demands[at].contains(*feature)).count();
        for feature in ways(&choice.open[0]).members().sorted_by_cached_key(|feature| Reverse(meets(feature)))
        {
            self.catch_up(&mut choice);
            choice.allowed.0[feature / 64] &= !(1 << (feature % 64));
            if self.search(self.with(&choice, feature), size, budget, visit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn nothing(&self) -> Choice {
        let allowed = Bits::of(&vec![(); self.rows.width], |()| true);
        Choice { features: Vec::new(), allowed, open: Vec::new(), seen: 0 }
    }

    fn with(&self, choice: &Choice, feature: usize) -> Choice {
        Choice {
            features: [&choice.features[..], &[feature]].concat(),
            allowed: choice.allowed.clone(),
            open: choice.open.iter().copied().filter(|&at| !self.demands[at].contains(feature)).collect(),
            seen: choice.seen,
        }
    }

    fn catch_up(&self, choice: &mut Choice) {
        let is_open =
            |at: &usize| !choice.features.iter().any(|&feature| self.demands[*at].contains(feature));
        choice.open.extend((choice.seen..self.demands.len()).filter(is_open));
        choice.seen = self.demands.len();
    }

    /// Whether a choice is a support set. If it is not, it has open demands afterwards.
    fn is_met(&mut self, choice: &mut Choice) -> bool {
        self.catch_up(choice);
        if choice.open.is_empty() {
            self.effort = self.effort.saturating_sub(self.cells.len() * choice.features.len());
            self.learn(&self.confused(&choice.features));
            self.catch_up(choice);
        }
        choice.open.is_empty()
    }

    fn can_spare(&self, features: &[usize], at: usize) -> bool {
        self.confused(&[&features[..at], &features[at + 1..]].concat()).is_empty()
    }

    /// The impure groups of cells that agree on these features.
    fn confused(&self, features: &[usize]) -> Vec<Vec<usize>> {
        let is_impure = |group: &&[usize]| self.accepted.common(group).is_none();
        let mut groups = [&self.cells[..]].into_iter().filter(is_impure).map(<[_]>::to_vec).collect_vec();
        for &feature in features {
            let level = |cell: &usize| self.rows.of(*cell)[feature];
            groups.iter_mut().for_each(|group| group.sort_by_key(level));
            let parts = groups.iter().flat_map(|group| group.chunk_by(|a, b| level(a) == level(b)));
            groups = parts.filter(is_impure).map(<[_]>::to_vec).collect();
        }
        groups
    }

    fn learn(&mut self, groups: &[Vec<usize>]) {
        let most = if self.demands.is_empty() { FIRST_LESSON } else { LESSON };
        let mut new = Vec::new();
        for group in groups.iter().take(most) {
            let affordable = LESSON_CODES / (group.len() * self.rows.width + 1);
            let anchors = (most.min(affordable) / groups.len()).max(1);
            for &anchor in group.iter().step_by(group.len().div_ceil(anchors)) {
                new.push(Bits::of(&contested(&self.rows, &self.accepted, group, anchor), |&differs| differs));
            }
        }
        new.sort_by_cached_key(|demand| (demand.len(), demand.0.clone()));
        self.demands.extend(new.into_iter().dedup());
    }
}
