//! Columns of text, stored without an allocation for each row.

use rustc_hash::FxHashMap;

use super::dictionary::Dictionary;

/// A text for each row, with each distinct text stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    /// The distinct texts.
    pub names: Vec<String>,
    /// For each row, a position in `names` or [`Self::MISSING`].
    pub codes: Vec<u32>,
}

impl Texts {
    /// The code of a missing value.
    pub const MISSING: u32 = u32::MAX;

    /// A row's text, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.names.get(self.codes[row] as usize).map(String::as_str)
    }

    /// The number of rows with each name.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        for &code in &self.codes {
            if let Some(count) = counts.get_mut(code as usize) {
                *count += 1;
            }
        }
        counts
    }

    /// These rows, in this order, with only the names that they use.
    pub fn select(&self, rows: &[usize]) -> Self {
        let (mut names, mut codes) = (Vec::new(), FxHashMap::default());
        let code = |&row: &usize| match self.get(row) {
            None => Self::MISSING,
            Some(name) => *codes.entry(self.codes[row]).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() as u32 - 1
            }),
        };
        Self { codes: rows.iter().map(code).collect(), names }
    }

    /// Adds rows.
    pub fn append(&mut self, more: &Self) {
        let mut interner = Interner { codes: std::mem::take(&mut self.codes), ..Interner::default() };
        interner.append_coded(self.names.iter().map(String::as_str), &[]);
        interner.append(more);
        *self = interner.finish();
    }

    /// The first row whose name, given by its position, is `wanted`.
    pub(super) fn first_row(&self, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        self.codes.iter().position(|&code| code != Self::MISSING && wanted(code as usize))
    }

    /// Gives the rows of each name the code at its position, among new names.
    pub(super) fn recode(mut self, codes: &[u32], names: Vec<String>) -> Self {
        self.codes.iter_mut().for_each(|code| *code = *codes.get(*code as usize).unwrap_or(&Self::MISSING));
        Self { names, codes: self.codes }
    }
}

impl<'a> FromIterator<&'a str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        let mut interner = Interner::default();
        texts.into_iter().for_each(|text| interner.push(text));
        interner.finish()
    }
}

/// Builds [`Texts`] row by row.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    known: Dictionary,
    codes: Vec<u32>,
}

impl Interner {
    /// Adds a row.
    pub fn push(&mut self, text: &str) {
        self.codes.push(self.known.code(text.as_bytes()));
    }

    /// Adds rows.
    pub fn append(&mut self, more: &Texts) {
        self.append_coded(more.names.iter().map(String::as_str), &more.codes);
    }

    /// Adds rows, each given by its position among some names.
    pub(super) fn append_coded<'a>(&mut self, names: impl Iterator<Item = &'a str>, rows: &[u32]) {
        let codes: Vec<u32> = names.map(|name| self.known.code(name.as_bytes())).collect();
        self.codes.extend(rows.iter().map(|&code| codes.get(code as usize).unwrap_or(&Texts::MISSING)));
    }

    /// Makes room for so many rows in all.
    pub(super) fn reserve(&mut self, rows: usize) {
        self.codes.reserve(rows.saturating_sub(self.codes.len()));
    }

    /// The rows so far, with names in the order in which they came.
    pub fn finish(self) -> Texts {
        let names = self.known.iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
        Texts { names, codes: self.codes }
    }
}

/// The fields of a column as they were written, end to end: most of them may be distinct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    text: String,
    ends: Vec<usize>,
}

impl Written {
    /// A row's field.
    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// Every row's field.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }

    /// Adds a row.
    pub fn push(&mut self, field: &str) {
        self.text.push_str(field);
        self.ends.push(self.text.len());
    }
}

impl<S: AsRef<str>> FromIterator<S> for Written {
    fn from_iter<I: IntoIterator<Item = S>>(fields: I) -> Self {
        let mut written = Self::default();
        fields.into_iter().for_each(|field| written.push(field.as_ref()));
        written
    }
}
