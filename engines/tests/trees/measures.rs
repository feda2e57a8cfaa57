//! Each measure against a list of every model, scored straight from the measure's definition.

use paretree_engines::measures::{Measure, Setting};
use paretree_engines::{Engine, Options};
use paretree_model::{Budget, Cells, Class, Cost, Front, Label, Model, Problem};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::reference::{self, Scale};
use crate::shapes::{leaves, samples, shapes};
use crate::{MEMORY_LIMITS, seeds, stopping};

/// A small problem whose cells count samples. Every other one is plain, to reach the closed forms.
pub fn problem(seed: u64, class: Class, labels: usize) -> Problem {
    let size = if class == Class::Tree { 4 } else { 3 };
    let scale = match class {
        // Ranges of thresholds are bounded together.
        Class::Tree if seed.is_multiple_of(4) => {
            Scale { size: 3, predicates: 10, levels: 7, cells: 30, labels }
        }
        _ => Scale { size, predicates: 4, levels: 3, cells: 14, labels },
    };
    let old = reference::problem_at(seed, class, scale);
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut cells = Cells::new(labels);
    for cell in 0..old.cells.len() {
        let mut count = |label| {
            (
                Label::new(label),
                rng.random_range(0..6u64).saturating_sub(2) + u64::from(label == (cell + 1) % labels),
            )
        };
        cells.push_counts(&(0..labels).map(&mut count).collect::<Vec<_>>());
    }
    let mut features = old.features().to_vec();
    for feature in features.iter_mut().filter(|_| seed.is_multiple_of(2)) {
        (feature.cost, feature.kind) = (1, paretree_model::FeatureKind::Ordered);
    }
    Problem::new(features, cells, old.limits)
}

pub fn with_setting<T>(problem: &Problem, seed: u64, engine: Engine, work: impl FnOnce(Setting) -> T) -> T {
    let options = Options { engine, memory_limit: MEMORY_LIMITS[seed as usize % 3], ..Options::default() };
    work(Setting { problem, options: &options, budget: &Budget::unlimited(), watch: &|_| () })
}

/// The complete front, once a run that is stopped early has been seen to enclose it.
pub fn explore(measure: Measure, problem: &Problem, seed: u64) -> Front {
    let [front, early] = [Budget::unlimited(), stopping(seed)].map(|budget| {
        with_setting(problem, seed, Engine::Auto, |setting| {
            measure.explore(Setting { budget: &budget, ..setting })
        })
        .unwrap()
    });
    assert!(front.is_complete(), "seed {seed}");
    for cost in front.steps().chain(early.steps()) {
        let enclosed = early.lower_bound(cost)..=early.best(cost).loss;
        assert!(enclosed.contains(&front.best(cost).loss), "seed {seed}, cost {cost}");
    }
    front
}

/// The pairs that beat all cheaper ones by more than rounding.
pub fn undominated(pairs: impl IntoIterator<Item = (Cost, f64)>) -> Vec<(Cost, f64)> {
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let mut least = f64::INFINITY;
    pairs.retain(|&(_, loss)| {
        let is_better = loss < least - 1e-7;
        least = least.min(loss);
        is_better
    });
    pairs
}

pub fn assert_same(
    measure: Measure,
    front: &Front,
    truth: &[(Cost, f64)],
    score: impl Fn(&Model) -> f64,
    seed: u64,
) {
    let found: Vec<_> =
        front.points().iter().map(|point| (point.cost, point.loss as f64 * measure.tick())).collect();
    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-6 * (1.0 + truth[0].1);
    let is_same =
        found.len() == truth.len() && found.iter().zip(truth).all(|(a, b)| a.0 == b.0 && is_near(a.1, b.1));
    assert!(is_same, "seed {seed}: {found:?} is not {truth:?}");
    for (point, (_, loss)) in front.points().iter().zip(found) {
        assert!(is_near(score(&point.model), loss), "seed {seed}: {point:?} is wrongly scored");
    }
}

