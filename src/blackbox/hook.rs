//! The command hook: a black box that is a program.

use std::path::Path;
use std::sync::{Arc, Mutex};

use paretree_model::Budget;

use super::answers::read_lines;
use super::asker::lock;
use super::process::Program;
use super::vetting::Vetting;
use super::{Batch, BlackBox, digest, read_answers};
use crate::Result;
use crate::spec::sampling::{CommandLine, SamplingOptions};

/// No label needs more bytes on average.
const LABEL_BYTES: usize = 1_000;

/// A program that reads inputs as CSV on standard input and writes one label a line.
#[derive(Clone, Debug)]
pub struct Hook {
    program: Program,
    label: Option<String>,
    vetting: Option<Arc<Mutex<Vetting>>>,
    numeric: bool,
}

impl Hook {
    /// The command runs in `folder`. It may head its output with the name of the `label` column.
    pub fn new(
        command: &CommandLine,
        folder: &Path,
        label: Option<&str>,
        options: &SamplingOptions,
    ) -> Result<Self> {
        let (words, timeout) = (command.words()?, options.timeout());
        let program = Program { role: "the black box", words, folder: folder.to_owned(), timeout };
        let vetting = options.labels().is_none().then(Arc::default);
        Ok(Self { program, label: label.map(str::to_owned), vetting, numeric: false })
    }

    /// If its answers are `numeric`, they are not suspected of being scores in place of labels.
    pub fn taking_numbers(self, numeric: bool) -> Self {
        Self { vetting: self.vetting.filter(|_| !numeric), numeric, ..self }
    }
}

impl BlackBox for Hook {
    fn label(&self, batch: Batch, budget: &Budget) -> Result<Vec<String>> {
        let most_bytes = (batch.rows.len() + 100) * LABEL_BYTES;
        let output = self.program.run(&[], &batch.to_csv(), most_bytes, budget)?;
        let read = if self.numeric { read_lines } else { read_answers };
        let answers = read(&output.stdout, batch.rows.len(), self.label.as_deref());
        let vet = |lines: Vec<String>| {
            self.vetting.as_ref().map_or(Ok(()), |vetting| lock(vetting).check(&lines)).map(|()| lines)
        };
        answers.and_then(vet).map_err(|cause| self.program.failure(&cause, &output))
    }

    fn fingerprint(&self) -> Option<String> {
        Some(hex::encode(digest(&self.program.words)))
    }
}
