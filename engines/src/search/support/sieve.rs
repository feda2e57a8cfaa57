//! Finds the supports of one size whose floor is within the limit.
//!
//! A support is taken in the catalog's order. Its last predicate is a lane of one batch, so 31
//! supports are weighed at once. For the others the sieve first chooses only the features, and groups
//! the cells by their levels. It then fixes the predicates from the last feature back to the first,
//! merging groups as it goes. Floors only rise with merging, so a lane that exceeds the limit on the way
//! is dropped for all the predicates of the features not yet fixed.
//!
//! A predicate that sets few cells apart is skipped. Sending those cells the way of the rest makes a cheaper
//! model, whose loss is bounded already and is higher by at most the predicate's *stake*.

use std::borrow::Cow;
use std::ops::Range;

use paretree_model::{Class, Cost, PredicateId, Stopped};

use super::family::{Batch, Catalog, Family, Step};
use super::finding::Finding;
use super::lanes::{self, Mask, Source, Split, TOTAL};
use super::layer::Layer;
use super::margins::Margins;
use super::rounds::{Runner, Score};
use super::table::Table;
use crate::search::space::{Block, Lane};

/// The supports of one size that end in one batch and start in one family.
pub(super) struct Task<'a> {
    batch: &'a Batch,
    first: Range<usize>,
    /// The predicates of a support that are not in a lane.
    prefix: usize,
}

/// Tasks that together cover each support of this size once.
pub(super) fn tasks<'a>(catalog: &'a Catalog, size: usize) -> Vec<Task<'a>> {
    let mut tasks = Vec::new();
    for batch in &catalog.batches {
        let prefix = size - usize::from(!batch.steps.is_empty());
        let fits = |family: &&Family| family.steps.start + size <= batch.steps.end;
        let firsts = if prefix == 0 { 1 } else { catalog.families.iter().take_while(fits).count() };
        tasks.extend((0..firsts).map(|first| Task { batch, first: first..first + 1, prefix }));
    }
    tasks
}

/// The sums for the groups of a layer, while the next feature's predicates are swept.
#[derive(Default)]
struct Sums<L> {
    whole: Vec<Block<L>>,
    side: Vec<Block<L>>,
    both: Vec<Block<L>>,
}

/// What is left of a sweep's candidates.
#[derive(Clone, Copy)]
struct Open {
    lanes: Mask,
    /// The predicate to fix must come before this position of the catalog.
    before: usize,
    /// The sums for each group: one for each channel and each side of the predicates already fixed.
    width: usize,
}

/// Takes a support that passed, and a way to get its table.
type Found<'a> = &'a dyn Fn(&[PredicateId], &dyn Fn() -> Table, &mut Runner) -> Result<(), Stopped>;

pub(super) struct Sieve<'a, 'r, L> {
    catalog: &'a Catalog<'a>,
    margins: &'a Margins,
    task: &'a Task<'a>,
    masks: Cow<'a, [Mask]>,
    runner: &'a mut Runner<'r>,
    found: Found<'a>,
    /// Layer `n` groups by the first `n` features.
    layers: Vec<Layer>,
    sums: Vec<Sums<L>>,
    /// The predicate that is fixed for each feature.
    swept: Vec<&'a Step>,
    /// The cost and stake of the predicate in each lane, and the highest cost with the lowest stake.
    lanes: Vec<(Cost, Score)>,
    worst_lane: (Cost, Score),
    cheapest: Cost,
    /// A bound on the loss of a model of this round once one of its predicates is gone.
    cheaper_loss: Score,
}

