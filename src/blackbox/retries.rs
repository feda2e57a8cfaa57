//! Repeats a call that failed.

use std::time::Duration;

use paretree_model::Budget;

use crate::explain::Event;
use crate::table::quoted;
use crate::{Error, Result};

/// Repeats a call that the user's program failed, after a pause that doubles.
pub(super) fn with_retries<T>(
    retries: u32,
    budget: &Budget,
    observer: impl Fn(Event),
    call: impl Fn() -> Result<T>,
) -> Result<T> {
    for retry in 1.. {
        if budget.is_interrupted() {
            break;
        }
        match call() {
            Err(Error::BlackBox(cause)) if retry <= retries => {
                let mut lines = cause.lines();
                let cause = lines.next().unwrap_or_default().split(';').next().unwrap_or_default();
                let last_words =
                    lines.last().map_or(String::new(), |line| format!(" after {}", quoted(line.trim())));
                observer(Event::Warning(&format!(
                    "{cause}{last_words}; trying again ({retry} of {retries})"
                )));
            }
            result => return result,
        }
        let pause = budget.within(Duration::from_millis(50 << retry.min(9)));
        while !pause.is_spent() {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    Err(Error::Interrupted("interrupted".into()))
}
