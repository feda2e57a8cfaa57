//! What is settled before a black box is asked: its inputs, the predicates, and where answers are kept.

use std::path::PathBuf;

use super::{Context, Event, claims};
use crate::blackbox::{BlackBox, Extension, Identity, Opening, Source, Store, Stream};
use crate::digest::digest;
use crate::pac::{Bound, Goal, Plan, Universe};
use crate::predicate::{Cuts, Vocabulary};
use crate::spec::sampling::Sampling;
use crate::table::{self, Reading, Table};
use crate::{Error, Result, limits};

/// So many inputs, which cost no queries, place the automatic cuts.
const PLACING_ROWS: usize = 12_288;
/// A column with more thresholds in that draw is taken to have no end of them.
const ENDLESS_LEVELS: u32 = 1_000;

/// What is to be explained.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub black_box: &'a dyn BlackBox,
    pub is_command: bool,
    pub pool: Option<&'a Table>,
    pub extension: Option<Extension<'a>>,
}

/// The models that a run chooses among.
pub(super) struct Scope {
    pub vocabulary: Vocabulary,
    /// Whether each round's samples choose the predicates anew, since every threshold is wanted.
    pub follows_samples: bool,
    /// No rows, but the columns of the inputs.
    pub columns: Table,
}

pub(super) fn read_pool(context: Context) -> Option<Result<Table>> {
    let config = context.config;
    let read = table::read_until(config.data.as_ref()?, &reading(context), context.budget);
    Some(read.inspect(|(_, summary)| (context.observer)(Event::Read(summary))).map(|read| read.0))
}

pub(super) fn reading(context: Context) -> Reading {
    Reading { keep_written: true, without: context.config.label.clone(), ..context.config.reading.clone() }
}

impl<'a> Subject<'a> {
    pub fn source(self, context: Context) -> Result<Source<'a>> {
        let options = &context.config.sampling;
        let refuse = |message: &str| Err(Error::Input(message.into()));
        if options.holdout.is_some() || options.test.is_some() {
            return refuse("--holdout and --test are for labelled files; with a black box, use --validate N");
        }
        match (self.pool, options.sampler.is_some() || !options.input.is_empty()) {
            (Some(pool), false) if pool.rows == 0 || pool.columns.is_empty() => {
                refuse("the pool has no inputs")
            }
            (Some(pool), false) => Ok(Source::pool(pool)),
            (None, true) => {
                let source = Source::declared(options, &context.config.folder, &reading(context))?;
                Ok(match self.extension {
                    Some(extension) => Source::Extended(source.into(), extension),
                    None => source,
                })
            }
            (Some(_), true) => {
                refuse("the inputs come from a pool (`data`), [[input]] or [sampler]: give only one")
            }
            (None, false) => {
                refuse("the black box needs inputs: give a pool (`data`), [[input]] or [sampler]")
            }
        }
    }

    /// A command's answers are always saved: without `out`, in a folder of its own for these inputs.
    pub fn store(self, context: Context, source: &Source) -> Result<Option<Store>> {
        let (config, options) = (context.config, &context.config.sampling);
        let opening = match (options.reuse, options.fresh) {
            (Some(true), _) => Opening::Reuse,
            (_, Some(true)) => Opening::Fresh,
            _ => Opening::Resume,
        };
        if config.output.out.is_none() && !self.is_command {
            return match opening {
                Opening::Reuse => {
                    Err(Error::Input("`reuse` needs `out`, the folder of the earlier run".into()))
                }
                _ => Ok(None),
            };
        }
        let (command_hash, distribution_hash) = (self.black_box.fingerprint(), source.fingerprint(options));
        let root = match &config.output.out {
            Some(out) => out.join("samples"),
            None => {
                // The same words run another program in another folder.
                let folder = std::fs::canonicalize(&config.folder).unwrap_or_default();
                let name = digest(&(&command_hash, &distribution_hash, folder.to_string_lossy()));
                PathBuf::from("paretree-samples").join(hex::encode(&name[..4]))
            }
        };
        Store::open(root, Identity { command_hash, distribution_hash, seed: config.seed }, opening).map(Some)
    }
}

