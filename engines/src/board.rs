//! The front that engines share, with the region of it that is wanted.

use std::collections::BTreeMap;
use std::sync::Mutex;

use paretree_model::{Cost, Front, Loss, Part, PartFront, Point, Problem, TieRank, lock};

/// A front that many threads may improve.
pub struct Board<'a> {
    /// What is being solved.
    pub problem: &'a Problem,
    front: Mutex<Front>,
    max_loss: Option<Loss>,
    watch: &'a (dyn Fn(&Front) + Sync),
    /// Whether debug builds score each point again.
    is_checked: bool,
    /// Engines search only this part's share.
    part: Part,
    share: Mutex<Share>,
}

/// What holds for a part's share alone, and so must stay off the front.
#[derive(Default)]
struct Share {
    bounds: BTreeMap<Cost, Loss>,
    ranks: BTreeMap<(Cost, Loss), TieRank>,
}

impl<'a> Board<'a> {
    /// Models whose loss exceeds `max_loss` are not wanted. `watch` sees the front after each change.
    pub fn new(problem: &'a Problem, max_loss: Option<Loss>, watch: &'a (dyn Fn(&Front) + Sync)) -> Self {
        Self { is_checked: true, ..Self::from_front(problem, Front::new(problem), max_loss, watch) }
    }

    /// A board for a measure whose costs or losses are not those that the problem gives its models.
    pub(crate) fn from_front(
        problem: &'a Problem,
        front: Front,
        max_loss: Option<Loss>,
        watch: &'a (dyn Fn(&Front) + Sync),
    ) -> Self {
        Self {
            problem,
            front: Mutex::new(front),
            max_loss,
            watch,
            is_checked: false,
            part: Part::WHOLE,
            share: Mutex::default(),
        }
    }

    /// This board for one part of the search, with what is known of the whole.
    pub(crate) fn for_part(self, part: Part, known: &Front) -> Self {
        lock(&self.front).absorb(known);
        Self { part, ..self }
    }

    /// The part whose share is to be searched.
    pub(crate) fn part(&self) -> Part {
        self.part
    }

    /// What this part has found.
    pub(crate) fn part_front(&self) -> PartFront {
        let (front, share) = (self.front(), lock(&self.share));
        let share_bounds = share.bounds.clone().into_iter().collect();
        PartFront { part: self.part, front, share_bounds, ranks: share.ranks.clone().into_iter().collect() }
    }

    /// The front as it is now.
    pub fn front(&self) -> Front {
        lock(&self.front).clone()
    }

    /// A model of this cost is of interest only if its loss is below this.
    pub fn to_beat(&self, cost: Cost) -> Loss {
        self.capped(lock(&self.front).best(cost).loss)
    }

    /// The highest loss that a point of this cost on the final front can have. An engine that settles
    /// its own models searches up to and including it.
    pub fn to_match(&self, cost: Cost) -> Loss {
        lock(&self.front).best(cost).loss.min(self.max_loss.unwrap_or(Loss::MAX))
    }

    /// No model of at most this cost has a lower loss.
    pub fn lower_bound(&self, cost: Cost) -> Loss {
        lock(&self.front).lower_bound(cost)
    }

    /// Whether no wanted point can be missing.
    pub fn is_complete(&self) -> bool {
        let front = lock(&self.front);
        front.steps().all(|cost| front.lower_bound(cost) >= self.capped(front.best(cost).loss))
    }

    /// See [`Front::offer`].
    pub fn offer(&self, point: Point) -> bool {
        debug_assert!(self.is_true(&point), "{point:?}");
        self.change(|front| front.offer(point))
    }

    /// See [`Front::settle`].
    pub fn settle(&self, point: Point) {
        debug_assert!(self.is_true(&point), "{point:?}");
        self.change(|front| front.settle(point));
    }

    /// Settles a point, with the rank by which a merge of parts breaks ties.
    pub(crate) fn settle_ranked(&self, point: Point, rank: TieRank) {
        lock(&self.share).ranks.insert((point.cost, point.loss), rank);
        self.settle(point);
    }

    /// See [`Front::prove`]. A part's proofs are kept apart, so [`Self::lower_bound`] holds for all models.
    pub fn prove(&self, cost: Cost, loss: Loss) {
        if self.part == Part::WHOLE {
            self.change(|front| front.prove(cost, loss));
        } else {
            lock(&self.share).bounds.entry(cost).and_modify(|old| *old = loss.max(*old)).or_insert(loss);
        }
    }

    fn is_true(&self, point: &Point) -> bool {
        !self.is_checked
            || self.problem.allows(&point.model) && self.problem.score(point.model.clone()) == *point
    }

    fn capped(&self, loss: Loss) -> Loss {
        self.max_loss.map_or(loss, |max_loss| loss.min(max_loss.saturating_add(1)))
    }

    fn change<T>(&self, change: impl FnOnce(&mut Front) -> T) -> T {
        let mut front = lock(&self.front);
        let result = change(&mut front);
        (self.watch)(&front);
        result
    }
}
