//! Finds the header, and what else the first rows tell about the file.

use std::io::{Cursor, Read};

use csv::ByteRecord;
use csv_scout::metadata::Quote;
use csv_scout::{SampleSize, Sniffer};
use itertools::Itertools;

use super::batches::{Batches, too_long};
use super::rows::Shape;
use super::source::Source;
use super::spelling::{shown_number, telling_mark, trim};
use super::{Decimal, Dialect, quoted};
use crate::{Result, limits};

/// How many rows are looked at.
const FIRST_ROWS: usize = 30;

const DELIMITERS: &[u8] = b",\t;|";

pub(super) const NOT_UTF8: &str =
    "this is not UTF-8 text; give the file's encoding, such as --encoding windows-1252 or utf-16le";

/// The top of a text file.
pub(super) struct Header {
    /// A name for each column; it may be empty.
    pub names: Vec<String>,
    pub delimiter: u8,
    /// The decimal mark, if the user or the first rows tell it.
    pub decimal: Option<Decimal>,
    /// Whether the file has semicolons and numbers like `1.234`, but nothing that tells the decimal mark.
    pub doubts_points: bool,
    /// The number of rows above the header.
    pub titles: usize,
    /// Whether it is set apart from the row below as a title would be: by a blank line, or by its spacing.
    pub is_like_title: bool,
    /// Where in the text its line ends.
    pub last_byte: u64,
}

/// One of the first rows that are not blank.
struct Row {
    record: ByteRecord,
    /// The byte after it.
    end: usize,
    /// Whether an empty line follows.
    is_set_apart: bool,
}

impl Row {
    fn field(&self, column: usize) -> &str {
        self.record.get(column).map_or("", |bytes| str::from_utf8(bytes).map_or("\u{fffd}", trim))
    }

    fn filled(&self) -> usize {
        self.record.iter().filter(|field| !field.trim_ascii().is_empty()).count()
    }

    /// The number of fields up to the last that is filled.
    fn width(&self) -> usize {
        let blank = self.record.iter().rev().take_while(|field| field.trim_ascii().is_empty()).count();
        self.record.len() - blank
    }

    fn has_number(&self, column: usize) -> bool {
        let text = self.field(column);
        text.ends_with(|last: char| !last.is_alphabetic())
            && [Decimal::Point, Decimal::Comma].into_iter().any(|mark| shown_number(text, mark).is_some())
    }
}

