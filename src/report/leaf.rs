//! The places at which a model gives an answer.

use itertools::Itertools;
use paretree_model::{Branch, Model, Node, NodeId, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A leaf, a rule or the default, with the samples that it covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Leaf {
    /// In an ensemble, the position of the member that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<usize>,
    /// Where it is in the model.
    pub at: Place,
    /// Its answer.
    pub label: String,
    /// The samples that it decides; for a rule of a set, all on which it fires.
    pub samples: u64,
    /// Those of them to which the black box gave its answer.
    pub agreeing: u64,
    /// Its answer in full, if that is a number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<super::Fit>,
}

/// Where a model gives an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// Below this node, behind all its branches that lead to the label.
    Node(NodeId),
    /// At the rule in this position.
    Rule(usize),
    /// At the default of a list or set, or at the root of a constant model.
    Default,
}

/// All the branches of a node that have one target.
#[derive(Debug)]
pub(crate) struct Edge<'a> {
    /// The branches, ascending.
    pub branches: Vec<Branch>,
    /// Where they lead.
    pub target: &'a Target<String>,
}

/// A node's branches, merged by target, in the order of their first branch.
pub(crate) fn edges(node: &Node<String>) -> Vec<Edge<'_>> {
    let mut edges: Vec<Edge> = Vec::with_capacity(2);
    for (branch, target) in (0..).zip(&node.branches) {
        match edges.iter_mut().find(|edge| edge.target == target) {
            Some(edge) => edge.branches.push(branch),
            None => edges.push(Edge { branches: vec![branch], target }),
        }
    }
    edges
}

/// The numbers that take these branches of a test by cuts, as ranges that are ascending and apart. Each
/// includes its start and not its end, which may be infinite.
pub(crate) fn ranges(cuts: &[f64], taken: impl Fn(Branch) -> bool) -> impl Iterator<Item = (f64, f64)> {
    let ends = [f64::NEG_INFINITY].into_iter().chain(cuts.iter().copied()).chain([f64::INFINITY]);
    let ranges =
        ends.tuple_windows().zip(0..).filter(move |&(_, branch)| taken(branch)).map(|(range, _)| range);
    ranges.coalesce(|a: (f64, f64), b| if a.1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) })
}

/// The place and answer of each leaf of a model, in the order of a point's `leaves`.
pub(crate) fn places(model: &Model<String>) -> Vec<(Place, &str)> {
    match model {
        Model::Tree(graph) | Model::Diagram(graph) => match &graph.root {
            Target::Label(label) => vec![(Place::Default, label)],
            Target::Node(_) => (graph.nodes.iter().enumerate())
                .flat_map(|(index, node)| edges(node).into_iter().map(move |edge| (index, edge.target)))
                .filter_map(|(index, target)| match target {
                    Target::Label(label) => Some((Place::Node(NodeId::new(index)), label.as_str())),
                    Target::Node(_) => None,
                })
                .collect(),
        },
        Model::List(rules) | Model::Set(rules) => (rules.rules.iter().enumerate())
            .map(|(index, rule)| (Place::Rule(index), rule.label.as_str()))
            .chain([(Place::Default, rules.default.as_str())])
            .collect(),
        Model::Ensemble(ensemble) => ensemble.members.iter().flat_map(places).collect(),
    }
}

/// The member of each leaf of a model, in the same order.
pub(super) fn owners(model: &Model<String>) -> impl Iterator<Item = Option<usize>> {
    let is_ensemble = matches!(model, Model::Ensemble(_));
    let members = model.members().iter().enumerate();
    members.flat_map(move |(at, member)| std::iter::repeat_n(is_ensemble.then_some(at), places(member).len()))
}

impl Leaf {
    /// The share of its samples to which the black box gave its answer, if it has any.
    pub fn agreement(&self) -> Option<f64> {
        (self.samples > 0 && self.fit.is_none()).then(|| self.agreeing as f64 / self.samples as f64)
    }
}

impl super::Point {
    /// Each member of an ensemble with its own size and leaves, to be shown as a single model is. All
    /// other figures stay those of the whole.
    pub(crate) fn members(&self) -> impl Iterator<Item = Self> {
        let leaves = self.leaves.chunk_by(|a, b| a.member == b.member);
        self.model.members().iter().zip(leaves).map(|(member, leaves)| Self {
            size: member.size(),
            model: member.clone(),
            leaves: leaves.to_vec(),
            ..self.clone()
        })
    }

    /// The leaf at this place that gives this answer.
    ///
    /// # Panics
    /// If the model has no such leaf.
    pub(crate) fn leaf(&self, at: Place, label: &str) -> &Leaf {
        let found = self.leaves.iter().find(|leaf| leaf.at == at && leaf.label == label);
        found.expect("a checked report lists every leaf of its models")
    }
}
