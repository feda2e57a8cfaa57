//! `paretree inspect`.

use super::Printer;
use super::explain::perform;
use super::smallest::Labelled;
use crate::spec::Spec;
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(mut_args = |flag| {
    let is_idle = ["cuts", "engine", "seed", "memory_limit"].contains(&flag.get_id().as_str());
    if is_idle { flag.hide(true) } else { flag }
})]
pub struct Inspect {
    /// List every minimal support set of up to N columns
    #[arg(long, value_name = "N")]
    supports: Option<usize>,
    #[command(flatten)]
    table: Labelled,
}

impl Inspect {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let config = self.table.config(Spec::default())?;
        let found = perform(&config, printer, |job| job.inspect(self.supports))?;
        let text = if printer.json { format!("{:#}\n", serde_json::json!(found)) } else { found.to_string() };
        let printed = printer.print(text);
        if found.interrupted {
            Err(Error::Interrupted("interrupted: these are the findings so far".into()))
        } else {
            printed
        }
    }
}
