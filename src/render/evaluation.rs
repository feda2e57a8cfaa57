//! What the terminal shows of an evaluation.

use super::figures::{Count, Percent, counted, interval};
use super::typeset::{headed, paragraph, table};
use super::{Style, put};
use crate::pac::confidence;
use crate::report::{Evaluation, Role, Score};

/// The scores of all models on new samples.
pub fn evaluation(evaluation: &Evaluation, style: Style) -> String {
    if evaluation.points.iter().all(|score| score.interval.is_none()) {
        return measured_evaluation(evaluation, style);
    }
    let header = ["class", "cost", "errors", "correctness", "interval", "in the report", "change"];
    let mut rows = vec![header.map(String::from).to_vec()];
    rows.extend(evaluation.points.iter().map(|score| {
        let change = match (score.changed, score.correctness < score.reported) {
            (false, _) => "within chance",
            (true, true) => "WORSE",
            (true, false) => "better",
        };
        vec![
            score.class.name().to_owned(),
            score.cost.to_string(),
            Count(score.errors).to_string(),
            Percent::fine(score.correctness).to_string(),
            score.interval.map(interval).unwrap_or_default(),
            Percent::fine(score.reported).to_string(),
            change.to_owned(),
        ]
    }));
    let out = &mut format!("{}\n", style.bold(&format!("On {}", counted(evaluation.samples, "new sample"))));
    put!(out, "{}\n", table(&rows, style));
    let confidence = confidence(evaluation.delta);
    paragraph(
        out,
        &format!(
            "Each exact binomial interval holds its model's true correctness with {confidence} confidence, if the rows are \
         independent draws that played no part in choosing the models. A model that is worse has met different inputs \
         or a changed black box, or was fitted too closely to the report's samples."
        ),
    );
    std::mem::take(out)
}

/// As [`evaluation`], under a measure that has no intervals.
fn measured_evaluation(evaluation: &Evaluation, style: Style) -> String {
    let figures = |score: &Score| {
        let role = match score.role {
            Role::Front => score.class.name(),
            Role::Fairness => "tree against disparity",
            Role::Hybrid => "hybrid (overall agreement)",
        };
        let figures = [
            ("cost", Some(score.cost.to_string())),
            ("mean cost", score.mean_cost.map(|cost| format!("{cost:.3}"))),
            ("correctness", Some(Percent::fine(score.correctness).to_string())),
            ("in the report", Some(Percent::fine(score.reported).to_string())),
            ("disparity", score.disparity.map(|share| Percent::fine(share).to_string())),
            ("model", Some(role.to_owned())),
        ];
        figures.into_iter().filter_map(|(heading, figure)| Some((heading, figure?))).collect()
    };
    let out = &mut format!("{}\n", style.bold(&format!("On {}", counted(evaluation.samples, "new sample"))));
    put!(out, "{}\n", table(&headed(evaluation.points.iter().map(figures).collect()), style));
    paragraph(
        out,
        "Correctness is by the report’s measure. It has no exact interval, so no change is tested.",
    );
    std::mem::take(out)
}
