//! A batch of rows, split into fields by `csv_core` without an allocation for any of them.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use crate::limits;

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

/// Rows of equal width. Its buffers serve one batch after another.
pub(super) struct Rows {
    reader: Box<Reader>,
    shape: Shape,
    /// The fields, end to end.
    bytes: Vec<u8>,
    /// Where each row starts in `bytes`.
    starts: Vec<usize>,
    /// For each row a zero, and where each field ends, counted from the row's start.
    ends: Vec<usize>,
    /// Whether every field is one byte.
    narrow: bool,
    /// Where each row starts in the text.
    pub offsets: Vec<u64>,
    /// The rows left out because they had delimiters and nothing else.
    pub blank: usize,
}

impl Rows {
    pub fn new(shape: Shape) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(shape.delimiter).build());
        let (bytes, starts, ends, offsets) = Default::default();
        Self { reader, shape, bytes, starts, ends, narrow: true, offsets, blank: 0 }
    }

    /// Takes the rows of whole lines, which start with a row at byte `offset` of the text.
    ///
    /// Gives the bytes that it took: all, unless the last row is still inside quotes.
    pub fn split(&mut self, lines: &[u8], offset: u64) -> Result<usize, Fault> {
        self.clear(lines.len());
        let (has_quotes, stride) = (memchr::memchr(b'"', lines).is_some(), self.shape.width + 1);
        let (mut taken, mut filled) = (0, 0);
        while let Some(skipped) = lines[taken..].iter().position(|byte| !b"\r\n".contains(byte)) {
            taken += skipped;
            let (first, offset) = (self.starts.len() * stride, offset + taken as u64);
            let Some((length, fields)) = self.read_record(&lines[taken..], filled, first) else {
                return Ok(taken);
            };
            taken += length;
            let record = Record { bytes: &self.bytes[filled..], ends: &self.ends[first..=first + fields] };
            if record.is_blank(self.shape) {
                self.blank += usize::from(fields > 1);
                continue;
            }
            record.check(self.shape, has_quotes).map_err(|cause| Fault { offset, cause })?;
            let ends = &record.ends[..stride];
            // No early exit, so that the loop runs on vectors.
            self.narrow = self.narrow && ends.iter().zip(0..).fold(0, |odd, (end, at)| odd | (end ^ at)) == 0;
            self.starts.push(filled);
            self.offsets.push(offset);
            filled += ends[stride - 1];
        }
        Ok(lines.len())
    }

    /// The fields of one column.
    #[inline]
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let rows = self.starts.iter().zip(self.ends.chunks_exact(self.shape.width + 1));
        rows.map(move |(start, ends)| &self.bytes[start + ends[column]..start + ends[column + 1]])
    }

    /// The fields of one column, if every field is one byte.
    #[inline]
    pub fn narrow_column(&self, column: usize) -> Option<impl Iterator<Item = u8>> {
        self.narrow.then(|| self.starts.iter().map(move |&start| self.bytes[start + column]))
    }

    fn clear(&mut self, room: usize) {
        self.reader.reset();
        // Only a file starts with a byte-order mark, so the reader must not think that it is at the start.
        self.reader.read_record(b"\n", &mut [0], &mut [0]);
        self.bytes.resize(self.bytes.len().max(room + 1), 0);
        self.starts.clear();
        self.offsets.clear();
        (self.narrow, self.blank) = (true, 0);
    }

    /// Reads one record into `bytes` at `start` and `ends` at `first`. Gives its length and number of fields.
    #[inline]
    fn read_record(&mut self, text: &[u8], mut start: usize, first: usize) -> Option<(usize, usize)> {
        let (mut length, mut next) = (0, first + 1);
        loop {
            if self.ends.len() <= next + self.shape.width {
                self.ends.resize(next + self.shape.width + 512 + next / 8, 0);
            }
            self.ends[first] = 0;
            let (result, read, written, fields) =
                self.reader.read_record(&text[length..], &mut self.bytes[start..], &mut self.ends[next..]);
            (length, start, next) = (length + read, start + written, next + fields);
            match result {
                ReadRecordResult::Record => return Some((length, next - first - 1)),
                ReadRecordResult::OutputEndsFull if length < text.len() => {}
                _ => return None,
            }
        }
    }
}

/// One row as the reader gave it, of any width.
struct Record<'a> {
    bytes: &'a [u8],
    ends: &'a [usize],
}

impl Record<'_> {
    fn len(&self) -> usize {
        self.ends.len() - 1
    }

    /// The fields from this one on, end to end.
    fn rest(&self, field: usize) -> &[u8] {
        &self.bytes[self.ends[field]..self.ends[self.len()]]
    }

    fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.ends.windows(2).map(|ends| &self.bytes[ends[0]..ends[1]])
    }

    /// In a table of one column, `""` is how a missing value is written.
    #[inline]
    fn is_blank(&self, shape: Shape) -> bool {
        self.rest(0).trim_ascii_start().is_empty() && !(shape.width == 1 && self.ends == [0, 0])
    }

    #[inline]
    fn check(&self, shape: Shape, has_quotes: bool) -> Result<(), String> {
        if has_quotes && self.swallows_rows(shape) {
            return Err(
                "a quote opens in this row and closes in a later one, which would join the rows into \
                        one; remove it, or write the field in quotes with its own quotes doubled"
                    .into(),
            );
        }
        if self.rest(0).len() > limits::FIELD_BYTES
            && self.fields().any(|field| field.len() > limits::FIELD_BYTES)
        {
            return Err(format!("a field is longer than the limit of {} MiB", limits::FIELD_BYTES >> 20));
        }
        if self.len() < shape.width || !self.rest(shape.width).trim_ascii_start().is_empty() {
            return Err(format!(
                "the header has {} fields but this row has {}; complete the row, quote fields that hold the \
                 delimiter, or set --delimiter or --header-line",
                shape.width,
                self.len()
            ));
        }
        Ok(())
    }

    /// Whether a field is the text between two stray quotes in one column, such as ditto marks: its lines
    /// are then exactly rows of the table. Prose is told apart by the spaces after its commas.
    fn swallows_rows(&self, Shape { delimiter, width }: Shape) -> bool {
        const TELLING_DELIMITERS: usize = 4;
        let delimiters = |text: &[u8]| memchr::memchr_iter(delimiter, text).count();
        let is_rows = |(column, field): (usize, &[u8])| {
            if delimiters(field) < TELLING_DELIMITERS
                || memchr::memmem::find(field, &[delimiter, b' ']).is_some()
            {
                return false;
            }
            let lines: Vec<&[u8]> = field.split(|byte| b"\r\n".contains(byte)).collect();
            let [first, whole @ .., last] = &lines[..] else { return false };
            column + delimiters(first) + 1 == width
                && delimiters(last) == column
                && whole.iter().all(|line| line.is_empty() || delimiters(line) + 1 == width)
        };
        memchr::memchr2(b'\n', b'\r', self.rest(0)).is_some() && self.fields().enumerate().any(is_rows)
    }
}
