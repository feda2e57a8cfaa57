//! The margins of the cells, made to fit the sieve's lanes.
//!
//! Large votes are scaled down and rounded up, and rare labels share a channel that gets the best of
//! their votes. Both can only lower a floor, so the sieve loses no support by them.

use std::cmp::Reverse;

use paretree_model::Problem;

use super::rounds::Score;
use crate::search::space::Block;

pub(super) struct Margins {
    pub channels: usize,
    pub of_cells: Vec<i32>,
    weight: Score,
    scale: Score,
    first_votes: Score,
    /// The largest sum of margins, without its sign, that any cells can have.
    largest_sum: Score,
}

impl Margins {
    pub fn new(problem: &Problem, memory_limit: usize) -> Self {
        const MAX_CHANNELS: usize = 15;
        /// About how many arrays of sums, each as long as the cells at worst, one thread holds.
        const ARRAYS: usize = 4;
        let cells = &problem.cells;
        let channel_bytes =
            ARRAYS * rayon::current_num_threads() * cells.len().max(1) * size_of::<Block<i32>>();
        let channels = (memory_limit / channel_bytes).min(cells.labels() - 1).clamp(1, MAX_CHANNELS);
        let mut totals: Vec<_> = (0..cells.labels()).map(|label| (Reverse(0), label)).collect();
        for &(label, vote) in (0..cells.len()).flat_map(|cell| cells.votes(cell)) {
            totals[label.index()].0.0 += vote;
        }
        totals.sort_unstable();
        let mut place = vec![channels; cells.labels()];
        totals.iter().take(channels).enumerate().for_each(|(index, &(_, label))| place[label] = index);

        let weight: u64 = (0..cells.len()).map(|cell| cells.weight(cell)).sum();
        let scale = weight.div_ceil(1 << 28).max(1);
        let (mut of_cells, mut first_votes) = (Vec::with_capacity(cells.len() * channels), 0);
        for cell in 0..cells.len() {
            let mut votes = [0; MAX_CHANNELS + 1];
            for &(label, vote) in cells.votes(cell) {
                let shared = &mut votes[place[label.index()]];
                *shared = (vote.div_ceil(scale) as i32).max(*shared);
            }
            first_votes += Score::from(votes[0]);
            of_cells.extend(votes[1..=channels].iter().map(|vote| vote - votes[0]));
        }
        let most = |sign: i32| {
            let of_cell = |margins: &[i32]| margins.iter().fold(0, |most, margin| most.max(sign * margin));
            of_cells.chunks_exact(channels).map(of_cell).map(Score::from).sum::<Score>()
        };
        let largest_sum = most(1).max(most(-1));
        Self { channels, of_cells, weight: weight as Score, scale: scale as Score, first_votes, largest_sum }
    }

    /// The least gain with which the loss can be at most `limit`.
    pub fn needed(&self, limit: Score) -> Score {
        let votes = (self.weight - limit + self.scale - 1) / self.scale;
        if limit < 0 { Score::MAX } else { votes - self.first_votes }
    }

    /// Whether every sum and gain fits in 16 bits.
    pub fn are_narrow(&self) -> bool {
        self.largest_sum <= i16::MAX.into()
    }

    /// The difference between a cell's best and worst label.
    pub fn spread(&self, cell: usize) -> Score {
        let margins = self.of_cells[cell * self.channels..][..self.channels].iter();
        Score::from(
            margins.clone().fold(0, |most, &margin| most.max(margin))
                - margins.fold(0, |least, &margin| least.min(margin)),
        )
    }
}
