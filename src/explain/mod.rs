//! The whole job: from labelled samples or a black box to a report.
//!
//! ```
//! use paretree::blackbox::Batch;
//! use paretree::explain::Job;
//! use paretree::spec::{Config, Spec};
//!
//! let spec = "max_size = 2 \n [[input]] \n name = 'age' \n integer = [18, 40]";
//! let config = Config::new(Spec::parse(spec)?)?;
//! let black_box = |batch: Batch| {
//!     let age = batch.table.column("age")?;
//!     Ok(batch.rows.iter().map(|&row| (*age.field(row) < *"30").to_string()).collect())
//! };
//! let outcome = Job::new(&config).black_box(&black_box).explain()?;
//! assert_eq!(outcome.report.first.points[1].errors, 0);
//! # Ok::<(), paretree::Error>(())
//! ```

mod boundary;
pub(crate) mod certify;
mod claims;
mod event;
mod labelled;
mod queried;
pub(crate) mod record;
mod refine;
pub(crate) mod replay;
mod session;
mod setup;
mod solver;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use event::{Event, Observer};
use paretree_engines::Options;
use paretree_model::{Budget, Front, Problem};
pub(crate) use solver::{Round, Solved};

use crate::blackbox::{BlackBox, Extension, Hook};
use crate::certificate::Steps;
use crate::parts::{Cluster, RemoteHook};
use crate::predicate::Vocabulary;
use crate::report::Report;
use crate::spec::Config;
use crate::table::{Samples, Table};
use crate::{Error, Result};

/// What every stage of a run needs.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub config: &'a Config,
    pub budget: &'a Budget,
    pub observer: Observer<'a>,
    solving: Solving<'a>,
}

/// Gives the front of a problem, in place of the engines' own explorer.
pub(crate) type Explorer<'a> = &'a (dyn Fn(&Problem, &Options, &Budget) -> Result<Front> + Sync);

/// Where fronts come from.
#[derive(Clone, Copy)]
enum Solving<'a> {
    Here,
    /// With the number of parts, if it is given.
    Cluster(&'a dyn Cluster, Option<usize>),
    By(Explorer<'a>),
}

/// One run. By default its samples, pool and black box are those that the configuration names.
pub struct Job<'a> {
    config: &'a Config,
    samples: Option<Samples>,
    pool: Option<&'a Table>,
    black_box: Option<&'a dyn BlackBox>,
    extension: Option<Extension<'a>>,
    observer: Observer<'a>,
    budget: Budget,
    solving: Solving<'a>,
}

/// What a run gives.
#[derive(Debug)]
pub struct Outcome {
    /// The result. With `out`, it has been written to that folder too.
    pub report: Report,
    /// The samples, problems and fronts behind the report.
    pub(crate) round: Round,
    /// The file that holds the black box's answers behind the report, if they were saved.
    pub saved: Option<PathBuf>,
    /// Whether the stop flag cut the run short.
    pub interrupted: bool,
    /// With `certify`: each step of the fronts, and whether it was certified.
    pub certified: Option<Steps>,
}

/// What the fixed bound asks of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizing {
    /// The number of samples.
    pub samples: f64,
    /// ln |E|.
    pub ln_class_size: f64,
    /// The number of labels that was counted with.
    pub labels: usize,
}