/// Checks a measure whose loss depends on the leaves' cells alone.
pub fn assert_by_leaves(
    measure: Measure,
    problem: &Problem,
    loss: impl Fn(&[Vec<usize>]) -> f64,
    seed: u64,
) -> Front {
    let front = explore(measure, problem, seed);
    let truth = undominated(shapes(problem).iter().map(|shape| (shape.cost, loss(&shape.leaves))));
    assert_same(measure, &front, &truth, |model| loss(&leaves(problem, model)), seed);
    assert!(front.points().iter().all(|point| problem.allows(&point.model)), "seed {seed}");
    front
}

fn errors(problem: &Problem, leaves: &[Vec<usize>]) -> u64 {
    leaves.iter().map(|leaf| problem.cells.majority(leaf.iter().copied()).1).sum()
}

#[test]
fn f1_is_exact_in_every_class_and_engine() {
    for seed in seeds(96) {
        let problem = problem(seed / 4, Class::ALL[seed as usize % 4], 2);
        let loss = |model: &Model| {
            let (mut wrong, mut right) = (0.0, 0.0);
            for cell in 0..problem.cells.len() {
                let answer = *model.decide(|id| problem.branch(id, cell));
                wrong += problem.cells.loss(cell, answer) as f64;
                right += f64::from(answer.0) * problem.cells.loss(cell, Label(0)) as f64;
            }
            wrong / (wrong + 2.0 * right)
        };
        let mut pairs = vec![(0, loss(&Model::constant(problem.limits.class, Label(1))))];
        reference::each_model(&problem, &mut |model| {
            let mut leaves = 0u32..;
            let numbered = model.map(|id| id, |_| leaves.next().unwrap());
            for bits in 0..1u32 << leaves.start {
                let model = numbered.map(|id| id, |leaf| Label(bits >> leaf & 1));
                pairs.extend(problem.allows(&model).then(|| (problem.cost(&model), loss(&model))));
            }
        });
        let (measure, engine) =
            (Measure::F1(Label(1)), if seed % 3 == 0 { Engine::MaxSat } else { Engine::Search });
        let front = with_setting(&problem, 2, engine, |setting| measure.explore(setting)).unwrap();
        assert!(front.is_complete(), "seed {seed}");
        assert_same(measure, &front, &undominated(pairs), loss, seed);
    }
}

#[test]
fn leaf_accuracy_is_exact_and_ties_go_to_accuracy() {
    for seed in seeds(120) {
        let problem = problem(seed, Class::Tree, 2 + seed as usize % 5 / 4);
        let share = |leaf: &Vec<usize>| {
            errors(&problem, std::slice::from_ref(leaf)) as f64 / samples(&problem, leaf) as f64
        };
        let worst = |leaves: &[Vec<usize>]| leaves.iter().map(share).fold(0.0, f64::max);
        let (front, shapes) =
            (assert_by_leaves(Measure::LeafAccuracy, &problem, worst, seed), shapes(&problem));
        for point in front.points() {
            let own = worst(&leaves(&problem, &point.model));
            let ties = shapes.iter().filter(|shape| shape.cost == point.cost && worst(&shape.leaves) == own);
            assert_eq!(
                Some(problem.loss(&point.model)),
                ties.map(|shape| errors(&problem, &shape.leaves)).min(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn the_cost_of_tests_is_exact() {
    for seed in seeds(120) {
        let mut problem = problem(seed, Class::Tree, 2 + seed as usize % 2);
        problem.limits.max_cost = None;
        let truth = undominated(
            shapes(&problem).iter().map(|shape| (shape.test_cost, errors(&problem, &shape.leaves) as f64)),
        );
        let front = explore(Measure::TestCost, &problem, seed);
        assert_same(Measure::TestCost, &front, &truth, |model| problem.loss(model) as f64, seed);
        for point in front.points() {
            let (Model::Tree(tree), mut cost) = (&point.model, 0) else { panic!("{point:?} is no tree") };
            for cell in 0..problem.cells.len() {
                let price = |node: usize| {
                    problem.predicate(tree.nodes[node].predicate).cost * problem.cells.samples(cell)
                };
                tree.walk(|id| problem.branch(id, cell), |node, _| cost += price(node.index()));
            }
            assert!(cost == point.cost && problem.allows(&point.model), "seed {seed}");
        }
    }
}
