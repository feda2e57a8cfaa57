//! `paretree control`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use paretree_model::Front;

use super::{Printer, front_so_far, interrupt};
use crate::Result;
use crate::control::{Config, Job, Outcome, Spec};

#[derive(Debug, clap::Args)]
pub struct Control {
    /// The simulator, its columns, actions and starts, and the goal
    #[arg(value_name = "SPEC.toml")]
    source: PathBuf,
    #[command(flatten)]
    flags: Spec,
}

impl Control {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let config = Config::load(Some(&self.source), &self.flags)?;
        let (Outcome { report, interrupted }, spec) = (search(&config, printer.quiet)?, config.spec());
        let printed = printer.print_front(&report, spec.show_all, spec.out.as_deref());
        if interrupted { Err(front_so_far()) } else { printed }
    }
}

fn search(config: &Config, quiet: bool) -> Result<Outcome> {
    let bar =
        if quiet || !io::stderr().is_terminal() { ProgressBar::hidden() } else { ProgressBar::no_length() };
    let style = ProgressStyle::with_template("{elapsed} {wide_msg}").expect("the template is valid");
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    let show = |front: &Front| {
        let size = front.steps().filter(|&size| front.gap(size) > 0).min().unwrap_or(0);
        let best = config.outcome(front.best(front.max_cost()).loss);
        bar.set_message(format!("trying size {size} of {}; the best so far {best}", front.max_cost()));
    };
    interrupt::catch();
    Job::new(config).observer(&show).stop_flag(interrupt::flag()).control()
}
