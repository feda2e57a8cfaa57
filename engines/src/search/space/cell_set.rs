//! A set of cells, as one bit for each.

use super::kernel;

/// Sets that meet in an operation have the same capacity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CellSet {
    words: Vec<u64>,
}

impl CellSet {
    pub(crate) fn empty(cells: usize) -> Self {
        Self { words: vec![0; cells.div_ceil(64)] }
    }

    /// The cells below `cells` for which `holds` is true.
    pub(crate) fn from_fn(cells: usize, holds: impl Fn(usize) -> bool) -> Self {
        let word = |first: usize| {
            (first..cells.min(first + 64)).fold(0, |word, cell| word | u64::from(holds(cell)) << (cell % 64))
        };
        Self { words: (0..cells).step_by(64).map(word).collect() }
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, cell: usize) {
        self.words[cell / 64] |= 1 << (cell % 64);
    }

    pub(crate) fn len(&self) -> usize {
        differing(&self.words, &self.words, 0)
    }

    /// The number of cells in just one of the two sets.
    pub(crate) fn distance(&self, other: &Self) -> usize {
        differing(&self.words, &other.words, !0)
    }

    /// Becomes the cells of `set` that are in `question` (if `holds`), or that are not.
    #[inline(always)]
    pub(crate) fn assign_side(&mut self, set: &Self, question: &Self, holds: bool) {
        let flip = if holds { 0 } else { !0 };
        self.words.clear();
        self.words
            .extend(set.words.iter().zip(&question.words).map(|(set, question)| set & (question ^ flip)));
    }

    /// The cells of this set that are in `question` (if `holds`), or that are not.
    pub(crate) fn side(&self, question: &Self, holds: bool) -> Self {
        let mut side = Self::default();
        side.assign_side(self, question, holds);
        side
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
    }

    pub(crate) fn union_with(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    /// The cells, in rising order.
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| ones(index, word))
    }

    /// Appends the cells of this set that are not in `other`, which may have no capacity.
    #[inline(always)]
    pub(crate) fn list_without(&self, other: &Self, cells: &mut Vec<u32>) {
        for (index, &word) in self.words.iter().enumerate() {
            let word = word & !other.words.get(index).unwrap_or(&0);
            cells.extend(ones(index, word).map(|cell| cell as u32));
        }
    }
}

#[inline(always)]
pub(super) fn ones(index: usize, mut word: u64) -> impl Iterator<Item = usize> {
    (0..word.count_ones()).map(move |_| {
        let cell = index * 64 + word.trailing_zeros() as usize;
        word &= word - 1;
        cell
    })
}

kernel! {
    fn differing(first: &[u64], second: &[u64], mask: u64) -> usize {
        first.iter().zip(second).map(|(first, second)| (first ^ (second & mask)).count_ones() as usize).sum()
    }
}
