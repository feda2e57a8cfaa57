//! F1: the harmonic mean of precision and recall for one label.

use crate::table::{Texts, label_key};

/// The labels as two, in the order of `names`: the positive one and any other.
pub(crate) fn against_rest(labels: &Texts, names: Vec<String>, positive: &str) -> Texts {
    let place = u32::from(names.first().is_none_or(|name| name != positive));
    let code = |name: &String| if label_key(name) == label_key(positive) { place } else { 1 - place };
    let codes: Vec<_> = labels.names.iter().map(code).collect();
    Texts { names, codes: labels.codes.iter().map(|&old| codes[old as usize]).collect() }
}

/// 1 − F1. With no positive sample and no positive answer there is nothing to lose.
pub(super) fn loss(positive: u32, labels: &[u32], answers: &[u32], weights: &[f64]) -> f64 {
    let (mut found, mut wrong) = (0.0, 0.0);
    for ((&label, &answer), weight) in labels.iter().zip(answers).zip(weights) {
        match (label == positive, answer == positive) {
            (true, true) => found += weight,
            (false, false) => {}
            _ => wrong += weight,
        }
    }
    if wrong > 0.0 { wrong / (2.0 * found + wrong) } else { 0.0 }
}