impl Scope {
    pub fn new(context: Context, source: &mut Source) -> Result<Self> {
        let drawn;
        let inputs = match source.pool_rows() {
            Some(pool) => pool,
            None => {
                drawn = source.draw(
                    &mut Stream::new(context.config.seed, "cuts"),
                    PLACING_ROWS,
                    context.budget,
                )?;
                &drawn.table
            }
        };
        crate::measure::check_inputs(context.config, inputs)?;
        let vocabulary = context.choose(inputs)?;
        let follows_samples = context.config.predicates.cuts == Cuts::All
            && source.pool_rows().is_none()
            && vocabulary.families().iter().any(|family| family.thresholds && family.levels > ENDLESS_LEVELS);
        Ok(Self { vocabulary, follows_samples, columns: inputs.select(&[]) })
    }

    /// Names the class. The draws depend on it, so a class that was edited after a look at one report
    /// gets fresh samples, as its guarantee requires.
    pub fn hash(&self, context: Context) -> String {
        hex::encode(&digest(&(self.vocabulary.hash(), self.follows_samples, &context.config.classes))[..6])
    }

    pub fn universe(&self, context: Context) -> Universe {
        let config = context.config;
        if self.follows_samples {
            claims::universe_of_any_cut(
                config,
                &self.vocabulary,
                &self.columns,
                claims::grid_for_epsilon(config),
            )
        } else {
            claims::universe(config, &self.vocabulary)
        }
    }

    /// The plan for a run that has `spent` some queries already. It refuses what is out of reach.
    pub fn plan(&self, context: Context, spent: u64, pool_rows: Option<usize>) -> Result<Plan> {
        let (config, options) = (context.config, &context.config.sampling);
        let most = limits::SAMPLES.min(limits::SAMPLE_VALUES / self.columns.columns.len().max(1) as u64);
        let validation = options.validate.unwrap_or(0);
        let reserved = spent.saturating_add(validation).saturating_add(options.check_queries());
        let allowed = options.max_queries.map(|queries| queries.saturating_sub(reserved));
        if allowed == Some(0) {
            return Err(Error::Input(
                "--max-queries must be above --validate, whose queries it includes".into(),
            ));
        }
        let bound = match (options.sampling.unwrap_or_default(), claims::fixed_bound(config)) {
            (Sampling::Sequential, Bound::Agnostic) if config.measure.is_plain() => Bound::Sequential,
            (_, fixed) => fixed,
        };
        let epsilon = if allowed.is_some() { options.epsilon } else { Some(options.epsilon()) };
        let goal =
            Goal { bound, epsilon, delta: options.delta(), max_samples: allowed.unwrap_or(most).min(most) };
        let plan = Plan::new(self.universe(context), goal, expected_labels(context));
        let needed =
            if epsilon.is_some() { plan.samples_needed(expected_labels(context)) } else { f64::INFINITY };
        let wanted =
            needed.min(allowed.unwrap_or(u64::MAX) as f64).min(pool_rows.unwrap_or(usize::MAX) as f64);
        if wanted > most as f64 && pool_rows.is_none_or(|rows| wanted < rows as f64) || validation > most {
            return Err(Error::Input(format!(
                "this run would take {:.0} samples, over the limit of {most}; raise --epsilon, lower --max-size, \
                 or set a lower --max-queries or --validate",
                wanted.max(validation as f64)
            )));
        }
        Ok(plan)
    }
}

/// Until the black box has answered, it is taken to have the declared labels, or else two.
pub(super) fn expected_labels(context: Context) -> usize {
    context.config.sampling.labels().map_or(2, |labels| labels.len().max(2))
}
