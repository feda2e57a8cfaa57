//! From a file to a table: which columns to take, their types, and the label.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::delimited::Delimited;
use super::labels::{discrete_labels, refuse_continuous};
use super::names::no_column;
use super::parquet::Parquet;
use super::source::Source;
use super::summary::count;
use super::typing::{Misfit, Untyped};
use super::{
    Column, ColumnType, Decimal, Dialect, Reading, Samples, Summary, Table, Texts, Values, Written, quoted,
};
use crate::{Error, Result};

/// Reads a table of inputs. The path `-` is standard input.
pub fn read(path: &Path, reading: &Reading) -> Result<(Table, Summary)> {
    load(&Source::open(path)?, LabelColumn::None, reading).map(|(samples, summary)| (samples.inputs, summary))
}

/// Like [`read`], from the bytes of a file that messages call `name`.
pub fn parse(name: &str, bytes: Vec<u8>, reading: &Reading) -> Result<(Table, Summary)> {
    let source = Source::in_memory(name, bytes);
    load(&source, LabelColumn::None, reading).map(|(samples, summary)| (samples.inputs, summary))
}

/// Reads labelled samples. The label is the last column unless it is named.
pub fn read_samples(path: &Path, label: Option<&str>, reading: &Reading) -> Result<(Samples, Summary)> {
    load(&Source::open(path)?, label.map_or(LabelColumn::Last, LabelColumn::Named), reading)
}

#[derive(Clone, Copy)]
enum LabelColumn<'a> {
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

enum Reader<'a> {
    Delimited(Box<Delimited<'a>>),
    Parquet(Parquet<'a>),
}

/// An open file and the user's wishes.
struct Loader<'a> {
    source: &'a Source,
    reading: &'a Reading,
    reader: Reader<'a>,
    /// The name of each column; an index column has none.
    names: Vec<String>,
}

/// The columns to read, each with the type that it must have, and those that get no predicate.
#[derive(Default)]
struct Choice {
    inputs: Vec<(Plan, Option<ColumnType>)>,
    unused: Vec<(String, &'static str)>,
}

fn load(source: &Source, label: LabelColumn, reading: &Reading) -> Result<(Samples, Summary)> {
    let mut loader = Loader::open(source, reading)?;
    let label = loader.find_label(label)?;
    let Choice { inputs, unused } = loader.choose(label);
    let label_plan = label.map(|position| Plan { position, take: Take::Text, keep_written: false });
    let plans: Vec<Plan> = inputs.iter().map(|input| input.0).chain(label_plan).collect();
    let (rows, mut raw) = match &mut loader.reader {
        Reader::Delimited(reader) => reader.read(&plans)?,
        Reader::Parquet(reader) => reader.read(&plans)?,
    };
    if rows == 0 && (label.is_some() || reading.keep_written) {
        return Err(source.error("there is a header but no row"));
    }
    let answers = label.and_then(|position| Some((position, raw.pop()?)));
    let typed = inputs.iter().zip(raw).map(|(&(plan, kind), raw)| loader.input(plan.position, raw, kind));
    let inputs = Table { columns: typed.collect::<Result<_>>()?, rows };

    let mut summary = Summary::new(&source.name, &inputs, unused);
    let labels = answers.map(|(position, raw)| loader.labels(position, raw, &mut summary)).transpose()?;
    loader.describe_format(&mut summary);
    Ok((Samples { inputs, labels: labels.unwrap_or_default() }, summary))
}

impl<'a> Loader<'a> {
    fn open(source: &'a Source, reading: &'a Reading) -> Result<Self> {
        let (mut names, reader) = if source.is_parquet() {
            let reader = Parquet::open(source, &reading.dialect)?;
            (reader.names(), Reader::Parquet(reader))
        } else {
            let reader = Delimited::open(source, &reading.dialect)?;
            (reader.header.names.clone(), Reader::Delimited(Box::new(reader)))
        };
        // pandas gives these names to an index that had none.
        let is_index = |name: &str| name.starts_with("Unnamed: 0") || name.starts_with("__index_level_");
        names.iter_mut().filter(|name| is_index(name)).for_each(String::clear);
        let first_named = names.iter().position(|name| !name.is_empty()).unwrap_or(0);
        let mut seen = FxHashMap::default();
        for (position, name) in names.iter_mut().enumerate().skip(first_named) {
            if name.is_empty() && matches!(reader, Reader::Delimited(_)) {
                *name = format!("column {}", position + 1);
            }
            if let Some(first) = seen.insert(name.clone(), position).filter(|_| !name.is_empty()) {
                let (first, second, name) = (first + 1, position + 1, quoted(name));
                return Err(source.error(format!("columns {first} and {second} are both {name}; rename one")));
            }
        }
        let loader = Self { source, reading, reader, names };
        let required = reading.only.iter().flatten().chain(&reading.ignore).chain(reading.types.keys());
        match required.into_iter().find(|name| !seen.contains_key(*name)) {
            Some(absent) => Err(loader.absent(absent)),
            None => Ok(loader),
        }
    }

    fn absent(&self, name: &str) -> Error {
        self.source.error(no_column(name, self.names.iter().map(String::as_str).filter(|n| !n.is_empty())))
    }

