//! Finds the best test for some cells, with one pass over each feature.

use std::hash::BuildHasher;

use paretree_model::{Budget, Feature, FeatureKind, PredicateId, Problem, Stopped};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// So many codes are worth a thread, and a look at the clock.
const CODES_PER_JOB: usize = 1 << 16;
/// Chance raises a score by up to this share.
const NOISE: f64 = 0.35;

/// Cells, each of one of a few kinds.
pub(super) struct Group<'a> {
    pub cells: &'a [usize],
    pub kinds: Vec<u32>,
    /// The number of cells of each kind.
    pub totals: Vec<u32>,
}

pub(super) struct Scanner<'a> {
    problem: &'a Problem,
    /// The first predicate of each feature.
    firsts: Vec<u32>,
}

impl<'a> Scanner<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let counts = problem.features().iter().map(|feature| feature.tested_levels().len() as u32);
        Self {
            problem,
            firsts: counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect(),
        }
    }

    /// Of the tests that split the group, the one with the highest `score`, which sees the cells of each
    /// kind on branch 1 and is not negative. With `chance`, a test that is nearly as good may win.
    pub fn best(
        &self,
        group: &Group,
        score: impl Fn(&[u32]) -> f64 + Sync,
        chance: Option<u64>,
        budget: &Budget,
    ) -> Result<Option<PredicateId>, Stopped> {
        let per_job = CODES_PER_JOB / group.cells.len() + 1;
        let job = |(job, features): (usize, &[Feature])| {
            budget.check()?;
            let (mut best, mut scratch) = (None, Scratch::default());
            for (feature, first) in features.iter().zip(&self.firsts[job * per_job..]) {
                scratch.sweep(feature, group, |offset, inside| {
                    let id = PredicateId(first + offset);
                    let luck = chance.map_or(0, |chance| FxBuildHasher.hash_one((chance, id)) % 1024);
                    best = better(best, Some((score(inside) * (1.0 + NOISE * luck as f64 / 1024.0), id)));
                });
            }
            Ok(best)
        };
        let features = self.problem.features();
        let best = if features.len() <= 2 * per_job {
            features
                .chunks(per_job)
                .enumerate()
                .map(job)
                .try_fold(None, |best, found| Ok(better(best, found?)))
        } else {
            features.par_chunks(per_job).enumerate().map(job).try_reduce(|| None, |a, b| Ok(better(a, b)))
        };
        Ok(best?.map(|best| best.1))
    }
}

type Scored = Option<(f64, PredicateId)>;

fn better(first: Scored, second: Scored) -> Scored {
    if first.is_none_or(|first| second.is_some_and(|second| second.0 > first.0)) { second } else { first }
}

#[derive(Default)]
struct Scratch {
    /// A level, a kind and a number of cells, by falling level.
    runs: Vec<(u32, u32, u32)>,
    counts: Vec<u32>,
    keys: Vec<u64>,
}

impl Scratch {
    /// Shows each test that splits the group: its place among the feature's, and what takes branch 1.
    fn sweep(&mut self, feature: &Feature, group: &Group, mut visit: impl FnMut(u32, &[u32])) {
        self.count(feature, group);
        let inside = &mut self.counts;
        inside.clear();
        inside.resize(group.totals.len(), 0);
        let mut levels = self.runs.chunk_by(|a, b| a.0 == b.0).peekable();
        while let Some(own) = levels.next() {
            own.iter().for_each(|&(_, kind, count)| inside[kind as usize] += count);
            if feature.kind == FeatureKind::Categorical {
                if own.len() < self.runs.len() {
                    visit(own[0].0, inside);
                }
                inside.fill(0);
            } else if let Some(lower) = levels.peek() {
                visit((own[0].0 + lower[0].0 - 1) / 2, inside);
            }
        }
    }

    fn count(&mut self, feature: &Feature, group: &Group) {
        let (kinds, codes) = (group.totals.len(), &feature.codes[..]);
        let members = group.cells.iter().zip(&group.kinds).map(|(&cell, &kind)| (codes[cell], kind));
        self.runs.clear();
        if feature.levels == 2 && kinds == 2 {
            let (high, both) =
                members.fold((0, 0), |(high, both), (code, kind)| (high + code, both + (code & kind)));
            let low = [group.totals[0] - (high - both), group.totals[1] - both];
            let runs = [(1, 0, high - both), (1, 1, both), (0, 0, low[0]), (0, 1, low[1])];
            self.runs.extend(runs.into_iter().filter(|run| run.2 > 0));
        } else if feature.levels as usize * kinds <= 8 * group.cells.len() {
            self.counts.clear();
            self.counts.resize(feature.levels as usize * kinds, 0);
            members.for_each(|(code, kind)| self.counts[code as usize * kinds + kind as usize] += 1);
            let filled = self.counts.iter().enumerate().rev().filter(|slot| *slot.1 > 0);
            self.runs.extend(filled.map(|(at, &count)| ((at / kinds) as u32, (at % kinds) as u32, count)));
        } else {
            self.keys.clear();
            self.keys.extend(members.map(|(code, kind)| u64::from(code) << 32 | u64::from(kind)));
            self.keys.sort_unstable();
            self.runs.extend(self.keys.iter().rev().map(|&key| ((key >> 32) as u32, key as u32, 1)));
        }
    }
}
