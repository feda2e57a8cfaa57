//! Confidence limits for the rate of an event, from how often it occurred.

use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::ln_gamma;

use super::Interval;

/// The exact (Clopper-Pearson) interval for a rate, from a number of trials that was fixed in advance.
/// It misses with probability at most `delta`.
pub fn exact_interval(hits: u64, trials: u64, delta: f64) -> Interval {
    let upper = |hits: u64| {
        boundary(hits as f64 / trials.max(1) as f64, |rate| {
            ln_at_most(hits, trials, rate) >= (delta / 2.0).ln()
        })
    };
    Interval { low: 1.0 - upper(trials - hits), high: upper(hits) }
}

/// ln P(at most `hits`), for a rate above `hits / trials`, where the terms fall away from `hits`.
fn ln_at_most(hits: u64, trials: u64, rate: f64) -> f64 {
    let (mut term, mut sum) = (1.0, 1.0);
    for count in (1..=hits).rev() {
        term *= count as f64 / (trials - count + 1) as f64 * (1.0 - rate) / rate;
        sum += term;
        if term < 1e-17 {
            break;
        }
    }
    ln_binomial(trials, hits) + ln_likelihood(hits as f64, trials as f64, rate) + f64::ln(sum)
}

/// An upper limit that holds at every number of trials at once, except with probability `exp(-surprise)`.
///
/// Under the true rate p, 1 / ((n + 1) Binomial(hits; n, p)) is a martingale with mean 1: it is the
/// likelihood ratio of a uniform prior against p. By Ville's inequality it never reaches `exp(surprise)`,
/// except with that probability. The same event gives [`anytime_lower`]. Both rise with `hits`.
pub(super) fn anytime_upper(hits: f64, trials: f64, surprise: f64) -> f64 {
    if hits >= trials {
        return 1.0;
    }
    let ln_ways = ln_gamma(trials + 2.0) - ln_gamma(hits + 1.0) - ln_gamma(trials - hits + 1.0);
    boundary(hits / trials, |rate| ln_ways + ln_likelihood(hits, trials, rate) >= -surprise)
}

/// The lower limit that goes with [`anytime_upper`].
pub(super) fn anytime_lower(hits: f64, trials: f64, surprise: f64) -> f64 {
    1.0 - anytime_upper(trials - hits.max(0.0), trials, surprise)
}

fn ln_likelihood(hits: f64, trials: f64, rate: f64) -> f64 {
    hits * rate.ln() + (trials - hits) * (-rate).ln_1p()
}

/// Where rates above `from` stop being plausible, rounded outwards.
fn boundary(from: f64, is_plausible: impl Fn(f64) -> bool) -> f64 {
    let (mut inside, mut outside) = (from, 1.0);
    while outside - inside > 1e-10 {
        let middle = f64::midpoint(inside, outside);
        *if is_plausible(middle) { &mut inside } else { &mut outside } = middle;
    }
    outside
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_intervals_match_the_beta_quantiles() {
        // From scipy.stats.beta.ppf.
        let known = [(0, 10, 0.0, 0.308497), (5, 10, 0.187086, 0.812914), (10, 10, 0.691503, 1.0)];
        for (hits, trials, low, high) in known.into_iter().chain([(500_000, 1_000_000, 0.499020, 0.500980)]) {
            let interval = exact_interval(hits, trials, 0.05);
            assert!((interval.low - low).abs() < 1e-6 && (interval.high - high).abs() < 1e-6, "{interval:?}");
        }
    }

    /// Sums, over all paths, the chance that the rate is ever outside the limits.
    #[test]
    fn anytime_limits_hold_at_every_count_at_once() {
        let delta: f64 = 0.2;
        for rate in [0.02, 0.3, 0.5] {
            let mut inside = vec![1.0];
            for trials in 1..=150 {
                let step = |hits: usize| {
                    let (count, trials) = (hits as f64, f64::from(trials));
                    let limits =
                        anytime_lower(count, trials, -delta.ln())..=anytime_upper(count, trials, -delta.ln());
                    let chance = inside.get(hits).unwrap_or(&0.0) * (1.0 - rate)
                        + hits.checked_sub(1).map_or(0.0, |before| inside[before] * rate);
                    if limits.contains(&rate) { chance } else { 0.0 }
                };
                inside = (0..=inside.len()).map(step).collect();
            }
            let missed = 1.0 - inside.iter().sum::<f64>();
            assert!(missed <= delta && missed > delta / 20.0, "{missed} at {rate}");
        }
    }
}
