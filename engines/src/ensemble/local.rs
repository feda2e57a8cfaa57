//! The anytime search for ensembles. It proves nothing.
//!
//! It starts from the front of single models, which it goes on solving until that is complete. A **walk**
//! takes some ensemble and solves again for one seat after another. Each solve gives the seat's whole front,
//! and so an ensemble at many costs. The walk goes on with the one that is best at a price for each unit of
//! cost, which moves tests from the members that need them least to those that need them most.

use std::time::{Duration, Instant};

use itertools::Itertools;
use paretree_model::{Budget, Cost, Front, Label, Limits, Model, Point, Problem, Stopped};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::seat::Seat;
use super::tidy::tidy;
use crate::anytime::LocalSearch;
use crate::explore::Anytime;
use crate::{Board, Engine, Options, explore, search};

/// The first attempt at the front of single models. Each is twice as long as the one before.
const FIRST_ATTEMPT: Duration = Duration::from_millis(20);
/// The least time that a seat is searched for after its greedy models.
const SHORTEST_SOLVE: Duration = Duration::from_micros(500);
/// Members of up to this size are sought by the exact search.
const EXACT_SIZE: u32 = 3;
/// A seat is solved on a sample of about this many cells at most.
const MOST_CELLS: usize = 20_000;
/// A walk adds labels to those of its ensemble until it has this many.
const MOST_LABELS: usize = 16;
/// Larger ensembles are proven only on tiny problems.
const PROVABLE_SIZE: u32 = 5;
const SEAT_MEMORY: usize = 1 << 25;

pub(crate) struct EnsembleSearch<'a> {
    problem: &'a Problem,
    options: Options,
    dice: ChaCha8Rng,
    /// The best models met, which may have useless tests, and the bounds heard of.
    best: Front,
    /// The best models that are fit to report.
    tidy: Front,
    singles: Front,
    /// The length of the next attempt at single models, and the time walked since the last.
    attempt: Duration,
    walked: Duration,
    walk: Option<Walk>,
}

struct Walk {
    members: Vec<Model>,
    ranking: Vec<Label>,
    /// The highest cost of the whole and of one member.
    target: Cost,
    largest: Cost,
    /// What a unit of cost must save in loss.
    price: f64,
    /// The least loss plus price so far, and the steps since.
    record: f64,
    stale: usize,
    /// The steps still to take on half of the cells, to leave the old valley.
    shaken: usize,
    next_seat: usize,
}

impl<'a> EnsembleSearch<'a> {
    /// Puts greedy single models on a board that has only the constant.
    pub fn new(board: &Board<'a>, options: &Options, budget: &Budget) -> Self {
        let singles = super::singles(board.problem);
        let own = Board::new(&singles, None, &|_| ());
        if let Ok(mut greedy) = LocalSearch::new(&own, options, budget) {
            greedy.fill(&own, budget);
        }
        let mut search = Self {
            problem: board.problem,
            options: Options {
                engine: Engine::Auto,
                max_loss: None,
                memory_limit: options.memory_limit / 4,
                ..*options
            },
            dice: ChaCha8Rng::seed_from_u64(options.seed),
            best: board.front(),
            tidy: board.front(),
            singles: own.front(),
            attempt: FIRST_ATTEMPT,
            walked: 2 * FIRST_ATTEMPT,
            walk: None,
        };
        search.adopt_singles();
        search.publish(board, budget);
        search
    }

    /// They are tidy already.
    fn adopt_singles(&mut self) {
        for point in self.singles.points() {
            self.best.offer(point.clone());
            self.tidy.offer(point.clone());
        }
    }

    fn solve_singles(&mut self, budget: &Budget) {
        self.options.seed = self.dice.random();
        let found =
            explore(&super::singles(self.problem), &self.options, &budget.within(self.attempt), &|_| ());
        found.iter().for_each(|found| self.singles.absorb(found));
        self.adopt_singles();
        (self.attempt, self.walked) = (2 * self.attempt, Duration::ZERO);
    }

