//! Reads the flat columns of a Parquet file, so that they mean what the same table would as CSV.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
    Int96Type,
};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;

use super::memory::as_printed;
use super::plan::{Plan, Raw, Take};
use super::source::{Content, Source};
use super::{Dialect, Interner, Values, Written, date_text, quoted};
use crate::{Error, Result, limits};

const SECONDS_A_DAY: i64 = 86_400;

/// A Parquet file whose footer has been read.
pub(super) struct Parquet<'a> {
    source: &'a Source,
    dialect: &'a Dialect,
    file: Box<dyn FileReader>,
}

/// One value of a column.
enum Value<'a> {
    Null,
    Float(f64),
    /// An integer divided by a power of ten.
    Scaled(i128, i32),
    /// Seconds since 1970, and whether the time of day belongs to the value.
    Moment(i64, bool),
    Text(&'a str),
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
    pub fn read(&self, plans: &[Plan]) -> Result<(usize, Vec<Raw>)> {
        // Readers of one handle would share its position, so each share of the columns opens the file.
        let share = |plans: &[Plan]| -> Result<Vec<Raw>> {
            let own = Self::open(self.source, self.dialect)?;
            plans
                .iter()
                .map(|plan| guarded(|| own.column(plan)).map_err(|cause| own.error(plan, &cause)))
                .collect()
        };
        let size = plans.len().div_ceil(rayon::current_num_threads()).max(1);
        let shares: Vec<Result<Vec<Raw>>> = plans.par_chunks(size).map(share).collect();
        Ok((self.rows(), shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()))
    }

    fn error(&self, plan: &Plan, cause: &str) -> Error {
        self.source.error(format!("column {}: {cause}", quoted(&self.names()[plan.position])))
    }

    fn column(&self, plan: &Plan) -> ParquetResult<Raw> {
        let (mut numbers, mut texts, mut written) = (Vec::new(), Interner::default(), Written::default());
        let mut as_numbers = plan.take == Take::Numbers && self.dialect.missing.is_empty();
        if as_numbers {
            self.each_value(plan.position, &mut |value| match value {
                Value::Null => numbers.push(f64::NAN),
                Value::Float(number) => numbers.push(number),
                Value::Scaled(integer, 0) => numbers.push(integer as f64),
                _ => as_numbers = false,
            })?;
        }
        if !as_numbers || plan.keep_written {
            self.each_value(plan.position, &mut |value| {
                let text = value.text();
                if !as_numbers {
                    texts.push(&text);
                }
                if plan.keep_written {
                    written.push(&text);
                }
            })?;
        }
        let values =
            if as_numbers { Values::Numbers(numbers.into()) } else { Values::Categories(texts.finish()) };
        if values.len() != self.rows() {
            return Err(unfit("its length is not that of the table"));
        }
        Ok(Raw { values, written: plan.keep_written.then_some(written) })
    }

    fn each_value(&self, at: usize, visit: &mut dyn FnMut(Value)) -> ParquetResult<()> {
        let column = &*self.file.metadata().file_metadata().schema_descr().column(at);
        let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
        match column.physical_type() {
            _ if column.max_rep_level() > 0 => Err(unfit("lists cannot be read; --ignore it")),
            Type::BOOLEAN => self
                .scan::<BoolType>(at, visit, |&flag| Some(Value::Text(if flag { "true" } else { "false" }))),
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
                bytes.as_utf8().ok().filter(|text| text.len() <= limits::FIELD_BYTES).map(Value::Text)
            }),
            Type::FIXED_LEN_BYTE_ARRAY => self.scan::<FixedLenByteArrayType>(at, visit, |n| {
                is_decimal.then(|| decimal(column, n.data()))?
            }),
        }
    }

    fn scan<T: DataType>(
        &self,
        at: usize,
        visit: &mut dyn FnMut(Value),
        meaning: impl for<'v> Fn(&'v T::T) -> Option<Value<'v>>,
    ) -> ParquetResult<()> {
        const BATCH: usize = 8192;
        let defined = self.file.metadata().file_metadata().schema_descr().column(at).max_def_level();
        let (mut levels, mut values, mut total) = (Vec::new(), Vec::new(), 0);
        for group in 0..self.file.num_row_groups() {
            let mut reader =
                get_typed_column_reader::<T>(self.file.get_row_group(group)?.get_column_reader(at)?);
            while total <= self.rows() {
                let (rows, ..) = reader.read_records(BATCH, Some(&mut levels), None, &mut values)?;
                if rows == 0 {
                    break;
                }
                total += rows;
                levels.resize(rows, defined);
                let mut present = values.iter();
                for level in levels.drain(..) {
                    let value =
                        if level == defined { present.next().and_then(&meaning) } else { Some(Value::Null) };
                    visit(
                        value
                            .ok_or_else(|| unfit("a value is no number, date or short text; --ignore it"))?,
                    );
                }
                values.clear();
            }
        }
        Ok(())
    }
}

impl Value<'_> {
    fn text(&self) -> std::borrow::Cow<'_, str> {
        match *self {
            Self::Null => "".into(),
            Self::Text(text) => text.trim().into(),
            Self::Float(number) => number.to_string().into(),
            Self::Scaled(integer, 0) => integer.to_string().into(),
            Self::Scaled(integer, scale) => {
                let text = format!("{integer}e{}", -i64::from(scale));
                text.parse::<f64>().map_or(text, |number| number.to_string()).into()
            }
            Self::Moment(seconds, timed) => {
                let date = date_text(seconds.div_euclid(SECONDS_A_DAY) as f64);
                let time = seconds.rem_euclid(SECONDS_A_DAY);
                let (hour, minute, second) = (time / 3600, time / 60 % 60, time % 60);
                if timed { format!("{date} {hour:02}:{minute:02}:{second:02}") } else { date }.into()
            }
        }
    }
}

fn integer(column: &ColumnDescriptor, signed: i64, unsigned: u64) -> Value<'static> {
    let moment = |per_second: i64| Value::Moment(signed.div_euclid(per_second), true);
    match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::DECIMAL, _) => Value::Scaled(signed.into(), column.type_scale()),
        (ConvertedType::UINT_32 | ConvertedType::UINT_64, _) => Value::Scaled(unsigned.into(), 0),
        (ConvertedType::DATE, _) => Value::Moment(signed.saturating_mul(SECONDS_A_DAY), false),
        (_, Some(LogicalType::Timestamp(stamp))) => match stamp.unit {
            TimeUnit::MILLIS => moment(1_000),
            TimeUnit::MICROS => moment(1_000_000),
            TimeUnit::NANOS => moment(1_000_000_000),
        },
        (ConvertedType::TIMESTAMP_MILLIS, _) => moment(1_000),
        (ConvertedType::TIMESTAMP_MICROS, _) => moment(1_000_000),
        _ => Value::Scaled(signed.into(), 0),
    }
}

/// From big-endian two's complement.
fn decimal(column: &ColumnDescriptor, bytes: &[u8]) -> Option<Value<'static>> {
    let (&first, rest) = bytes.split_first()?;
    let append = |high: i128, &low: &u8| high.checked_mul(256)?.checked_add(low.into());
    Some(Value::Scaled(rest.iter().try_fold((first as i8).into(), append)?, column.type_scale()))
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
