//! What a report says of a smallest model, and its wording.

use paretree_model::{Class, Limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::Report;

/// What is made as small as possible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "a comment would lengthen --help")]
pub enum By {
    #[default]
    Size,
    Depth,
}

/// The report's one model is at the floor. This says how far from the least such model it can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Minimum {
    /// What was minimised. By depth, the size comes second, and the front's bounds are for that depth.
    pub by: By,
    /// The model's size or depth.
    pub found: u32,
    /// No model at the floor has a lower size or depth.
    pub lower_bound: u32,
}

impl Minimum {
    /// Whether no model at the floor is smaller or, by depth, shallower.
    pub fn is_proven(&self) -> bool {
        self.lower_bound == self.found
    }

    /// The models that the front speaks of: those of the class that are no larger and no deeper.
    pub(crate) fn limits(&self, asked: &Limits, size: u32) -> Limits {
        let max_depth = (self.by == By::Depth).then_some(self.found);
        Limits { ensemble: asked.ensemble, max_depth, ..Limits::new(asked.class, size) }
    }

    /// What is wrong with it, given the rest of its report.
    pub(crate) fn check(&self, report: &Report) -> Result<(), &'static str> {
        let [point] = &report.first.points[..] else { return Err("a smallest model is the only point") };
        let fits = match self.by {
            By::Size => (self.found, self.lower_bound) == (point.size, least_size(report)),
            By::Depth => {
                report.first.class <= Class::Diagram
                    && self.found == paretree_engines::smallest::depth(&point.model)
            }
        };
        let is_alone = report.other_classes.is_empty() && report.scoring.is_none();
        let is_at_floor = report.floor == Some(point.loss) && point.cost == u64::from(point.size);
        if fits && is_alone && is_at_floor && self.lower_bound <= self.found {
            return Ok(());
        }
        Err("what it says of the smallest model does not fit that model and the bounds")
    }

    /// What the model is, and whether that is proven.
    pub(crate) fn heading(&self, report: &Report) -> String {
        let (least, kind, aim) = (self.superlative(), kind(report), aim(report));
        let state = if self.is_proven() { "proven" } else { "NOT proven" };
        let found = if self.is_proven() { "" } else { " found" };
        format!("The {least} {kind}{found} with {aim}: {} {}, {state}", self.quantity(), self.found)
    }

    /// What is proven, in sentences.
    pub(crate) fn verdict(&self, report: &Report) -> String {
        let (kind, aim, quantity, bound) = (kind(report), aim(report), self.quantity(), self.lower_bound);
        let (size, least) = (report.first.points[0].size, least_size(report));
        let first = match self.is_proven() {
            true => format!(
                "Over the tests searched, every {kind} with {aim} on these samples has a {quantity} of at least {bound}."
            ),
            false => format!(
                "The search ended early. Over the tests searched, the {} {kind} with {aim} on these samples has \
                 a {quantity} from {bound} to {}.",
                self.superlative(),
                self.found
            ),
        };
        match self.by {
            By::Size => first,
            By::Depth if least == size => format!("{first} At that depth, none is smaller."),
            By::Depth => {
                format!("{first} The smallest that is as shallow has a size from {least} to {size}.")
            }
        }
    }

    /// The same in a few words.
    pub(crate) fn status(&self) -> String {
        match self.is_proven() {
            true => format!("proven {}", self.superlative()),
            false => format!("unproven: the least {} is {} or more", self.quantity(), self.lower_bound),
        }
    }

    fn superlative(&self) -> &'static str {
        if self.by == By::Size { "smallest" } else { "shallowest" }
    }

    fn quantity(&self) -> &'static str {
        if self.by == By::Size { "size" } else { "depth" }
    }
}

/// The lowest size at which the front's bounds leave room for a model at the floor.
fn least_size(report: &Report) -> u32 {
    let ruled_out = report.first.lower_bounds.iter().rfind(|bound| Some(bound.1) > report.floor);
    ruled_out.map_or(0, |bound| u32::try_from(bound.0.saturating_add(1)).unwrap_or(u32::MAX))
}

fn kind(report: &Report) -> String {
    let class = report.first.class.name();
    match report.first.limits.as_ref().map_or(1, |limits| limits.ensemble) {
        1 => class.into(),
        most => format!("vote of up to {most} {class}s"),
    }
}

fn aim(report: &Report) -> &'static str {
    if report.first.points[0].errors == 0 { "no error" } else { "the fewest possible errors" }
}
