//! Tables of inputs, and the readers that make them from files.
//!
//! A reader (`delimited` or `parquet`) gives each column as numbers or as text. `typing` then decides
//! what the text means, looking at each distinct text once.

mod batches;
mod delimited;
mod dictionary;
mod gather;
mod header;
mod labels;
mod memory;
mod names;
mod numbers;
mod options;
mod parquet;
mod plan;
mod read;
mod rows;
mod source;
mod spelling;
mod summary;
mod texts;
mod titles;
mod typing;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

pub(crate) use dictionary::Dictionary;
pub(crate) use labels::numeric_labels;
pub use labels::{label_key, labels};
pub use memory::adopt;
pub(crate) use names::{quoted, suggestion};
pub use numbers::Numbers;
pub use options::{ColumnType, Decimal, Dialect, Reading};
pub(crate) use read::{lines_of, read_samples_until};
pub use read::{parse, read, read_samples, read_until};
use spelling::spell_number;
pub(crate) use spelling::{
    MISSING_NUMBER_WORDS, MISSING_WORDS, composed, date_text, iso_date, unicode_forms,
};
pub use summary::Summary;
pub use texts::{Interner, Texts, Written};

use crate::{Error, Result};

/// Named columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The columns, in the file's order.
    pub columns: Vec<Column>,
    /// The number of rows.
    pub rows: usize,
}

/// One column of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name in the header.
    pub name: String,
    /// What its fields mean.
    pub values: Values,
    /// Its fields as they were written, kept where they must reach a black box unchanged.
    pub written: Option<Written>,
}

/// The values of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN is missing.
    Numbers(Numbers),
    /// Whole days since 1970-01-01; NaN is missing.
    Dates(Numbers),
    /// Texts that match exactly, in either of Unicode's forms.
    Categories(Texts),
    /// Texts that match in any letter case.
    Booleans(Texts),
}

/// Inputs with the black box's label for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    /// The inputs.
    pub inputs: Table,
    /// A label for each row, as [`labels`] gives them.
    pub labels: Texts,
}

impl Table {
    /// The column with this name.
    pub fn column(&self, name: &str) -> Result<&Column> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let found = self.columns.iter().find(|column| column.name == name);
        found.ok_or_else(|| Error::Input(names::no_column(name, names())))
    }

    /// These rows, in this order. A row may be repeated.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { columns: self.columns.iter().map(|column| column.select(rows)).collect(), rows: rows.len() }
    }

    /// Adds the rows of a table with the same columns, matched by name. An empty table takes any columns.
    pub fn append(&mut self, other: &Self) -> Result<()> {
        if self.columns.is_empty() && self.rows == 0 {
            self.clone_from(other);
            return Ok(());
        }
        for (position, column) in self.columns.iter_mut().enumerate() {
            let in_place = other.columns.get(position).filter(|more| more.name == column.name);
            column.append(in_place.map_or_else(|| other.column(&column.name), Ok)?)?;
        }
        self.rows += other.rows;
        Ok(())
    }
}

impl Column {
    /// A column whose fields are written in the plain way.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values, written: None }
    }

    /// A row's field: as it was written if that was kept, and else in its plain spelling.
    pub fn field(&self, row: usize) -> Cow<'_, str> {
        let mut spelling = String::new();
        self.stored_field(row, &mut spelling).map_or(spelling.into(), Cow::Borrowed)
    }

    /// Like [`Self::field`], with a buffer for what must be spelled out.
    pub(crate) fn field_in<'a>(&'a self, row: usize, spelling: &'a mut String) -> &'a str {
        spelling.clear();
        self.stored_field(row, spelling).unwrap_or(spelling)
    }

    /// Feeds a hasher with what tells a row's field from others, without spelling it.
    pub(crate) fn hash_field(&self, row: usize, hasher: &mut impl Hasher) {
        match (&self.written, &self.values) {
            (None, Values::Numbers(numbers) | Values::Dates(numbers)) => {
                numbers.get(row).to_bits().hash(hasher)
            }
            _ => self.field(row).hash(hasher),
        }
    }

    /// A field that is stored as text. Any other is added to `spelling`.
    fn stored_field(&self, row: usize, spelling: &mut String) -> Option<&str> {
        match (&self.written, &self.values) {
            (Some(written), _) => return Some(written.get(row)),
            (_, Values::Categories(texts) | Values::Booleans(texts)) => return texts.get(row),
            (_, Values::Numbers(numbers) | Values::Dates(numbers)) if numbers.get(row).is_nan() => {}
            (_, Values::Numbers(numbers)) => spell_number(numbers.get(row), spelling),
            (_, Values::Dates(days)) => *spelling += &date_text(days.get(row)),
        }
        None
    }

    /// Whether it is text that differs in nearly every row of a long table, such as a name or a key.
    pub fn is_identifier(&self) -> bool {
        const LONG: usize = 50;
        let Values::Categories(texts) = &self.values else { return false };
        texts.names.len() >= LONG && {
            let present = texts.codes.iter().filter(|&&code| code != Texts::MISSING).count();
            texts.counts().iter().filter(|&&count| count == 1).count() * 20 >= present * 19
        }
    }

    fn select(&self, rows: &[usize]) -> Self {
        let numbers = |all: &Numbers| rows.iter().map(|&row| all.get(row)).collect::<Vec<_>>().into();
        let values = match &self.values {
            Values::Numbers(all) => Values::Numbers(numbers(all)),
            Values::Dates(all) => Values::Dates(numbers(all)),
            Values::Categories(all) => Values::Categories(all.select(rows)),
            Values::Booleans(all) => Values::Booleans(all.select(rows)),
        };
        let written = self.written.as_ref().map(|all| rows.iter().map(|&row| all.get(row)).collect());
        Self { name: self.name.clone(), values, written }
    }

    fn append(&mut self, other: &Self) -> Result<()> {
        match (&mut self.values, &other.values) {
            (Values::Numbers(own), Values::Numbers(more)) | (Values::Dates(own), Values::Dates(more)) => {
                own.append(more, 0)?;
            }
            (
                Values::Categories(own) | Values::Booleans(own),
                Values::Categories(more) | Values::Booleans(more),
            ) => own.append(more),
            (own, more) => {
                let (name, own, more) = (quoted(&self.name), own.kind().plural(), more.kind().plural());
                return Err(Error::Input(format!("column {name} holds {own} at first and {more} later")));
            }
        }
        if let Some(written) = &mut self.written {
            (0..other.values.len()).for_each(|row| written.push(&other.field(row)));
        }
        Ok(())
    }
}

impl Values {
    /// Their type.
    pub fn kind(&self) -> ColumnType {
        match self {
            Self::Numbers(_) => ColumnType::Number,
            Self::Dates(_) => ColumnType::Date,
            Self::Categories(_) => ColumnType::Category,
            Self::Booleans(_) => ColumnType::Boolean,
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers) => numbers.len(),
            Self::Categories(texts) | Self::Booleans(texts) => texts.codes.len(),
        }
    }

    /// The number of missing values.
    pub fn missing(&self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers) => numbers.missing(),
            Self::Categories(texts) | Self::Booleans(texts) => {
                texts.codes.iter().filter(|&&code| code == Texts::MISSING).count()
            }
        }
    }
}
