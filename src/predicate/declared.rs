//! The predicates that a user asks for, before any input is seen.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{Branch, Cost};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cuts, Expression, Predicate, Test, fault_in, needed_types};
use crate::spec::{OneOrMany, Scalar};
use crate::table::{ColumnType, MISSING_WORDS, Reading, iso_date, quoted};
use crate::{Error, Result, limits};

/// A `[[predicate]]` of a spec. With neither `cuts` nor `groups`, the column gets automatic tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Declared {
    /// The column or derived feature that it tests.
    pub column: Option<String>,
    /// Instead of `column`: an expression over columns, such as `debt / income`.
    pub expression: Option<String>,
    /// Ascending numbers or dates. A value takes branch k when k of them are at or below it.
    pub cuts: Option<Vec<Scalar>>,
    /// The categories of each branch.
    pub groups: Option<Vec<OneOrMany<Scalar>>>,
    /// The branch of a missing or unseen value, counted from 0; one past the last is an extra branch.
    pub otherwise: Option<Branch>,
    /// What one use of it costs; 1 by default.
    pub cost: Option<Cost>,
}

/// What the vocabulary is to hold. By default, automatic tests on every column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wishes {
    /// How many thresholds an automatic numeric column gets.
    pub cuts: Cuts,
    /// Columns and derived features that get no automatic test.
    pub ignore: Vec<String>,
    /// Texts that mean a missing value, beyond the usual ones.
    pub missing: Vec<String>,
    pub(super) derived: BTreeMap<String, Expression>,
    pub(super) declared: Vec<Wish>,
}

/// A declared predicate, checked.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Wish {
    pub predicate: Predicate,
    pub open: Open,
}

/// What the inputs are still to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Open {
    Nothing,
    Otherwise,
    Tests,
}

impl Wishes {
    /// Adds a derived feature.
    pub fn derive(&mut self, name: &str, expression: &str) -> Result<()> {
        self.derived.insert(name.to_owned(), expression.parse()?);
        let read =
            self.derived.values().flat_map(Expression::columns).find(|c| self.derived.contains_key(*c));
        read.map_or(Ok(()), |name| {
            Err(Error::Input(format!("{} is a derived feature, so no expression may read it", quoted(name))))
        })
    }

    /// Adds a predicate. Once there is one, the other columns get none.
    pub fn declare(&mut self, declared: &Declared) -> Result<()> {
        let (column, expression) = match (&declared.column, &declared.expression) {
            (Some(column), None) => (column.clone(), self.derived.get(column).cloned()),
            (None, Some(text)) => (text.trim().to_owned(), Some(text.parse()?)),
            _ => return Err(Error::Input("each predicate needs either `column` or `expression`".into())),
        };
        let (test, kind) = declared.test().map_err(|fault| fault_in(&column, &fault))?;
        let open = match (&test, declared.otherwise) {
            (None, _) => Open::Tests,
            (_, None) => Open::Otherwise,
            _ => Open::Nothing,
        };
        let test = test.unwrap_or(Test::Cuts(Vec::new()));
        let (otherwise, cost) = (declared.otherwise.unwrap_or(test.branches()), declared.cost.unwrap_or(1));
        let predicate = Predicate { column, test, otherwise, cost, kind, expression, missing: Vec::new() };
        predicate.check()?;
        let is_read = |name: &&String| {
            **name == predicate.column || predicate.inputs().iter().any(|input| input.0 == *name)
        };
        if let Some(ignored) = self.ignore.iter().find(is_read) {
            return Err(fault_in(&predicate.column, &format!("{} is also in --ignore", quoted(ignored))));
        }
        self.declared.push(Wish { predicate, open });
        Ok(())
    }

    /// Whether any test will be placed by the inputs.
    pub fn is_automatic(&self) -> bool {
        self.declared.is_empty() || self.declared.iter().any(|wish| wish.open == Open::Tests)
    }

