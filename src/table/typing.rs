//! Decides what a column of text means. Where two readings are plausible, it refuses to guess.

use itertools::Itertools;

use super::dictionary::Dictionary;
use super::labels::merge_spellings;
use super::spelling::{
    DATE_FORMATS, composed, formatted_date, iso_date, plain_number, resembles_date, shown_number,
};
use super::{ColumnType, Decimal, Dialect, Numbers, Texts, Values, quoted};

/// What is wrong with a column, and the first row that shows it.
pub(super) struct Misfit {
    pub row: usize,
    pub cause: String,
}

/// A value for each distinct text: NaN if it is missing, `None` if it does not fit the type.
type Parsed = Vec<Option<f64>>;

const A_DATE: &str = "an ISO date (2024-03-01) or one in the form of --date-format";

/// A column of text whose type is to be settled.
pub(super) struct Untyped<'a> {
    pub name: &'a str,
    pub texts: Texts,
    pub dialect: &'a Dialect,
    /// Whether `1.234` may be above a thousand.
    pub doubts_points: bool,
}

impl Untyped<'_> {
    pub fn settle(self, wanted: Option<ColumnType>) -> Result<Values, Misfit> {
        match wanted {
            Some(ColumnType::Number) => self.whole(&self.numbers()?, "a number").map(Values::Numbers),
            Some(ColumnType::Date) => self.whole(&self.dates(), A_DATE).map(Values::Dates),
            Some(ColumnType::Category) => Ok(Values::Categories(self.categories())),
            Some(ColumnType::Boolean) => Ok(self.booleans()),
            None => self.infer(),
        }
    }

    fn infer(self) -> Result<Values, Misfit> {
        if self.is_all_words() {
            return Ok(self.words());
        }
        let counts = self.texts.counts();
        let dates = self.dates();
        if self.mostly_fits(&dates, &counts) && dates.iter().flatten().any(|days| !days.is_nan()) {
            return self.whole(&dates, A_DATE).map(Values::Dates);
        }
        let numbers = self.numbers()?;
        if self.mostly_fits(&numbers, &counts) {
            return self.whole(&numbers, "a number").map(Values::Numbers);
        }
        if self.present().all(resembles_date) {
            let cause = "is not an ISO date (2024-03-01), and the order of its parts cannot be guessed; give \
                         it with --date-format, such as %d/%m/%Y";
            return Err(self.misfit(|at| resembles_date(&self.texts.names[at]), cause));
        }
        Ok(self.words())
    }

    /// Whether no text can be a number or a date. It spares a column of many names the parsing.
    fn is_all_words(&self) -> bool {
        // A date may start with its month, but then it has a comma.
        let is_word = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && !name.contains(',')
                && plain_number(name.as_bytes(), Decimal::Point).is_none()
        };
        self.dialect.date_format.is_none() && self.present().next().is_some() && self.present().all(is_word)
    }

    fn words(self) -> Values {
        let among =
            |pair: [&str; 2]| self.present().all(|name| pair.iter().any(|w| name.eq_ignore_ascii_case(w)));
        if among(["true", "false"]) || among(["yes", "no"]) {
            return self.booleans();
        }
        Values::Categories(self.categories())
    }

    fn present(&self) -> impl Iterator<Item = &str> {
        self.texts.names.iter().map(String::as_str).filter(|name| !self.dialect.is_missing_number(name))
    }

    fn parse(&self, mut value: impl FnMut(&str) -> Option<f64>) -> Parsed {
        let or_missing = |name: &String| match self.dialect.is_missing_number(name) {
            true => Some(f64::NAN),
            false => value(name),
        };
        self.texts.names.iter().map(or_missing).collect()
    }

    fn dates(&self) -> Parsed {
        let format = self.dialect.date_format.as_deref().or_else(|| self.only_date_format());
        self.parse(|text| iso_date(text).or_else(|| formatted_date(text, format?)))
    }

    /// The form of the column's dates, if exactly one fits them all: `27/03/2024` tells, `01/02/2024` does not.
    fn only_date_format(&self) -> Option<&'static str> {
        let fits = |format: &&str| self.present().all(|text| formatted_date(text, format).is_some());
        let fitting = DATE_FORMATS.into_iter().filter(fits);
        fitting
            .dedup_by(|a, b| self.present().all(|text| formatted_date(text, a) == formatted_date(text, b)))
            .exactly_one()
            .ok()
    }

    /// The numbers under the decimal mark that fits more of the column, or else under the file's.
    fn numbers(&self) -> Result<Parsed, Misfit> {
        let (point, comma) = (self.numbers_with(Decimal::Point), self.numbers_with(Decimal::Comma));
        let fitting = |parsed: &Parsed| parsed.iter().flatten().count();
        let differs = |at: usize| point[at].zip(comma[at]).is_some_and(|(a, b)| a != b && !a.is_nan());
        let in_doubt = |at: usize| differs(at) && (self.doubts_points || self.texts.names[at].contains(','));
        let mark = match (fitting(&point).cmp(&fitting(&comma)), self.dialect.decimal) {
            (_, Some(mark)) if (0..point.len()).any(differs) => mark,
            (std::cmp::Ordering::Less, _) => Decimal::Comma,
            (std::cmp::Ordering::Equal, _) if !point.contains(&None) && (0..point.len()).any(in_doubt) => {
                let cause = "may have a decimal mark or a separator of thousands; give --decimal comma or \
                             --decimal point";
                return Err(self.misfit(in_doubt, cause));
            }
            _ => Decimal::Point,
        };
        Ok(if mark == Decimal::Point { point } else { comma })
    }

    /// All numbers of a column share one unit, since `5%` beside `0.05` or `$5` beside `€5` has no order.
    fn numbers_with(&self, mark: Decimal) -> Parsed {
        let mut shared = None;
        self.parse(|text| {
            let (number, unit) = shown_number(text, mark)?;
            (number == 0.0 || *shared.get_or_insert(unit) == unit).then_some(number)
        })
    }

    /// Whether the texts that do not fit are slips, and not categories beside ones like `1`, `2` or `007`.
    fn mostly_fits(&self, parsed: &Parsed, counts: &[usize]) -> bool {
        let (mut values, mut value_rows, mut words, mut word_rows) = (0, 0, 0, 0);
        for ((value, name), &count) in parsed.iter().zip(&self.texts.names).zip(counts) {
            let is_code = name.len() > 1 && name.starts_with('0') && name.bytes().all(|b| b.is_ascii_digit());
            match value {
                Some(value) if value.is_nan() || is_code => {}
                Some(_) => (values, value_rows) = (values + 1, value_rows + count),
                None => (words, word_rows) = (words + 1, word_rows + count),
            }
        }
        let mut misfits = self.texts.names.iter().zip(parsed).filter(|(_, value)| value.is_none());
        let has_fractions = parsed.iter().flatten().any(|value| value.fract().abs() > 0.0);
        word_rows * 10 <= value_rows
            || (word_rows == 1 && value_rows > 1)
            || values >= 10.max(words / 2)
            || (words == 1 && values > 2 && has_fractions)
            || (values > 1 && misfits.all(|(word, _)| is_placeholder(word)))
    }

    /// The value of each row, if every text fits.
    fn whole(&self, parsed: &Parsed, expected: &str) -> Result<Numbers, Misfit> {
        if parsed.contains(&None) {
            let is_on_top = self.texts.first_row(|at| parsed[at].is_none()) == Some(0);
            let or_header = if is_on_top { ", or give --header-line if this is the header" } else { "" };
            let cause = format!("is not {expected}; correct it, or name it with --missing{or_header}");
            return Err(self.misfit(|at| parsed[at].is_none(), &cause));
        }
        let value = |&code: &u32| parsed.get(code as usize).copied().flatten().unwrap_or(f64::NAN);
        Ok(self.texts.codes.iter().map(value).collect())
    }

    fn misfit(&self, wrong: impl Fn(usize) -> bool, cause: &str) -> Misfit {
        let row = self.texts.first_row(wrong).unwrap_or(0);
        let (text, setting) = (quoted(self.texts.get(row).unwrap_or("")), format!("{}=category", self.name));
        Misfit {
            row,
            cause: format!("{text} {cause}. To read the column as text: --type {}", quoted(&setting)),
        }
    }

    fn categories(mut self) -> Texts {
        let (mut names, mut codes, mut kept) = (std::mem::take(&mut self.texts.names), Vec::new(), 0);
        names.retain(|name| {
            let is_present = !self.dialect.is_missing(name);
            codes.push(if is_present { kept } else { Texts::MISSING });
            kept += u32::from(is_present);
            is_present
        });
        let texts = self.texts.recode(&codes, names);
        if texts.names.iter().all(|name| composed(name) == name.as_str()) {
            return texts;
        }
        merge_spellings(texts, |name| composed(name).into_owned()).0
    }

    fn booleans(self) -> Values {
        Values::Booleans(merge_spellings(self.categories(), str::to_lowercase).0)
    }
}

/// Whether a word is one that people or spreadsheets put where they have no value.
fn is_placeholder(word: &str) -> bool {
    const WORDS: [&str; 9] = ["-", "--", "–", ".", "na", "n.a.", "missing", "unknown", "\\N"];
    word == "None"
        || WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
        || word.starts_with('#') && word.ends_with(['!', '?'])
}

/// Two categories that differ only in letter case, if there are any.
pub(super) fn near_twins(texts: &Texts) -> Option<[&str; 2]> {
    if !texts.names.iter().any(|name| name.chars().any(char::is_uppercase)) {
        return None;
    }
    let (mut seen, mut lower) = (Dictionary::default(), String::new());
    texts.names.iter().enumerate().find_map(|(at, name)| {
        if name.is_ascii() {
            lower.clone_from(name);
            lower.make_ascii_lowercase();
        } else {
            lower = name.to_lowercase();
        }
        // Until the first twin, a name's code is its position.
        let first = seen.code(lower.as_bytes()) as usize;
        (first < at).then(|| [texts.names[first].as_str(), name])
    })
}
