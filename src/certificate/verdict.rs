//! What verifying can come to, and its plain wording.

use std::fmt;

use serde::Serialize;

use super::Steps;
use crate::render::terminal;

/// Why nothing was verified.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The report or its certificate is wrong, for this reason.
    #[error("NOT VERIFIED: {0}")]
    Rejected(String),
    /// The check could not be made.
    #[error(transparent)]
    Error(#[from] crate::Error),
}

/// A check that passed, or why it did not.
pub(super) type Checked<T = ()> = Result<T, Failure>;

pub(super) fn rejected(reason: impl fmt::Display) -> Failure {
    Failure::Rejected(reason.to_string())
}

/// Rejects, with a formatted reason, unless the condition holds.
macro_rules! require {
    ($holds:expr, $($reason:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::certificate::Failure::Rejected(format!($($reason)+)));
        }
    };
}
pub(super) use require;

/// A report in which nothing wrong was found. Only if it [is whole](Self::is_whole) is all of it proven.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[must_use = "a verification may have gaps"]
pub struct Verification {
    /// The program that checked the proofs.
    pub checker: String,
    /// The models that the steps speak of.
    pub scope: Vec<String>,
    /// The number of models that were scored again.
    pub models: usize,
    /// Every step.
    pub steps: Steps,
    /// What keeps the fronts from being proven.
    pub gaps: Vec<String>,
    /// What even a whole verification takes on trust.
    pub trusted: Vec<String>,
    /// What the folder holds beyond the reach of a certificate.
    pub unchecked: Vec<String>,
}

impl Verification {
    /// Whether every front is proven complete, and all that was asked for was checked.
    pub fn is_whole(&self) -> bool {
        self.gaps.is_empty()
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The others are among the gaps.
        let certified = self.steps.0.iter().filter(|step| step.is_certified());
        let steps: Vec<_> = certified.map(ToString::to_string).collect();
        let sections = [
            ("Scope", &self.scope),
            (&format!("Steps (proofs checked by {})", terminal(&self.checker)), &steps),
            ("Trusted", &self.trusted),
            ("Not checked", &self.unchecked),
            ("Gaps", &self.gaps),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(out, "{title}:")?;
            lines.iter().try_for_each(|line| writeln!(out, "  {}", terminal(line)))?;
        }
        let scores = match self.models {
            1 => "the model scores as reported".into(),
            models => format!("all {models} models score as reported"),
        };
        if self.is_whole() {
            writeln!(out, "VERIFIED: {scores}, and within this scope none is better and no point is missing.")
        } else {
            writeln!(out, "INCOMPLETE: {scores}, but the gaps above remain.")
        }
    }
}
