//! Notices output that has one line for each input and is no column of labels all the same.
//!
//! These signs are statistical, so declared `labels`, which settle the matter, replace them.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::table::quoted;

/// Fewer lines show no pattern.
const FEW_LINES: usize = 16;
/// After so many lines, nothing more is remembered.
const MANY_LINES: usize = 100_000;
/// A sound black box is suspected about this seldom.
const FALSE_ALARM: f64 = 1e-6;

/// What the calls so far have written.
#[derive(Debug, Default)]
pub(super) struct Vetting {
    /// The first and the last line of each call.
    edges: [Vec<String>; 2],
    /// How often each line stood between those.
    inner: FxHashMap<String, usize>,
    inner_lines: usize,
}

impl Vetting {
    /// What is wrong with the output of one more call, in words that follow the black box's name.
    pub fn check(&mut self, lines: &[String]) -> Result<(), String> {
        if lines.len() < FEW_LINES || self.inner_lines >= MANY_LINES {
            return Ok(());
        }
        let fault = table(lines).or_else(|| shares(lines)).or_else(|| self.stray_edge(lines));
        fault.map_or(Ok(()), |fault| {
            Err(format!("{fault}. If these are labels, declare `labels` under [blackbox]"))
        })
    }

    /// A stray line hides from the count if it has no line end, or if a label is missing too. But a label
    /// is as likely in one place as in another, and a stray line is always the first or always the last.
    fn stray_edge(&mut self, lines: &[String]) -> Option<String> {
        let [first, inner @ .., last] = lines else { return None };
        self.edges[0].push(first.clone());
        self.edges[1].push(last.clone());
        for (line, count) in inner.iter().counts() {
            *self.inner.entry(line.clone()).or_default() += count;
        }
        self.inner_lines += inner.len();
        let mut suspects = self.edges.iter().zip(["first", "last"]);
        let (edge, place) =
            suspects.find(|(edge, _)| edge.iter().all(|line| !self.inner.contains_key(line)))?;
        // Good and Turing's estimate of the chance that the next label is a new one.
        let lone = self.inner.values().filter(|&&count| count == 1).count();
        let novelty = (lone + 1) as f64 / (self.inner_lines + 1) as f64;
        (novelty.powf(edge.len() as f64) < FALSE_ALARM).then(|| {
            format!(
                "wrote a line such as {} {place} in each of {} calls and nowhere else; it must write only labels, \
                 one for every row, and logs to standard error",
                quoted(&edge[0]),
                edge.len()
            )
        })
    }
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
    let is_share = |line: &String| line.parse().is_ok_and(|number: f64| (0.0..=1.0).contains(&number));
    let is_fraction = |line: &&String| line.parse().is_ok_and(|number: f64| number.fract() > 0.0);
    let fractions: BTreeSet<_> =
        lines.iter().all(is_share).then(|| lines.iter().filter(is_fraction).collect())?;
    let example = fractions.first().filter(|_| fractions.len() >= 4)?;
    Some(format!("wrote probabilities such as {}; let it print the class that it chooses", quoted(example)))
}
