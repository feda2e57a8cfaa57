//! The report: everything that a run found, in the user's terms.
//!
//! Every output is a view of one [`Report`], which is enough by itself to apply and draw its models.
//! A report that was assembled or read has been checked once, so views may index into it freely.
//!
//! ```
//! use paretree::export::{Format, export};
//! use paretree::report::{Branches, Report};
//! use paretree::{predicate, table};
//! # use paretree::spec::{Config, Spec};
//! # let folder = tempfile::tempdir()?;
//! # let (inputs, out) = (folder.path().join("ages.csv"), folder.path().join("out"));
//! # std::fs::write(&inputs, "age,adult\n9,no\n17,no\n18,yes\n40,yes\n")?;
//! # let spec = Spec::parse(&format!("out = {out:?}"))?;
//! # paretree::explain::Job::new(&Config::load(Some(&inputs), &spec)?).explain()?;
//!
//! let report = Report::read(&out)?;
//! let (front, point) = report.recommended();
//! let (rows, _) = table::read(&inputs, &predicate::reading(&report.needs(point), Default::default()))?;
//! let branches = Branches::new(&report.predicates, [&point.model], &rows)?;
//! assert_eq!(branches.apply(&point.model).labels(), ["no", "no", "yes", "yes"]);
//!
//! let query = String::from_utf8(export(&report, front, point, Format::Sql)?)?;
//! assert!(query.contains("CASE"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apply;
mod assemble;
mod control;
mod evaluate;
mod file;
mod fit;
mod folder;
mod leaf;
mod measure;
mod rows;
mod score;
mod select;
mod validate;

pub use apply::{Branches, Prediction};
pub use assemble::Findings;
pub(crate) use assemble::explainability;
pub(crate) use control::CONTROL_FORMAT;
pub use control::{Ending, Goal, Performance, System, Trajectory};
pub use evaluate::{Evaluation, Score};
pub(crate) use file::json_lines;
pub use fit::{Curve, Fit, Trend};
pub use folder::write_folder;
pub(crate) use folder::{REPORT, prepare_folder};
pub(crate) use leaf::{Edge, edges, places, ranges};
pub use leaf::{Leaf, Place};
pub use measure::{Loss, Measure, Scoring};
pub use select::{Choice, RECOMMENDATION_RULE};

use paretree_model::{Class, Cost, Label, Limits, Model, PredicateId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pac::{Claims, Interval};
use crate::predicate::Predicate;

/// The format of a report that has neither ensembles nor controllers, which need format 2.
pub const FORMAT: u32 = 1;

/// The result of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this file's format.
    pub format: u32,
    /// What the models minimise.
    pub measure: Measure,
    /// The measure's weights, columns and scale; absent for plain accuracy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<Scoring>,
    /// The number of samples.
    pub samples: u64,
    /// The name of the column that held the black box's answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The black box's answers.
    #[serde(default)]
    pub labels: Vec<String>,
    /// The predicates that the models use.
    pub predicates: Vec<Predicate>,
    /// Those for which some sample has no value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meet_missing: Vec<PredicateId>,
    /// Those for which some sample has a category that is in none of their groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meet_unlisted: Vec<PredicateId>,
    /// The loss that no model over the run's predicates can avoid, however large.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<Loss>,
    /// Models of a higher loss were not asked for, and `complete` does not speak of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_loss: Option<Loss>,
    /// The front of the first class.
    #[serde(flatten)]
    pub first: ClassFront,
    /// The fronts of further classes, on the same samples.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_classes: Vec<ClassFront>,
    /// The front of correctness against disparity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fairness: Option<Fairness>,
    /// Of `paretree smallest`: what is proven of its one model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub smallest: Option<crate::smallest::Minimum>,
    /// Of `paretree control`: the system. Labels are then actions, and samples are starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<System>,
    /// What is claimed about inputs beyond the samples, for all classes together.
    #[serde(flatten)]
    pub claims: Claims,
    /// Rows on which some model differs from the black box, if they were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub examples: Option<Examples>,
    /// How the report came about.
    #[serde(default)]
    pub run: Run,
}

/// The best trade-offs within one class of models.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClassFront {
    /// The class.
    pub class: Class,
    /// Whether it is proven that no point is missing.
    pub complete: bool,
    /// One model for each best pair of cost and loss, by rising cost.
    #[serde(rename = "front")]
    pub points: Vec<Point>,
    /// Pairs [c, e], by rising cost: no model of cost at most c has a loss below e.
    pub lower_bounds: Vec<(Cost, Loss)>,
    /// Which models were allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<Limits>,
}

/// The best trade-offs between loss and disparity, among the trees within the limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fairness {
    /// Whether it is proven that no point is missing.
    pub complete: bool,
    /// One tree for each best pair, by rising disparity. It is `optimal` if no tree is as good in both and better in one.
    #[serde(rename = "front")]
    pub points: Vec<Point>,
}

/// Why a model is in the report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It is on the front against cost.
    #[default]
    Front,
    /// It is on the front against disparity.
    Fairness,
    /// It extends the leaves of a tree. Its loss is the share of its errors.
    Hybrid,
}

