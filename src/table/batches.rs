//! Cuts the text below the header into batches of rows, which threads can then take one each.
//!
//! Until the first quote, every line is a row and every delimiter ends a field, so a block of whole
//! lines can be split by any thread. From the first quote on, only the CSV reader knows where a row
//! ends, and it reads the rest in order.

use std::io::{self, Cursor, Read, Take};

use super::rows::{Batch, Fault, Rows, Shape};
use super::source::Stream;
use crate::limits;

/// Follows the text as a last, blank row, which an open quote would swallow.
const TRAILER: &[u8] = b"\n\x0c\n";

pub(super) fn csv_reader<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The batches of a text, in order. They end after a fault.
pub(super) struct Batches {
    state: State,
    shape: Shape,
    /// Where the text of the state starts.
    offset: u64,
}

enum State {
    Plain { text: Stream, carried: Vec<u8> },
    Quoted(Box<csv::Reader<Take<Stream>>>),
    Ended,
}

impl Batches {
    /// `text` starts at byte `offset`, after the header.
    pub fn new(text: Stream, offset: u64, shape: Shape) -> Self {
        Self { state: State::Plain { text, carried: Vec::new() }, shape, offset }
    }

    /// Small enough to stay in the cache, and large enough to give each column several rows.
    fn batch_bytes(&self) -> usize {
        (self.shape.width * 128).clamp(48 << 10, limits::ROW_BYTES / 2)
    }

    fn plain(&mut self, mut text: Stream, mut bytes: Vec<u8>) -> Result<Batch, Fault> {
        let (offset, shape) = (self.offset, self.shape);
        loop {
            let wanted = self.batch_bytes().max(bytes.len());
            bytes.reserve_exact(wanted);
            let read = text.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            let ended = read.map_err(|error| unreadable(offset + bytes.len() as u64, &error))? < wanted;
            if memchr::memchr(b'"', &bytes).is_some() {
                let rest: Stream = Box::new(Cursor::new(bytes).chain(text).chain(TRAILER));
                return self.quoted(Box::new(csv_reader(shape.delimiter, rest.take(0))));
            }
            if ended {
                return Ok(Batch::Lines { bytes, offset, shape });
            }
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', &bytes) {
                self.state = State::Plain { text, carried: bytes.split_off(end + 1) };
                self.offset += bytes.len() as u64;
                return Ok(Batch::Lines { bytes, offset, shape });
            }
            if bytes.len() > limits::ROW_BYTES {
                return Err(Fault { offset, cause: too_long() });
            }
        }
    }

    fn quoted(&mut self, mut reader: Box<csv::Reader<Take<Stream>>>) -> Result<Batch, Fault> {
        let mut rows = Rows::new(self.shape.width);
        let mut record = csv::ByteRecord::new();
        while rows.size() < self.batch_bytes() {
            let offset = self.offset + reader.position().byte();
            reader.get_mut().set_limit(limits::ROW_BYTES as u64);
            if !reader.read_byte_record(&mut record).map_err(|error| unreadable(offset, &error.into()))? {
                return Ok(Batch::Split(rows));
            }
            if reader.get_ref().limit() == 0 || record.as_slice().ends_with(TRAILER) {
                let cause = if reader.get_ref().limit() == 0 { too_long() } else { OPEN_QUOTE.into() };
                return Err(Fault { offset, cause });
            }
            if swallows_rows(&record, self.shape) {
                return Err(Fault { offset, cause: STRAY_QUOTE.into() });
            }
            rows.push(&record, offset)?;
        }
        self.state = State::Quoted(reader);
        Ok(Batch::Split(rows))
    }
}

impl Iterator for Batches {
    type Item = Result<Batch, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        match std::mem::replace(&mut self.state, State::Ended) {
            State::Plain { text, carried } => Some(self.plain(text, carried)),
            State::Quoted(reader) => Some(self.quoted(reader)),
            State::Ended => None,
        }
    }
}

/// Whether a field is the text between two stray quotes in one column, such as ditto marks: its lines
/// are then exactly rows of the table. Prose is told apart by the spaces after its commas.
fn swallows_rows(record: &csv::ByteRecord, Shape { delimiter, width }: Shape) -> bool {
    const TELLING_DELIMITERS: usize = 4;
    let delimiters = |text: &[u8]| memchr::memchr_iter(delimiter, text).count();
    let is_rows = |(column, field): (usize, &[u8])| {
        if delimiters(field) < TELLING_DELIMITERS || memchr::memmem::find(field, &[delimiter, b' ']).is_some()
        {
            return false;
        }
        let lines: Vec<&[u8]> = field.split(|byte| b"\r\n".contains(byte)).collect();
        let [first, whole @ .., last] = &lines[..] else { return false };
        column + delimiters(first) + 1 == width
            && delimiters(last) == column
            && whole.iter().all(|line| line.is_empty() || delimiters(line) + 1 == width)
    };
    memchr::memchr2(b'\n', b'\r', record.as_slice()).is_some() && record.iter().enumerate().any(is_rows)
}

const STRAY_QUOTE: &str = "a quote opens in this row and closes in a later one, which would join the rows into \
                           one; remove it, or write the field in quotes with its own quotes doubled";
const OPEN_QUOTE: &str = "a quote opens in this row and is never closed";

pub(super) fn too_long() -> String {
    format!("a row is longer than the limit of {} MiB", limits::ROW_BYTES >> 20)
}

fn unreadable(offset: u64, error: &io::Error) -> Fault {
    Fault { offset, cause: format!("cannot read further: {error}") }
}
