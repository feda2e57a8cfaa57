//! The options that say which models are allowed.

use itertools::Itertools;
use paretree_model::{Class, Count, Limits, Paths};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MeasureOptions;
use super::forms::{OneOrMany, items};
use crate::{Error, Result, limits};

/// The depth of trees when neither depth nor size is given.
const TREE_DEPTH: u32 = 3;
/// The size of the other classes, and of ensembles, when nothing implies one.
const SIZE: u32 = 4;

/// One class, or every one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "as in `Class`; a comment would lengthen --help")]
pub enum ClassChoice {
    Tree,
    Diagram,
    List,
    Set,
    All,
}

/// What the cost of a list or set counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "as in `Count`; a comment would lengthen --help")]
pub enum CountChoice {
    Literals,
    Rules,
}

/// The classes and their limits.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Models")]
#[serde(default)]
pub struct ModelOptions {
    /// tree, diagram, list, set, several with commas, or all [default: tree]
    #[arg(long, value_delimiter = ',', hide_possible_values = true)]
    #[serde(deserialize_with = "items")]
    #[schemars(with = "OneOrMany<ClassChoice>")]
    pub class: Vec<ClassChoice>,
    /// The most nodes or literals [default: 7 for trees, else 4]
    #[arg(long, value_name = "N")]
    pub max_size: Option<u32>,
    /// Trees, diagrams: the most tests on a path [default: 3 for trees without --max-size]
    #[arg(long, value_name = "N")]
    pub max_depth: Option<u32>,
    /// Allow majority votes of up to N models, which share --max-size
    #[arg(long, value_name = "N")]
    pub ensemble: Option<u32>,
    /// Trees: the fewest samples in a leaf
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub min_leaf: Option<u64>,
    /// Diagrams: no path tests a predicate twice
    #[arg(long, hide_short_help = true)]
    pub read_once: bool,
    /// Diagrams: read-once, with all paths in one order of predicates
    #[arg(long, hide_short_help = true)]
    pub ordered: bool,
    /// Lists, sets: the most rules
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_rules: Option<u32>,
    /// Lists, sets: the most literals in a rule
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_rule_length: Option<u32>,
    /// Lists, sets: what the cost counts [default: literals]
    #[arg(long, value_name = "WHAT", hide_short_help = true)]
    pub count: Option<CountChoice>,
    /// Leave out models with a lower correctness, from 0 to 1
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    pub min_correctness: Option<f64>,
    /// Leave out models with a lower explainability, from 0 to 1
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    pub min_explainability: Option<f64>,
}

impl ModelOptions {
    /// The limits of each chosen class, for predicates of at most `arity` branches.
    pub(super) fn check(&self, arity: u32) -> Result<Vec<Limits>> {
        let chosen = self.class.iter().flat_map(|choice| match choice {
            ClassChoice::Tree => &[Class::Tree][..],
            ClassChoice::Diagram => &[Class::Diagram],
            ClassChoice::List => &[Class::List],
            ClassChoice::Set => &[Class::Set],
            ClassChoice::All => &Class::ALL,
        });
        let classes =
            if self.class.is_empty() { vec![Class::Tree] } else { chosen.copied().unique().collect() };
        self.check_applies(&classes)?;
        self.check_ranges()?;
        classes.into_iter().map(|class| self.limits(class, arity)).collect()
    }

    /// Refuses a measure that ensembles do not take.
    pub(crate) fn check_measure(&self, measure: &MeasureOptions) -> Result<()> {
        if self.members() == 1 || measure.is_weighted_errors() {
            return Ok(());
        }
        Err(Error::Input(
            "--ensemble takes only --measure accuracy or balanced-accuracy, with any of --weights, \
             --label-weights and error_costs, and without --group or --cost-per-sample"
                .into(),
        ))
    }

    fn members(&self) -> u32 {
        self.ensemble.unwrap_or(1)
    }

