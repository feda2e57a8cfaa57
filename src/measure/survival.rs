//! Right-censored times, with a proportional hazard in each leaf over the samples' Nelson-Aalen baseline.

use paretree_engines::measures::Survival;

use crate::report::{Curve, Fit};
use crate::table::{Table, Values, label_key, quoted};
use crate::{Error, Result};

/// A curve is recorded at no more times.
const MOST_TIMES: usize = 100;
/// A leaf that had no event is scored with this ratio if a new sample has one.
const LEAST_RATIO: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Times {
    pub times: Vec<f64>,
    pub events: Vec<bool>,
    /// The times of events, each with the cumulative hazard from then on.
    baseline: Vec<(f64, f64)>,
    /// The cumulative hazard at each row's time.
    hazards: Vec<f64>,
}

impl Times {
    pub fn new(times: Vec<f64>, table: &Table, event: &str) -> Result<Self> {
        if let Some(row) = times.iter().position(|&time| time < 0.0) {
            return Err(Error::Input(format!(
                "row {} has the time {}, but times go from 0 up",
                row + 1,
                times[row]
            )));
        }
        let events = events(table, event)?;
        let baseline = Survival::new(&[], &times, &events).baseline().to_vec();
        let hazard = |&time: &f64| {
            baseline
                .partition_point(|step| step.0 <= time)
                .checked_sub(1)
                .map_or(0.0, |step| baseline[step].1)
        };
        Ok(Self { hazards: times.iter().map(hazard).collect(), times, events, baseline })
    }

    /// Half the deviance of a hazard ratio for each row.
    pub fn loss(&self, ratio: impl Fn(usize) -> f64) -> f64 {
        let of_row = |(row, (&event, hazard)): (usize, (&bool, &f64))| {
            let expected = hazard * if event && ratio(row) <= 0.0 { LEAST_RATIO } else { ratio(row) };
            if event { expected - 1.0 - expected.ln() } else { expected }
        };
        self.events.iter().zip(&self.hazards).enumerate().map(of_row).sum()
    }

    /// The ratio of the events among these rows to those that the baseline expects; 1 if they tell nothing.
    pub fn fit(&self, rows: &[usize]) -> Fit {
        let events = rows.iter().filter(|&&row| self.events[row]).count() as u64;
        let expected: f64 = rows.iter().map(|&row| self.hazards[row]).sum();
        let ratio = if expected > 0.0 { events as f64 / expected } else { 1.0 };
        let chances = self.baseline.iter().map(|&(time, hazard)| (time, (-ratio * hazard).exp()));
        let median = chances.clone().find(|step| step.1 <= 0.5).map(|step| step.0);
        // Half of the times are spread evenly over the events, and half over the time that they span.
        let (count, span) = (self.baseline.len(), self.baseline[self.baseline.len() - 1].0);
        let parts = (MOST_TIMES / 2 - 1) as f64;
        let part = |step: usize| {
            [step as f64 / count as f64, self.baseline[step].0 / span].map(|share| (share * parts) as usize)
        };
        let is_kept = |step: usize| count <= MOST_TIMES || step + 1 == count || part(step) != part(step + 1);
        let curve =
            chances.enumerate().filter(|&(step, _)| is_kept(step)).map(|(_, chance)| chance).collect();
        Fit { value: ratio, survival: Some(Curve { events, median, curve }), ..Fit::default() }
    }
}

fn events(table: &Table, name: &str) -> Result<Vec<bool>> {
    let column = table.column(name)?;
    let event = |row: usize| {
        let event = match &column.values {
            Values::Numbers(numbers) => {
                [0.0, 1.0].contains(&numbers.get(row)).then(|| numbers.get(row) == 1.0)
            }
            _ => match label_key(&column.field(row)).as_str() {
                "1" | "true" | "yes" => Some(true),
                "0" | "false" | "no" => Some(false),
                _ => None,
            },
        };
        event.ok_or_else(|| {
            Error::Input(format!(
                "column {}: row {} has {}; an event is 1, true or yes, and a censored time 0, false or no",
                quoted(name),
                row + 1,
                quoted(&column.field(row))
            ))
        })
    };
    let events: Vec<_> = (0..table.rows).map(event).collect::<Result<_>>()?;
    if !events.contains(&true) {
        return Err(Error::Input(format!("column {}: no row has an event", quoted(name))));
    }
    Ok(events)
}
