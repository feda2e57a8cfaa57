//! Notices a header below a title that is as wide as the table, and one that comes again among the rows.
//!
//! Among numbers such a header is a stray word. In a table of text, all that tells it from a row is that
//! none of its words comes again in its column. Any row may be like that by chance, but not just the first.

use super::plan::Raw;
use super::{Table, Texts, Values};

/// Titles have at most so many lines.
const TITLE_ROWS: usize = 4;
/// Of fewer rows, the first is too often unlike the rest by chance.
const TELLING_ROWS: usize = 7;

/// The row that may be the real header, if the one that was taken for it may be a title.
pub(super) fn hidden_header(columns: &[Raw], is_like_title: bool) -> Option<usize> {
    let texts = columns.iter().map(|column| match &column.values {
        Values::Categories(texts) => Some(texts),
        _ => None,
    });
    let texts: Vec<_> = texts.collect::<Option<_>>()?;
    let rows = texts.first()?.codes.len();
    let mut alone: Vec<usize> = (0..rows).collect();
    for column in texts {
        let counts = column.counts();
        alone.retain(|&row| counts[column.codes[row] as usize] == 1);
        alone.first().filter(|&&row| row == 0)?;
    }
    let on_top = alone.iter().zip(0..TITLE_ROWS).take_while(|&(&row, place)| row == place).count();
    let is_only_top = (alone.len() - on_top) * 50 <= rows && rows >= TELLING_ROWS * on_top;
    if is_only_top { Some(on_top - 1) } else { (is_like_title && rows > 1).then_some(0) }
}

/// A row in which the label and most inputs are their columns' names. A label alone may well be, as `y` is.
pub(super) fn repeated_header(inputs: &Table, labels: &Texts, name: &str) -> Option<usize> {
    let code = labels.names.iter().position(|label| label == name)? as u32;
    let named = |row| inputs.columns.iter().filter(|column| column.field(row) == column.name).count();
    (0..inputs.rows).find(|&row| labels.codes[row] == code && named(row) * 2 > inputs.columns.len())
}
