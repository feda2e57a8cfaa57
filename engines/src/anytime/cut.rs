//! Dropping tests: what each way to do so loses, and models that have none to drop.

use paretree_model::{Budget, Cost, Loss, Model, NodeId, Point, Problem, Stopped, Target};

use super::firing::Firing;
use super::flow::Flow;
use super::votes::Votes;

/// A way to make a model smaller.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cut {
    /// Whatever led to the node leads to the target.
    Bypass(NodeId, Target),
    /// The rule at this position goes.
    Rule(usize),
    /// A literal goes from a rule that has others.
    Literal { rule: usize, literal: usize },
}

/// What a model uses of the limits, or what a cut saves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Usage {
    pub rules: u64,
    pub cost: Cost,
    pub size: u64,
}

impl Cut {
    /// Every cut of a model, with the loss after it. A node may be bypassed to where its own branches
    /// lead, and to those of `others` that come after it.
    pub fn all(votes: &Votes, point: &Point, others: &[Target]) -> Vec<(Self, Loss)> {
        match &point.model {
            Model::Tree(graph) | Model::Diagram(graph) => Flow::new(votes, graph).cuts(point.loss, others),
            Model::List(rules) | Model::Set(rules) => Firing::new(votes, rules).cuts(point.loss),
            Model::Ensemble(_) => unreachable!("this search has single models"),
        }
    }

    pub fn apply(self, model: &Model) -> Model {
        let mut model = model.clone();
        match (self, &mut model) {
            (Self::Bypass(node, target), Model::Tree(graph) | Model::Diagram(graph)) => {
                *graph = graph.bypass(node, target);
            }
            (Self::Rule(rule), Model::List(rules) | Model::Set(rules)) => _ = rules.rules.remove(rule),
            (Self::Literal { rule, literal }, Model::List(rules) | Model::Set(rules)) => {
                rules.rules[rule].when.remove(literal);
            }
            _ => unreachable!("a cut belongs to the model that it was listed for"),
        }
        model
    }

    /// What it saves at least: a bypass may leave further nodes unreachable.
    pub fn saving(self, problem: &Problem, model: &Model) -> Usage {
        let price = |id| if problem.counts_rules() { 0 } else { problem.predicate(id).cost };
        match (self, model) {
            (Self::Bypass(node, _), Model::Tree(graph) | Model::Diagram(graph)) => {
                Usage { rules: 0, cost: price(graph.nodes[node.index()].predicate), size: 1 }
            }
            (Self::Rule(rule), Model::List(rules) | Model::Set(rules)) => {
                let when = &rules.rules[rule].when;
                let cost: Cost = when.iter().map(|literal| price(literal.predicate)).sum();
                Usage { rules: 1, cost: cost.max(1), size: when.len() as u64 }
            }
            (Self::Literal { rule, literal }, Model::List(rules) | Model::Set(rules)) => {
                Usage { rules: 0, cost: price(rules.rules[rule].when[literal].predicate), size: 1 }
            }
            _ => unreachable!("a cut belongs to the model that it was listed for"),
        }
    }
}

/// The model as it is reported: no test can be dropped without a rise in loss, and each branch that
/// no sample reaches has the majority label of its node.
pub(super) fn tidy(votes: &Votes, mut point: Point, budget: &Budget) -> Result<Point, Stopped> {
    let problem = votes.problem;
    loop {
        budget.check()?;
        if let Model::Tree(graph) | Model::Diagram(graph) = &mut point.model
            && graph.nodes.iter().any(|node| node.branches.len() > 2)
        {
            *graph = Flow::new(votes, graph).with_unreached_branches_labelled();
        }
        let mut harmless = Cut::all(votes, &point, &[]);
        harmless.retain(|&(_, loss)| loss <= point.loss);
        harmless.sort_by_key(|&(_, loss)| loss);
        let mut smaller = harmless.into_iter().map(|(cut, loss)| (cut.apply(&point.model), loss));
        match smaller.find(|(model, _)| problem.allows(model)) {
            Some((model, loss)) => point = Point { cost: problem.cost(&model), loss, model },
            None => return Ok(Point { cost: problem.cost(&point.model), ..point }),
        }
    }
}
