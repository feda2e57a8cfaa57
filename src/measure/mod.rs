//! Measures other than plain accuracy, from the samples to the engines and back.
//!
//! A [`Task`] puts the samples into an engine's integer terms. A judge then scores each model on the
//! rows from the measure's definition, and the two must agree before anything is reported.

mod f1;
mod fraction;
mod hybrid;
mod judge;
mod leaf_accuracy;
mod parity;
mod regression;
mod rescore;
mod rounding;
mod scoring;
mod survival;
mod test_cost;
mod weights;

use paretree_engines::Options;
use paretree_engines::measures::{self as engine, Groups, Regression, Setting, Survival, TradeOff};
use paretree_model::{self as model, Cells, Front, Label, Problem};

pub(crate) use self::f1::against_rest;
pub(crate) use self::judge::Judge;
use self::judge::Rule;
pub(crate) use self::parity::name as group_name;
use self::regression::Regressors;
pub(crate) use self::scoring::check_inputs;
use crate::explain::Explorer;
use crate::predicate::{Merged, Vocabulary};
use crate::report::{Measure, Scoring};
use crate::spec::{Config, most_lost};
use crate::table::{Numbers, Samples, Table, Values, quoted};
use crate::{Error, Result};

/// One set of samples under a measure, with what was found for it beside the fronts.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub measure: Measure,
    pub scoring: Scoring,
    judge: Judge,
    cell_of_row: Vec<u32>,
    groups: Option<Groups>,
    regressors: Regressors,
    /// An engine's loss at which correctness is 0.
    pub whole_ticks: f64,
    /// An engine's loss above which models are not wanted.
    pub max_ticks: Option<model::Loss>,
    /// The front of errors against disparity.
    pub trade_off: Option<TradeOff>,
    /// For each point of the front, the tree with its leaves extended.
    pub hybrids: Vec<model::Point>,
}

/// The cells of the samples under the configured measure, and its task unless that is plain accuracy.
pub(crate) fn merge(
    config: &Config,
    samples: &mut Samples,
    vocabulary: &Vocabulary,
) -> Result<(Merged, Option<Task>)> {
    merge_until(config, samples, vocabulary, &model::Budget::unlimited())
}

/// Like [`merge`], but a large table is given up once the budget is interrupted.
pub(crate) fn merge_until(
    config: &Config,
    samples: &mut Samples,
    vocabulary: &Vocabulary,
    budget: &model::Budget,
) -> Result<(Merged, Option<Task>)> {
    if config.measure.is_plain() {
        return Ok((vocabulary.merge_until(samples, budget)?, None));
    }
    let (measure, mut scoring) = (config.measure.kind(), scoring::settle(config, samples)?);
    let judge = Judge::new(measure, &scoring, samples)?;
    scoring.whole = judge.whole;
    scoring.group_rates = judge.members.as_ref().map(|members| parity::rates(members, &samples.labels.codes));
    let mut merged = vocabulary.merge_until(samples, budget)?;
    let (cell_of_row, count) = (&merged.cell_of_row, merged.cells.len());
    match &judge.rule {
        Rule::Errors(prices) | Rule::F1(prices, _) => {
            merged.cells = match prices.exact_cells(measure, samples, cell_of_row) {
                Some(cells) => cells,
                None => {
                    check_rounding_is_allowed(config)?;
                    scoring.tolerance = Some(rounding::tolerance(samples.inputs.rows));
                    prices.rounded_cells(samples, cell_of_row)?
                }
            }
        }
        Rule::WorstLeaf => {}
        Rule::Squares(_) | Rule::Deviance(_) => {
            let counted = std::mem::replace(&mut merged.cells, Cells::new(1));
            (0..count).for_each(|cell| merged.cells.push_counts(&[(Label(0), counted.samples(cell))]));
        }
    }
    let weight: model::Loss = (0..count).map(|cell| merged.cells.weight(cell)).sum();
    if weight == 0 {
        return Err(Error::Input("with these weights and costs no error counts for anything".into()));
    }
    let mut task = Task {
        measure,
        scoring,
        groups: judge.members.as_ref().map(|members| parity::by_cell(members, cell_of_row, count)),
        cell_of_row: cell_of_row.clone(),
        regressors: Regressors::new(config, &samples.inputs),
        judge,
        whole_ticks: weight as f64,
        max_ticks: None,
        trade_off: None,
        hybrids: Vec::new(),
    };
    if !measure.adds_errors() {
        let tick = task.with_engine(|engine| engine.map_or(1.0, |engine| engine.tick()));
        task.whole_ticks = if tick > 0.0 { task.judge.whole.0 / tick } else { 0.0 };
    }
    let whole = if measure.adds_errors() { weight } else { task.whole_ticks.ceil() as model::Loss };
    task.max_ticks = config.min_correctness.map(|least| most_lost(whole, least));
    Ok((merged, Some(task)))
}

