//! Checks a certificate's cells and predicates against the samples.

use std::path::Path;

use super::file::{self, Certificate};
use super::verdict::{Checked, rejected, require};
use crate::explain::replay;
use crate::report::{Branches, Report};
use crate::spec::{Config, Spec};
use crate::table::{self, Dialect, Samples};
use crate::{Result, predicate};

/// The report's options, without any that would read a file or run a program.
pub(super) fn options(report: &Report) -> Checked<Config> {
    let unusable =
        |cause: &dyn std::error::Error| rejected(format!("the report's options are wrong: {cause}"));
    let mut spec: Spec = serde_json::from_value(report.run.options.clone()).map_err(|e| unusable(&e))?;
    let sampling = &mut spec.sampling;
    (sampling.command, sampling.blackbox, sampling.sampler, sampling.test) = (None, None, None, None);
    (spec.data.data, spec.output.out) = (None, None);
    spec.sampling.check().and_then(|()| Config::new(spec)).map_err(|e| unusable(&e))
}

pub(super) struct Data<'a> {
    pub report: &'a Report,
    /// The report's, before its losses were put into ticks.
    pub scoring: Option<&'a crate::report::Scoring>,
    pub certificate: &'a Certificate,
    pub config: &'a Config,
    pub path: &'a Path,
    pub pool: Option<&'a Path>,
}

impl Data<'_> {
    /// Gives the reason, if any, why the predicates could not be chosen again.
    pub fn check(&self) -> Checked<Option<&'static str>> {
        let Self { report, certificate, config, .. } = *self;
        let (mut samples, name) = (self.read()?, self.path.display());
        let (rows, said) = (samples.inputs.rows as u64, report.samples);
        require!(rows == said, "{name} gives {rows} samples, but the report has {said}");
        let keys = |names: &[String]| names.iter().map(|name| table::label_key(name)).collect::<Vec<_>>();
        require!(
            keys(&samples.labels.names) == keys(&report.labels),
            "{name} has other labels than the report"
        );

        let merged = certificate.vocabulary().merge(&samples).map_err(rejected)?;
        let (measured, task) = match config.measure.is_plain() {
            true => (merged.clone(), None),
            false => {
                crate::measure::merge(config, &mut samples, &certificate.vocabulary()).map_err(rejected)?
            }
        };
        require!(
            task.as_ref().map(|task| &task.scoring) == self.scoring,
            "the samples of {name} do not give the report's `scoring`"
        );
        require!(
            file::cells(&merged, &measured.cells) == certificate.cells,
            "the samples of {name} do not give the certificate's cells"
        );
        let models = report.points().map(|point| &point.model);
        let met = Branches::new(&report.predicates, models, &samples.inputs)?;
        require!(
            met.missing().map(|(id, _)| id).eq(report.meet_missing.iter().copied())
                && met.unseen().map(|(id, _)| id).eq(report.meet_unlisted.iter().copied()),
            "the report is wrong about which predicates meet missing or unlisted values"
        );

        let offered = if self.is_of_black_box() {
            let inputs = &config.sampling.input;
            let is_drawn = |name: &str| inputs.is_empty() || inputs.iter().any(|input| input.name == name);
            if !certificate.features.iter().flat_map(|of| of.predicate.inputs()).all(|read| is_drawn(read.0))
            {
                return Ok(Some("they test columns that the options do not declare"));
            }
            match replay::vocabulary(config, self.pool, &samples.inputs)? {
                Ok(offered) => offered,
                Err(reason) => return Ok(config.predicates.is_automatic().then_some(reason)),
            }
        } else {
            predicate::Vocabulary::choose(&samples.inputs, &config.predicates)?
        };
        require!(
            offered.ladders() == certificate.features,
            "the certificate's predicates are not those that the report's options give for these inputs"
        );
        Ok(None)
    }

    fn is_of_black_box(&self) -> bool {
        self.report.claims.queries.is_some()
    }

    /// The samples that chose the models.
    fn read(&self) -> Checked<Samples> {
        if self.is_of_black_box() {
            return Ok(self.read_answers()?);
        }
        let config = self.config;
        let (samples, summary) = table::read_samples(self.path, config.label.as_deref(), &config.reading)?;
        require!(
            self.report.label.is_none() || self.report.label == summary.label,
            "the report names another label column than its options give"
        );
        Ok(replay::without_holdout(config, samples)?)
    }

    /// Saved answers are plain CSV with the label last, whatever the pool was, and keep its spellings.
    fn read_answers(&self) -> Result<Samples> {
        let mut reading = self.config.reading.clone();
        reading.dialect = Dialect { delimiter: None, encoding: None, header_line: None, ..reading.dialect };
        let tested: Vec<_> =
            self.certificate.features.iter().map(|feature| feature.predicate.clone()).collect();
        reading.types.extend(predicate::reading(&tested, Dialect::default()).types);
        Ok(table::read_samples(self.path, None, &reading)?.0)
    }
}
