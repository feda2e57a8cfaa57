//! Reads CSV and its relatives, on all threads and without holding the whole text.

use std::io::{BufReader, Read};

use rayon::prelude::*;

use super::Dialect;
use super::batches::Batches;
use super::gather::{Gathered, Piece};
use super::header::{self, Header};
use super::plan::{Plan, Raw, Take};
use super::rows::{Batch, Fault};
use super::source::Source;
use crate::{Error, Result, limits};

/// How many batches are converted before their pieces are joined.
const WAVE: usize = 128;

/// A text file whose header has been read.
pub(super) struct Delimited<'a> {
    source: &'a Source,
    /// The user's dialect, with the decimal mark that the first rows show.
    pub dialect: Dialect,
    pub header: Header,
    /// The rows that had delimiters and nothing else.
    pub blank_rows: usize,
    unread: Option<Batches>,
}

/// One batch, converted.
struct Converted {
    rows: usize,
    blank: usize,
    pieces: Vec<Piece>,
}

impl<'a> Delimited<'a> {
    pub fn open(source: &'a Source, dialect: &Dialect) -> Result<Self> {
        let (header, batches) = header::open(source, dialect)?;
        let dialect = Dialect { decimal: header.decimal, ..dialect.clone() };
        Ok(Self { source, dialect, header, blank_rows: 0, unread: Some(batches) })
    }

    /// The number of rows, and a column for each plan.
    pub fn read(&mut self, plans: &[Plan]) -> Result<(usize, Vec<Raw>)> {
        let (rows, columns) = self.pass(plans)?;
        let mixed = plans.iter().zip(&columns).filter(|(_, column)| column.is_none());
        let as_text: Vec<Plan> = mixed.map(|(&plan, _)| Plan { take: Take::Text, ..plan }).collect();
        let (rows_again, again) = if as_text.is_empty() { (rows, Vec::new()) } else { self.pass(&as_text)? };
        let mut again = again.into_iter().flatten();
        let columns: Option<Vec<Raw>> = columns.into_iter().map(|raw| raw.or_else(|| again.next())).collect();
        let columns = columns.filter(|_| rows == rows_again);
        Ok((rows, columns.ok_or_else(|| self.source.error("the file changed while it was read"))?))
    }

    fn pass(&mut self, plans: &[Plan]) -> Result<(usize, Vec<Option<Raw>>)> {
        let mut batches = self.unread.take().map_or_else(|| self.reopen(), Ok)?;
        let mut columns: Vec<Gathered> = plans.iter().map(|_| Gathered::default()).collect();
        let (mut rows, mut blank) = (0, 0);
        loop {
            let wave = self.next_wave(&mut batches, plans).map_err(|fault| self.error(fault))?;
            rows += wave.iter().map(|batch| batch.rows).sum::<usize>();
            blank += wave.iter().map(|batch| batch.blank).sum::<usize>();
            if rows > limits::ROWS {
                return Err(self.source.error(format!("more rows than the limit of {}", limits::ROWS)));
            }
            let join = |(at, column): (usize, &mut Gathered)| {
                let mut filled = wave.iter().filter(|batch| batch.rows > 0);
                filled.try_for_each(|batch| column.add(&batch.pieces[at]))
            };
            if wave.len() < WAVE {
                columns.iter_mut().enumerate().try_for_each(join)?;
                self.blank_rows = blank;
                let finished = columns.into_iter().zip(plans).map(|(column, plan)| column.finish(plan.take));
                return Ok((rows, finished.collect()));
            }
            columns.par_iter_mut().enumerate().try_for_each(join)?;
            self.check_memory(rows, &columns)?;
        }
    }

    /// Working with a table takes about twice its size. In a container, running out would give no message.
    fn check_memory(&self, rows: usize, columns: &[Gathered]) -> Result<()> {
        let row_bytes: usize = columns.iter().map(|column| 2 * column.row_bytes()).sum();
        let allowed = limits::memory();
        if (rows as u64) * (row_bytes as u64) <= allowed {
            return Ok(());
        }
        Err(self.source.error(format!(
            "its first {rows} rows already need more than the {} MB of memory allowed here; use fewer rows, or \
             --ignore some columns",
            allowed / 1_000_000
        )))
    }

    fn next_wave(&self, batches: &mut Batches, plans: &[Plan]) -> Result<Vec<Converted>, Fault> {
        let dialect = &self.dialect;
        let convert = |batch: Result<Batch, Fault>| {
            let rows = batch?.split()?;
            let pieces =
                plans.iter().map(|plan| Piece::new(&rows, plan, dialect)).collect::<Result<_, _>>()?;
            Ok(Converted { rows: rows.offsets.len(), blank: rows.blank, pieces })
        };
        let numbered = batches.take(WAVE).enumerate().par_bridge();
        let mut wave: Vec<_> = numbered.map(|(order, batch)| (order, convert(batch))).collect();
        wave.sort_unstable_by_key(|&(order, _)| order);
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
        for batch in self.reopen().ok()? {
            let offsets = batch.and_then(Batch::split).ok()?.offsets;
            match offsets.get(row) {
                Some(&offset) => return self.line_at(offset),
                None => row -= offsets.len(),
            }
        }
        None
    }

    /// The first line with any text at or after a byte.
    fn line_at(&self, offset: u64) -> Option<usize> {
        let bytes = BufReader::new(self.source.text(&self.dialect).ok()?).bytes().map_while(Result::ok);
        let (mut line, mut before) = (1, 0);
        for (at, byte) in (0..).zip(bytes) {
            match byte {
                b'\n' if before == b'\r' => {}
                b'\n' | b'\r' => line += 1,
                _ if at >= offset => break,
                _ => {}
            }
            before = byte;
        }
        Some(line)
    }
}
