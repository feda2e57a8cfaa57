//! Chooses the size of batches: large enough that starting the black box matters little, and small
//! enough that a crash loses little.

use std::time::Duration;

const FIRST: usize = 16;
const LARGEST: usize = 65_536;
/// A batch that fails or is interrupted is sent again, so it gets at most one of so many shares of a budget.
const BATCHES: usize = 8;
/// A batch should not take much longer, unless the time goes into starting up.
const WANTED: Duration = Duration::from_secs(10);

pub(super) struct Pace {
    size: usize,
    largest: usize,
    /// How long a batch should take, or `None` if the user chose the size.
    wanted: Option<Duration>,
    /// The quickest call so far bounds the time that starting takes.
    quickest: Duration,
}

impl Pace {
    pub fn new(size: Option<usize>, timeout: Duration, max_queries: Option<u64>) -> Self {
        let largest = max_queries.map_or(LARGEST, |most| (most as usize / BATCHES).clamp(FIRST, LARGEST));
        let wanted = size.is_none().then_some(WANTED.min(timeout / 4));
        Self { size: size.unwrap_or(FIRST), largest, wanted, quickest: Duration::MAX }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Learns from a batch that succeeded. A size is only reached if it is sure to fit the timeout.
    pub fn record(&mut self, rows: usize, took: Duration, timeout: Duration) {
        let Some(wanted) = self.wanted else { return };
        self.quickest = self.quickest.min(took);
        let wanted = wanted.max(self.quickest.saturating_mul(4).min(timeout / 4));
        let growth = wanted.div_duration_f64(took.max(Duration::from_millis(1))).min(16.0);
        self.size = self.size.max((rows as f64 * growth) as usize).min(self.largest);
    }
}
