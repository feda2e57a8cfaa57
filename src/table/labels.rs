//! Labels: one for each answer, however it is spelled.

use std::cmp::Reverse;

use itertools::Itertools;

use super::names::some_of;
use super::spelling::{composed, plain_number, telling_mark};
use super::{Decimal, Texts};
use crate::{Error, Result, limits};

/// What is left of a label without its spacing, letter case, Unicode form and spelling of a number.
pub fn label_key(label: &str) -> String {
    let label = label.replace(['\u{200b}', '\u{2060}', '\u{feff}'], "");
    match number(&label) {
        Some(number) => (number + 0.0).to_string(),
        None => composed(&label.split_whitespace().join(" ").to_lowercase()).into_owned(),
    }
}

fn number(label: &str) -> Option<f64> {
    let label = label.trim();
    let number = plain_number(label.as_bytes(), telling_mark(label).unwrap_or(Decimal::Point))?;
    // Longer integers may differ and still be one float.
    (number.abs() < 2f64.powi(53)).then_some(number)
}

/// The labels that answers stand for, and a note for the user on each that had several spellings.
///
/// A label keeps its most frequent spelling. Names are sorted, numbers first and by value, so a code is
/// a `Label`. Answers that look like measurements are refused.
pub fn labels(answers: &Texts) -> Result<(Texts, Vec<String>)> {
    refuse_continuous(answers).map_err(Error::Input)?;
    discrete_labels(answers.clone()).map_err(Error::Input)
}

/// Answers that must be numbers, each in its plain spelling.
pub fn numeric_labels(answers: &Texts) -> Result<Texts> {
    spelled_plainly(answers.clone(), None).map_err(|name| Error::Input(no_number(&answers.names[name])))
}

/// Fails with the position of a name that is no number.
pub(super) fn spelled_plainly(mut answers: Texts, mark: Option<Decimal>) -> Result<Texts, usize> {
    for (position, name) in answers.names.iter_mut().enumerate() {
        let mark = mark.or_else(|| telling_mark(name.trim())).unwrap_or(Decimal::Point);
        let number =
            plain_number(name.trim().as_bytes(), mark).filter(|number| number.is_finite()).ok_or(position)?;
        if name.parse() != Ok(number) {
            *name = number.to_string();
        }
    }
    Ok(answers)
}

pub(super) fn no_number(answer: &str) -> String {
    format!("this measure needs numbers, and {} is none", super::quoted(answer))
}

pub(super) fn discrete_labels(answers: Texts) -> Result<(Texts, Vec<String>), String> {
    let too_many = |count| format!("{count} different labels are over the limit of {}", limits::LABELS);
    if answers.names.len() > 10 * limits::LABELS {
        return Err(too_many(answers.names.len()));
    }
    let (labels, merged) = merge_spellings(answers, label_key);
    if labels.names.len() > limits::LABELS {
        return Err(too_many(labels.names.len()));
    }
    let note = |spellings: &Vec<String>| {
        format!("the labels {} are read as one, the first", some_of(spellings.iter().map(String::as_str)))
    };
    Ok((labels, merged.iter().take(5).map(note).collect()))
}

/// Many fractions, or integers that are widely spread and seldom repeat, are measurements.
pub(super) fn refuse_continuous(answers: &Texts) -> Result<(), String> {
    const MANY: usize = 20;
    let numbers: Option<Vec<f64>> = answers.names.iter().map(|name| number(name)).collect();
    let Some(mut numbers) = numbers else { return Ok(()) };
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    let (distinct, rows) = (numbers.len(), answers.codes.len());
    let seldom_repeat = distinct * 2 > rows;
    let continuous = if numbers.iter().any(|number| number.fract() != 0.0) {
        distinct > MANY || (distinct > 4 && seldom_repeat)
    } else {
        distinct > MANY && seldom_repeat && numbers[distinct - 1] - numbers[0] > 2.0 * distinct as f64
    };
    if !continuous {
        return Ok(());
    }
    Err(format!(
        "the label looks continuous, with {distinct} different numbers from {} to {} in {rows} rows; paretree \
         explains classifiers, so turn scores into classes first, or give --measure squared-error",
        numbers[0],
        numbers[distinct - 1]
    ))
}

/// Makes one name of all that have the same key, and sorts the names. Also gives the sets it merged.
pub(super) fn merge_spellings(texts: Texts, key: fn(&str) -> String) -> (Texts, Vec<Vec<String>>) {
    let (counts, names) = (texts.counts(), &texts.names);
    let used = (0..names.len()).filter(|&at| counts[at] > 0);
    let preferred_first = used.sorted_by_key(|&at| (Reverse(counts[at]), names[at].len(), &names[at]));
    let by_key = preferred_first.into_group_map_by(|&at| key(&names[at]));
    let mut groups: Vec<_> =
        by_key.into_iter().map(|(key, group)| (number(&key).unwrap_or(f64::INFINITY), key, group)).collect();
    groups.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));

    let (mut codes, mut kept, mut merged) = (vec![Texts::MISSING; names.len()], Vec::new(), Vec::new());
    for (code, (_, _, group)) in (0..).zip(groups) {
        group.iter().for_each(|&at| codes[at] = code);
        kept.push(names[group[0]].trim().to_owned());
        if group.len() > 1 {
            merged.push(group.iter().map(|&at| names[at].clone()).collect());
        }
    }
    (texts.recode(&codes, kept), merged)
}
