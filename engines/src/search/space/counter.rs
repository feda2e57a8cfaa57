//! Keeps a table of pair counts up to date as its set of cells changes.

use std::sync::OnceLock;

use paretree_model::{Budget, Stopped};

use super::histogram::{self, Histogram, Slots};
use super::pacer::{self, Pacer};
use super::popcount::{self, Groups, Packer};
use super::{CellSet, LANES, Lane, Pairs, Questions, Stats, kernel};

/// Above this many bytes, a byte for each cell and question is not kept, and histograms do all the work.
const MAX_ANSWER_BYTES: usize = 64 << 20;

/// The cells' answers to the questions, in the forms that counting needs. Threads share it.
pub(crate) struct Layout<'a> {
    pub(crate) questions: &'a Questions<'a>,
    /// For each question, the cells in which it holds.
    pub(crate) sets: Vec<CellSet>,
    answers: OnceLock<Vec<[u8; LANES]>>,
    slots: OnceLock<Slots>,
}

impl<'a> Layout<'a> {
    /// There must be fewer than 65,536 questions.
    pub(crate) fn new(questions: &'a Questions<'a>) -> Self {
        Self { questions, sets: questions.all_cells(), answers: OnceLock::new(), slots: OnceLock::new() }
    }

    fn answer_bytes(&self) -> usize {
        self.questions.problem.cells.len() * self.sets.len().next_multiple_of(LANES)
    }

    fn answers(&self) -> &[[u8; LANES]] {
        self.answers.get_or_init(|| {
            let mut answers = vec![[0; LANES]; self.answer_bytes() / LANES];
            transpose(&self.sets, &mut answers);
            answers
        })
    }
}

kernel! {
    fn transpose(sets: &[CellSet], answers: &mut [[u8; LANES]]) {
        let width = sets.len().div_ceil(LANES);
        for (byte, cells) in answers.chunks_mut(8 * width.max(1)).enumerate() {
            for (block, sets) in sets.chunks(LANES).enumerate() {
                let mut bits = [0u8; LANES];
                for (bits, set) in bits.iter_mut().zip(sets) {
                    *bits = (set.words()[byte / 8] >> (byte % 8 * 8)) as u8;
                }
                for (bit, cell) in cells.chunks_exact_mut(width).enumerate() {
                    for (answer, bits) in cell[block].iter_mut().zip(bits) {
                        *answer = bits >> bit & 1;
                    }
                }
            }
        }
    }
}

/// Statistics to count over a layout. Threads share it.
pub(crate) struct Counting<'a> {
    pub(crate) layout: &'a Layout<'a>,
    stats: &'a Stats,
    groups: Option<Groups>,
    /// Cycles to add one chunk of cells to one block.
    chunk_cycles: f64,
}

impl<'a> Counting<'a> {
    pub(crate) fn new(layout: &'a Layout<'a>, stats: &'a Stats) -> Self {
        let groups = (layout.answer_bytes() <= MAX_ANSWER_BYTES).then(|| Groups::new(stats));
        Self { layout, stats, groups, chunk_cycles: if counts_bits_in_vectors() { 1.5 } else { 5.0 } }
    }

    /// About how many statistics a cell has.
    pub(crate) fn terms_of_a_cell(&self) -> usize {
        (self.stats.terms() / self.stats.cells().max(1)).max(1)
    }

    /// The groups, if they are the quicker way to apply a change of this many cells.
    fn groups_if_quicker<L>(&self, cells: usize) -> Option<&Groups> {
        let (questions, features) = (self.layout.sets.len(), self.layout.questions.problem.features().len());
        let terms = cells * self.stats.terms() / self.stats.cells().max(1);
        let by_histogram = terms * features * (features + 8) + 2 * questions.pow(2) * self.stats.channels();
        let blocks = (questions * questions.div_ceil(LANES)) as f64;
        self.groups
            .as_ref()
            .filter(|groups| groups.cycles::<L>(cells, self.chunk_cycles) * blocks <= by_histogram as f64)
    }
}

fn counts_bits_in_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bitalg");
    #[cfg(not(target_arch = "x86_64"))]
    true
}

