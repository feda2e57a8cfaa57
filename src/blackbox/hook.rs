//! The command hook: a black box that is a program.

use std::path::Path;
use std::sync::{Arc, Mutex};

use paretree_model::{Budget, lock};

use super::answers::read_lines;
use super::vetting::vet;
use super::{Batch, BlackBox, read_answers};
use crate::process::{Output, Program};
use crate::spec::sampling::{CommandLine, SamplingOptions};
use crate::{Error, Result};

/// No label needs more bytes on average.
const LABEL_BYTES: usize = 1_000;

/// A program that reads inputs as CSV on standard input and writes one label a line.
#[derive(Clone, Debug)]
pub(crate) struct Hook {
    program: Program,
    label: Option<String>,
    has_declared_labels: bool,
    numeric: bool,
    /// The standard error of the last call.
    last: Arc<Mutex<Output>>,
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
        let (label, has_declared_labels) = (label.map(str::to_owned), options.labels().is_some());
        Ok(Self { program, label, has_declared_labels, numeric: false, last: Arc::default() })
    }

    /// If its answers are `numeric`, they are not suspected of being scores in place of labels.
    pub fn taking_numbers(self, numeric: bool) -> Self {
        Self { numeric, ..self }
    }
}

impl BlackBox for Hook {
    fn label(&self, batch: Batch, budget: &Budget) -> Result<Vec<String>> {
        let most_bytes = (batch.rows.len() + 100) * LABEL_BYTES;
        let mut output = self.program.run(&[], &batch.to_csv(), most_bytes, budget)?;
        let read = if self.numeric { read_lines } else { read_answers };
        let answers = read(&std::mem::take(&mut output.stdout), batch.rows.len(), self.label.as_deref());
        let is_trusted = self.numeric || self.has_declared_labels;
        let vetted =
            answers.and_then(|lines| if is_trusted { Ok(lines) } else { vet(&lines).map(|()| lines) });
        let labels = vetted.map_err(|cause| self.program.failure(&cause, &output));
        *lock(&self.last) = output;
        labels
    }

    fn failure(&self, cause: &str) -> Error {
        self.program.failure(cause, &lock(&self.last))
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.program.fingerprint())
    }
}
