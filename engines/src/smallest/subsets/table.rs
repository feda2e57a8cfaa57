//! An excerpt as bits, and what can be said of a set of its cells without a search.

use itertools::Itertools;
use paretree_model::{FeatureKind, Label, PredicateId, Problem};

use super::set::Set;
use crate::search::space::Questions;
use crate::smallest::accepted::Accepted;

/// So many of the closest pairs are kept, if comparing all pairs takes no more than so many steps.
const PAIRS: usize = 768;
const PAIRING_STEPS: usize = 1 << 25;

/// A predicate, on some set of cells.
#[derive(Clone, Copy)]
pub(super) struct Split<const W: usize> {
    /// The cells that take branch 1.
    pub inside: Set<W>,
    pub predicate: PredicateId,
    /// The thresholds of a feature share this, and each has fewer cells inside than the one before.
    pub chain: u32,
}

/// Two cells that accept no common label.
struct Pair {
    cells: [u16; 2],
    /// The predicates that part them, modulo 256.
    differences: Set<4>,
}

pub(super) struct Table<const W: usize> {
    pub all: Set<W>,
    pub splits: Vec<Split<W>>,
    accepted: Accepted,
    /// For each label that some cell accepts: those cells, and the ones among them that accept no other.
    labels: Vec<(Label, Set<W>, Set<W>)>,
    /// The place of each label in `labels`.
    places: Vec<usize>,
    /// The cells that accept just one label.
    firm: Set<W>,
    /// For each 64 predicates, the branches of each cell.
    rows: Vec<Vec<u64>>,
    pairs: Vec<Pair>,
    /// What the pairs prove for all cells. They hardly prove more for fewer.
    packing: u32,
}

impl<const W: usize> Table<W> {
    pub fn new(problem: &Problem) -> Self {
        let (count, accepted) = (problem.cells.len(), Accepted::new(&problem.cells));
        let mut rows = vec![vec![0; count]; problem.predicates().len().div_ceil(64)];
        let (mut splits, mut chain) = (Vec::new(), 0);
        for (index, cells) in Questions::new(problem).all_cells().iter().enumerate() {
            cells.iter().for_each(|cell| rows[index / 64][cell] |= 1 << (index % 64));
            let predicate = &problem.predicates()[index];
            chain += u32::from(predicate.kind != FeatureKind::Ordered || predicate.level == 1);
            let mut inside = Set::NONE;
            inside.0[..cells.words().len()].copy_from_slice(cells.words());
            splits.push(Split { inside, predicate: PredicateId::new(index), chain });
        }
        let firm = Set::of((0..count).filter(|&cell| accepted.of(cell).len() == 1));
        let (mut labels, mut places) = (Vec::new(), vec![0; accepted.labels]);
        for &label in (0..count).flat_map(|cell| accepted.of(cell)).sorted_unstable().dedup() {
            let cells = Set::of((0..count).filter(|&cell| accepted.accepts(cell, label)));
            places[label.index()] = labels.len();
            labels.push((label, cells, cells & firm));
        }
        let all = Set::of(0..count);
        Self { all, splits, accepted, labels, places, firm, rows, pairs: Vec::new(), packing: 0 }
    }

    /// Finds the closest pairs, which only a long search repays.
    pub fn find_pairs(&mut self) {
        let count = self.all.len() as usize;
        if !self.pairs.is_empty() || count * count * self.rows.len() > PAIRING_STEPS {
            return;
        }
        let differences = |[a, b]: [usize; 2]| self.rows.iter().map(move |row| row[a] ^ row[b]);
        let mut pairs: Vec<(u32, [usize; 2])> = ((0..count).array_combinations())
            .filter(|&[a, b]| self.accepted.common(&[a, b]).is_none())
            .map(|[a, b]| (differences([a, b]).map(u64::count_ones).sum(), [a, b]))
            .collect();
        if pairs.len() > PAIRS {
            pairs.select_nth_unstable(PAIRS);
            pairs.truncate(PAIRS);
        }
        pairs.sort_unstable();
        let pair = |(_, cells): (u32, [usize; 2])| {
            let mut folded = Set::<4>::NONE;
            differences(cells).enumerate().for_each(|(index, word)| folded.0[index % 4] |= word);
            Pair { cells: cells.map(|cell| cell as u16), differences: folded }
        };
        self.pairs = pairs.into_iter().map(pair).collect();
        self.packing = self.packed(self.all);
    }

