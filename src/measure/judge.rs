//! Scores a model on rows, straight from its measure's definition and with no help from an engine.

use paretree_engines::measures::moments;
use paretree_model::{Branch, Cost};
use rustc_hash::FxHashMap;

use super::survival::Times;
use super::weights::Prices;
use super::{f1, leaf_accuracy, parity, regression, test_cost};
use crate::predicate::Predicate;
use crate::report::{Branches, Loss, Measure, Point, Role, Scoring};
use crate::table::{Samples, quoted};
use crate::{Error, Result};

/// Squares of larger numbers could not be added up.
const LARGEST: f64 = 1e100;

/// A measure, made ready for one set of samples.
#[derive(Clone, Debug)]
pub(crate) struct Judge {
    pub(super) rule: Rule,
    pub(super) members: Option<Vec<Branch>>,
    cost_per_sample: bool,
    /// The loss at which correctness is 0.
    pub whole: Loss,
}

#[derive(Clone, Debug)]
pub(super) enum Rule {
    Errors(Prices),
    /// With the positive label.
    F1(Prices, u32),
    WorstLeaf,
    Squares(Vec<f64>),
    Deviance(Times),
}

/// How one model does.
pub(crate) struct Verdict {
    pub loss: Loss,
    pub correctness: f64,
    pub errors: u64,
    pub disparity: Option<f64>,
    pub test_cost: Option<Cost>,
}

impl Judge {
    /// The samples' labels must be spelled as in `scoring` and in the models.
    pub fn new(measure: Measure, scoring: &Scoring, samples: &Samples) -> Result<Self> {
        let prices = || Prices::new(measure, scoring, samples);
        let rule = match measure {
            Measure::Accuracy | Measure::BalancedAccuracy => Rule::Errors(prices()?),
            Measure::F1 => {
                Rule::F1(prices()?, u32::from(samples.labels.names.first() != scoring.positive.as_ref()))
            }
            Measure::Steps => return Err(crate::Error::Input("only a simulator can count steps".into())),
            Measure::LeafAccuracy => Rule::WorstLeaf,
            Measure::SquaredError => Rule::Squares(targets(samples)?),
            Measure::Survival => Rule::Deviance(Times::new(
                targets(samples)?,
                &samples.inputs,
                scoring.event.as_deref().unwrap_or(""),
            )?),
        };
        let whole = match &rule {
            Rule::Errors(prices) if measure == Measure::Accuracy => prices.whole(samples),
            Rule::Squares(targets) => moments(targets).1,
            Rule::Deviance(times) => times.loss(|_| 1.0),
            _ => 1.0,
        };
        let members =
            scoring.group.as_ref().map(|group| parity::members(group, &samples.inputs)).transpose()?;
        Ok(Self { rule, members, cost_per_sample: scoring.cost_per_sample, whole: Loss(whole) })
    }

    /// `branches` are those of the samples, for these predicates.
    pub fn judge(
        &self,
        point: &Point,
        samples: &Samples,
        predicates: &[Predicate],
        branches: &Branches,
    ) -> Result<Verdict> {
        let (labels, numbers) = (&samples.labels.codes, || point.numbers(branches, &samples.inputs));
        let answers = match self.rule {
            Rule::Squares(_) | Rule::Deviance(_) => Vec::new(),
            _ => answers(point, &samples.labels.names, branches),
        };
        let errors = labels.iter().zip(&answers).filter(|(label, answer)| label != answer).count() as u64;
        let loss = Loss(match &self.rule {
            Rule::Errors(prices) => prices.loss(samples, &answers),
            Rule::F1(prices, positive) => f1::loss(*positive, labels, &answers, &prices.of_row),
            Rule::WorstLeaf if point.role == Role::Hybrid => errors as f64 / labels.len() as f64,
            Rule::WorstLeaf => {
                leaf_accuracy::loss(&leaf_accuracy::rows_of_leaves(&point.model, branches), labels, &answers)
            }
            Rule::Squares(targets) => regression::loss(targets, &numbers()?),
            Rule::Deviance(times) => numbers().map(|ratios| times.loss(|row| ratios[row]))?,
        });
        Ok(Verdict {
            loss,
            correctness: loss.correctness(self.whole),
            errors,
            disparity: self.members.as_ref().map(|members| parity::disparity(members, &answers)),
            test_cost: self.cost_per_sample.then(|| test_cost::total(point, predicates, branches)),
        })
    }
}

/// For each row, the position of the model's answer among the labels.
fn answers(point: &Point, labels: &[String], branches: &Branches) -> Vec<u32> {
    let positions: FxHashMap<_, _> = labels.iter().zip(0..).collect();
    let of_leaf: Vec<u32> = point.leaves.iter().map(|leaf| positions[&leaf.label]).collect();
    branches.apply(&point.model).deciding_leaves().into_iter().map(|leaf| of_leaf[leaf as usize]).collect()
}

/// The number that each row's label spells.
fn targets(samples: &Samples) -> Result<Vec<f64>> {
    let number = |name: &String| {
        let number = name.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST);
        number.ok_or_else(|| {
            Error::Input(format!("this measure needs numbers of at most {LARGEST:e}, not {}", quoted(name)))
        })
    };
    let numbers: Vec<f64> = samples.labels.names.iter().map(number).collect::<Result<_>>()?;
    Ok(samples.labels.codes.iter().map(|&code| numbers[code as usize]).collect())
}
