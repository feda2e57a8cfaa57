//! F1, which does not add over samples, as a series of problems that do.
//!
//! A model is a pair (FP, FN) of false positives and negatives. With P positives, its F1 is at least
//! a/b exactly when `a·FP + (2b − a)·FN ≤ 2P(b − a)`. So the front of those weighted errors, taken at
//! the best F1 so far, either holds a better pair or proves that there is none (Dinkelbach's method).
//! Only pairs on the convex hull are ever visited, and every class and engine can do the work.

use paretree_model::{Cells, Cost, Front, Label, Limits, Loss, Model, Point, Problem};

use super::Setting;
use crate::{Options, Unsupported, explore};

/// The ticks in a loss of 1. Fractions whose denominators fit [`MAX_WEIGHT`] get different ticks.
pub(super) const ONE: Loss = 1 << 60;
const MAX_WEIGHT: Loss = 1 << 27;

pub(super) fn front(positive: Label, setting: Setting) -> Result<Front, Unsupported> {
    let Setting { problem, options, budget, watch } = setting;
    let scorer = Scorer::new(problem, positive)?;
    let constant = scorer.point(Model::constant(problem.limits.class, positive)).0;
    let mut front = Front::from_constant(constant, problem.max_cost(), 0);
    let mut max_cost = front.max_cost();
    // The first round has no region, so that it gives every cost a good start.
    let mut is_first = true;
    while !budget.is_spent() {
        let best = front.best(max_cost).clone();
        let (a, b) = scorer.point(best.model).1;
        let level = 2 * scorer.positives * (b - a);
        let options = Options { max_loss: (!is_first).then_some(level), ..options.clone() };
        let weighted = explore(&scorer.weighted((a, b), max_cost), &options, budget, &|_| ())?;
        weighted.points().iter().for_each(|point| _ = front.offer(scorer.point(point.model.clone()).0));
        for &(cost, bound) in weighted.lower_bounds() {
            front.prove(cost, scorer.lower_bound((a, b), i128::from(level) - i128::from(bound)));
        }
        watch(&front);
        is_first = false;
        let is_wanted = |loss| setting.options.max_loss.is_none_or(|max_loss| loss <= max_loss);
        let is_open = |&cost: &Cost| front.gap(cost) > 0 && is_wanted(front.lower_bound(cost));
        let highest_open = front.step_ends(max_cost).filter(is_open).max();
        match highest_open {
            // With no progress, no engine can prove more.
            Some(cost) if cost < max_cost || front.best(cost).loss < best.loss => max_cost = cost,
            _ => break,
        }
    }
    Ok(front)
}

struct Scorer<'a> {
    problem: &'a Problem,
    /// The positive label and the other.
    labels: [Label; 2],
    positives: Loss,
    negatives: Loss,
}

impl<'a> Scorer<'a> {
    fn new(problem: &'a Problem, positive: Label) -> Result<Self, Unsupported> {
        let cells = &problem.cells;
        if cells.labels() != 2 || positive.index() > 1 {
            return Err(Unsupported("F1 needs two labels".into()));
        }
        let labels = [positive, Label(1 - positive.0)];
        let [negatives, positives] =
            labels.map(|label| (0..cells.len()).map(|cell| cells.loss(cell, label)).sum());
        match positives {
            0 => Err(Unsupported("F1 needs a sample with the positive label".into())),
            _ if positives + negatives > MAX_WEIGHT => {
                Err(Unsupported(format!("F1 can count a total weight of {MAX_WEIGHT} at the most")))
            }
            _ => Ok(Self { problem, labels, positives, negatives }),
        }
    }

    /// The model's point, and its F1 as a fraction.
    fn point(&self, model: Model) -> (Point, (Loss, Loss)) {
        let problem = self.problem;
        let mut wrong = [0, 0];
        for cell in 0..problem.cells.len() {
            let answer = *model.decide(|id| problem.branch(id, cell));
            wrong[usize::from(answer != self.labels[0])] += problem.cells.loss(cell, answer);
        }
        let [false_positives, false_negatives] = wrong;
        let a = 2 * (self.positives - false_negatives);
        let b = a + false_positives + false_negatives;
        (Point { cost: problem.cost(&model), loss: ticks((b - a).into(), b.into()), model }, (a, b))
    }

    fn weighted(&self, (a, b): (Loss, Loss), max_cost: Cost) -> Problem {
        let (old, [positive, negative]) = (&self.problem.cells, self.labels);
        let mut cells = Cells::new(2);
        for cell in 0..old.len() {
            let votes = [
                (positive, (2 * b - a) * old.loss(cell, negative)),
                (negative, a * old.loss(cell, positive)),
            ];
            cells.push(old.samples(cell), votes[0].1 + votes[1].1, &votes);
        }
        let limits = Limits { max_cost: Some(max_cost), ..self.problem.limits.clone() };
        Problem::new(self.problem.features().to_vec(), cells, limits)
    }

    /// If weighted errors are at most `slack` below the level, then `F1 ≤ a/b + slack / (b·d)`, where
    /// F1's own denominator d lies between P and 2P + N.
    fn lower_bound(&self, (a, b): (Loss, Loss), slack: i128) -> Loss {
        let d = i128::from(if slack > 0 { self.positives } else { 2 * self.positives + self.negatives });
        ticks((i128::from(b - a) * d - slack).max(0), i128::from(b) * d)
    }
}

fn ticks(numerator: i128, denominator: i128) -> Loss {
    (numerator * i128::from(ONE) / denominator) as Loss
}
