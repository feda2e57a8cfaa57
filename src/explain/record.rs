//! Makes the report of a round, and records how it came about.

use std::hash::{Hash, Hasher};
use std::path::Path;

use rustc_hash::FxHasher;
use serde_json::Value;

use super::Round;
use crate::Result;
use crate::digest::digest;
use crate::report::{Findings, Report, Run, write_folder};
use crate::spec::Config;
use crate::table::{Samples, Values};

pub(super) const NO_BOUND: &str = "the bounds on new inputs hold only for plain accuracy, with no weights, groups or \
    costs per sample; --holdout, --test or --validate scores the models on fresh samples";

/// The report, as yet without claims.
pub(crate) fn report(
    config: &Config,
    round: &Round,
    label: Option<String>,
    command_hash: Option<String>,
) -> Result<Report> {
    let samples_hash = hash(&round.samples);
    let findings = Findings {
        samples: &round.samples,
        label,
        predicate: &|id| round.vocabulary.predicate(id),
        fronts: round.solved.iter().map(|solved| (&solved.problem, &solved.front)).collect(),
        examples: config.output.examples.unwrap_or(0),
        run: Run {
            options: options(config),
            seed: config.seed,
            samples_hash,
            command_hash,
            ..Run::default()
        },
    };
    if let Some(task) = &round.task {
        let mut report = Report::assemble_for(findings, Some(task))?;
        report.claims.no_guarantee = Some(NO_BOUND.into());
        return Ok(report);
    }
    let mut report = Report::assemble(findings)?;
    if let Some(max_loss) = round.max_loss(config) {
        report.restrict(max_loss);
    }
    Ok(report)
}

pub(crate) fn write(config: &Config, report: &Report) -> Result<()> {
    config.output.out.as_ref().map_or(Ok(()), |folder| write_folder(report, folder, config.output.png))
}

/// The options that were given, without commands, which may carry a token, and without folders.
fn options(config: &Config) -> Value {
    let mut spec = config.spec.clone();
    (spec.sampling.command, spec.sampling.sampler, spec.output.out) = (None, None, None);
    spec.sampling.blackbox.iter_mut().for_each(|table| table.command = None);
    for path in [&mut spec.data.data, &mut spec.sampling.test] {
        *path = path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().as_ref().into());
    }
    let mut options = serde_json::to_value(spec).unwrap_or_default();
    drop_unset(&mut options);
    options
}

pub(crate) fn drop_unset(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_unset),
        Value::Object(fields) => fields.retain(|key, field| {
            drop_unset(field);
            // `cuts = []` declares a test for missing values.
            let is_empty = (key != "cuts" && field.as_array().is_some_and(Vec::is_empty))
                || field.as_object().is_some_and(|map| map.is_empty());
            // These two name a label or a category, which may be `false`.
            let is_off = *field == false && key != "positive" && key != "group_value";
            !(is_empty || field.is_null() || is_off)
        }),
        _ => {}
    }
}

/// Tells sets of samples apart. It runs at the speed of memory, and is no defence against forgery.
fn hash(samples: &Samples) -> String {
    let of = |write: &dyn Fn(&mut FxHasher)| {
        let mut hasher = FxHasher::default();
        write(&mut hasher);
        hasher.finish()
    };
    let columns = samples.inputs.columns.iter().map(|column| {
        let values = of(&|hasher| match &column.values {
            Values::Numbers(numbers) | Values::Dates(numbers) => match numbers.digits() {
                Some(digits) => hasher.write(digits),
                // The rotation brings the sign and exponent to where the hash mixes best.
                None => numbers.iter().for_each(|number| hasher.write_u64(number.to_bits().rotate_left(12))),
            },
            Values::Categories(texts) | Values::Booleans(texts) => (&texts.names, &texts.codes).hash(hasher),
        });
        (&column.name, values)
    });
    let labels = of(&|hasher| samples.labels.codes.hash(hasher));
    hex::encode(digest(&(columns.collect::<Vec<_>>(), &samples.labels.names, labels)))
}
