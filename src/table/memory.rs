//! Tables from columns that are in memory already, such as those of a data frame.

use rayon::prelude::*;

use super::plan::{Choice, Names};
use super::typing::{Misfit, Untyped};
use super::{Column, ColumnType, Interner, Numbers, Reading, Summary, Table, Texts, Values, quoted};
use crate::{Error, Result, limits};

/// Makes of typed columns the table that a file of them would give, except that text is never guessed to
/// be numbers or dates.
pub fn adopt(table: Table, reading: &Reading) -> Result<(Table, Summary)> {
    let Table { columns, rows } = table;
    if rows > limits::ROWS || columns.len() > limits::COLUMNS {
        let (rows, columns) = (limits::ROWS, limits::COLUMNS);
        return Err(Error::Input(format!(
            "the table is over the limit of {rows} rows and {columns} columns"
        )));
    }
    if let Some(column) = columns.iter().find(|column| column.values.len() != rows) {
        let (name, length) = (quoted(&column.name), column.values.len());
        return Err(Error::Input(format!("column {name} has {length} values for {rows} rows")));
    }
    let names = columns.iter().map(|column| column.name.clone()).collect();
    let names = Names::new(names, reading).map_err(Error::Input)?;
    let Choice { inputs, unused } = names.choose(None, false);
    let is_unused = |name: &str| unused.iter().any(|column| column.0 == name);
    let mut columns: Vec<_> = columns.into_iter().map(Some).collect();
    let chosen = inputs.iter().filter_map(|&(plan, kind)| {
        Some((Column { name: names.get(plan.position).into(), ..columns[plan.position].take()? }, kind))
    });
    let settle = |(column, kind): (Column, _)| match is_unused(&column.name) {
        true => Ok(column),
        false => settle(column, kind, reading),
    };
    let table = Table { columns: chosen.map(settle).collect::<Result<_>>()?, rows };
    let summary = Summary::new("the table", &table, unused);
    Ok((table, summary))
}

fn settle(column: Column, wanted: Option<ColumnType>, reading: &Reading) -> Result<Column> {
    let wanted = wanted.unwrap_or(column.values.kind());
    let mut texts = Interner::default();
    match &column.values {
        Values::Categories(own) | Values::Booleans(own) => {
            let trimmed = own.names.iter().map(|name| name.trim().to_owned()).collect();
            texts.append(&Texts { names: trimmed, codes: own.codes.clone() });
        }
        own if own.kind() == wanted && reading.dialect.missing.is_empty() => return Ok(column),
        own => (0..own.len()).for_each(|row| texts.push(&column.field(row))),
    }
    let name = &column.name;
    let untyped = Untyped { name, texts: texts.finish(), dialect: &reading.dialect, doubts_points: false };
    let values = untyped.settle(Some(wanted)).map_err(|Misfit { row, cause }| {
        Error::Input(format!("row {}, column {}: {cause}", row + 1, quoted(name)))
    })?;
    Ok(Column::new(name, values))
}

impl Numbers {
    /// From floats, stored in a byte each if all are single digits.
    pub fn compact(floats: Vec<f64>) -> Self {
        if floats.iter().all(|&float| float < 10.0 && f64::from(float as u8) == float) {
            Self::from_digits(floats.iter().map(|&float| float as u8).collect())
        } else {
            floats.into()
        }
    }

    /// From 32-bit floats, each by way of its shortest decimal, so that 0.7 is not a hair below a cut at 0.7.
    pub fn from_singles(singles: &[f32]) -> Self {
        Self::compact(singles.par_iter().with_min_len(1 << 14).map(|&single| as_printed(single)).collect())
    }
}

/// The number that a 32-bit float's shortest decimal stands for.
pub(super) fn as_printed(single: f32) -> f64 {
    let (exact, size) = (f64::from(single), single.abs());
    if !single.is_finite() || (size < 1e7 && single as i32 as f32 == single) {
        return exact;
    }
    if (1e-12..1e5).contains(&size) {
        // Rounds to 6, 7, 8 and 9 digits. Both operands are exact, so the quotient is the parsed decimal.
        let mut scale = 10f64.powi(5 - exact.abs().log10().floor() as i32);
        for _ in 6..=9 {
            let rounded = (exact * scale).round() / scale;
            if rounded as f32 == single {
                return rounded;
            }
            scale *= 10.0;
        }
    }
    single.to_string().parse().unwrap_or(exact)
}

#[cfg(test)]
mod tests {
    use super::as_printed;

    #[test]
    fn a_single_is_read_as_it_is_printed() {
        let singles = (0..u32::MAX).step_by(20_011).map(f32::from_bits).chain([0.7, 0.1, 1e-5, 99_999.99]);
        for single in singles.filter(|single| !single.is_nan()) {
            assert_eq!(Ok(as_printed(single)), single.to_string().parse(), "{single}");
        }
    }
}
