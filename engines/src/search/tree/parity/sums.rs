//! The splits of a set, with the loss of each label and the balance on every side.

use paretree_model::{FeatureKind, Label, PredicateId, Problem};
use smallvec::SmallVec;

use super::Groups;
use crate::search::space::Questions;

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

/// Each of these cells with its sums.
pub(super) fn members(
    problem: &Problem,
    groups: &Groups,
    cells: impl Iterator<Item = usize>,
) -> Vec<(usize, Sums)> {
    let of_cell = |cell| {
        let losses = [0, 1].map(|label| problem.cells.loss(cell, Label(label)) as i64);
        (cell, Sums { losses, balance: groups.balances[cell], samples: problem.cells.samples(cell) as i64 })
    };
    cells.map(of_cell).collect()
}

pub(super) fn total(members: &[(usize, Sums)]) -> Sums {
    members.iter().fold(Sums::default(), |sum, member| sum.plus(member.1, 1))
}

/// Every predicate that sends the cells more than one way; of thresholds that split alike, the lowest.
pub(super) fn splits(questions: &Questions, members: &[(usize, Sums)]) -> Vec<Split> {
    let (problem, all) = (questions.problem, total(members));
    let mut splits = Vec::new();
    for (index, feature) in problem.features().iter().enumerate() {
        let mut levels = vec![Sums::default(); feature.levels as usize];
        for &(cell, sums) in members {
            let level = &mut levels[feature.codes[cell] as usize];
            *level = level.plus(sums, 1);
        }
        let (mut sides, mut above) = (SmallVec::new(), all);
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
                let split = Split {
                    predicate: questions.predicate(index, question),
                    sides: std::mem::take(&mut sides),
                };
                splits.extend(Some(split).filter(|split| {
                    is_new && split.sides.iter().all(|side| side.sums.samples < all.samples)
                }));
            }
        }
    }
    splits
}
