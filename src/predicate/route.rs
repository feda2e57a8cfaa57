//! The branch that each row takes. Cells and predictions both come from here, so they cannot differ.

use std::borrow::Cow;
use std::ops::Range;

use paretree_model::Branch;
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::{Predicate, Test, fault_in};
use crate::Result;
use crate::table::{ColumnType, Dictionary, Table, Values, composed, iso_date};

/// What a predicate makes of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branches {
    /// The branch of each row.
    pub of_row: Vec<Branch>,
    /// The number of rows with a category that is in no group.
    pub unseen: usize,
    /// The number of rows whose value is missing.
    pub missing: usize,
}

impl Predicate {
    /// The branch of every row.
    pub fn branches(&self, table: &Table) -> Result<Branches> {
        let router = Router::new(self, self.values(table)?)?;
        let mut of_row = vec![0; table.rows];
        router.each(0..table.rows, of_row.iter_mut(), |slot, branch| *slot = branch);
        Ok(Branches { of_row, unseen: router.unseen(), missing: router.values.missing() })
    }

    /// The values of its column or derived feature.
    fn values<'a>(&self, table: &'a Table) -> Result<Cow<'a, Values>> {
        Ok(match &self.expression {
            Some(expression) => Cow::Owned(Values::Numbers(expression.evaluate(table)?.into())),
            None => Cow::Borrowed(&table.column(&self.column)?.values),
        })
    }
}

/// A table with its columns by name, so that a predicate for each does not take columns squared.
pub(super) struct Indexed<'a> {
    pub table: &'a Table,
    columns: FxHashMap<&'a str, &'a Values>,
}

impl<'a> Indexed<'a> {
    pub fn new(table: &'a Table) -> Self {
        let columns = table.columns.iter().rev().map(|column| (column.name.as_str(), &column.values));
        Self { table, columns: columns.collect() }
    }

    /// The values that a predicate tests.
    pub fn values(&self, predicate: &Predicate) -> Result<Cow<'a, Values>> {
        let plain = self.columns.get(predicate.column.as_str()).filter(|_| predicate.expression.is_none());
        plain.map_or_else(|| predicate.values(self.table), |&values| Ok(Cow::Borrowed(values)))
    }
}

/// A predicate, made ready for one table.
pub(super) struct Router<'a> {
    values: Cow<'a, Values>,
    otherwise: Branch,
    /// For cuts.
    cuts: Option<Grid<'a>>,
    /// For groups of categories: the group of each of the column's names.
    of_name: Vec<Option<Branch>>,
    /// For groups of numbers: the group of each number's bits.
    of_number: FxHashMap<u64, Branch>,
}

impl<'a> Router<'a> {
    pub fn new(predicate: &'a Predicate, values: Cow<'a, Values>) -> Result<Self> {
        let (mut cuts, mut of_name, mut of_number) = (None, Vec::new(), FxHashMap::default());
        let wants_dates = predicate.kind == Some(ColumnType::Date);
        match (&predicate.test, &*values) {
            (Test::Cuts(own), Values::Numbers(numbers)) if !wants_dates => {
                cuts = Some(Grid::new(own, numbers))
            }
            (Test::Cuts(own), Values::Dates(days)) if wants_dates => cuts = Some(Grid::new(own, days)),
            (Test::Cuts(_), other) => {
                let wanted = predicate.kind.unwrap_or(ColumnType::Number).plural();
                let fault = format!("its cuts are {wanted}, but the column holds {}", other.kind().plural());
                return Err(fault_in(&predicate.column, &fault));
            }
            (Test::Groups(groups), Values::Categories(texts) | Values::Booleans(texts)) => {
                let any_case = predicate.kind == Some(ColumnType::Boolean);
                let (mut known, mut of_code) = (Dictionary::default(), Vec::new());
                let mut code = |text| known.code(key(text, any_case).as_bytes()) as usize;
                for (text, group) in members(groups) {
                    let code = code(text);
                    of_code.resize(of_code.len().max(code + 1), group);
                    of_code[code] = group;
                }
                // A name in no group gets a new code, past those of the groups.
                of_name = texts.names.iter().map(|name| of_code.get(code(name)).copied()).collect();
            }
            (Test::Groups(groups), Values::Numbers(_) | Values::Dates(_)) => {
                let number = |text: &str| iso_date(text).or_else(|| text.parse().ok());
                of_number =
                    members(groups).filter_map(|(text, group)| Some((bits(number(text)?), group))).collect();
            }
        }
        Ok(Self { values, otherwise: predicate.otherwise, cuts, of_name, of_number })
    }

    /// Hands the branch of each of these rows to `put`, with the slot for that row.
    #[inline]
    pub fn each<S>(
        &self,
        rows: Range<usize>,
        slots: impl Iterator<Item = S>,
        mut put: impl FnMut(S, Branch),
    ) {
        match &*self.values {
            Values::Categories(texts) | Values::Booleans(texts) => {
                for (slot, &code) in slots.zip(&texts.codes[rows]) {
                    put(slot, self.of_name.get(code as usize).copied().flatten().unwrap_or(self.otherwise));
                }
            }
            Values::Numbers(numbers) | Values::Dates(numbers) => match numbers.digits() {
                Some(digits) => {
                    let of_digit: [Branch; 16] = std::array::from_fn(|digit| self.branch(digit as f64));
                    slots
                        .zip(&digits[rows])
                        .for_each(|(slot, &digit)| put(slot, of_digit[digit as usize % 16]));
                }
                None => {
                    let floats = &numbers.floats().unwrap_or(&[])[rows];
                    slots.zip(floats).for_each(|(slot, &number)| put(slot, self.branch(number)));
                }
            },
        }
    }

    #[inline(always)]
    fn branch(&self, number: f64) -> Branch {
        match &self.cuts {
            _ if number.is_nan() => self.otherwise,
            Some(cuts) => cuts.branch(number),
            None => self.of_number.get(&bits(number)).copied().unwrap_or(self.otherwise),
        }
    }

    fn unseen(&self) -> usize {
        match &*self.values {
            _ if self.cuts.is_some() => 0,
            Values::Categories(texts) | Values::Booleans(texts) => {
                texts.codes.iter().filter(|&&code| self.of_name.get(code as usize) == Some(&None)).count()
            }
            Values::Numbers(numbers) | Values::Dates(numbers) => numbers
                .iter()
                .filter(|&number| !number.is_nan() && !self.of_number.contains_key(&bits(number)))
                .count(),
        }
    }
}

/// What is equal for texts that match.
fn key(text: &str, any_case: bool) -> Cow<'_, str> {
    if any_case { text.to_lowercase().into() } else { composed(text) }
}

fn members(groups: &[Vec<String>]) -> impl Iterator<Item = (&str, Branch)> {
    groups.iter().zip(0..).flat_map(|(group, branch)| group.iter().map(move |text| (text.as_str(), branch)))
}

/// Adding zero makes −0 and 0 one key.
fn bits(number: f64) -> u64 {
    (number + 0.0).to_bits()
}
