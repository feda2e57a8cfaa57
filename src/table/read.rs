//! From a file to a table: which columns to take, their types, and the label.

use std::path::Path;

use paretree_model::Budget;
use rayon::prelude::*;

use super::delimited::Delimited;
use super::labels::{discrete_labels, no_number, refuse_continuous, spelled_plainly};
use super::names::some_of;
use super::parquet::Parquet;
use super::plan::{Choice, LabelColumn, Names, Plan, Raw, Take};
use super::source::Source;
use super::spelling::iso_date;
use super::summary::count;
use super::titles::{hidden_header, repeated_header};
use super::typing::{Misfit, Untyped};
use super::{Column, ColumnType, Decimal, Dialect, Reading, Samples, Summary, Table, Texts, Values, quoted};
use crate::{Error, Result, limits};

/// Reads a table of inputs. The path `-` is standard input.
pub fn read(path: &Path, reading: &Reading) -> Result<(Table, Summary)> {
    read_until(path, reading, &Budget::unlimited())
}

/// Like [`read`], but a large file is given up once the budget is interrupted.
pub fn read_until(path: &Path, reading: &Reading, budget: &Budget) -> Result<(Table, Summary)> {
    let (samples, summary) = load(&Source::open(path)?, LabelColumn::None, reading, budget)?;
    Ok((samples.inputs, summary))
}

/// Like [`read`], from the bytes of a file that messages call `name`.
pub fn parse(name: &str, bytes: Vec<u8>, reading: &Reading) -> Result<(Table, Summary)> {
    let source = Source::in_memory(name, bytes);
    let (samples, summary) = load(&source, LabelColumn::None, reading, &Budget::unlimited())?;
    Ok((samples.inputs, summary))
}

/// Reads labelled samples. The label is the last column unless it is named.
pub fn read_samples(path: &Path, label: Option<&str>, reading: &Reading) -> Result<(Samples, Summary)> {
    read_samples_until(path, label, reading, &Budget::unlimited())
}

/// Like [`read_samples`], but a large file is given up once the budget is interrupted.
pub fn read_samples_until(
    path: &Path,
    label: Option<&str>,
    reading: &Reading,
    budget: &Budget,
) -> Result<(Samples, Summary)> {
    load(&Source::open(path)?, label.map_or(LabelColumn::Last, LabelColumn::Named), reading, budget)
}

/// The lines on which some rows of a text file start, for a message. It reads the file again for each.
pub fn lines_of(path: &Path, reading: &Reading, rows: &[usize]) -> Option<Vec<u64>> {
    let source = (path != Path::new("-") && path.is_file()).then(|| Source::open(path))?.ok()?;
    let reader = (!source.is_parquet()).then(|| Delimited::open(&source, &reading.dialect))?.ok()?;
    rows.iter().map(|&row| Some(reader.line_of(row)? as u64)).collect()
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
    names: Names<'a>,
}

fn load(
    source: &Source,
    label: LabelColumn,
    reading: &Reading,
    budget: &Budget,
) -> Result<(Samples, Summary)> {
    let mut loader = Loader::open(source, reading)?;
    let is_named = matches!(label, LabelColumn::Named(_));
    let label = loader.names.find_label(label).map_err(|cause| source.error(cause))?;
    let Choice { inputs, unused } = loader.names.choose(label, loader.doubts_points());
    let label_plan = label.map(|position| Plan { position, take: Take::Text, keep_written: false });
    let plans: Vec<Plan> = inputs.iter().map(|input| input.0).chain(label_plan).collect();
    let (rows, mut raw) = match &mut loader.reader {
        Reader::Delimited(reader) => reader.read(&plans, budget)?,
        Reader::Parquet(reader) => reader.read(&plans, budget)?,
    };
    if rows == 0 && (label.is_some() || reading.keep_written) {
        return Err(source.error("there is a header but no row"));
    }
    let header_check = if is_named { Ok(()) } else { loader.refuse_hidden_header(&raw) };
    let timed =
        inputs.iter().zip(&raw).find(|(_, raw)| has_times(&raw.values)).map(|(input, _)| input.0.position);
    let answers = label.and_then(|position| Some((position, raw.pop()?)));
    let values = rows * raw.len();
    let typed = |(&(plan, kind), raw): (&(Plan, _), Raw)| {
        limits::stop_if_interrupted(budget, values)?;
        Ok(loader.input(plan.position, raw, kind))
    };
    let share = if values < 100_000 { usize::MAX } else { 1 };
    let typed: Vec<_> = inputs.par_iter().zip(raw).with_min_len(share).map(typed).collect::<Result<_>>()?;
    let placed = |(column, input): (Result<Column, Misfit>, &(Plan, _))| {
        column.map_err(|misfit| loader.error(input.0.position, misfit))
    };
    let inputs = Table { columns: typed.into_iter().zip(&inputs).map(placed).collect::<Result<_>>()?, rows };

    // A stray word among numbers says more, so it comes first.
    header_check?;

    let mut summary = Summary::new(&source.name, &inputs, unused);
    if let Some(name) = timed.map(|position| loader.names.get(position))
        && inputs.column(name)?.values.kind() == ColumnType::Date
    {
        summary.notes.push(format!("{} is read as dates: no predicate tests its time of day", quoted(name)));
    }
    let labels =
        answers.map(|(position, raw)| loader.labels(position, raw, &inputs, &mut summary)).transpose()?;
    loader.describe_format(&mut summary);
    Ok((Samples { inputs, labels: labels.unwrap_or_default() }, summary))
}

fn has_times(values: &Values) -> bool {
    let Values::Categories(texts) = values else { return false };
    texts
        .names
        .iter()
        .take(10)
        .any(|text| text.contains(':') && !text.contains("00:00:00") && iso_date(text).is_some())
}

