//! A report as JSON.

use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use super::{Point, Report};
use crate::render::terminal;
use crate::{Error, Result, limits};

/// The format of a report whose limits allow ensembles, and the latest that this version reads. All other
/// reports keep [`super::FORMAT`], so that earlier versions still read them.
pub(super) const ENSEMBLE_FORMAT: u32 = 2;

impl Report {
    /// Reads `report.json`, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { &path.join(super::folder::REPORT) } else { path };
        let file = std::fs::File::open(path).map_err(Error::reading(path))?;
        let mut text = String::new();
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(file.take(limits::REPORT_BYTES));
        decoder.read_to_string(&mut text).map_err(Error::reading(path))?;
        if text.len() as u64 >= limits::REPORT_BYTES {
            return Err(Error::Input(format!("{}: a report has at most 256 MiB", path.display())));
        }
        Self::from_json(&text).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
    }

    /// Parses and checks a report. Nothing in it is run.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let damaged = |cause: &str| {
            Error::Input(format!("not a paretree report, or a damaged one: {}", terminal(cause)))
        };
        let unreadable = |error: serde_json::Error| damaged(&error.to_string());
        let Header { format } = serde_json::from_str(text).map_err(unreadable)?;
        if format > u64::from(ENSEMBLE_FORMAT) {
            return Err(Error::Input(format!(
                "the report has format {format}, and this version reads formats up to {ENSEMBLE_FORMAT}; \
                 install a newer paretree"
            )));
        }
        let report: Self = serde_json::from_str(text).map_err(unreadable)?;
        report.validate().map_err(|cause| damaged(&cause))?;
        Ok(report)
    }

    /// The text of `report.json`, with a line for each predicate and point.
    pub fn to_json(&self) -> String {
        json_lines(self)
    }

    /// The JSON Schema of `report.json`.
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(Self)
    }
}

impl Point {
    /// The point as it stands in `report.json`.
    pub fn to_json(&self) -> String {
        json_lines(self)
    }
}

/// JSON in which only the two outer levels break lines, with a line end after it.
pub(crate) fn json_lines(value: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(1 << 15);
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, Outline::default());
    value.serialize(&mut serializer).expect("JSON with text keys can always be written to memory");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

#[derive(Default)]
struct Outline {
    depth: usize,
}

impl Outline {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        out.write_all(bracket)
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(["\n", "\n  "].get(self.depth).unwrap_or(&"").as_bytes())?;
        out.write_all(bracket)
    }

    fn item<W: Write + ?Sized>(&self, out: &mut W, first: bool) -> io::Result<()> {
        let separator = [",\n  ", ",\n    "].get(self.depth - 1).unwrap_or(&",");
        out.write_all(&separator.as_bytes()[usize::from(first)..])
    }
}

impl Formatter for Outline {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.depth <= 2 { b": " } else { b":" })
    }
}
