//! Settles the measure's options against the samples.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{f1, parity, weights};
use crate::report::{Measure, Scoring};
use crate::spec::Config;
use crate::table::{Samples, Table, label_key, quoted};
use crate::{Error, Result};

/// Refuses, before any query, a measure that cannot work with a black box on these inputs.
pub(crate) fn check_inputs(config: &Config, inputs: &Table) -> Result<()> {
    let options = &config.measure;
    if options.kind() == Measure::Survival {
        return Err(Error::Input(
            "--measure survival takes a table of times and events, not a black box".into(),
        ));
    }
    if options.weights.is_some() {
        weights::read(inputs, options.weights.as_ref())?;
    }
    parity::group(options, inputs)?.map_or(Ok(()), |group| parity::members(&group, inputs).map(drop))
}

/// The options, with labels spelled as in the samples. For F1 the samples are left with two labels.
pub(super) fn settle(config: &Config, samples: &mut Samples) -> Result<Scoring> {
    let (options, names) = (&config.measure, &samples.labels.names);
    let mut scoring = Scoring {
        weights: options.weights.clone(),
        positive: options
            .positive
            .as_ref()
            .map(|label| find(&label.to_string(), names, "--positive"))
            .transpose()?,
        label_weights: by_label(options.label_weights.iter().cloned(), names, "--label-weights")?,
        cost_per_sample: options.cost_per_sample,
        group: parity::group(options, &samples.inputs)?,
        max_disparity: options.max_disparity,
        event: options.event.clone(),
        missing: config.reading.dialect.missing.clone(),
        ..Scoring::default()
    };
    for (label, costs) in by_label(options.error_costs.clone(), names, "error_costs")? {
        let mut costs = by_label(costs, names, "error_costs")?;
        names
            .iter()
            .for_each(|answer| _ = costs.entry(answer.clone()).or_insert(f64::from(*answer != label)));
        scoring.error_costs.insert(label, costs);
    }
    if scoring.group.is_some() && names.len() != 2 {
        return Err(Error::Input(format!("--group needs two labels, and the samples have {}", names.len())));
    }
    if let Some(positive) = scoring.positive.as_ref().filter(|_| names.len() != 2) {
        samples.labels =
            f1::against_rest(&samples.labels, vec![format!("not {positive}"), positive.clone()], positive);
    }
    Ok(scoring)
}

fn by_label<T>(
    pairs: impl IntoIterator<Item = (String, T)>,
    names: &[String],
    option: &str,
) -> Result<BTreeMap<String, T>> {
    let mut found = BTreeMap::new();
    for (label, value) in pairs {
        if found.insert(find(&label, names, option)?, value).is_some() {
            return Err(Error::Input(format!("{option} names {} twice", quoted(&label))));
        }
    }
    Ok(found)
}

fn find(label: &str, names: &[String], option: &str) -> Result<String> {
    let key = label_key(label);
    names.iter().find(|name| label_key(name) == key).cloned().ok_or_else(|| {
        let known = names.iter().take(8).map(|name| quoted(name)).join(", ");
        Error::Input(format!(
            "{option} names {}, which no sample has as its label; there are {known}",
            quoted(label)
        ))
    })
}
