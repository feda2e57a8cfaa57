//! Sets of votes, as values.

use smallvec::SmallVec;

/// A set of positions. Sets that are combined have the same length, and no bit beyond it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bits(pub SmallVec<[u64; 16]>);

impl Bits {
    pub fn none(len: usize) -> Self {
        Self(SmallVec::from_elem(0, len.div_ceil(64)))
    }

    /// The positions in `items` that pass `test`.
    pub fn of<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        let word = |chunk: &[T]| chunk.iter().rev().fold(0, |word, item| word << 1 | u64::from(test(item)));
        Self(items.chunks(64).map(word).collect())
    }

    pub fn insert(&mut self, position: usize) {
        self.0[position / 64] |= 1 << (position % 64);
    }

    pub fn contains(&self, position: usize) -> bool {
        self.0[position / 64] >> (position % 64) & 1 == 1
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combined(other, |own, other| own & other)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combined(other, |own, other| own & !other)
    }

    /// Keeps the members that are in `other` if `inside`, and else those that are not.
    pub fn keep(&mut self, other: &Self, inside: bool) {
        let flip = if inside { 0 } else { u64::MAX };
        self.0.iter_mut().zip(&other.0[..]).for_each(|(own, other)| *own &= other ^ flip);
    }

    /// Adds what two sets have in common.
    pub fn add_common(&mut self, first: &Self, second: &Self) {
        let common = first.0.iter().zip(&second.0[..]).map(|(first, second)| first & second);
        self.0.iter_mut().zip(common).for_each(|(own, common)| *own |= common);
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rest = |word: u64| (word != 0).then_some(word);
            std::iter::successors(rest(word), move |word| rest(word & (word - 1)))
                .map(move |word| index * 64 + word.trailing_zeros() as usize)
        })
    }

    /// The first member at or after `start`, going round at the end.
    pub fn member_from(&self, start: usize) -> Option<usize> {
        let first = (start / 64, self.0.get(start / 64)? & u64::MAX << (start % 64));
        let others = (first.0 + 1..self.0.len()).chain(0..=first.0).map(|index| (index, self.0[index]));
        let (index, word) = std::iter::once(first).chain(others).find(|&(_, word)| word != 0)?;
        Some(index * 64 + word.trailing_zeros() as usize)
    }

    #[inline]
    fn combined(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let mut words = SmallVec::from_slice(&self.0);
        words.iter_mut().zip(&other.0[..]).for_each(|(own, &other)| *own = combine(*own, other));
        Self(words)
    }
}
