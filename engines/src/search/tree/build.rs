//! Turns plans into models.

use std::sync::LazyLock;

use paretree_model::{Budget, Cost, Graph, Model, Node, NodeId, Target};
use rustc_hash::FxHashMap;

use super::Search;
use super::cache::Path;
use super::measure::Measure;
use super::subtree::Plan;
use super::survey::Survey;
use super::tables::Bench;
use crate::search::space::{CellSet, Lane};

/// A model is built to the end, even after a stop.
static UNLIMITED: LazyLock<Budget> = LazyLock::new(Budget::unlimited);

pub(super) struct Builder<'a, M: Measure> {
    search: &'a Search<'a, M>,
    /// The first question of each stump found so far. Points of a front share many.
    stumps: FxHashMap<(Path, Cost), usize>,
    nodes: Vec<Node>,
    bench: Option<Bench<'a, M>>,
}

impl<'a, M: Measure> Builder<'a, M> {
    pub(super) fn new(search: &'a Search<'a, M>) -> Self {
        let tables = search.tables.as_ref().filter(|tables| tables.are_small());
        let bench = tables.map(|tables| Bench::new(search.measure, tables, &UNLIMITED));
        Self { search, stumps: FxHashMap::default(), nodes: Vec::new(), bench }
    }

    pub(super) fn model(&mut self, plan: &Plan, cells: &CellSet) -> Model {
        let root = self.target(plan, &Path::default(), cells);
        Model::Tree(Graph { root, nodes: std::mem::take(&mut self.nodes) })
    }

    fn target(&mut self, plan: &Plan, path: &Path, cells: &CellSet) -> Target {
        let Search { measure, questions, grading, .. } = self.search;
        let (first, plans) = match plan {
            Plan::Leaf => return Target::Label(measure.label(questions.problem, cells)),
            Plan::Stump(cost) => (self.stump(path, cells, *cost), Vec::new()),
            Plan::Twig { question, stumps } => {
                let plans =
                    stumps.map(|stump| if stump { Plan::Stump(grading.costs[0]) } else { Plan::Leaf });
                (*question as usize, plans.to_vec())
            }
            Plan::Fork { question, branches } => (*question as usize, branches.to_vec()),
        };
        let feature = questions.feature(first);
        let sides: Vec<_> = match questions.is_wide(feature) {
            true => questions.of_feature(feature).map(|question| (question, true)).collect(),
            false => vec![(first, false), (first, true)],
        };
        let id = NodeId::new(self.nodes.len());
        self.nodes.push(Node { predicate: questions.predicate(feature, first), branches: Vec::new() });
        for (branch, (question, holds)) in sides.into_iter().enumerate() {
            let plan = plans.get(branch).unwrap_or(&Plan::Leaf);
            let target =
                self.target(plan, &path.then(question, holds), &self.search.side(cells, question, holds));
            self.nodes[id.index()].branches.push(target);
        }
        Target::Node(id)
    }

    fn stump(&mut self, path: &Path, cells: &CellSet, cost: Cost) -> usize {
        *self
            .stumps
            .entry((path.clone(), cost))
            .or_insert_with(|| best_stump(self.search, self.bench.as_mut(), cells, cost))
    }
}

/// The first question of the first best predicate of this cost.
fn best_stump<M: Measure>(
    search: &Search<M>,
    bench: Option<&mut Bench<M>>,
    cells: &CellSet,
    cost: Cost,
) -> usize {
    let questions = search.questions;
    let margins = Survey::new(search, bench, cells, &UNLIMITED).expect("the budget has no end").margins;
    let leaf = |position, holds| margins.gains.at(0, position, holds);
    let join = |first, second| M::join(first, second).larger(M::Gain::VERY_LOW);
    let mut best = (M::Gain::VERY_LOW, 0);
    for (feature, positions) in margins.of_features.iter().enumerate() {
        let mut consider = |gain, position| best = if gain > best.0 { (gain, position) } else { best };
        if questions.problem.features()[feature].cost != cost {
            continue;
        } else if questions.is_wide(feature) {
            let gain = positions.clone().map(|position| leaf(position, true)).reduce(join);
            consider(gain.unwrap_or(M::Gain::VERY_LOW), positions.start);
        } else {
            positions
                .clone()
                .for_each(|position| consider(join(leaf(position, false), leaf(position, true)), position));
        }
    }
    margins.candidates[best.1].question as usize
}
