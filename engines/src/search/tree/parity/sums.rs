//! The splits of a set, with the loss of each label and the balance on every side.

use std::ops::Range;

use paretree_model::{FeatureKind, Label, PredicateId};
use smallvec::SmallVec;

use super::Groups;
use crate::search::space::{CellSet, Questions};

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) losses: [i64; 2],
    pub(super) balance: i64,
    pub(super) samples: i64,
}

impl Sums {
    fn plus(self, other: Self, sign: i64) -> Self {
        Self {
            losses: [0, 1].map(|label| self.losses[label] + sign * other.losses[label]),
            balance: self.balance + sign * other.balance,
            samples: self.samples + sign * other.samples,
        }
    }
}

pub(super) struct Side {
    pub(super) question: usize,
    pub(super) holds: bool,
    pub(super) sums: Sums,
}

pub(super) struct Split {
    pub(super) predicate: PredicateId,
    pub(super) sides: SmallVec<[Side; 2]>,
}

/// The sums of a set of cells at each level of each feature.
#[derive(Clone)]
pub(super) struct Histogram(Vec<Sums>);

/// The sums of each cell, and where in a histogram they go.
pub(super) struct Ledger<'a> {
    questions: &'a Questions<'a>,
    of_cell: Vec<Sums>,
    /// The first slot of each feature, and the number of slots.
    starts: Vec<usize>,
    /// By cell and then feature.
    slots: Vec<u32>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(questions: &'a Questions<'a>, groups: &Groups) -> Self {
        let (features, cells) = (questions.problem.features(), &questions.problem.cells);
        let mut starts = vec![0];
        features.iter().for_each(|feature| starts.push(starts[starts.len() - 1] + feature.levels as usize));
        let of_cell = |cell| {
            let losses = [0, 1].map(|label| cells.loss(cell, Label(label)) as i64);
            Sums { losses, balance: groups.balances[cell], samples: cells.samples(cell) as i64 }
        };
        let slots = |cell| {
            features.iter().zip(&starts).map(move |(feature, &start)| start as u32 + feature.codes[cell])
        };
        let slots = (0..cells.len()).flat_map(slots).collect();
        Self { questions, of_cell: (0..cells.len()).map(of_cell).collect(), starts, slots }
    }

    pub(super) fn total(&self, cells: &[usize]) -> Sums {
        cells.iter().fold(Sums::default(), |sum, &cell| sum.plus(self.of_cell[cell], 1))
    }

    pub(super) fn histogram(&self, cells: impl Iterator<Item = usize>) -> Histogram {
        let mut histogram = Histogram(vec![Sums::default(); self.starts[self.starts.len() - 1]]);
        self.add(&mut histogram, cells);
        histogram
    }

    fn add(&self, Histogram(bins): &mut Histogram, cells: impl Iterator<Item = usize>) {
        let features = self.starts.len() - 1;
        for cell in cells {
            let sums = self.of_cell[cell];
            for &slot in &self.slots[cell * features..][..features] {
                bins[slot as usize] = bins[slot as usize].plus(sums, 1);
            }
        }
    }

    /// Every predicate that sends the cells more than one way; of thresholds that split alike, the lowest.
    pub(super) fn splits(&self, Histogram(bins): &Histogram) -> Vec<Split> {
        let (questions, mut splits) = (self.questions, Vec::with_capacity(self.questions.len()));
        for (index, feature) in questions.problem.features().iter().enumerate() {
            let levels = &bins[self.starts[index]..self.starts[index + 1]];
            let all = levels.iter().fold(Sums::default(), |sum, &level| sum.plus(level, 1));
            let (mut sides, mut above) = (SmallVec::<[Side; 2]>::new(), all);
            for question in questions.of_feature(index) {
                let level = questions.level(index, question) as usize;
                let (mut holding, mut is_new) = (levels[level], true);
                if feature.kind == FeatureKind::Ordered {
                    above = above.plus(levels[level - 1], -1);
                    (holding, is_new) = (above, levels[level - 1].samples > 0);
                }
                if !questions.is_wide(index) {
                    sides.push(Side { question, holds: false, sums: all.plus(holding, -1) });
                }
                sides.push(Side { question, holds: true, sums: holding });
                if !questions.is_wide(index) || sides.len() == levels.len() {
                    let sides = std::mem::take(&mut sides);
                    if is_new && sides.iter().all(|side| side.sums.samples < all.samples) {
                        splits.push(Split { predicate: questions.predicate(index, question), sides });
                    }
                }
            }
        }
        splits
    }
}

/// Gives the histograms of a set's sides. Asked by rising question, it counts a cell once for each feature.
pub(super) struct Sweep<'a> {
    ledger: &'a Ledger<'a>,
    cells: &'a CellSet,
    whole: &'a Histogram,
    /// The feature that was last asked about, and the cells at each of its levels.
    feature: usize,
    by_level: Vec<Vec<usize>>,
    /// Some of those levels, and the histogram of their cells.
    counted: Option<(Range<usize>, Histogram)>,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(ledger: &'a Ledger<'a>, cells: &'a CellSet, whole: &'a Histogram) -> Self {
        Self { ledger, cells, whole, feature: usize::MAX, by_level: Vec::new(), counted: None }
    }

    pub(super) fn histogram(&mut self, side: &Side) -> Histogram {
        let index = self.ledger.questions.feature(side.question);
        let feature = &self.ledger.questions.problem.features()[index];
        if std::mem::replace(&mut self.feature, index) != index {
            self.by_level.iter_mut().for_each(Vec::clear);
            self.by_level.resize(feature.levels as usize, Vec::new());
            self.cells.iter().for_each(|cell| self.by_level[feature.codes[cell] as usize].push(cell));
            self.counted = None;
        }
        let level = self.ledger.questions.level(index, side.question) as usize;
        let is_ordered = feature.kind == FeatureKind::Ordered;
        let wanted = if is_ordered { 0..level } else { level..level + 1 };
        let usable = self
            .counted
            .take()
            .filter(|(levels, _)| levels.start == wanted.start && levels.end <= wanted.end);
        let (done, mut part) =
            usable.unwrap_or_else(|| (wanted.start..wanted.start, self.ledger.histogram(std::iter::empty())));
        self.ledger.add(&mut part, self.by_level[done.end..wanted.end].iter().flatten().copied());
        let part = &self.counted.insert((wanted, part)).1;
        if side.holds == is_ordered {
            Histogram(self.whole.0.iter().zip(&part.0).map(|(whole, &part)| whole.plus(part, -1)).collect())
        } else {
            part.clone()
        }
    }
}
