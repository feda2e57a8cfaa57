//! The one checked value that a run is made from.

use std::path::{Path, PathBuf};
use std::time::Duration;

use paretree_engines::{Engine, Options};
use paretree_model::{Cost, Limits, Loss, Problem};

use super::{MeasureOptions, OutputOptions, SamplingOptions, Spec};
use crate::Result;
use crate::predicate::{Merged, Wishes};
use crate::table::Reading;

/// Every option, checked and with its default filled in.
#[derive(Clone, Debug)]
pub struct Config {
    /// The folder of the spec file, or else the working folder.
    pub folder: PathBuf,
    /// Labelled samples, or a pool of inputs; `-` is standard input.
    pub data: Option<PathBuf>,
    /// The label column, if it is named.
    pub label: Option<String>,
    /// How to read `data`.
    pub reading: Reading,
    /// The predicates to choose.
    pub predicates: Wishes,
    /// The limits of each class, at least one.
    pub classes: Vec<Limits>,
    /// Points with a lower correctness are not wanted.
    pub min_correctness: Option<f64>,
    /// Points with a lower explainability are not wanted.
    pub min_explainability: Option<f64>,
    /// What the models minimise.
    pub measure: MeasureOptions,
    /// Which method proves the front.
    pub engine: Engine,
    /// How long solving may take.
    pub time_limit: Duration,
    /// The number of threads; one for each core if not given.
    pub threads: Option<usize>,
    /// Fixes every random choice.
    pub seed: u64,
    /// Bytes that caches may hold.
    pub memory_limit: usize,
    /// The black box and the guarantee, which sampling checks.
    pub sampling: SamplingOptions,
    /// What the run writes.
    pub output: OutputOptions,
    /// The options as they were given. They may hold the black box's command, which no report should.
    pub spec: Spec,
}

impl Config {
    /// From a command line. A `source` that ends in `.toml` is a spec, and any other is a table.
    pub fn load(source: Option<&Path>, flags: &Spec) -> Result<Self> {
        let is_spec = |path: &&Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        let Some(path) = source.filter(is_spec) else {
            let mut spec = flags.clone();
            spec.data.data = source.map(Path::to_owned).or(spec.data.data);
            return Self::new(spec);
        };
        let config = Self::new(Spec::read(path)?.overlaid(flags)?)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        Ok(Self { folder: folder.map_or(config.folder, Path::to_owned), ..config })
    }

    /// Checks a spec whose paths are relative to the working folder.
    pub fn new(spec: Spec) -> Result<Self> {
        let Spec { data, models, solving, .. } = &spec;
        let (predicates, reading) = data.check(&spec.dialect)?;
        let config = Self {
            folder: ".".into(),
            data: data.data.clone(),
            label: data.label.clone(),
            reading,
            classes: models.check(predicates.most_branches())?,
            predicates,
            min_correctness: models.min_correctness,
            min_explainability: models.min_explainability,
            engine: solving.engine(),
            time_limit: solving.time_limit()?,
            threads: solving.threads()?,
            seed: solving.seed.unwrap_or(0),
            memory_limit: solving.memory_limit()?,
            sampling: spec.sampling.clone(),
            output: spec.output.clone(),
            measure: spec.measure.clone(),
            spec,
        };
        config.spec.models.check_measure(&config.measure)?;
        config.with_measure()
    }

    /// The problem of one class. Pass the cells by value for the last class, to save a copy.
    pub fn problem(&self, merged: impl Into<Merged>, limits: &Limits) -> Problem {
        let Merged { features, cells, .. } = merged.into();
        let mut problem = Problem::new(features, cells, limits.clone());
        if self.spec.models.max_size.is_none() && problem.max_size() > 0 {
            // The size was implied before it was known whether a predicate needs an extra branch.
            problem.limits.max_size = problem.max_size();
        }
        if let Some(least) = self.min_explainability {
            let most = most_lost(highest_cost(&problem), least);
            problem.limits.max_cost = problem.limits.max_cost.into_iter().chain([most]).min();
        }
        problem
    }

    /// How to explore a problem.
    pub fn options(&self, problem: &Problem) -> Options {
        let weight = || (0..problem.cells.len()).map(|cell| problem.cells.weight(cell)).sum::<Loss>();
        let max_loss = self.min_correctness.map(|least| most_lost(weight(), least));
        Options { engine: self.engine, max_loss, memory_limit: self.memory_limit, seed: self.seed }
    }
}

impl From<&Merged> for Merged {
    fn from(merged: &Merged) -> Self {
        merged.clone()
    }
}

/// The cost at which explainability is 0.
pub(crate) fn highest_cost(problem: &Problem) -> Cost {
    if problem.counts_rules() {
        return problem.limits.total_rules().into();
    }
    let dearest = problem.features().iter().map(|feature| feature.cost).max().unwrap_or(1);
    dearest * Cost::from(problem.limits.max_size)
}

/// The highest n for which `1 - n / whole` is at least `share`. Nine tenths of 10 are 9, rounding aside.
pub(crate) fn most_lost(whole: u64, share: f64) -> u64 {
    whole - (whole as f64 * share * (1.0 - 4.0 * f64::EPSILON)).ceil().min(whole as f64) as u64
}
