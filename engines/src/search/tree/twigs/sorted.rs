//! The best stumps under a block of root questions, by one pass over each feature in sorted order.
//!
//! Each lane keeps running sums of the cells for which its root question holds, so a pass serves
//! [`LANES`] roots at the price of one.

use paretree_model::{Budget, FeatureKind, Problem, Stopped};

use super::super::gains::Sides;
use super::super::margins::{Members, reset};
use super::super::measure::Measure;
use crate::search::space::{Block, LANES, Lane, kernel, one_block_at_a_time};

/// One statistic of one cell, in its place in a feature's order.
#[derive(Clone, Copy, Default)]
struct Step<S> {
    /// Its position among the members' terms.
    term: u32,
    /// Whether the cells so far are one side of a stump worth trying.
    ends_side: bool,
    value: S,
}

/// The terms of a set in the order of each feature.
pub(super) struct Sorted<'a, M: Measure> {
    measure: &'a M,
    members: &'a Members<M::Stat>,
    problem: &'a Problem,
    /// By feature, then rising level.
    steps: Vec<Step<M::Stat>>,
    /// For each term, its level of the root's feature and its channel.
    roots: Vec<(M::Stat, u32)>,
    root: Option<usize>,
    is_ordered: bool,
}

impl<'a, M: Measure> Sorted<'a, M> {
    pub(super) fn new(
        measure: &'a M,
        problem: &'a Problem,
        members: &'a Members<M::Stat>,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let terms = &members.terms;
        let mut steps = vec![Step::default(); terms.len() * problem.features().len()];
        let mut ends = Vec::new();
        for (feature, steps) in problem.features().iter().zip(steps.chunks_exact_mut(terms.len().max(1))) {
            budget.check()?;
            reset::<u32>(&mut ends, feature.levels as usize + 1);
            terms.iter().for_each(|term| ends[feature.codes[term.cell as usize] as usize + 1] += 1);
            let mut total = 0;
            for end in &mut ends {
                total += *end;
                *end = total;
            }
            for (index, term) in (0..).zip(terms) {
                let end = &mut ends[feature.codes[term.cell as usize] as usize];
                steps[*end as usize] = Step { term: index, ends_side: false, value: term.value };
                *end += 1;
            }
            for &end in ends.iter().filter(|&&end| end > 0) {
                steps[end as usize - 1].ends_side = true;
            }
            if M::CUTS_BETWEEN_LABELS && feature.kind == FeatureKind::Ordered {
                join_pure_levels(steps, |step| terms[step.term as usize].channel);
            }
        }
        Ok(Self { measure, members, problem, steps, roots: Vec::new(), root: None, is_ordered: false })
    }

    /// Makes the root questions those of this feature.
    pub(super) fn set_root(&mut self, feature: usize) {
        if self.root.replace(feature) == Some(feature) {
            return;
        }
        let feature = &self.problem.features()[feature];
        let level = |cell: u32| M::Stat::from_i64(feature.codes[cell as usize].into());
        self.roots.clear();
        self.roots.extend(self.members.terms.iter().map(|term| (level(term.cell), term.channel)));
        self.is_ordered = feature.kind == FeatureKind::Ordered;
    }

    /// For the root questions that test these levels, the gain of the best leaf or stump on each side.
    pub(super) fn stumps(
        &self,
        levels: Block<M::Stat>,
        budget: &Budget,
    ) -> Result<[Block<M::Gain>; 2], Stopped> {
        scan(self, levels, budget)
    }
}

/// Drops the cuts between two levels whose terms are all in one channel.
fn join_pure_levels<S>(steps: &mut [Step<S>], channel: impl Fn(&Step<S>) -> u32) {
    let (mut start, mut previous) = (0, None);
    for end in 0..steps.len() {
        if steps[end].ends_side {
            let only = Some(channel(&steps[end]))
                .filter(|&last| steps[start..end].iter().all(|step| channel(step) == last));
            if only.is_some() && only == previous {
                steps[start - 1].ends_side = false;
            }
            (start, previous) = (end + 1, only);
        }
    }
}

kernel! {
    fn scan<M: Measure>(sorted: &Sorted<M>, levels: Block<M::Stat>, budget: &Budget) -> Result<[Block<M::Gain>; 2], Stopped> {
        let channels = sorted.measure.channels();
        // With one channel, arrays let the sums stay in registers.
        match (channels, sorted.is_ordered) {
            (1, true) => {
                let sums = (&mut [Block::default(); 3][..], &mut [M::Stat::default()][..]);
                scan_with(sorted, sums, budget, #[inline(always)] |code, value| select(levels, value, |level| code >= level))
            }
            (_, is_ordered) => {
                let sums = (&mut vec![Block::default(); 3 * channels][..], &mut vec![M::Stat::default(); channels][..]);
                scan_with(sorted, sums, budget, #[inline(always)] |code, value| {
                    if is_ordered { select(levels, value, |level| code >= level) } else { select(levels, value, |level| code == level) }
                })
            }
        }
    }
}

#[inline(always)]
fn select<S: Lane>(levels: Block<S>, value: S, holds: impl Fn(S) -> bool) -> Block<S> {
    levels.map(
        #[inline(always)]
        |level| if holds(level) { value } else { S::default() },
    )
}

/// `spread` gives a cell's value in the lanes whose root question holds at its level.
#[inline(always)]
fn scan_with<M: Measure>(
    sorted: &Sorted<M>,
    (blocks, child): (&mut [Block<M::Stat>], &mut [M::Stat]),
    budget: &Budget,
    spread: impl Fn(M::Stat, M::Stat) -> Block<M::Stat>,
) -> Result<[Block<M::Gain>; 2], Stopped> {
    let Sorted { measure, members, .. } = *sorted;
    let (roots, channels) = (&sorted.roots[..], measure.channels());
    let (failing, blocks) = blocks.split_at_mut(channels);
    let (holding, both) = blocks.split_at_mut(channels);
    let place = |channel: u32| if channels == 1 { 0 } else { channel as usize };
    for (term, &(code, channel)) in members.terms.iter().zip(roots) {
        one_block_at_a_time();
        holding[place(channel)] = holding[place(channel)].plus(spread(code, term.value));
    }
    for channel in 0..channels {
        one_block_at_a_time();
        failing[channel] = Block::splat(members.totals[channel]).minus(holding[channel]);
    }
    let sides = Sides { measure, failing, holding };
    let mut best = sides.leaves();
    for (feature, steps) in
        sorted.problem.features().iter().zip(sorted.steps.chunks_exact(roots.len().max(1)))
    {
        if steps.len() > 64 * LANES {
            budget.check()?;
        }
        let is_nested = feature.kind == FeatureKind::Ordered;
        for side in steps.split_inclusive(|step| !is_nested && step.ends_side) {
            both.fill(Block::default());
            child.fill(M::Stat::default());
            for step in side {
                one_block_at_a_time();
                let (code, channel) = roots[step.term as usize];
                let channel = place(channel);
                both[channel] = both[channel].plus(spread(code, step.value));
                child[channel] = child[channel].plus(step.value);
                if step.ends_side {
                    sides.try_stump(&mut best, both, child);
                }
            }
        }
    }
    Ok(best)
}
