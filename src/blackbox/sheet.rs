//! The saved answers of one stream of inputs: a CSV file that only grows.
//!
//! A row has the input's number in the stream, its fields and its label. Batches finish in any order, so
//! the numbers may have holes. A crash can tear only the last row, which is then dropped.

use std::fs::{File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use itertools::{Itertools, chain};
use rustc_hash::FxHashMap;

use super::store::refusal;
use super::{Batch, IN_MEMORY, Record, Store};
use crate::table::{Interner, Texts};
use crate::{Error, Result};

/// What a power cut may cost. Waiting for the disk after every quick batch would take longer than asking.
const SYNC_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct Sheet {
    name: String,
    /// Where the earlier answers were read from.
    pub(super) origin: PathBuf,
    /// For an input's number, a hash of its fields and a row of `labels`.
    saved: FxHashMap<u32, (u64, u32)>,
    labels: Texts,
    /// The bytes of the file that hold whole rows.
    length: u64,
    file: Option<File>,
    synced: Instant,
    /// The number of the next input.
    pub(super) next: usize,
    /// How many of its saved inputs have been asked again.
    pub(super) rechecked: usize,
    /// Whether its inputs are independent draws, which a resumed run must draw again exactly.
    pub(super) is_drawn: bool,
}

impl Sheet {
    /// The sheet with this name, with whatever answers the store has for it.
    pub fn open(store: Option<&Store>, name: &str, is_drawn: bool) -> Result<Self> {
        let name = Self::file_name(name);
        let origin = store.and_then(Store::earlier).map(|folder| folder.join(&name));
        let mut sheet = Self {
            name,
            origin: origin.clone().unwrap_or_default(),
            saved: FxHashMap::default(),
            labels: Texts::default(),
            length: 0,
            file: None,
            synced: Instant::now(),
            next: 0,
            rechecked: 0,
            is_drawn,
        };
        match origin.map(File::open) {
            None => {}
            Some(Err(error)) if error.kind() == ErrorKind::NotFound => {}
            Some(file) => {
                let read = file.and_then(|file| sheet.read(&file));
                read.map_err(|error| refusal(&sheet.origin, &error.to_string()))?;
            }
        }
        Ok(sheet)
    }

    pub fn file_name(name: &str) -> String {
        format!("{name}.csv")
    }

    /// The number of answers that earlier runs left.
    pub fn saved(&self) -> usize {
        self.saved.len()
    }

    /// The hash of the input that was saved under this number, and its label.
    pub(super) fn answer(&self, number: usize) -> Option<(u64, &str)> {
        let &(hash, row) = self.saved.get(&(number as u32))?;
        Some((hash, self.labels.get(row as usize)?))
    }

    /// Saves a batch. `numbers` are those of its inputs in the stream.
    pub(super) fn append(
        &mut self,
        store: &mut Store,
        numbers: &[usize],
        batch: Batch,
        labels: &[String],
    ) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        if self.length == 0 {
            let names = ["label".to_owned()].into_iter().chain((2..).map(|number| format!("label {number}")));
            let label = names.into_iter().find(|name| !batch.names().contains(name.as_str()));
            writer.write_record(chain!([""], batch.names(), label.as_deref())).expect(IN_MEMORY);
        }
        let mut record = Record::default();
        for ((number, &row), label) in numbers.iter().zip(batch.rows).zip(labels) {
            record.clear().fields.push_field(itoa::Buffer::new().format(*number).as_bytes());
            record.push_input(batch.table, row).push_field(label.as_bytes());
            writer.write_byte_record(&record.fields).expect(IN_MEMORY);
        }
        let path = store.writable()?.join(&self.name);
        self.write(&path, &writer.into_inner().expect(IN_MEMORY)).map_err(Error::writing(&path))
    }

    fn write(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // After a failed write the file is opened again, which cuts off what was torn.
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                let file = OpenOptions::new().create(true).append(true).open(path)?;
                file.set_len(self.length).map(|()| file)?
            }
        };
        file.write_all(bytes)?;
        self.length += bytes.len() as u64;
        if self.synced.elapsed() >= SYNC_EVERY {
            file.sync_data()?;
            self.synced = Instant::now();
        }
        self.file = Some(file);
        Ok(())
    }

    fn read(&mut self, file: &File) -> io::Result<()> {
        let size = file.metadata()?.len();
        let mut last_byte = [0];
        file.read_at(&mut last_byte, size.saturating_sub(1))?;
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(file);
        let (mut record, mut labels, mut width) = (csv::ByteRecord::new(), Interner::default(), None);
        let mut rows = 0;
        while reader.read_byte_record(&mut record)? {
            let end = reader.position().byte();
            if end == size && (last_byte != *b"\n" || width != Some(record.len())) {
                break;
            }
            if let Some(width) = width {
                let text = |at: usize| std::str::from_utf8(record.get(at)?).ok();
                let parts = text(0).and_then(|number| number.parse().ok()).zip(text(width - 1));
                let Some((number, label)) = parts.filter(|_| width > 2 && record.len() == width) else {
                    return Err(io::Error::other(format!("row {} is damaged", rows + 1)));
                };
                self.saved.insert(number, (input_hash(record.iter().skip(1).take(width - 2)), rows));
                labels.push(label);
                rows += 1;
            }
            (width, self.length) = (width.or(Some(record.len())), end);
        }
        self.labels = labels.finish();
        Ok(())
    }
}

/// Tells inputs apart without keeping them. It is never stored.
pub(super) fn input_hash(fields: impl Iterator<Item = impl AsRef<[u8]>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    fields.for_each(|field| field.as_ref().hash(&mut hasher));
    hasher.finish()
}
