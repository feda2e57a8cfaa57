//! How one field spells a number, a date or a missing value.

use std::borrow::Cow;
use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{Date, date};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Decimal, Dialect};

/// The texts that mean a missing value in any column.
pub const MISSING_WORDS: [&str; 5] = ["", "NA", "NaN", "nan", "?"];
/// More texts that mean a missing value among numbers or dates. Elsewhere they are categories.
pub const MISSING_NUMBER_WORDS: [&str; 7] = ["N/A", "n/a", "#N/A", "NULL", "null", "<NA>", "NaT"];

const EPOCH: Date = date(1970, 1, 1);

impl Dialect {
    pub(super) fn is_missing(&self, text: &str) -> bool {
        MISSING_WORDS.contains(&text) || self.missing.iter().any(|word| word == text)
    }

    pub(super) fn is_missing_number(&self, text: &str) -> bool {
        self.is_missing(text) || MISSING_NUMBER_WORDS.contains(&text)
    }
}

/// A field without the spaces around it, nor the quotes that those spaces hid from the CSV reader.
#[inline]
pub(super) fn trim(field: &str) -> &str {
    let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    if is_bare(field.as_bytes().first()) && is_bare(field.as_bytes().last()) {
        return field;
    }
    let trimmed = field.trim();
    let hidden = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    hidden.filter(|inside| !field.starts_with('"') && !inside.contains('"')).map_or(trimmed, str::trim)
}

/// The one form of all texts that Unicode holds equal, such as `é` and `e` with a combining accent.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// A text and its equals in Unicode's two forms, for code that compares bytes.
pub(crate) fn unicode_forms(text: &str) -> [String; 3] {
    [text.to_owned(), composed(text).into_owned(), text.nfd().collect()]
}

/// A number with no separator of thousands and no unit.
#[inline]
pub(super) fn plain_number(field: &[u8], mark: Decimal) -> Option<f64> {
    if mark == Decimal::Point {
        return fast_float2::parse(field).ok();
    }
    let mut buffer = [0; 48];
    let swapped = buffer.get_mut(..field.len())?;
    for (to, &from) in swapped.iter_mut().zip(field) {
        *to = match from {
            b',' => b'.',
            b'.' => return None,
            other => other,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// Adds the plain spelling of a number to a text. Integers are several times quicker to spell than floats.
pub(super) fn spell_number(number: f64, text: &mut String) {
    let integer = number as i32;
    if f64::from(integer).to_bits() == number.to_bits() {
        text.push_str(itoa::Buffer::new().format(integer));
    } else {
        _ = write!(text, "{number}");
    }
}

/// A number as a spreadsheet may show it, such as `-$1,200.50` or `12 %`, and its unit if it has one.
pub(super) fn shown_number(text: &str, mark: Decimal) -> Option<(f64, Option<char>)> {
    const UNITS: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '%'];
    if let Some(number) = plain_number(text.as_bytes(), mark) {
        return Some((number, None));
    }
    // Nothing below has a letter but for an exponent, and this spares a column of words the work.
    if text.bytes().any(|byte| byte.is_ascii_alphabetic() && !b"eE".contains(&byte)) {
        return None;
    }
    let (decimal, thousands) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let unit = text.chars().find(|letter| UNITS.contains(letter));
    // Accountants write (5) or 5- for −5.
    let owed = text.strip_prefix('(').map_or(text.strip_suffix('-'), |rest| rest.strip_suffix(')'));
    let (negative, text) = owed.map_or_else(|| signed(text), |inside| (true, inside));
    let text = text.strip_prefix(UNITS).or_else(|| text.strip_suffix(UNITS)).unwrap_or(text).trim();
    let (negative, text) = if negative { (true, text) } else { signed(text) };

    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let grouped = groups.len() == 1
        || (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
    let digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    let size: f64 = (grouped && digits).then(|| format!("{}.{fraction}", groups.concat()))?.parse().ok()?;
    Some((if negative { -size } else { size }, unit))
}

fn signed(text: &str) -> (bool, &str) {
    text.strip_prefix(['-', '−']).map_or((false, text.strip_prefix('+').unwrap_or(text)), |rest| (true, rest))
}

/// The only decimal mark under which a text is a number, if just one fits.
pub(super) fn telling_mark(text: &str) -> Option<Decimal> {
    if !text.contains([',', '.']) {
        return None;
    }
    match (shown_number(text, Decimal::Point), shown_number(text, Decimal::Comma)) {
        (Some(_), None) => Some(Decimal::Point),
        (None, Some(_)) => Some(Decimal::Comma),
        _ => None,
    }
}

/// Days since 1970, from `2024-03-01` with or without a time of day after it.
pub(crate) fn iso_date(text: &str) -> Option<f64> {
    let (day, time) = text.split_at_checked(10)?;
    let timed = matches!(time.as_bytes(), [] | [b'T' | b' ', b'0'..=b'2', b'0'..=b'9', b':', ..]);
    (timed && day.as_bytes()[4] == b'-').then(|| day.parse().ok().map(days))?
}

/// The forms in which spreadsheets show dates.
pub(super) const DATE_FORMATS: [&str; 11] = [
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%d %B %Y",
    "%b %d, %Y",
];

/// Days since 1970, from a date in this form. `%Y` needs all four digits of the year.
pub(super) fn formatted_date(text: &str, format: &str) -> Option<f64> {
    Date::strptime(format, text).ok().filter(|date| date.year() >= 1000).map(days)
}

/// Whether a text has the shape of a date in some order, such as `01/02/2024` or `1-Feb-24`.
pub(super) fn resembles_date(text: &str) -> bool {
    let day = text.split(' ').next().unwrap_or(text);
    let numeric = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let up_to =
        |part: &str, most: u8| part.len() <= 2 && part.parse().is_ok_and(|n: u8| (1..=most).contains(&n));
    ['/', '.', '-'].into_iter().any(|separator| match day.split(separator).collect::<Vec<_>>()[..] {
        [year, a, b] | [a, b, year] if year.len() == 4 && numeric(year) && up_to(a, 31) && up_to(b, 31) => {
            true
        }
        [a, b, year] if up_to(a, 31) && matches!(year.len(), 2 | 4) && numeric(year) => {
            (separator == '/' && up_to(b, 31)) || Date::strptime("%d %b %Y", format!("1 {b} 2000")).is_ok()
        }
        _ => false,
    })
}

fn days(date: Date) -> f64 {
    (date.duration_since(EPOCH).as_hours() / 24) as f64
}

/// The ISO date of a day since 1970.
pub fn date_text(days: f64) -> String {
    let date = SignedDuration::try_from_secs_f64(days * 86_400.0).and_then(|span| EPOCH.checked_add(span));
    date.map_or_else(|_| days.to_string(), |date| date.to_string())
}