fn check_rounding_is_allowed(config: &Config) -> Result<()> {
    let needs = [
        (config.output.certify, "--certify"),
        (config.measure.group.is_some(), "--group"),
        (config.measure.kind() == Measure::F1, "--measure f1"),
    ];
    needs.iter().find(|need| need.0).map_or(Ok(()), |(_, option)| {
        Err(Error::Input(format!(
            "{option} needs losses that can be counted exactly, and as integers these add up to more than 2^57. \
             Round the weights to a few decimals; for balanced accuracy, give rounded --label-weights"
        )))
    })
}

impl Task {
    /// Shows the engines' form of the measure to `work`; none where the cells say it all.
    fn with_engine<T>(&self, work: impl FnOnce(Option<engine::Measure>) -> T) -> T {
        let cell_of_row = &self.cell_of_row;
        match &self.judge.rule {
            Rule::Errors(_) if self.scoring.cost_per_sample => work(Some(engine::Measure::TestCost)),
            Rule::Errors(_) => {
                let parity = self.groups.as_ref().zip(self.scoring.max_disparity);
                work(parity.map(|(groups, limit)| engine::Measure::Parity(groups, limit)))
            }
            Rule::F1(_, positive) => work(Some(engine::Measure::F1(Label(*positive)))),
            Rule::WorstLeaf => work(Some(engine::Measure::LeafAccuracy)),
            Rule::Squares(targets) => {
                let regression = Regression { cell_of_row, targets, regressors: &self.regressors.columns };
                work(Some(engine::Measure::SquaredError(&regression)))
            }
            Rule::Deviance(times) => work(Some(engine::Measure::Survival(&Survival::new(
                cell_of_row,
                &times.times,
                &times.events,
            )))),
        }
    }

    /// The front of one class.
    pub(crate) fn explore(&self, setting: Setting, plain: Explorer) -> Result<Front> {
        let options = &Options { max_loss: self.max_ticks, ..setting.options.clone() };
        let front = self.with_engine(|measure| match measure {
            Some(measure) => Ok(measure.explore(Setting { options, ..setting })?),
            None => plain(setting.problem, options, setting.budget),
        })?;
        Ok(match self.scoring.tolerance {
            Some(_) => rounding::without_ties(&front, setting.problem, setting.budget),
            None => front,
        })
    }

    /// Whether its search is one for weighted errors, which is the kind that has parts.
    pub(crate) fn can_be_split(&self) -> bool {
        self.with_engine(|measure| measure.is_none())
    }

    /// Whether [`Self::follow_up`] has work to do, and so needs a part of the time.
    pub(crate) fn follows_up(&self, config: &Config) -> bool {
        config.measure.extend_leaves.is_some()
            || (self.groups.is_some() && self.scoring.max_disparity.is_none())
    }

    /// Finds the hybrids of a front, or the front against disparity.
    pub(crate) fn follow_up(
        &mut self,
        config: &Config,
        problem: &Problem,
        front: &Front,
        budget: &model::Budget,
    ) -> Result<()> {
        let options = &Options { max_loss: None, ..config.options(problem) };
        let setting = Setting { problem, options, budget, watch: &|_| () };
        if let Some(depth) = config.measure.extend_leaves {
            self.hybrids = hybrid::extend(front.points(), depth, setting)?;
        }
        self.trade_off = self.groups.as_ref().map(|groups| groups.trade_off(setting)).transpose()?;
        Ok(())
    }
}

/// The values of a column that must hold numbers.
pub(crate) fn numbers<'a>(table: &'a Table, column: &str) -> Result<&'a Numbers> {
    match &table.column(column)?.values {
        Values::Numbers(numbers) => Ok(numbers),
        other => Err(Error::Input(format!(
            "column {} must hold numbers, not {}",
            quoted(column),
            other.kind().plural()
        ))),
    }
}
