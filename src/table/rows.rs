//! A batch of rows, split into fields without an allocation for any of them.

use std::ops::Range;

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

/// Rows of equal width.
#[derive(Default)]
pub(super) struct Rows {
    bytes: Vec<u8>,
    /// For each row, where each field starts and where one more would. One byte lies between fields.
    starts: Vec<u32>,
    width: usize,
    /// Whether every field is one byte. Then `starts` has only the start of each row.
    narrow: bool,
    /// Where each row starts in the text.
    pub offsets: Vec<u64>,
    /// The rows left out because they had delimiters and nothing else.
    pub blank: usize,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Adds a row that the CSV reader has split.
    pub fn push(&mut self, record: &csv::ByteRecord, offset: u64) -> Result<(), Fault> {
        for field in record {
            self.starts.push(self.bytes.len() as u32);
            self.bytes.extend_from_slice(field);
            self.bytes.push(0);
        }
        self.starts.push(self.bytes.len() as u32);
        self.close_row(offset)
    }

    /// The fields of one column.
    #[inline]
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.starts.chunks_exact(if self.narrow { 1 } else { self.width + 1 }).map(move |starts| {
            match self.narrow {
                true => std::slice::from_ref(&self.bytes[starts[0] as usize + 2 * column]),
                false => &self.bytes[starts[column] as usize..starts[column + 1] as usize - 1],
            }
        })
    }

    /// The fields of one column, if every field is one byte.
    #[inline]
    pub fn narrow_column(&self, column: usize) -> Option<impl Iterator<Item = u8>> {
        self.narrow.then(|| self.starts.iter().map(move |&start| self.bytes[start as usize + 2 * column]))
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
        let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes).chain([bytes.len()]);
        let lines = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
        let lines: Vec<Range<usize>> = lines.filter(|line| !line.is_empty()).collect();
        let narrow = lines.iter().all(|line| is_narrow(&bytes[line.clone()], shape));
        let mut rows = Rows { bytes, width: shape.width, narrow, ..Rows::default() };
        if narrow {
            (rows.starts, rows.offsets) =
                lines.iter().map(|line| (line.start as u32, offset + line.start as u64)).unzip();
            return Ok(rows);
        }
        rows.starts.reserve((lines.len() * (shape.width + 1)).min(2 * rows.bytes.len()));
        for line in lines {
            rows.starts.push(line.start as u32);
            push_field_starts(&rows.bytes, line.clone(), shape.delimiter, &mut rows.starts);
            rows.starts.push(line.end as u32 + 1);
            rows.close_row(offset + line.start as u64)?;
        }
        Ok(rows)
    }
}

/// Whether a line is a full row of visible one-byte fields, as in a binarised table.
fn is_narrow(line: &[u8], Shape { delimiter, width }: Shape) -> bool {
    let is_field = |byte: u8| (byte != delimiter) & (byte > b' ');
    let (pairs, &[last]) = line.as_chunks() else { return false };
    // No early exit, so that the loop runs on vectors.
    let fits = |so_far, &[field, after]: &[u8; 2]| so_far & is_field(field) & (after == delimiter);
    pairs.len() + 1 == width && pairs.iter().fold(is_field(last), fits)
}

/// Pushes the position after each delimiter in a line. It finds those of 64 bytes at a time, because a
/// branch on each byte would be mispredicted.
#[inline]
fn push_field_starts(bytes: &[u8], line: Range<usize>, delimiter: u8, starts: &mut Vec<u32>) {
    for from in line.clone().step_by(64) {
        let mut padded = [0; 64];
        let block = bytes[from..].first_chunk().unwrap_or_else(|| {
            padded[..bytes.len() - from].copy_from_slice(&bytes[from..]);
            &padded
        });
        let mut found = matches(block, delimiter) & u64::MAX >> 64usize.saturating_sub(line.end - from);
        starts.extend((0..found.count_ones()).map(|_| {
            let after = from as u32 + found.trailing_zeros() + 1;
            found &= found - 1;
            after
        }));
    }
}

/// A bit for each byte, set where it is `wanted`.
#[inline]
fn matches(block: &[u8; 64], wanted: u8) -> u64 {
    let flags: [u8; 64] = std::array::from_fn(|at| u8::from(block[at] == wanted));
    // The product moves the low bit of each of eight bytes into the top byte.
    let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags))
}
