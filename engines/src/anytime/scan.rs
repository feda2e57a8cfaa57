//! The one question that every move asks: how does each predicate divide these groups of votes?
//!
//! Each feature gets a histogram of the groups over its levels, and one sweep over it scores all the
//! feature's predicates. The histogram of a feature with few levels comes from bit counts, that of
//! one with many from the groups' members, which are sorted if they are far fewer than the levels.

use paretree_model::{Budget, Feature, FeatureKind, Loss, PredicateId, Stopped};

use super::bits::Bits;
use super::context::Context;
use super::votes::Votes;
use crate::search::space::kernel;

/// Bit counts beat a walk over the members up to this many levels.
const FEW_LEVELS: u32 = 16;
/// A multi-way predicate is left to the exact engines if the sets of its branches need more bits.
const MOST_BITS: usize = 1 << 30;

/// A problem with more votes is large, and a hasty scan of it reads about [`SAMPLE`] of each group.
pub(super) const LARGE: usize = 1 << 16;
const SAMPLE: usize = 1 << 12;

/// A feature's best predicate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub predicate: PredicateId,
    pub score: f64,
}

/// The weight of the heaviest group in a branch.
#[inline]
pub(super) fn heaviest(branch: &[f64]) -> f64 {
    branch.iter().fold(0.0, |most, &weight| if weight > most { weight } else { most })
}

/// The features, laid out for scanning.
pub(super) struct Scanner {
    /// For each feature, its first predicate and, if it has few levels, the column of its level 1.
    features: Vec<(u32, Option<usize>)>,
    columns: usize,
    /// For each word of a set, that word of each column: the votes at one level of one feature.
    table: Vec<u64>,
}

/// A vote of one group.
#[derive(Clone, Copy)]
struct Member {
    cell: u32,
    group: u32,
    weight: f64,
}

impl Scanner {
    pub fn new(votes: &Votes, budget: &Budget) -> Result<Self, Stopped> {
        let (mut features, mut predicates, mut columns) = (Vec::new(), 0, 0);
        for feature in votes.problem.features() {
            let narrow = feature.levels <= FEW_LEVELS;
            features.push((predicates, narrow.then_some(columns)));
            predicates += feature.tested_levels().len() as u32;
            columns += if narrow { feature.levels as usize - 1 } else { 0 };
        }
        let mut table = vec![0; columns * votes.all.0.len()];
        for (feature, &(_, column)) in votes.problem.features().iter().zip(&features) {
            let Some(column) = column else { continue };
            budget.check()?;
            for (chunk, words) in votes.row.chunks(64).zip(table.chunks_mut(columns)) {
                let codes = chunk.iter().map(|vote| feature.codes[vote.cell as usize]);
                if feature.levels == 2 {
                    words[column] = codes.rev().fold(0, |word, code| word << 1 | u64::from(code));
                    continue;
                }
                let mut levels = [0; FEW_LEVELS as usize];
                codes.enumerate().for_each(|(bit, code)| levels[code as usize] |= 1 << bit);
                let above_zero = &levels[1..feature.levels as usize];
                words[column..][..above_zero.len()].copy_from_slice(above_zero);
            }
        }
        Ok(Self { features, columns, table })
    }

    /// The best predicate of each feature that divides the groups, which may overlap. `score` gets the
    /// weight of each group in each branch, branch by branch. A spent budget leaves features out.
    pub fn scan(&self, context: &Context, groups: &[Bits], score: impl Fn(&[f64]) -> f64) -> Vec<Choice> {
        let Context { votes, budget, hasty, .. } = *context;
        let totals: Vec<f64> = groups.iter().map(|group| votes.weigh(group) as f64).collect();
        let counts = self.count(votes, groups);
        let mut histogram =
            Histogram { totals: &totals, levels: Vec::new(), rows: Vec::new(), sides: Vec::new() };
        let mut members = None;
        let mut choices = Vec::with_capacity(self.features.len());
        for (feature, &(first, column)) in votes.problem.features().iter().zip(&self.features) {
            if let Some(column) = column {
                histogram.copy(feature, |group, level| counts[group * self.columns + column + level - 1]);
            } else if feature.kind == FeatureKind::Multiway
                && feature.levels as usize * votes.row.len() > MOST_BITS
            {
                continue;
            } else if budget.is_spent() {
                break;
            } else {
                histogram.gather(feature, members.get_or_insert_with(|| list_members(votes, groups, hasty)));
            }
            // A constant width lets the compiler unroll the usual case.
            let best = match groups.len() {
                2 => histogram.sweep(feature.kind, 2, &score),
                width => histogram.sweep(feature.kind, width, &score),
            };
            choices
                .extend(best.map(|(offset, score)| Choice { predicate: PredicateId(first + offset), score }));
        }
        choices
    }

    /// The weight of each group in each column.
    fn count(&self, votes: &Votes, groups: &[Bits]) -> Vec<Loss> {
        let mut counts = vec![0; groups.len() * self.columns];
        let mut plain = vec![0; self.columns];
        for (group, counts) in groups.iter().zip(counts.chunks_mut(self.columns.max(1))) {
            for (weight, plane) in &votes.planes {
                count_columns(&self.table, &group.0, plane, &mut plain);
                for (count, plain) in counts.iter_mut().zip(&mut plain) {
                    *count += weight * std::mem::take(plain);
                }
            }
        }
        counts
    }
}

