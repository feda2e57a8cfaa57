//! Pair counts from each cell's answers to all questions, for features with few levels.
//!
//! Cells that share a common value in a channel are packed 16 to a *chunk*, which has one 16-bit
//! word for each question. One AND and one bit count then add 16 cells to 32 pairs. A rare value is
//! added by itself, to the rows of the questions that hold in its cell.

use itertools::Itertools;
use paretree_model::Stopped;

use super::pacer::Pacer;
use rustc_hash::FxHashMap;

use super::cell_set::ones;
use super::{Block, CellSet, LANES, Lane, Pairs, Stats, kernel, one_block_at_a_time};

const CHUNK: usize = 16;
/// Cells packed at a time, so that the chunks stay in the nearest cache.
const BATCH: usize = 2048;
/// A value is common if one cell in so many has it.
const COMMON: usize = 48;
/// Rows counted at once, which share each load of the lanes.
const ROWS: usize = 4;

/// For each cell, a byte for each question: 1 where it holds.
pub(super) type Answers = [[u8; LANES]];

/// The statistics, sorted into common and rare values.
pub(super) struct Groups {
    /// A channel and a value, with the cells that have it.
    common: Vec<((u32, i64), CellSet)>,
    rare: Stats,
    rare_cells: CellSet,
    /// The mean number of common and of rare values in a cell.
    density: [f64; 2],
}

impl Groups {
    pub(super) fn new(stats: &Stats) -> Self {
        let cells = stats.cells();
        let mut counts = FxHashMap::<_, usize>::default();
        (0..cells).flat_map(|cell| stats.of(cell)).for_each(|&term| *counts.entry(term).or_default() += 1);
        let all: usize = counts.values().sum();
        counts.retain(|_, count| *count * COMMON >= cells.max(CHUNK * COMMON / 2));
        let in_common: usize = counts.values().sum();
        let mut common: FxHashMap<_, _> = counts.keys().map(|&term| (term, CellSet::empty(cells))).collect();
        for cell in 0..cells {
            stats.of(cell).iter().for_each(|term| _ = common.get_mut(term).map(|set| set.insert(cell)));
        }
        let rare = Stats::new(cells, stats.channels(), |cell| {
            let rare = stats.of(cell).iter().filter(|term| in_common < all && !counts.contains_key(term));
            rare.map(|&(channel, value)| (channel as usize, value))
        });
        Self {
            common: common.into_iter().sorted_by_key(|group| group.0).collect(),
            rare_cells: CellSet::from_fn(cells, |cell| !rare.of(cell).is_empty()),
            rare,
            density: [in_common, all - in_common].map(|terms| terms as f64 / cells.max(1) as f64),
        }
    }

    /// About how many cycles a change of this many cells takes, for each block of the table.
    pub(super) fn cycles<L>(&self, cells: usize, chunk_cycles: f64) -> f64 {
        let [common, rare] = self.density.map(|density| density * cells as f64);
        let pass = size_of::<L>() as f64;
        common / CHUNK as f64 * chunk_cycles + (common.min(self.common.len() as f64) + rare / 3.0) * pass
    }
}

/// Room to work in.
#[derive(Default)]
pub(super) struct Packer {
    /// Each word in which two sets differ: its index, the cells added and the cells removed.
    changes: Vec<(usize, [u64; 2])>,
    cells: Vec<u32>,
    /// By block and then chunk.
    chunks: Vec<Block<u16>>,
    singles: Vec<Block<u16>>,
    rows: Vec<usize>,
}

kernel! {
    /// Turns the table of one set into that of another. `sets.0` may have no capacity.
    pub(super) fn change<L: Lane>(
        pairs: &mut Pairs<L>,
        packer: &mut Packer,
        source: (&Answers, &Groups),
        sets: (&CellSet, &CellSet),
        pacer: &mut Pacer,
    ) -> Result<(), Stopped> {
        let (answers, groups) = source;
        packer.changes.clear();
        for (index, &to) in sets.1.words().iter().enumerate() {
            let from = *sets.0.words().get(index).unwrap_or(&0);
            if from != to {
                packer.changes.push((index, [to & !from, from & !to]));
            }
        }
        let (mut cells, blocks) = (std::mem::take(&mut packer.cells), pairs.questions() * pairs.width());
        for (direction, sign) in [1, -1].into_iter().enumerate() {
            for &((channel, value), ref members) in &groups.common {
                packer.list(direction, members, &mut cells);
                for batch in cells.chunks(BATCH) {
                    pacer.spend(blocks * (1 + batch.len() / CHUNK))?;
                    packer.pack(answers, batch, pairs.width());
                    packer.add_chunks(pairs, batch.len(), (channel as usize, L::from_i64(sign * value)));
                }
            }
            packer.list(direction, &groups.rare_cells, &mut cells);
            for &cell in &cells {
                pacer.spend(blocks * groups.rare.of(cell as usize).len())?;
                let answers = &answers[cell as usize * pairs.width()..][..pairs.width()];
                packer.add_cell(pairs, answers, groups.rare.of(cell as usize), sign);
            }
        }
        packer.cells = cells;
        Ok(())
    }
}

