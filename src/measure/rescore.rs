//! Gives an engine's model its fitted leaves and its scores, and checks the engine's loss against them.

use itertools::Itertools;
use paretree_model::{self as model, Model};

use super::Task;
use super::judge::Rule;
use super::leaf_accuracy::rows_of_leaves;
use crate::predicate::Predicate;
use crate::render::fit_words;
use crate::report::{Branches, Fit, Leaf, Loss, Point, Role, places};
use crate::table::Samples;
use crate::{Error, Result};

/// How far a sum of floats may be from the exact loss, as a share of the whole.
const EXACT: f64 = 1e-9;
/// The same for a loss that the engine counts in rounded ticks.
const ROUNDED: f64 = 1e-6;
/// A leaf's label shows at least so many digits, and more where two would look alike.
const FEWEST_DIGITS: usize = 4;

impl Task {
    /// An engine's loss on the measure's own scale.
    pub(crate) fn loss(&self, ticks: model::Loss) -> Loss {
        Loss::of_ticks(ticks, self.whole_ticks, self.judge.whole)
    }

    /// Completes a point that has been counted as for plain accuracy. `ticks` is the engine's loss.
    pub(crate) fn rescore(
        &self,
        point: &mut Point,
        ticks: model::Loss,
        samples: &Samples,
        (predicates, branches): (&[Predicate], &Branches),
    ) -> Result<()> {
        let (whole, rows) = (self.judge.whole.0, samples.inputs.rows as f64);
        let slack = match &self.judge.rule {
            Rule::Squares(targets) => {
                let leaves = rows_of_leaves(&point.model, branches);
                let (fits, slack) = self.regressors.fit(targets, &leaves, &samples.inputs)?;
                set_fits(point, &fits, branches);
                slack + ROUNDED * whole
            }
            Rule::Deviance(times) => {
                let fits =
                    rows_of_leaves(&point.model, branches).iter().map(|rows| times.fit(rows)).collect_vec();
                set_fits(point, &fits, branches);
                ROUNDED * whole.max(rows)
            }
            _ => whole * EXACT.max(2.0 * rows * f64::EPSILON),
        };
        let verdict = self.judge.judge(point, samples, predicates, branches)?;
        let claimed = if point.role == Role::Hybrid { ticks as f64 / rows } else { self.loss(ticks).0 };
        let is_fair =
            verdict.disparity.zip(self.scoring.max_disparity).is_none_or(|(found, most)| found <= most);
        if (verdict.loss.0 - claimed).abs() > slack
            || !is_fair
            || verdict.test_cost.is_some_and(|cost| cost != point.cost)
        {
            return Err(Error::System(format!(
                "the model of cost {} does not score on the samples what the engine said (a loss of {} against {claimed}); \
                 this is a bug in paretree, so no report is made",
                point.cost, verdict.loss.0
            )));
        }
        // Weighted errors are exact in ticks, and so keep their order and can be certified.
        point.loss =
            Loss(if self.measure.adds_errors() { claimed } else { verdict.loss.0.clamp(0.0, whole) });
        point.correctness = point.loss.correctness(self.judge.whole);
        (point.errors, point.disparity) = (verdict.errors, verdict.disparity);
        point.mean_cost = verdict.test_cost.map(|cost| cost as f64 / rows);
        Ok(())
    }
}

/// Labels each leaf with the words for its fit, so that only equal answers share a label.
fn set_fits(point: &mut Point, fits: &[Fit], branches: &Branches) {
    const ALL_DIGITS: usize = 17;
    let words = |digits| fits.iter().map(|fit| fit_words(fit, digits)).collect_vec();
    let distinct = |words: &Vec<String>| words.iter().unique().count();
    let exact = words(ALL_DIGITS);
    let labels = (FEWEST_DIGITS..ALL_DIGITS).map(words).find(|words| distinct(words) == distinct(&exact));
    let labels = labels.unwrap_or(exact);
    let mut next = labels.iter().cloned();
    let model: Model<String> = point.model.map(|id| id, |_| next.next().expect("each leaf has a fit"));
    let leaf = |(at, label): (_, &str)| {
        let fit = labels.iter().position(|own| own == label).map(|index| fits[index].clone());
        Leaf { member: None, at, label: label.to_owned(), samples: 0, agreeing: 0, fit }
    };
    point.leaves = places(&model).into_iter().map(leaf).collect();
    branches
        .apply(&model)
        .deciding_leaves()
        .into_iter()
        .for_each(|leaf| point.leaves[leaf as usize].samples += 1);
    (point.model, point.confusion) = (model, Vec::new());
}
