//! Reads the flat columns of a Parquet file, so that they mean what the same table would as CSV.

mod indices;
mod value;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use paretree_model::Budget;
use parquet::basic::{ConvertedType, Type};
use parquet::column::reader::{ColumnReaderImpl, get_typed_column_reader};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
    Int96Type,
};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use rayon::prelude::*;

use self::value::{Value, decimal, integer};
use super::dictionary::Dictionary;
use super::memory::as_printed;
use super::plan::{Plan, Raw, Take};
use super::source::{Content, Source};
use super::{Dialect, Interner, Texts, Values, Written, quoted};
use crate::{Error, Result, limits};

const WRONG_LENGTH: &str = "its length is not that of the table";
const UNREADABLE: &str = "a value is no number, date or short text; --ignore it";

/// A Parquet file whose footer has been read.
pub(super) struct Parquet<'a> {
    source: &'a Source,
    dialect: &'a Dialect,
    file: Box<dyn FileReader>,
}

impl<'a> Parquet<'a> {
    pub fn open(source: &'a Source, dialect: &'a Dialect) -> Result<Self> {
        let file =
            guarded(|| open(source)).map_err(|cause| source.error(format!("not valid Parquet: {cause}")))?;
        let parquet = Self { source, dialect, file };
        if parquet.names().len() > limits::COLUMNS || parquet.rows() > limits::ROWS {
            let (rows, columns) = (limits::ROWS, limits::COLUMNS);
            return Err(source.error(format!("over the limit of {rows} rows and {columns} columns")));
        }
        Ok(parquet)
    }

    pub fn names(&self) -> Vec<String> {
        let columns = self.file.metadata().file_metadata().schema_descr().columns();
        columns.iter().map(|column| column.path().string()).collect()
    }

    fn rows(&self) -> usize {
        usize::try_from(self.file.metadata().file_metadata().num_rows()).unwrap_or(usize::MAX)
    }

    /// The number of rows, and a column for each plan.
    pub fn read(&self, plans: &[Plan], budget: &Budget) -> Result<(usize, Vec<Raw>)> {
        // Readers of one handle would share its position, so each share of the columns opens the file.
        let share = |plans: &[Plan]| -> Result<Vec<Raw>> {
            let own = Self::open(self.source, self.dialect)?;
            let column = |plan| {
                limits::stop_if_interrupted(budget, self.rows() * plans.len())?;
                guarded(|| own.column(plan)).map_err(|cause| own.error(plan, &cause))
            };
            plans.iter().map(column).collect()
        };
        let size = plans.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let shares: Vec<Result<Vec<Raw>>> = plans.par_chunks(size).map(share).collect();
        Ok((self.rows(), shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()))
    }

    fn error(&self, plan: &Plan, cause: &str) -> Error {
        self.source.error(format!("column {}: {cause}", quoted(&self.names()[plan.position])))
    }

    fn column(&self, plan: &Plan) -> ParquetResult<Raw> {
        let at = plan.position;
        let as_numbers =
            plan.take == Take::Numbers && self.dialect.missing.is_empty() && self.has_numbers(at);
        let texts = (!as_numbers || plan.keep_written).then(|| self.texts(at)).transpose()?;
        let fields =
            |texts: &Texts| -> Written { (0..texts.codes.len()).filter_map(|row| texts.get(row)).collect() };
        let written = texts.as_ref().filter(|_| plan.keep_written).map(fields);
        let values = match texts {
            Some(texts) if !as_numbers => Values::Categories(texts),
            _ => Values::Numbers(self.numbers(at)?.into()),
        };
        if values.len() != self.rows() {
            return Err(unfit(WRONG_LENGTH));
        }
        Ok(Raw { values, written })
    }

    /// Whether it has floats or integers. A decimal fraction is rounded rightly only by way of its text.
    fn has_numbers(&self, at: usize) -> bool {
        let column = &*self.descriptor(at);
        match column.physical_type() {
            Type::INT32 | Type::INT64 => matches!(integer(column, 0, 0), Value::Scaled(_, 0)),
            other => matches!(other, Type::FLOAT | Type::DOUBLE),
        }
    }

    fn numbers(&self, at: usize) -> ParquetResult<Vec<f64>> {
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(self.rows()).map_err(|_| unfit("it does not fit in memory"))?;
        self.each_value(at, &mut |value| {
            numbers.push(match value {
                Value::Float(number) => number,
                Value::Scaled(integer, _) => integer as f64,
                _ => f64::NAN,
            });
        })?;
        Ok(numbers)
    }

    /// Each distinct text is checked and trimmed once.
    fn texts(&self, at: usize) -> ParquetResult<Texts> {
        let (known, codes) = self.indexed_texts(at).map_or_else(|| self.spelled_texts(at), Ok)?;
        let names: Option<Vec<_>> =
            known.iter().map(|name| str::from_utf8(name).ok().map(str::trim)).collect();
        let mut texts = Interner::default();
        texts.append_coded(names.ok_or_else(|| unfit(UNREADABLE))?.into_iter(), &codes);
        Ok(texts.finish())
    }

