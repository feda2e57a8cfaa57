//! For each question, the table of its smaller side among all cells.
//!
//! Where a path has shed few of that side's cells, removing them from its table is less work than
//! counting those that are left.

use std::sync::OnceLock;

use paretree_model::Stopped;

use crate::search::space::{CellSet, Counter, Counting, Cursor, Lane};

/// All landmarks together stay within this many bytes, or there are none.
const MAX_BYTES: usize = 16 << 20;
/// Copying a table takes about as long as counting this many cells.
const COPY_CELLS: usize = 32;

pub(super) struct Landmarks<S>(Vec<Landmark<S>>);

struct Landmark<S> {
    /// Which side is the smaller, and its number of cells.
    holds: bool,
    cells: usize,
    cursor: OnceLock<Cursor<S>>,
}

impl<S: Lane> Landmarks<S> {
    pub(super) fn new(counting: &Counting, table_bytes: usize) -> Self {
        let (sets, all) = (&counting.layout.sets, counting.layout.questions.problem.cells.len());
        let landmark = |set: &CellSet| Landmark {
            holds: 2 * set.len() <= all,
            cells: set.len().min(all - set.len()),
            cursor: OnceLock::new(),
        };
        let fit = sets.len() * (table_bytes + all / 8) <= MAX_BYTES;
        Self(if fit { sets.iter().map(landmark).collect() } else { Vec::new() })
    }

    /// Of the two sides of a question within some set, the one that its landmark reaches for much less
    /// than `effort`.
    #[inline]
    pub(super) fn nearer_side(&self, question: usize, sides: &[CellSet; 2], effort: usize) -> Option<bool> {
        let landmark = self.0.get(question).filter(|_| effort > 2 * COPY_CELLS)?;
        let shed = landmark.cells - sides[usize::from(landmark.holds)].len();
        // With nothing shed, a new landmark would be the very table that is wanted, counted from scratch.
        let is_worthwhile = shed > 0 || landmark.cursor.get().is_some();
        (is_worthwhile && shed + COPY_CELLS < effort / 2).then_some(landmark.holds)
    }

    pub(super) fn get(
        &self,
        question: usize,
        counting: &Counting,
        counter: &mut Counter<S>,
    ) -> Result<&Cursor<S>, Stopped> {
        let landmark = &self.0[question];
        if let Some(cursor) = landmark.cursor.get() {
            return Ok(cursor);
        }
        let all = CellSet::from_fn(counting.layout.questions.problem.cells.len(), |_| true);
        let mut cursor = Cursor::new(counter)?;
        cursor.move_to(&all.side(&counting.layout.sets[question], landmark.holds), counter)?;
        Ok(landmark.cursor.get_or_init(|| cursor))
    }
}
