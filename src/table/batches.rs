//! Cuts the text below the header into batches of whole lines, which threads can then take one each.
//!
//! A line end is nearly always the end of a row. Where one lies inside quotes, splitting the batch shows
//! it, and [`Batches::next_rows`] then reads the text in order.

use std::io::Read;

use super::rows::{Fault, Rows, Shape};
use super::source::Stream;
use crate::limits;

/// Whole lines, and where they start in the text.
pub(super) struct Batch {
    pub lines: Vec<u8>,
    pub offset: u64,
}

/// The batches of a text, in order. They end after a fault.
pub(super) struct Batches {
    text: Option<Stream>,
    /// What has been read and is in no batch yet.
    carried: Vec<u8>,
    pub shape: Shape,
    /// Where the next batch starts.
    pub offset: u64,
}

impl Batches {
    /// `text` starts at byte `offset`, after the header.
    pub fn new(text: Stream, offset: u64, shape: Shape) -> Self {
        Self { text: Some(text), carried: Vec::new(), shape, offset }
    }

    /// Splits the next batch, and leaves a row that goes on past its end for the one after.
    pub fn next_rows(&mut self, rows: &mut Rows) -> Option<Result<(), Fault>> {
        Some(self.next()?.and_then(|Batch { mut lines, offset }| {
            let taken = rows.split(&lines, offset).inspect_err(|_| self.text = None)?;
            self.offset = offset + taken as u64;
            if taken < lines.len() && (self.text.is_none() || lines.len() - taken > limits::ROW_BYTES) {
                let within = self.text.take().map(|_| format!(" within {} MiB", limits::ROW_BYTES >> 20));
                let cause =
                    format!("a quote opens in this row and is never closed{}", within.unwrap_or_default());
                return Err(Fault { offset: self.offset, cause });
            }
            self.carried.splice(..0, lines.drain(taken..));
            Ok(())
        }))
    }

    fn read(&mut self, mut text: Stream) -> Result<Batch, Fault> {
        let (offset, mut lines) = (self.offset, std::mem::take(&mut self.carried));
        loop {
            // Small enough to stay in the cache, and large enough to give each column several rows.
            let wanted = (self.shape.width * 256).clamp(48 << 10, limits::ROW_BYTES / 2).max(lines.len());
            lines.reserve_exact(wanted + 1);
            let read = text.by_ref().take(wanted as u64).read_to_end(&mut lines).map_err(|error| Fault {
                offset: offset + lines.len() as u64,
                cause: format!("cannot read further: {error}"),
            })?;
            let first_line = memchr::memchr2(b'\n', b'\r', &lines).unwrap_or(lines.len());
            if first_line > limits::ROW_BYTES {
                return Err(Fault { offset, cause: too_long() });
            }
            if read < wanted {
                lines.push(b'\n');
            } else if let Some(end) = memchr::memrchr2(b'\n', b'\r', &lines) {
                (self.text, self.carried) = (Some(text), lines.split_off(end + 1));
            } else {
                continue;
            }
            self.offset += lines.len() as u64;
            return Ok(Batch { lines, offset });
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Batch, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.text.take().map(|text| self.read(text))
    }
}

pub(super) fn too_long() -> String {
    format!("a row is longer than the limit of {} MiB", limits::ROW_BYTES >> 20)
}