impl<'a> Job<'a> {
    /// A run that reports no progress and stops only at its time limit.
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            samples: None,
            pool: None,
            black_box: None,
            extension: None,
            observer: &|_| (),
            budget: Budget::unlimited(),
            solving: Solving::Here,
        }
    }

    /// Explains these labelled samples, in place of the file `data`.
    pub fn samples(self, samples: Samples) -> Self {
        Self { samples: Some(samples), ..self }
    }

    /// Draws the black box's inputs from these rows, in place of the file `data`.
    pub fn pool(self, pool: &'a Table) -> Self {
        Self { pool: Some(pool), ..self }
    }

    /// Asks this black box, in place of a command. Its answers are saved only with `out`.
    pub fn black_box(self, black_box: &'a dyn BlackBox) -> Self {
        Self { black_box: Some(black_box), ..self }
    }

    /// Adds computed columns to the inputs that a declared distribution or a sampler draws.
    pub fn extension(self, extension: Extension<'a>) -> Self {
        Self { extension: Some(extension), ..self }
    }

    /// Tells this observer of the run's progress.
    pub fn observer(self, observer: Observer<'a>) -> Self {
        Self { observer, ..self }
    }

    /// Ends the run once this flag is set, with the front so far if there is one.
    pub fn stop_flag(self, flag: Arc<AtomicBool>) -> Self {
        Self { budget: self.budget.until(flag), ..self }
    }

    /// Runs the search, in so many `parts` if that is given, and the black box's command on a cluster.
    pub fn cluster(self, cluster: &'a dyn Cluster, parts: Option<usize>) -> Self {
        Self { solving: Solving::Cluster(cluster, parts), ..self }
    }

    pub(crate) fn explorer(self, explorer: Explorer<'a>) -> Self {
        Self { solving: Solving::By(explorer), ..self }
    }

    pub(crate) fn config(&self) -> &'a Config {
        self.config
    }

    /// Samples, solves and reports.
    pub fn explain(self) -> Result<Outcome> {
        self.run(
            |context, samples, label| {
                certify::after(context, |context| labelled::explain(context, samples, label))
            },
            |context, subject| certify::after(context, |context| queried::explain(context, subject)),
        )
    }

    /// The samples that the fixed bound asks for. No query is made.
    pub fn sizing(self) -> Result<Sizing> {
        if !self.config.measure.is_plain() {
            return Err(Error::Input(record::NO_BOUND.into()));
        }
        self.run(labelled::sizing, queried::sizing)
    }

    /// The problem of the first class. A black box is asked for as many samples as the fixed bound needs.
    pub fn problem(self) -> Result<Problem> {
        if !self.config.measure.is_weighted_errors() {
            return Err(Error::Input("an instance is for accuracy or balanced accuracy, with or without weights, and with no --group or --cost-per-sample".into()));
        }
        self.run(labelled::problem, queried::problem)
    }

    /// Runs a job that takes only labelled samples, under another configuration.
    pub(crate) fn on_samples<T: Send>(
        self,
        config: &Config,
        work: impl FnOnce(Context, Samples, Option<String>) -> Result<T> + Send,
    ) -> Result<T> {
        let refuse = |_: Context, _: setup::Subject| {
            Err(Error::Input("this takes labelled samples, not a black box".into()))
        };
        Job { config, ..self }.run(work, refuse)
    }

    fn run<T: Send>(
        self,
        on_samples: impl FnOnce(Context, Samples, Option<String>) -> Result<T> + Send,
        on_black_box: fn(Context, setup::Subject) -> Result<T>,
    ) -> Result<T> {
        let Self { config, samples, pool, black_box, extension, observer, budget, solving } = self;
        let context = Context { config, budget: &budget, observer, solving };
        let options = &config.sampling;
        options.check()?;
        let command = options.black_box_command().filter(|_| black_box.is_none() && samples.is_none());
        let hook =
            command.map(|command| Hook::new(command, &config.folder, config.label.as_deref(), options));
        let hook = hook.transpose()?.map(|hook| hook.taking_numbers(config.measure.is_numeric()));
        let remote = match (solving, &hook) {
            (Solving::Cluster(cluster, _), Some(local)) => Some(RemoteHook { cluster, config, local }),
            _ => None,
        };
        let black_box = black_box.or(remote.as_ref().map(|hook| hook as &dyn BlackBox));
        let work = || match black_box.or(hook.as_ref().map(|hook| hook as &dyn BlackBox)) {
            Some(_) if samples.is_some() => {
                Err(Error::Input("give labelled samples or a black box, not both".into()))
            }
            Some(black_box) => {
                let pool = pool.map(|pool| Ok(Cow::Borrowed(pool)));
                let pool = pool
                    .or_else(|| setup::read_pool(context).map(|pool| pool.map(Cow::Owned)))
                    .transpose()?;
                on_black_box(
                    context,
                    setup::Subject {
                        black_box,
                        is_command: hook.is_some(),
                        pool: pool.as_deref(),
                        extension,
                    },
                )
            }
            None => {
                let (samples, label) = labelled::take(context, samples)?;
                on_samples(context, samples, label)
            }
        };
        match config.threads.filter(|&threads| threads != rayon::current_num_threads()) {
            Some(threads) => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                pool.map_err(|error| Error::System(format!("cannot start {threads} threads: {error}")))?
                    .install(work)
            }
            None => work(),
        }
    }
}

impl Context<'_> {
    fn note(self, note: impl AsRef<str>) {
        (self.observer)(Event::Note(note.as_ref()));
    }

    pub(crate) fn choose(self, inputs: &Table) -> Result<Vocabulary> {
        let vocabulary = Vocabulary::choose_until(inputs, &self.config.predicates, self.budget)?;
        vocabulary.notes().iter().for_each(|note| self.note(note));
        Ok(vocabulary)
    }
}