    fn start_walk(&mut self) -> Walk {
        let Self { problem, dice, best, .. } = self;
        let dearest = problem.dearest_test();
        let highest = best.max_cost().min(best.best(Cost::MAX).cost + 4 * dearest);
        let mut draw = || if dice.random_ratio(1, 3) { highest } else { dice.random_range(0..=highest) };
        let target = (0..16).map(|_| draw()).find(|&cost| best.gap(cost) > 0).unwrap_or(highest);
        let start = match dice.random_range(0..6) {
            0 => self.singles.best(dice.random_range(0..=target / 2)),
            1 => best.best(dice.random_range(0..=target)),
            2 => best.best(target + dice.random_range(0..=2 * dearest)),
            _ => best.best(target),
        };
        let mut members = start.model.members().to_vec();
        if members.len() > 1 && dice.random_ratio(1, 3) {
            members.remove(dice.random_range(0..members.len()));
        }
        let mut others = (0..problem.cells.labels()).map(Label::new).collect_vec();
        others.shuffle(dice);
        let mut ranking =
            start.model.ties().iter().chain(start.model.labels()).copied().unique().collect_vec();
        others.retain(|label| !ranking.contains(label));
        ranking.extend(others.into_iter().take(MOST_LABELS.saturating_sub(ranking.len()).max(1)));
        let span = (target / 3).max(dearest);
        let slope =
            (best.best(target.saturating_sub(span)).loss - best.best(target).loss) as f64 / span as f64;
        let shares = dice.random_range(1..=Cost::from(problem.limits.ensemble));
        Walk {
            members,
            ranking,
            target,
            largest: target.div_ceil(shares).max(dearest),
            price: (slope + 0.1) * 1.5 * dice.random::<f64>().powi(2),
            record: f64::INFINITY,
            stale: 0,
            shaken: dice.random_range(0..4),
            next_seat: dice.random_range(0..problem.limits.ensemble as usize),
        }
    }

    /// Solves again for the walk's next seat, which may be an empty one.
    fn step(&mut self, walk: &mut Walk, budget: &Budget) -> Result<(), Stopped> {
        let problem = self.problem;
        let seats = (walk.members.len() + 1).min(problem.limits.ensemble as usize);
        let at = walk.next_seat % seats;
        let (mut others, mut ranking) = (walk.members.clone(), walk.ranking.clone());
        let old = (at < others.len()).then(|| others.remove(at));
        (walk.next_seat, walk.stale) = (at + 1, walk.stale + 1);
        if old.is_none() || self.dice.random_ratio(1, 6) {
            let first = self.dice.random_range(0..ranking.len());
            ranking[..=first].rotate_right(1);
        }
        let paid: Cost = others.iter().map(|member| problem.cost(member)).sum();
        let own = old.as_ref().map_or(0, |member| problem.cost(member));
        let limits = Limits {
            max_size: problem.limits.max_size - others.iter().map(Model::size).sum::<u32>(),
            max_cost: Some((problem.max_cost() - paid).min(walk.largest.max(own + 1))),
            ensemble: 1,
            ..problem.limits.clone()
        };
        let is_shaken = walk.shaken > 0;
        walk.shaken = walk.shaken.saturating_sub(1);
        let seat = Seat::new(problem, &others, &ranking, budget)?;
        let mut next: Option<(f64, Model)> = None;
        for member in self.candidates(&seat, limits, old.as_ref(), is_shaken, budget)? {
            let member = member.map(|id| id, |rank| ranking[rank.index()]);
            let (cost, loss) = (paid + problem.cost(&member), seat.loss(&member, budget)?);
            if loss <= self.best.best(cost).loss {
                let model = Model::vote([&others[..], std::slice::from_ref(&member)].concat(), &ranking);
                // An equal model replaces the old one, so that later walks do not all start alike.
                self.best.settle(Point { cost, loss, model });
            }
            let value = loss as f64 + walk.price * cost as f64;
            if cost <= walk.target.max(paid) && next.as_ref().is_none_or(|next| value < next.0) {
                next = Some((value, member));
            }
        }
        // A new member, or a new order of ties, must earn its place.
        let is_due = old.is_some() && ranking == walk.ranking;
        if let Some((value, member)) = next.filter(|next| is_due || is_shaken || next.0 <= walk.record) {
            if value < walk.record || is_shaken {
                (walk.record, walk.stale) = (value, 0);
            }
            others.insert(at, member);
            (walk.members, walk.ranking) = (others, ranking);
        }
        Ok(())
    }

