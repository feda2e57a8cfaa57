//! `paretree smallest`.

use std::path::PathBuf;

use super::Printer;
use super::explain::{perform, present};
use crate::Result;
use crate::smallest::Aim;
use crate::spec::{ClassChoice, Config, DataOptions, SolvingOptions, Spec};
use crate::table::Dialect;

#[derive(Debug, clap::Args)]
#[command(mut_arg("cuts", |cuts| cuts.help("Thresholds for each numeric column [default: all]")))]
pub struct Smallest {
    /// tree, diagram, list or set [default: tree]
    #[arg(long, hide_possible_values = true)]
    class: Option<ClassChoice>,
    /// Allow a majority vote of up to N models
    #[arg(long, value_name = "N")]
    ensemble: Option<u32>,
    #[command(flatten)]
    aim: Aim,
    /// Write report.json, report.html and a picture into this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write a proof that no model is smaller, for `paretree verify`
    #[arg(long, help_heading = "Output")]
    certify: bool,
    /// Write the picture as PNG too
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    png: bool,
    #[command(flatten)]
    table: Labelled,
}

/// A table, how to read it, and the budget.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[command(mut_arg("time_limit", |limit| limit.help("Stop after this long, with the best so far [default: 60]")))]
pub(super) struct Labelled {
    /// Labelled samples, or a spec that names them; - is standard input
    #[arg(value_name = "DATA.csv")]
    source: PathBuf,
    #[command(flatten)]
    data: DataOptions,
    #[command(flatten)]
    solving: SolvingOptions,
    #[command(flatten)]
    dialect: Dialect,
}

impl Labelled {
    pub(super) fn config(self, others: Spec) -> Result<Config> {
        let Self { source, data, solving, dialect } = self;
        Config::load(Some(&source), &Spec { data, solving, dialect, ..others })
    }
}

impl Smallest {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let mut flags = Spec::default();
        (flags.models.class, flags.models.ensemble) = (self.class.into_iter().collect(), self.ensemble);
        (flags.output.out, flags.output.certify, flags.output.png) = (self.out, self.certify, self.png);
        let config = self.table.config(flags)?;
        present(perform(&config, printer, |job| job.smallest(self.aim))?, &config, printer)
    }
}
