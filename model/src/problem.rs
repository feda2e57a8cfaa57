//! What an engine is given, and how a model is judged against it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    Branch, Cells, Class, Cost, Count, Feature, Graph, Limits, Loss, Model, Paths, Point, Predicate,
    PredicateId,
};

/// The cells, the predicates over them, and the limits on models.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    features: Vec<Feature>,
    predicates: Vec<Predicate>,
    /// The statistics of each cell.
    pub cells: Cells,
    /// Which models are allowed.
    pub limits: Limits,
}

impl Problem {
    /// Predicates are numbered feature by feature, in the order of [`Feature::tested_levels`].
    pub fn new(features: Vec<Feature>, cells: Cells, limits: Limits) -> Self {
        let mut predicates = Vec::new();
        for (index, feature) in features.iter().enumerate() {
            assert!(feature.codes.len() == cells.len() && feature.levels >= 2 && feature.cost >= 1);
            let (kind, arity, cost) = (feature.kind, feature.arity(), feature.cost);
            let test = |level| Predicate { feature: index, kind, level, arity, cost };
            predicates.extend(feature.tested_levels().map(test));
        }
        Self { features, predicates, cells, limits }
    }

    /// The features.
    #[inline]
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// Every predicate; a [`PredicateId`] is a position here.
    #[inline]
    pub fn predicates(&self) -> &[Predicate] {
        &self.predicates
    }

    /// One predicate.
    #[inline]
    pub fn predicate(&self, id: PredicateId) -> &Predicate {
        &self.predicates[id.index()]
    }

    /// The branch that a cell takes.
    #[inline]
    pub fn branch(&self, id: PredicateId, cell: usize) -> Branch {
        let predicate = self.predicate(id);
        predicate.branch(self.features[predicate.feature].codes[cell])
    }

    /// The lowest cost of a predicate, or 1 if there is none.
    pub fn cheapest_test(&self) -> Cost {
        self.features.iter().map(|feature| feature.cost).min().unwrap_or(1)
    }

    /// The highest cost of a predicate, or 1 if there is none.
    pub fn dearest_test(&self) -> Cost {
        self.features.iter().map(|feature| feature.cost).max().unwrap_or(1)
    }

    /// The most branches of a predicate, or 2 if there is none.
    pub fn widest_test(&self) -> u32 {
        self.features.iter().map(Feature::arity).max().unwrap_or(2)
    }

    /// Whether cost is the number of rules.
    pub fn counts_rules(&self) -> bool {
        self.limits.count == Count::Rules && matches!(self.limits.class, Class::List | Class::Set)
    }

    /// The most tests that a model within the limits can have.
    pub fn max_size(&self) -> u32 {
        self.max_member_size().saturating_mul(self.limits.ensemble).min(self.limits.max_size)
    }

    /// The most tests of a single model, or of one member of an ensemble.
    pub fn max_member_size(&self) -> u32 {
        let limits = &self.limits;
        let by_shape = match limits.class {
            Class::List | Class::Set => limits.rules().saturating_mul(limits.rule_length()),
            Class::Tree | Class::Diagram => {
                let arity = self.widest_test();
                (0..limits.depth()).fold(0u32, |below, _| below.saturating_mul(arity).saturating_add(1))
            }
        };
        if self.predicates.is_empty() { 0 } else { by_shape.min(limits.max_size) }
    }

    /// No model within the limits costs more.
    pub fn max_cost(&self) -> Cost {
        let most = if self.counts_rules() {
            Cost::from(self.limits.total_rules().min(self.max_size()))
        } else {
            self.dearest_test() * Cost::from(self.max_size())
        };
        most.min(self.limits.max_cost.unwrap_or(most))
    }

    /// A model's cost.
    pub fn cost(&self, model: &Model) -> Cost {
        match model {
            Model::List(rules) | Model::Set(rules) if self.counts_rules() => rules.rules.len() as Cost,
            Model::Ensemble(ensemble) => ensemble.members.iter().map(|member| self.cost(member)).sum(),
            _ => model.tests().into_iter().map(|id| self.predicate(id).cost).sum(),
        }
    }

    /// A model's loss over all cells.
    pub fn loss(&self, model: &Model) -> Loss {
        let in_cell = |cell| self.cells.loss(cell, *model.decide(|id| self.branch(id, cell)));
        (0..self.cells.len()).map(in_cell).sum()
    }

    /// A model with its cost and loss.
    pub fn score(&self, model: Model) -> Point {
        Point { cost: self.cost(&model), loss: self.loss(&model), model }
    }

    /// The best model of cost 0.
    pub fn best_constant(&self) -> Point {
        let (label, loss) = self.cells.majority(0..self.cells.len());
        Point { cost: 0, loss, model: Model::constant(self.limits.class, label) }
    }

    /// Whether a model is of the class and within every limit.
    pub fn allows(&self, model: &Model) -> bool {
        let limits = &self.limits;
        let within = model.class() == limits.class
            && model.size() <= limits.max_size
            && self.cost(model) <= self.max_cost();
        within
            && match model {
                Model::Tree(tree) => {
                    tree.depth() <= limits.depth() && is_tree(tree) && self.fills_leaves(tree)
                }
                Model::Diagram(diagram) => diagram.depth() <= limits.depth() && obeys(diagram, limits.paths),
                Model::List(rules) | Model::Set(rules) => {
                    rules.rules.len() <= limits.rules() as usize
                        && rules.rules.iter().all(|rule| {
                            (1..=limits.rule_length() as usize).contains(&rule.when.len())
                                && (limits.class == Class::List || rule.label != rules.default)
                        })
                }
                Model::Ensemble(ensemble) => {
                    ensemble.members.len() <= limits.ensemble as usize
                        && ensemble.is_well_formed()
                        && ensemble.members.iter().all(|member| self.allows(member))
                }
            }
    }

    fn fills_leaves(&self, tree: &Graph) -> bool {
        if self.limits.min_leaf <= 1 || tree.nodes.is_empty() {
            return true;
        }
        let mut samples = BTreeMap::new();
        for cell in 0..self.cells.len() {
            let mut leaf = None;
            tree.walk(|id| self.branch(id, cell), |node, branch| leaf = Some((node, branch)));
            *samples.entry(leaf).or_insert(0) += self.cells.samples(cell);
        }
        samples.values().all(|&samples| samples >= self.limits.min_leaf)
    }
}

fn is_tree(graph: &Graph) -> bool {
    let mut seen = BTreeSet::new();
    graph.nodes.iter().flat_map(|node| node.children()).all(|child| seen.insert(child))
}

fn obeys(diagram: &Graph, paths: Paths) -> bool {
    if paths == Paths::Free {
        return true;
    }
    // Both rules forbid a predicate to come after itself: along one path, or along any chain of them.
    let key =
        |index: usize| if paths == Paths::Ordered { diagram.nodes[index].predicate.index() } else { index };
    let mut next: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for (index, node) in diagram.nodes.iter().enumerate() {
        next.entry(key(index)).or_default().extend(node.children().map(|child| key(child.index())));
    }
    let tested =
        |key: usize| if paths == Paths::Ordered { key } else { diagram.nodes[key].predicate.index() };
    next.keys().all(|&start| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(at) = open.pop() {
            open.extend(next[&at].iter().filter(|&&later| seen.insert(later)));
        }
        seen.into_iter().all(|later| tested(later) != tested(start))
    })
}
