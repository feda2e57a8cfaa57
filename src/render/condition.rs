//! A set of a predicate's branches as a person would write it: `35 ≤ age < 60`, `region is north or east`.
//!
//! The words are exact for every sample. They speak of missing values and unlisted categories only where
//! the samples have some; [`Words::notes`](super::Words::notes) says where these go elsewhere.

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;
use paretree_model::{Branch, PredicateId};

use super::figures::number;
use crate::predicate::{Predicate, Test};
use crate::report::{Report, ranges};
use crate::table::{ColumnType, date_text};

/// What a column's value must be.
#[derive(Clone, Debug)]
pub(super) struct Condition<'a> {
    predicate: &'a Predicate,
    values: Values<'a>,
    or_missing: bool,
}

#[derive(Clone, Debug)]
enum Values<'a> {
    /// Ascending and apart; each includes its start and not its end.
    Ranges(Vec<(f64, f64)>),
    Only(Vec<&'a str>),
    Except(Vec<&'a str>),
}

impl<'a> Condition<'a> {
    pub fn new(report: &'a Report, id: PredicateId, taken: impl Fn(Branch) -> bool) -> Self {
        let predicate = &report.predicates[id.index()];
        let takes_others = taken(predicate.otherwise);
        let meets_missing = report.meet_missing.contains(&id);
        let values = match &predicate.test {
            Test::Cuts(cuts) => Values::Ranges(ranges(cuts, &taken).collect()),
            Test::Groups(groups) => {
                let listed = |side: bool| -> Vec<&str> {
                    let groups = groups.iter().zip(0..).filter(|&(_, branch)| taken(branch) == side);
                    groups.flat_map(|(group, _)| group).map(String::as_str).collect()
                };
                let (inside, outside) = (listed(true), listed(false));
                // Where every sample's category is listed, either list says the same of the samples.
                let all_listed = !report.meet_unlisted.contains(&id);
                let by_exception = match (takes_others, all_listed) {
                    (true, true) if inside.is_empty() => !meets_missing,
                    (true, true) => outside.len() < inside.len(),
                    (false, true) => outside.is_empty() && meets_missing,
                    (_, false) => takes_others,
                };
                if by_exception { Values::Except(outside) } else { Values::Only(inside) }
            }
        };
        Self { predicate, values, or_missing: takes_others && meets_missing }
    }

    /// Both conditions as one, if they speak of the same values.
    pub fn and(&self, other: &Self) -> Option<Self> {
        if self.predicate.column != other.predicate.column {
            return None;
        }
        let keep = |values: &[&'a str], others: &[&str], shared: bool| {
            values.iter().copied().filter(|value| others.contains(value) == shared).collect()
        };
        let values = match (&self.values, &other.values) {
            (Values::Ranges(a), Values::Ranges(b)) => {
                let overlaps = a.iter().cartesian_product(b).map(|(a, b)| (a.0.max(b.0), a.1.min(b.1)));
                Values::Ranges(overlaps.filter(|(start, end)| start < end).collect())
            }
            (Values::Only(a), Values::Only(b)) => Values::Only(keep(a, b, true)),
            (Values::Only(a), Values::Except(b)) | (Values::Except(b), Values::Only(a)) => {
                Values::Only(keep(a, b, false))
            }
            (Values::Except(a), Values::Except(b)) => {
                Values::Except(a.iter().chain(b).copied().unique().collect())
            }
            _ => return None,
        };
        let both =
            Self { predicate: self.predicate, values, or_missing: self.or_missing && other.or_missing };
        // Only an input unlike all samples can meet two that exclude each other; they stay apart.
        (both.or_missing || !both.has_no_value()).then_some(both)
    }

    /// Whether it reads as "this or that", and so needs brackets among others.
    pub fn has_alternatives(&self) -> bool {
        (self.or_missing && !self.has_no_value())
            || matches!(&self.values, Values::Ranges(ranges) if ranges.len() > 1)
    }

    /// Whether it is a plain statement that "yes" and "no" can answer without a double negative.
    pub fn is_plain(&self) -> bool {
        !self.has_alternatives() && !matches!(self.values, Values::Except(_)) && !self.has_every_value()
    }

    pub fn takes_missing(&self) -> bool {
        self.or_missing
    }

    fn has_no_value(&self) -> bool {
        matches!(&self.values, Values::Ranges(ranges) if ranges.is_empty())
            || matches!(&self.values, Values::Only(values) if values.is_empty())
    }

    fn has_every_value(&self) -> bool {
        matches!(&self.values, Values::Ranges(ranges) if ranges[..] == [(f64::NEG_INFINITY, f64::INFINITY)])
            || matches!(&self.values, Values::Except(values) if values.is_empty())
    }

    fn range(&self, (start, end): (f64, f64)) -> String {
        let column = &self.predicate.column;
        let cut =
            |cut| if self.predicate.kind == Some(ColumnType::Date) { date_text(cut) } else { number(cut) };
        match (start.is_finite(), end.is_finite()) {
            (true, true) => format!("{} ≤ {column} < {}", cut(start), cut(end)),
            (true, false) => format!("{column} ≥ {}", cut(start)),
            (false, _) => format!("{column} < {}", cut(end)),
        }
    }
}

impl fmt::Display for Condition<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let column = &self.predicate.column;
        if self.has_no_value() {
            return write!(out, "{column} is missing");
        }
        if self.has_every_value() {
            return write!(out, "{column} is {}", if self.or_missing { "anything" } else { "not missing" });
        }
        match &self.values {
            Values::Ranges(ranges) => {
                write!(out, "{}", ranges.iter().map(|&range| self.range(range)).format(" or "))
            }
            Values::Only(values) => write!(out, "{column} is {}", listing(values, "or")),
            Values::Except(values) => match values.len() {
                1 => write!(out, "{column} is not {}", category(values[0])),
                2 => write!(out, "{column} is neither {}", listing(values, "nor")),
                _ => write!(out, "{column} is none of {}", listing(values, "and")),
            },
        }?;
        if self.or_missing { out.write_str(" or is missing") } else { Ok(()) }
    }
}

/// "a, b or c".
fn listing(values: &[&str], last_link: &str) -> String {
    match values {
        [] => String::new(),
        [only] => category(only).into_owned(),
        [others @ .., last] => {
            format!(
                "{} {last_link} {}",
                others.iter().map(|value| category(value)).format(", "),
                category(last)
            )
        }
    }
}

/// A category, in quotes if it could be taken for part of the sentence.
fn category(value: &str) -> Cow<'_, str> {
    let is_grammar =
        |word| matches!(word, "" | "or" | "and" | "nor" | "not" | "none" | "missing" | "anything");
    if value.contains(',') || value.split(' ').any(is_grammar) {
        format!("“{value}”").into()
    } else {
        value.into()
    }
}