kernel! {
    fn count_columns(table: &[u64], group: &[u64], plane: &[u64], counts: &mut [u64]) {
        for ((words, group), plane) in table.chunks_exact(counts.len()).zip(group).zip(plane) {
            let mask = group & plane;
            if mask != 0 {
                for (count, word) in counts.iter_mut().zip(words) {
                    *count += u64::from((word & mask).count_ones());
                }
            }
        }
    }
}

fn list_members(votes: &Votes, groups: &[Bits], hasty: bool) -> Vec<Member> {
    let mut members = Vec::new();
    for (group, set) in (0..).zip(groups) {
        let stride = if hasty && votes.row.len() > LARGE { (set.len() / SAMPLE).max(1) } else { 1 };
        let first = members.len();
        set.members().step_by(stride).map(|position| &votes.row[position]).for_each(|vote| {
            members.push(Member { cell: vote.cell, group, weight: vote.weight as f64 });
        });
        if stride > 1 {
            let sampled: f64 = members[first..].iter().map(|member| member.weight).sum();
            let scale = votes.weigh(set) as f64 / sampled.max(1.0);
            members[first..].iter_mut().for_each(|member| member.weight *= scale);
        }
    }
    members
}

/// The weight of each group at each level of one feature.
struct Histogram<'a> {
    totals: &'a [f64],
    /// The level of each row, or nothing if there is a row for every level.
    levels: Vec<u32>,
    rows: Vec<f64>,
    /// The two branches of the predicate being scored.
    sides: Vec<f64>,
}

impl Histogram<'_> {
    /// From the weight of a group at a level above 0.
    #[inline]
    fn copy(&mut self, feature: &Feature, count: impl Fn(usize, usize) -> Loss) {
        let width = self.totals.len();
        self.levels.clear();
        self.rows.resize(feature.levels as usize * width, 0.0);
        for (group, &total) in self.totals.iter().enumerate() {
            let mut rest = total;
            for level in 1..feature.levels as usize {
                let weight = count(group, level) as f64;
                self.rows[level * width + group] = weight;
                rest -= weight;
            }
            self.rows[group] = rest;
        }
    }

    fn gather(&mut self, feature: &Feature, members: &[Member]) {
        let width = self.totals.len();
        let level = |member: &Member| feature.codes[member.cell as usize];
        self.levels.clear();
        self.rows.clear();
        if feature.kind == FeatureKind::Multiway || feature.levels as usize * width <= 16 * members.len() {
            self.rows.resize(feature.levels as usize * width, 0.0);
            for member in members {
                self.rows[level(member) as usize * width + member.group as usize] += member.weight;
            }
            return;
        }
        let mut sorted: Vec<u64> =
            (0..).zip(members).map(|(index, member)| u64::from(level(member)) << 32 | index).collect();
        sorted.sort_unstable();
        for run in sorted.chunk_by(|first, second| first >> 32 == second >> 32) {
            self.levels.push((run[0] >> 32) as u32);
            let row = self.rows.len();
            self.rows.resize(row + width, 0.0);
            for member in run.iter().map(|&key| &members[key as u32 as usize]) {
                self.rows[row + member.group as usize] += member.weight;
            }
        }
    }

    /// The position of the best predicate among the feature's, and its score.
    #[inline(always)]
    fn sweep(
        &mut self,
        kind: FeatureKind,
        width: usize,
        score: impl Fn(&[f64]) -> f64,
    ) -> Option<(u32, f64)> {
        let level = |index: usize| self.levels.get(index).copied().unwrap_or(index as u32);
        let rows = self.rows.chunks_exact(width).enumerate();
        let mut rows = rows.filter(|(_, row)| row.iter().any(|&weight| weight > 0.0));
        if kind == FeatureKind::Multiway {
            return rows.nth(1).map(|_| (0, score(&self.rows)));
        }
        self.sides.resize(2 * width, 0.0);
        let (sides, totals) = (&mut self.sides[..2 * width], &self.totals[..width]);
        let mut best: Option<(u32, f64)> = None;
        let mut consider = |offset: u32, sides: &[f64]| {
            let score = score(sides);
            if best.is_none_or(|best| score > best.1) {
                best = Some((offset, score));
            }
        };
        if kind == FeatureKind::Categorical {
            for (index, row) in rows.filter(|&(_, row)| row != totals) {
                for group in 0..width {
                    (sides[group], sides[width + group]) = (totals[group] - row[group], row[group]);
                }
                consider(level(index), sides);
            }
            return best;
        }
        let (mut below, first) = rows.next()?;
        sides[..width].copy_from_slice(first);
        for (index, row) in rows {
            (0..width).for_each(|group| sides[width + group] = totals[group] - sides[group]);
            // Of the thresholds that divide alike, the middle one.
            consider((level(below) + level(index) - 1) / 2, sides);
            (0..width).for_each(|group| sides[group] += row[group]);
            below = index;
        }
        best
    }
}
