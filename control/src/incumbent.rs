//! The best controller so far of the size that is being searched.
//!
//! Of equal losses the trajectory whose choices come first wins, whichever thread finds it and when.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use paretree_model::{Loss, Model, lock};

/// A loss to beat, or to equal with earlier choices.
#[derive(Clone)]
pub struct Record {
    pub loss: Loss,
    /// No choices come before none, so a record of a smaller tree must be beaten.
    pub choices: Vec<u8>,
    pub model: Option<Model>,
    version: u64,
}

impl Record {
    /// A trajectory that starts with these choices is of use only with a loss below this.
    pub fn bar(&self, choices: &[u8]) -> Loss {
        self.loss + Loss::from(choices < &self.choices[..])
    }
}

/// The record that all threads share. Each works with a copy.
pub struct Incumbent {
    record: Mutex<Record>,
    version: AtomicU64,
}

impl Incumbent {
    /// Only a loss below this one is of use.
    pub fn new(loss: Loss) -> Self {
        let record = Record { loss, choices: Vec::new(), model: None, version: 0 };
        Self { record: Mutex::new(record), version: AtomicU64::new(0) }
    }

    pub fn record(&self) -> Record {
        lock(&self.record).clone()
    }

    /// Brings a copy up to date, and returns whether it was not.
    #[inline]
    pub fn refresh(&self, copy: &mut Record) -> bool {
        let is_stale = self.version.load(Ordering::Relaxed) != copy.version;
        if is_stale {
            *copy = self.record();
        }
        is_stale
    }

    pub fn offer(&self, loss: Loss, choices: &[u8], model: Model) {
        let mut record = lock(&self.record);
        if loss < record.bar(choices) {
            *record =
                Record { loss, choices: choices.to_vec(), model: Some(model), version: record.version + 1 };
            self.version.store(record.version, Ordering::Relaxed);
        }
    }
}
