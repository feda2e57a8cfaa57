//! The vote of partial models, and the order that breaks its ties.

use paretree_model::Label;

use crate::anytime::bits::Bits;

/// An order of the labels that is settled only as far as ties have called for.
#[derive(Clone)]
pub(super) struct Ranking {
    /// Pairs in which the first must come before the second.
    demands: Vec<(Label, Label)>,
    pub order: Vec<Label>,
}

impl Ranking {
    pub fn new(labels: usize) -> Self {
        Self { demands: Vec::new(), order: (0..labels).map(Label::new).collect() }
    }

    /// The ranking in which one label beats these, unless earlier demands forbid it.
    pub fn favouring(&self, winner: Label, tied: &[Label]) -> Option<Self> {
        let mut demands = self.demands.clone();
        demands.extend(tied.iter().filter(|&&label| label != winner).map(|&label| (winner, label)));
        let (mut left, mut order) = (self.order.clone(), Vec::new());
        while !left.is_empty() {
            let is_free =
                |&label: &Label| !demands.iter().any(|pair| pair.1 == label && left.contains(&pair.0));
            order.push(left.remove(left.iter().position(is_free)?));
        }
        Some(Self { demands, order })
    }

    /// The cells that each label wins, given the regions of each member.
    pub fn winners(&self, members: &[&[(Label, Bits)]], all: &Bits) -> Vec<(Label, Bits)> {
        let none = all.minus(all);
        // For each label and each n from 1: the cells on which it has at least n votes.
        let mut tallies: Vec<(Label, Vec<Bits>)> = Vec::new();
        for &label in &self.order {
            let mut at_least = Vec::new();
            for (_, cells) in members.iter().flat_map(|regions| *regions).filter(|region| region.0 == label) {
                at_least.resize(members.len(), none.clone());
                for count in (0..members.len()).rev() {
                    let (fewer, own) = at_least.split_at_mut(count);
                    own[0].add_common(fewer.last().unwrap_or(all), cells);
                }
            }
            tallies.extend((!at_least.is_empty()).then_some((label, at_least)));
        }
        let (mut open, mut won) = (all.clone(), Vec::new());
        for count in (0..members.len()).rev() {
            for (label, at_least) in &tallies {
                won.push((*label, at_least[count].and(&open)));
                open.keep(&at_least[count], false);
            }
            if open.is_empty() {
                break;
            }
        }
        won
    }
}
