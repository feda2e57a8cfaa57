//! Turns solved fronts into a report, scoring every model again on the samples.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{self as model, Front, Label, Model, PredicateId, Problem};
use rayon::prelude::*;

use super::apply::{Branches, PARALLEL_ROWS};
use super::file::ENSEMBLE_FORMAT;
use super::score::{Truth, errors};
use super::{Choice, ClassFront, Examples, FORMAT, Fairness, Loss, Measure, Point, Report, Role, Run};
use crate::measure::Task;
use crate::pac::Claims;
use crate::predicate::Predicate;
use crate::spec::highest_cost;
use crate::table::Samples;
use crate::{Error, Result};

/// What a report is made from.
pub struct Findings<'a> {
    /// The samples. An engine's [`Label`] is a position among the names of their labels.
    pub samples: &'a Samples,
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
        Self::assemble_for(findings, None)
    }

    /// As [`Self::assemble`], under a task's measure if there is one.
    pub(crate) fn assemble_for(findings: Findings, task: Option<&Task>) -> Result<Self> {
        let Findings { samples, fronts, .. } = &findings;
        let found = Found::all(fronts, task);
        let used: Vec<_> =
            found.iter().flat_map(|found| found.point.model.tests()).sorted().dedup().collect();
        let predicates: Vec<_> = used.iter().map(|&id| (findings.predicate)(id)).collect();
        let renumber = |id| PredicateId::new(used.partition_point(|&other| other < id));
        let name = |label: &Label| samples.labels.names[label.index()].clone();
        let models: Vec<_> = found.iter().map(|found| found.point.model.map(renumber, name)).collect();

        let measure = task.map_or(Measure::Accuracy, |task| task.measure);
        let scorer = Scorer {
            branches: Branches::new(&predicates, &models, &samples.inputs)?,
            truth: (!measure.is_numeric()).then(|| Truth::new(&samples.labels)),
            predicates: &predicates,
            samples,
            task,
            examples: findings.examples,
        };
        let score = |(found, model)| scorer.score(found, model);
        let mut points: Vec<Point> = if samples.inputs.rows < PARALLEL_ROWS {
            found.iter().zip(models).map(score).collect::<Result<_>>()?
        } else {
            found.par_iter().zip(models).map(score).collect::<Result<_>>()?
        };
        let examples = (findings.examples > 0).then(|| gather_examples(samples, &mut points));

        let mut points = points.into_iter();
        let class_front = |&(problem, front): &(_, &Front)| {
            ClassFront::new(problem, front, points.by_ref().take(front.points().len()).collect(), task)
        };
        let mut classes = fronts.iter().map(class_front).collect_vec().into_iter();
        let mut first =
            classes.next().ok_or_else(|| Error::Input("no class of models was asked for".into()))?;
        let fairness = task.and_then(|task| task.trade_off.as_ref()).map(|trade_off| Fairness {
            complete: trade_off.proven == trade_off.points.len(),
            points: points.by_ref().take(trade_off.points.len()).collect(),
        });
        first.points.iter_mut().zip(points).for_each(|(point, hybrid)| point.hybrid = Some(Box::new(hybrid)));
        let loss = |ticks: model::Loss| task.map_or(ticks.into(), |task| task.loss(ticks));
        let has_ensembles = fronts.iter().any(|(problem, _)| problem.limits.ensemble > 1);
        Ok(Self {
            format: if has_ensembles { ENSEMBLE_FORMAT } else { FORMAT },
            measure,
            scoring: task.map(|task| task.scoring.clone()),
            samples: samples.inputs.rows as u64,
            label: findings.label.clone(),
            labels: if measure.is_numeric() { Vec::new() } else { samples.labels.names.clone() },
            meet_missing: scorer.branches.missing().map(|(id, _)| id).collect(),
            meet_unlisted: scorer.branches.unseen().map(|(id, _)| id).collect(),
            predicates: predicates.clone(),
            floor: measure.adds_errors().then(|| loss(fronts[0].0.cells.floor())),
            max_loss: task.and_then(|task| task.max_ticks).map(loss),
            first,
            other_classes: classes.collect(),
            fairness,
            smallest: None,
            control: None,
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

impl ClassFront {
    fn new(problem: &Problem, front: &Front, points: Vec<Point>, task: Option<&Task>) -> Self {
        // A bound that meets a point gets the point's own loss, so that rounding leaves no gap.
        let loss = |ticks: model::Loss| match front.points().iter().position(|point| point.loss == ticks) {
            Some(index) => points[index].loss,
            None => task.map_or(ticks.into(), |task| task.loss(ticks)),
        };
        let most = task.and_then(|task| task.max_ticks).unwrap_or(model::Loss::MAX);
        Self {
            class: problem.limits.class,
            complete: front.steps().all(|cost| front.gap(cost) == 0 || front.lower_bound(cost) > most),
            lower_bounds: front.lower_bounds().iter().map(|&(cost, ticks)| (cost, loss(ticks))).collect(),
            points,
            limits: Some(problem.limits.clone()),
        }
    }
}

/// An engine's point, with what is known of it.
struct Found<'a> {
    point: &'a model::Point,
    role: Role,
    optimal: bool,
    explainability: f64,
}

impl<'a> Found<'a> {
    /// In the order of [`Report::every_point`].
    fn all(fronts: &[(&'a Problem, &'a Front)], task: Option<&'a Task>) -> Vec<Self> {
        let per_sample = task.is_some_and(|task| task.scoring.cost_per_sample);
        let found = |(problem, front): (&Problem, &Front), point: &'a model::Point, role, optimal| {
            let explainability = match per_sample {
                true => 1.0 - point.cost as f64 / front.max_cost().max(1) as f64,
                false => explainability(problem, point.cost).max(0.0),
            };
            Self { point, role, optimal, explainability }
        };
        let mut all = Vec::new();
        for &solved in fronts {
            all.extend(
                solved
                    .1
                    .points()
                    .iter()
                    .map(|point| found(solved, point, Role::Front, solved.1.is_optimal(point))),
            );
        }
        if let Some((task, &trees)) = task.zip(fronts.first()) {
            if let Some(trade_off) = &task.trade_off {
                let points = trade_off.points.iter().enumerate().rev();
                all.extend(points.map(|(index, (point, _))| {
                    found(trees, point, Role::Fairness, index < trade_off.proven)
                }));
            }
            all.extend(task.hybrids.iter().map(|point| found(trees, point, Role::Hybrid, false)));
        }
        all
    }
}

struct Scorer<'a> {
    samples: &'a Samples,
    predicates: &'a [Predicate],
    branches: Branches,
    /// None if the answers are numbers.
    truth: Option<Truth<'a>>,
    task: Option<&'a Task>,
    examples: usize,
}

