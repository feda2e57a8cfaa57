//! Weights as integers in the same proportions.
//!
//! A weight with few digits is the decimal that it spells. One that fills a float, such as 1/3, is
//! the first convergent of its continued fraction that is within the float's own rounding.

use itertools::Itertools;
use num_integer::gcd;
use rustc_hash::FxHashMap;

/// The most digits that are taken as a decimal, in the order in which the readings are tried. Every
/// decimal of 15 digits survives in a float, but now and then a fraction is that short by chance.
pub(super) const READINGS: [usize; 3] = [15, 9, 17];
/// A few roundings of a float, relative to its size.
const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// A numerator and a denominator.
pub(super) type Fraction = (u128, u128);

/// The least integers in the proportions of these finite numbers, none negative; `None` on overflow.
pub(super) fn integers(numbers: &[f64], digits: usize) -> Option<Vec<u128>> {
    let distinct = numbers.iter().map(|number| number.to_bits()).unique().collect_vec();
    let fractions: Option<Vec<_>> = distinct.iter().map(|&bits| read(f64::from_bits(bits), digits)).collect();
    let scaled: FxHashMap<_, _> = distinct.into_iter().zip(in_proportion(&fractions?)?).collect();
    Some(numbers.iter().map(|number| scaled[&number.to_bits()]).collect())
}

/// The least integers in the proportions of these fractions; `None` on overflow.
pub(super) fn in_proportion(fractions: &[Fraction]) -> Option<Vec<u128>> {
    let multiple =
        fractions.iter().try_fold(1, |so_far, &(_, below)| below.checked_mul(so_far / gcd(so_far, below)))?;
    let scaled: Vec<_> =
        fractions.iter().map(|&(above, below)| above.checked_mul(multiple / below)).collect::<Option<_>>()?;
    let common = scaled.iter().copied().fold(0, gcd).max(1);
    Some(scaled.into_iter().map(|integer| integer / common).collect())
}

fn read(number: f64, most_digits: usize) -> Option<Fraction> {
    let text = format!("{:e}", number.abs());
    let (mantissa, exponent) = text.split_once('e')?;
    let digits = mantissa.replace('.', "");
    if digits.len() > most_digits && number.fract() != 0.0 {
        return convergent(number);
    }
    let (above, power) =
        (digits.parse::<u128>().ok()?, exponent.parse::<i32>().ok()? + 1 - digits.len() as i32);
    let scale = 10u128.checked_pow(power.unsigned_abs())?;
    Some(if power < 0 { (above, scale) } else { (above.checked_mul(scale)?, 1) })
}

fn convergent(number: f64) -> Option<Fraction> {
    let shift = (0..127).find(|&shift| (number * 2f64.powi(shift)).fract() == 0.0)?;
    let mut rest = ((number * 2f64.powi(shift)) as u128, 1u128 << shift);
    let (mut before, mut last): (Fraction, Fraction) = ((0, 1), (1, 0));
    while last.1 == 0 || (last.0 as f64 / last.1 as f64 - number).abs() > ROUNDING * number {
        let whole = rest.0.checked_div(rest.1)?;
        rest = (rest.1, rest.0 % rest.1);
        (before, last) = (last, (whole * last.0 + before.0, whole * last.1 + before.1));
    }
    Some(last)
}

#[cfg(test)]
mod tests {
    use super::integers;

    #[test]
    fn decimals_and_fractions_keep_their_proportions() {
        assert_eq!(integers(&[0.1, 0.25, 0.0, 3e2], 15).unwrap(), [2, 5, 0, 6000]);
        assert_eq!(integers(&[1.0 / 3.0, 0.5, 2.0 / 7.0, 0.1 + 0.2], 15).unwrap(), [70, 105, 60, 63]);
        assert_eq!(integers(&[1.0, 1.00000000000001], 15).unwrap(), [10u128.pow(14), 10u128.pow(14) + 1]);
        assert_eq!(integers(&[1e-30, 1e30], 15), None);
    }
}
