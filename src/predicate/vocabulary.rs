//! The predicates that models may use.
//!
//! Each feature of the engines has a *ladder*: one many-way predicate whose branch is the feature's level.
//! A threshold or equality test is a coarser view of its ladder, and is spelled out only when asked for.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use paretree_model::{Branch, Budget, Cost, FeatureKind, PredicateId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::cuts::{Cuts, Histogram};
use super::declared::{Open, Wish};
use super::route::Indexed;
use super::{Predicate, Test, Wishes, fault_in};
use crate::table::{ColumnType, Numbers, Table, Texts, Values, composed, quoted};
use crate::{Error, Result, limits};

/// The predicates that models may use. Every row, also one not seen yet, takes a branch of each.
#[derive(Clone, Debug, PartialEq)]
pub struct Vocabulary {
    pub(super) ladders: Vec<Ladder>,
    pub(super) automatic: bool,
    pub(super) notes: Vec<String>,
}

/// The predicates of one feature, counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family {
    /// How many there are.
    pub predicates: u64,
    /// The number of branches of each.
    pub arity: u32,
    /// The cost of each.
    pub cost: Cost,
    /// The number of kinds of row that they tell apart.
    pub levels: u32,
    /// Whether they are automatic thresholds.
    pub thresholds: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ladder {
    #[serde(with = "super::stored::Kind")]
    pub kind: FeatureKind,
    pub predicate: Predicate,
}

impl Vocabulary {
    /// Settles the wishes against inputs. It sees no label, so it can be chosen before any query.
    pub fn choose(inputs: &Table, wishes: &Wishes) -> Result<Self> {
        Self::choose_until(inputs, wishes, &Budget::unlimited())
    }

    /// Like [`Self::choose`], but a large table is given up once the budget is interrupted.
    pub fn choose_until(inputs: &Table, wishes: &Wishes, budget: &Budget) -> Result<Self> {
        if let Some(name) = wishes.derived.keys().find(|name| inputs.columns.iter().any(|c| c.name == **name))
        {
            return Err(Error::Input(format!("the derived feature {} has a column's name", quoted(name))));
        }
        let every_column = wishes.declared.is_empty().then(|| every_column(inputs, wishes));
        let list = every_column.as_ref().unwrap_or(&wishes.declared);
        let indexed = Indexed::new(inputs);
        let count = AtomicU64::new(0);
        let check_count = |more: u64| match count.fetch_add(more, Relaxed) + more > limits::PREDICATES as u64
        {
            true => Err(Error::Input(format!(
                "there are more predicates than the limit of {}; lower --cuts",
                limits::PREDICATES
            ))),
            false => Ok(()),
        };
        let ladders_of = |wish| {
            limits::stop_if_interrupted(budget, inputs.rows * list.len())?;
            check_count(0)?;
            let ladders = ladders(wish, &indexed, wishes.cuts, budget)?;
            check_count(ladders.iter().map(|ladder| ladder.family().predicates).sum()).map(|()| ladders)
        };
        let found: Vec<Result<Vec<Ladder>>> = list.par_iter().map(ladders_of).collect();
        let mut ladders: Vec<Ladder> =
            found.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        ladders.iter_mut().for_each(|ladder| ladder.predicate.missing.clone_from(&wishes.missing));

        let notes =
            wishes.declared.iter().filter_map(|wish| unmatched_value(&wish.predicate, inputs)).collect();
        Ok(Self { ladders, automatic: wishes.is_automatic(), notes })
    }

    /// One predicate of a problem that [`Self::merge`] made.
    ///
    /// # Panics
    /// If there is no such predicate.
    pub fn predicate(&self, id: PredicateId) -> Predicate {
        let mut rest = u64::from(id.0);
        for ladder in &self.ladders {
            match rest.checked_sub(ladder.family().predicates) {
                Some(later) => rest = later,
                None => return ladder.view(rest as usize),
            }
        }
        panic!("{id:?} is not in the vocabulary")
    }

    /// The predicates of each feature.
    pub fn families(&self) -> Vec<Family> {
        self.ladders.iter().map(Ladder::family).collect()
    }

