//! The words and figures that depend on the measure. They are not yet escaped.

use super::figures::{Percent, counted, significant};
use crate::measure::group_name;
use crate::report::{Fit, Measure, Point, Report};

type Figure = fn(&Report, &Point) -> Option<String>;

/// The figures that only some measures have, each with its heading.
const FIGURES: [(&str, Figure); 8] = [
    ("mean cost", |_, point| point.mean_cost.map(|cost| format!("{cost:.3}"))),
    ("agreement", |report, point| {
        let differs = report.measure != Measure::Accuracy || report.scoring.as_ref()?.is_weighted();
        (differs && !report.measure.is_numeric()).then(|| percent(1.0 - report.share(point.errors)))
    }),
    ("RMS error", |report, point| {
        (report.measure == Measure::SquaredError)
            .then(|| significant((point.loss.0 / report.samples as f64).sqrt(), 4))
    }),
    ("disparity", |_, point| point.disparity.map(percent)),
    ("held out", |_, point| point.held_out.map(percent)),
    ("held-out disparity", |_, point| point.held_out_disparity.map(percent)),
    ("hybrid", |_, point| point.hybrid.as_ref().map(|hybrid| percent(hybrid.correctness))),
    ("hybrid held out", |_, point| point.hybrid.as_ref()?.held_out.map(percent)),
];

fn percent(share: f64) -> String {
    Percent::fine(share).to_string()
}

/// A point's further figures with their headings, which all points of a front share.
pub(super) fn figures(report: &Report, point: &Point) -> Vec<(&'static str, String)> {
    FIGURES.iter().filter_map(|&(heading, figure)| Some((heading, figure(report, point)?))).collect()
}

/// What correctness is, in words that complete "Correctness is ...".
pub(super) fn meaning(report: &Report) -> String {
    let scoring = report.scoring.clone().unwrap_or_default();
    let weighted = if scoring.is_weighted() { ", with the weights that were given" } else { "" };
    let meaning = match report.measure {
        Measure::Accuracy if !scoring.error_costs.is_empty() => {
            "1 less the cost of a model’s errors, as a share of the cost of the worst answers"
        }
        Measure::Accuracy => "the share of samples on which a model gives the black box’s answer",
        Measure::BalancedAccuracy => {
            "balanced accuracy: the mean, over the black box’s labels, of a model’s agreement on each"
        }
        Measure::F1 => &format!("the F1 score for “{}”", scoring.positive.unwrap_or_default()),
        Measure::LeafAccuracy => "the agreement of a tree’s worst leaf with the black box",
        Measure::SquaredError => {
            "R²: the share of the variance of the black box’s numbers that a model explains"
        }
        Measure::Survival => "the share of the deviance of one common hazard that a tree explains",
        Measure::Steps => "1 less a controller’s loss in steps, as a share of the worst",
    };
    let slack = scoring.tolerance.map(|tolerance| format!(" (optimal to within {})", at_least(tolerance)));
    format!("{meaning}{weighted}{}", slack.unwrap_or_default())
}

/// One significant digit, rounded up so that a tolerance is never understated.
fn at_least(tolerance: f64) -> String {
    let nearest = format!("{tolerance:.0e}");
    if nearest.parse().is_ok_and(|nearest: f64| nearest >= tolerance) {
        return nearest;
    }
    format!("{:.0e}", tolerance + 0.5 * 10f64.powf(tolerance.log10().floor()))
}

/// A sentence for each further figure of a report.
pub(super) fn glossary(report: &Report) -> Vec<String> {
    let Some(scoring) = &report.scoring else { return Vec::new() };
    let entry = |(heading, _): (&str, String)| {
        Some(match heading {
            "mean cost" => {
                "Cost is summed over the tests that each sample meets; mean cost is that for one sample."
                    .into()
            }
            "agreement" => "Agreement is the plain share of samples that get the black box’s answer.".into(),
            "disparity" => format!(
                "Disparity is the difference in how often samples with {} and the others get a label.{}{}",
                group_name(scoring.group.as_ref()?),
                scoring.group_rates.zip(report.labels.last()).map_or(String::new(), |(rates, label)| {
                    let [first, others] = rates.map(percent);
                    format!(
                        " The black box gives “{label}” to {first} of the first and {others} of the others."
                    )
                }),
                scoring.max_disparity.map_or(String::new(), |most| {
                    format!(
                        " At most {} was allowed; a run without --max-disparity shows what each limit costs.",
                        percent(most)
                    )
                })
            ),
            "held out" => {
                "Held out is correctness on samples that had no part in choosing the models.".into()
            }
            "hybrid" => {
                "Hybrid is the agreement with a further tree inside each leaf; --extended chooses that model."
                    .into()
            }
            _ => return None,
        })
    };
    figures(report, &report.first.points[0]).into_iter().filter_map(entry).collect()
}

/// The title of an axis that shows correctness.
pub(super) fn axis(report: &Report) -> &'static str {
    match report.measure {
        Measure::Accuracy if report.scoring.as_ref().is_some_and(|scoring| scoring.is_weighted()) => {
            "Correctness (weighted agreement)"
        }
        Measure::Accuracy => "Correctness (agreement with the black box)",
        Measure::BalancedAccuracy => "Correctness (balanced accuracy)",
        Measure::F1 => "Correctness (F1)",
        Measure::LeafAccuracy => "Correctness (agreement of the worst leaf)",
        Measure::SquaredError => "Correctness (R²)",
        Measure::Survival => "Correctness (deviance explained)",
        Measure::Steps => "Steps",
    }
}

/// A leaf's answer, with so many significant digits.
pub(crate) fn fit_words(fit: &Fit, digits: usize) -> String {
    let value = significant(fit.value, digits);
    let signed = |number: f64| {
        format!("{} {}", if number < 0.0 { '−' } else { '+' }, significant(number.abs(), digits))
    };
    match &fit.trend {
        Some(trend) => {
            format!("{value} {} × ({} {})", signed(trend.slope), trend.column, signed(-trend.centre))
        }
        None if fit.survival.is_some() => format!("hazard × {value}"),
        None => value,
    }
}

/// How well a leaf's fit does, or what it foretells.
pub(super) fn fit_note(fit: &Fit) -> String {
    match (&fit.survival, fit.error) {
        (Some(curve), _) => {
            let median = curve.median.map_or("not reached".to_owned(), |median| significant(median, 4));
            format!("{}, median {median}", counted(curve.events, "event"))
        }
        (None, error) => error.map_or(String::new(), |error| format!("RMS error {}", significant(error, 3))),
    }
}
