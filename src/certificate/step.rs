//! The steps of a front, and what each rests on.

use std::fmt;

use paretree_model::{Class, Cost, Loss, Problem};
use serde::{Deserialize, Serialize};

/// The claim that no model of a class and of at most a cost has a loss below a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The class.
    pub class: Class,
    /// The highest cost.
    pub cost: Cost,
    /// The bound.
    pub loss: Loss,
    /// Why it holds, or why that is not shown.
    pub basis: Basis,
}

/// What a step rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The counts of the cells: the bound is their floor, or only a constant is so cheap.
    Counting,
    /// A DRAT proof.
    Proof,
    /// Not certified: the time limit came first.
    TimeLimit,
    /// Not certified: the run was interrupted.
    Interrupted,
    /// Not certified: the formula or its proof would be too large.
    TooLarge,
}

/// The steps of every class, in the order of the report's `lower_bounds`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Steps(pub Vec<Step>);

impl Step {
    /// Whether it has a basis.
    pub fn is_certified(&self) -> bool {
        matches!(self.basis, Basis::Counting | Basis::Proof)
    }

    pub(super) fn follows_by_counting(&self, problem: &Problem) -> bool {
        let price = |cost| if problem.counts_rules() { 1 } else { cost };
        let only_constants = problem.features().iter().all(|feature| price(feature.cost) > self.cost);
        self.loss <= if only_constants { problem.best_constant().loss } else { problem.cells.floor() }
    }

    /// Names come from numbers and the class alone, so no certificate can point outside its folder.
    pub(super) fn file(&self, extension: &str) -> String {
        format!("{}-cost-{}.{extension}", self.class.name(), self.cost)
    }

    pub(super) fn claim(&self) -> String {
        format!("no {} of cost at most {} has a loss below {}", self.class.name(), self.cost, self.loss)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let basis = match self.basis {
            Basis::Counting => "by counting",
            Basis::Proof => "by proof",
            Basis::TimeLimit => "NOT CERTIFIED (time limit)",
            Basis::Interrupted => "NOT CERTIFIED (interrupted)",
            Basis::TooLarge => "NOT CERTIFIED (too large)",
        };
        write!(out, "{}: {basis}", self.claim())
    }
}

impl Steps {
    /// The steps that have no basis.
    pub fn uncertified(&self) -> impl Iterator<Item = &Step> {
        self.0.iter().filter(|step| !step.is_certified())
    }
}
