//! `paretree explain --part` and `paretree merge`.

use std::path::PathBuf;

use itertools::Itertools;
use paretree_model::Part;

use super::Printer;
use super::explain::{perform, present};
use crate::parts::file::{PartFile, Parts};
use crate::spec::{Config, OutputOptions, Spec};
use crate::{Error, Result};

const MOST_PARTS_NAMED: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Merge {
    /// Files from `explain --part`, or folders of them
    #[arg(value_name = "PARTS", required = true)]
    sources: Vec<PathBuf>,
    /// The table, if it is no longer where the parts read it
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
}

impl Merge {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        let parts = Parts::read(&self.sources)?;
        let mut flags = Spec { output: self.output, ..Spec::default() };
        flags.data.data = self.data;
        let config = parts.config(&flags)?;
        let outcome = perform(&config, printer, |job| parts.merge(job))?;
        let missing = parts.missing();
        if !missing.is_empty() {
            let more = if missing.len() > MOST_PARTS_NAMED { ", …" } else { "" };
            let named = missing.iter().take(MOST_PARTS_NAMED).join(", ");
            super::tell(
                "warning: ",
                &format!("no search is finished while parts are missing: {named}{more}"),
            );
        }
        present(outcome, &config, printer)
    }
}

/// Writes one part's file into the folder `out`, or else prints it.
pub(super) fn solve_part(config: Config, part: Part, printer: &mut Printer) -> Result<()> {
    let folder = config.output.out.clone();
    // Files that are absent or unreadable only leave more to search.
    let paths = folder.iter().flat_map(|folder| PartFile::find(folder)).flatten();
    let finished = paths.flat_map(|path| PartFile::read(&path)).collect_vec();
    let config = PartFile::config(config)?;
    let (file, outcome) = perform(&config, printer, |job| PartFile::solve(job, part, &finished))?;
    match folder {
        Some(folder) => printer.note(&format!("Part {part} is in {}.", file.write(&folder)?.display())),
        None => printer.print(file.to_json())?,
    }
    if outcome.interrupted {
        return Err(Error::Interrupted("interrupted: the part holds what it found so far".into()));
    }
    if outcome.round.was_cut_short {
        super::tell("warning: ", "the time limit ended this part, so the merged front may not be complete");
    }
    Ok(())
}
