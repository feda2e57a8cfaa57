//! The loss as a sum over demands.
//!
//! Rank a cell's labels by vote. For each k, one demand asks for one of the top k labels, and weighs
//! the drop from the k-th vote to the next. An answer fails exactly the demands above its rank, and
//! their weights add up to what it loses beyond the cell's floor.

use std::cmp::Reverse;

use paretree_model::{Label, Loss, Problem};
use rustsat::types::Lit;

/// That a cell gets one of some labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Demand {
    /// The cell.
    pub cell: usize,
    /// The labels that it may get.
    pub accepted: Vec<Label>,
}

impl Demand {
    /// Of one literal for each label, those of the accepted labels.
    pub(crate) fn among(&self, by_label: &[Lit]) -> impl Iterator<Item = Lit> {
        self.accepted.iter().map(|label| by_label[label.index()])
    }
}

/// A model's loss is the floor plus the weights of the demands that it fails.
#[derive(Clone, Debug, Default)]
pub struct Objective {
    /// The loss of a model that meets every demand.
    pub floor: Loss,
    /// Each demand with its weight. Cells with similar levels are neighbours.
    pub demands: Vec<(Demand, Loss)>,
}

impl Objective {
    /// The loss of any model.
    pub fn new(problem: &Problem) -> Self {
        Self::over(problem, &(0..problem.features().len()).collect::<Vec<_>>())
    }

    /// The loss of the models that test only these features. Cells that the features cannot tell apart
    /// get one answer, so their votes are pooled on the first of them, which raises the floor.
    pub fn over(problem: &Problem, features: &[usize]) -> Self {
        let levels = |cell: usize| features.iter().map(move |&at| problem.features()[at].codes[cell]);
        let mut cells: Vec<_> = (0..problem.cells.len()).collect();
        cells.sort_by(|&a, &b| levels(a).cmp(levels(b)));
        let mut objective = Self::default();
        for pool in cells.chunk_by(|&a, &b| levels(a).eq(levels(b))) {
            objective.add(problem, pool);
        }
        objective
    }

    fn add(&mut self, problem: &Problem, pool: &[usize]) {
        let mut votes: Vec<_> = pool.iter().flat_map(|&cell| problem.cells.votes(cell)).copied().collect();
        votes.sort_unstable_by_key(|&(label, _)| label);
        let total = |votes: &[(Label, Loss)]| (votes[0].0, votes.iter().map(|vote| vote.1).sum::<Loss>());
        let mut ranked: Vec<_> = votes.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        ranked.sort_by_key(|&(_, vote)| Reverse(vote));
        let vote = |rank: usize| ranked.get(rank).map_or(0, |&(_, vote)| vote);
        self.floor += pool.iter().map(|&cell| problem.cells.weight(cell)).sum::<Loss>() - vote(0);
        // A demand that accepts every label is always met.
        for top in (1..=ranked.len()).filter(|&top| top < problem.cells.labels()) {
            let weight = vote(top - 1) - vote(top);
            if weight > 0 {
                let accepted = ranked[..top].iter().map(|&(label, _)| label).collect();
                self.demands.push((Demand { cell: pool[0], accepted }, weight));
            }
        }
    }
}
