//! Right-censored times, with a proportional hazard in each leaf over one Nelson-Aalen baseline Λ.
//!
//! A leaf with E events, whose rows' Λ(t) add up to H, has the hazard ratio E/H. Its loss is half
//! its deviance: `−Σ ln Λ(t) − E·ln(E/H)`, with the sum over its events (LeBlanc and Crowley, 1992).

use itertools::Itertools;
use paretree_model::Front;

use super::Setting;
use crate::search::space::{Block, Stats};
use crate::search::tree::measure::fitted::{self, Formula, TICKS};

/// What the baseline adds up to over all rows, once it is scaled to integers.
const TOTAL: f64 = (1u64 << 54) as f64;

/// Times to explain.
#[derive(Clone, Debug)]
pub struct Survival<'a> {
    cell_of_row: &'a [u32],
    events: &'a [bool],
    /// Λ at each row's time.
    hazards: Vec<f64>,
    baseline: Vec<(f64, f64)>,
}

impl<'a> Survival<'a> {
    /// For each row: its cell, a finite time, and whether the event happened then or was censored.
    pub fn new(cell_of_row: &'a [u32], times: &[f64], events: &'a [bool]) -> Self {
        let rows: Vec<_> = (0..times.len()).sorted_by(|&a, &b| times[a].total_cmp(&times[b])).collect();
        let (mut hazards, mut baseline) = (vec![0.0; times.len()], Vec::new());
        let (mut at_risk, mut hazard) = (times.len(), 0.0);
        for tied in rows.chunk_by(|&a, &b| times[a] == times[b]) {
            let count = tied.iter().filter(|&&row| events[row]).count();
            hazard += count as f64 / at_risk as f64;
            baseline.extend((count > 0).then_some((times[tied[0]], hazard)));
            tied.iter().for_each(|&row| hazards[row] = hazard);
            at_risk -= tied.len();
        }
        Self { cell_of_row, events, hazards, baseline }
    }

    /// Each time of an event, with Λ from then on. A leaf survives with chance `exp(−ratio × Λ)`.
    pub fn baseline(&self) -> &[(f64, f64)] {
        &self.baseline
    }

    /// The hazard ratio of a leaf with these rows; 1 if they tell nothing.
    pub fn fit(&self, rows: &[usize]) -> f64 {
        let hazard: f64 = rows.iter().map(|&row| self.hazards[row]).sum();
        if hazard > 0.0 { rows.iter().filter(|&&row| self.events[row]).count() as f64 / hazard } else { 1.0 }
    }

    pub(super) fn tick(&self) -> f64 {
        self.events.iter().filter(|&&event| event).count().max(1) as f64 / TICKS
    }

    pub(super) fn front(&self, setting: Setting) -> Front {
        let scale = TOTAL / (self.tick() * TICKS);
        let stats = Stats::of_rows(self.cell_of_row, setting.problem.cells.len(), 4, |row| {
            let (event, hazard) = (self.events[row], self.hazards[row]);
            let surprise = if event { -hazard.ln() } else { 0.0 };
            [1, event.into(), (hazard * scale).round() as i64, (surprise * scale).round() as i64]
        });
        fitted::front(Deviance { scale }, stats, setting)
    }
}

struct Deviance {
    scale: f64,
}

impl Formula for Deviance {
    #[inline(always)]
    fn ticks(&self, sums: impl Fn(usize) -> Block<f64>) -> Block<f64> {
        let events = sums(1).map(|events| events * self.scale);
        let fit = events.zip(
            sums(2),
            #[inline(always)]
            |events, hazard| events * ln(events.max(1.0) / hazard.max(1.0)),
        );
        sums(3).minus(fit).map(|loss| loss * (TICKS / TOTAL))
    }
}

/// The logarithm of a positive normal number, in arithmetic that vectorises and is the same on every
/// machine: `ln(m·2^k) = k·ln 2 + 2·atanh((m − 1)/(m + 1))`, with m between √½ and √2.
#[inline(always)]
fn ln(value: f64) -> f64 {
    let exponent = (value.to_bits() as i64 - std::f64::consts::FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let mantissa = f64::from_bits((value.to_bits() as i64 - (exponent << 52)) as u64);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let (z2, z4) = (z * z, z * z * (z * z));
    let low = (1.0 + z2 * (1.0 / 3.0)) + z4 * (1.0 / 5.0 + z2 * (1.0 / 7.0));
    let high = (1.0 / 9.0 + z2 * (1.0 / 11.0)) + z4 * (1.0 / 13.0 + z2 * (1.0 / 15.0) + z4 * (1.0 / 17.0));
    exponent as f64 * std::f64::consts::LN_2 + 2.0 * z * (low + z4 * z4 * high)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ln_agrees_with_the_library() {
        for value in (-4000..4000).map(|step| 1.01f64.powi(step)) {
            assert!((super::ln(value) - value.ln()).abs() < 2e-14, "{value}");
        }
    }
}