    /// Whether the inputs chose any cuts or categories.
    pub fn is_automatic(&self) -> bool {
        self.automatic
    }

    /// What the user should know about the declared predicates.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A SHA-256 digest that is equal for equal predicates.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for ladder in &self.ladders {
            hasher.update([ladder.kind as u8]);
            hasher.update(serde_json::to_vec(&ladder.predicate).expect("a predicate is plain data"));
        }
        hex::encode(hasher.finalize())
    }
}

impl Ladder {
    pub(super) fn family(&self) -> Family {
        let levels = self.predicate.arity();
        let (predicates, arity) = match self.kind {
            FeatureKind::Multiway => (1, levels),
            FeatureKind::Ordered => (levels - 1, 2),
            FeatureKind::Categorical => (levels, 2),
        };
        let thresholds = self.kind == FeatureKind::Ordered;
        Family { predicates: predicates.into(), arity, cost: self.predicate.cost, levels, thresholds }
    }

    /// Its predicate at this position, in the order of `Feature::tested_levels`.
    pub(super) fn view(&self, at: usize) -> Predicate {
        let Predicate { test, otherwise, .. } = &self.predicate;
        match (self.kind, test) {
            (FeatureKind::Ordered, Test::Cuts(cuts)) => {
                let cut = cuts.get(at).copied().into_iter().collect();
                self.predicate.with(Test::Cuts(cut), Branch::from(*otherwise as usize > at))
            }
            (FeatureKind::Categorical, Test::Groups(groups)) if at < groups.len() => {
                let mut others = groups.concat();
                let value = others.remove(at);
                self.predicate.with(Test::Groups(vec![others, vec![value]]), 0)
            }
            (FeatureKind::Categorical, Test::Groups(groups)) => {
                self.predicate.with(Test::Groups(vec![groups.concat()]), 1)
            }
            _ => self.predicate.clone(),
        }
    }
}

impl Predicate {
    /// Another test of the same values.
    pub(super) fn with(&self, test: Test, otherwise: Branch) -> Self {
        let (column, expression, missing) =
            (self.column.clone(), self.expression.clone(), self.missing.clone());
        Self { column, test, otherwise, expression, missing, ..*self }
    }
}

fn every_column(inputs: &Table, wishes: &Wishes) -> Vec<Wish> {
    let offered = inputs.columns.iter().filter(|c| !wishes.ignore.contains(&c.name) && !c.is_identifier());
    let derived = wishes.offered_features().map(|(name, expression)| (name, Some(expression.clone())));
    let wish = |(name, expression)| {
        let predicate = Predicate { expression, ..Predicate::new(name, Test::Cuts(Vec::new()), 1) };
        Wish { predicate, open: Open::Tests }
    };
    offered.map(|column| (&column.name, None)).chain(derived).map(wish).collect()
}

fn ladders(wish: &Wish, inputs: &Indexed, cuts: Cuts, budget: &Budget) -> Result<Vec<Ladder>> {
    let Wish { predicate, open } = wish;
    if *open != Open::Tests {
        return Ok(vec![Ladder {
            kind: FeatureKind::Multiway,
            predicate: settle_declared(wish, inputs.table)?,
        }]);
    }
    let values = inputs.values(predicate)?;
    let kind = Some(values.kind()).filter(|kind| matches!(kind, ColumnType::Date | ColumnType::Boolean));
    let template = Predicate { kind, ..predicate.clone() };
    let mut ladders = match &*values {
        Values::Numbers(numbers) | Values::Dates(numbers) => thresholds(&template, numbers, cuts, budget)?,
        Values::Categories(texts) | Values::Booleans(texts) => vec![equalities(&template, texts)?],
    };
    ladders.retain(|ladder| ladder.predicate.arity() > 1 && ladder.predicate.test.branches() > 0);
    Ok(ladders)
}

