//! Whether any model of a given size and depth is at the floor.
//!
//! The question is put for an excerpt. A no holds for the whole. A model is tried on all cells, and if it
//! fails, some of the cells that it gets wrong join the excerpt.

use paretree_model::{Budget, Class, Limits, Model, Problem, Stopped};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::accepted::Task;
use super::excerpt::{Excerpt, oddities};
use super::subsets::{self, Misfit, Subsets, subsets};
use super::{Room, witness};
use crate::{Board, Engine, Options, Unsupported, maxsat, search};

/// The cells of the first excerpt. Single diagrams and lists take fewer, as the sieve pays for every test.
const FIRST_CELLS: usize = 48;
const FIRST_SIEVE_CELLS: usize = 20;
/// From this size on, a tree is ruled out sooner on many cells than on barely enough. It then gets at least
/// so many for each node, up to a limit.
const LARGE_TREE: u32 = 8;
const CELLS_PER_NODE: usize = 24;
const AMPLE_CELLS: usize = 1024;
/// For lists the sieve is the quicker, unless the features are more than so many and cells differ in
/// less than one of so many.
const SIEVE_FEATURES: usize = 128;
const SPARSITY: usize = 16;
/// The sieve is far quicker for ensembles, but lists all those of a size first, which it can do up to here.
const SIEVE_ENSEMBLE: u32 = 6;
/// From so many predicates on, even its longest listing is quicker than the other methods.
const LONG_LISTING: usize = 16;

/// Why a question has no answer.
pub(super) enum Halt {
    Stopped,
    Unsupported(Unsupported),
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Subsets,
    Witness,
    /// The search for whole fronts, which picks a support first.
    Sieve,
    MaxSat,
}

impl Method {
    /// The choice never rests on timing, because the methods break ties differently.
    fn choose(excerpt: &Problem, class: Class, size: u32, engine: Engine) -> Self {
        let (is_single, features) = (excerpt.limits.ensemble == 1, excerpt.features());
        let is_sparse = || {
            let neighbours = features.iter().flat_map(|feature| feature.codes.windows(2));
            let differences = neighbours.filter(|pair| pair[0] != pair[1]).count();
            features.len() > SIEVE_FEATURES && differences * SPARSITY < features.len() * excerpt.cells.len()
        };
        match class {
            _ if engine == Engine::MaxSat => Self::MaxSat,
            Class::Tree if is_single && excerpt.cells.len() <= subsets::MOST_CELLS => Self::Subsets,
            Class::List if is_single && engine == Engine::Auto && !is_sparse() => Self::Sieve,
            Class::Diagram if engine == Engine::Auto => Self::Sieve,
            _ if !is_single && size <= SIEVE_ENSEMBLE && engine == Engine::Auto => Self::Sieve,
            _ => Self::Witness,
        }
    }
}

pub(super) struct Decider<'a> {
    task: &'a Task<'a>,
    options: &'a Options,
    /// The task's cells with those of the excerpt first, and then by oddity and by chance.
    order: Vec<usize>,
    taken: usize,
    excerpt: Option<Excerpt>,
    subsets: Option<Box<dyn Subsets>>,
    misfits: Vec<Misfit>,
    /// The least size that the sieve has declined, which can take it seconds.
    declined: u32,
}