impl<'a> Loader<'a> {
    fn open(source: &'a Source, reading: &'a Reading) -> Result<Self> {
        let (names, reader) = if source.is_parquet() {
            let reader = Parquet::open(source, &reading.dialect)?;
            (reader.names(), Reader::Parquet(reader))
        } else {
            let reader = Delimited::open(source, &reading.dialect)?;
            (reader.header.names.clone(), Reader::Delimited(Box::new(reader)))
        };
        let names = Names::new(names, reading).map_err(|cause| source.error(cause))?;
        Ok(Self { source, reading, reader, names })
    }

    fn doubts_points(&self) -> bool {
        matches!(&self.reader, Reader::Delimited(reader) if reader.header.doubts_points)
    }

    fn dialect(&self) -> &Dialect {
        match &self.reader {
            Reader::Delimited(reader) => &reader.dialect,
            Reader::Parquet(_) => &self.reading.dialect,
        }
    }

    /// A column that the user has named shows that the header is the right row.
    fn refuse_hidden_header(&self, columns: &[Raw]) -> Result<()> {
        let Reading { dialect, types, ignore, only, aside, .. } = self.reading;
        let Reader::Delimited(reader) = &self.reader else { return Ok(()) };
        let is_settled =
            dialect.header_line.is_some() || only.is_some() || types.len() + ignore.len() + aside.len() > 0;
        let row = (!is_settled).then(|| hidden_header(columns, reader.header.is_like_title)).flatten();
        let Some((line, top)) = row.and_then(|row| reader.line_of(row).zip(reader.header_line())) else {
            return Ok(());
        };
        Err(self.source.error(format!(
            "line {line} has words that no other row has, so it may be the header, with a title above it; give \
             --header-line {line} if it is, or --header-line {top} if it is a row"
        )))
    }

    fn input(&self, position: usize, raw: Raw, kind: Option<ColumnType>) -> Result<Column, Misfit> {
        let (name, Raw { mut values, mut written }) = (self.names.get(position), raw);
        if let Values::Categories(texts) = values {
            let untyped =
                Untyped { name, texts, dialect: self.dialect(), doubts_points: self.doubts_points() };
            values = untyped.settle(kind)?;
        }
        // A black box gets comma-separated text, so a decimal comma goes the way of the semicolon.
        if let (Values::Numbers(numbers), Some(Decimal::Comma)) = (&values, self.dialect().decimal) {
            let with_point = |(field, number): (&str, f64)| match field.replace(',', ".") {
                field if number.is_nan() || field.parse() == Ok(number) => field,
                _ => number.to_string(),
            };
            written = written.map(|fields| fields.iter().zip(numbers.iter()).map(with_point).collect());
        }
        Ok(Column { name: name.to_owned(), values, written })
    }

    fn labels(&self, position: usize, raw: Raw, inputs: &Table, summary: &mut Summary) -> Result<Texts> {
        let name = self.names.get(position);
        let Values::Categories(answers) = raw.values else { unreachable!("the label is taken as text") };
        let is_declared = self.reading.types.get(name) == Some(&ColumnType::Category);
        let as_written =
            format!("; to take the labels as they are: --type {}", quoted(&format!("{name}=category")));
        let unfit = |text: &String| text.is_empty() || !is_declared && self.dialect().is_missing(text);
        if answers.names.iter().any(unfit) {
            let row = answers.first_row(|at| unfit(&answers.names[at])).unwrap_or(0);
            let cause = match answers.get(row).unwrap_or("") {
                "" => "the label is missing; fill it in or remove the row".into(),
                text => format!("the label is missing ({}); remove the row{as_written}", quoted(text)),
            };
            return Err(self.error(position, Misfit { row, cause }));
        }
        if let Some(row) = repeated_header(inputs, &answers, name).filter(|_| !is_declared) {
            let cause = format!("the header is repeated; remove the row{as_written}");
            return Err(self.error(position, Misfit { row, cause }));
        }
        if self.reading.numeric_label {
            summary.add(format!("label {} (numbers)", quoted(name)));
            summary.label = Some(name.to_owned());
            return spelled_plainly(answers.clone(), self.dialect().decimal).map_err(|at| {
                let row = answers.first_row(|other| other == at).unwrap_or(0);
                self.error(position, Misfit { row, cause: no_number(&answers.names[at]) })
            });
        }
        let in_column = |cause| self.source.error(format!("column {}: {cause}", quoted(name)));
        if !is_declared {
            let hint = |cause| in_column(format!("{cause}, or choose another --label{as_written}"));
            refuse_continuous(&answers).map_err(hint)?;
        }
        let (labels, notes) = discrete_labels(answers).map_err(in_column)?;
        let values = match labels.names.len() {
            ..=4 => some_of(labels.names.iter().map(String::as_str)),
            many => format!("{many} values"),
        };
        summary.add(format!("label {} ({values})", quoted(name)));
        summary.notes.extend(notes);
        summary.label = Some(name.to_owned());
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
        if reader.blank_rows > 0 && summary.label.is_none() && !self.reading.keep_written {
            summary.notes.push(format!("skipped {} with only delimiters", count(reader.blank_rows, "row")));
        }
    }

    fn error(&self, position: usize, Misfit { row, cause }: Misfit) -> Error {
        let line = if let Reader::Delimited(reader) = &self.reader { reader.line_of(row) } else { None };
        let place = line.map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"));
        Error::Input(format!(
            "{}, {place}, column {}: {cause}",
            self.source.name,
            quoted(self.names.get(position))
        ))
    }
}
