//! For each pair of questions, the statistics of the cells in which both hold.

use paretree_model::Stopped;

use super::pacer::Pacer;
use super::{Block, LANES, Lane, kernel, one_block_at_a_time};

/// A symmetric table over one set of cells. A *row* is one question, and the lanes of a block are
/// [`LANES`] others. Lanes past the last question stand for questions that never hold.
#[derive(Clone, Debug)]
pub(crate) struct Pairs<L> {
    questions: usize,
    channels: usize,
    /// By block, then row, then channel. One more row, after the questions, always holds.
    pub(super) blocks: Vec<Block<L>>,
    /// Each channel's sum over the whole set.
    pub(super) totals: Vec<L>,
}

impl<L: Lane> Pairs<L> {
    /// The table of the empty set.
    pub(super) fn new(questions: usize, channels: usize, pacer: &mut Pacer) -> Result<Self, Stopped> {
        let mut blocks = Vec::new();
        pacer.lengthen(&mut blocks, questions.div_ceil(LANES) * (questions + 1) * channels)?;
        Ok(Self { questions, channels, blocks, totals: vec![L::default(); channels] })
    }

    #[inline(always)]
    pub(crate) fn questions(&self) -> usize {
        self.questions
    }

    #[inline(always)]
    pub(crate) fn channels(&self) -> usize {
        self.channels
    }

    /// The number of blocks across one row.
    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.questions.div_ceil(LANES)
    }

    /// One block of every row, by row and then channel, and the same block of [`Self::single`].
    #[inline(always)]
    pub(crate) fn column(&self, block: usize) -> (&[Block<L>], &[Block<L>]) {
        let column = &self.blocks[self.index(block, 0)..self.index(block + 1, 0)];
        column.split_at(self.questions * self.channels)
    }

    /// A channel's sum over the cells in which both questions hold.
    #[inline(always)]
    pub(crate) fn both(&self, row: usize, other: usize, channel: usize) -> L {
        self.blocks[self.index(other / LANES, row) + channel].0[other % LANES]
    }

    /// A channel's sum over the cells in which a question holds.
    #[inline(always)]
    pub(crate) fn single(&self, question: usize, channel: usize) -> L {
        self.both(self.questions, question, channel)
    }

    /// Each channel's sum over the whole set.
    #[inline(always)]
    pub(crate) fn totals(&self) -> &[L] {
        &self.totals
    }

    /// Becomes the table of the cells of `whole` that are not in its subset `part`.
    pub(crate) fn assign_rest(&mut self, whole: &Self, part: &Self) {
        subtract(&mut self.blocks, &whole.blocks, &part.blocks);
        for (channel, total) in self.totals.iter_mut().enumerate() {
            *total = whole.totals[channel].minus(part.totals[channel]);
        }
    }

    pub(super) fn clear(&mut self) {
        self.blocks.fill(Block::default());
        self.totals.fill(L::default());
    }

    /// Where the channels of one row of one block start.
    #[inline(always)]
    pub(super) fn index(&self, block: usize, row: usize) -> usize {
        (block * (self.questions + 1) + row) * self.channels
    }
}

kernel! {
    fn subtract<L: Lane>(rest: &mut [Block<L>], whole: &[Block<L>], part: &[Block<L>]) {
        for ((rest, whole), part) in rest.iter_mut().zip(whole).zip(part) {
            one_block_at_a_time();
            *rest = whole.minus(*part);
        }
    }
}
