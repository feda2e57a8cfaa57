//! Reads CSV and its relatives, on all threads and without holding the whole text.

use std::io::{BufReader, Read};
use std::sync::Mutex;

use paretree_model::{Budget, lock};
use rayon::prelude::*;

use super::Dialect;
use super::batches::{Batch, Batches};
use super::gather::{Gathered, Piece};
use super::header::{self, Header};
use super::plan::{Plan, Raw, Take};
use super::rows::{Fault, Rows};
use super::source::Source;
use crate::{Error, Result, limits};

/// About so much text is converted before its pieces are joined, so that they are still in the cache.
const WAVE_BYTES: u64 = 2 << 20;
/// A wave has at least so many batches for each thread.
const WAVE_BATCHES: usize = 2;

/// A text file whose header has been read.
pub(super) struct Delimited<'a> {
    source: &'a Source,
    /// The user's dialect, with the decimal mark that the first rows show.
    pub dialect: Dialect,
    pub header: Header,
    /// The rows that had delimiters and nothing else.
    pub blank_rows: usize,
    unread: Option<Batches>,
    /// Whether a line end inside quotes has been met, so that batches must be split in order.
    in_order: bool,
}

/// One batch, converted.
struct Converted {
    rows: usize,
    blank: usize,
    pieces: Vec<Piece>,
}

/// The batches that threads take in turn.
struct Feed {
    batches: Batches,
    /// The number of batches taken in this wave, and where it started.
    taken: usize,
    start: u64,
    ended: bool,
}

impl<'a> Delimited<'a> {
    pub fn open(source: &'a Source, dialect: &Dialect) -> Result<Self> {
        let (header, batches) = header::open(source, dialect)?;
        let dialect = Dialect { decimal: header.decimal, ..dialect.clone() };
        Ok(Self { source, dialect, header, blank_rows: 0, unread: Some(batches), in_order: false })
    }

    /// The number of rows, and a column for each plan.
    pub fn read(&mut self, plans: &[Plan], budget: &Budget) -> Result<(usize, Vec<Raw>)> {
        let (rows, columns) = self.pass(plans, budget)?;
        let mixed = plans.iter().zip(&columns).filter(|(_, column)| column.is_none());
        let as_text: Vec<Plan> = mixed.map(|(&plan, _)| Plan { take: Take::Text, ..plan }).collect();
        let (rows_again, again) =
            if as_text.is_empty() { (rows, Vec::new()) } else { self.pass(&as_text, budget)? };
        let mut again = again.into_iter().flatten();
        let columns: Option<Vec<Raw>> = columns.into_iter().map(|raw| raw.or_else(|| again.next())).collect();
        let columns = columns.filter(|_| rows == rows_again);
        Ok((rows, columns.ok_or_else(|| self.source.error("the file changed while it was read"))?))
    }

    fn pass(&mut self, plans: &[Plan], budget: &Budget) -> Result<(usize, Vec<Option<Raw>>)> {
        let batches = self.unread.take().map_or_else(|| self.reopen(), Ok)?;
        let threads = if self.source.size < 64 << 10 { 1 } else { rayon::current_num_threads() };
        let mut buffers: Vec<Rows> = (0..threads).map(|_| Rows::new(batches.shape)).collect();
        let mut feed = Feed { batches, taken: 0, start: 0, ended: false };
        let mut columns: Vec<Gathered> = plans.iter().map(|_| Gathered::default()).collect();
        let (mut rows, mut blank, mut allowed) = (0, 0, None);
        while !feed.ended {
            let Some(wave) = self.next_wave(&mut feed, &mut buffers, plans).map_err(|f| self.error(f))?
            else {
                self.in_order = true;
                drop(columns);
                return self.pass(plans, budget);
            };
            rows += wave.iter().map(|batch| batch.rows).sum::<usize>();
            blank += wave.iter().map(|batch| batch.blank).sum::<usize>();
            if rows > limits::ROWS {
                return Err(self.source.error(format!("more rows than the limit of {}", limits::ROWS)));
            }
            let mut expected = rows;
            if !feed.ended {
                limits::stop_if_interrupted(budget, limits::QUICK_VALUES)?;
                let most = self.most_rows(rows, &columns, *allowed.get_or_insert_with(limits::memory))?;
                let share = feed.batches.offset as f64 / self.source.size as f64;
                expected = ((rows as f64 * 1.05 / share) as usize).min(most);
            }
            let join = |(at, column): (usize, &mut Gathered)| {
                let mut filled = wave.iter().filter(|batch| batch.rows > 0);
                filled.try_for_each(|batch| column.add(&batch.pieces[at], expected))
            };
            let share = if wave.len() > 4 { 1 } else { usize::MAX };
            columns.par_iter_mut().enumerate().with_min_len(share).try_for_each(join)?;
        }
        self.blank_rows = blank;
        let columns =
            columns.into_par_iter().zip(plans).with_min_len(if rows < 10_000 { usize::MAX } else { 1 });
        Ok((rows, columns.map(|(column, plan)| column.finish(plan.take)).collect()))
    }

