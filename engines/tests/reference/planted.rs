//! Tables that a random model labels. They test sizes and numbers of labels beyond the brute force.

use itertools::Itertools;
use paretree_model::{
    Cells, Class, Feature, FeatureKind, Graph, Label, Limits, Literal, Model, Node, NodeId, PredicateId,
    Problem, Rule, Rules, Target,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Every combination of a few features, labelled by a model of the class with at most `size` tests.
pub fn planted(seed: u64, class: Class, size: u32) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let last = [(FeatureKind::Multiway, 2), (FeatureKind::Ordered, 4), (FeatureKind::Categorical, 3)];
    let kinds = [last[0], last[0], last[0], last[rng.random_range(0..3)]];
    let rows = kinds.iter().map(|kind| 0..kind.1).multi_cartesian_product().collect_vec();
    let feature = |(at, (kind, levels)): (usize, (FeatureKind, u32))| Feature {
        kind,
        levels,
        cost: 1,
        codes: rows.iter().map(|row| row[at]).collect(),
    };
    let features = kinds.into_iter().enumerate().map(feature).collect();
    let mut cells = Cells::new(rng.random_range(2..=5));
    let blank = {
        let mut blank = cells.clone();
        rows.iter().for_each(|_| blank.push_counts(&[]));
        Problem::new(features, blank, Limits::new(class, size))
    };
    let model = model(rng, &blank);
    for cell in 0..rows.len() {
        cells.push_counts(&[(*model.decide(|id| blank.branch(id, cell)), 1)]);
    }
    Problem::new(blank.features().to_vec(), cells, blank.limits)
}

fn model(rng: &mut ChaCha8Rng, problem: &Problem) -> Model {
    let (size, labels) = (problem.limits.max_size as usize, problem.cells.labels());
    let tests = (0..size).map(|_| PredicateId::new(rng.random_range(0..problem.predicates().len())));
    let tests = tests.collect_vec();
    match problem.limits.class {
        Class::Tree => Model::Tree(graph(rng, &tests, labels, 0.0)),
        Class::Diagram => Model::Diagram(graph(rng, &tests, labels, 0.4)),
        Class::List => Model::List(rules(rng, &tests, labels, 0)),
        Class::Set => Model::Set(rules(rng, &tests, labels, 1)),
    }
}

/// Each node takes the place of an earlier leaf, and with this chance that of each further one.
fn graph(rng: &mut ChaCha8Rng, tests: &[PredicateId], labels: usize, sharing: f64) -> Graph {
    let mut nodes: Vec<Node> = Vec::new();
    for (at, &predicate) in tests.iter().enumerate() {
        let branches = nodes.iter_mut().flat_map(|node| &mut node.branches);
        let leaves = branches.filter(|target| matches!(target, Target::Label(_))).collect_vec();
        let chosen = rng.random_range(0..leaves.len().max(1));
        for (place, leaf) in leaves.into_iter().enumerate() {
            if place == chosen || rng.random_bool(sharing) {
                *leaf = Target::Node(NodeId::new(at));
            }
        }
        let branches = (0..2).map(|_| Target::Label(Label::new(rng.random_range(0..labels)))).collect();
        nodes.push(Node { predicate, branches });
    }
    Graph { root: Target::Node(NodeId(0)), nodes }
}

/// The default is label 0, and the rules have labels from `lowest` on.
fn rules(rng: &mut ChaCha8Rng, tests: &[PredicateId], labels: usize, lowest: usize) -> Rules {
    let (mut rules, joining) = (Vec::<Rule>::new(), [0.0, 0.3, 0.6][rng.random_range(0..3)]);
    for &predicate in tests {
        let literal = Literal { predicate, branch: rng.random_range(0..2), negated: false };
        match rules.last_mut() {
            Some(rule) if rng.random_bool(joining) => rule.when.push(literal),
            _ => {
                rules.push(Rule { when: vec![literal], label: Label::new(rng.random_range(lowest..labels)) })
            }
        }
    }
    Rules { rules, default: Label(0) }
}