    fn find_label(&self, label: LabelColumn) -> Result<Option<usize>> {
        let position = match label {
            LabelColumn::None => return Ok(None),
            LabelColumn::Named(label) => {
                self.names.iter().position(|name| name == label).ok_or_else(|| self.absent(label))?
            }
            LabelColumn::Last => {
                let last = self.names.iter().rposition(|n| !n.is_empty() && !self.reading.ignore.contains(n));
                last.ok_or_else(|| self.source.error("no column is left to be the label"))?
            }
        };
        if self.reading.only.as_ref().is_some_and(|only| only.contains(&self.names[position])) {
            let name = quoted(&self.names[position]);
            return Err(self.source.error(format!("{name} is the label, so no predicate may test it")));
        }
        if self.names.len() == 1 && self.reading.only.is_none() {
            return Err(self.source.error("there is only one column; if there are more, set --delimiter"));
        }
        Ok(Some(position))
    }

    fn choose(&self, label: Option<usize>) -> Choice {
        let Reading { ignore, only, types, keep_written, without, .. } = self.reading;
        let ignore: FxHashSet<&String> = ignore.iter().collect();
        let only: Option<FxHashSet<&String>> = only.as_ref().map(|only| only.iter().collect());
        let mut choice = Choice::default();
        for (position, name) in self.names.iter().enumerate() {
            if Some(position) == label || Some(name) == without.as_ref() {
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
                let as_numbers =
                    kind.map_or(self.dialect().date_format.is_none(), |k| k == ColumnType::Number);
                let take = if as_numbers { Take::Numbers } else { Take::Text };
                choice.inputs.push((Plan { position, take, keep_written: *keep_written }, kind));
            }
        }
        choice
    }

    fn dialect(&self) -> &Dialect {
        match &self.reader {
            Reader::Delimited(reader) => &reader.dialect,
            Reader::Parquet(_) => &self.reading.dialect,
        }
    }

    fn input(&self, position: usize, raw: Raw, kind: Option<ColumnType>) -> Result<Column> {
        let (name, Raw { mut values, mut written }) = (&self.names[position], raw);
        if let Values::Categories(texts) = values {
            let untyped = Untyped { name, texts, dialect: self.dialect() };
            values = untyped.settle(kind).map_err(|misfit| self.error(position, misfit))?;
        }
        // A black box gets comma-separated text, so a decimal comma goes the way of the semicolon.
        if let (Values::Numbers(numbers), Some(Decimal::Comma)) = (&values, self.dialect().decimal) {
            let with_point = |(field, number): (&str, f64)| match field.replace(',', ".") {
                field if number.is_nan() || field.parse() == Ok(number) => field,
                _ => number.to_string(),
            };
            written = written.map(|fields| fields.iter().zip(numbers.iter()).map(with_point).collect());
        }
        Ok(Column { name: name.clone(), values, written })
    }

    fn labels(&self, position: usize, raw: Raw, summary: &mut Summary) -> Result<Texts> {
        let name = &self.names[position];
        let Values::Categories(answers) = raw.values else { unreachable!("the label is taken as text") };
        let is_declared = self.reading.types.get(name) == Some(&ColumnType::Category);
        let as_written =
            format!("; to take the labels as they are: --type {}", quoted(&format!("{name}=category")));
        let unfit = |text: &String| {
            text.is_empty() || !is_declared && (self.dialect().is_missing(text) || text == name)
        };
        if answers.names.iter().any(unfit) {
            let row = answers.first_row(|at| unfit(&answers.names[at])).unwrap_or(0);
            let cause = match answers.get(row).unwrap_or("") {
                "" => "the label is missing; fill it in or remove the row".into(),
                text if text == name => format!("the header is repeated; remove the row{as_written}"),
                text => format!("the label is missing ({}); remove the row{as_written}", quoted(text)),
            };
            return Err(self.error(position, Misfit { row, cause }));
        }
        let in_column = |cause| self.source.error(format!("column {}: {cause}", quoted(name)));
        if !is_declared {
            let hint = |cause| in_column(format!("{cause}, or choose another --label{as_written}"));
            refuse_continuous(&answers).map_err(hint)?;
        }
        let (labels, notes) = discrete_labels(answers).map_err(in_column)?;
        summary.add(format!("label {} with {}", quoted(name), count(labels.names.len(), "value")));
        summary.notes.extend(notes);
        summary.label = Some(name.clone());
        Ok(labels)
    }

    fn describe_format(&self, summary: &mut Summary) {
        let Reader::Delimited(reader) = &self.reader else { return };
        if reader.header.delimiter != b',' {
            summary.add(format!("delimiter {:?}", char::from(reader.header.delimiter)));
        }
        if reader.dialect.decimal == Some(Decimal::Comma) {
            summary.add("decimal commas");
        }
        summary.add_count(reader.header.titles, "title row", " skipped");
        summary.add_count(reader.blank_rows, "blank row", " skipped");
    }

    fn error(&self, position: usize, Misfit { row, cause }: Misfit) -> Error {
        let line = if let Reader::Delimited(reader) = &self.reader { reader.line_of(row) } else { None };
        let place = line.map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"));
        Error::Input(format!(
            "{}, {place}, column {}: {cause}",
            self.source.name,
            quoted(&self.names[position])
        ))
    }
}
