//! Pair counts by two-dimensional histograms, for features with many levels.
//!
//! A cell is counted once for each pair of features, at its two levels. Suffix sums then give the
//! counts of all nested thresholds, so the work per cell grows with features squared.

use std::ops::Range;

use paretree_model::{FeatureKind, Stopped};

use super::pacer::Pacer;
use super::{LANES, Lane, Pairs, Questions, Stats, kernel};

/// Cells counted against one feature at a time, so that their slots stay in cache.
pub(super) const BATCH: usize = 2048;
/// Second features counted at a time, so that their bins stay in the nearest cache.
const TILE: usize = 4;

/// For each cell and feature, the last question that holds, or a spare slot past the questions.
pub(super) struct Slots {
    slots: Vec<u16>,
    /// Each feature's questions, and whether they are nested.
    features: Vec<(Range<usize>, bool)>,
}

impl Slots {
    pub(super) fn new(questions: &Questions) -> Self {
        let features = questions.problem.features();
        let spare = u16::try_from(questions.len()).expect("a table over this many questions is too large");
        let mut slots = vec![spare; questions.problem.cells.len() * features.len()];
        for (batch, rows) in slots.chunks_mut(BATCH * features.len().max(1)).enumerate() {
            for (index, feature) in features.iter().enumerate() {
                let codes = &feature.codes[batch * BATCH..];
                for (row, &code) in rows.chunks_exact_mut(features.len()).zip(codes) {
                    row[index] = questions.at_level(index, code).map_or(spare, |question| question as u16);
                }
            }
        }
        let ranges = features.iter().enumerate();
        let ranges = ranges
            .map(|(index, feature)| (questions.of_feature(index), feature.kind == FeatureKind::Ordered));
        Self { slots, features: ranges.collect() }
    }
}

/// The histograms of a change to a table. Only pairs whose second feature is not the earlier are used.
#[derive(Default)]
pub(super) struct Histogram<L> {
    /// By channel, first slot and second slot. It is all zero between changes.
    bins: Vec<L>,
    batch: Vec<u16>,
    terms: Vec<(usize, L)>,
    /// For each term, where its row of bins starts, and its value.
    rows: Vec<(usize, L)>,
}

impl<L: Lane> Histogram<L> {
    pub(super) fn make_room(&mut self, pairs: &Pairs<L>, pacer: &mut Pacer) -> Result<(), Stopped> {
        pacer.lengthen(&mut self.bins, pairs.channels() * (pairs.questions() + 1).pow(2))
    }

    /// Counts up to [`BATCH`] cells, each `sign` times.
    pub(super) fn count(
        &mut self,
        pairs: &mut Pairs<L>,
        (slots, stats): (&Slots, &Stats),
        cells: &[u32],
        sign: i64,
    ) {
        let (side, features) = (pairs.questions() + 1, slots.features.len());
        self.batch.clear();
        self.terms.clear();
        for &cell in cells {
            for &(channel, value) in stats.of(cell as usize) {
                let (channel, value) = (channel as usize, L::from_i64(sign * value));
                pairs.totals[channel] = pairs.totals[channel].plus(value);
                self.batch.extend_from_slice(&slots.slots[cell as usize * features..][..features]);
                self.terms.push((channel * side, value));
            }
        }
        for first in 0..features {
            self.rows.clear();
            let slots = self.batch.chunks_exact(features).zip(&self.terms);
            self.rows.extend(
                slots.map(|(slots, &(start, value))| ((start + slots[first] as usize) * side, value)),
            );
            let mut second = first;
            while second < features {
                second += match features - second {
                    TILE.. => self.count_tile::<TILE>(features, second),
                    2.. => self.count_tile::<2>(features, second),
                    _ => self.count_tile::<1>(features, second),
                };
            }
        }
    }

    /// Counts the batch against `N` features from `second` on, and returns `N`.
    fn count_tile<const N: usize>(&mut self, features: usize, second: usize) -> usize {
        let bins = &mut self.bins[..];
        for (slots, &(row, value)) in self.batch.chunks_exact(features).zip(&self.rows) {
            for &slot in &slots[second..second + N] {
                let bin = &mut bins[row + slot as usize];
                *bin = bin.plus(value);
            }
        }
        N
    }

    /// Adds what was counted to the table.
    pub(super) fn flush(
        &mut self,
        pairs: &mut Pairs<L>,
        slots: &Slots,
        pacer: &mut Pacer,
    ) -> Result<(), Stopped> {
        let side = pairs.questions() + 1;
        for (channel, bins) in self.bins.chunks_exact_mut(side * side).enumerate() {
            flush_channel(pairs, channel, bins, &slots.features);
            bins.fill(L::default());
            pacer.spend(2 * bins.len())?;
        }
        Ok(())
    }
}

kernel! {
    fn flush_channel<L: Lane>(pairs: &mut Pairs<L>, channel: usize, bins: &mut [L], features: &[(Range<usize>, bool)]) {
        let (questions, channels) = (pairs.questions(), pairs.channels());
        let side = questions + 1;
        for (index, (own, nested)) in features.iter().enumerate() {
            for row in own.clone().rev() {
                let (line, next) = bins[row * side..].split_at_mut(side);
                for (other, _) in features[index..].iter().filter(|feature| feature.1) {
                    let mut sum = L::default();
                    for bin in line[other.clone()].iter_mut().rev() {
                        sum = sum.plus(*bin);
                        *bin = sum;
                    }
                }
                if *nested && row + 1 < own.end {
                    for (bin, above) in line[own.start..].iter_mut().zip(&next[own.start..]) {
                        *bin = bin.plus(*above);
                    }
                }
                for block in own.start / LANES..pairs.width() {
                    let lanes = own.start.max(block * LANES)..questions.min((block + 1) * LANES);
                    let at = pairs.index(block, row) + channel;
                    for (sum, bin) in pairs.blocks[at].0[lanes.start % LANES..].iter_mut().zip(&line[lanes]) {
                        *sum = sum.plus(*bin);
                    }
                }
                let at = pairs.index(row / LANES, own.end) + channel;
                let mirrored = pairs.blocks[at..].iter_mut().step_by(channels);
                for (block, bin) in mirrored.zip(line[own.end..questions].iter().chain([&line[row]])) {
                    block.0[row % LANES] = block.0[row % LANES].plus(*bin);
                }
            }
        }
    }
}
