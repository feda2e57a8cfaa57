//! The command line. Results go to standard output, and all else to standard error.

mod allocator;
mod control;
mod example;
mod explain;
mod help;
mod inspect;
mod interrupt;
mod merge;
mod progress;
mod reports;
mod samples;
mod smallest;
mod verify;

use std::ffi::OsString;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub use allocator::Allocator;
use clap::{CommandFactory, Parser};
use itertools::Itertools;

use crate::parts::Cluster;
use crate::render::{Style, summary, terminal};
use crate::report::Report;
use crate::{Error, Result};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INCOMPLETE: u8 = 3;
const INTERRUPTED: u8 = 130;

/// Explains a black-box classifier with every best trade-off between correct and simple
#[derive(Debug, Parser)]
#[command(name = "paretree", bin_name = "paretree", version, arg_required_else_help = true)]
#[command(
    after_help = "`paretree COMMAND --help` lists its options, and `paretree --version` gives the version.
To try it: paretree example loan && paretree explain loan/explain.toml --out loan/out"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON
    #[arg(long, global = true, help_heading = help::GENERAL)]
    json: bool,
    /// Print no progress and no notes
    #[arg(long, short, global = true, help_heading = help::GENERAL)]
    quiet: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Find the front of models for labelled samples or a black box
    Explain(Box<explain::Explain>),
    /// Find the smallest model that makes no error on a table
    Smallest(Box<smallest::Smallest>),
    /// Show a table's cells, conflicts and the columns that matter
    Inspect(Box<inspect::Inspect>),
    /// Find the front of small controllers for a simulator
    Control(Box<control::Control>),
    #[command(flatten)]
    Reports(reports::Command),
    /// Check a report against the certificate of `explain --certify`
    Verify(verify::Verify),
    /// Make one report of the parts from `explain --part`
    Merge(merge::Merge),
    /// Print how many samples a guarantee needs
    Samples(Box<samples::Samples>),
    /// Print the weighted MaxSAT instance as WCNF
    Encode(Box<explain::Encode>),
    /// Write a spec and a small neural network to try
    Example {
        /// The folder to write into
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the script that completes commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Reaches the cluster at the address that `--scheduler` gives.
pub type Connect = fn(&str) -> Result<Box<dyn Cluster>>;

/// Where results go, and in what form.
struct Printer<'a> {
    out: &'a mut dyn Write,
    quiet: bool,
    json: bool,
    /// The exit status, unless an error follows.
    status: u8,
}

/// Runs the command line and returns its exit status. The first argument is the program's name.
///
/// It is meant to be the whole of a process: it takes over Ctrl-C, sets up rayon's global pool, and
/// leaves memory for the exit to free.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    run_with(arguments, |_| {
        Err(Error::Input("--scheduler needs the command of the Python package, with its extra `dask`".into()))
    })
}

/// Like [`run`], with a way to reach clusters.
pub fn run_with(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>, connect: Connect) -> u8 {
    let Cli { command, json, quiet } = match help::parse(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { BAD_INPUT } else { 0 };
        }
    };
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    let mut printer = Printer { out: &mut out, quiet, json, status: 0 };
    let (result, status) = (command.run(&mut printer, connect), printer.status);
    let flushed = out.flush().map_err(stdout_error);
    match result.and(flushed) {
        Err(Error::Write { source, .. }) if source.kind() == ErrorKind::BrokenPipe => status,
        Err(error) => {
            let (kind, status) = match error {
                Error::Input(_) => ("error: ", BAD_INPUT),
                Error::Interrupted(_) => ("", INTERRUPTED),
                _ => ("error: ", FAILED),
            };
            tell(kind, &error.to_string());
            status
        }
        Ok(()) => status,
    }
}

impl Command {
    fn run(self, printer: &mut Printer, connect: Connect) -> Result<()> {
        match self {
            Self::Explain(explain) => explain.run(printer, connect),
            Self::Smallest(smallest) => smallest.run(printer),
            Self::Inspect(inspect) => inspect.run(printer),
            Self::Control(control) => control.run(printer),
            Self::Merge(merge) => merge.run(printer),
            Self::Reports(command) => command.run(printer),
            Self::Verify(verify) => verify.run(printer),
            Self::Samples(samples) => samples.run(printer),
            Self::Encode(encode) => encode.run(printer),
            Self::Example { folder } => example::write(&folder, printer),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "paretree", &mut script);
                printer.print(script)
            }
        }
    }
}

impl Printer<'_> {
    fn print(&mut self, content: impl AsRef<[u8]>) -> Result<()> {
        self.out.write_all(content.as_ref()).and_then(|()| self.out.flush()).map_err(stdout_error)
    }

    /// Prints a report, and says where its page is if it was written to `out`.
    fn print_front(&mut self, report: &Report, all_models: bool, out: Option<&Path>) -> Result<()> {
        self.print(if self.json {
            report.to_json()
        } else {
            summary(report, Style::for_stdout(), all_models)
        })?;
        if let Some(folder) = out {
            self.note(&format!("Open {} for the whole report.", folder.join("report.html").display()));
        }
        Ok(())
    }

    fn note(&self, note: &str) {
        if !self.quiet {
            tell("", note);
        }
    }
}

/// Writes to standard error. If that is closed, the result still counts.
fn tell(kind: &str, message: &str) {
    _ = io::stderr().write_all(format!("{kind}{}\n", message.lines().map(terminal).format("\n")).as_bytes());
}

fn front_so_far() -> Error {
    Error::Interrupted("interrupted: this is the front so far".into())
}

fn stdout_error(error: io::Error) -> Error {
    Error::writing(Path::new("standard output"))(error)
}
