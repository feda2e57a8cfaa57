//! A model as a table with a row for each leaf or rule.

use crate::render::{Words, terminal};
use crate::report::{Point, Report};
use crate::{Error, Result};

pub(super) fn table(report: &Report, point: &Point) -> Result<Vec<u8>> {
    let last: &[&str] = if report.measure.is_numeric() {
        &["value", "column", "centre", "slope"]
    } else {
        &["agreeing", "agreement"]
    };
    let header = ["part", "condition", "label", "support", "share"].iter().chain(last);
    let mut rows = vec![header.map(ToString::to_string).collect()];
    for (index, (leaf, condition)) in point.leaves.iter().zip(Words(report).leaves(&point.model)).enumerate()
    {
        let mut row = vec![
            Words::part(index, leaf),
            condition,
            leaf.label.clone(),
            leaf.samples.to_string(),
            report.share(leaf.samples).to_string(),
        ];
        match &leaf.fit {
            Some(fit) => {
                let line = fit
                    .trend
                    .as_ref()
                    .map(|trend| [trend.column.clone(), trend.centre.to_string(), trend.slope.to_string()]);
                row.extend([fit.value.to_string()].into_iter().chain(line.unwrap_or_default()));
            }
            None => row.extend([
                leaf.agreeing.to_string(),
                leaf.agreement().map_or(String::new(), |share| share.to_string()),
            ]),
        }
        rows.push(row);
    }
    file(&rows)
}

pub(super) fn file(rows: &[Vec<String>]) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::System(format!("cannot write CSV: {cause}"));
    // Without the byte-order mark, Excel takes UTF-8 for a legacy encoding and garbles `≥`.
    let mut table = csv::Writer::from_writer(Vec::from("\u{feff}"));
    for row in rows {
        table.write_record(row.iter().map(|field| inert(field))).map_err(|error| failed(&error))?;
    }
    table.into_inner().map_err(|error| failed(&error))
}

/// A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first. Some split
/// fields at semicolons, whatever the quotes, so the same goes for what follows one.
fn inert(text: &str) -> String {
    let guarded = |part: &str| {
        let starts_formula =
            part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        if starts_formula && !part.parse().is_ok_and(f64::is_finite) {
            format!("'{part}")
        } else {
            part.to_owned()
        }
    };
    terminal(text).split(';').map(guarded).collect::<Vec<_>>().join(";")
}
