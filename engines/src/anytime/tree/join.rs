//! The best ways to put one subtree from each branch's front under a test.
//!
//! Worths add up, so the branches can be combined one at a time. Subtrees are built only on demand,
//! since most turn out to be dominated.

use std::sync::Arc;

use paretree_model::{Cost, PredicateId};

use super::record::Stairs;
use super::subtree::{Shape, Subtree, Worth, rises};

/// Costs are told apart in this many steps at most.
const COST_STEPS: Cost = 2048;

/// The worth of the first few branches, with the positions of its parts.
#[derive(Clone, Copy)]
struct Sum {
    worth: Worth,
    /// In the layer before.
    earlier: usize,
    /// In the front of the last of those branches.
    own: usize,
}

pub(super) struct Join {
    pub predicate: PredicateId,
    branches: Vec<Stairs>,
    /// The undominated sums, after each branch.
    layers: Vec<Vec<Sum>>,
}

impl Join {
    /// `room` is the most that a subtree may use, and suffices for the test itself.
    pub fn new(predicate: PredicateId, cost: Cost, branches: Vec<Stairs>, room: Worth) -> Self {
        let test = [Sum { worth: Worth { cost, size: 1, won: 0 }, earlier: 0, own: 0 }];
        let mut layers: Vec<Vec<Sum>> = Vec::with_capacity(branches.len());
        for stairs in &branches {
            layers.push(extend(layers.last().map_or(&test, |sums| sums), stairs, room));
        }
        Self { predicate, branches, layers }
    }

    /// By rising cost and rising weight won.
    pub fn worths(&self) -> impl Iterator<Item = Worth> {
        self.layers[self.layers.len() - 1].iter().map(|sum| sum.worth)
    }

    /// The subtree at this position among the worths.
    pub fn subtree(&self, mut step: usize) -> Arc<Subtree> {
        let worth = self.layers[self.layers.len() - 1][step].worth;
        let mut children = Vec::with_capacity(self.branches.len());
        for (layer, stairs) in self.layers.iter().zip(&self.branches).rev() {
            children.push(stairs[layer[step].own].clone());
            step = layer[step].earlier;
        }
        children.reverse();
        Arc::new(Subtree { worth, shape: Shape::Split(self.predicate, children) })
    }

    /// The best subtree of at most this cost, or else the cheapest.
    pub fn within(&self, cost: Cost) -> Arc<Subtree> {
        self.subtree(self.worths().skip(1).take_while(|worth| worth.cost <= cost).count())
    }
}

fn extend(sums: &[Sum], stairs: &Stairs, room: Worth) -> Vec<Sum> {
    let span = room.cost.min(sums[sums.len() - 1].worth.cost + stairs[stairs.len() - 1].worth.cost);
    let shift = Cost::BITS - (span / COST_STEPS).leading_zeros();
    let mut best: Vec<Option<Sum>> = vec![None; (span >> shift) as usize + 1];
    for (own, part) in stairs.iter().map(|subtree| subtree.worth).enumerate() {
        for (earlier, sum) in sums.iter().map(|sum| sum.worth).enumerate() {
            let worth =
                Worth { cost: sum.cost + part.cost, size: sum.size + part.size, won: sum.won + part.won };
            if worth.cost > room.cost {
                break;
            }
            let slot = &mut best[(worth.cost >> shift) as usize];
            if worth.size <= room.size && slot.is_none_or(|old| worth.won > old.worth.won) {
                *slot = Some(Sum { worth, earlier, own });
            }
        }
    }
    let mut most = None;
    best.into_iter().flatten().filter(|sum| rises(&mut most, sum.worth.won)).collect()
}
