//! One member's view of an ensemble.
//!
//! With the other members fixed, each answer in a cell leads to one outcome, and so has one loss. The best
//! member is then the best single model under those losses, and most cells drop out, being decided already.

use std::cmp::Reverse;

use itertools::Itertools;
use paretree_model::{Budget, Cells, Feature, Label, Limits, Loss, Model, Problem, Stopped};

/// Cells between two looks at the clock.
const POLL_CELLS: usize = 1 << 12;

pub(super) struct Seat<'a> {
    problem: &'a Problem,
    /// The labels that members may give, in the order of ties.
    ranking: &'a [Label],
    /// The cells in which the member's answer matters.
    open: Vec<usize>,
    /// For each of them, the loss of each label of the ranking.
    losses: Vec<Loss>,
    /// The loss in all other cells.
    decided: Loss,
}

impl<'a> Seat<'a> {
    pub fn new(
        problem: &'a Problem,
        others: &[Model],
        ranking: &'a [Label],
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let mut seat = Self { problem, ranking, open: Vec::new(), losses: Vec::new(), decided: 0 };
        let others = others.iter().map(|member| seat.ranked(member)).collect_vec();
        let mut votes = vec![0; ranking.len()];
        for cell in 0..problem.cells.len() {
            poll(cell, budget)?;
            votes.fill(0);
            others.iter().for_each(|member| votes[member.decide(|id| problem.branch(id, cell)).index()] += 1);
            let leader = (0..votes.len()).min_by_key(|&rank| Reverse(votes[rank])).unwrap_or(0);
            let wins = |rank: usize| (votes[rank] + 1, Reverse(rank)) > (votes[leader], Reverse(leader));
            let outcome = |rank| problem.cells.loss(cell, ranking[if wins(rank) { rank } else { leader }]);
            let start = seat.losses.len();
            seat.losses.extend((0..ranking.len()).map(outcome));
            // Every cell counts towards the least size of a leaf.
            if problem.limits.min_leaf <= 1 && seat.losses[start..].iter().all_equal() {
                seat.decided += seat.losses[start];
                seat.losses.truncate(start);
            } else {
                seat.open.push(cell);
            }
        }
        Ok(seat)
    }

    /// A model with each label as its position in the ranking, as the seat's own problem has them.
    pub fn ranked(&self, model: &Model) -> Model {
        model
            .map(|id| id, |label| Label::new(self.ranking.iter().take_while(|&other| other != label).count()))
    }

    /// The ensemble's loss with this member in the seat.
    pub fn loss(&self, member: &Model, budget: &Budget) -> Result<Loss, Stopped> {
        let member = self.ranked(member);
        let mut cells = self.open.iter().zip(self.losses.chunks(self.ranking.len())).enumerate();
        cells.try_fold(self.decided, |sum, (at, (&cell, losses))| {
            poll(at, budget)?;
            Ok(sum + losses[member.decide(|id| self.problem.branch(id, cell)).index()])
        })
    }

    /// The number of cells in which the member's answer matters.
    pub fn cells(&self) -> usize {
        self.open.len()
    }

    /// The search for the member, over those of the open cells that are `kept`.
    pub fn problem(
        &self,
        limits: Limits,
        mut kept: impl FnMut() -> bool,
        budget: &Budget,
    ) -> Result<Problem, Stopped> {
        let (mut cells, mut sources, mut votes) = (Cells::new(self.ranking.len()), Vec::new(), Vec::new());
        for (&cell, losses) in self.open.iter().zip(self.losses.chunks(self.ranking.len())).filter(|_| kept())
        {
            poll(sources.len(), budget)?;
            let worst = losses.iter().copied().max().unwrap_or(0);
            votes.clear();
            votes.extend((0..).map(Label).zip(losses.iter().map(|loss| worst - loss)));
            cells.push(self.problem.cells.samples(cell), worst, &votes);
            sources.push(cell);
        }
        let feature = |whole: &Feature| {
            budget.check()?;
            Ok(Feature { codes: sources.iter().map(|&cell| whole.codes[cell]).collect(), ..*whole })
        };
        Ok(Problem::new(
            self.problem.features().iter().map(feature).collect::<Result<_, _>>()?,
            cells,
            limits,
        ))
    }
}

pub(super) fn poll(step: usize, budget: &Budget) -> Result<(), Stopped> {
    if step.is_multiple_of(POLL_CELLS) { budget.check() } else { Ok(()) }
}
