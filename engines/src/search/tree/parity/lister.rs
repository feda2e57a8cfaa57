//! Lists the trees below a ceiling on priced errors, keeping the best for each balance.

use std::sync::Mutex;

use paretree_model::{Label, Stopped, lock};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::Search;
use super::super::cache::Path;
use super::super::measure::accuracy::Margin;
use super::super::node::Worker;
use super::super::stairs::{Join, OPEN, Stairs};
use super::super::subtree::Price;
use super::super::survey::Survey;
use super::Groups;
use super::fair::{Fair, Kept};
use super::priced::Priced;
use super::sums::{Histogram, Ledger, Side, Split, Sums, Sweep};
use super::variants::{Halves, Sketch, Variant, drop_dominated, fits, join, model, product};
use crate::search::space::CellSet;

/// The most splits of the root whose variants are held at once. Threads share them.
const ROOT_SPLITS: usize = 16;

pub(super) struct Lister<'a> {
    search: &'a Search<'a, Margin<i64>>,
    ledger: Ledger<'a>,
    /// With more variants in one list than this, the search stops short of a proof.
    capacity: usize,
    /// The exact bounds for sides of the root, which hold for every band.
    root_sides: Mutex<FxHashMap<Path, Stairs>>,
}

/// A set of cells with the depth that is left. Where only a stump can follow, the histogram is enough.
struct Place {
    path: Path,
    cells: CellSet,
    histogram: Histogram,
    depth: u32,
}

/// What the splits of one place share.
struct Fork<'p> {
    place: &'p Place,
    /// The depth that a side can use below the ceiling.
    depth: u32,
    survey: Option<Survey<Margin<i64>>>,
}

impl<'a> Lister<'a> {
    pub(super) fn new(search: &'a Search<'a, Margin<i64>>, groups: &Groups, memory_limit: usize) -> Self {
        let (ledger, capacity) = (Ledger::new(search.questions, groups), (memory_limit / 8192).max(1 << 16));
        Self { search, ledger, capacity, root_sides: Mutex::default() }
    }

    /// Offers every wanted fair tree below the ceiling, which falls as they are found.
    pub(super) fn list_fair<K: Kept>(
        &self,
        fair: &mut Fair<K>,
        priced: &Priced,
        ceiling: &dyn Fn(&Fair<K>) -> Stairs,
    ) -> Result<(), Stopped> {
        let search = self.search;
        let cells = CellSet::from_fn(search.questions.problem.cells.len(), |_| true);
        let histogram = self.ledger.histogram(cells.iter());
        let root = Place { path: Path::default(), cells, histogram, depth: search.grading.max_depth };
        let unprice = priced.unprice();
        self.each_split(&mut Worker::new(search), &root, ceiling(fair), &mut |[heads, mut tails], below| {
            tails.sort_by_key(|tail| tail.balance);
            for head in &heads {
                search.budget.check()?;
                let (first, limit) =
                    (tails.partition_point(|tail| head.balance + tail.balance < -fair.limit), fair.limit);
                for tail in tails[first..].iter().take_while(|tail| head.balance + tail.balance <= limit) {
                    let (price, loss, balance) =
                        (head.price + tail.price, head.loss + tail.loss, head.balance + tail.balance);
                    if loss < below.at(price.grade)
                        && fits(search, price, 0)
                        && fair.wants(price.cost, unprice(loss, balance), balance)
                    {
                        fair.offer(model(&join(head, tail).sketch));
                        *below = ceiling(fair);
                    }
                }
            }
            Ok(())
        })
    }

    /// The leaves below the ceiling, for cells with these sums.
    fn leaves(&self, sums: Sums, ceiling: &Stairs) -> Vec<Variant> {
        let min_leaf = self.search.questions.problem.limits.min_leaf as i64;
        let leaf = |label: u32| Variant {
            price: Price::default(),
            loss: sums.losses[label as usize],
            balance: sums.balance * i64::from(label),
            sketch: Sketch::Leaf(Label(label)),
        };
        let is_allowed =
            |leaf: &Variant| leaf.loss < ceiling.at(0) && (sums.samples == 0 || sums.samples >= min_leaf);
        [leaf(0), leaf(1)].into_iter().filter(is_allowed).collect()
    }

    /// Adds the variants that have a test.
    fn list(
        &self,
        worker: &mut Worker<'a, Margin<i64>>,
        place: &Place,
        ceiling: Stairs,
        variants: &mut Vec<Variant>,
    ) -> Result<(), Stopped> {
        let mut tidy_length = 1024;
        self.each_split(worker, place, ceiling, &mut |halves, ceiling| {
            variants.extend(product(self.search, halves, (ceiling, place.path.len()), self.capacity)?);
            if variants.len() > 2 * tidy_length {
                tidy_length = drop_dominated(variants).max(1024);
            }
            if variants.len() > self.capacity { Err(Stopped) } else { Ok(()) }
        })
    }

