//! Predicates in the user's terms, and how they turn samples into cells.
//!
//! [`Wishes`] and a table of inputs give a [`Vocabulary`], without a look at any label. The vocabulary
//! merges samples into cells for the engines, and names the predicates of the models that come back.

mod cuts;
mod declared;
mod expression;
mod grid;
mod merge;
mod refine;
mod route;
mod stored;
mod vocabulary;

use std::collections::BTreeMap;

use paretree_model::{Branch, Cost};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use cuts::{Cuts, shortest_decimal};
pub use declared::{Declared, Wishes};
pub use expression::{Binary, Expression, Unary};
pub use merge::Merged;
pub use route::Branches;
pub(crate) use vocabulary::Ladder;
pub use vocabulary::{Family, Vocabulary};

use crate::table::{ColumnType, Dialect, Reading, quoted};
use crate::{Error, Result, limits};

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
    /// The column's type, unless it is numbers under cuts or categories under groups. Cuts on dates are days
    /// since 1970-01-01. Groups match booleans in any letter case, and numbers and dates by value.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<ColumnType>,
    /// How a derived feature is computed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<Expression>,
    /// Texts that mean a missing value, beyond the usual ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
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

impl Test {
    /// The number of branches that values which are neither missing nor unseen can take.
    pub fn branches(&self) -> u32 {
        match self {
            Self::Cuts(cuts) => cuts.len() as u32 + 1,
            Self::Groups(groups) => groups.len() as u32,
        }
    }
}

impl Predicate {
    /// A predicate of cost 1 on a plain column of numbers or categories.
    pub fn new(column: impl Into<String>, test: Test, otherwise: Branch) -> Self {
        let column = column.into();
        Self { column, test, otherwise, cost: 1, kind: None, expression: None, missing: Vec::new() }
    }

    /// The number of branches.
    pub fn arity(&self) -> u32 {
        self.test.branches().max(self.otherwise.saturating_add(1))
    }

    /// The columns that it reads, with the type that each must have.
    pub fn inputs(&self) -> Vec<(&str, ColumnType)> {
        match (&self.expression, &self.test) {
            (Some(expression), _) => {
                expression.columns().into_iter().map(|c| (c, ColumnType::Number)).collect()
            }
            (None, Test::Cuts(_)) => vec![(&self.column, self.kind.unwrap_or(ColumnType::Number))],
            (None, Test::Groups(_)) => vec![(&self.column, self.kind.unwrap_or(ColumnType::Category))],
        }
    }

    /// Refuses a predicate that is not well formed.
    pub fn check(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |fault| Err(fault_in(&self.column, &fault)))
    }

    fn fault(&self) -> Option<String> {
        let branches = self.test.branches();
        if !(1..=limits::COST).contains(&self.cost) {
            return Some(format!("its cost must be from 1 to {}, not {}", limits::COST, self.cost));
        }
        if self.otherwise > branches {
            return Some(format!(
                "`otherwise` must be a branch from 0 to {branches}, not {}",
                self.otherwise
            ));
        }
        if self.arity() < 2 {
            return Some("it needs at least two branches".into());
        }
        match &self.test {
            Test::Cuts(cuts) if cuts.iter().any(|cut| !cut.is_finite()) => {
                Some("its cuts must be finite".into())
            }
            Test::Cuts(cuts) => {
                let pair = cuts.windows(2).find(|pair| pair[0] >= pair[1])?;
                Some(format!("its cuts must be in ascending order, but {} comes before {}", pair[0], pair[1]))
            }
            Test::Groups(groups) if groups.iter().any(Vec::is_empty) => Some("a group is empty".into()),
            Test::Groups(groups) => {
                let mut seen = FxHashSet::default();
                let twice = groups.iter().flatten().find(|value| !seen.insert(*value))?;
                Some(format!("{} is in its groups twice", quoted(twice)))
            }
        }
    }
}

fn fault_in(column: &str, fault: &str) -> Error {
    Error::Input(format!("the predicate on {}: {fault}", quoted(column)))
}

/// How to read a table for these predicates: only their columns, each with the type that they need.
pub fn reading(predicates: &[Predicate], mut dialect: Dialect) -> Reading {
    let types = needed_types(predicates.iter().flat_map(Predicate::inputs));
    for word in predicates.iter().flat_map(|predicate| &predicate.missing) {
        if !dialect.missing.contains(word) {
            dialect.missing.push(word.clone());
        }
    }
    Reading { dialect, only: Some(types.keys().cloned().collect()), types, ..Reading::default() }
}

/// Groups can test numbers, but cuts cannot test categories.
fn needed_types<'a>(needs: impl Iterator<Item = (&'a str, ColumnType)>) -> BTreeMap<String, ColumnType> {
    let mut types = BTreeMap::new();
    for (column, needed) in needs {
        let kind = types.entry(column.to_owned()).or_insert(needed);
        if *kind == ColumnType::Category {
            *kind = needed;
        }
    }
    types
}
