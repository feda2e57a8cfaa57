//! A run on samples that are labelled already, and so cannot be made more.

use paretree_model::Problem;
use rand::seq::SliceRandom;

use super::solver::Solver;
use super::{Context, Event, Outcome, Sizing, claims, record};
use crate::digest::random;
use crate::pac::{Goal, Guarantee, IntervalSource, Plan, Universe};
use crate::predicate::Vocabulary;
use crate::table::{self, Samples, Texts};
use crate::{Error, Result};

/// The given samples or else the file's, and the name of their label.
pub(super) fn take(context: Context, given: Option<Samples>) -> Result<(Samples, Option<String>)> {
    let (config, options) = (context.config, &context.config.sampling);
    let for_black_box = [
        ("[[input]]", !options.input.is_empty()),
        ("[sampler]", options.sampler.is_some()),
        ("--validate", options.validate.is_some()),
        ("--max-queries", options.max_queries.is_some()),
        ("--refine", options.refine.is_some()),
        ("--reuse", options.reuse == Some(true)),
    ];
    if let Some((option, _)) = for_black_box.iter().find(|option| option.1) {
        return Err(Error::Input(format!(
            "{option} needs a black box; give --command, or `command` under [blackbox]"
        )));
    }
    match (given, &config.data) {
        (Some(samples), _) => check(&samples).map(|()| (samples, config.label.clone())),
        (None, Some(path)) => {
            let (samples, summary) =
                table::read_samples_until(path, config.label.as_deref(), &config.reading, context.budget)?;
            (context.observer)(Event::Read(&summary));
            Ok((samples, summary.label))
        }
        (None, None) => Err(Error::Input(
            "there is nothing to explain: give `data`, or a black box and its inputs".into(),
        )),
    }
}

pub(super) fn explain(context: Context, samples: Samples, label: Option<String>) -> Result<Outcome> {
    let (config, delta) = (context.config, context.config.sampling.delta());
    let (samples, fresh) = set_aside(context, samples, label.as_deref())?;
    (context.observer)(Event::Started);
    let vocabulary = context.choose(&samples.inputs)?;
    let rows = samples.inputs.rows as u64;
    let goal = Goal { bound: claims::fixed_bound(config), epsilon: None, delta, max_samples: rows };
    let plan = Plan::new(universe(context, &vocabulary, &samples, rows), goal, samples.labels.names.len());

    config.output.out.as_deref().map(crate::report::prepare_folder).transpose()?;
    let round = Solver::new(context).solve(samples, vocabulary, 1)?;
    let interrupted = context.budget.is_interrupted();
    let mut report = record::report(config, &round, label, None)?;
    if round.task.is_some() {
        fresh.map_or(Ok(()), |(fresh, _)| report.hold_out(&fresh))?;
        record::write(config, &report)?;
        return Ok(Outcome { report, round, saved: None, certified: None, interrupted });
    }
    let evidence = claims::evidence(config, &round, false);
    let guarantee =
        plan.guarantee(&evidence).map(|claim| Guarantee { assumes_independent_rows: true, ..claim });
    if let Some(asked) =
        config.sampling.epsilon.filter(|&asked| guarantee.as_ref().is_ok_and(|got| got.epsilon > asked))
    {
        context.note(format!(
            "these {rows} rows do not establish ε = {asked}; the report gives the ε that they do"
        ));
    }
    claims::set_guarantee(&mut report, guarantee);
    match fresh {
        Some((fresh, source)) => claims::set_fresh_intervals(&mut report, &fresh, source, delta)?,
        None => claims::set_intervals(&mut report, &evidence, &plan.universe, delta),
    }
    record::write(config, &report)?;
    Ok(Outcome { report, round, saved: None, interrupted, certified: None })
}

pub(super) fn sizing(context: Context, samples: Samples, _: Option<String>) -> Result<Sizing> {
    let universe = universe(
        context,
        &context.choose(&samples.inputs)?,
        &samples,
        claims::grid_for_epsilon(context.config),
    );
    Ok(claims::sizing(context.config, universe, samples.labels.names.len().max(2)))
}

pub(super) fn problem(context: Context, samples: Samples, label: Option<String>) -> Result<Problem> {
    let (mut samples, _) = set_aside(context, samples, label.as_deref())?;
    let vocabulary = context.choose(&samples.inputs)?;
    let (merged, _) = crate::measure::merge(context.config, &mut samples, &vocabulary)?;
    Ok(context.config.problem(merged, &context.config.classes[0]))
}

fn universe(context: Context, vocabulary: &Vocabulary, samples: &Samples, grid: u64) -> Universe {
    if vocabulary.is_automatic() {
        claims::universe_of_any_cut(context.config, vocabulary, &samples.inputs, grid)
    } else {
        claims::universe(context.config, vocabulary)
    }
}

/// The samples that choose the models, and those for the intervals.
pub(super) fn set_aside(
    context: Context,
    samples: Samples,
    label: Option<&str>,
) -> Result<(Samples, Option<(Samples, IntervalSource)>)> {
    let config = context.config;
    if let Some(path) = &config.sampling.test {
        let (test, summary) = table::read_samples_until(
            path,
            label,
            &config.reading.clone().like(&samples.inputs),
            context.budget,
        )?;
        (context.observer)(Event::Read(&summary));
        if test == samples {
            return Err(Error::Input(
                "--test has the very rows that choose the models; give other rows".into(),
            ));
        }
        return Ok((samples, Some((test, IntervalSource::Test))));
    }
    let Some(share) = config.sampling.holdout else { return Ok((samples, None)) };
    let mut rows: Vec<usize> = (0..samples.inputs.rows).collect();
    let held = (share * rows.len() as f64).round() as usize;
    if held == 0 || held == rows.len() {
        return Err(Error::Input(format!(
            "--holdout {share} of {} rows leaves none on one side",
            rows.len()
        )));
    }
    rows.shuffle(&mut random(config.seed, "holdout"));
    let (held, kept) = rows.split_at_mut(held);
    let select = |rows: &mut [usize]| {
        rows.sort_unstable();
        let codes = rows.iter().map(|&row| samples.labels.codes[row]).collect();
        Samples {
            inputs: samples.inputs.select(rows),
            labels: Texts { names: samples.labels.names.clone(), codes },
        }
    };
    Ok((select(kept), Some((select(held), IntervalSource::Holdout))))
}

fn check(samples: &Samples) -> Result<()> {
    let Samples { inputs, labels } = samples;
    let all_labelled = labels.codes.iter().all(|&code| (code as usize) < labels.names.len());
    if inputs.rows == 0 || labels.codes.len() != inputs.rows || !all_labelled {
        return Err(Error::Input("the samples need at least one row, and a label for each".into()));
    }
    Ok(())
}
