//! `paretree samples`.

use std::path::PathBuf;

use serde_json::json;

use super::explain::perform;
use super::{Printer, help};
use crate::Result;
use crate::pac::{agnostic_samples, realizable_samples};
use crate::spec::{Config, Spec};

#[derive(Debug, clap::Args)]
#[command(mut_args = help::common_only(&["class_size", "class", "max_size", "cuts", "epsilon", "delta", "realizable"]))]
#[command(
    after_help = "This is the fixed bound. By default `explain` stops as soon as it can, often far below it."
)]
pub struct Samples {
    /// A spec or a table, whose class is counted
    #[arg(value_name = "SPEC.toml|DATA.csv", required_unless_present = "class_size")]
    source: Option<PathBuf>,
    /// The number of models, such as 1e30, in place of a spec
    #[arg(long, value_name = "N", conflicts_with = "source", value_parser = ln_count, allow_negative_numbers = true)]
    class_size: Option<f64>,
    #[command(flatten)]
    flags: Spec,
}

impl Samples {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let config = Config::load(self.source.as_deref(), &self.flags)?;
        config.sampling.check()?;
        let (epsilon, delta) = (config.sampling.epsilon(), config.sampling.delta());
        let (samples, ln_class_size) = match self.class_size {
            Some(ln_size) if config.sampling.realizable == Some(true) => {
                (realizable_samples(ln_size, epsilon, delta), ln_size)
            }
            Some(ln_size) => (agnostic_samples(ln_size, epsilon, delta), ln_size),
            None => {
                let sizing = perform(&config, printer, |job| job.sizing())?;
                printer.note(&format!(
                    "ln |E| = {:.1}, counted with {} labels",
                    sizing.ln_class_size, sizing.labels
                ));
                (sizing.samples, sizing.ln_class_size)
            }
        };
        if samples.is_nan() || samples >= u64::MAX as f64 {
            return Err(crate::Error::Input("that takes over 10^19 samples; raise --epsilon".into()));
        }
        let samples = samples as u64;
        let details =
            json!({"samples": samples, "epsilon": epsilon, "delta": delta, "ln_class_size": ln_class_size});
        printer.print(if printer.json { format!("{details}\n") } else { format!("{samples}\n") })
    }
}

fn ln_count(text: &str) -> Result<f64, &'static str> {
    let count =
        text.replace([',', '_'], "").parse().ok().filter(|count: &f64| (1.0..f64::MAX).contains(count));
    count.map(f64::ln).ok_or("expected a number from 1 to 1e308")
}
