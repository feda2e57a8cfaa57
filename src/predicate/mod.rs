//! Predicates in the user's terms, and how they turn samples into cells.

use paretree_model::{Branch, Cost};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A function from a row to a branch, as a report stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Predicate {
    /// The column that it tests, or the name of a derived feature.
    pub column: String,
    /// How values choose a branch.
    #[serde(flatten)]
    pub test: Test,
    /// The branch of a missing or unseen value. It may be one past the branches of the test.
    pub otherwise: Branch,
    /// What one use of it costs.
    pub cost: Cost,
}

/// How the values of a column choose a branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Test {
    /// A number takes branch k when k of these ascending cuts are at or below it.
    Cuts(Vec<f64>),
    /// A category takes the branch of its group.
    Groups(Vec<Vec<String>>),
}
