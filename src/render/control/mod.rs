//! The views of a report of controllers. It has steps and starts where others have agreement and samples.

pub(super) mod page;
mod plots;
pub(super) mod text;

pub(super) use plots::front_plot;
pub use plots::trajectory_plot;

use super::figures::{Count, counted};
use super::limits_in_words;
use crate::report::{Ending, Goal, Point, Report, System, Trajectory};

/// How [`Report::recommended`] chooses among controllers.
const RECOMMENDATION_RULE: &str = "the smallest controller that gets at least 90% of the way from the best constant action to the best controller, where a miss counts as one step past the horizon";

/// Puts a report of controllers into words, which are not yet escaped.
#[derive(Clone, Copy)]
pub(crate) struct Controllers<'a> {
    pub report: &'a Report,
    pub system: &'a System,
}

impl System {
    /// What a controller with this loss does, in words that complete "It ...".
    pub(crate) fn outcome(&self, loss: u64) -> String {
        match (self.goal, self.steps(loss)) {
            (_, None) => "misses the target".to_owned(),
            (Goal::Reach, Some(steps)) => format!("reaches the target in {}", counted(steps, "step")),
            (Goal::Safe, Some(_)) if loss == 0 => {
                format!("stays safe up to the horizon of {}", counted(self.horizon, "step"))
            }
            (Goal::Safe, Some(steps)) => format!("stays safe for {}", counted(steps, "step")),
        }
    }
}

impl<'a> Controllers<'a> {
    /// `None` for any other report.
    pub fn of(report: &'a Report) -> Option<Self> {
        Some(Self { report, system: report.control.as_ref()? })
    }

    fn aim(self) -> &'static str {
        match self.system.goal {
            Goal::Reach => "reach the target soonest",
            Goal::Safe => "stay safe longest",
        }
    }

    /// Words that complete "It ...".
    pub fn score(self, point: &Point) -> String {
        let outcome = self.system.outcome(point.loss.0 as u64);
        match self.report.samples {
            1 => outcome,
            starts if point.steps().is_none() => {
                format!("{outcome} from {} of {} starts", Count(point.errors), Count(starts))
            }
            starts => format!("{outcome} from the worst of {} starts", Count(starts)),
        }
    }

    /// What misses the target is not recommended, even if nothing does better.
    fn recommends(self, point: &Point) -> bool {
        std::ptr::eq(point, self.report.recommended().1) && point.steps().is_some()
    }

    /// What is proven about a point.
    pub fn status(self, point: &Point) -> &'static str {
        if point.optimal { "proven best" } else { "unproven" }
    }

    /// The heading of a column or axis of steps.
    fn steps_heading(self) -> &'static str {
        match self.system.goal {
            Goal::Reach => "steps to the target",
            Goal::Safe => "safe steps",
        }
    }

    fn steps_figure(point: &Point) -> String {
        point.steps().map_or("missed".to_owned(), |steps| Count(steps).to_string())
    }

    /// A header, then a row for each point.
    pub fn front_table(self) -> Vec<Vec<String>> {
        let row = |point: &Point| {
            vec![point.size.to_string(), Self::steps_figure(point), self.status(point).to_owned()]
        };
        let header = ["size", self.steps_heading(), "status"].map(String::from).to_vec();
        [header].into_iter().chain(self.report.first.points.iter().map(row)).collect()
    }

    /// What was searched.
    pub fn scope(self) -> String {
        let limits = self.report.first.limits.iter().map(|limits| limits_in_words(limits) + ", ");
        let System { thresholds, horizon, .. } = *self.system;
        let (thresholds, horizon) = (counted(thresholds as u64, "threshold"), counted(horizon, "step"));
        format!("{}with {thresholds}, for up to {horizon}", String::from_iter(limits))
    }

    /// How far the proof got, if not to the end; or that the goal is out of reach.
    pub fn warning(self) -> Option<String> {
        let front = &self.report.first;
        let is_missed = front.points.iter().all(|point| point.steps().is_none());
        if front.complete {
            let from = if self.report.samples > 1 { " from every start" } else { "" };
            return is_missed.then(|| format!("No controller within these limits reaches the target{from}."));
        }
        let is_met = |&&(size, bound): &&(u64, _)| {
            front.points.iter().any(|point| point.cost <= size && point.loss <= bound)
        };
        let proven = front.lower_bounds.iter().take_while(is_met).last().map_or(0, |bound| bound.0);
        Some(format!(
            "The search stopped early. It is complete up to size {proven}; better controllers of larger sizes may exist."
        ))
    }

    /// How a trajectory ends.
    fn ending(trajectory: &Trajectory) -> String {
        let steps = Count(trajectory.steps);
        match trajectory.ending {
            Ending::Reached => format!("reaches the target at step {steps}"),
            Ending::Failed => format!("fails at step {steps}"),
            Ending::Horizon => format!("still runs at the horizon, step {steps}"),
        }
    }

    /// The trajectories with the numbers of their starts, counted from 1, the worst first.
    fn worst_first(self, point: &Point) -> Vec<(usize, &Trajectory)> {
        let mut numbered: Vec<_> = (1..).zip(point.trajectories()).collect();
        numbered.sort_by_key(|&(_, trajectory)| std::cmp::Reverse(self.system.loss([trajectory])));
        numbered
    }
}
