//! Turns solved fronts into a report, scoring every model again on the samples.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{self as model, Front, Label, Model, PredicateId, Problem};
use rayon::prelude::*;

use super::apply::{Branches, PARALLEL_ROWS};
use super::score::{Truth, errors};
use super::{Choice, ClassFront, Examples, FORMAT, Loss, Measure, Point, Report, Run};
use crate::pac::Claims;
use crate::predicate::Predicate;
use crate::table::Samples;
use crate::{Error, Result};

/// What a report is made from.
pub struct Findings<'a> {
    /// The samples. An engine's [`Label`] is a position among the names of their labels.
    pub samples: &'a Samples,
    /// How many samples each row stands for, if not one.
    pub repeats: Option<&'a [u64]>,
    /// The name of the label's column.
    pub label: Option<String>,
    /// An engine's predicate in the user's terms. All the problems number their predicates alike.
    pub predicate: &'a dyn Fn(PredicateId) -> Predicate,
    /// The problem and front of each class; at least one.
    pub fronts: Vec<(&'a Problem, &'a Front)>,
    /// How many rows to keep, for each model, on which it differs from the black box.
    pub examples: usize,
    /// How the run came about. The version is filled in here.
    pub run: Run,
}

impl Report {
    /// The report of a run, as yet without claims about new inputs.
    ///
    /// It fails if a model does not score on the samples what its engine said.
    pub fn assemble(findings: Findings) -> Result<Self> {
        let Findings { samples, fronts, .. } = &findings;
        let found: Vec<_> = (fronts.iter())
            .flat_map(|&(problem, front)| front.points().iter().map(move |point| (problem, front, point)))
            .collect();
        let used: Vec<_> = found.iter().flat_map(|found| found.2.model.tests()).sorted().dedup().collect();
        let predicates: Vec<_> = used.iter().map(|&id| (findings.predicate)(id)).collect();
        let renumber = |id| PredicateId::new(used.partition_point(|&other| other < id));
        let name = |label: &Label| samples.labels.names[label.index()].clone();
        let models: Vec<_> = found.iter().map(|found| found.2.model.map(renumber, name)).collect();

        let scorer = Scorer {
            branches: Branches::new(&predicates, &models, &samples.inputs)?,
            truth: Truth::new(&samples.labels, findings.repeats),
            examples: findings.examples,
        };
        let score = |(&(problem, front, point), model)| scorer.score(problem, front, point, model);
        let mut points: Vec<Point> = if samples.inputs.rows < PARALLEL_ROWS {
            found.iter().zip(models).map(score).collect::<Result<_>>()?
        } else {
            found.par_iter().zip(models).map(score).collect::<Result<_>>()?
        };
        let examples = (findings.examples > 0).then(|| gather_examples(samples, &mut points));

        let mut points = points.into_iter();
        let mut classes = fronts.iter().map(|(problem, front)| ClassFront {
            class: problem.limits.class,
            complete: front.is_complete(),
            points: points.by_ref().take(front.points().len()).collect(),
            lower_bounds: front.lower_bounds().iter().map(|&(cost, loss)| (cost, loss.into())).collect(),
            limits: Some(problem.limits.clone()),
        });
        Ok(Self {
            format: FORMAT,
            measure: Measure::Accuracy,
            samples: scorer.truth.samples(),
            label: findings.label.clone(),
            labels: samples.labels.names.clone(),
            meet_missing: scorer.branches.missing().map(|(id, _)| id).collect(),
            meet_unlisted: scorer.branches.unseen().map(|(id, _)| id).collect(),
            predicates,
            floor: fronts.first().map(|(problem, _)| problem.cells.floor().into()),
            max_loss: None,
            first: classes.next().ok_or_else(|| Error::Input("no class of models was asked for".into()))?,
            other_classes: classes.collect(),
            claims: Claims::default(),
            examples,
            run: Run { version: env!("CARGO_PKG_VERSION").to_owned(), ..findings.run },
        })
    }

    /// Records that only models of at most this loss were asked for. A front is then complete when, at
    /// every cost, the bound meets the best model or rules out all that were asked for.
    pub fn restrict(&mut self, max_loss: model::Loss) {
        let max_loss = Loss::from(max_loss);
        self.max_loss = Some(max_loss);
        for front in self.fronts_mut() {
            // Over the costs that share a bound, the cheapest has the largest gap.
            let starts = std::iter::once(0).chain(front.lower_bounds.iter().map(|bound| bound.0 + 1));
            front.complete = starts.zip(&front.lower_bounds).all(|(cost, &(_, bound))| {
                bound > max_loss || front.choose(Choice::Cost(cost)).is_ok_and(|best| bound >= best.loss)
            });
        }
    }
}

struct Scorer<'a> {
    branches: Branches,
    truth: Truth<'a>,
    examples: usize,
}

impl Scorer<'_> {
    fn score(
        &self,
        problem: &Problem,
        front: &Front,
        found: &model::Point,
        model: Model<String>,
    ) -> Result<Point> {
        let prediction = self.branches.apply(&model);
        let confusion = self.truth.confusion(&prediction);
        let errors = errors(&confusion);
        if errors != found.loss {
            return Err(Error::System(format!(
                "the {} of cost {} makes {errors} errors on the samples, but the engine counted {}; \
                 this is a bug in paretree, so no report is made",
                problem.limits.class.name(),
                found.cost,
                found.loss
            )));
        }
        Ok(Point {
            cost: found.cost,
            size: model.size(),
            errors,
            loss: errors.into(),
            correctness: Measure::Accuracy
                .correctness(errors.into(), confusion.iter().map(|cell| cell.2).sum()),
            explainability: explainability(problem, found.cost),
            optimal: front.is_optimal(found),
            interval: None,
            leaves: self.truth.leaves(&model, &prediction),
            confusion,
            examples: self.truth.mistakes(&prediction, self.examples),
            model,
        })
    }
}

pub(crate) fn explainability(problem: &Problem, cost: model::Cost) -> f64 {
    let dearest = problem.features().iter().map(|feature| feature.cost).max().unwrap_or(1);
    let most = if problem.counts_rules() {
        f64::from(problem.limits.rules())
    } else {
        f64::from(problem.limits.max_size) * dearest as f64
    };
    1.0 - cost as f64 / most.max(1.0)
}

/// Copies each row that a point names once, and makes the points name the copies.
fn gather_examples(samples: &Samples, points: &mut [Point]) -> Examples {
    let columns = &samples.inputs.columns;
    let mut examples =
        Examples { columns: columns.iter().map(|column| column.name.clone()).collect(), rows: Vec::new() };
    let mut copies = BTreeMap::new();
    for (row, _) in points.iter_mut().flat_map(|point| &mut point.examples) {
        *row = *copies.entry(*row).or_insert_with(|| {
            let fields = columns.iter().map(|column| column.field(*row).into_owned()).collect();
            examples.rows.push((fields, Label(samples.labels.codes[*row])));
            examples.rows.len() - 1
        });
    }
    examples
}
