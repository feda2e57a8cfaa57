//! The steps of a front, and what each rests on.

use std::fmt;

use paretree_model::{Class, Cost, Limits, Loss, Problem};
use serde::{Deserialize, Serialize};

use crate::report::Report;
use crate::smallest::By;

/// The claim that no model of a class and of at most a cost has a loss below a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The class.
    pub class: Class,
    /// The highest cost.
    pub cost: Cost,
    /// The highest depth, if the step is about that. The cost is then no limit: it is that of full trees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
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

/// The steps of every class, in the order of the report's `lower_bounds`, and then any on depth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Steps(pub Vec<Step>);

impl Step {
    /// Whether it has a basis.
    pub fn is_certified(&self) -> bool {
        matches!(self.basis, Basis::Counting | Basis::Proof)
    }

    /// The step behind the lower bound of `smallest --by depth`, as yet without a basis.
    pub(super) fn on_depth(report: &Report, floor: Loss) -> Option<Self> {
        let depth = report.smallest.filter(|minimum| minimum.by == By::Depth)?.lower_bound.checked_sub(1)?;
        let members = report.first.limits.as_ref()?.ensemble;
        let cost = ((1 << depth.min(u32::BITS)) - 1) * Cost::from(members);
        let (class, depth) = (report.first.class, Some(depth));
        Some(Self { class, cost, depth, loss: floor + 1, basis: Basis::TimeLimit })
    }

    /// The models that it speaks of, given those of its front, unless they are too large to be listed.
    /// A diagram unfolds into a tree of the same depth.
    pub(super) fn limits(&self, front: &Limits) -> Option<Limits> {
        let Some(depth) = self.depth else { return Some(front.clone()) };
        let size = u32::try_from(self.cost).ok().filter(|&size| size <= crate::limits::SIZE)?;
        Some(Limits { max_depth: Some(depth), ensemble: front.ensemble, ..Limits::new(Class::Tree, size) })
    }

    fn reach(&self) -> (&'static str, Cost) {
        self.depth.map_or(("cost", self.cost), |depth| ("depth", depth.into()))
    }

    pub(super) fn follows_by_counting(&self, problem: &Problem) -> bool {
        let price = |cost| if problem.counts_rules() { 1 } else { cost };
        let only_constants = problem.features().iter().all(|feature| price(feature.cost) > self.cost);
        self.loss <= if only_constants { problem.best_constant().loss } else { problem.cells.floor() }
    }

    /// Names come from numbers and the class alone, so no certificate can point outside its folder.
    pub(super) fn file(&self, extension: &str) -> String {
        let (quantity, most) = self.reach();
        format!("{}-{quantity}-{most}.{extension}", self.class.name())
    }

    pub(super) fn claim(&self) -> String {
        let (quantity, most) = self.reach();
        format!("no {} of {quantity} at most {most} has a loss below {}", self.class.name(), self.loss)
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