    /// Good members for a seat at each cost, with its own labels.
    fn candidates(
        &mut self,
        seat: &Seat,
        mut limits: Limits,
        old: Option<&Model>,
        is_shaken: bool,
        budget: &Budget,
    ) -> Result<Vec<Model>, Stopped> {
        let start = Instant::now();
        if let Some(cost) = limits.max_cost.filter(|_| !self.problem.counts_rules()) {
            limits.max_size = Cost::from(limits.max_size).min(cost / self.problem.cheapest_test()) as u32;
        }
        let share = (MOST_CELLS as f64 / seat.cells() as f64).min(1.0) * if is_shaken { 0.5 } else { 1.0 };
        let keeps_all = share >= 1.0 || limits.min_leaf > 1;
        let own = seat.problem(limits, || keeps_all || self.dice.random_bool(share), budget)?;
        let board = Board::new(&own, None, &|_| ());
        let old = old.map(|old| seat.ranked(old)).filter(|old| !is_shaken && own.allows(old));
        if !own.cells.is_empty() && own.max_size() > 0 {
            let options = Options { seed: self.dice.random(), memory_limit: SEAT_MEMORY, ..self.options };
            let mut local = LocalSearch::new(&board, &options, budget)?;
            local.fill(&board, budget);
            old.iter().for_each(|old| _ = board.offer(own.score(old.clone())));
            let length = start.elapsed().max(SHORTEST_SOLVE);
            if own.max_size() <= EXACT_SIZE && self.dice.random_bool(0.5) {
                _ = search::solve(&board, &options, &budget.within(4 * length));
            } else {
                local.learn(&board.front(), budget);
                local.take_turn(length, budget);
                local.publish(&board, budget);
            }
        }
        Ok(board.front().points().iter().map(|point| point.model.clone()).chain(old).collect())
    }
}

impl Anytime for EnsembleSearch<'_> {
    fn take_turn(&mut self, known: &Front, length: Duration, budget: &Budget) {
        self.best.absorb(known);
        if !self.singles.is_complete() && self.walked >= 2 * self.attempt {
            return self.solve_singles(budget);
        }
        let start = Instant::now();
        while start.elapsed() < length {
            let walk = self.walk.take().filter(|walk| walk.stale <= walk.members.len() + 1);
            let mut walk = walk.unwrap_or_else(|| self.start_walk());
            if self.step(&mut walk, budget).is_err() {
                break;
            }
            self.walk = Some(walk);
        }
        self.walked += start.elapsed();
    }

    fn is_main_hope(&self) -> bool {
        self.problem.max_size() > PROVABLE_SIZE
    }

    fn publish(&mut self, board: &Board, budget: &Budget) -> bool {
        for point in self.best.points().to_vec().into_iter().rev() {
            if point.loss < self.tidy.best(point.cost).loss {
                let Ok(point) = self.tidied(point, budget) else { break };
                self.best.settle(point.clone());
                self.tidy.offer(point);
            }
        }
        let new = self.tidy.points().iter().filter(|point| point.loss < board.to_beat(point.cost));
        new.filter(|&point| board.offer(point.clone())).count() > 0
    }

    fn published(&self) -> &Front {
        &self.tidy
    }

    fn tidied(&self, point: Point, budget: &Budget) -> Result<Point, Stopped> {
        tidy(self.problem, point, budget)
    }
}
