//! The bound on |E| against an enumeration of every model.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use paretree::model::*;
use paretree::pac::{Tests, ln_models};

/// Every model of exactly this size, and many that the class does not allow.
fn models(problem: &Problem, size: usize) -> Vec<Model> {
    let labels = || (0..problem.cells.labels()).map(Label::new);
    let tests =
        || problem.predicates().iter().enumerate().map(|(id, test)| (PredicateId::new(id), test.arity));
    let class = problem.limits.class;
    if size == 0 {
        return labels().map(|label| Model::constant(class, label)).collect();
    }
    if matches!(class, Class::Tree | Class::Diagram) {
        let nodes_at = |at: usize| {
            let targets = labels()
                .map(Target::Label)
                .chain((at + 1..size).map(|later| Target::Node(NodeId::new(later))));
            let nodes = tests().flat_map(|(predicate, arity)| {
                let branches = (0..arity).map(|_| targets.clone()).multi_cartesian_product();
                branches.map(move |branches| Node { predicate, branches })
            });
            nodes.collect_vec()
        };
        let graphs = (0..size)
            .map(nodes_at)
            .multi_cartesian_product()
            .map(|nodes| Graph { root: Target::Node(NodeId(0)), nodes });
        return graphs.map(if class == Class::Tree { Model::Tree } else { Model::Diagram }).collect();
    }
    let literals = tests().flat_map(|(predicate, arity)| {
        iproduct!(0..arity, [false, true]).map(move |(branch, negated)| Literal {
            predicate,
            branch,
            negated,
        })
    });
    // Each literal either ends its rule with a label, or does not.
    let pieces = iproduct!(literals, labels().map(Some).chain([None])).collect_vec();
    let sequences =
        (0..size).map(|_| &pieces).multi_cartesian_product().filter(|pieces| pieces[size - 1].1.is_some());
    let with_default = |(pieces, default): (Vec<&(Literal, Option<Label>)>, Label)| {
        let rule = |pieces: &[&(Literal, Option<Label>)]| Rule {
            when: pieces.iter().map(|piece| piece.0).collect(),
            label: pieces[pieces.len() - 1].1.unwrap(),
        };
        Rules { rules: pieces.split_inclusive(|piece| piece.1.is_some()).map(rule).collect(), default }
    };
    iproduct!(sequences, labels())
        .map(with_default)
        .map(if class == Class::List { Model::List } else { Model::Set })
        .collect()
}

/// A cell for each combination of branches.
fn problem(tests: &[Tests], labels: usize, limits: Limits) -> Problem {
    let combinations = tests.iter().map(|test| 0..test.arity).multi_cartesian_product().collect_vec();
    let mut cells = Cells::new(labels);
    combinations.iter().for_each(|_| cells.push_counts(&[(Label(0), 1)]));
    let feature = |(at, test): (usize, &Tests)| Feature {
        kind: FeatureKind::Multiway,
        levels: test.arity,
        cost: test.cost,
        codes: combinations.iter().map(|branches| branches[at]).collect(),
    };
    Problem::new(tests.iter().enumerate().map(feature).collect(), cells, limits)
}

#[test]
fn no_class_has_more_functions_than_its_bound() {
    let test = |arity, cost| Tests { count: 1.0, arity, cost };
    let shapes = [
        (vec![test(2, 1); 3], 2, 2),
        (vec![test(3, 2), test(2, 1)], 3, 2),
        (vec![test(2, 1), test(2, 2)], 2, 3),
    ];
    for ((tests, labels, size), class) in iproduct!(shapes, Class::ALL) {
        let mut problem = problem(&tests, labels, Limits::new(class, size));
        let function = |model: &Model| {
            (0..problem.cells.len()).map(|cell| *model.decide(|id| problem.branch(id, cell))).collect_vec()
        };
        let all = (0..=size as usize)
            .flat_map(|size| models(&problem, size))
            .map(|model| (function(&model), model))
            .collect_vec();
        let mut variants =
            vec![Limits { max_depth: Some(1), max_rules: Some(1), ..Limits::new(class, size) }];
        variants.push(Limits { max_depth: Some(2), max_rule_length: Some(1), ..Limits::new(class, size) });
        variants.push(Limits { count: Count::Rules, max_cost: Some(1), ..Limits::new(class, size) });
        variants.extend((0..=size).map(|size| Limits::new(class, size)));
        variants.extend((0..4).map(|cost| Limits { max_cost: Some(cost), ..Limits::new(class, size) }));
        for limits in variants {
            problem.limits = limits;
            let functions: BTreeSet<_> =
                all.iter().filter(|(_, model)| problem.allows(model)).map(|found| &found.0).collect();
            let (count, bound) = ((functions.len() as f64).ln(), ln_models(&tests, labels, &problem.limits));
            assert!(
                count <= bound + 1e-9 && bound < count + 8.0,
                "{count} and {bound} for {tests:?} {:?}",
                problem.limits
            );
        }
    }
}

#[test]
fn no_class_has_more_votes_than_its_bound() {
    let test = |arity| Tests { count: 1.0, arity, cost: 1 };
    let shapes = [(vec![test(2); 3], 2, 3), (vec![test(3), test(2)], 3, 2)];
    for ((tests, labels, size), class) in iproduct!(shapes, Class::ALL) {
        let mut problem = problem(&tests, labels, Limits::new(class, size));
        let function = |problem: &Problem, model: &Model| {
            (0..problem.cells.len()).map(|cell| *model.decide(|id| problem.branch(id, cell))).collect_vec()
        };
        let singles = (0..=size as usize).flat_map(|size| models(&problem, size));
        let singles =
            singles.filter(|model| problem.allows(model)).unique_by(|model| function(&problem, model));
        let singles = singles.map(|model| (model.size(), model)).collect_vec();
        let mut groups = vec![(0, 0, Vec::new())];
        let mut functions = BTreeSet::new();
        for members in 1..=3 {
            let mut larger = Vec::new();
            for (used, first, group) in &groups {
                let fitting =
                    singles.iter().enumerate().skip(*first).take_while(|(_, new)| used + new.0 <= size);
                larger.extend(fitting.map(|(at, new)| (used + new.0, at, [&group[..], &[&new.1]].concat())));
            }
            groups = larger;
            problem.limits.ensemble = members;
            for (group, ties) in iproduct!(&groups, (0..labels).map(Label::new).permutations(labels)) {
                functions.insert(function(
                    &problem,
                    &Model::vote(group.2.iter().copied().cloned().collect(), &ties),
                ));
            }
            let (count, bound) = ((functions.len() as f64).ln(), ln_models(&tests, labels, &problem.limits));
            assert!(
                count <= bound + 1e-9 && bound < count + 12.0,
                "{count} and {bound} for {:?}",
                problem.limits
            );
        }
    }
}

#[test]
fn wide_nodes_are_counted_in_full_and_huge_classes_stay_finite() {
    let tests = [Tests { count: 1.0, arity: 6, cost: 4 }, Tests { count: 2.0, arity: 4, cost: 1 }];
    for class in [Class::Tree, Class::Diagram] {
        // A six-way root, with one of 30 functions of one node under each branch.
        assert!(ln_models(&tests, 2, &Limits::new(class, 7)) >= 6.0 * 30f64.ln());
    }
    for (class, ensemble) in iproduct!(Class::ALL, [1, Limits::MOST_MEMBERS]) {
        let limits = Limits { ensemble, ..Limits::new(class, 4_095) };
        let huge = ln_models(&[Tests { count: 1e9, arity: 1000, cost: 1 }], 10_000, &limits);
        assert!(huge.is_finite() && huge > 4_095.0);
    }
}