/// Unless the spec names it, `otherwise` is an extra branch if any input needs one, and else the largest.
fn settle_declared(Wish { predicate, open }: &Wish, inputs: &Table) -> Result<Predicate> {
    let mut predicate = predicate.clone();
    if let (Test::Groups(_), None) = (&predicate.test, &predicate.expression) {
        // Groups match by the column's type, so later tables must be read with the same one.
        let kind = inputs.column(&predicate.column)?.values.kind();
        if kind != ColumnType::Category || predicate.kind != Some(ColumnType::Boolean) {
            predicate.kind = Some(kind).filter(|&kind| kind != ColumnType::Category);
        }
    }
    let branches = predicate.branches(inputs)?;
    if branches.unseen > 0 && branches.unseen == inputs.rows {
        let example =
            quoted(&inputs.column(&predicate.column).map(|column| column.field(0)).unwrap_or_default());
        return Err(fault_in(&predicate.column, &format!("no row is in any group; the first has {example}")));
    }
    let mut rows = vec![0usize; predicate.arity() as usize];
    branches.of_row.iter().for_each(|&branch| rows[branch as usize] += 1);
    if *open == Open::Nothing || rows[predicate.otherwise as usize] > 0 || rows.len() == 2 {
        return Ok(predicate);
    }
    let largest = (0..rows.len()).rev().max_by_key(|&branch| rows[branch]).unwrap_or(0);
    Ok(Predicate { otherwise: largest as Branch, ..predicate })
}

/// A note on a declared category that no input has, which may be a slip.
fn unmatched_value(predicate: &Predicate, inputs: &Table) -> Option<String> {
    let (Test::Groups(groups), Values::Categories(texts)) =
        (&predicate.test, &inputs.column(&predicate.column).ok()?.values)
    else {
        return None;
    };
    let present: FxHashSet<_> = texts.names.iter().map(|name| composed(name)).collect();
    let absent = groups.iter().flatten().find(|value| !present.contains(&composed(value)))?;
    let near = crate::table::suggestion(absent, texts.names.iter().map(String::as_str)).unwrap_or_default();
    Some(format!("no input has {} in {}{near}", quoted(absent), quoted(&predicate.column)))
}

/// With missing values, one ladder has them below every cut and one above: its last test finds them.
fn thresholds(template: &Predicate, numbers: &Numbers, wanted: Cuts, budget: &Budget) -> Result<Vec<Ladder>> {
    let histogram = Histogram::new(numbers, budget)?;
    let Some(median) = histogram.median() else { return Ok(Vec::new()) };
    let cuts = histogram.cuts(wanted, template.kind == Some(ColumnType::Date), budget)?;
    let ladder = |otherwise: usize, cuts| Ladder {
        kind: FeatureKind::Ordered,
        predicate: template.with(Test::Cuts(cuts), otherwise as Branch),
    };
    Ok(if histogram.rows < numbers.len() {
        vec![ladder(0, cuts.clone()), ladder(cuts.len() + 1, cuts)]
    } else {
        vec![ladder(cuts.partition_point(|&cut| cut <= median), cuts)]
    })
}

/// A level for each category, and a last one for missing and unseen values. Two levels need one test.
fn equalities(template: &Predicate, texts: &Texts) -> Result<Ladder> {
    let mut seen: Vec<(&str, usize)> =
        texts.names.iter().map(String::as_str).zip(texts.counts()).filter(|name| name.1 > 0).collect();
    if seen.len() > limits::CATEGORIES {
        let fault =
            format!("{} categories are over the limit of {}; --ignore it", seen.len(), limits::CATEGORIES);
        return Err(fault_in(&template.column, &fault));
    }
    // The first bytes, as a number, settle most comparisons without a look at the text.
    let head = |name: &str| {
        name.bytes().chain(std::iter::repeat(0)).take(16).fold(0, |n, byte| n << 8 | u128::from(byte))
    };
    seen.sort_by_cached_key(|&(name, _)| (head(name), name));
    let has_missing = texts.codes.contains(&Texts::MISSING);
    let (kind, otherwise) = match (&seen[..], has_missing) {
        ([] | [_], _) => (FeatureKind::Multiway, Branch::from(has_missing)),
        ([first, second], false) => (FeatureKind::Multiway, Branch::from(second.1 > first.1)),
        _ => (FeatureKind::Categorical, seen.len() as Branch),
    };
    let groups = seen.into_iter().map(|(name, _)| vec![name.to_owned()]).collect();
    Ok(Ladder { kind, predicate: template.with(Test::Groups(groups), otherwise) })
}
