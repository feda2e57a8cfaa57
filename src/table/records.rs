//! Cuts the text below the header into batches of rows, which threads can then take one each.
//!
//! Until the first quote, every line is a row and every delimiter ends a field, so a block of whole
//! lines can be split by any thread. From the first quote on, only the CSV reader knows where a row
//! ends, and it reads the rest in order.

use std::io::{self, Cursor, Read, Take};

use super::source::Stream;
use crate::limits;

/// Follows the text as a last, blank row, which an open quote would swallow.
const TRAILER: &[u8] = b"\n\x0c\n";

/// Something is wrong with the row that starts at this byte of the text.
pub(super) struct Fault {
    pub offset: u64,
    pub cause: String,
}

/// What splitting a row needs.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub delimiter: u8,
    /// The number of fields up to the header's last name.
    pub width: usize,
}

pub(super) fn csv_reader<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// Rows of equal width.
#[derive(Default)]
pub(super) struct Rows {
    bytes: Vec<u8>,
    /// For each row, where each field starts and where one more would. One byte lies between fields.
    starts: Vec<u32>,
    width: usize,
    /// Where each row starts in the text.
    pub offsets: Vec<u64>,
    /// The rows left out because they had delimiters and nothing else.
    pub blank: usize,
}

impl Rows {
    /// The fields of one column.
    #[inline]
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let rows = self.starts.chunks_exact(self.width + 1);
        rows.map(move |starts| &self.bytes[starts[column] as usize..starts[column + 1] as usize - 1])
    }

    /// Keeps the row whose starts were just pushed, unless it is blank.
    fn close_row(&mut self, offset: u64) -> Result<(), Fault> {
        let first = self.offsets.len() * (self.width + 1);
        let starts = &self.starts[first..];
        let fields = starts.len() - 1;
        let field = |at: usize| &self.bytes[starts[at] as usize..starts[at + 1] as usize - 1];
        let blank_from = |from: usize| (from..fields).all(|at| field(at).trim_ascii().is_empty());
        let fault = |cause| Err(Fault { offset, cause });
        // In a table of one column, `""` is how a missing value is written.
        if blank_from(0) && !(self.width == 1 && fields == 1 && field(0).is_empty()) {
            self.blank += usize::from(fields > 1);
            self.starts.truncate(first);
            return Ok(());
        }
        if (starts[fields] - starts[0]) as usize > limits::FIELD_BYTES
            && (0..fields).any(|at| field(at).len() > limits::FIELD_BYTES)
        {
            return fault(format!("a field is longer than the limit of {} MiB", limits::FIELD_BYTES >> 20));
        }
        if fields < self.width || !blank_from(self.width) {
            return fault(format!(
                "the header has {} fields but this row has {fields}; complete the row, quote fields that \
                 hold the delimiter, or set --delimiter or --header-line",
                self.width
            ));
        }
        self.starts.truncate(first + self.width + 1);
        self.offsets.push(offset);
        Ok(())
    }
}

/// Some rows, split or not yet.
pub(super) enum Batch {
    Lines { bytes: Vec<u8>, offset: u64, shape: Shape },
    Split(Rows),
}

impl Batch {
    pub fn split(self) -> Result<Rows, Fault> {
        let (bytes, offset, shape) = match self {
            Self::Split(rows) => return Ok(rows),
            Self::Lines { bytes, offset, shape } => (bytes, offset, shape),
        };
        let ends: Vec<usize> = memchr::memchr2_iter(b'\n', b'\r', &bytes).chain([bytes.len()]).collect();
        let starts = Vec::with_capacity((ends.len() * (shape.width + 1)).min(2 * bytes.len()));
        let mut rows = Rows { bytes, starts, width: shape.width, ..Rows::default() };
        let (mut start, mut found) = (0, Vec::new());
        for end in ends {
            if start < end {
                let line = &rows.bytes[start..end];
                rows.starts.push(start as u32);
                rows.starts.extend_from_slice(after_delimiters(line, start, shape.delimiter, &mut found));
                rows.starts.push(end as u32 + 1);
                rows.close_row(offset + start as u64)?;
            }
            start = end + 1;
        }
        Ok(rows)
    }
}

/// The position after each delimiter. Fields are short and uneven, so a branch would be mispredicted.
#[inline]
fn after_delimiters<'a>(line: &[u8], start: usize, delimiter: u8, found: &'a mut Vec<u32>) -> &'a [u32] {
    if found.len() < line.len() {
        found.resize(line.len(), 0);
    }
    let mut count = 0;
    for (at, &byte) in line.iter().enumerate() {
        found[count] = (start + at + 1) as u32;
        count += usize::from(byte == delimiter);
    }
    &found[..count]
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
        let mut rows = Rows { width: self.shape.width, ..Rows::default() };
        let mut record = csv::ByteRecord::new();
        while rows.bytes.len() < self.batch_bytes() {
            let offset = self.offset + reader.position().byte();
            reader.get_mut().set_limit(limits::ROW_BYTES as u64);
            if !reader.read_byte_record(&mut record).map_err(|error| unreadable(offset, &error.into()))? {
                return Ok(Batch::Split(rows));
            }
            if reader.get_ref().limit() == 0 || record.as_slice().ends_with(TRAILER) {
                let cause = if reader.get_ref().limit() == 0 { too_long() } else { OPEN_QUOTE.into() };
                return Err(Fault { offset, cause });
            }
            for field in &record {
                rows.starts.push(rows.bytes.len() as u32);
                rows.bytes.extend_from_slice(field);
                rows.bytes.push(self.shape.delimiter);
            }
            rows.starts.push(rows.bytes.len() as u32);
            rows.close_row(offset)?;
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

const OPEN_QUOTE: &str = "a quote opens in this row and is never closed";

pub(super) fn too_long() -> String {
    format!("a row is longer than the limit of {} MiB", limits::ROW_BYTES >> 20)
}

fn unreadable(offset: u64, error: &io::Error) -> Fault {
    Fault { offset, cause: format!("cannot read further: {error}") }
}
