//! Where automatic cuts go. A cut lies in a gap between two neighbouring values: above the lower one, and
//! at or below the upper one.

use std::cmp::Reverse;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spec::Scalar;
use crate::table::Numbers;

/// How many thresholds a numeric column gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Scalar", into = "Scalar")]
pub enum Cuts {
    /// At most this many, at quantiles.
    Quantiles(u32),
    /// One in every gap.
    All,
}

impl Default for Cuts {
    fn default() -> Self {
        Self::Quantiles(32)
    }
}

impl FromStr for Cuts {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(count) if count > 0 => Ok(Self::Quantiles(count)),
            _ if text == "all" => Ok(Self::All),
            _ => Err("expected a whole number of at least 1, or `all`".into()),
        }
    }
}

impl TryFrom<Scalar> for Cuts {
    type Error = String;

    fn try_from(scalar: Scalar) -> Result<Self, String> {
        scalar.to_string().parse()
    }
}

impl From<Cuts> for Scalar {
    fn from(cuts: Cuts) -> Self {
        if let Cuts::Quantiles(count) = cuts { Self::Integer(count.into()) } else { Self::Text("all".into()) }
    }
}

/// The distinct values of a column in order, without the missing ones, and the rows with each.
pub(super) struct Histogram {
    values: Vec<f64>,
    counts: Vec<u32>,
}

impl Histogram {
    pub fn new(numbers: &Numbers) -> Self {
        if let Some(digits) = numbers.digits() {
            return Self::of_digits(digits);
        }
        // Integers sort faster than floats, and this map keeps the order. It is its own inverse.
        let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        let mut keys = Vec::with_capacity(numbers.len());
        keys.extend(
            numbers.iter().filter(|n| !n.is_nan()).map(|number| flip((number + 0.0).to_bits() as i64)),
        );
        keys.sort_unstable();
        let counts = keys.chunk_by(i64::eq).map(|run| run.len() as u32).collect();
        keys.dedup();
        Self { values: keys.into_iter().map(|key| f64::from_bits(flip(key) as u64)).collect(), counts }
    }

    fn of_digits(digits: &[u8]) -> Self {
        let highest = digits.iter().fold(0, |most, &digit| digit.max(most));
        let counted =
            (0..=highest).map(|digit| (f64::from(digit), memchr::memchr_iter(digit, digits).count() as u32));
        let (values, counts) = counted.filter(|&(_, count)| count > 0).unzip();
        Self { values, counts }
    }

    /// The number of values that are not missing.
    pub fn rows(&self) -> usize {
        self.counts.iter().map(|&count| count as usize).sum()
    }

    /// A value that is on the larger side of every cut.
    pub fn median(&self) -> Option<f64> {
        let (rows, mut so_far) = (self.rows(), 0);
        let is_middle = |&count: &u32| {
            so_far += count as usize;
            2 * so_far >= rows
        };
        self.counts.iter().position(is_middle).map(|at| self.values[at])
    }

    /// The cuts, ascending. For `dates`, each is the first day of its upper side.
    pub fn cuts(&self, wanted: Cuts, dates: bool) -> Vec<f64> {
        let gaps = self.values.len().saturating_sub(1);
        let cut = |gap: usize| match dates {
            true => Some(self.values[gap + 1]),
            false => shortest_decimal(self.values[gap], self.values[gap + 1]),
        };
        match wanted {
            Cuts::Quantiles(count) if (count as usize) < gaps => {
                self.quantile_gaps(count.into()).into_iter().filter_map(cut).collect()
            }
            _ => (0..gaps).filter_map(cut).collect(),
        }
    }

    /// Exactly `count` gaps, of more than that many.
    ///
    /// A gap weighs as much as the more frequent value beside it. Plain quantiles would pile up on a
    /// value that fills most of a column, so a gap that outweighs the step between quantiles is taken
    /// outright, and the other cuts divide the other gaps evenly.
    fn quantile_gaps(&self, mut count: u64) -> Vec<usize> {
        let gaps = 0..self.values.len() - 1;
        let weight = |gap: usize| u64::from(self.counts[gap].max(self.counts[gap + 1]));
        let mut total: u64 = gaps.clone().map(weight).sum();
        let mut tied: Vec<usize> = gaps.clone().filter(|&gap| weight(gap) > 1).collect();
        let order = |&gap: &usize| (Reverse(weight(gap)), gap);
        if tied.len() as u64 > count {
            tied.select_nth_unstable_by_key(count as usize, order);
            tied.truncate(count as usize);
        }
        tied.sort_unstable_by_key(order);
        let mut heavy = Vec::new();
        for gap in tied {
            if weight(gap) * (count + 1) <= total {
                break;
            }
            heavy.push(gap);
            (total, count) = (total - weight(gap), count - 1);
        }
        heavy.sort_unstable();

        let (mut heavy, mut so_far, mut next) = (heavy.into_iter().peekable(), 0, 1);
        let is_chosen = |gap: &usize| {
            heavy.next_if_eq(gap).is_some() || {
                so_far += weight(*gap);
                let reached = next <= count && so_far * (count + 1) >= next * total;
                next += u64::from(reached);
                reached
            }
        };
        gaps.filter(is_chosen).collect()
    }
}

/// The roundest finite decimal above `low` and at most `high`; of several, the nearest to the middle.
pub fn shortest_decimal(low: f64, high: f64) -> Option<f64> {
    if low < 0.0 && high >= 0.0 {
        return Some(0.0);
    }
    let low = if low.is_infinite() { (2.0 * high - 1.0).max(f64::MIN).min(high) } else { low };
    let high = if high.is_infinite() { (2.0 * low + 1.0).min(f64::MAX) } else { high };
    if low >= high {
        return (high < 0.0).then_some(high);
    }
    // A gap holds at most one multiple of a power of ten above its width, and some of the next below.
    let (middle, coarsest) = (low + (high - low) / 2.0, (high - low).log10().ceil() as i32);
    let candidates = (coarsest - 2..=coarsest).rev().flat_map(|power| {
        let nearest = scale(middle, -power).round();
        [nearest, nearest + 1.0, nearest - 1.0].map(|digits| (digits, power))
    });
    let mut exact = candidates.filter(|(digits, _)| digits.abs() < 2f64.powi(53));
    Some(
        exact
            .find_map(|(digits, power)| Some(scale(digits, power)).filter(|&cut| low < cut && cut <= high))
            .unwrap_or(high),
    )
}

/// `number × 10^power`, rounded once if the number is whole.
fn scale(number: f64, power: i32) -> f64 {
    let exact = |power: i32| 10u128.pow(power.unsigned_abs()) as f64;
    match power {
        0..=22 => number * exact(power),
        -22..0 => number / exact(power),
        _ => format!("{number}e{power}").parse().unwrap_or(f64::NAN),
    }
}
