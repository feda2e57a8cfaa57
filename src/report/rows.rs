//! Sets of rows as bits, so that one step of a model handles 64 rows.

/// A set of a table's rows. Bits past the last row are 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rows(Vec<u64>);

impl Rows {
    pub fn none(rows: usize) -> Self {
        Self(vec![0; rows.div_ceil(64)])
    }

    pub fn all(rows: usize) -> Self {
        Self((0..rows).step_by(64).map(|start| u64::MAX >> (64 - (rows - start).min(64))).collect())
    }

    /// The rows that have this code.
    pub fn with_code(codes: &[u32], code: u32) -> Self {
        let word = |chunk: &[u32]| {
            // Comparing into bytes vectorises, and one product gathers the low bits of eight bytes.
            let mut bytes = [0u8; 64];
            bytes.iter_mut().zip(chunk).for_each(|(byte, &own)| *byte = u8::from(own == code));
            let gather =
                |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            bytes.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | gather(eight))
        };
        Self(codes.chunks(64).map(word).collect())
    }

    /// The rows that are in at least one of these sets, those in at least two, and so on.
    pub fn in_at_least<'a>(sets: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut levels: Vec<Self> = Vec::new();
        for set in sets {
            let mut carry = set.clone();
            for level in &mut levels {
                let next = level.and(&carry);
                level.add(&carry);
                carry = next;
            }
            levels.push(carry);
        }
        levels
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own & other).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own & !other).collect())
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub fn count_shared(&self, other: &Self) -> u64 {
        self.0.iter().zip(&other.0).map(|(own, other)| u64::from((own & other).count_ones())).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let without_lowest = |word: &u64| Some(word & (word - 1)).filter(|&rest| rest != 0);
            std::iter::successors(Some(word).filter(|&word| word != 0), without_lowest)
                .map(move |word| index * 64 + word.trailing_zeros() as usize)
        })
    }
}
