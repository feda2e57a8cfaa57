//! A program that draws inputs, for distributions that a spec cannot state.

use std::path::Path;

use itertools::Itertools;
use paretree_model::Budget;
use rustc_hash::FxHashSet;

use crate::digest::digest;
use crate::process::Program;
use crate::spec::sampling::{CommandLine, SamplingOptions};
use crate::table::{self, Reading, Table};
use crate::{Error, Result, limits};

pub(crate) struct Sampler {
    program: Program,
    retries: u32,
    reading: Reading,
    /// A hash of the first rows of each call.
    beginnings: FxHashSet<[u8; 32]>,
}

impl Sampler {
    pub fn new(
        command: &CommandLine,
        folder: &Path,
        reading: &Reading,
        options: &SamplingOptions,
    ) -> Result<Self> {
        let (words, timeout) = (command.words()?, options.timeout());
        let program = Program { role: "the sampler", words, folder: folder.to_owned(), timeout };
        let reading = Reading { keep_written: true, ..reading.clone() };
        Ok(Self { program, retries: options.retries(), reading, beginnings: FxHashSet::default() })
    }

    pub fn fingerprint(&self) -> String {
        self.program.fingerprint()
    }

    /// Calls it once. The first call settles the type of each column.
    pub fn draw(&mut self, count: usize, seed: u32, budget: &Budget) -> Result<Table> {
        let arguments = [count.to_string(), seed.to_string()];
        let most_bytes = (count * 16_384 + limits::ROW_BYTES).min(1 << 28);
        let run = || self.program.run(&arguments, &[], most_bytes, budget);
        let mut output = super::retries::with_retries(self.retries, budget, |_| (), run)?;
        let text = std::mem::take(&mut output.stdout);
        let fail = |cause: &str| self.program.failure(cause, &output);

        let beginning = text.split(|&byte| byte == b'\n').skip(1).take(500).collect_vec();
        // Only a distribution with hardly any variety could repeat so many rows by chance.
        let is_varied = beginning.iter().counts().values().all(|&count| count * 10 < beginning.len() * 9);
        if is_varied && !self.beginnings.insert(digest(&beginning)) {
            return Err(fail(
                "wrote the same rows for two seeds; it must seed its generator with its last argument",
            ));
        }
        let unreadable = |error: Error| fail(&format!("wrote a table that cannot be used: {error}"));
        let (table, _) = table::parse("its output", text, &self.reading).map_err(unreadable)?;
        if table.rows != count {
            return Err(fail(&format!("wrote {} rows below its header when asked for {count}", table.rows)));
        }
        self.reading = std::mem::take(&mut self.reading).like(&table);
        Ok(table)
    }
}
