//! Turns the fields of a batch into pieces of columns, and joins the pieces.

use super::dictionary::Dictionary;
use super::header::NOT_UTF8;
use super::plan::{Plan, Raw, Take};
use super::rows::{Fault, Rows};
use super::spelling::{plain_number, trim};
use super::{Decimal, Dialect, Interner, Numbers, Texts, Values, Written};
use crate::Result;

/// One column of one batch.
pub(super) struct Piece {
    values: Result<Numbers, Words>,
    written: Option<Written>,
}

/// Fields as texts. The names lie end to end, since in a batch most of them may be distinct.
struct Words {
    names: Written,
    codes: Vec<u32>,
}

impl Piece {
    pub fn new(rows: &Rows, plan: &Plan, dialect: &Dialect) -> Result<Self, Fault> {
        let fields = rows.column(plan.position);
        let not_text = |row: usize| Fault { offset: rows.offsets[row], cause: NOT_UTF8.into() };
        let numbers = if plan.take == Take::Numbers { numbers(rows, plan.position, dialect) } else { None };
        let values = match numbers {
            Some(numbers) => Ok(numbers),
            None => Err(texts(fields.clone()).map_err(not_text)?),
        };
        let text = |(row, field)| str::from_utf8(field).map(trim).map_err(|_| not_text(row));
        let written = plan.keep_written.then(|| fields.enumerate().map(text).collect()).transpose()?;
        Ok(Self { values, written })
    }
}

/// The fields as numbers, if each is a plain number or missing.
fn numbers(rows: &Rows, column: usize, dialect: &Dialect) -> Option<Numbers> {
    let (fields, has_own_words) = (rows.column(column), !dialect.missing.is_empty());
    let lone_byte = |field: &[u8]| if let &[byte] = field { byte } else { 0 };
    if !has_own_words && fields.clone().take(4).all(|field| lone_byte(field).is_ascii_digit()) {
        let found = rows.narrow_column(column).map_or_else(|| digits(fields.clone().map(lone_byte)), digits);
        if found.is_some() {
            return found;
        }
    }
    let mark = dialect.decimal.unwrap_or(Decimal::Point);
    let is_missing = |field| str::from_utf8(field).is_ok_and(|text| dialect.is_missing_number(text));
    let mut floats = Vec::with_capacity(fields.len());
    for field in fields.map(<[u8]>::trim_ascii) {
        floats.push(match plain_number(field, mark) {
            Some(number) if !has_own_words => number,
            _ if is_missing(field) => f64::NAN,
            number => number?,
        });
    }
    Some(floats.into())
}

fn digits(bytes: impl Iterator<Item = u8>) -> Option<Numbers> {
    let digits: Vec<u8> = bytes.map(|byte| byte.wrapping_sub(b'0')).collect();
    (digits.iter().fold(0, |most, &digit| digit.max(most)) < 10).then(|| Numbers::from_digits(digits))
}

/// The fields as texts, whose names may repeat; or the first row that is not UTF-8.
fn texts<'a>(fields: impl ExactSizeIterator<Item = &'a [u8]>) -> Result<Words, usize> {
    /// Where so many rows hardly repeat, looking for repeats here as well as in the column is wasted work.
    const TRIAL_ROWS: usize = 32;
    let mut words = Words { names: Written::default(), codes: Vec::with_capacity(fields.len()) };
    let (mut known, mut next, mut repeats) = (Dictionary::default(), 0, true);
    for (row, field) in fields.enumerate() {
        if row == TRIAL_ROWS {
            repeats = next as usize + 2 < row;
        }
        let code = if repeats { known.code(field) } else { next };
        if code == next {
            words.names.push(trim(str::from_utf8(field).map_err(|_| row)?));
            next += 1;
        }
        words.codes.push(code);
    }
    Ok(words)
}

/// The pieces of one column so far.
#[derive(Default)]
pub(super) struct Gathered {
    numbers: Numbers,
    texts: Option<Interner>,
    written: Option<Written>,
}

impl Gathered {
    /// The column is `expected` to have so many rows in the end.
    pub fn add(&mut self, piece: &Piece, expected: usize) -> Result<()> {
        match &piece.values {
            Ok(numbers) => self.numbers.append(numbers, expected)?,
            Err(texts) => {
                let with_room = || {
                    let mut interner = Interner::default();
                    interner.reserve(expected);
                    interner
                };
                self.texts.get_or_insert_with(with_room).append_coded(texts.names.iter(), &texts.codes);
            }
        }
        if let Some(more) = &piece.written {
            let written = self.written.get_or_insert_default();
            more.iter().for_each(|field| written.push(field));
        }
        Ok(())
    }

    /// The bytes that each row takes.
    pub fn row_bytes(&self) -> usize {
        match (&self.texts, self.numbers.digits()) {
            (Some(_), _) => size_of::<u32>(),
            (None, Some(_)) => size_of::<u8>(),
            (None, None) => size_of::<f64>(),
        }
    }

    /// `None` if some pieces were numbers and others text: the numbers have lost their spelling.
    pub fn finish(self, take: Take) -> Option<Raw> {
        let values = match self.texts {
            None if take == Take::Text => Values::Categories(Texts::default()),
            None => Values::Numbers(self.numbers),
            Some(texts) if self.numbers.is_empty() => Values::Categories(texts.finish()),
            Some(_) => return None,
        };
        Some(Raw { values, written: self.written })
    }
}
