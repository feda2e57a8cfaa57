//! Writes down every model of a class, and lets [`Problem::allows`] and [`Problem::score`] judge it.
//!
//! Its only short cuts: each leaf of a graph or list takes the best label for the cells that end
//! there, and the literals of a rule and the rules of a set are written in one order, once each.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{
    Class, Cost, Graph, Label, Literal, Loss, Model, Node, NodeId, PredicateId, Problem, Rule, Rules, Target,
};

/// The Pareto-optimal pairs of cost and loss, by rising cost.
pub fn true_front(problem: &Problem) -> Vec<(Cost, Loss)> {
    let mut best = BTreeMap::from([(0, problem.best_constant().loss)]);
    let mut judge = |model: Model| {
        let (cost, loss) = (problem.cost(&model), problem.loss(&model));
        if best.get(&cost).is_none_or(|&known| loss < known) && problem.allows(&model) {
            best.insert(cost, loss);
        }
    };
    if problem.limits.ensemble == 1 {
        each_model(problem, &mut judge);
    } else {
        best = super::ensembles::best_ensembles(problem);
    }
    let mut front: Vec<(Cost, Loss)> = Vec::new();
    for (cost, loss) in best {
        if front.last().is_none_or(|last| loss < last.1) {
            front.push((cost, loss));
        }
    }
    front
}

/// Every single model with a test, up to its labels, and some that the limits do not allow.
pub fn each_model(problem: &Problem, judge: &mut dyn FnMut(Model)) {
    let size = problem.limits.max_size as usize;
    match problem.limits.class {
        Class::Tree | Class::Diagram => {
            (1..=size).for_each(|size| graphs(problem, size, &mut Vec::new(), judge));
        }
        Class::List | Class::Set => rules(problem, &conditions(problem), &mut Vec::new(), judge),
    }
}

/// Every way to continue `nodes` to a graph of `size` nodes.
fn graphs(problem: &Problem, size: usize, nodes: &mut Vec<Node>, judge: &mut dyn FnMut(Model)) {
    let (next, is_tree) = (nodes.len(), problem.limits.class == Class::Tree);
    if next == size {
        let graph = Graph { root: Target::Node(NodeId(0)), nodes: nodes.clone() };
        let model = if is_tree { Model::Tree(graph) } else { Model::Diagram(graph) };
        return judge(with_best_labels(problem, &model));
    }
    let parents = nodes.iter().flat_map(Node::children).filter(|child| child.index() == next).count();
    if next > 0 && (parents == 0 || (is_tree && parents > 1)) {
        return;
    }
    let later = (next + 1..size).map(|node| Target::Node(NodeId::new(node)));
    let targets = later.chain([Target::Label(Label(0))]).collect_vec();
    for (id, predicate) in problem.predicates().iter().enumerate() {
        for branches in (0..predicate.arity).map(|_| targets.iter().copied()).multi_cartesian_product() {
            nodes.push(Node { predicate: PredicateId::new(id), branches });
            graphs(problem, size, nodes, judge);
            nodes.pop();
        }
    }
}

/// Every conjunction that fits in a rule, shortest first.
fn conditions(problem: &Problem) -> Vec<Vec<Literal>> {
    let mut literals = Vec::new();
    for (id, predicate) in problem.predicates().iter().enumerate() {
        for branch in 0..predicate.arity {
            let literal = |negated| Literal { predicate: PredicateId::new(id), branch, negated };
            literals.push(literal(false));
            literals.extend((predicate.arity > 2).then(|| literal(true)));
        }
    }
    let lengths = 1..=problem.limits.rule_length() as usize;
    lengths.flat_map(|length| literals.iter().copied().combinations(length)).collect()
}

/// Every list or set that starts with the conditions in `chosen`.
fn rules(
    problem: &Problem,
    conditions: &[Vec<Literal>],
    chosen: &mut Vec<Rule>,
    judge: &mut dyn FnMut(Model),
) {
    let is_list = problem.limits.class == Class::List;
    if is_list {
        judge(with_best_labels(problem, &Model::List(Rules { rules: chosen.clone(), default: Label(0) })));
    } else {
        label_set(problem, chosen, judge);
    }
    let room = problem.limits.max_size as usize - chosen.iter().map(|rule| rule.when.len()).sum::<usize>();
    for (index, when) in conditions.iter().enumerate().take_while(|(_, when)| when.len() <= room) {
        chosen.push(Rule { when: when.clone(), label: Label(0) });
        // A set may repeat a condition under another label, to make the rules disagree.
        rules(problem, if is_list { conditions } else { &conditions[index..] }, chosen, judge);
        chosen.pop();
    }
}

fn label_set(problem: &Problem, rules: &[Rule], judge: &mut dyn FnMut(Model)) {
    let labels = (0..problem.cells.labels()).map(Label::new);
    for default in labels.clone() {
        let others = labels.clone().filter(|&label| label != default);
        for choice in rules.iter().map(|_| others.clone()).multi_cartesian_product() {
            let rules = rules.iter().zip(choice).map(|(rule, label)| Rule { when: rule.when.clone(), label });
            judge(Model::Set(Rules { rules: rules.collect(), default }));
        }
    }
}

fn with_best_labels(problem: &Problem, shape: &Model) -> Model {
    let mut leaves = 0;
    let number = |_: &Label| {
        leaves += 1;
        leaves - 1
    };
    let numbered: Model<usize> = shape.map(|id| id, number);
    let leaf_of = |cell| *numbered.decide(|id| problem.branch(id, cell));
    let ends = (0..problem.cells.len()).map(leaf_of).collect_vec();
    numbered.map(|id| id, |leaf| problem.cells.majority(ends.iter().positions(|end| end == leaf)).0)
}
