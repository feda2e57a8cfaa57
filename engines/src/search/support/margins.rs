//! The votes of the cells, made to fit the sieve's lanes.
//!
//! Large votes are scaled down and rounded up, and rare labels share a channel that gets the best of
//! their votes. Both can only lower a floor, so the sieve loses no support by them.

use paretree_model::{Cells, Label, Loss};

use super::rounds::Score;
use crate::search::space::{Block, Stats};

/// Channels beyond this would cost more than the supports that they stop.
const MAX_CHANNELS: usize = 32;
/// About how many arrays of sums, each as long as the cells at worst, one thread holds.
const ARRAYS: usize = 4;

/// What each cell adds to the sums of its group. A group gains its largest sum, or 0.
pub(super) enum Terms {
    /// One channel: what the second label saves over the first.
    Margins(Vec<i32>),
    /// A channel for each label.
    Votes(Stats),
}

pub(super) struct Margins {
    pub terms: Terms,
    pub channels: usize,
    /// Whether every sum and gain fits in 16 bits.
    pub narrow: bool,
    /// The loss of always answering label 0, if the sums are those of the true votes.
    pub exact_base: Option<Score>,
    /// The channel of each label.
    place: Vec<Option<usize>>,
    weight: Score,
    scale: Score,
    /// The votes that a gain of 0 stands for.
    base: Score,
}

impl Margins {
    /// The margins for models that answer only with these labels, of which the common ones come first.
    pub fn new(cells: &Cells, labels: &[Label], memory_limit: usize) -> Self {
        let channel_bytes = ARRAYS * rayon::current_num_threads() * cells.len() * size_of::<Block<i32>>();
        let channels = (memory_limit / channel_bytes).min(labels.len()).clamp(2, MAX_CHANNELS);
        let mut place = vec![None; cells.labels()];
        for (index, label) in labels.iter().enumerate() {
            place[label.index()] = Some(index.min(channels - 1));
        }
        let (weight, scale) = (weight(cells), scale(cells));
        let fill = |cell, votes: &mut [Score]| {
            for &(label, vote) in cells.votes(cell) {
                if let Some(channel) = place[label.index()] {
                    votes[channel] = votes[channel].max(vote.div_ceil(scale) as Score);
                }
            }
        };
        let (mut base, mut largest_sums) = (0, [0, 0]);
        let terms = if channels == 2 {
            let margin = |cell| {
                let mut votes = [0; 2];
                fill(cell, &mut votes);
                base += votes[0];
                largest_sums[usize::from(votes[1] > votes[0])] += (votes[1] - votes[0]).abs();
                (votes[1] - votes[0]) as i32
            };
            Terms::Margins((0..cells.len()).map(margin).collect())
        } else {
            let votes = Stats::new(cells.len(), channels, |cell| {
                let mut votes = [0; MAX_CHANNELS];
                fill(cell, &mut votes);
                votes.into_iter().enumerate().take(channels)
            });
            let top = |cell| votes.of(cell).iter().map(|term| term.1).max().unwrap_or(0);
            largest_sums[0] = (0..cells.len()).map(top).sum();
            Terms::Votes(votes)
        };
        let exact = scale == 1 && channels == cells.labels();
        let first_loss = (0..cells.len()).map(|cell| cells.loss(cell, Label(0)) as Score);
        Self {
            terms,
            exact_base: exact.then(|| first_loss.sum()),
            place,
            channels: if channels == 2 { 1 } else { channels },
            narrow: largest_sums.iter().all(|&sum| sum <= i16::MAX.into()),
            weight: weight as Score,
            scale: scale as Score,
            base,
        }
    }

    /// Turns the exact sums of a group into its votes, up to a constant.
    #[inline]
    pub fn read_votes(&self, votes: &mut [Score], sum: impl Fn(usize) -> Score) {
        let unstored = usize::from(self.channels == 1);
        for (vote, place) in votes.iter_mut().zip(&self.place) {
            *vote = place.and_then(|place| place.checked_sub(unstored)).map_or(0, &sum);
        }
    }

    /// The least gain with which the loss can be at most `limit`.
    #[inline]
    pub fn needed(&self, limit: Score) -> Score {
        match (limit, self.scale) {
            (..0, _) => Score::MAX,
            (_, 1) => self.weight - limit - self.base,
            (_, scale) => (self.weight - limit + scale - 1) / scale - self.base,
        }
    }
}

/// For each cell, the most by which moving it to another group can change a gain.
pub(super) fn spreads(cells: &Cells) -> Vec<Score> {
    let scale = scale(cells);
    let spread = |cell| {
        let votes = cells.votes(cell).iter().map(|vote| vote.1.div_ceil(scale));
        let least = votes.clone().min().filter(|_| cells.votes(cell).len() == cells.labels());
        (votes.max().unwrap_or(0) - least.unwrap_or(0)) as Score
    };
    (0..cells.len()).map(spread).collect()
}

pub(super) fn weight(cells: &Cells) -> Loss {
    (0..cells.len()).map(|cell| cells.weight(cell)).sum()
}

/// The divisor with which all sums fit in 32 bits.
fn scale(cells: &Cells) -> Loss {
    weight(cells).div_ceil(1 << 28).max(1)
}
