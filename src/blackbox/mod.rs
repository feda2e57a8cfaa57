//! Black boxes: drawing their inputs, asking them, and keeping every answer.

mod alignment;
mod answers;
mod asker;
mod codes;
mod distribution;
mod hook;
mod inquiry;
mod pace;
mod retries;
mod sampler;
mod sheet;
mod source;
mod store;
mod strays;
mod vetting;

use std::hash::{DefaultHasher, Hasher};

pub(crate) use alignment::SPOT;
pub use answers::read_answers;
pub(crate) use asker::Asker;
pub(crate) use hook::Hook;
use paretree_model::Budget;
pub(crate) use sheet::Sheet;
pub use source::Extension;
pub(crate) use source::{Drawn, Source, Stream};
pub(crate) use store::{Identity, Opening, Store};

use crate::table::Table;
use crate::{Error, Result};

/// A classifier that can only be queried.
pub trait BlackBox: Sync {
    /// One label for each input, in order. A long call should end once `budget` is spent.
    ///
    /// A call that fails with [`Error::BlackBox`] is tried again; any other
    /// error ends the run. With more than one job, calls come from several threads.
    fn label(&self, batch: Batch, budget: &Budget) -> Result<Vec<String>>;

    /// The error for a fault that was found in its answers. The `cause` follows the black box's name.
    fn failure(&self, cause: &str) -> Error {
        Error::BlackBox(format!("the black box {cause}"))
    }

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
        let (mut writer, mut record) = (csv::Writer::from_writer(Vec::new()), Record::default());
        writer.write_record(self.names()).expect(IN_MEMORY);
        for &row in self.rows {
            writer.write_byte_record(record.clear().push_input(self.table, row)).expect(IN_MEMORY);
        }
        writer.into_inner().expect(IN_MEMORY)
    }

    /// Tells the inputs of one run apart without spelling them.
    fn hashes(self) -> Vec<u64> {
        let hash = |&row: &usize| {
            let mut hasher = DefaultHasher::new();
            self.table.columns.iter().for_each(|column| column.hash_field(row, &mut hasher));
            hasher.finish()
        };
        self.rows.iter().map(hash).collect()
    }

    fn names(self) -> impl Iterator<Item = &'a str> {
        self.table.columns.iter().map(|column| column.name.as_str())
    }
}

const IN_MEMORY: &str = "records of equal length can always be written to memory";

/// The fields of one line, in buffers that serve one line after another.
#[derive(Default)]
struct Record {
    fields: csv::ByteRecord,
    spelling: String,
}

impl Record {
    fn clear(&mut self) -> &mut Self {
        self.fields.clear();
        self
    }

    /// Adds the fields of an input, and gives all so far.
    fn push_input(&mut self, table: &Table, row: usize) -> &mut csv::ByteRecord {
        for column in &table.columns {
            self.fields.push_field(column.field_in(row, &mut self.spelling).as_bytes());
        }
        &mut self.fields
    }
}