impl Packer {
    #[inline(always)]
    fn list(&self, direction: usize, members: &CellSet, cells: &mut Vec<u32>) {
        cells.clear();
        for &(index, words) in &self.changes {
            cells.extend(ones(index, words[direction] & members.words()[index]).map(|cell| cell as u32));
        }
    }

    #[inline(always)]
    fn pack(&mut self, answers: &Answers, cells: &[u32], width: usize) {
        let count = cells.len().div_ceil(CHUNK);
        // With no call inside the loops, the chunk stays in a register.
        self.chunks.resize(self.chunks.len().max(width * count), Block::default());
        self.singles.resize(width, Block::default());
        for (block, (singles, chunks)) in
            self.singles.iter_mut().zip(self.chunks.chunks_exact_mut(count)).enumerate()
        {
            let mut sum = Block::default();
            for (packed, cells) in chunks.iter_mut().zip(cells.chunks(CHUNK)) {
                let mut chunk = Block::<u16>::default();
                for &cell in cells {
                    let answers = Block(answers[cell as usize * width + block]);
                    chunk = chunk.zip(answers, |word, answer| word << 1 | u16::from(answer));
                }
                *packed = chunk;
                sum = add_ones(sum, chunk, !0);
            }
            *singles = sum;
        }
    }

    /// A question that holds in none of the cells adds nothing to its row, so it is passed over.
    #[inline(always)]
    fn add_chunks<L: Lane>(&mut self, pairs: &mut Pairs<L>, cells: usize, (channel, value): (usize, L)) {
        let (questions, channels, count) = (pairs.questions(), pairs.channels(), cells.div_ceil(CHUNK));
        pairs.totals[channel] = pairs.totals[channel].plus(value.times(L::from_i64(cells as i64)));
        self.rows.clear();
        for (block, singles) in self.singles.iter().enumerate() {
            one_block_at_a_time();
            let present = (0..LANES).fold(0u32, |bits, lane| bits | u32::from(singles.0[lane] > 0) << lane);
            self.rows.extend(ones(0, present.into()).map(|lane| block * LANES + lane));
        }
        for (block, lanes) in self.chunks.chunks_exact(count).take(pairs.width()).enumerate() {
            let start = pairs.index(block, 0) + channel;
            let column = &mut pairs.blocks[start..];
            add_scaled(&mut column[questions * channels], self.singles[block], value);
            for rows in self.rows.chunks(ROWS) {
                let words = |nth: usize| {
                    let row = rows[nth.min(rows.len() - 1)];
                    (&self.chunks[row / LANES * count..][..count], row % LANES)
                };
                let sums = count_rows(lanes, [words(0), words(1), words(2), words(3)]);
                for (nth, sum) in sums.into_iter().enumerate() {
                    if let Some(row) = rows.get(nth) {
                        add_scaled(&mut column[row * channels], sum, value);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_cell<L: Lane>(
        &mut self,
        pairs: &mut Pairs<L>,
        answers: &Answers,
        terms: &[(u32, i64)],
        sign: i64,
    ) {
        let channels = pairs.channels();
        self.rows.clear();
        for (block, answers) in answers.iter().enumerate() {
            one_block_at_a_time();
            let holding = (0..LANES).fold(0u32, |bits, lane| bits | u32::from(answers[lane] > 0) << lane);
            self.rows.extend(ones(0, holding.into()).map(|lane| (block * LANES + lane) * channels));
        }
        self.rows.push(pairs.questions() * channels);
        for &(channel, value) in terms {
            let (channel, value) = (channel as usize, L::from_i64(sign * value));
            pairs.totals[channel] = pairs.totals[channel].plus(value);
            for (block, &answers) in answers.iter().enumerate() {
                let lanes = Block(answers).map(|answer| if answer > 0 { value } else { L::default() });
                let start = pairs.index(block, 0) + channel;
                let column = &mut pairs.blocks[start..];
                for &row in &self.rows {
                    one_block_at_a_time();
                    column[row] = column[row].plus(lanes);
                }
            }
        }
    }
}

/// Each row is given as its block's chunks and its lane.
#[inline(always)]
fn count_rows(lanes: &[Block<u16>], rows: [(&[Block<u16>], usize); ROWS]) -> [Block<u16>; ROWS] {
    let [mut a, mut b, mut c, mut d] = [Block::default(); ROWS];
    for (chunk, &lanes) in lanes.iter().enumerate() {
        one_block_at_a_time();
        a = add_ones(a, lanes, rows[0].0[chunk].0[rows[0].1]);
        b = add_ones(b, lanes, rows[1].0[chunk].0[rows[1].1]);
        c = add_ones(c, lanes, rows[2].0[chunk].0[rows[2].1]);
        d = add_ones(d, lanes, rows[3].0[chunk].0[rows[3].1]);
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