    /// The distinct texts and each row's code, if all pages of the column use a dictionary of texts.
    fn indexed_texts(&self, at: usize) -> Option<(Dictionary, Vec<u32>)> {
        let column = self.descriptor(at);
        let is_text =
            column.physical_type() == Type::BYTE_ARRAY && column.converted_type() != ConvertedType::DECIMAL;
        (is_text && column.max_rep_level() == 0).then_some(())?;
        let (mut known, mut codes) = (Dictionary::default(), Vec::new());
        for group in 0..self.file.num_row_groups() {
            let pages = self.file.get_row_group(group).ok()?.get_column_page_reader(at).ok()?;
            let (texts, reader) = indices::open(column.clone(), pages)?;
            texts.iter().all(|text| text.len() <= limits::FIELD_BYTES).then_some(())?;
            // A text that no row uses is no category.
            let mut code_of = vec![None; texts.len()];
            let rows = each_row(reader, &column, self.rows().checked_sub(codes.len())?, |index| {
                codes.push(match index.map(|&index| index as usize) {
                    Some(index) => *code_of[index].get_or_insert_with(|| known.code(&texts[index])),
                    None => known.code(b""),
                });
                Some(())
            });
            rows.ok()?;
        }
        Some((known, codes))
    }

    fn spelled_texts(&self, at: usize) -> ParquetResult<(Dictionary, Vec<u32>)> {
        let (mut known, mut codes, mut spelling) = (Dictionary::default(), Vec::new(), String::new());
        self.each_value(at, &mut |value| {
            codes.push(known.code(match value {
                Value::Text(text) => text,
                other => other.spelled(&mut spelling),
            }));
        })?;
        Ok((known, codes))
    }

    fn descriptor(&self, at: usize) -> ColumnDescPtr {
        self.file.metadata().file_metadata().schema_descr().column(at)
    }

    fn each_value(&self, at: usize, visit: &mut impl FnMut(Value)) -> ParquetResult<()> {
        let column = &*self.descriptor(at);
        let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
        match column.physical_type() {
            _ if column.max_rep_level() > 0 => Err(unfit("lists cannot be read; --ignore it")),
            Type::BOOLEAN => self.scan::<BoolType>(at, visit, |&flag| {
                Some(Value::Text(if flag { b"true" } else { b"false" }))
            }),
            Type::INT32 => {
                self.scan::<Int32Type>(at, visit, |&n| Some(integer(column, n.into(), (n as u32).into())))
            }
            Type::INT64 => self.scan::<Int64Type>(at, visit, |&n| Some(integer(column, n, n as u64))),
            Type::INT96 => {
                self.scan::<Int96Type>(at, visit, |time| Some(Value::Moment(time.to_seconds(), true)))
            }
            Type::FLOAT => self.scan::<FloatType>(at, visit, |&float| Some(Value::Float(as_printed(float)))),
            Type::DOUBLE => self.scan::<DoubleType>(at, visit, |&float| Some(Value::Float(float))),
            Type::BYTE_ARRAY if is_decimal => {
                self.scan::<ByteArrayType>(at, visit, |n| decimal(column, n.data()))
            }
            Type::BYTE_ARRAY => self.scan::<ByteArrayType>(at, visit, |bytes| {
                Some(bytes.data()).filter(|text| text.len() <= limits::FIELD_BYTES).map(Value::Text)
            }),
            Type::FIXED_LEN_BYTE_ARRAY => self.scan::<FixedLenByteArrayType>(at, visit, |n| {
                is_decimal.then(|| decimal(column, n.data()))?
            }),
        }
    }

    fn scan<T: DataType>(
        &self,
        at: usize,
        visit: &mut impl FnMut(Value),
        meaning: impl for<'v> Fn(&'v T::T) -> Option<Value<'v>>,
    ) -> ParquetResult<()> {
        let (column, mut left) = (self.descriptor(at), self.rows());
        for group in 0..self.file.num_row_groups() {
            let reader = get_typed_column_reader::<T>(self.file.get_row_group(group)?.get_column_reader(at)?);
            left -= each_row(reader, &column, left, |value| {
                value.map_or(Some(Value::Null), &meaning).map(&mut *visit)
            })?;
        }
        Ok(())
    }
}

/// Visits the rows of a column chunk and counts them. It fails past the `most`, or if a visit does.
fn each_row<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    most: usize,
    mut visit: impl FnMut(Option<&T::T>) -> Option<()>,
) -> ParquetResult<usize> {
    const BATCH: usize = 2048;
    let (mut levels, mut values, mut total) = (Vec::new(), Vec::new(), 0);
    while let (rows @ 1.., ..) = reader.read_records(BATCH, Some(&mut levels), None, &mut values)? {
        total += rows;
        if total > most {
            return Err(unfit(WRONG_LENGTH));
        }
        let mut present = values.iter();
        let visited = if values.len() == rows {
            present.try_for_each(|value| visit(Some(value)))
        } else {
            let value = |&level: &i16| if level == column.max_def_level() { present.next() } else { None };
            levels.iter().map(value).try_for_each(&mut visit)
        };
        visited.ok_or_else(|| unfit(UNREADABLE))?;
        levels.clear();
        values.clear();
    }
    Ok(total)
}

fn open(source: &Source) -> ParquetResult<Box<dyn FileReader>> {
    Ok(match &source.content {
        Content::File(path) => Box::new(SerializedFileReader::new(File::open(path)?)?),
        Content::Memory(bytes) => Box::new(SerializedFileReader::new(bytes.clone())?),
    })
}

fn unfit(cause: &str) -> ParquetError {
    ParquetError::General(cause.to_owned())
}

/// The decoder panics on some damaged files, which are bad input like any other.
fn guarded<T>(decode: impl FnOnce() -> ParquetResult<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(ParquetError::General(cause))) => Err(cause),
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err("the file is damaged".into()),
    }
}
