//! `paretree verify`, and what `explain` says of its certificate.

use std::path::{Path, PathBuf};

use paretree_model::Budget;

use super::{INCOMPLETE, Printer, interrupt};
use crate::certificate::{Checks, Failure, verify};
use crate::explain::Outcome;
use crate::spec::Config;
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 verified, 1 rejected or no checker, 2 bad call, 3 verified only in part"
)]
pub struct Verify {
    /// The --out folder of a run with --certify
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also check the cells and predicates against these labelled samples, or a black box's saved answers
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The pool that the black box's inputs were drawn from, if it placed automatic predicates
    #[arg(long, value_name = "FILE", requires = "data")]
    pool: Option<PathBuf>,
}

impl Verify {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        interrupt::catch();
        let budget = Budget::unlimited().until(interrupt::flag());
        let verification = match verify(&self.folder, &Checks { data: self.data, pool: self.pool, budget }) {
            Ok(verification) => verification,
            Err(Failure::Error(error)) => return Err(error),
            // The reason may quote the folder's text, which must not get a line of its own.
            Err(rejection) => return Err(Error::System(rejection.to_string().replace(['\n', '\r'], " "))),
        };
        if !verification.is_whole() {
            printer.status = INCOMPLETE;
        }
        if !printer.json {
            return printer.print(verification.to_string());
        }
        let mut json = serde_json::json!(verification);
        json["verified"] = verification.is_whole().into();
        printer.print(format!("{json:#}\n"))
    }
}

/// Sums up the certificate of a run, whose gaps have had their warnings.
pub(super) fn tell_steps(outcome: &Outcome, config: &Config, printer: &Printer) {
    let (Some(steps), Some(out)) = (&outcome.certified, &config.output.out) else { return };
    let (all, open) = (steps.0.len(), steps.uncertified().count());
    let word = |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
    let data = match (&outcome.saved, config.spec.data.data.as_deref().filter(|path| *path != "-")) {
        (Some(saved), Some(pool)) => format!("{} --pool {}", word(saved), word(pool)),
        (Some(saved), None) => word(saved),
        (None, named) => named.map_or("DATA.csv".into(), word),
    };
    let check = (open < all).then(|| format!(" To check them: paretree verify {} --data {data}", word(out)));
    printer.note(&format!("Certified {} of {all} steps.{}", all - open, check.unwrap_or_default()));
}
