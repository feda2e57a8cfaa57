//! Notices a stray line that hides from the count, because it has no line end or a label is missing too.
//!
//! A label is as likely in one place as in another, and a stray line is always the first or always the last.

use rustc_hash::FxHashMap;

use super::alignment::Answer;
use crate::table::quoted;

/// After so many lines, nothing more is remembered.
const MANY_LINES: usize = 100_000;
/// A sound black box is suspected about this seldom.
const FALSE_ALARM: f64 = 1e-6;

/// What the calls so far have written.
#[derive(Debug, Default)]
pub(super) struct Strays {
    /// The first and the last line of each call.
    edges: [Vec<Answer>; 2],
    /// How often each line stood between those.
    inner: FxHashMap<Answer, usize>,
    inner_lines: usize,
    /// Whether both edges have had a line that also stood between them.
    is_cleared: bool,
}

impl Strays {
    pub fn has_seen_enough(&self) -> bool {
        self.is_cleared || self.inner_lines >= MANY_LINES
    }

    /// What is wrong after one more call, in words that follow the black box's name.
    pub fn check(&mut self, lines: &[Answer], texts: &[String]) -> Result<(), String> {
        let [first, inner @ .., last] = lines else { return Ok(()) };
        if inner.is_empty() || self.has_seen_enough() {
            return Ok(());
        }
        self.edges[0].push(*first);
        self.edges[1].push(*last);
        inner.iter().for_each(|&line| *self.inner.entry(line).or_default() += 1);
        self.inner_lines += inner.len();
        let mut suspects = self.edges.iter().zip(["first", "last"]);
        let Some((edge, place)) =
            suspects.find(|(edge, _)| !edge.iter().any(|line| self.inner.contains_key(line)))
        else {
            self.is_cleared = true;
            return Ok(());
        };
        // Good and Turing's estimate of the chance that the next label is a new one.
        let lone = self.inner.values().filter(|&&count| count == 1).count();
        let novelty = (lone + 1) as f64 / (self.inner_lines + 1) as f64;
        if novelty.powf(edge.len() as f64) >= FALSE_ALARM {
            return Ok(());
        }
        Err(format!(
            "wrote a line such as {} {place} in each of {} calls and nowhere else; logs belong on standard error",
            quoted(&texts[edge[0]]),
            edge.len()
        ))
    }
}
