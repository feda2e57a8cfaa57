//! What the samples showed, and the limits on true errors that follow at any number of samples.

use std::collections::BTreeSet;

use paretree_model::{Cost, Front, Label, Loss, Model, Point};

use super::binomial::{anytime_lower, anytime_upper};
use super::{Interval, Universe};

/// How a label occurs among the samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    /// The samples that have it.
    pub count: u64,
    /// The first of them, counted from 1. A file has none: it may be sorted, and its length is fixed.
    pub first: Option<u64>,
}

/// The fronts of a run on independent samples, with losses that count errors.
#[derive(Clone, Debug)]
pub struct Evidence<'a> {
    /// The number of samples.
    pub samples: u64,
    /// One for each label.
    pub labels: Vec<Sighting>,
    /// The number of labels, if they were declared in advance.
    pub declared_labels: Option<usize>,
    /// One for each class.
    pub fronts: Vec<&'a Front>,
    /// Models with more errors were not asked for.
    pub max_loss: Option<Loss>,
}

/// The price of a model's labels, which were learnt from the very samples that judge the model.
///
/// Each is named by the row t where it first occurs. A choice of m rows gets the part
/// 1 / (m (m + 1)) · ∏ 1 / (t (t + 1)) of the failure probability, and is judged on the other rows. In a
/// file of n rows, each row has the factor 1 / n.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Naming {
    pub surprise: f64,
    pub rows: f64,
}

/// The cost bounds that one point answers.
pub(super) struct Step {
    /// The point's share of errors.
    errors: f64,
    /// No model within these bounds has a smaller share.
    bound: f64,
    surprise: f64,
    named_rows: f64,
}

impl Step {
    /// How much worse than the best the point may truly be, if this many samples show the same shares.
    pub fn regret(&self, samples: f64, surprise: f64, rivals: f64) -> f64 {
        anytime_upper(self.errors * samples, samples - self.named_rows, surprise + self.surprise)
            - anytime_lower(self.bound * samples, samples, surprise + rivals)
    }
}

impl Evidence<'_> {
    /// The number of labels that models are counted over.
    pub fn label_count(&self) -> usize {
        self.declared_labels.unwrap_or(0).max(self.labels.len())
    }

    /// The least cost from which every class that reaches the wanted correctness does so, if any does.
    pub(super) fn first_wanted_cost(&self) -> Option<Cost> {
        self.fronts.iter().filter_map(|front| self.first_wanted(front)).max()
    }

    /// Whether some class has no model of the wanted correctness.
    pub(super) fn has_class_without_wanted(&self) -> bool {
        self.fronts.iter().any(|front| self.first_wanted(front).is_none())
    }

    /// The largest share of the samples by which a wanted point may miss the best of its cost.
    pub(super) fn gap(&self) -> f64 {
        self.spans().map(|(point, bound)| point.loss - bound).max().unwrap_or(0) as f64 / self.samples as f64
    }

    pub(super) fn points(&self) -> impl Iterator<Item = &Point> {
        self.fronts.iter().flat_map(|front| front.points())
    }

    pub(super) fn steps(&self, universe: &Universe) -> Vec<Step> {
        let step = |(point, bound): (&Point, Loss)| {
            let naming = self.naming(&point.model);
            Step {
                errors: point.loss as f64 / self.samples as f64,
                bound: bound as f64 / self.samples as f64,
                surprise: universe.surprise(&point.model, self.label_count()) + naming.surprise,
                named_rows: naming.rows,
            }
        };
        self.spans().map(step).collect()
    }

    /// Limits on a point's true correctness. Those of all models hold together, except with
    /// probability `delta`, whenever sampling stopped.
    pub fn interval(&self, universe: &Universe, point: &Point, delta: f64) -> Interval {
        let naming = self.naming(&point.model);
        // A model with any cuts lies between two counted ones.
        let sides: f64 = if universe.is_infinite() { 2.0 } else { 1.0 };
        let surprise =
            (sides / delta).ln() + universe.surprise(&point.model, self.label_count()) + naming.surprise;
        let (errors, trials) = (point.loss as f64, self.samples as f64 - naming.rows);
        Interval {
            low: (1.0 - anytime_upper(errors, trials, surprise) - universe.slack()).max(0.0),
            high: (1.0 - anytime_lower(errors - naming.rows, trials, surprise) + universe.slack()).min(1.0),
        }
    }

    pub(super) fn naming(&self, model: &Model) -> Naming {
        if self.declared_labels.is_some() {
            return Naming::default();
        }
        let price = |number: f64| (number * (number + 1.0)).ln();
        let labels = labels_of(model);
        let rows = labels.len() as f64;
        let firsts = labels.iter().map(|label| self.labels[label.index()].first);
        let firsts = firsts.map(|first| first.map_or((self.samples as f64).ln(), |row| price(row as f64)));
        Naming { surprise: price(rows) + firsts.sum::<f64>(), rows }
    }

    /// Whether a model uses a label that has less than this share of the samples.
    pub(super) fn uses_rare_label(&self, model: &Model, share: f64) -> bool {
        let is_rare = |label: &Label| (self.labels[label.index()].count as f64) < share * self.samples as f64;
        self.declared_labels.is_none() && labels_of(model).iter().any(is_rare)
    }

    /// Each point that answers a wanted cost bound, with the lower bound at the highest cost that it answers.
    ///
    /// Once a class reaches the wanted correctness, nothing is claimed of those that do not. Their search
    /// only ruled that correctness out, so the gap to their constant says nothing about the others.
    fn spans(&self) -> impl Iterator<Item = (&Point, Loss)> {
        let first = self.first_wanted_cost();
        let from = first.unwrap_or(0);
        let is_claimed = move |front: &&&Front| first.is_none() || self.first_wanted(front).is_some();
        self.fronts.iter().filter(is_claimed).flat_map(move |front| {
            let ends = front.points().iter().skip(1).map(|next| next.cost - 1).chain([Cost::MAX]);
            let spans = front.points().iter().zip(ends).filter(move |&(_, end)| end >= from);
            spans.map(|(point, end)| (point, front.lower_bound(end)))
        })
    }

    /// The cost of the first point that has the wanted correctness.
    fn first_wanted(&self, front: &Front) -> Option<Cost> {
        let is_wanted = |point: &&Point| self.max_loss.is_none_or(|max_loss| point.loss <= max_loss);
        Some(front.points().iter().find(is_wanted)?.cost)
    }
}

fn labels_of(model: &Model) -> BTreeSet<Label> {
    let mut labels = BTreeSet::new();
    model.map(|predicate| predicate, |&label| labels.insert(label));
    labels
}
