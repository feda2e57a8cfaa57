//! Which point is meant: the recommended one, or one by cost or by correctness.

use itertools::Itertools;
use paretree_model::{Class, Cost};

use super::{ClassFront, Point, Report};
use crate::{Error, Result};

/// How [`Report::recommended`] chooses, in plain words.
pub const RECOMMENDATION_RULE: &str = "the simplest model that gets at least 90% of the way from the best constant answer to the most correct model";
const RECOMMENDED_GAIN: f64 = 0.9;

/// A way to name one point of a front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// By [`RECOMMENDATION_RULE`].
    Recommended,
    /// The most correct.
    Last,
    /// The most correct of at most this cost.
    Cost(Cost),
    /// The cheapest of at least this correctness.
    Correctness(f64),
}

impl Report {
    /// The front of this class, or the first.
    pub fn front(&self, class: Option<Class>) -> Result<&ClassFront> {
        let Some(class) = class else { return Ok(&self.first) };
        self.fronts().find(|front| front.class == class).ok_or_else(|| {
            let held = self.fronts().map(|front| front.class.name()).join(", ");
            Error::Input(format!("the report has no front of the class {}; it has: {held}", class.name()))
        })
    }

    /// The most correct tree of at most this disparity.
    pub fn best_within_disparity(&self, most: f64) -> Result<&Point> {
        let Some(scoring) = self.scoring.as_ref().filter(|scoring| scoring.group.is_some()) else {
            return Err(Error::Input("the report has no disparities; make it with --group".into()));
        };
        if let Some(limit) = scoring.max_disparity.filter(|&limit| limit != most) {
            return Err(Error::Input(format!(
                "the report has the best trees for a disparity of {limit} only; to choose among all limits, make \
                 it with --group and no --max-disparity"
            )));
        }
        let fair = self.every_point().filter(|point| point.disparity.is_some_and(|found| found <= most));
        let best = fair.min_by(|a, b| a.loss.0.total_cmp(&b.loss.0).then(a.cost.cmp(&b.cost)));
        best.ok_or_else(|| Error::Input(format!("no model has a disparity of {most} or less")))
    }

    /// The point that [`RECOMMENDATION_RULE`] picks among all classes. Ties go to the earlier class.
    pub fn recommended(&self) -> (&ClassFront, &Point) {
        recommend(&self.fronts().collect_vec())
    }
}

impl ClassFront {
    /// The point that is meant.
    pub fn choose(&self, choice: Choice) -> Result<&Point> {
        let (first, last) = (&self.points[0], &self.points[self.points.len() - 1]);
        match choice {
            Choice::Recommended => Ok(recommend(&[self]).1),
            Choice::Last => Ok(last),
            Choice::Cost(cost) => self.points.iter().rfind(|point| point.cost <= cost).ok_or_else(|| {
                Error::Input(format!("no model costs {cost} or less; the cheapest costs {}", first.cost))
            }),
            Choice::Correctness(_) if first.control.is_some() => {
                Err(Error::Input("controllers have steps, not correctness; choose one by its cost".into()))
            }
            Choice::Correctness(least) => {
                self.points.iter().find(|point| reaches(point, least)).ok_or_else(|| {
                    Error::Input(format!(
                        "no model reaches a correctness of {least}; the best has {}",
                        last.correctness
                    ))
                })
            }
        }
    }
}

/// Correctness is a rounded quotient, so 93 right of 100 may fall a hair short of 0.93.
fn reaches(point: &Point, correctness: f64) -> bool {
    point.correctness >= correctness - 1e-12
}

fn recommend<'a>(fronts: &[&'a ClassFront]) -> (&'a ClassFront, &'a Point) {
    let points = || fronts.iter().flat_map(|&front| front.points.iter().map(move |point| (front, point)));
    let start = fronts[0].points[0].correctness;
    let best = points().map(|(_, point)| point.correctness).fold(start, f64::max);
    points()
        .filter(|(_, point)| reaches(point, start + RECOMMENDED_GAIN * (best - start)))
        .min_by(|(_, a), (_, b)| a.cost.cmp(&b.cost).then(b.correctness.total_cmp(&a.correctness)))
        .unwrap_or((fronts[0], &fronts[0].points[0]))
}
