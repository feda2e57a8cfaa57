//! The vocabulary of paretree, as integers and with no I/O.
//!
//! A [`Problem`] holds the cells and the limits. Engines put [`Model`]s on a [`Front`] and prove
//! lower bounds for it, until it is complete or the [`Budget`] ends.

mod budget;
mod cells;
mod ensemble;
mod feature;
mod front;
mod limits;
mod lock;
mod model;
mod part;
mod problem;
mod tidy;

pub use budget::{Budget, Stopped};
pub use cells::Cells;
pub use ensemble::Ensemble;
pub use feature::{Feature, FeatureKind, Predicate};
pub use front::{Front, Point};
pub use limits::{Class, Count, Limits, Paths};
#[doc(hidden)]
pub use lock::lock;
pub use model::{Graph, Literal, Model, Node, Rule, Rules, Target};
pub use part::{Part, PartFront, TieRank};
pub use problem::Problem;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The sum of predicate costs over a model's tests.
pub type Cost = u64;
/// What the measure minimises. For accuracy, the weight of the samples that a model gets wrong.
pub type Loss = u64;
/// One of a predicate's outcomes, counted from 0.
pub type Branch = u32;

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// The one at this position.
            #[inline]
            pub fn new(index: usize) -> Self {
                debug_assert!(u32::try_from(index).is_ok());
                Self(index as u32)
            }

            /// Its position, for indexing.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index!(
    /// One of the black box's answers.
    Label
);
index!(
    /// A position among the predicates of a problem or a report.
    PredicateId
);
index!(
    /// A position in [`Graph::nodes`].
    NodeId
);
