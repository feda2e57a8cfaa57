//! Counts the cuts at or below a number, mostly with one look-up.
//!
//! The range of the cuts is divided into equal boxes. The box of a number never falls as the number rises,
//! rounding included, so the cuts in earlier boxes are below it and those in later boxes above. Only those
//! in its own box are compared with it, and most boxes have none.

use paretree_model::Branch;

use crate::table::Numbers;

/// Ascending cuts, made ready for one column.
pub(super) struct Grid<'a> {
    cuts: &'a [f64],
    low: f64,
    /// The number of boxes for each unit.
    scale: f64,
    /// For each box, the range of the cuts in it.
    boxes: Vec<[u32; 2]>,
}

impl<'a> Grid<'a> {
    pub fn new(cuts: &'a [f64], column: &Numbers) -> Self {
        let rows = column.floats().map_or(0, <[f64]>::len);
        let count = (32 * cuts.len()).min(rows / 8).clamp(3, 1 << 16);
        let (low, high) = cuts.first().zip(cuts.last()).map_or((0.0, 0.0), |(low, high)| (*low, *high));
        // The first and the last box take the numbers outside the cuts.
        let step = (high - low) / (count - 2) as f64;
        let mut grid =
            Self { cuts, low: low - 1.5 * step, scale: 1.0 / step, boxes: vec![[0; 2]; count + 1] };
        if !(grid.low.is_finite() && grid.scale.is_normal()) {
            (grid.low, grid.scale) = (0.0, 0.0);
        }
        let mut end = 0;
        for at in 0..=count {
            let start = end;
            end += cuts[start..].iter().take_while(|&&cut| grid.box_of(cut) == at).count();
            grid.boxes[at] = [start as u32, end as u32];
        }
        grid
    }

    /// The branch of a number that is not NaN.
    #[inline]
    pub fn branch(&self, number: f64) -> Branch {
        let [start, end] = self.boxes[self.box_of(number)];
        if start == end {
            return start;
        }
        start + self.cuts[start as usize..end as usize].partition_point(|&cut| cut <= number) as Branch
    }

    /// The cast saturates. With no scale, an infinity gives NaN, and so box 0 like every other number.
    #[inline]
    fn box_of(&self, number: f64) -> usize {
        (((number - self.low) * self.scale) as u32 as usize).min(self.boxes.len() - 1)
    }
}
