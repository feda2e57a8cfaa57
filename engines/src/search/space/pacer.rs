//! Polls a budget after so much work, where one cell may take nanoseconds or milliseconds.

use paretree_model::{Budget, Stopped};

/// Steps of about a nanosecond between two polls.
pub(super) const STRIDE: usize = 1 << 22;

pub(super) struct Pacer<'a> {
    budget: &'a Budget,
    steps: usize,
}

impl<'a> Pacer<'a> {
    pub(super) fn new(budget: &'a Budget) -> Self {
        Self { budget, steps: 0 }
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Stopped> {
        self.steps += steps;
        if self.steps < STRIDE {
            return Ok(());
        }
        self.steps = 0;
        self.budget.check()
    }

    /// Lengthens a vector with zeros. The system takes about a second to supply a gigabyte.
    pub(super) fn lengthen<T: Clone + Default>(
        &mut self,
        values: &mut Vec<T>,
        length: usize,
    ) -> Result<(), Stopped> {
        values.reserve_exact(length.saturating_sub(values.len()));
        while values.len() < length {
            let more = (length - values.len()).min(STRIDE / size_of::<T>());
            values.resize(values.len() + more, T::default());
            self.spend(more * size_of::<T>())?;
        }
        Ok(())
    }
}