/// One thread's room for counting. A table's lanes must be wide enough for the sums over its set.
pub(crate) struct Counter<'a, L> {
    counting: &'a Counting<'a>,
    pacer: Pacer<'a>,
    packer: Packer,
    histogram: Histogram<L>,
    changes: [Vec<u32>; 2],
}

impl<'a, L: Lane> Counter<'a, L> {
    pub(crate) fn new(counting: &'a Counting<'a>, budget: &'a Budget) -> Self {
        let (packer, histogram, changes) = Default::default();
        Self { counting, pacer: Pacer::new(budget), packer, histogram, changes }
    }

    /// The table of the empty set.
    pub(crate) fn empty(&mut self) -> Result<Pairs<L>, Stopped> {
        Pairs::new(self.counting.layout.sets.len(), self.counting.stats.channels(), &mut self.pacer)
    }

    /// The table of a set.
    pub(crate) fn count(&mut self, set: &CellSet) -> Result<Pairs<L>, Stopped> {
        let mut pairs = self.empty()?;
        self.change(&mut pairs, (&CellSet::default(), set), set.len())?;
        Ok(pairs)
    }

    /// Turns the table of `from` into that of `to`, which differ in so many cells. After a stop, table
    /// and counter are of no use.
    fn change(
        &mut self,
        pairs: &mut Pairs<L>,
        (from, to): (&CellSet, &CellSet),
        cells: usize,
    ) -> Result<(), Stopped> {
        let Counting { layout, stats, .. } = *self.counting;
        if let Some(groups) = self.counting.groups_if_quicker::<L>(cells) {
            return popcount::change(
                pairs,
                &mut self.packer,
                (layout.answers(), groups),
                (from, to),
                &mut self.pacer,
            );
        }
        list_changes(from, to, &mut self.changes);
        let slots = layout.slots.get_or_init(|| Slots::new(layout.questions));
        self.histogram.make_room(pairs, &mut self.pacer)?;
        let steps = self.counting.terms_of_a_cell() * layout.questions.problem.features().len().pow(2);
        for (cells, sign) in self.changes.iter().zip([1, -1]) {
            for cells in cells.chunks((4 * pacer::STRIDE / steps.max(1)).clamp(1, histogram::BATCH)) {
                self.pacer.spend(cells.len() * steps)?;
                self.histogram.count(pairs, (slots, stats), cells, sign);
            }
        }
        self.histogram.flush(pairs, slots, &mut self.pacer)
    }
}

kernel! {
    fn list_changes(from: &CellSet, to: &CellSet, changes: &mut [Vec<u32>; 2]) {
        changes.iter_mut().for_each(Vec::clear);
        to.list_without(from, &mut changes[0]);
        from.list_without(to, &mut changes[1]);
    }
}

/// A table that moves from set to set, at a cost that grows with their difference.
pub(crate) struct Cursor<L> {
    set: CellSet,
    pairs: Pairs<L>,
}

impl<L: Lane> Cursor<L> {
    pub(crate) fn new(counter: &mut Counter<L>) -> Result<Self, Stopped> {
        Ok(Self { set: CellSet::empty(counter.counting.stats.cells()), pairs: counter.empty()? })
    }

    /// The number of cells that a move to `set` would count.
    pub(crate) fn effort(&self, set: &CellSet) -> usize {
        set.len().min(set.distance(&self.set))
    }

    /// Jumps to where another cursor is.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.set.copy_from(&other.set);
        self.pairs.blocks.copy_from_slice(&other.pairs.blocks);
        self.pairs.totals.copy_from_slice(&other.pairs.totals);
    }

    pub(crate) fn move_to(&mut self, set: &CellSet, counter: &mut Counter<L>) -> Result<&Pairs<L>, Stopped> {
        let (distance, size) = (set.distance(&self.set), set.len());
        if distance < size {
            counter.change(&mut self.pairs, (&self.set, set), distance)?;
        } else {
            self.pairs.clear();
            counter.change(&mut self.pairs, (&CellSet::default(), set), size)?;
        }
        self.set.copy_from(set);
        Ok(&self.pairs)
    }
}
