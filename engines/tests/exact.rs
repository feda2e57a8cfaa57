//! The searches for diagrams, lists and sets, against brute force and against each other.

mod reference;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use paretree_engines::{Board, Options, maxsat, search};
use paretree_model::{Budget, Cells, Class, Count, Feature, FeatureKind, Front, Label, Limits, Problem};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reference::{Scale, assert_exact, assert_sound_against, pairs, seeds, true_front};

const CLASSES: [Class; 3] = [Class::Diagram, Class::List, Class::Set];
/// Beyond the brute force.
const MIDDLE: Scale = Scale { size: 5, predicates: 9, levels: 4, cells: 40, labels: 3 };

fn problems(count: u64, make: impl Fn(u64, Class) -> Problem + Copy) -> impl Iterator<Item = Problem> {
    seeds(count).flat_map(move |seed| CLASSES.map(|class| make(seed, class)))
}

fn at(scale: Scale) -> impl Fn(u64, Class) -> Problem + Copy {
    move |seed, class| reference::problem_at(seed, class, scale)
}

fn run(board: &Board, options: &Options, budget: &Budget) -> Front {
    search::solve(board, options, budget).unwrap();
    board.front()
}

fn solve_with(problem: &Problem, options: &Options) -> Front {
    run(&Board::new(problem, options.max_loss, &|_| ()), options, &Budget::unlimited())
}

fn solve(problem: &Problem) -> Front {
    solve_with(problem, &Options::default())
}

fn with_cells(problem: &Problem, cells: Cells) -> Problem {
    Problem::new(problem.features().to_vec(), cells, problem.limits.clone())
}

#[test]
fn fronts_equal_brute_force() {
    for problem in problems(60, reference::problem) {
        assert_exact(&problem, &solve(&problem));
    }
}

#[test]
fn larger_fronts_equal_those_of_maxsat() {
    let deep = Scale { size: 6, predicates: 5, levels: 4, cells: 14, labels: 3 };
    let wide = Scale { size: 3, predicates: 70, levels: 12, cells: 14, labels: 3 };
    let between = Scale { size: 4, predicates: 14, levels: 6, cells: 16, labels: 3 };
    for problem in [deep, wide, between].into_iter().flat_map(|scale| problems(8, at(scale))) {
        let board = Board::new(&problem, None, &|_| ());
        maxsat::solve(&board, &Options::default(), &Budget::unlimited()).unwrap();
        let front = solve(&problem);
        assert!(front.is_complete() && board.is_complete());
        assert_eq!(pairs(&front), pairs(&board.front()), "{problem:?}");
    }
}

#[test]
fn short_rules_and_few_rules_equal_brute_force() {
    for mut problem in problems(30, reference::problem).filter(|p| p.limits.class != Class::Diagram) {
        problem.limits.max_rule_length = Some(1);
        assert_exact(&problem, &solve(&problem));
        problem.limits =
            Limits { max_rule_length: None, max_rules: Some(2), count: Count::Rules, ..problem.limits };
        assert_exact(&problem, &solve(&problem));
    }
}

/// Labels that follow the levels of one feature, with a little noise: the leaves are then the limit.
#[test]
fn more_labels_than_leaves() {
    for seed in seeds(6) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (labels, mut cells) = (6, Cells::new(6));
        let truth: Vec<u32> = (0..24).map(|_| rng.random_range(0..labels)).collect();
        truth.iter().for_each(|&label| cells.push_counts(&[(Label(label), rng.random_range(1..4))]));
        let codes = truth.iter().map(|&level| if rng.random_bool(0.1) { 0 } else { level }).collect();
        let features = vec![Feature { kind: FeatureKind::Ordered, levels: labels, cost: 1, codes }];
        for class in CLASSES {
            let problem = Problem::new(features.clone(), cells.clone(), Limits::new(class, 3));
            assert_exact(&problem, &solve(&problem));
        }
    }
}

/// The only perfect set of five literals has `x1 → 1`, `x2 → 2`, `x3 → 3`, and `x0` with two labels.
#[test]
fn a_set_may_repeat_a_condition_under_another_label() {
    let feature = |bit: u32| {
        let codes = (0..16).map(|cell| cell >> bit & 1).collect();
        Feature { kind: FeatureKind::Multiway, levels: 2, cost: 1, codes }
    };
    let mut cells = Cells::new(4);
    for cell in 0..16u32 {
        cells.push_counts(&[(Label(if cell.is_power_of_two() { cell.ilog2() } else { 0 }), 1)]);
    }
    let problem = Problem::new((0..4).map(feature).collect(), cells, Limits::new(Class::Set, 5));
    let front = solve(&problem);
    assert!(front.is_complete() && problem.allows(&front.best(5).model));
    assert_eq!(problem.loss(&front.best(5).model), 0);
}