/// Reads the header, and gives the batches of rows below it.
pub(super) fn open(source: &Source, dialect: &Dialect) -> Result<(Header, Batches)> {
    let mut text = source.text(dialect)?;
    let (top, whole) = first_lines(&mut text, dialect).map_err(|cause| source.error(cause))?;
    let skipped =
        dialect.header_line.map_or(0, |line| line_starts(&top).nth(line.max(1) - 1).unwrap_or(whole));
    let lines = &top[skipped.min(whole)..whole];
    let split = |delimiter| {
        let rows = first_rows(lines, delimiter);
        (delimiter, if dialect.header_line.is_some() { 0 } else { count_titles(&rows) }, rows)
    };
    let flaws = |(_, titles, rows): &(u8, usize, Vec<Row>)| match &rows[*titles..] {
        [header, below @ ..] if header.width() > 1 && joined_columns(header, below).is_none() => {
            (below.is_empty(), below.iter().any(|row| row.record.len() != header.record.len()))
        }
        _ => (true, true),
    };
    let (delimiter, titles, rows) = match dialect.delimiter()? {
        Some(delimiter) => split(delimiter),
        None => {
            steady_delimiters(lines).chain([b',']).map(split).min_by_key(flaws).expect("there is a comma")
        }
    };
    let Some((header, below)) = rows[titles..].split_first() else {
        return Err(source.error("there is no header and no row"));
    };
    let width = header.width();
    if width > limits::COLUMNS {
        return Err(source.error(format!("{width} columns are over the limit of {}", limits::COLUMNS)));
    }
    if header.record.iter().any(|name| str::from_utf8(name).is_err() || name.contains(&0)) {
        return Err(source.error(NOT_UTF8));
    }
    if let Some((name, inside)) = joined_columns(header, below).filter(|_| dialect.delimiter.is_none()) {
        return Err(source.error(format!(
            "split at {:?}, column {} has {inside:?} in its name and in every row; give --delimiter",
            char::from(delimiter),
            quoted(name)
        )));
    }
    if dialect.header_line.is_none() && is_data(header, below) {
        let may_be_one_column = titles > 0 && width == 2 && delimiter == b',';
        return Err(source.error(format!(
            "the first row holds values, not names; add a header, or name its line with --header-line{}",
            if may_be_one_column { "; for one column with decimal commas, give --delimiter ';'" } else { "" }
        )));
    }
    let names = (0..width).map(|column| header.field(column).to_owned()).collect();
    let decimal = dialect.decimal.or_else(|| usual_mark(below));
    let has_point = |row: &Row| (0..width).any(|at| row.field(at).contains('.') && row.has_number(at));
    let doubts_points = decimal.is_none() && delimiter == b';' && below.iter().any(has_point);
    let is_spaced = |row: &Row| row.record.iter().any(|field| field.starts_with(b" "));
    let is_like_title = header.is_set_apart || is_spaced(header) && !below.iter().any(is_spaced);
    let mut top = Cursor::new(top);
    let offset = (skipped + header.end) as u64;
    top.set_position(offset);
    let batches = Batches::new(Box::new(top.chain(text)), offset, Shape { delimiter, width });
    Ok((
        Header { names, delimiter, decimal, doubts_points, titles, is_like_title, last_byte: offset - 1 },
        batches,
    ))
}

/// Where each line starts.
fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
    [0].into_iter().chain(ends.map(|end| end + 1))
}

/// The start of the text, and how much of it is whole lines.
fn first_lines(text: &mut impl Read, dialect: &Dialect) -> Result<(Vec<u8>, usize), String> {
    let lines = dialect.header_line.unwrap_or(0).saturating_add(FIRST_ROWS);
    let mut top = Vec::new();
    loop {
        let wanted = top.len().max(8 << 10);
        top.reserve_exact(wanted);
        let read = text.take(wanted as u64).read_to_end(&mut top).map_err(|error| error.to_string())?;
        let (count, last) = line_starts(&top).fold((0, 0), |(count, _), start| (count + 1, start));
        if read < wanted {
            let whole = top.len();
            return Ok((top, whole));
        }
        if count > lines || top.len() >= limits::ROW_BYTES {
            return if last == 0 { Err(too_long()) } else { Ok((top, last)) };
        }
    }
}

/// The delimiters besides the comma that the sniffer finds from the top, or from past a long title.
///
/// Asked to choose, it takes decimal commas and commas in names for the delimiter.
fn steady_delimiters(text: &[u8]) -> impl Iterator<Item = u8> {
    let lines = text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.trim_ascii().is_empty());
    let lines = lines.collect_vec();
    let samples = [0, lines.len().min(FIRST_ROWS) / 2].map(|start| lines[start..].join(&b'\n'));
    DELIMITERS[1..].iter().copied().filter(move |&delimiter| {
        let mut sniffer = Sniffer::new();
        sniffer.delimiter(delimiter).quote(Quote::Some(b'"')).require_steady(true);
        sniffer.sample_size(SampleSize::Records(FIRST_ROWS / 2));
        samples.iter().any(|sample| sniffer.sniff_reader(Cursor::new(sample)).is_ok())
    })
}

/// A column that looks like several, and the character that would part them.
///
/// One comma as in prose does not count: `mass, kg` above `1,5` is one column.
fn joined_columns<'a>(header: &'a Row, below: &[Row]) -> Option<(&'a str, char)> {
    let joined = |column: usize| {
        let name = header.field(column);
        let divides_all = |&inside: &char| {
            let count = name.matches(inside).count();
            let is_prose = inside == ',' && count == name.matches(", ").count();
            let least = if is_prose { count } else { 1 };
            count > usize::from(is_prose)
                && !below.is_empty()
                && below.iter().all(|row| row.field(column).matches(inside).count() >= least)
        };
        DELIMITERS.iter().copied().map(char::from).find(divides_all).map(|inside| (name, inside))
    };
    (0..header.width()).find_map(joined)
}

