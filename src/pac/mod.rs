//! How far a front carries over to inputs that were not sampled.
//!
//! A [`Universe`] counts the models that a run might return. A [`Plan`] over it says how many samples to
//! draw, and turns the [`Evidence`] into a [`Guarantee`].

mod binomial;
mod claim;
mod count;
mod evidence;
mod plan;
mod universe;

pub use binomial::exact_interval;
pub(crate) use claim::confidence;
pub use claim::{Claims, Guarantee, GuaranteeKind, Interval, IntervalBasis, IntervalSource};
pub use count::{Tests, ln_models};
pub(crate) use evidence::{Evidence, Sighting};
pub(crate) use plan::{Bound, Goal, Plan, agnostic_samples, exact_guarantee, realizable_samples};
pub(crate) use universe::Universe;