impl Role {
    fn is_front(&self) -> bool {
        *self == Self::Front
    }
}

/// A model with its scores on the samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    /// The sum of its tests' costs.
    pub cost: Cost,
    /// The number of its nodes or literals.
    pub size: u32,
    /// The samples on which it differs from the black box; 0 if it answers with numbers.
    pub errors: u64,
    /// What the measure minimises.
    pub loss: Loss,
    /// The measure's usual score.
    pub correctness: f64,
    /// 1 less its cost as a share of the highest possible cost.
    pub explainability: f64,
    /// Whether it is proven that nothing as cheap is better and nothing cheaper is as good.
    pub optimal: bool,
    /// Limits on its correctness on new inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// Its correctness on fresh samples, under a measure that has no `interval`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out: Option<f64>,
    /// The difference in how often the two groups get a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disparity: Option<f64>,
    /// Its disparity on fresh samples.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out_disparity: Option<f64>,
    /// The mean cost of the tests that a sample meets; `cost` is then the sum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean_cost: Option<f64>,
    /// The tree with a further tree inside each leaf.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hybrid: Option<Box<Point>>,
    /// Why it is in the report.
    #[serde(default, skip_serializing_if = "Role::is_front")]
    pub role: Role,
    /// The model.
    pub model: Model<String>,
    /// How each of its leaves or rules fares.
    pub leaves: Vec<Leaf>,
    /// Triples of the black box's label, the model's label (positions in `labels`) and a count above 0.
    pub confusion: Vec<(Label, Label, u64)>,
    /// Pairs of a position in the report's `examples` and the model's differing label for that row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<(usize, Label)>,
    /// What a controller does.
    #[serde(flatten)]
    pub control: Option<Performance>,
}

impl Point {
    /// A model with its loss, of which nothing more is known or proven yet.
    pub(crate) fn new(model: Model<String>, cost: Cost, loss: Loss, whole: Loss) -> Self {
        Self {
            cost,
            size: model.size(),
            errors: 0,
            loss,
            correctness: loss.correctness(whole),
            explainability: 1.0,
            optimal: false,
            interval: None,
            held_out: None,
            disparity: None,
            held_out_disparity: None,
            mean_cost: None,
            hybrid: None,
            role: Role::Front,
            model,
            leaves: Vec::new(),
            confusion: Vec::new(),
            examples: Vec::new(),
            control: None,
        }
    }
}

/// Some of the user's rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Examples {
    /// The names of the columns.
    pub columns: Vec<String>,
    /// Each row's fields, and the black box's label as a position in `labels`.
    pub rows: Vec<(Vec<String>, Label)>,
}

/// What it takes to repeat a run, without the user's rows or the command's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Run {
    /// The version of paretree.
    pub version: String,
    /// The options, by their names in the spec.
    pub options: serde_json::Value,
    /// The seed.
    pub seed: u64,
    /// A hash of the samples.
    pub samples_hash: String,
    /// A hash of the black box's command.
    pub command_hash: Option<String>,
    /// What Python needs to restore its types: those of the labels, and the names of columns and functions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub python: Option<serde_json::Value>,
}

impl Report {
    /// The front of each class.
    pub fn fronts(&self) -> impl Iterator<Item = &ClassFront> {
        std::iter::once(&self.first).chain(&self.other_classes)
    }

    /// The front of each class, to add to its points.
    pub(crate) fn fronts_mut(&mut self) -> impl Iterator<Item = &mut ClassFront> {
        std::iter::once(&mut self.first).chain(&mut self.other_classes)
    }

    /// The points of each class.
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.fronts().flat_map(|front| &front.points)
    }

    pub(crate) fn points_with_fronts(&self) -> impl Iterator<Item = (&ClassFront, &Point)> {
        self.fronts().flat_map(|front| front.points.iter().map(move |point| (front, point)))
    }

    /// The predicates that these models test. A table needs no other columns to apply them.
    pub fn tested<'a>(&self, models: impl IntoIterator<Item = &'a Model<String>>) -> Vec<Predicate> {
        let ids: std::collections::BTreeSet<_> = models.into_iter().flat_map(Model::tests).collect();
        ids.into_iter().map(|id| self.predicates[id.index()].clone()).collect()
    }

    /// The points of each class, then those against disparity, then the hybrids.
    pub fn every_point(&self) -> impl Iterator<Item = &Point> {
        let fair = self.fairness.iter().flat_map(|fairness| &fairness.points);
        let hybrids = self.first.points.iter().filter_map(|point| point.hybrid.as_deref());
        self.points().chain(fair).chain(hybrids)
    }

    /// This many samples as a share of all.
    pub fn share(&self, samples: u64) -> f64 {
        samples as f64 / self.samples as f64
    }

    /// The highest correctness that a model of at most this cost might have.
    pub fn best_possible(&self, front: &ClassFront, cost: Cost) -> f64 {
        let bound = front.lower_bounds.iter().find(|bound| bound.0 >= cost).map(|bound| bound.1);
        self.correctness(bound.or(self.floor).unwrap_or_default())
    }
}