    /// No predicate will have more branches.
    pub fn most_branches(&self) -> u32 {
        self.declared.iter().map(|wish| wish.predicate.arity()).max().unwrap_or(2)
    }

    /// Completes the user's reading with the columns that the predicates need, and their types.
    pub fn shape(&self, reading: &mut Reading) {
        let typed = self
            .declared
            .iter()
            .filter(|wish| wish.open != Open::Tests || wish.predicate.expression.is_some());
        let offered = self.offered_features().filter(|_| self.declared.is_empty());
        let operands: Vec<&str> = offered.flat_map(|(_, expression)| expression.columns()).collect();
        let needs = typed.flat_map(|wish| wish.predicate.inputs());
        for (column, kind) in
            needed_types(needs.chain(operands.iter().map(|&name| (name, ColumnType::Number))))
        {
            reading.types.entry(column).or_insert(kind);
        }
        // An ignored column may still be an operand, which is how a feature replaces its columns.
        let is_unread =
            |name: &&String| !self.derived.contains_key(*name) && !operands.contains(&name.as_str());
        reading.ignore = self.ignore.iter().filter(is_unread).cloned().collect();
        if !self.declared.is_empty() {
            let inputs = self.declared.iter().flat_map(|wish| wish.predicate.inputs());
            reading.only = Some(inputs.map(|(column, _)| column.to_owned()).collect());
        }
    }

    /// The derived features that are not ignored.
    pub(super) fn offered_features(&self) -> impl Iterator<Item = (&String, &Expression)> {
        self.derived.iter().filter(|(name, _)| !self.ignore.contains(name))
    }
}

impl Declared {
    fn test(&self) -> Result<(Option<Test>, Option<ColumnType>), String> {
        let (test, kind) = match (&self.cuts, &self.groups) {
            (Some(_), Some(_)) => return Err("give `cuts` or `groups`, not both".into()),
            (None, None) if self.otherwise.is_some() => {
                return Err("`otherwise` needs `cuts` or `groups`".into());
            }
            (None, None) => return Ok((None, None)),
            (Some(cuts), None) => cuts_test(cuts)?,
            (None, Some(groups)) => groups_test(groups)?,
        };
        if test.branches() as usize > limits::BRANCHES {
            return Err(format!("it has more branches than the limit of {}", limits::BRANCHES));
        }
        Ok((Some(test), kind))
    }
}

fn cuts_test(cuts: &[Scalar]) -> Result<(Test, Option<ColumnType>), String> {
    let texts = || cuts.iter().map(Scalar::to_string);
    if let Some(numbers) = texts().map(|text| text.parse().ok()).collect() {
        return Ok((Test::Cuts(numbers), None));
    }
    let days = texts().map(|text| iso_date(&text).filter(|_| text.len() == 10)).collect::<Option<_>>();
    Ok((Test::Cuts(days.ok_or("its cuts must be all numbers or all dates")?), Some(ColumnType::Date)))
}

fn groups_test(groups: &[OneOrMany<Scalar>]) -> Result<(Test, Option<ColumnType>), String> {
    let values = || groups.iter().flat_map(OneOrMany::as_slice);
    if let Some(word) = values().map(Scalar::to_string).find(|text| MISSING_WORDS.contains(&text.trim())) {
        return Err(format!("{} means a missing value; give its branch as `otherwise`", quoted(&word)));
    }
    let kind = |value: &Scalar| match value {
        Scalar::Boolean(_) => Some(ColumnType::Boolean),
        Scalar::Integer(_) | Scalar::Float(_) => Some(ColumnType::Number),
        Scalar::Text(_) => None,
    };
    let kind = values().map(kind).all_equal_value().ok().flatten();
    let texts = |group: &OneOrMany<Scalar>| {
        group.as_slice().iter().map(|v| v.to_string().trim().to_owned()).collect()
    };
    Ok((Test::Groups(groups.iter().map(texts).collect()), kind))
}
