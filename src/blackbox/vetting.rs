//! Notices output that has one line for each input and is no column of labels all the same.
//!
//! These signs are statistical, so declared `labels`, which settle the matter, replace them.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::table::quoted;

/// Fewer lines show no pattern.
const FEW_LINES: usize = 16;

/// What is wrong with the output of a call, in words that follow the black box's name.
pub(super) fn vet(lines: &[String]) -> Result<(), String> {
    let fault = (lines.len() >= FEW_LINES).then(|| table(lines).or_else(|| shares(lines))).flatten();
    fault.map_or(Ok(()), |fault| {
        Err(format!("{fault}. If these are labels, declare `labels` under [blackbox]"))
    })
}

/// Row numbers or inputs beside the labels make every line differ.
fn table(lines: &[String]) -> Option<String> {
    let has_number_and_more = |line: &String| {
        let fields = line.split([',', ';', '\t', ' ']).filter(|field| !field.is_empty());
        let is_delimited = line.contains([',', ';', '\t']) || line.contains("  ");
        is_delimited
            && fields.clone().count() > 1
            && fields.into_iter().any(|field| field.parse::<f64>().is_ok())
    };
    (lines.iter().all(has_number_and_more) && lines.iter().all_unique()).then(|| {
        format!(
            "wrote a table with rows such as {}; it must write only the column of labels",
            quoted(&lines[0])
        )
    })
}

/// A small forest, or a vote of neighbours, gives few different probabilities.
fn shares(lines: &[String]) -> Option<String> {
    let lines = &lines[..lines.len().min(1_000)];
    let is_share = |line: &String| line.parse().is_ok_and(|number: f64| (0.0..=1.0).contains(&number));
    let is_fraction = |line: &&String| line.parse().is_ok_and(|number: f64| number.fract() > 0.0);
    let fractions: BTreeSet<_> =
        lines.iter().all(is_share).then(|| lines.iter().filter(is_fraction).collect())?;
    let example = fractions.first().filter(|_| fractions.len() >= 4)?;
    Some(format!("wrote probabilities such as {}; let it print the class that it chooses", quoted(example)))
}