impl Scorer<'_> {
    fn score(&self, found: &Found, model: Model<String>) -> Result<Point> {
        let prediction = self.branches.apply(&model);
        let count = |truth: &Truth| {
            (
                truth.confusion(&prediction),
                truth.leaves(&model, &prediction),
                truth.mistakes(&prediction, self.examples),
            )
        };
        let (confusion, leaves, examples) = self.truth.as_ref().map(count).unwrap_or_default();
        let (errors, samples) = (errors(&confusion), confusion.iter().map(|cell| cell.2).sum::<u64>());
        let mut point = Point {
            errors,
            explainability: found.explainability,
            optimal: found.optimal,
            role: found.role,
            leaves,
            confusion,
            examples,
            ..Point::new(model, found.point.cost, errors.into(), samples.into())
        };
        match self.task {
            Some(task) => {
                task.rescore(&mut point, found.point.loss, self.samples, (self.predicates, &self.branches))?
            }
            None if errors == found.point.loss => {}
            None => {
                return Err(Error::System(format!(
                    "the {} of cost {} makes {errors} errors on the samples, but the engine counted {}; \
                     this is a bug in paretree, so no report is made",
                    point.model.class().name(),
                    point.cost,
                    found.point.loss
                )));
            }
        }
        Ok(point)
    }
}

pub(crate) fn explainability(problem: &Problem, cost: model::Cost) -> f64 {
    1.0 - cost as f64 / highest_cost(problem).max(1) as f64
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
