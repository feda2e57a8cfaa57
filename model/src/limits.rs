//! The class of models and the limits on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cost;

/// A kind of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// A diagram that shares no node.
    Tree,
    /// A rooted acyclic graph of tests.
    Diagram,
    /// Rules in order; the first that fires decides.
    List,
    /// Unordered rules; the default answers when none fires or they disagree.
    Set,
}

impl Class {
    /// Every class.
    pub const ALL: [Self; 4] = [Self::Tree, Self::Diagram, Self::List, Self::Set];

    /// Its name in flags, specs and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Diagram => "diagram",
            Self::List => "list",
            Self::Set => "set",
        }
    }
}

/// What a path of a diagram may test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Paths {
    /// Anything.
    #[default]
    Free,
    /// No predicate twice.
    ReadOnce,
    /// No predicate twice, and all paths follow one order of predicates, which the engine chooses.
    Ordered,
}

/// What the cost of a list or set counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Count {
    /// The predicate's cost for each literal.
    #[default]
    Literals,
    /// 1 for each rule.
    Rules,
}

/// Which models are allowed. A limit that does not apply to the class is ignored.
///
/// Size and cost are those of a whole ensemble. The other limits hold for each of its members.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    /// The class.
    pub class: Class,
    /// The most nodes or literals.
    pub max_size: u32,
    /// Trees and diagrams: the most tests on a path of the graph.
    pub max_depth: Option<u32>,
    /// The highest cost.
    pub max_cost: Option<Cost>,
    /// Trees: the fewest samples in a leaf that any sample reaches.
    pub min_leaf: u64,
    /// Diagrams: what a path may test.
    pub paths: Paths,
    /// Lists and sets: the most rules.
    pub max_rules: Option<u32>,
    /// Lists and sets: the most literals in a rule.
    pub max_rule_length: Option<u32>,
    /// Lists and sets: what the cost counts.
    pub count: Count,
    /// The most members of an ensemble. At 1, only single models are allowed.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub ensemble: u32,
}

fn one() -> u32 {
    1
}

fn is_one(number: &u32) -> bool {
    *number == 1
}

impl Limits {
    /// The highest value of [`Self::ensemble`].
    pub const MOST_MEMBERS: u32 = 99;

    /// All models of a class up to a size.
    pub fn new(class: Class, max_size: u32) -> Self {
        Self {
            class,
            max_size,
            max_depth: None,
            max_cost: None,
            min_leaf: 1,
            paths: Paths::Free,
            max_rules: None,
            max_rule_length: None,
            count: Count::Literals,
            ensemble: 1,
        }
    }

    /// The most tests on a path, given the size too.
    pub fn depth(&self) -> u32 {
        self.at_most(self.max_depth)
    }

    /// The most rules, given the size too.
    pub fn rules(&self) -> u32 {
        self.at_most(self.max_rules)
    }

    /// The most rules in all the members of an ensemble together.
    pub fn total_rules(&self) -> u32 {
        self.rules().saturating_mul(self.ensemble).min(self.max_size)
    }

    /// The most literals in a rule, given the size too.
    pub fn rule_length(&self) -> u32 {
        self.at_most(self.max_rule_length)
    }

    fn at_most(&self, limit: Option<u32>) -> u32 {
        limit.map_or(self.max_size, |limit| limit.min(self.max_size))
    }
}
