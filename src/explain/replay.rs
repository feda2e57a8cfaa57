//! Repeats the choices that a run made before it solved, for whoever verifies it. No program is run.

use std::path::Path;

use paretree_model::Budget;

use super::setup::{Scope, read_pool};
use super::{Context, labelled};
use crate::Result;
use crate::blackbox::Source;
use crate::predicate::Vocabulary;
use crate::spec::Config;
use crate::table::{Samples, Table};

/// The options come from a stranger's report, so the draw that places the cuts is kept within bounds.
const MOST_INPUTS: usize = 2_000;

/// The labelled samples that were not set aside.
pub(crate) fn without_holdout(config: &Config, samples: Samples) -> Result<Samples> {
    let context =
        Context { config, budget: &Budget::unlimited(), observer: &|_| (), solving: super::Solving::Here };
    Ok(labelled::set_aside(context, samples, None)?.0)
}

/// The predicates of a run on a black box, or why they cannot be had without it.
pub(crate) fn vocabulary(
    config: &Config,
    pool: Option<&Path>,
    sampled: &Table,
) -> Result<Result<Vocabulary, &'static str>> {
    let config = &Config { data: pool.map(Into::into), ..config.clone() };
    let context =
        Context { config, budget: &Budget::unlimited(), observer: &|_| (), solving: super::Solving::Here };
    let (pool, options) = (read_pool(context).transpose()?, &config.sampling);
    let mut source = match &pool {
        _ if options.refine.is_some() => return Ok(Err("the black box refined them")),
        Some(pool) => Source::pool(pool),
        None if options.input.is_empty() => return Ok(Err("a pool or a sampler placed them; see --pool")),
        None if options.input.len() > MOST_INPUTS => return Ok(Err("the inputs are too many")),
        None => Source::declared(options, &config.folder, &super::setup::reading(context))?,
    };
    let scope = Scope::new(context, &mut source)?;
    if !scope.follows_samples {
        return Ok(Ok(scope.vocabulary));
    }
    let is_input = |name: &str| scope.columns.column(name).is_ok();
    let columns = sampled.columns.iter().filter(|column| is_input(&column.name)).cloned().collect();
    Vocabulary::choose(&Table { columns, rows: sampled.rows }, &config.predicates).map(Ok)
}
