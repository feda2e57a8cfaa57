//! Black boxes: drawing their inputs, asking them, and keeping every answer.

mod answers;
mod asker;
mod distribution;
mod hook;
mod pace;
mod process;
mod sampler;
mod sheet;
mod source;
mod store;
mod vetting;

use std::borrow::Cow;

pub use answers::read_answers;
pub(crate) use asker::Asker;
pub use hook::Hook;
use paretree_model::Budget;
pub(crate) use sheet::Sheet;
pub use source::Extension;
pub(crate) use source::{Drawn, Source, Stream, digest, random};
pub(crate) use store::{Identity, Opening, Store};

use crate::Result;
use crate::table::Table;

/// A classifier that can only be queried.
pub trait BlackBox: Sync {
    /// One label for each input, in order. A long call should end once `budget` is spent.
    ///
    /// A call that fails with [`Error::BlackBox`](crate::Error::BlackBox) is tried again; any other
    /// error ends the run. With more than one job, calls come from several threads.
    fn label(&self, batch: Batch, budget: &Budget) -> Result<Vec<String>>;

    /// A hash that changes when the black box is known to have changed. Reports and saved answers hold it.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

impl<F: Fn(Batch) -> Result<Vec<String>> + Sync> BlackBox for F {
    fn label(&self, batch: Batch, _: &Budget) -> Result<Vec<String>> {
        self(batch)
    }
}

/// Inputs for a black box: some rows of a table.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The table.
    pub table: &'a Table,
    /// The rows to label. One may come more than once.
    pub rows: &'a [usize],
    /// Whether the table is the run's pool, so that a caller can take the rows from its own copy.
    pub from_pool: bool,
}

impl<'a> Batch<'a> {
    /// The inputs as CSV with a header, each value as it was written.
    pub fn to_csv(self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let header = writer.write_record(self.names());
        let mut records = self.rows.iter().map(|&row| self.fields(row).map(field_bytes));
        header.and_then(|()| records.try_for_each(|record| writer.write_record(record))).expect(IN_MEMORY);
        writer.into_inner().expect(IN_MEMORY)
    }

    fn names(self) -> impl Iterator<Item = &'a str> {
        self.table.columns.iter().map(|column| column.name.as_str())
    }

    fn fields(self, row: usize) -> impl Iterator<Item = Cow<'a, str>> {
        self.table.columns.iter().map(move |column| column.field(row))
    }
}

const IN_MEMORY: &str = "records of equal length can always be written to memory";

fn field_bytes(field: Cow<str>) -> Cow<[u8]> {
    match field {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}