fn first_rows(lines: &[u8], delimiter: u8) -> Vec<Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(lines);
    let (mut record, mut rows) = (ByteRecord::new(), Vec::new());
    while rows.len() < FIRST_ROWS && reader.read_byte_record(&mut record).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        let gap = lines[end..].iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(0);
        let row = Row {
            record: record.clone(),
            end,
            is_set_apart: line_starts(&lines[end - 1..end + gap]).count() > 2,
        };
        rows.extend((row.width() > 0).then_some(row));
    }
    rows
}

/// The number of rows above the header.
///
/// A title fills at most half of the table's width. A longer one might be a header that lacks a name, so
/// it is passed over only above a gap, or for a row that is clearly the header: all words, with numbers below.
fn count_titles(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows[rows.len() / 2..].iter().map(Row::width).collect();
    widths.sort_unstable();
    let Some(&width) = widths.get(widths.len() / 2) else { return 0 };
    // Reaching the last column tips the balance, for the header of an index and one column.
    let is_title = |row: &Row| row.filled() * 2 + usize::from(row.width() >= width) <= width;
    let first = rows.iter().position(|row| !is_title(row)).unwrap_or(0);
    let names_numbers = |pair: &[Row]| {
        let has_numbers = |row: &Row| (0..row.width()).any(|column| row.has_number(column));
        !has_numbers(&pair[0]) && has_numbers(&pair[1])
    };
    let full = first + rows[first..].iter().take_while(|row| row.width() < width).count();
    let commented = rows[first..full].iter().all(|row| row.field(0).starts_with('#'));
    let has_gap =
        full > 0 && rows[full - 1].is_set_apart && rows.get(full).is_some_and(|row| !row.is_set_apart);
    if full < rows.len() && (commented || has_gap || rows.get(full..full + 2).is_some_and(names_numbers)) {
        full
    } else {
        first
    }
}

/// Whether a row looks like the rows below it. Columns named 0, 1, 2 and so on are pandas' default.
fn is_data(row: &Row, below: &[Row]) -> bool {
    let width = row.width();
    let like_below = |column: usize| {
        let name = row.field(column);
        let recurs = |other: &Row| other.field(column) == name && other.record != row.record;
        !name.is_empty() && (row.has_number(column) || below.iter().any(recurs))
    };
    let names = || (0..width).map(|column| row.field(column)).skip_while(|name| name.is_empty());
    let numbered =
        names().count() > 2 && names().zip(0..).all(|(name, position)| name.parse() == Ok(position));
    // Names that are fractions, such as wavelengths, rise from left to right.
    let numbers: Option<Vec<f64>> = (0..width - 1).map(|column| row.field(column).parse().ok()).collect();
    let are_measured = numbers.is_some_and(|numbers| {
        numbers.iter().any(|number| number.fract().abs() > 0.0) && !numbers.is_sorted_by(|a, b| a < b)
    });
    let mostly_alike = (0..width).filter(|&column| like_below(column)).count() * 2 > width;
    are_measured || (like_below(width - 1) && !numbered && mostly_alike)
}

/// The decimal mark that most telling fields have.
fn usual_mark(rows: &[Row]) -> Option<Decimal> {
    let marked = rows.iter().filter(|row| memchr::memchr2(b',', b'.', row.record.as_slice()).is_some());
    let fields = marked.flat_map(|row| (0..row.record.len()).map(|column| row.field(column)));
    let marks: Vec<Decimal> = fields.filter_map(telling_mark).take(100).collect();
    let commas = marks.iter().filter(|&&mark| mark == Decimal::Comma).count();
    marks.first().map(|_| if commas * 2 > marks.len() { Decimal::Comma } else { Decimal::Point })
}
