//! Tables of inputs, and the readers that make them from files.

/// Named columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The columns, in the file's order.
    pub columns: Vec<Column>,
    /// The number of rows.
    pub rows: usize,
}

/// One column of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name in the header.
    pub name: String,
    /// What its fields mean.
    pub values: Values,
    /// Its fields as they were written, kept where they must reach a black box unchanged.
    pub written: Option<Texts>,
}

/// The values of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Days since 1970-01-01; NaN is missing.
    Dates(Vec<f64>),
    /// Categories, booleans among them.
    Categories(Texts),
}

/// A text for each row, with each distinct text stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    /// The distinct texts.
    pub names: Vec<String>,
    /// For each row, a position in `names` or [`Self::MISSING`].
    pub codes: Vec<u32>,
}

impl Texts {
    /// The code of a missing value.
    pub const MISSING: u32 = u32::MAX;

    /// A row's text, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.names.get(self.codes[row] as usize).map(String::as_str)
    }
}

/// Inputs with the black box's label for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    /// The inputs.
    pub inputs: Table,
    /// A label for each row; none is missing.
    pub labels: Texts,
}
