//! The root: deepens one level at a time, spreads its splits over threads, and talks to the board.
//!
//! A tree with k tests is at most k deep, so each finished depth proves the cheap end of the front.
//! It also gives the next depth its ceiling, at a small fraction of that depth's work.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use paretree_model::{Cost, Loss, Part, Point, Stopped, lock};
use rayon::prelude::*;

use super::Search;
use super::build::Builder;
use super::cache::Path;
use super::greedy;
use super::interval::Interval;
use super::margins::Weight;
use super::measure::Measure;
use super::node::{Node, Worker};
use super::stairs::{OPEN, Stairs};
use super::subtree::Rank;
use crate::Board;
use crate::search::space::CellSet;

/// Models are built for the board no more often than this while the search goes on.
const PUBLISH_EVERY: Duration = Duration::from_millis(50);

pub(super) fn deepen<M: Measure>(search: &Search<M>, board: &Board, starts_greedily: bool) {
    let root = Root {
        search,
        board,
        workers: (0..=rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
        publisher: Mutex::new((Builder::new(search), Instant::now() + PUBLISH_EVERY)),
    };
    let weights = search.measure.weights();
    let cells = CellSet::from_fn(weights.cells(), |cell| Weight::of(weights, cell).presence > 0);
    if starts_greedily && let Ok(node) = greedy::grow(search, cells.clone()) {
        root.publish(&node, &mut lock(&root.publisher).0, false);
    }
    let depth = search.grading.max_depth;
    if let Ok((mut node, done)) =
        root.with_worker(|worker| worker.open(Path::default(), cells, depth, root.ceiling()))
    {
        let is_finished = root.deepen(&mut node, done).is_ok();
        root.publish(&node, &mut lock(&root.publisher).0, is_finished);
    }
}

struct Root<'a, M: Measure> {
    search: &'a Search<'a, M>,
    board: &'a Board<'a>,
    /// One for each thread of the pool, and one for a caller outside it.
    workers: Vec<Mutex<Option<Worker<'a, M>>>>,
    /// The builder, and when it is next due.
    publisher: Mutex<(Builder<'a, M>, Instant)>,
}

impl<'a, M: Measure> Root<'a, M> {
    fn deepen(&self, node: &mut Node<M>, mut done: u32) -> Result<(), Stopped> {
        let (grading, closed_form) = (&self.search.grading, done);
        loop {
            node.depth = grading.max_depth;
            lock(&node.progress).ceiling = self.ceiling();
            if node.useful_depth(self.search) <= done {
                self.prove(node, grading.max_cost);
                return Ok(());
            }
            self.prove(node, grading.least_cost_beyond(done) - 1);
            // A part knows the best trees of its share only, which bound nothing.
            if done > 0 && (self.board.part() == Part::WHOLE || done == closed_form) {
                node.shallower.raise(&node.solved().bound().up_to(grading.highest(done)), 0);
            }
            done += 1;
            node.depth = done;
            let intervals = Mutex::new(Interval::all(self.search, node, Rank::from(done) << 32).into_iter());
            let next = || lock(&intervals).next();
            let work = |_| std::iter::from_fn(next).try_for_each(|interval| self.visit(node, interval));
            (0..rayon::current_num_threads()).into_par_iter().try_for_each(work)?;
            node.shallower = Stairs::flat(0);
            lock(&node.progress).references.clear();
            self.search.cache.clear();
        }
    }

    fn visit(&self, node: &Node<M>, mut interval: Interval) -> Result<(), Stopped> {
        let share = self.board.part().run(self.search.questions.len());
        loop {
            lock(&node.progress).ceiling = self.ceiling();
            let rest = match interval.pass_over(self.search, node, &share) {
                Some(rest) => rest,
                None => self.with_worker(|worker| worker.visit(node, interval))?,
            };
            self.publish_if_due(node);
            interval = match rest {
                [None, None] => return Ok(()),
                [Some(only), None] | [None, Some(only)] => only,
                [Some(below), Some(above)] => {
                    let (below, above) = rayon::join(|| self.visit(node, below), || self.visit(node, above));
                    return below.and(above);
                }
            };
        }
    }

    fn with_worker<T>(&self, work: impl FnOnce(&mut Worker<'a, M>) -> T) -> T {
        let last = self.workers.len() - 1;
        let mut worker =
            lock(&self.workers[rayon::current_thread_index().map_or(last, |index| index.min(last))]);
        work(worker.get_or_insert_with(|| Worker::new(self.search)))
    }

    /// Trees that tie with the board's are admitted: the board's may come from a race.
    fn ceiling(&self) -> Stairs {
        let grading = &self.search.grading;
        let excess = |loss: Loss| {
            (i128::from(loss) - i128::from(self.search.measure.floor())).clamp(-1, (OPEN - 1).into()) as i64
        };
        let mut cheaper = OPEN;
        let mut ceiling = Stairs::from_fn(grading.highest(grading.max_depth), |grade| {
            let cost = grading.least_costs()[grade as usize];
            let tie = excess(self.board.to_match(cost)) + 1;
            let ceiling = tie.min(cheaper);
            cheaper = excess(self.board.to_beat(cost));
            ceiling.max(0)
        });
        ceiling.lower(grading.highest(grading.max_depth) + 1, 0);
        ceiling
    }

    /// Records that every tree up to this cost has been considered.
    fn prove(&self, node: &Node<M>, max_cost: Cost) {
        let (trees, front) = (node.solved().trees, self.board.front());
        let ends = trees.iter().filter_map(|tree| tree.price.cost.checked_sub(1));
        for cost in ends.filter(|&cost| cost < max_cost).chain(front.step_ends(max_cost)) {
            let own = trees.iter().filter(|tree| tree.price.cost <= cost).map(|tree| self.loss(tree.loss));
            self.board.prove(cost, own.fold(self.board.to_beat(cost), Loss::min));
        }
    }

    fn publish_if_due(&self, node: &Node<M>) {
        if let Ok(mut publisher) = self.publisher.try_lock()
            && let start = Instant::now()
            && start >= publisher.1
        {
            self.publish(node, &mut publisher.0, false);
            publisher.1 = Instant::now() + PUBLISH_EVERY.max(20 * start.elapsed());
        }
    }

    /// Puts the trees that beat the board's on it, and at the end also those that tie.
    fn publish(&self, node: &Node<M>, builder: &mut Builder<M>, is_final: bool) {
        let best = lock(&node.progress).best.clone();
        for (tree, rank) in best.into_ranked() {
            let (cost, loss) = (tree.price.cost, self.loss(tree.loss));
            if cost > 0 && (loss < self.board.to_beat(cost) || is_final && loss == self.board.to_match(cost))
            {
                let point = Point { cost, loss, model: builder.model(&tree.plan, &node.cells) };
                self.board.settle_ranked(point, [tree.price.grade.into(), rank]);
            }
        }
    }

    fn loss(&self, excess: i64) -> Loss {
        self.search.measure.floor() + excess as Loss
    }
}
