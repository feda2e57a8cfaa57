//! Numbers as people read them.

use std::fmt;

use crate::pac::Interval;

/// A share as a percentage. Only none shows as 0% and only all as 100%.
#[derive(Clone, Copy, Debug)]
pub struct Percent {
    share: f64,
    decimals: u32,
}

impl Percent {
    /// With one decimal.
    pub fn rough(share: f64) -> Self {
        Self { share, decimals: 1 }
    }

    /// With two decimals, to tell neighbours on a front apart.
    pub fn fine(share: f64) -> Self {
        Self { share, decimals: 2 }
    }

    /// The figure without its sign, for a difference in percentage points.
    pub(super) fn points(self) -> String {
        self.to_string().replace('%', "")
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // R² on new samples can be negative. Less than this is the rounding of 0.
        if self.share < -1e-9 {
            return write!(out, "{:.*}%", self.decimals as usize, 100.0 * self.share);
        }
        let unit = 10u64.pow(self.decimals);
        let (sign, steps) = match (self.share * (100 * unit) as f64).round() as u64 {
            0 if self.share > 0.0 => ("<", 1),
            steps if steps == 100 * unit && self.share < 1.0 => (">", steps - 1),
            steps if steps == 0 || steps == 100 * unit => return write!(out, "{}%", steps / unit),
            steps => ("", steps),
        };
        write!(out, "{sign}{}.{:02$}%", steps / unit, steps % unit, self.decimals as usize)
    }
}

/// An interval in percent, rounded outwards so that the claim only weakens.
pub(super) fn interval(interval: Interval) -> String {
    let (low, high) = ((interval.low * 1e3).floor() / 1e3, (interval.high * 1e3).ceil() / 1e3);
    format!("{} to {}", Percent::rough(low), Percent::rough(high))
}

/// A count with its thousands set apart.
#[derive(Clone, Copy)]
pub(super) struct Count(pub u64);

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 / 1000 {
            0 => write!(out, "{}", self.0),
            thousands => write!(out, "{},{:03}", Self(thousands), self.0 % 1000),
        }
    }
}

/// "1 test", "2 tests".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", Count(count), if count == 1 { "" } else { "s" })
}

/// The shortest text that reads back as the same number.
pub(super) fn number(value: f64) -> String {
    if value == 0.0 || (1e-5..1e15).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// A number rounded to so many significant digits, or to a whole number if that is finer.
pub(super) fn significant(value: f64, digits: usize) -> String {
    let is_long = value.abs() >= 10f64.powi(digits as i32) && value.abs() < 1e15;
    number(if is_long { value.round() } else { format!("{value:.0$e}", digits - 1).parse().unwrap_or(value) })
}
