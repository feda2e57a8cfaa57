//! A column's thresholds. Those of a range are counted in decimal, so each is the short number that is printed.

use paretree_control::Task;

use super::Column;

impl Column {
    /// Ascending; or what is wrong.
    pub(super) fn thresholds(&self) -> Result<Vec<f64>, String> {
        let numbers = self.range.iter().chain(&self.cuts).flatten().chain(&self.step);
        if let Some(number) = numbers.copied().find(|number| !number.is_finite()) {
            return Err(format!("its numbers must be finite, not {number}"));
        }
        let thresholds = match (self.range.as_deref(), self.step, &self.cuts) {
            (None, None, cuts) => cuts.clone().unwrap_or_default(),
            (Some(&[low, high]), Some(step), None) if low <= high && step > 0.0 => {
                grid(low, high, step).ok_or("its `step` is too fine for its `range`")?
            }
            (Some(_), Some(_), None) => {
                return Err("its `range` must be [low, high], and its `step` above 0".into());
            }
            _ => return Err("give either `range` and `step`, or `cuts`".into()),
        };
        if thresholds.len() > Task::MOST_THRESHOLDS {
            return Err(format!("it has more than {} thresholds", Task::MOST_THRESHOLDS));
        }
        match thresholds.windows(2).find(|pair| pair[0] >= pair[1]) {
            Some(pair) => Err(format!("its thresholds must rise, but {} comes before {}", pair[0], pair[1])),
            None => Ok(thresholds),
        }
    }
}

/// It stops one past the most that are allowed.
fn grid(low: f64, high: f64, step: f64) -> Option<Vec<f64>> {
    let (low, step) = (decimal(low)?, decimal(step)?);
    let power = if low.0 == 0 { step.1 } else { low.1.min(step.1) };
    let units = |(digits, own): (i128, i32)| match digits {
        0 => Some(0),
        _ => digits.checked_mul(10i128.checked_pow((own - power).unsigned_abs())?),
    };
    let (low, step) = (units(low)?, units(step)?);
    let nth = |index: i128| format!("{}e{power}", low.checked_add(step.checked_mul(index)?)?).parse().ok();
    (0..=Task::MOST_THRESHOLDS as i128)
        .map(nth)
        .take_while(|next| next.is_none_or(|next| next <= high))
        .collect()
}

/// The digits and the power of ten of the shortest decimal that reads as this number.
fn decimal(number: f64) -> Option<(i128, i32)> {
    let text = format!("{number:e}");
    let (digits, power) = text.split_once('e')?;
    let places = digits.split_once('.').map_or(0, |(_, places)| places.len());
    Some((digits.replace('.', "").parse().ok()?, power.parse::<i32>().ok()? - places as i32))
}
