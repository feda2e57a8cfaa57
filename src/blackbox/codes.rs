//! The distinct answers of a run.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::table::{label_key, quoted};
use crate::{Error, Result, limits};

/// Numbers this close, relatively, are one answer: their last digits often depend on the size of the batch.
const ROUNDING: f64 = 1e-5;

/// The distinct answers, each checked once and then known by its code.
#[derive(Default)]
pub(super) struct Answers {
    pub are_numbers: bool,
    pub codes: FxHashMap<String, u32>,
    pub texts: Vec<String>,
    pub declared: Option<FxHashSet<String>>,
    /// The first answer for an input's hash; `None` once the user has been warned.
    pub by_input: Option<FxHashMap<u64, u32>>,
}

impl Answers {
    pub fn code(&mut self, answer: &str) -> Result<u32> {
        if let Some(&code) = self.codes.get(answer) {
            return Ok(code);
        }
        let key = label_key(answer);
        let fault = match &self.declared {
            Some(declared) if !declared.contains(&key) => "which is not among its declared `labels`",
            Some(_) => "",
            None if key.is_empty() || key == "nan" || answer.contains(['\n', '\r']) => "which is no label",
            None if self.are_numbers && !key.parse().is_ok_and(f64::is_finite) => "which is no number",
            None if !self.are_numbers && self.texts.len() >= limits::LABELS => {
                "which is one more than the limit on different labels"
            }
            None => "",
        };
        if !fault.is_empty() {
            return Err(Error::BlackBox(format!("the black box answered {}, {fault}", quoted(answer))));
        }
        self.texts.push(answer.to_owned());
        Ok(*self.codes.entry(answer.to_owned()).or_insert(self.texts.len() as u32 - 1))
    }

    pub fn differ(&self, first: u32, second: u32) -> bool {
        if first == second {
            return false;
        }
        let keys = [first, second].map(|code| label_key(&self.texts[code as usize]));
        match keys.each_ref().map(|key| key.parse::<f64>()) {
            [Ok(first), Ok(second)] if self.are_numbers => {
                (first - second).abs() > ROUNDING * first.abs().max(second.abs())
            }
            _ => keys[0] != keys[1],
        }
    }
}
