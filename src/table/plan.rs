//! Which columns of a file to read, and as what.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::no_column;
use super::{ColumnType, Reading, Values, Written, composed, quoted};

#[derive(Clone, Copy)]
pub(super) enum LabelColumn<'a> {
    None,
    Last,
    Named(&'a str),
}

/// What a reader is to make of one column.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub position: usize,
    pub take: Take,
    pub keep_written: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Take {
    /// Numbers if every field plainly is one, and else text.
    Numbers,
    Text,
}

/// A column from a reader. Text comes as categories, with its type and missing values yet to be found.
pub(super) struct Raw {
    pub values: Values,
    pub written: Option<Written>,
}

/// The inputs to read, each with the type that it must have.
#[derive(Default)]
pub(super) struct Choice {
    pub inputs: Vec<(Plan, Option<ColumnType>)>,
    /// The columns that get no predicate, each with the reason if it is worth telling.
    pub unused: Vec<(String, &'static str)>,
}

/// The names of a file's columns, checked against what the user says of them. An index column has none.
pub(super) struct Names<'a> {
    names: Vec<String>,
    reading: &'a Reading,
}

impl<'a> Names<'a> {
    pub fn new(mut names: Vec<String>, reading: &'a Reading) -> Result<Self, String> {
        let first_named = names.iter().position(|name| !name.is_empty()).unwrap_or(0);
        let mut positions = FxHashMap::default();
        for (position, name) in names.iter_mut().enumerate().skip(first_named) {
            // pandas gives these names to an index that had none.
            if name.starts_with("Unnamed: 0") || name.starts_with("__index_level_") {
                name.clear();
                continue;
            }
            if name.is_empty() {
                *name = format!("column {}", position + 1);
            }
            if let Some(first) = positions.insert(name.clone(), position) {
                return Err(format!(
                    "columns {} and {} are both {}; rename one",
                    first + 1,
                    position + 1,
                    quoted(name)
                ));
            }
        }
        let mut names = Self { names, reading };
        let required: Vec<_> = reading
            .only
            .iter()
            .flatten()
            .chain(&reading.ignore)
            .chain(&reading.aside)
            .chain(reading.types.keys())
            .collect();
        for &name in required.iter().filter(|name| !positions.contains_key(**name)).unique() {
            // A black box must get the header as it is, so only other readers let the letter case differ.
            let is_free =
                |&position: &usize| !reading.keep_written && !required.contains(&&names.names[position]);
            let position = names.find_in_any_case(name).filter(is_free).ok_or_else(|| names.absent(name))?;
            names.names[position].clone_from(name);
        }
        Ok(names)
    }

    pub fn get(&self, position: usize) -> &str {
        &self.names[position]
    }

    fn find_in_any_case(&self, name: &str) -> Option<usize> {
        let name = composed(name).to_lowercase();
        self.names
            .iter()
            .positions(|known| !known.is_empty() && composed(known).to_lowercase() == name)
            .exactly_one()
            .ok()
    }

    fn absent(&self, name: &str) -> String {
        no_column(name, self.names.iter().map(String::as_str).filter(|name| !name.is_empty()))
    }

    pub fn find_label(&self, label: LabelColumn) -> Result<Option<usize>, String> {
        let Reading { ignore, only, aside, .. } = self.reading;
        let position = match label {
            LabelColumn::None => return Ok(None),
            LabelColumn::Named(label) => {
                let exact = self.names.iter().position(|name| name == label && !name.is_empty());
                exact.or_else(|| self.find_in_any_case(label)).ok_or_else(|| self.absent(label))?
            }
            LabelColumn::Last => {
                let last = self
                    .names
                    .iter()
                    .rposition(|name| !name.is_empty() && !ignore.contains(name) && !aside.contains(name));
                last.ok_or("no column is left to be the label")?
            }
        };
        if only.as_ref().is_some_and(|only| only.contains(&self.names[position])) {
            return Err(format!("{} is the label, so no predicate may test it", quoted(self.get(position))));
        }
        if self.names.len() == 1 && only.is_none() {
            return Err(
                "there is only one column; if there are more, set --delimiter or --header-line".into()
            );
        }
        Ok(Some(position))
    }

    /// With `doubts_numbers`, even a column of plain numbers is taken as text, for a closer look.
    pub fn choose(&self, label: Option<usize>, doubts_numbers: bool) -> Choice {
        let Reading { dialect, ignore, only, types, keep_written, without, .. } = self.reading;
        let ignore: FxHashSet<&String> = ignore.iter().collect();
        let only: Option<FxHashSet<&String>> = only.as_ref().map(|only| only.iter().collect());
        let pool_label = without.as_ref().and_then(|label| {
            self.names.iter().position(|name| name == label).or_else(|| self.find_in_any_case(label))
        });
        let mut choice = Choice::default();
        for (position, name) in self.names.iter().enumerate() {
            if [label, pool_label].contains(&Some(position)) {
                continue;
            }
            let unused = match &only {
                _ if name.is_empty() => Some("an unnamed index column"),
                Some(only) => (!only.contains(name)).then_some(""),
                None => ignore.contains(name).then_some("ignored"),
            };
            choice.unused.extend(unused.map(|reason| (name.clone(), reason)));
            if unused.is_none() || (*keep_written && !name.is_empty()) {
                let kind = types.get(name).copied().or(unused.map(|_| ColumnType::Category));
                // With a format such as %Y%m%d, a date may look like a number.
                let as_numbers =
                    kind.map_or(dialect.date_format.is_none(), |kind| kind == ColumnType::Number);
                let take = if as_numbers && !doubts_numbers { Take::Numbers } else { Take::Text };
                choice.inputs.push((Plan { position, take, keep_written: *keep_written }, kind));
            }
        }
        choice
    }
}