impl<'a> Decider<'a> {
    pub fn new(task: &'a Task, options: &'a Options) -> Self {
        let mut order = task.cells.clone();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(options.seed));
        let oddities = oddities(task.problem);
        order.sort_by_key(|&cell| oddities[cell]);
        let Limits { class, ensemble, .. } = task.problem.limits;
        let is_for_sieve = matches!(class, Class::Diagram | Class::List) && ensemble == 1;
        let taken = order.len().min(if is_for_sieve { FIRST_SIEVE_CELLS } else { FIRST_CELLS });
        Self {
            task,
            options,
            order,
            taken,
            excerpt: None,
            subsets: None,
            misfits: Vec::new(),
            declined: u32::MAX,
        }
    }

    /// The number of features that split the latest excerpt.
    pub fn features(&self) -> usize {
        self.excerpt.as_ref().map_or(0, |excerpt| excerpt.problem.features().len())
    }

    /// A model of this class.
    pub fn find(&mut self, class: Class, room: Room, budget: &Budget) -> Result<Option<Model>, Halt> {
        let (problem, ample) = (self.task.problem, CELLS_PER_NODE.saturating_mul(room.size as usize));
        // Where thresholds are many, each further cell brings more of them.
        let has_few_tests = problem.predicates().len() <= 8 * problem.features().len();
        let is_large_tree = class == Class::Tree && problem.limits.ensemble == 1 && room.size >= LARGE_TREE;
        if is_large_tree && has_few_tests && self.options.engine != Engine::MaxSat && self.taken < ample {
            self.take(AMPLE_CELLS.min(2 * ample));
        }
        self.misfits.clear();
        loop {
            let Some(model) = self.find_for_excerpt(class, room, budget)? else { return Ok(None) };
            let accepted = &self.task.accepted;
            let is_wrong =
                |&cell: &usize| !accepted.accepts(cell, *model.decide(|id| problem.branch(id, cell)));
            let rest = self.order[self.taken..].par_iter().with_min_len(1 << 13);
            let mut wrong: Vec<_> = rest.positions(is_wrong).collect();
            if wrong.is_empty() {
                return Ok(Some(model));
            }
            wrong.truncate(self.taken / 4);
            for (new, old) in wrong.iter().enumerate() {
                self.order.swap(self.taken + new, self.taken + old);
            }
            self.take(self.taken + wrong.len());
        }
    }

    fn take(&mut self, cells: usize) {
        if cells.min(self.order.len()) > self.taken {
            (self.taken, self.excerpt, self.subsets) = (cells.min(self.order.len()), None, None);
        }
    }

    fn find_for_excerpt(&mut self, class: Class, room: Room, budget: &Budget) -> Result<Option<Model>, Halt> {
        let excerpt = match &mut self.excerpt {
            Some(excerpt) => excerpt,
            none => none.insert(Excerpt::new(self.task, &self.order[..self.taken], budget)?),
        };
        let problem = &excerpt.problem;
        let options = self.options;
        let by_witness = || witness::find(problem, class, room, budget);
        let by_maxsat = || on_board(problem, class, room, |board| maxsat::solve(board, options, budget));
        let model = match Method::choose(problem, class, room.size, options.engine) {
            Method::Subsets => {
                let search = self.subsets.get_or_insert_with(|| subsets(problem, options.memory_limit));
                search.tree(room, &mut self.misfits, budget)?.map(|tree| Model::Tree(tree.graph()))
            }
            Method::Witness => by_witness()?,
            Method::MaxSat => by_maxsat()?,
            Method::Sieve => {
                let is_patient = problem.limits.ensemble > 1 && problem.predicates().len() >= LONG_LISTING;
                let engine = if is_patient { Engine::Search } else { options.engine };
                let solve =
                    |board: &Board| search::solve(board, &Options { engine, ..options.clone() }, budget);
                match (room.size < self.declined).then(|| on_board(problem, class, room, solve)) {
                    None | Some(Err(Halt::Unsupported(_))) => {
                        self.declined = self.declined.min(room.size);
                        if class == Class::Diagram { by_maxsat()? } else { by_witness()? }
                    }
                    Some(answer) => answer?,
                }
            }
        };
        Ok(model.map(|model| model.map(|id| excerpt.origin(id), |&label| label)))
    }
}

/// Asks an engine for a front of which only the loss 0 is wanted.
fn on_board(
    problem: &Problem,
    class: Class,
    room: Room,
    solve: impl FnOnce(&Board) -> Result<(), Unsupported>,
) -> Result<Option<Model>, Halt> {
    let (mut problem, max_depth) = (problem.clone(), (!room.is_depth_free()).then_some(room.depth));
    problem.limits = Limits { class, max_size: room.size, max_depth, ..problem.limits };
    let board = Board::new(&problem, Some(0), &|_| ());
    solve(&board).map_err(Halt::Unsupported)?;
    if !board.is_complete() {
        return Err(Halt::Stopped);
    }
    Ok(board.front().points().last().filter(|point| point.loss == 0).map(|point| point.model.clone()))
}
