//! The tests that a model has yet to place, and what they can still tell apart.

use std::rc::Rc;

use paretree_model::{Cost, PredicateId, Problem};
use rustc_hash::FxHashMap;

use super::rounds::Round;
use super::table::Table;

/// Rows over all remembered groupings, beyond which they are forgotten.
const REMEMBERED_ROWS: usize = 1 << 18;

/// Each way to test every predicate of a support at least once, at a cost that the round asks for.
pub(super) fn counts(
    problem: &Problem,
    support: &[PredicateId],
    round: &Round,
) -> impl Iterator<Item = Vec<u32>> {
    let costs: Vec<_> = support.iter().map(|&id| problem.predicate(id).cost).collect();
    let (wanted, max_size) = (round.test_costs(), round.max_size());
    let (mut size, mut cost) = (support.len(), costs.iter().sum::<Cost>());
    let mut next = (cost <= *wanted.end()).then(|| vec![1; support.len()]);
    std::iter::from_fn(move || {
        loop {
            let counts = next.as_mut()?;
            let found = wanted.contains(&cost).then(|| counts.clone());
            // An odometer, whose wheels turn over when the size or the cost runs out.
            let turned = counts.iter_mut().zip(&costs).any(|(count, &each)| {
                let fits = size < max_size && each <= wanted.end() - cost;
                let new = if fits { *count + 1 } else { 1 };
                size = size + new as usize - *count as usize;
                cost = cost + Cost::from(new) * each - Cost::from(*count) * each;
                *count = new;
                fits
            });
            if !turned {
                next = None;
            }
            if found.is_some() {
                return found;
            }
        }
    })
}

/// The rows of a table, grouped by their branches at some of its tests.
pub(crate) struct Grouping {
    /// The group of each row.
    pub group: Vec<u32>,
    /// The first row of each group.
    pub first_row: Vec<u32>,
}

/// How often each test of a table is still to be placed.
pub(crate) struct Stock<'a> {
    pub table: &'a Table,
    counts: Vec<u32>,
    size: usize,
    /// A bit for each test with a count above 0.
    available: u64,
    groupings: FxHashMap<u64, Rc<Grouping>>,
}

impl<'a> Stock<'a> {
    /// Sets of tests are bits of one word. No search lives to see larger supports: with 65 predicates,
    /// 10^18 smaller ones come first.
    pub const MAX_PREDICATES: usize = 64;

    pub(super) fn new(table: &'a Table, counts: Vec<u32>) -> Self {
        let size = counts.iter().sum::<u32>() as usize;
        let available = u64::MAX >> (Self::MAX_PREDICATES - counts.len());
        Self { table, counts, size, available, groupings: FxHashMap::default() }
    }

    /// The number of tests left, with repeats.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn count(&self, test: usize) -> u32 {
        self.counts[test]
    }

    /// The distinct tests left, ascending.
    pub fn tests(&self) -> impl Iterator<Item = usize> + use<> {
        let sets = std::iter::successors(Some(self.available), |set| Some(set & set.wrapping_sub(1)));
        sets.take_while(|&set| set != 0).map(|set| set.trailing_zeros() as usize)
    }

    pub fn take(&mut self, test: usize) {
        self.counts[test] -= 1;
        self.size -= 1;
        self.available &= !(u64::from(self.counts[test] == 0) << test);
    }

    pub fn put_back(&mut self, test: usize) {
        self.counts[test] += 1;
        self.size += 1;
        self.available |= 1 << test;
    }

    /// The groups of rows that the tests left cannot separate.
    pub fn grouping(&mut self) -> Rc<Grouping> {
        if self.groupings.len() * self.table.rows() > REMEMBERED_ROWS {
            self.groupings.clear();
        }
        self.grouping_by(self.available)
    }

    fn grouping_by(&mut self, tests: u64) -> Rc<Grouping> {
        if let Some(known) = self.groupings.get(&tests) {
            return Rc::clone(known);
        }
        let rows = self.table.rows();
        let grouping = Rc::new(if tests == 0 {
            Grouping { group: vec![0; rows], first_row: vec![0; rows.min(1)] }
        } else {
            let coarser = self.grouping_by(tests & (tests - 1));
            coarser.split(self.table, tests.trailing_zeros() as usize)
        });
        self.groupings.insert(tests, Rc::clone(&grouping));
        grouping
    }
}

impl Grouping {
    pub fn len(&self) -> usize {
        self.first_row.len()
    }

    fn split(&self, table: &Table, test: usize) -> Self {
        const NEW: u32 = u32::MAX;
        let arity = table.arities[test] as usize;
        let mut parts = vec![NEW; self.len() * arity];
        let mut first_row = Vec::with_capacity(parts.len().min(self.group.len()));
        let part_of = |(row, &group): (usize, &u32)| {
            let part = &mut parts[group as usize * arity + table.branch(row, test) as usize];
            if *part == NEW {
                *part = first_row.len() as u32;
                first_row.push(row as u32);
            }
            *part
        };
        Self { group: self.group.iter().enumerate().map(part_of).collect(), first_row }
    }
}