    fn check_applies(&self, classes: &[Class]) -> Result<()> {
        let rules = &[Class::List, Class::Set][..];
        let options = [
            ("max-depth", self.max_depth.is_some(), &[Class::Tree, Class::Diagram][..]),
            ("min-leaf", self.min_leaf.is_some(), &[Class::Tree]),
            ("read-once", self.read_once, &[Class::Diagram]),
            ("ordered", self.ordered, &[Class::Diagram]),
            ("max-rules", self.max_rules.is_some(), rules),
            ("max-rule-length", self.max_rule_length.is_some(), rules),
            ("count", self.count.is_some(), rules),
        ];
        let names = |classes: &[Class]| classes.iter().map(|class| class.name()).join(" or ");
        for (flag, given, takers) in options {
            if given && !takers.iter().any(|class| classes.contains(class)) {
                let (takers, classes) = (names(takers), names(classes));
                return Err(Error::Input(format!("--{flag} applies to --class {takers}, not to {classes}")));
            }
        }
        Ok(())
    }

    fn check_ranges(&self) -> Result<()> {
        let shares =
            [("min-correctness", self.min_correctness), ("min-explainability", self.min_explainability)];
        for (flag, share) in shares {
            if let Some(share) = share.filter(|share| !(0.0..=1.0).contains(share)) {
                return Err(Error::Input(format!("--{flag} must be from 0 to 1, not {share}")));
            }
        }
        if !(1..=Limits::MOST_MEMBERS).contains(&self.members()) {
            let (most, given) = (Limits::MOST_MEMBERS, self.members());
            return Err(Error::Input(format!("--ensemble must be from 1 to {most}, not {given}")));
        }
        if self.min_leaf == Some(0) {
            return Err(Error::Input("--min-leaf must be at least 1".into()));
        }
        Ok(())
    }

    fn limits(&self, class: Class, arity: u32) -> Result<Limits> {
        let members = self.members();
        let mut limits = Limits { ensemble: members, ..Limits::new(class, 0) };
        let implied_size = match class {
            Class::Tree | Class::Diagram => {
                let default_depth =
                    (class == Class::Tree && self.max_size.is_none() && members == 1).then_some(TREE_DEPTH);
                limits.max_depth = self.max_depth.or(default_depth);
                // By default a tree of many-way predicates gets no more nodes than a two-way one.
                let arity = if self.max_depth.is_some() { arity } else { 2 };
                limits.max_depth.map_or(SIZE, |depth| full_tree(depth, arity).saturating_mul(members))
            }
            Class::List | Class::Set => {
                (limits.max_rules, limits.max_rule_length) = (self.max_rules, self.max_rule_length);
                limits.count =
                    if self.count == Some(CountChoice::Rules) { Count::Rules } else { Count::Literals };
                match (self.max_rules, self.max_rule_length) {
                    (Some(rules), length) => {
                        rules.saturating_mul(length.unwrap_or(2)).saturating_mul(members)
                    }
                    (None, length) => length.unwrap_or(0).max(SIZE),
                }
            }
        };
        limits.max_size = self.max_size.unwrap_or(implied_size);
        if limits.max_size > limits::SIZE {
            return Err(Error::Input(match self.max_size {
                Some(size) => format!("--max-size {size} is over the limit of {}", limits::SIZE),
                None => {
                    format!("these limits allow a size over the limit of {}; add --max-size", limits::SIZE)
                }
            }));
        }
        match class {
            Class::Tree => limits.min_leaf = self.min_leaf.unwrap_or(1),
            Class::Diagram if self.ordered => limits.paths = Paths::Ordered,
            Class::Diagram if self.read_once => limits.paths = Paths::ReadOnce,
            _ => {}
        }
        Ok(limits)
    }
}

/// The number of nodes in a full tree.
fn full_tree(depth: u32, arity: u32) -> u32 {
    (0..depth.min(u32::BITS)).fold(0, |below: u32, _| below.saturating_mul(arity).saturating_add(1))
}