/// Most categories are too rare to be worth a test, some only just, and they fill several batches.
#[test]
fn rare_categories_lose_no_model() {
    for (seed, class) in seeds(8).flat_map(|seed| CLASSES.map(|class| (seed, class))) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let skewed = (0..90).map(|_| (40.0 * rng.random::<f64>().powi(3)) as u32).collect::<Vec<_>>();
        let labels = 2 + seed as u32 % 2;
        let mut cells = Cells::new(labels as usize);
        for &category in &skewed {
            let label = if rng.random_bool(0.15) { rng.random() } else { category };
            cells.push_counts(&[(Label(label % labels), rng.random_range(1..4))]);
        }
        let ordered = (0..90).map(|_| rng.random_range(0..3)).collect();
        let features = vec![
            Feature { kind: FeatureKind::Categorical, levels: 40, cost: 1, codes: skewed },
            Feature { kind: FeatureKind::Ordered, levels: 3, cost: 1, codes: ordered },
        ];
        let problem = Problem::new(features, cells, Limits::new(class, 2));
        assert_exact(&problem, &solve(&problem));
    }
}

#[test]
fn huge_weights_scale_the_front() {
    const FACTOR: u64 = (1 << 33) + 12_345;
    for problem in problems(15, at(MIDDLE)) {
        let (old, mut cells) = (&problem.cells, Cells::new(problem.cells.labels()));
        for cell in 0..old.len() {
            let votes: Vec<_> = old.votes(cell).iter().map(|&(label, vote)| (label, vote * FACTOR)).collect();
            cells.push(old.samples(cell), old.weight(cell) * FACTOR, &votes);
        }
        let scaled: Vec<_> =
            pairs(&solve(&problem)).into_iter().map(|(c, loss)| (c, loss * FACTOR)).collect();
        assert_eq!(pairs(&solve(&with_cells(&problem, cells))), scaled, "{problem:?}");
    }
}

#[test]
fn finely_graded_costs_equal_brute_force() {
    for problem in problems(25, reference::problem) {
        let graded = |(index, feature): (usize, &Feature)| Feature {
            cost: 1000 * feature.cost + 7 * index as u64,
            ..feature.clone()
        };
        let features = problem.features().iter().enumerate().map(graded).collect();
        let limits = Limits { max_cost: problem.limits.max_cost.map(|cost| 1010 * cost), ..problem.limits };
        let problem = Problem::new(features, problem.cells, limits);
        assert_exact(&problem, &solve(&problem));
    }
}

#[test]
fn a_tiny_memory_limit_changes_no_point() {
    for problem in problems(15, at(MIDDLE)) {
        let front = solve_with(&problem, &Options { memory_limit: 10_000, ..Options::default() });
        assert!(front.is_complete());
        assert_eq!(front.points(), solve(&problem).points(), "{problem:?}");
    }
}

#[test]
fn models_depend_neither_on_threads_nor_on_the_board() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (one, three) = (pool(1), pool(3));
    for problem in problems(15, at(MIDDLE)) {
        let alone = one.install(|| solve(&problem));
        assert_eq!(three.install(|| solve(&problem)), alone, "{problem:?}");

        // A rival has already found every point, with other models: those for the features reversed.
        let features = problem.features().iter().rev().cloned().collect();
        let reversed = Problem::new(features, problem.cells.clone(), problem.limits.clone());
        let original = |id| {
            let wanted = reversed.predicate(id);
            let feature = problem.features().len() - 1 - wanted.feature;
            let same =
                |other: &paretree_model::Predicate| (other.feature, other.level) == (feature, wanted.level);
            paretree_model::PredicateId::new(problem.predicates().iter().position(same).unwrap())
        };
        let board = Board::new(&problem, None, &|_| ());
        for point in solve(&reversed).points() {
            board.offer(problem.score(point.model.map(original, |&label| label)));
        }
        let raced = three.install(|| run(&board, &Options::default(), &Budget::unlimited()));
        assert_eq!(raced.points(), alone.points(), "{problem:?}");
    }
}

#[test]
fn stopped_runs_say_nothing_false() {
    let mut unfinished = 0;
    for problem in problems(20, reference::problem) {
        let truth = true_front(&problem);
        for changes in 1..8 {
            let (stop, seen) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(1));
            let watch =
                |_: &Front| stop.store(seen.fetch_add(1, Ordering::Relaxed) >= changes, Ordering::Relaxed);
            let budget = Budget::unlimited().until(stop.clone());
            let front = run(&Board::new(&problem, None, &watch), &Options::default(), &budget);
            assert_sound_against(&problem, &front, &truth);
            unfinished += usize::from(!front.is_complete());
        }
    }
    assert!(unfinished > 20);
}

#[test]
fn the_wanted_region_is_complete() {
    for problem in problems(15, at(MIDDLE)) {
        let truth = pairs(&solve(&problem));
        let max_loss = truth[truth.len() / 2].1.saturating_sub(truth.len() as u64 % 2);
        let board = Board::new(&problem, Some(max_loss), &|_| ());
        let options = Options { max_loss: Some(max_loss), ..Options::default() };
        let front = run(&board, &options, &Budget::unlimited());
        assert!(board.is_complete());
        assert_sound_against(&problem, &front, &truth);
        assert!(truth.iter().all(|point| point.1 > max_loss || pairs(&front).contains(point)), "{problem:?}");
    }
}