    /// Working with a table takes about twice its size. In a container, running out would give no message.
    fn most_rows(&self, rows: usize, columns: &[Gathered], allowed: u64) -> Result<usize> {
        let row_bytes: usize = columns.iter().map(|column| 2 * column.row_bytes()).sum();
        if (rows as u64) * (row_bytes as u64) <= allowed {
            return Ok((allowed as usize / (2 * size_of::<f64>() * columns.len().max(1))).min(limits::ROWS));
        }
        Err(self.source.error(format!(
            "its first {rows} rows already need more than the {} MB of memory allowed here; use fewer rows, or \
             --ignore some columns",
            allowed / 1_000_000
        )))
    }

    /// The next batches in order, or `None` if one of them ended inside quotes.
    fn next_wave(
        &self,
        feed: &mut Feed,
        buffers: &mut [Rows],
        plans: &[Plan],
    ) -> Result<Option<Vec<Converted>>, Fault> {
        (feed.taken, feed.start) = (0, feed.batches.offset);
        let (fewest, feed) = (WAVE_BATCHES * buffers.len(), Mutex::new(feed));
        let (dialect, in_order) = (&self.dialect, self.in_order);
        let convert = |rows: &Rows| {
            let pieces =
                plans.iter().map(|plan| Piece::new(rows, plan, dialect)).collect::<Result<_, _>>()?;
            Ok(Converted { rows: rows.offsets.len(), blank: rows.blank, pieces })
        };
        let next = |rows: &mut Rows| {
            let mut feed = lock(&feed);
            if feed.taken >= fewest && feed.batches.offset - feed.start >= WAVE_BYTES {
                return None;
            }
            let order = feed.taken;
            (feed.taken, feed.ended) = (order + 1, true);
            let is_whole = if in_order {
                let split = feed.batches.next_rows(rows)?;
                feed.ended = false;
                drop(feed);
                split.map(|()| true)
            } else {
                let batch = feed.batches.next()?;
                feed.ended = false;
                drop(feed);
                batch.and_then(|Batch { lines, offset }| Ok(rows.split(&lines, offset)? == lines.len()))
            };
            Some((order, is_whole.and_then(|is_whole| is_whole.then(|| convert(rows)).transpose())))
        };
        let each = buffers.par_iter_mut().flat_map_iter(|rows| std::iter::from_fn(|| next(rows)));
        let mut wave: Vec<_> = each.collect();
        wave.sort_unstable_by_key(|&(order, _)| order);
        // What follows a batch that ended inside quotes was split wrongly, so its faults do not count.
        wave.into_iter().map(|(_, converted)| converted).collect()
    }

    fn reopen(&self) -> Result<Batches> {
        Ok(header::open(self.source, &self.dialect)?.1)
    }

    fn error(&self, fault: Fault) -> Error {
        let line = self.line_at(fault.offset).map_or(String::new(), |line| format!(", line {line}"));
        Error::Input(format!("{}{line}: {}", self.source.name, fault.cause))
    }

    /// The line of a row. Only a message needs it, so it is found by reading again.
    pub fn line_of(&self, mut row: usize) -> Option<usize> {
        let mut batches = self.reopen().ok()?;
        let mut rows = Rows::new(batches.shape);
        loop {
            batches.next_rows(&mut rows)?.ok()?;
            match rows.offsets.get(row) {
                Some(&offset) => return self.line_at(offset),
                None => row -= rows.offsets.len(),
            }
        }
    }

    pub fn header_line(&self) -> Option<usize> {
        self.line_at(self.header.last_byte)
    }

    /// The line of a byte.
    fn line_at(&self, offset: u64) -> Option<usize> {
        let bytes = BufReader::new(self.source.text(&self.dialect).ok()?.take(offset)).bytes();
        let count = |(line, before), byte| {
            (line + usize::from(byte == b'\r' || (byte == b'\n' && before != b'\r')), byte)
        };
        Some(bytes.map_while(Result::ok).fold((1, 0), count).0)
    }
}
