//! When to stop. Every engine polls one budget, and a stop is an ordinary result.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The budget ended before the work did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped by the time limit or an interrupt")]
pub struct Stopped;

/// A deadline and the flags that end work early. Clones share the flags.
#[derive(Clone, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    flags: Vec<Arc<AtomicBool>>,
    pause: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Budget {
    /// A budget that never ends.
    pub fn unlimited() -> Self {
        Self::default()
    }

    /// This budget, ending at the latest `limit` from now.
    pub fn within(&self, limit: Duration) -> Self {
        let deadline = self.deadline.into_iter().chain(Instant::now().checked_add(limit)).min();
        Self { deadline, ..self.clone() }
    }

    /// This budget, also ending once `flag` is set.
    pub fn until(&self, flag: Arc<AtomicBool>) -> Self {
        let mut budget = self.clone();
        budget.flags.push(flag);
        budget
    }

    /// This budget, calling `pause` at each poll, where the polling thread may be made to wait its turn.
    pub fn with_pause(&self, pause: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { pause: Some(pause), ..self.clone() }
    }

    /// Whether a flag, as opposed to the clock, has ended it.
    pub fn is_interrupted(&self) -> bool {
        self.flags.iter().any(|flag| flag.load(Ordering::Relaxed))
    }

    /// Whether work must stop. It reads the clock, so keep it out of the innermost loops.
    pub fn is_spent(&self) -> bool {
        if let Some(pause) = &self.pause {
            pause();
        }
        self.is_interrupted() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// [`Self::is_spent`], for use with `?`.
    pub fn check(&self) -> Result<(), Stopped> {
        if self.is_spent() { Err(Stopped) } else { Ok(()) }
    }
}
