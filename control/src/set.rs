//! Sets of a trajectory's cells, as bits. Short trajectories, which are most, fit in registers.

/// A set of positions. The operands of an operation have the same capacity.
pub trait Set: Clone + AsRef<[u64]> + AsMut<[u64]> {
    /// The empty set, with room for so many positions.
    fn empty(capacity: usize) -> Self;

    fn capacity(&self) -> usize {
        64 * self.as_ref().len()
    }

    /// Those below a position.
    #[inline]
    fn before(&self, end: usize) -> Self {
        let mut result = self.clone();
        for (at, word) in result.as_mut().iter_mut().enumerate() {
            *word &= !u64::MAX.unbounded_shl(end.saturating_sub(64 * at).min(64) as u32);
        }
        result
    }

    #[inline]
    fn insert(&mut self, position: usize) {
        self.as_mut()[position / 64] |= 1 << (position % 64);
    }

    #[inline]
    fn first(&self) -> Option<usize> {
        let (at, word) = self.as_ref().iter().enumerate().find(|&(_, &word)| word != 0)?;
        Some(64 * at + word.trailing_zeros() as usize)
    }

    #[inline]
    fn and(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & b)
    }

    #[inline]
    fn without(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    #[inline]
    fn combined(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let mut result = self.clone();
        result.as_mut().iter_mut().zip(other.as_ref()).for_each(|(a, &b)| *a = operation(*a, b));
        result
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        self.as_ref().iter().zip(other.as_ref()).fold(0, |any, (a, b)| any | a & b) != 0
    }

    #[inline]
    fn is_within(&self, other: &Self) -> bool {
        self.as_ref().iter().zip(other.as_ref()).fold(0, |any, (a, b)| any | a & !b) == 0
    }
}

impl<const WORDS: usize> Set for [u64; WORDS] {
    fn empty(_: usize) -> Self {
        [0; WORDS]
    }
}

impl Set for Vec<u64> {
    fn empty(capacity: usize) -> Self {
        vec![0; capacity.div_ceil(64)]
    }
}