    /// A label that all these cells accept.
    #[inline(always)]
    pub fn leaf(&self, set: Set<W>) -> Option<Label> {
        let Some(first) = set.first() else { return Some(Label(0)) };
        let fits = |label: &Label| set.is_within(self.labels[self.places[label.index()]].1);
        self.accepted.of(first).iter().copied().find(fits)
    }

    #[inline(always)]
    pub fn is_pure(&self, set: Set<W>) -> bool {
        match &self.labels[..] {
            [first, second] => set.is_within(first.1) | set.is_within(second.1),
            _ => self.leaf(set).is_some(),
        }
    }

    /// The first predicate that leaves both sides of an impure set pure. One cell is the witness: the
    /// predicate parts it from all cells that refuse its label, and from none that insist on it.
    #[inline(always)]
    pub fn stump(&self, set: Set<W>) -> Option<&Split<W>> {
        let parts = |split: &&Split<W>| self.is_pure(set & split.inside) && self.is_pure(set - split.inside);
        let Some(witness) = (set & self.firm).first() else { return self.splits.iter().find(parts) };
        let (_, accepting, insisting) = self.labels[self.places[self.accepted.of(witness)[0].index()]];
        let (others, alike) = (set - accepting, set & insisting);
        for (index, row) in self.rows.iter().enumerate() {
            let mut left = agreeing(row, others, !row[witness], !0);
            if left != 0 {
                left = agreeing(row, alike, row[witness], left);
            }
            while left != 0 {
                let split = &self.splits[index * 64 + left.trailing_zeros() as usize];
                if parts(&split) {
                    return Some(split);
                }
                left &= left - 1;
            }
        }
        None
    }

    /// If all but at most `most` cells accept one label, and each of those is alone on one side of some
    /// predicate: such a predicate and its cell.
    #[inline(always)]
    pub fn stray(&self, set: Set<W>, most: u32) -> Option<(PredicateId, Set<W>)> {
        let mut few = self.labels.iter().map(|label| set - label.1).filter(|strays| strays.len() <= most);
        few.find_map(|strays| self.isolate(set, strays))
    }

    #[inline(always)]
    fn isolate(&self, set: Set<W>, mut strays: Set<W>) -> Option<(PredicateId, Set<W>)> {
        loop {
            let cell = strays.first()?;
            let (alone, mut found) = (Set::of([cell]), None);
            for (index, row) in self.rows.iter().enumerate() {
                let parting = agreeing(row, set - alone, !row[cell], !0);
                if parting != 0 {
                    found = Some(PredicateId::new(index * 64 + parting.trailing_zeros() as usize));
                    break;
                }
            }
            strays = strays - alone;
            if found.is_none() || strays.is_empty() {
                return found.map(|predicate| (predicate, alone));
            }
        }
    }

    /// Whether counting shows that these cells need more nodes. Each label that a cell insists on needs a
    /// leaf, and pairs that no one predicate parts need a node each: a bound on every support set.
    #[inline(always)]
    pub fn needs_more_than(&self, set: Set<W>, nodes: u32) -> bool {
        let forced = || self.labels.iter().filter(|label| !(set & label.2).is_empty()).count();
        self.labels.len() > nodes as usize + 1 && forced() > nodes as usize + 1
            || self.packing > nodes && self.packed(set) > nodes
    }

    #[inline(always)]
    fn packed(&self, set: Set<W>) -> u32 {
        let (mut used, mut count) = (Set::NONE, 0);
        for Pair { cells: [a, b], differences } in &self.pairs {
            if set.contains(usize::from(*a))
                & set.contains(usize::from(*b))
                & (used & *differences).is_empty()
            {
                (used, count) = (used | *differences, count + 1);
            }
        }
        count
    }
}

/// Those of the `candidates` on which all these cells take the `wanted` branch.
#[inline(always)]
fn agreeing<const W: usize>(row: &[u64], cells: Set<W>, wanted: u64, mut candidates: u64) -> u64 {
    for (index, mut word) in cells.0.into_iter().enumerate() {
        while word != 0 {
            candidates &= !(row[index * 64 + word.trailing_zeros() as usize] ^ wanted);
            if candidates == 0 {
                return 0;
            }
            word &= word - 1;
        }
    }
    candidates
}
