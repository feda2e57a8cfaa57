//! `paretree explain` and `paretree encode`.

use std::path::PathBuf;

use paretree_encodings::{WcnfError, write_wcnf};
use paretree_model::Part;

use super::progress::Progress;
use super::{Connect, Printer, front_so_far, help, interrupt, merge, stdout_error};
use crate::explain::{Job, Outcome};
use crate::parts::use_every_thread;
use crate::spec::{Config, Spec};
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  paretree explain rows.csv --label decision --out report
  paretree explain inputs.csv --command 'python3 model.py' --class all --out report")]
pub struct Explain {
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    machines: Machines,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Several machines")]
struct Machines {
    /// Run the search and the black box on this Dask cluster
    #[arg(long, value_name = "ADDRESS", hide_short_help = true)]
    scheduler: Option<String>,
    /// Split the cluster's search into N parts [default: 4 a thread]
    #[arg(long, value_name = "N", requires = "scheduler", hide_short_help = true)]
    parts: Option<usize>,
    /// Solve only part I of N into --out, for `paretree merge`
    #[arg(long, value_name = "I/N", conflicts_with = "scheduler", hide_short_help = true)]
    part: Option<Part>,
}

#[derive(Debug, clap::Args)]
struct Run {
    /// A spec, labelled samples, or inputs for --command; - is standard input
    #[arg(value_name = "SPEC.toml|DATA.csv")]
    source: PathBuf,
    #[command(flatten)]
    flags: Spec,
}

#[derive(Debug, clap::Args)]
#[command(mut_args = help::common_only(&["label", "cuts", "class", "max_size", "max_depth", "max_cost"]))]
pub struct Encode {
    #[command(flatten)]
    run: Run,
    /// Allow only models that cost at most C
    #[arg(long, value_name = "C", help_heading = "Models")]
    max_cost: Option<u64>,
}

impl Explain {
    pub(super) fn run(self, printer: &mut Printer, connect: Connect) -> Result<()> {
        let mut config = Config::load(Some(&self.run.source), &self.run.flags)?;
        let Machines { scheduler, parts, part } = self.machines;
        if let Some(part) = part {
            return merge::solve_part(config, part, printer);
        }
        let outcome = match scheduler.as_deref().map(connect).transpose()? {
            Some(cluster) => {
                use_every_thread(&mut config, &*cluster)?;
                perform(&config, printer, |job| job.cluster(&*cluster, parts).explain())
            }
            None => perform(&config, printer, |job| job.explain()),
        };
        present(outcome?, &config, printer)
    }
}

/// Prints the result of a run.
pub(super) fn present(outcome: Outcome, config: &Config, printer: &mut Printer) -> Result<()> {
    // Freeing millions of rows takes time, and the process is about to end.
    let outcome = std::mem::ManuallyDrop::new(outcome);
    let report = &outcome.report;
    let printed = printer.print_front(report, config.output.show_all, config.output.out.as_deref());
    super::verify::tell_steps(&outcome, config, printer);
    if outcome.interrupted { Err(front_so_far()) } else { printed }
}

impl Encode {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let config = Config::load(Some(&self.run.source), &self.run.flags)?;
        if config.classes.len() > 1 {
            return Err(Error::Input("an instance is for one class; choose it with --class".into()));
        }
        let mut problem = perform(&config, printer, |job| job.problem())?;
        problem.limits.max_cost = problem.limits.max_cost.into_iter().chain(self.max_cost).min();
        write_wcnf(&problem, printer.out).map_err(|error| match error {
            WcnfError::TooLarge(cause) => Error::Input(cause.to_string()),
            WcnfError::Io(error) => stdout_error(error),
        })
    }
}

/// Runs a job with its progress shown, and with this thread as one of the workers.
pub(super) fn perform<T>(
    config: &Config,
    printer: &Printer,
    work: impl FnOnce(Job) -> Result<T>,
) -> Result<T> {
    // If there is a global pool already, the job makes its own where it must.
    _ = rayon::ThreadPoolBuilder::new()
        .num_threads(config.threads.unwrap_or(0))
        .use_current_thread()
        .build_global();
    let progress = Progress::new(printer.quiet);
    work(Job::new(config).observer(&|event| progress.show(event)).stop_flag(interrupt::flag()))
}
