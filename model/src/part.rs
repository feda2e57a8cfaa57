//! Independent parts of one search.
//!
//! Each model falls to one part, its *share*. A part's proofs speak only of that share, so the bound for
//! all models is the least over the parts, and there is none while a part is missing.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Cost, Front, Loss, Point};

/// One of so many parts. It is written `3/8`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Part {
    index: usize,
    count: usize,
}

/// A model's place in the order that breaks ties, which all parts share. The lower wins.
pub type TieRank = [u64; 2];

/// What a part found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartFront {
    /// Which part it is.
    pub part: Part,
    /// Its models, and the bounds that hold for all models.
    pub front: Front,
    /// Pairs (c, e): no model of its share that costs at most c is needed for a loss below e.
    pub share_bounds: Vec<(Cost, Loss)>,
    /// The rank of each model that its search settled, by the model's cost and loss.
    pub ranks: Vec<((Cost, Loss), TieRank)>,
}

impl Part {
    /// The search in one piece.
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    /// The most parts of one search.
    pub const MAX_COUNT: usize = 100_000;

    /// Part `number` of `count`, counting from 1.
    pub fn new(number: usize, count: usize) -> Option<Self> {
        ((1..=count).contains(&number) && count <= Self::MAX_COUNT).then(|| Self { index: number - 1, count })
    }

    /// Its number, from 1.
    pub fn number(self) -> usize {
        self.index + 1
    }

    /// The number of parts.
    pub fn count(self) -> usize {
        self.count
    }

    /// Whether this item falls to it, when items are dealt out like cards.
    pub fn is_dealt(self, item: usize) -> bool {
        item % self.count == self.index
    }

    /// The items that fall to it, when each part takes a run of neighbours.
    pub fn run(self, items: usize) -> Range<usize> {
        let start = |index: usize| (items * index).div_ceil(self.count);
        start(self.index)..start(self.index + 1)
    }
}

impl PartFront {
    /// The bound for its share at this cost.
    pub fn share_bound(&self, cost: Cost) -> Loss {
        let bounds = self.share_bounds.iter().filter(|bound| bound.0 >= cost);
        bounds.map(|bound| bound.1).fold(self.front.lower_bound(cost), Loss::max)
    }

    /// The rank of one of its models. One from elsewhere, or from the local search, comes last.
    pub fn rank(&self, point: &Point) -> TieRank {
        let ranked = self.ranks.iter().find(|ranked| ranked.0 == (point.cost, point.loss));
        ranked.map_or([u64::MAX; 2], |ranked| ranked.1)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number(), self.count)
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let part = |(number, count): (&str, &str)| Self::new(number.parse().ok()?, count.parse().ok()?);
        text.split_once('/').and_then(part).ok_or_else(|| {
            format!("a part is I/N, such as 3/8, with I from 1 to N and N at most {}", Self::MAX_COUNT)
        })
    }
}

impl From<Part> for String {
    fn from(part: Part) -> Self {
        part.to_string()
    }
}

impl TryFrom<String> for Part {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
