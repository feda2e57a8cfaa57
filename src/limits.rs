//! The limits on what paretree takes. Past one, it refuses at once.

/// The most rows of a table, and the most samples of a run.
pub const ROWS: usize = 100_000_000;
/// The most columns of a table.
pub const COLUMNS: usize = 100_000;
/// The most bytes in one field.
pub const FIELD_BYTES: usize = 1 << 20;
/// The most bytes in one row of a text file, and in a spec.
pub const ROW_BYTES: usize = 16 << 20;
/// The most bytes from a pipe, which are held in memory.
pub const PIPE_BYTES: u64 = 4 << 30;
/// The most labels.
pub const LABELS: usize = 10_000;
/// The most categories of a column that gets automatic predicates.
pub const CATEGORIES: usize = 100_000;
/// The most predicates.
pub const PREDICATES: usize = 50_000_000;
/// The most branches of a declared predicate.
pub const BRANCHES: usize = 1_000;
/// The most nodes or literals of a model.
pub const SIZE: u32 = 4_095;
/// The highest cost of a predicate.
pub const COST: u64 = 1_000_000;
/// The most bytes in the expression of a derived feature.
pub const EXPRESSION_BYTES: usize = 1_000;
/// The most levels of operations in the expression of a derived feature.
pub const EXPRESSION_DEPTH: usize = 32;
/// The most threads.
pub const THREADS: usize = 1_024;
