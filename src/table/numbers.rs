//! A column of numbers. Binarised tables are common and wide, so single digits take one byte each.

use crate::{Error, Result};

/// A number for each row; NaN is missing.
#[derive(Clone, Debug)]
pub struct Numbers(Store);

#[derive(Clone, Debug)]
enum Store {
    Digits(Vec<u8>),
    Floats(Vec<f64>),
}

impl Numbers {
    /// From values in `0..10`.
    pub(super) fn from_digits(digits: Vec<u8>) -> Self {
        Self(Store::Digits(digits))
    }

    /// The values, if they are stored as digits in `0..10`.
    pub(crate) fn digits(&self) -> Option<&[u8]> {
        match &self.0 {
            Store::Digits(digits) => Some(digits),
            Store::Floats(_) => None,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.0 {
            Store::Digits(digits) => digits.len(),
            Store::Floats(floats) => floats.len(),
        }
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row's value.
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match &self.0 {
            Store::Digits(digits) => digits[row].into(),
            Store::Floats(floats) => floats[row],
        }
    }

    /// Every row's value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The number of missing values.
    pub fn missing(&self) -> usize {
        match &self.0 {
            Store::Digits(_) => 0,
            Store::Floats(floats) => floats.iter().filter(|value| value.is_nan()).count(),
        }
    }

    /// The values, if they are stored as floats.
    pub(crate) fn floats(&self) -> Option<&[f64]> {
        match &self.0 {
            Store::Digits(_) => None,
            Store::Floats(floats) => Some(floats),
        }
    }

    /// Adds rows. If it must grow, it makes room for the `expected` number of rows in all.
    pub(super) fn append(&mut self, more: &Self, expected: usize) -> Result<()> {
        match (&mut self.0, &more.0) {
            (Store::Digits(own), Store::Digits(more)) => extend(own, more.iter().copied(), expected),
            (Store::Floats(own), Store::Floats(more)) => extend(own, more.iter().copied(), expected),
            (Store::Floats(own), Store::Digits(_)) => extend(own, more.iter(), expected),
            (Store::Digits(_), Store::Floats(_)) => {
                *self = self.iter().collect();
                self.append(more, expected)
            }
        }
    }
}

/// Columns are what fills memory when a file is too large, so they grow without aborting.
fn extend<T>(column: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>, expected: usize) -> Result<()> {
    let is_full = column.capacity() - column.len() < more.len();
    let room = if is_full { more.len().max(expected.saturating_sub(column.len())) } else { 0 };
    column.try_reserve(room).map_err(|_| {
        Error::System("the table does not fit in memory; use fewer rows, or --ignore some columns".into())
    })?;
    column.extend(more);
    Ok(())
}

impl Default for Numbers {
    fn default() -> Self {
        Self::from_digits(Vec::new())
    }
}

impl From<Vec<f64>> for Numbers {
    fn from(floats: Vec<f64>) -> Self {
        Self(Store::Floats(floats))
    }
}

impl FromIterator<f64> for Numbers {
    fn from_iter<I: IntoIterator<Item = f64>>(floats: I) -> Self {
        Vec::from_iter(floats).into()
    }
}

/// Missing values are equal here, and the storage does not matter.
impl PartialEq for Numbers {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self.iter().zip(other.iter()).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
    }
}
