//! Trees as the search holds them, and sets of undominated ones.

use std::ops::Add;
use std::sync::Arc;

use paretree_model::Cost;
use smallvec::SmallVec;

use super::cache::Answer;
use super::grading::{Grade, Grading};
use super::stairs::Stairs;

/// What a tree takes of each limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Price {
    pub(super) cost: Cost,
    pub(super) grade: Grade,
    pub(super) size: u32,
}

impl Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cost: self.cost + other.cost, grade: self.grade + other.grade, size: self.size + other.size }
    }
}

/// Enough to rebuild a tree from its cells. Labels and last tests are found only then, since few
/// trees ever reach the front.
#[derive(Clone, Debug)]
pub(super) enum Plan {
    Leaf,
    /// The first of the best single tests of this cost.
    Stump(Cost),
    /// A two-way test, with a stump or else a leaf on each branch.
    Twig {
        question: u32,
        stumps: [bool; 2],
    },
    /// The predicate whose first question this is, with a plan for each branch.
    Fork {
        question: u32,
        branches: Arc<Vec<Plan>>,
    },
}

/// A tree, with its loss above the floor of its cells.
#[derive(Clone, Debug)]
pub(super) struct Subtree<P = Plan> {
    pub(super) price: Price,
    pub(super) loss: i64,
    pub(super) plan: P,
}

impl<P> Subtree<P> {
    /// Whether it is at least as good in every way.
    #[inline]
    fn covers<Q>(&self, other: &Subtree<Q>) -> bool {
        let (own, theirs) = (self.price, other.price);
        self.loss <= other.loss
            && own.cost <= theirs.cost
            && own.size <= theirs.size
            && own.grade <= theirs.grade
    }
}

/// A place in the fixed order that breaks ties. The lower wins.
pub(super) type Rank = u64;

/// The undominated trees among those offered.
#[derive(Clone, Debug)]
pub(super) struct Best<P = Plan>(Vec<(Subtree<P>, Rank)>);

impl<P> Best<P> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    #[inline]
    pub(super) fn would_keep<Q>(&self, tree: &Subtree<Q>, rank: Rank) -> bool {
        !self.0.iter().any(|(old, old_rank)| old.covers(tree) && (*old_rank <= rank || !tree.covers(old)))
    }

    pub(super) fn offer(&mut self, tree: Subtree<P>, rank: Rank) {
        if self.would_keep(&tree, rank) {
            self.0.retain(|(old, _)| !tree.covers(old));
            self.0.push((tree, rank));
        }
    }

    /// Lowers a ceiling so that it admits only trees of this rank that could be kept.
    pub(super) fn tighten(&self, ceiling: &mut Stairs, rank: Rank, grading: &Grading) {
        for (tree, own_rank) in &self.0 {
            let grade = grading.no_cheaper_from(tree.price);
            if *own_rank > rank {
                ceiling.lower(grade + 1, tree.loss);
            }
            ceiling.lower(grade, tree.loss + i64::from(*own_rank > rank));
        }
    }

    /// The trees, in an order that does not depend on when they came.
    pub(super) fn into_sorted(self) -> impl Iterator<Item = Subtree<P>> {
        self.into_ranked().map(|(tree, _)| tree)
    }

    /// The same, each with its rank.
    pub(super) fn into_ranked(mut self) -> impl Iterator<Item = (Subtree<P>, Rank)> {
        self.0.sort_unstable_by_key(|(tree, _)| (tree.price.cost, tree.price.size, tree.price.grade));
        self.0.into_iter()
    }
}

/// The answer to a subproblem.
#[derive(Clone, Debug)]
pub(super) struct Solved {
    pub(super) trees: SmallVec<[Subtree; 4]>,
    /// Every undominated tree below this ceiling is among the trees.
    pub(super) covered: Stairs,
}

impl Solved {
    /// A lower bound on the loss at each grade.
    #[inline]
    pub(super) fn bound(&self) -> Stairs {
        let mut bound = self.covered.clone();
        self.trees.iter().for_each(|tree| bound.lower(tree.price.grade, tree.loss));
        bound
    }

    /// Whether a tree below `ceiling` could be missing, given a lower bound from elsewhere.
    #[inline]
    pub(super) fn may_lack(&self, ceiling: &Stairs, bound: &Stairs, grading: &Grading) -> bool {
        ceiling.exceeds([&self.covered, bound]) && {
            let mut wanted = ceiling.clone();
            self.trees
                .iter()
                .for_each(|tree| wanted.lower(grading.no_cheaper_from(tree.price) + 1, tree.loss));
            wanted.exceeds([&self.covered, bound])
        }
    }
}

impl Answer for Arc<Solved> {
    fn heap_bytes(&self) -> usize {
        const FORK_BYTES: usize = 192;
        let forks = self.trees.iter().filter(|tree| matches!(tree.plan, Plan::Fork { .. })).count();
        size_of::<Solved>()
            + self.trees.capacity() * size_of::<Subtree>()
            + forks * FORK_BYTES
            + self.covered.heap_bytes()
    }
}
