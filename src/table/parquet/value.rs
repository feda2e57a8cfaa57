//! What a stored value means, by its column's type.

use std::fmt::Write;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::schema::types::ColumnDescriptor;

use crate::table::spelling::{date_text, spell_number};

const SECONDS_A_DAY: i64 = 86_400;

/// One value of a column.
pub(super) enum Value<'a> {
    Null,
    Float(f64),
    /// An integer divided by a power of ten.
    Scaled(i128, i32),
    /// Seconds since 1970, and whether the time of day belongs to the value.
    Moment(i64, bool),
    /// Bytes that should be text.
    Text(&'a [u8]),
}

impl Value<'_> {
    /// A value that is not text, as CSV would have it.
    pub fn spelled<'a>(&self, text: &'a mut String) -> &'a [u8] {
        text.clear();
        match *self {
            Self::Null | Self::Text(_) => {}
            Self::Float(number) => spell_number(number, text),
            Self::Scaled(integer, 0) => text.push_str(itoa::Buffer::new().format(integer)),
            Self::Scaled(integer, scale) => {
                let exact = format!("{integer}e{}", -i64::from(scale));
                *text = exact.parse::<f64>().map_or(exact, |number| number.to_string());
            }
            Self::Moment(seconds, timed) => {
                *text = date_text(seconds.div_euclid(SECONDS_A_DAY) as f64);
                let time = seconds.rem_euclid(SECONDS_A_DAY);
                if timed {
                    _ = write!(text, " {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60);
                }
            }
        }
        text.as_bytes()
    }
}

pub(super) fn integer(column: &ColumnDescriptor, signed: i64, unsigned: u64) -> Value<'static> {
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
pub(super) fn decimal(column: &ColumnDescriptor, bytes: &[u8]) -> Option<Value<'static>> {
    let (&first, rest) = bytes.split_first()?;
    let append = |high: i128, &low: &u8| high.checked_mul(256)?.checked_add(low.into());
    Some(Value::Scaled(rest.iter().try_fold((first as i8).into(), append)?, column.type_scale()))
}