    /// Shows `visit` the variants of each split that could get below the ceiling, in a fixed order.
    fn each_split(
        &self,
        worker: &mut Worker<'a, Margin<i64>>,
        place: &Place,
        mut ceiling: Stairs,
        visit: &mut dyn FnMut(Halves, &mut Stairs) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let search = self.search;
        let Some(depth) = search.grading.depth_within(ceiling.reach(), place.depth).checked_sub(1) else {
            return Ok(());
        };
        search.budget.check()?;
        let bench = worker.bench.as_mut().filter(|_| depth == 1);
        let survey = bench.map(|bench| Survey::new(search, Some(bench), &place.cells, search.budget));
        let fork = Fork { place, depth, survey: survey.transpose()? };
        let new_sweep = || Sweep::new(&self.ledger, &place.cells, &place.histogram);
        let splits = self.ledger.splits(&place.histogram);
        let has_room =
            search.tables.as_ref().is_none_or(|tables| tables.threads >= rayon::current_num_threads());
        if place.path.len() == 0 && depth > 1 && has_room {
            // A ceiling that is out of date only lets more variants through, which `visit` then passes over.
            for splits in splits.chunks(ROOT_SPLITS) {
                let halves =
                    |split| self.halves((&mut Worker::new(search), &mut new_sweep()), &fork, split, &ceiling);
                let all: Vec<_> = splits.par_iter().with_max_len(1).map(halves).collect::<Result<_, _>>()?;
                all.into_iter().flatten().try_for_each(|halves| visit(halves, &mut ceiling))?;
            }
            return Ok(());
        }
        let sweep = &mut new_sweep();
        for split in &splits {
            if let Some(halves) = self.halves((worker, sweep), &fork, split, &ceiling)? {
                visit(halves, &mut ceiling)?;
            }
        }
        Ok(())
    }

    /// The variants of a split, unless the bounds of its sides rule it out.
    fn halves(
        &self,
        (worker, sweep): (&mut Worker<'a, Margin<i64>>, &mut Sweep),
        fork: &Fork,
        split: &Split,
        ceiling: &Stairs,
    ) -> Result<Option<Halves>, Stopped> {
        let (search, place) = (self.search, fork.place);
        let price = search.grading.price(search.questions.problem.predicate(split.predicate).cost, 1);
        let least = |side: &Side| side.sums.losses[0].min(side.sums.losses[1]);
        if fork.depth == 0 && split.sides.iter().map(least).sum::<i64>() >= ceiling.at(price.grade) {
            return Ok(None);
        }
        let last = search.grading.highest(place.depth - 1);
        let mut bounds = SmallVec::<[Stairs; 2]>::new();
        for side in &split.sides {
            bounds.push(match &fork.survey {
                _ if fork.depth == 0 => Stairs::flat(least(side)),
                Some(survey) => survey.side(search, (side.question, side.holds), 1).bound(),
                None => self.bound(
                    worker,
                    place,
                    side,
                    ceiling.room(price.grade, &Stairs::flat(0), last, Join::Sum),
                )?,
            });
        }
        let others = |own: usize| {
            let others = bounds.iter().enumerate().filter(|(index, _)| *index != own);
            others.fold(Stairs::flat(0), |sum, (_, bound)| sum.joined(bound, Join::Sum))
        };
        if !ceiling.admits(price.grade, [&bounds[0], &others(0)], Join::Sum) {
            return Ok(None);
        }
        let test = Variant { price, loss: 0, balance: 0, sketch: Sketch::Test(split.predicate) };
        let mut halves = [vec![test], Vec::new()];
        for (index, side) in split.sides.iter().enumerate() {
            if index > 0 {
                halves[0] =
                    product(search, std::mem::take(&mut halves), (ceiling, place.path.len()), self.capacity)?;
                drop_dominated(&mut halves[0]);
            }
            let room = ceiling.room(price.grade, &others(index), last, Join::Sum);
            halves[1] = self.leaves(side.sums, &room);
            if fork.depth > 0 && room.reach() > 0 {
                let cells = (fork.depth > 1).then(|| search.side(&place.cells, side.question, side.holds));
                let below = Place {
                    path: place.path.then(side.question, side.holds),
                    cells: cells.unwrap_or_default(),
                    histogram: sweep.histogram(side),
                    depth: if fork.depth > 1 { place.depth - 1 } else { 1 },
                };
                self.list(worker, &below, room, &mut halves[1])?;
            }
            drop_dominated(&mut halves[1]);
        }
        Ok(Some(halves))
    }

    /// A lower bound for the trees on one side of a split, which is exact below `room`.
    fn bound(
        &self,
        worker: &mut Worker<'a, Margin<i64>>,
        place: &Place,
        side: &Side,
        room: Stairs,
    ) -> Result<Stairs, Stopped> {
        let path = place.path.then(side.question, side.holds);
        // Up to depth 2, tables give all the trees for the price of one.
        let is_kept = path.len() == 1 && place.depth <= 3 && worker.bench.is_some();
        if is_kept && let Some(known) = lock(&self.root_sides).get(&path) {
            return Ok(known.clone());
        }
        let (cells, room) = (
            self.search.side(&place.cells, side.question, side.holds),
            if is_kept { Stairs::flat(OPEN) } else { room },
        );
        let bound = worker.solve(path.clone(), cells, place.depth - 1, room)?.bound();
        if is_kept {
            lock(&self.root_sides).insert(path, bound.clone());
        }
        Ok(bound)
    }
}
