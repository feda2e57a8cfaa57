//! The problem as a row of votes, over which models are evaluated with bit sets.
//!
//! A model *wins* a vote when it answers the vote's label in the vote's cell, and its loss is the
//! weight of all cells less the votes won. So any `weight − vote` loss over any number of labels
//! becomes the weight of one set.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::Arc;

use paretree_model::{Label, Loss, PredicateId, Problem};
use rustc_hash::FxHashMap;

use super::bits::Bits;
use crate::search::space::kernel;

/// With more labels than this, a walk over a set's members beats one count for each label.
const FEW_LABELS: usize = 16;

/// What one label saves in one cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    pub cell: u32,
    pub label: Label,
    pub weight: Loss,
}

/// Every vote, heaviest first. A cell without votes has one of weight 0, so that sets reach it too.
pub(super) struct Votes<'a> {
    pub problem: &'a Problem,
    pub row: Vec<Vote>,
    pub all: Bits,
    /// Pairs (w, set): a vote weighs the sum of w over the sets that hold it. Empty ends are cut off.
    pub planes: Vec<(Loss, Vec<u64>)>,
    /// One vote of each cell.
    delegates: Bits,
    total: Loss,
    labels: Cache<Label, Bits>,
    branches: Cache<PredicateId, Vec<Bits>>,
}

impl<'a> Votes<'a> {
    /// Sets are made on demand, and about `memory` bytes of them are kept.
    pub fn new(problem: &'a Problem, memory: usize) -> Self {
        let cells = &problem.cells;
        let mut row = Vec::with_capacity(cells.len());
        for cell in 0..cells.len() {
            let own = if cells.votes(cell).is_empty() { &[(Label(0), 0)] } else { cells.votes(cell) };
            row.extend(own.iter().map(|&(label, weight)| Vote { cell: cell as u32, label, weight }));
        }
        row.sort_by_key(|vote| Reverse(vote.weight));
        let is_first =
            |vote: &Vote| cells.votes(vote.cell as usize).first().is_none_or(|first| first.0 == vote.label);
        let sets = memory / 2 / size_of::<Bits>().max(row.len() / 8);
        Self {
            problem,
            all: Bits::of(&row, |_| true),
            planes: planes(&row),
            delegates: Bits::of(&row, is_first),
            total: (0..cells.len()).map(|cell| cells.weight(cell)).sum(),
            labels: Cache::new(sets),
            branches: Cache::new(sets),
            row,
        }
    }

    pub fn none(&self) -> Bits {
        Bits::none(self.row.len())
    }

    /// The votes for a label.
    pub fn of_label(&self, label: Label) -> Arc<Bits> {
        self.labels.get(label, 1, || Bits::of(&self.row, |vote| vote.label == label))
    }

    /// The votes that take each branch of a predicate.
    pub fn branches(&self, id: PredicateId) -> Arc<Vec<Bits>> {
        let predicate = self.problem.predicate(id);
        self.branches.get(id, predicate.arity as usize, || {
            let codes = &self.problem.features()[predicate.feature].codes;
            let branch = |vote: &Vote| predicate.branch(codes[vote.cell as usize]);
            if predicate.arity == 2 {
                let second = Bits::of(&self.row, |vote| branch(vote) == 1);
                return vec![self.all.minus(&second), second];
            }
            let mut sets = vec![self.none(); predicate.arity as usize];
            for (position, vote) in self.row.iter().enumerate() {
                sets[branch(vote) as usize].insert(position);
            }
            sets
        })
    }

    pub fn weigh(&self, set: &Bits) -> Loss {
        self.weigh_common(set, set)
    }

    /// The weight of the votes that are in both sets.
    pub fn weigh_common(&self, first: &Bits, second: &Bits) -> Loss {
        weigh_common(&self.planes, &first.0, &second.0)
    }

    /// The loss of a model that wins this weight of votes.
    pub fn loss(&self, won: Loss) -> Loss {
        self.total - won
    }

    /// The weight of each label's votes in a set.
    pub fn tally(&self, set: &Bits) -> Vec<Loss> {
        let labels = self.problem.cells.labels();
        if labels <= FEW_LABELS {
            return (0..labels)
                .map(|label| self.weigh_common(set, &self.of_label(Label::new(label))))
                .collect();
        }
        let mut tally = vec![0; labels];
        for vote in set.members().map(|position| &self.row[position]) {
            tally[vote.label.index()] += vote.weight;
        }
        tally
    }

    /// The label that wins most of a set, and what it wins. Ties go to the first label.
    pub fn majority(&self, set: &Bits) -> (Label, Loss) {
        let tally = self.tally(set).into_iter().enumerate().map(|(label, won)| (Label::new(label), won));
        tally.min_by_key(|&(_, won)| Reverse(won)).unwrap_or_default()
    }

    /// The cells of a set that holds all or none of each cell's votes.
    pub fn cells(&self, set: &Bits) -> impl Iterator<Item = usize> {
        let delegates = set.members().filter(|&position| self.delegates.contains(position));
        delegates.map(|position| self.row[position].cell as usize)
    }
}

/// The least weight for all votes, then the rest in binary. Heavy votes come first, so the planes of
/// the rest are short.
fn planes(row: &[Vote]) -> Vec<(Loss, Vec<u64>)> {
    let (Some(heaviest), Some(lightest)) = (row.first(), row.last()) else { return Vec::new() };
    let mut planes = vec![(lightest.weight, Bits::of(row, |_| true).0.into_vec())];
    for bit in 0..Loss::BITS - (heaviest.weight - lightest.weight).leading_zeros() {
        let high = |vote: &Vote| (vote.weight - lightest.weight) >> bit;
        let heavy = &row[..row.partition_point(|vote| high(vote) > 0)];
        planes.push((1 << bit, Bits::of(heavy, |vote| high(vote) & 1 == 1).0.into_vec()));
    }
    planes.retain(|(weight, words)| *weight > 0 && words.iter().any(|&word| word != 0));
    planes
}

kernel! {
    fn weigh_common(planes: &[(Loss, Vec<u64>)], first: &[u64], second: &[u64]) -> Loss {
        let mut total = 0;
        for (weight, plane) in planes {
            let mut count = 0;
            for ((plane, first), second) in plane.iter().zip(first).zip(second) {
                count += Loss::from((plane & first & second).count_ones());
            }
            total += weight * count;
        }
        total
    }
}

/// Values made on demand, all forgotten whenever they hold too many sets.
struct Cache<K, V> {
    capacity: usize,
    kept: RefCell<(usize, FxHashMap<K, Arc<V>>)>,
}

impl<K: std::hash::Hash + Eq, V> Cache<K, V> {
    fn new(capacity: usize) -> Self {
        Self { capacity, kept: RefCell::new((0, FxHashMap::default())) }
    }

    fn get(&self, key: K, sets: usize, make: impl FnOnce() -> V) -> Arc<V> {
        let (held, values) = &mut *self.kept.borrow_mut();
        if let Some(value) = values.get(&key) {
            return value.clone();
        }
        if *held > self.capacity {
            *held = 0;
            values.clear();
        }
        *held += sets;
        values.entry(key).or_insert(Arc::new(make())).clone()
    }
}