impl<'a, 'r, L: Lane> Sieve<'a, 'r, L> {
    pub fn new(
        (catalog, margins): (&'a Catalog, &'a Margins),
        task: &'a Task,
        runner: &'a mut Runner<'r>,
        found: Found<'a>,
    ) -> Self {
        let mut layers: Vec<_> = (0..=task.prefix).map(|_| Layer::default()).collect();
        layers[0] = Layer::whole(catalog.problem.cells.len());
        let steps = catalog.steps[task.batch.steps.clone()].iter();
        let lanes: Vec<_> =
            steps.map(|step| (catalog.problem.predicate(step.predicate).cost, step.stake)).collect();
        let cheapest = catalog.families.iter().map(|family| family.cost).min().unwrap_or(0);
        let (problem, limits) = (catalog.problem, &catalog.problem.limits);
        let is_cheaper_and_allowed =
            !problem.counts_rules() && (limits.class != Class::Tree || limits.min_leaf <= 1);
        Self {
            cheaper_loss: if is_cheaper_and_allowed { runner.round.cheaper_bound(cheapest) } else { 0 },
            catalog,
            margins,
            task,
            masks: catalog.masks(task.batch),
            runner,
            found,
            layers,
            sums: (0..=task.prefix).map(|_| Sums::default()).collect(),
            swept: vec![&catalog.steps[0]; task.prefix],
            worst_lane: lanes
                .iter()
                .fold((0, Score::MAX), |worst, lane| (lane.0.max(worst.0), lane.1.min(worst.1))),
            lanes,
            cheapest,
        }
    }

    pub fn run(mut self) -> Result<(), Stopped> {
        let spare = *self.runner.round.test_costs().end();
        if self.open_lanes(spare) == 0 { Ok(()) } else { self.choose(0, self.task.first.clone(), 0, spare) }
    }

    /// Chooses feature number `depth`, whose predicate is at position `from` of the catalog or later.
    fn choose(
        &mut self,
        depth: usize,
        families: Range<usize>,
        from: usize,
        spare: Cost,
    ) -> Result<(), Stopped> {
        let (catalog, batch) = (self.catalog, &self.task.batch.steps);
        if depth == self.task.prefix {
            self.sum_cells(depth)?;
            let whole = std::mem::take(&mut self.sums[depth].whole);
            let (passing, _) = self.weigh((&whole, &whole), self.open_lanes(spare));
            return self.report(depth, (&whole, &whole), passing);
        }
        let later = self.task.prefix - depth - usize::from(batch.is_empty());
        let mut summed = false;
        for index in families {
            let family = &catalog.families[index];
            let at = from.max(family.steps.start);
            if at + later >= batch.end || self.runner.limit() < 0 {
                break;
            }
            let is_too_dear = family.cost + later as Cost * self.cheapest > spare;
            if at >= family.steps.end || is_too_dear || family.stake < self.least_stake() {
                continue;
            }
            self.layers[depth + 1].family = index;
            if depth + 1 < self.task.prefix || family.wide {
                let (before, after) = self.layers.split_at_mut(depth + 1);
                after[0].split(&before[depth], family);
                self.runner.spend(2 * family.cells.len())?;
                self.choose(depth + 1, index..catalog.families.len(), at + 1, spare - family.cost)?;
                continue;
            }
            if !std::mem::replace(&mut summed, true) {
                self.sum_cells(depth)?;
            }
            let lanes = self.open_lanes(spare - family.cost);
            self.sweep(depth, Open { lanes, before: batch.end - 1, width: self.margins.channels }, None)?;
        }
        Ok(())
    }

    /// Fixes the predicate of feature number `depth`. `parts` holds the sums of the next layer's groups;
    /// for the last feature the cells themselves are added instead.
    fn sweep(&mut self, depth: usize, open: Open, parts: Option<&[Block<L>]>) -> Result<(), Stopped> {
        let catalog = self.catalog;
        let family = &catalog.families[self.layers[depth + 1].family];
        let mut sums = std::mem::take(&mut self.sums[depth]);
        let Sums { whole, side, both } = &mut sums;
        if let Some(parts) = parts {
            reset(whole, self.layers[depth].len() * open.width);
            lanes::add_parts(whole, parts, &self.layers[depth + 1].parents, open.width);
        }
        // How much the best lane must still gain. A step cannot add more than its spread.
        let mut lacking = 0;
        for at in family.steps.start..family.steps.end.min(open.before) {
            let step = &catalog.steps[at];
            if step.stake < self.least_stake() && !family.ordered {
                break;
            }
            if step.fresh {
                reset(side, whole.len());
            }
            if let Some(parts) = parts {
                let Layer { parents, starts, .. } = &self.layers[depth + 1];
                let groups = starts[step.levels.start]..starts[step.levels.end];
                lanes::add_parts(side, &parts[groups.start * open.width..], &parents[groups], open.width);
            } else {
                lanes::add_cells(side, self.source(depth), family.cells_in(&step.levels));
                self.runner.spend(family.cells_in(&step.levels).len() * 2)?;
            }
            lacking = if step.fresh { 0 } else { lacking - step.spread };
            if lacking > 0 || step.stake < self.least_stake() {
                continue;
            }
            self.runner.spend(4 * whole.len())?;
            let after = Mask::MAX << (at + 1).saturating_sub(self.task.batch.steps.start);
            let lanes;
            (lanes, lacking) = self.weigh((side, whole), open.lanes & after);
            if lanes == 0 {
                continue;
            }
            self.swept[depth] = step;
            if depth == 0 || catalog.families[self.layers[depth].family].plain {
                self.report(depth, (side, whole), lanes)?;
            } else {
                lanes::split(both, side, whole, open.width);
                self.sweep(depth - 1, Open { lanes, before: at, width: 2 * open.width }, Some(both))?;
            }
        }
        self.sums[depth] = sums;
        Ok(())
    }

