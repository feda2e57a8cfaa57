//! Tables, specs and predicates: what users write is read as they meant it, or refused with the cause.

mod command;
mod formats;
mod fuzz;
mod limits;
mod parquet;
mod predicates;
mod specs;
mod types;

use paretree::table::{self, Reading, Samples, Summary, Table};

/// Reads the bytes of a labelled file.
fn load(bytes: impl AsRef<[u8]>, reading: &Reading) -> paretree::Result<(Samples, Summary)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    std::fs::write(&path, bytes).unwrap();
    table::read_samples(&path, None, reading)
}

#[track_caller]
fn samples(bytes: impl AsRef<[u8]>) -> Samples {
    load(bytes, &Reading::default()).unwrap().0
}

#[track_caller]
fn inputs(text: &str) -> Table {
    table::parse("inputs", text.into(), &Reading::default()).unwrap().0
}

/// Each row's fields, with the label last.
fn rows(samples: &Samples) -> Vec<Vec<String>> {
    let row = |row| {
        let fields = samples.inputs.columns.iter().map(|column| column.field(row).into_owned());
        fields.chain(samples.labels.get(row).map(str::to_owned)).collect()
    };
    (0..samples.inputs.rows).map(row).collect()
}

/// Requires bad input whose message has all these parts.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: paretree::Result<T>, parts: &[&str]) {
    let Err(paretree::Error::Input(message)) = result else { panic!("not refused: {result:?}") };
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
