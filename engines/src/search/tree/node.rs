//! The recursion: one subproblem, solved by trying each split.

use std::borrow::Cow;
use std::sync::Mutex;

use paretree_model::{Cost, Stopped, lock};

use super::Search;
use super::cache::Path;
use super::interval::Interval;
use super::measure::Measure;
use super::split::Reference;
use super::stairs::{OPEN, Stairs};
use super::subtree::{Best, Rank, Solved, Subtree};
use super::survey::Survey;
use super::tables::Bench;
use crate::search::space::CellSet;

/// One thread of the search.
pub(super) struct Worker<'a, M: Measure> {
    pub(super) search: &'a Search<'a, M>,
    pub(super) bench: Option<Bench<'a, M>>,
}

/// A subproblem that is being solved. Threads share the one at the root.
pub(super) struct Node<M: Measure> {
    pub(super) path: Path,
    pub(super) cells: CellSet,
    pub(super) depth: u32,
    pub(super) survey: Survey<M>,
    /// A lower bound for these cells with one level less.
    pub(super) shallower: Stairs,
    pub(super) progress: Mutex<Progress>,
}

pub(super) struct Progress {
    /// Trees at or above it are of no use to the parent.
    pub(super) ceiling: Stairs,
    pub(super) best: Best,
    /// Splits whose sides were solved.
    pub(super) references: Vec<Reference>,
}

impl Progress {
    pub(super) fn new(ceiling: Stairs) -> Self {
        Self { ceiling, best: Best::new(), references: Vec::new() }
    }
}

impl<M: Measure> Node<M> {
    /// The ceiling for the trees of a split with this rank.
    pub(super) fn ceiling(&self, search: &Search<M>, rank: Rank) -> Stairs {
        let progress = lock(&self.progress);
        let mut ceiling = progress.ceiling.clone();
        progress.best.tighten(&mut ceiling, rank, &search.grading);
        ceiling
    }

    pub(super) fn offer(&self, search: &Search<M>, mut tree: Subtree, rank: Rank) {
        let grading = &search.grading;
        if tree.price.cost > grading.max_cost || tree.price.size + self.path.len() > grading.max_size {
            return;
        }
        if self.path.len() == 0 {
            // Nothing will be added to a whole tree, so its size no longer matters.
            tree.price.size = 0;
        }
        let mut progress = lock(&self.progress);
        if tree.loss < progress.ceiling.at(tree.price.grade) {
            progress.best.offer(tree, rank);
        }
    }

    /// Whether a two-way split below the root has nothing to offer, where its survey says all there is
    /// to know. Most splits of a problem that is not plain end here, so this avoids building them.
    #[inline]
    pub(super) fn rules_out(&self, search: &Search<M>, (cost, position): (Cost, usize), rank: Rank) -> bool {
        if self.depth != 2 || self.path.len() == 0 || self.survey.counted().is_none() {
            return false;
        }
        let (own, progress) = (search.grading.price(cost, self.survey.weight.presence), lock(&self.progress));
        self.survey.shallow(search, (position, false)).all(|failing| {
            self.survey.shallow(search, (position, true)).all(|holding| {
                let (price, loss) =
                    (own + failing.price + holding.price, M::JOIN.of(failing.loss, holding.loss));
                loss >= progress.ceiling.at(price.grade)
                    || !progress.best.would_keep(&Subtree { price, loss, plan: () }, rank)
            })
        })
    }

    /// The depth of the deepest tree that could still be kept.
    pub(super) fn useful_depth(&self, search: &Search<M>) -> u32 {
        search.grading.depth_within(self.ceiling(search, Rank::MAX).reach(), self.depth)
    }

    /// What has been found, as the answer to the subproblem.
    pub(super) fn solved(&self) -> Solved {
        let progress = lock(&self.progress);
        Solved { trees: progress.best.clone().into_sorted().collect(), covered: progress.ceiling.clone() }
    }
}

impl<'a, M: Measure> Worker<'a, M> {
    pub(super) fn new(search: &'a Search<'a, M>) -> Self {
        Self {
            search,
            bench: search.tables.as_ref().map(|tables| Bench::new(search.measure, tables, search.budget)),
        }
    }

    /// Starts on a subproblem with the trees that have a closed form. Returns their depth too.
    pub(super) fn open(
        &mut self,
        path: Path,
        cells: CellSet,
        depth: u32,
        ceiling: Stairs,
    ) -> Result<(Node<M>, u32), Stopped> {
        let search = self.search;
        let survey = Survey::new(search, self.bench.as_mut(), &cells, search.budget)?;
        let leaf = survey.leaf(search.measure);
        let progress = Mutex::new(Progress::new(ceiling));
        let mut node = Node { path, cells, depth, survey, shallower: Stairs::flat(0), progress };
        leaf.iter().for_each(|leaf| node.offer(search, leaf.clone(), 0));
        if !search.grading.is_plain || node.useful_depth(search) == 0 {
            return Ok((node, 0));
        }
        let mut ceiling = node.ceiling(search, 0);
        ceiling.lower(search.grading.highest(depth.min(2)) + 1, 0);
        let (twigs, covered) = node.survey.twigs(search, &ceiling)?;
        let twigs = twigs.trees(leaf.as_ref().map_or(OPEN, |leaf| leaf.loss), &search.grading);
        let solved = Solved { trees: leaf.into_iter().chain(twigs).collect(), covered };
        for tree in solved.trees.iter().filter(|tree| tree.loss < ceiling.at(tree.price.grade)) {
            node.offer(search, tree.clone(), 0);
        }
        if depth == 3 {
            node.shallower = solved.bound().up_to(3);
        }
        Ok((node, 2))
    }

    /// Every undominated tree below the ceiling, for these cells and this depth.
    pub(super) fn solve(
        &mut self,
        path: Path,
        cells: CellSet,
        depth: u32,
        mut ceiling: Stairs,
    ) -> Result<Solved, Stopped> {
        if self.search.grading.is_plain && self.bench.is_some() {
            // Trees of up to two tests come for free, and make the answer useful to later askers.
            ceiling.raise(&Stairs::open_below(3), 0);
        }
        let (node, done) = self.open(path, cells, depth, ceiling)?;
        let depth = node.useful_depth(self.search);
        if let (3, 2, Some(tables), Some(counted)) = (depth, done, &self.search.tables, node.survey.counted())
        {
            self.boughs(&node, tables, counted)?;
        } else if depth > done {
            let mut later = Vec::new();
            for interval in Interval::all(self.search, &node, 1) {
                later.push(interval);
                while let Some(interval) = later.pop() {
                    later.extend(self.visit(&node, interval)?.into_iter().rev().flatten());
                }
            }
        }
        Ok(node.solved())
    }
}

impl<M: Measure> Search<'_, M> {
    /// The cells of a set on one side of a question.
    pub(super) fn side(&self, cells: &CellSet, question: usize, holds: bool) -> CellSet {
        let holding = match &self.tables {
            Some(tables) => Cow::Borrowed(&tables.layout().sets[question]),
            None => Cow::Owned(self.questions.cells(question)),
        };
        cells.side(&holding, holds)
    }
}