    /// Hands on the supports of these lanes. The first `depth` features are plain.
    fn report(&mut self, depth: usize, sums: Split<L>, lanes: Mask) -> Result<(), Stopped> {
        let Catalog { steps, families, problem, .. } = self.catalog;
        let plain = self.layers[1..=depth].iter().map(|layer| &steps[families[layer.family].steps.start]);
        let (members, swept) = (&self.layers[depth].members, &self.swept[depth..]);
        let mut support: Vec<_> = plain.chain(swept.iter().copied()).map(|step| step.predicate).collect();
        for lane in each(lanes) {
            support.extend(steps[self.task.batch.steps.clone()].get(lane).map(|step| step.predicate));
            let finding = Finding { margins: self.margins, support: &support, members, swept, sums, lane };
            (self.found)(&support, &|| finding.table(problem), self.runner)?;
            support.truncate(self.task.prefix);
        }
        Ok(())
    }

    fn sum_cells(&mut self, depth: usize) -> Result<(), Stopped> {
        let mut whole = std::mem::take(&mut self.sums[depth].whole);
        let (cells, channels) = (&self.catalog.families[0].cells, self.margins.channels);
        reset(&mut whole, self.layers[depth].len() * channels);
        lanes::add_cells(&mut whole, self.source(depth), cells);
        self.sums[depth].whole = whole;
        self.runner.spend(2 * cells.len())
    }

    fn source(&self, depth: usize) -> Source<'_> {
        let groups = &self.layers[depth].groups;
        Source { terms: &self.margins.terms, masks: &self.masks, groups }
    }

    /// Those of `lanes` whose floor is within the limit, and the gain that the best of them lacks for that.
    #[inline]
    fn weigh(&self, sums: Split<L>, lanes: Mask) -> (Mask, Score) {
        let (margins, mut gains) = (self.margins, Block::default());
        let needed = margins.needed(self.runner.limit());
        let best = lanes::gains(&mut gains, sums, margins.channels, lanes);
        if best < needed {
            return (0, needed - best);
        }
        (each(lanes).filter(|&lane| gains.0[lane].to_i64() >= needed).map(|lane| 1 << lane).sum(), 0)
    }

    /// A predicate with a lower stake is in no model within the limit.
    #[inline]
    fn least_stake(&self) -> Score {
        self.cheaper_loss - self.runner.limit()
    }

    /// The lanes that cost at most `spare` and have enough at stake. In the empty batch, the total stands for
    /// the prefix alone.
    fn open_lanes(&self, spare: Cost) -> Mask {
        if self.lanes.is_empty() {
            return 1 << TOTAL;
        }
        let least_stake = self.least_stake();
        if spare >= self.worst_lane.0 && least_stake <= self.worst_lane.1 {
            return (1 << self.lanes.len()) - 1;
        }
        let is_open = self.lanes.iter().map(|&(cost, stake)| cost <= spare && stake >= least_stake);
        is_open.rev().fold(0, |mask, is_open| mask << 1 | Mask::from(is_open))
    }
}

fn reset<L: Lane>(sums: &mut Vec<Block<L>>, len: usize) {
    sums.clear();
    sums.resize(len, Block::default());
}

fn each(lanes: Mask) -> impl Iterator<Item = usize> {
    (0..=TOTAL).filter(move |lane| lanes >> lane & 1 == 1)
}
