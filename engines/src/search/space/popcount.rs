//! Pair counts by bit counting, for features with few levels.
//!
//! Cells with the same value in a channel are packed 16 to a *chunk*, which has one 16-bit word for
//! each question. One AND and one bit count then add 16 cells to 32 pairs. Where a channel has many
//! different values, they are split into powers of two.

use rustc_hash::FxHashMap;

use super::{Block, LANES, Lane, Pairs, Stats, kernel, one_block_at_a_time};

const CHUNK: usize = 16;
/// Cells packed at a time, so that the chunks stay in the nearest cache.
pub(super) const BATCH: usize = 2048;
/// A channel with more magnitudes than this is split into powers of two.
const FEW_VALUES: usize = 3;

/// For each cell, a byte for each question: 1 where it holds.
pub(super) type Answers = [[u8; LANES]];

/// The statistics as sums of a few common values. Groups `2k` and `2k + 1` differ only in sign.
pub(super) struct Groups {
    values: Vec<(usize, i64)>,
    starts: Vec<usize>,
    of_cells: Vec<u32>,
}

impl Groups {
    pub(super) fn new(stats: &Stats) -> Self {
        let mut seen = vec![Vec::new(); stats.channels()];
        for &(channel, value) in (0..stats.cells()).flat_map(|cell| stats.of(cell)) {
            let seen = &mut seen[channel as usize];
            if seen.len() <= FEW_VALUES && !seen.contains(&value.abs()) {
                seen.push(value.abs());
            }
        }
        let mut groups = Self { values: Vec::new(), starts: vec![0], of_cells: Vec::new() };
        let mut known = FxHashMap::default();
        for cell in 0..stats.cells() {
            for &(channel, value) in stats.of(cell) {
                let (channel, mut rest) = (channel as usize, value.abs());
                while rest > 0 {
                    let part = if seen[channel].len() <= FEW_VALUES { rest } else { rest & -rest };
                    rest -= part;
                    let group = *known.entry((channel, part)).or_insert_with(|| {
                        groups.values.extend([(channel, part), (channel, -part)]);
                        groups.values.len() as u32 - 2
                    });
                    groups.of_cells.push(group + u32::from(value < 0));
                }
            }
            groups.starts.push(groups.of_cells.len());
        }
        groups
    }

    /// About how many chunks this many cells fill.
    pub(super) fn chunks(&self, cells: usize) -> usize {
        let members = cells * self.of_cells.len() / self.starts.len();
        members / CHUNK + members.min(self.values.len())
    }
}

/// Room to work in.
#[derive(Default)]
pub(super) struct Packer {
    members: Vec<Vec<u32>>,
    /// The chunks of one group, by block and then chunk.
    chunks: Vec<Block<u16>>,
}

impl Packer {
    /// Adds and removes up to [`BATCH`] cells each.
    pub(super) fn apply<L: Lane>(
        &mut self,
        pairs: &mut Pairs<L>,
        (answers, groups): (&Answers, &Groups),
        added_and_removed: [&[u32]; 2],
    ) {
        self.members.resize_with(groups.values.len(), Vec::new);
        for (sign, cells) in (0..).zip(added_and_removed) {
            for &cell in cells {
                for group in &groups.of_cells[groups.starts[cell as usize]..groups.starts[cell as usize + 1]]
                {
                    self.members[(group ^ sign) as usize].push(cell);
                }
            }
        }
        for (members, &(channel, value)) in self.members.iter_mut().zip(&groups.values) {
            if !members.is_empty() {
                add_group(pairs, &mut self.chunks, answers, members, (channel, L::from_i64(value)));
                members.clear();
            }
        }
    }
}

kernel! {
    fn add_group<L: Lane>(
        pairs: &mut Pairs<L>,
        chunks: &mut Vec<Block<u16>>,
        answers: &Answers,
        cells: &[u32],
        term: (usize, L),
    ) {
        let (width, questions, (channel, value)) = (pairs.width(), pairs.questions(), term);
        let count = cells.len().div_ceil(CHUNK);
        chunks.clear();
        for block in 0..width {
            for cells in cells.chunks(CHUNK) {
                let mut chunk = Block::<u16>::default();
                for &cell in cells {
                    let answers = Block(answers[cell as usize * width + block]);
                    chunk = chunk.zip(answers, |word, answer| word << 1 | u16::from(answer));
                }
                chunks.push(chunk);
            }
        }
        pairs.totals[channel] = pairs.totals[channel].plus(value.times(L::from_i64(cells.len() as i64)));
        let channels = pairs.channels();
        for (block, lanes) in chunks.chunks_exact(count).enumerate() {
            let start = pairs.index(block, 0) + channel;
            let column = &mut pairs.blocks[start..];
            for first in (0..questions).step_by(ROWS) {
                let words = &chunks[first / LANES * count..][..count];
                let sums = count_rows(lanes, words, first % LANES / ROWS);
                for (row, sum) in (first..questions).zip(sums) {
                    add_scaled(&mut column[row * channels], sum, value);
                }
            }
            let mut singles = Block::default();
            for &lanes in lanes {
                one_block_at_a_time();
                singles = add_ones(singles, lanes, !0);
            }
            add_scaled(&mut column[questions * channels], singles, value);
        }
    }
}

/// Rows counted at once, which share each load of the lanes.
const ROWS: usize = 4;

#[inline(always)]
fn count_rows(lanes: &[Block<u16>], words: &[Block<u16>], nth: usize) -> [Block<u16>; ROWS] {
    let [mut a, mut b, mut c, mut d] = [Block::default(); ROWS];
    for (&lanes, words) in lanes.iter().zip(words) {
        one_block_at_a_time();
        let words = &words.0.as_chunks::<ROWS>().0[nth];
        a = add_ones(a, lanes, words[0]);
        b = add_ones(b, lanes, words[1]);
        c = add_ones(c, lanes, words[2]);
        d = add_ones(d, lanes, words[3]);
    }
    [a, b, c, d]
}

#[inline(always)]
fn add_ones(sum: Block<u16>, lanes: Block<u16>, word: u16) -> Block<u16> {
    sum.zip(lanes, |sum, lane| sum.wrapping_add((lane & word).count_ones() as u16))
}

#[inline(always)]
fn add_scaled<L: Lane>(total: &mut Block<L>, counts: Block<u16>, value: L) {
    *total = total.zip(counts, |total, count| total.plus(L::from_i64(count.into()).times(value)));
}
