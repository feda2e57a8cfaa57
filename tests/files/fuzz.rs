//! No input makes a reader panic, and no row is lost or changed.

use itertools::Itertools;
use paretree::predicate::{Expression, Vocabulary, Wishes};
use paretree::spec::{Config, Spec};
use paretree::table::{self, ColumnType, Dialect, Reading};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{load, parquet};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Text made of these pieces, which gets further into a reader than random bytes do.
fn soup(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

const FIELD: &[&str] =
    &["1", "0", ".", "-", "e9", "a", "é", " ", "NA", "%", "$", "(", "2024-01-31", "/", "inf", "true"];
const TABLE: &[&str] =
    &["a,b\n", "1,2\n", ",", "\n", "\r", "\"", "1", "x", ".", " ", "é", "\u{feff}", "#", "\0", ";"];
const KEYS: &[&str] = &[
    "max_size",
    "max_depth",
    "class",
    "cuts",
    "time_limit",
    "memory_limit",
    "min_correctness",
    "ignore",
    "type.x",
    "derived.x",
    "max_rules",
    "column",
    "groups",
    "otherwise",
    "cost",
    "expression",
    "[[predicate]]\ncolumn",
];
const VALUES: &[&str] = &[
    "0",
    "3",
    "-1",
    "4294967295",
    "9223372036854775807",
    "1e308",
    "nan",
    "inf",
    "true",
    "'all'",
    "'x'",
    "''",
    "[]",
    "[1, 2]",
    "[[]]",
    "[['a'], 1]",
    "[nan]",
    "{}",
    "2024-01-01",
    "[0000-01-01, 9999-12-31]",
    "'1e30 PB'",
];
const EXPRESSION: &[&str] =
    &["a", "1", "1e999", "(", ")", "-", "/", "*", ",", "min(", "abs(", "column(", "'", "é", "[", "?"];

/// Takes a file as far as the engines.
fn digest(bytes: &[u8]) {
    if let Ok((samples, _)) = load(bytes, &Reading::default()) {
        let merged =
            Vocabulary::choose(&samples.inputs, &Wishes::default()).unwrap().merge(&samples).unwrap();
        assert_eq!(
            (0..merged.cells.len()).map(|cell| merged.cells.samples(cell)).sum::<u64>(),
            samples.inputs.rows as u64
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_text_is_read_or_refused(text in soup(TABLE, 20)) {
        digest(text.as_bytes());
    }

    #[test]
    fn any_column_is_read_or_refused(fields in prop::collection::vec(soup(FIELD, 4), 1..5)) {
        digest(format!("x,y\n{}", fields.iter().map(|field| format!("{field},a\n")).join("")).as_bytes());
    }

    #[test]
    fn damaged_parquet_is_read_or_refused(at in any::<prop::sample::Index>(), byte: u8) {
        let mut bytes = parquet::file();
        *at.get_mut(&mut bytes) = byte;
        digest(&bytes);
    }

    #[test]
    fn any_spec_is_read_or_refused(lines in prop::collection::vec((prop::sample::select(KEYS), prop::sample::select(VALUES)), 0..4)) {
        let text = lines.iter().map(|(key, value)| format!("{key} = {value}\n")).join("");
        if let Ok(config) = Spec::parse(&text).and_then(Config::new) {
            prop_assert!(config.classes.iter().all(|limits| limits.max_size <= paretree::limits::SIZE));
        }
    }

    #[test]
    fn an_expression_is_refused_or_prints_as_itself(text in soup(EXPRESSION, 7)) {
        if let Ok(expression) = text.parse::<Expression>() {
            prop_assert_eq!(expression.to_string().parse::<Expression>().unwrap(), expression);
        }
    }

    #[test]
    fn what_a_csv_writer_wrote_comes_back(
        rows in prop::collection::vec(["[xy][xy,\"\n\r;]{0,3}[xy]|[xy]|[xy]{1,140}"; 2], 1..4),
        delimiter in prop::sample::select(&b",;\t"[..]),
        crlf: bool,
    ) {
        let terminator = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).terminator(terminator).from_writer(Vec::new());
        writer.write_record(["a", "b"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let dialect = Dialect { delimiter: Some(char::from(delimiter).into()), ..Dialect::default() };
        let types = ["a", "b"].map(|name| (name.to_owned(), ColumnType::Category)).into();
        let reading = Reading { dialect, types, ..Reading::default() };
        let (table, _) = table::parse("rows", writer.into_inner().unwrap(), &reading).unwrap();
        let read = (0..table.rows).map(|row| [0, 1].map(|at| table.columns[at].field(row).into_owned()));
        prop_assert_eq!(read.collect_vec(), rows);
    }
}
