//! Parquet means what the same table means as CSV.

use std::sync::Arc;

use paretree::table::Reading;
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use crate::{assert_refused, load, rows, samples};

const SCHEMA: &str = "message table {
    optional double x; required float small; required int32 price (DECIMAL(9, 2)); required int32 day (DATE);
    required int64 moment (TIMESTAMP(NANOS, false)); required boolean flag; optional binary code (STRING);
    required int64 y; required int64 __index_level_0__;
}";
const HEADER: &str = "x,small,price,day,moment,flag,code,y\n";
const ROWS: &str =
    "1e-7,0.7,-12.34,1970-01-02,1969-12-31,true,007,3\n,2,0.05,2024-01-01,1970-01-02,false,NY,7\n";

fn put<T: DataType>(group: &mut SerializedRowGroupWriter<Vec<u8>>, values: &[T::T], defined: Option<&[i16]>) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, defined, None).unwrap();
    column.close().unwrap();
}

/// Two row groups, each with `ROWS`.
pub fn file() -> Vec<u8> {
    let schema = Arc::new(parse_message_type(SCHEMA).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    for _ in 0..2 {
        let mut group = writer.next_row_group().unwrap();
        put::<DoubleType>(&mut group, &[1e-7], Some(&[1, 0]));
        put::<FloatType>(&mut group, &[0.7, 2.0], None);
        put::<Int32Type>(&mut group, &[-1234, 5], None);
        put::<Int32Type>(&mut group, &[1, 19_723], None);
        put::<Int64Type>(&mut group, &[-1, 86_400_000_000_000], None);
        put::<BoolType>(&mut group, &[true, false], None);
        put::<ByteArrayType>(&mut group, &["007".into(), "NY".into()], Some(&[1, 1]));
        put::<Int64Type>(&mut group, &[3, 7], None);
        put::<Int64Type>(&mut group, &[10, 11], None);
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

#[test]
fn parquet_reads_like_csv() {
    let (parquet, csv) = (samples(file()), samples([HEADER, ROWS, ROWS].concat()));
    assert_eq!(rows(&parquet), rows(&csv));
    assert_eq!(parquet, csv);
}

#[test]
fn text_reads_the_same_with_a_dictionary_without_one_and_when_it_overflows() {
    let text = |row: usize| (row % 7 != 3).then(|| format!(" kind {}", row * row % 500));
    let csv: String = (0..6_000).map(|row| format!("{},1\n", text(row).unwrap_or_default())).collect();
    let schema = Arc::new(parse_message_type("message t { optional binary x; required int64 y; }").unwrap());
    let usual = || WriterProperties::builder().set_write_batch_size(10).set_data_page_row_count_limit(900);
    for properties in
        [usual(), usual().set_dictionary_enabled(false), usual().set_dictionary_page_size_limit(200)]
    {
        let mut writer =
            SerializedFileWriter::new(Vec::new(), schema.clone(), properties.build().into()).unwrap();
        for rows in [0..3_001, 3_001..6_000] {
            let mut group = writer.next_row_group().unwrap();
            let values: Vec<_> = rows.clone().filter_map(text).map(|text| text.as_str().into()).collect();
            let defined: Vec<_> = rows.map(|row| text(row).is_some().into()).collect();
            put::<ByteArrayType>(&mut group, &values, Some(&defined));
            put::<Int64Type>(&mut group, &vec![1; defined.len()], None);
            group.close().unwrap();
        }
        assert_eq!(samples(writer.into_inner().unwrap()), samples(format!("x,y\n{csv}")));
    }
}

#[test]
fn a_file_cut_short_is_refused() {
    assert_refused(load(&file()[..200], &Reading::default()), &["not valid Parquet"]);
}
