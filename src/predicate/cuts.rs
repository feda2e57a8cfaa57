//! Where automatic cuts go. A cut lies in a gap between two neighbouring values: above the lower one, and
//! at or below the upper one.

use std::cmp::Reverse;
use std::str::FromStr;

use paretree_model::Budget;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spec::Scalar;
use crate::table::Numbers;
use crate::{Result, limits};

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
    /// The values, as [`flip`] gives them.
    keys: Vec<i64>,
    counts: Vec<u32>,
    /// The number of values that are not missing.
    pub rows: usize,
}

/// Integers sort faster than floats, and this map of a float's bits keeps the order. It is its own inverse.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn key(number: f64) -> i64 {
    flip((number + 0.0).to_bits() as i64)
}

impl Histogram {
    pub fn new(numbers: &Numbers, budget: &Budget) -> Result<Self> {
        let Some(floats) = numbers.floats() else {
            return Ok(Self::of_digits(numbers.digits().unwrap_or(&[])));
        };
        if let Some(histogram) = Self::of_small_integers(floats) {
            return Ok(histogram);
        }
        let mut keys: Vec<i64> =
            floats.iter().map(|&number| if number.is_nan() { i64::MAX } else { key(number) }).collect();
        sort(&mut keys, budget)?;
        let rows = keys.partition_point(|&key| key < i64::MAX);
        // No branch, since repeats come at random.
        let (mut counts, mut distinct, mut run, mut before) = (vec![0; rows], 0, 0, i64::MAX);
        for row in 0..rows {
            let is_new = keys[row] != before;
            (before, distinct) = (keys[row], distinct + usize::from(is_new));
            run = std::hint::select_unpredictable(is_new, 1, run + 1);
            (keys[distinct - 1], counts[distinct - 1]) = (before, run);
        }
        keys.truncate(distinct);
        counts.truncate(distinct);
        Ok(Self { keys, counts, rows })
    }

    fn of_digits(digits: &[u8]) -> Self {
        let highest = digits.iter().fold(0, |most, &digit| digit.max(most));
        Self::of_counts((0..=highest).map(|digit| memchr::memchr_iter(digit, digits).count() as u32))
    }

    /// Ages, counts and days need no sorting.
    fn of_small_integers(floats: &[f64]) -> Option<Self> {
        let (most, mut counts) = ((4 * floats.len()).min(1 << 18), Vec::new());
        for &number in floats.iter().filter(|number| !number.is_nan()) {
            let integer = number as i32;
            if f64::from(integer) != number || integer as usize >= most {
                return None;
            }
            if counts.len() <= integer as usize {
                counts.resize(integer as usize + 1, 0);
            }
            counts[integer as usize] += 1;
        }
        Some(Self::of_counts(counts.into_iter()))
    }

    /// From the number of zeros, of ones, and so on.
    fn of_counts(counts: impl Iterator<Item = u32>) -> Self {
        let counted = counts.zip(0u32..).filter(|&(count, _)| count > 0);
        let (keys, counts): (_, Vec<u32>) = counted.map(|(count, value)| (key(value.into()), count)).unzip();
        Self { keys, rows: counts.iter().map(|&count| count as usize).sum(), counts }
    }

    fn value(&self, at: usize) -> f64 {
        f64::from_bits(flip(self.keys[at]) as u64)
    }

    /// A value that is on the larger side of every cut.
    pub fn median(&self) -> Option<f64> {
        let mut so_far = 0;
        let is_middle = |&count: &u32| {
            so_far += count as usize;
            2 * so_far >= self.rows
        };
        self.counts.iter().position(is_middle).map(|at| self.value(at))
    }

    /// The number of cuts that it would get.
    fn count(&self, wanted: Cuts) -> usize {
        let gaps = self.keys.len().saturating_sub(1);
        if let Cuts::Quantiles(count) = wanted { gaps.min(count as usize) } else { gaps }
    }

    /// The cuts, ascending. For `dates`, each is the first day of its upper side.
    pub fn cuts(&self, wanted: Cuts, dates: bool, budget: &Budget) -> Result<Vec<f64>> {
        let cut = |&gap: &usize| match dates {
            true => Some(self.value(gap + 1)),
            false => shortest_decimal(self.value(gap), self.value(gap + 1)),
        };
        let count = self.count(wanted);
        let gaps =
            if count + 1 < self.keys.len() { self.quantile_gaps(count as u64) } else { (0..count).collect() };
        let mut cuts = Vec::with_capacity(count);
        for gaps in gaps.chunks(1 << 17) {
            // A cut takes as long as ten values.
            limits::stop_if_interrupted(budget, 10 * count)?;
            cuts.extend(gaps.iter().filter_map(cut));
        }
        Ok(cuts)
    }

    /// Exactly `count` gaps, of more than that many.
    ///
    /// A gap weighs as much as the more frequent value beside it. Plain quantiles would pile up on a
    /// value that fills most of a column, so a gap that outweighs the step between quantiles is taken
    /// outright, and the other cuts divide the other gaps evenly.
    fn quantile_gaps(&self, count: u64) -> Vec<usize> {
        let mut weights: Vec<u32> =
            self.counts.iter().zip(&self.counts[1..]).map(|(a, b)| *a.max(b)).collect();
        let mut gaps = heavy_gaps(&weights, count);
        gaps.iter().for_each(|&gap| weights[gap] = 0);
        let (total, count) = (sum(&weights), count - gaps.len() as u64);
        let (mut rest, mut so_far) = (weights.iter().enumerate(), 0);
        for next in 1..=count {
            let needed = (next * total).div_ceil(count + 1);
            let reached = rest.find(|&(_, &weight)| {
                so_far += u64::from(weight);
                so_far >= needed && weight > 0
            });
            gaps.extend(reached.map(|(gap, _)| gap));
        }
        gaps.sort_unstable();
        gaps
    }
}

fn sum(weights: &[u32]) -> u64 {
    weights.iter().map(|&weight| u64::from(weight)).sum()
}

/// From the heaviest down, the gaps that outweigh the step between the quantiles that are left.
fn heavy_gaps(weights: &[u32], mut count: u64) -> Vec<usize> {
    let (mut total, heaviest) = (sum(weights), weights.iter().copied().fold(0, u32::max));
    if u64::from(heaviest) * (count + 1) <= total {
        return Vec::new();
    }
    let mut tied: Vec<usize> = (0..weights.len()).filter(|&gap| weights[gap] > 1).collect();
    let order = |&gap: &usize| (Reverse(weights[gap]), gap);
    if tied.len() as u64 > count {
        tied.select_nth_unstable_by_key(count as usize, order);
        tied.truncate(count as usize);
    }
    tied.sort_unstable_by_key(order);
    let is_heavy = |&gap: &usize| {
        let outweighs = u64::from(weights[gap]) * (count + 1) > total;
        (total, count) = (total - u64::from(weights[gap]), count - 1);
        outweighs
    };
    tied.into_iter().take_while(is_heavy).collect()
}

/// Sorts in parts, between which Ctrl-C is noticed.
fn sort(keys: &mut [i64], budget: &Budget) -> Result<()> {
    limits::stop_if_interrupted(budget, 2 * keys.len())?;
    if keys.len() < limits::QUICK_VALUES {
        keys.sort_unstable();
        return Ok(());
    }
    let (below, _, above) = keys.select_nth_unstable(keys.len() / 2);
    sort(below, budget).and_then(|()| sort(above, budget))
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
