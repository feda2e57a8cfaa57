//! The MaxSAT engine and its encodings against the brute force.

mod reference;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use itertools::Itertools;
use paretree_encodings::{Counter, Encoding, Formula, Objective, WcnfError, write_wcnf};
use paretree_engines::{Board, Options, maxsat, search};
use paretree_model::{
    Budget, Cells, Class, Cost, Feature, FeatureKind, Front, Label, Limits, Loss, Paths, Point, Problem,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reference::Scale;
use reference::seeds;
use rustsat::solvers::{Solve, SolveIncremental, SolverResult};
use rustsat::types::TernaryVal;
use rustsat_cadical::CaDiCaL;

fn problems(count: u64) -> impl Iterator<Item = Problem> {
    seeds(count).cartesian_product(Class::ALL).map(|(seed, class)| reference::problem(seed, class))
}

fn finish(board: &Board, budget: &Budget) -> Front {
    maxsat::solve(board, &Options::default(), budget).unwrap();
    board.front()
}

fn solve(problem: &Problem) -> Front {
    finish(&Board::new(problem, None, &|_| ()), &Budget::unlimited())
}

fn load(formula: &mut Formula, solver: &mut CaDiCaL) {
    formula.drain(|clause| solver.add_clause_ref(clause)).unwrap();
}

/// Solves "a model of at most this cost has a loss below this" as one plain CNF, with no assumptions.
fn solve_plain_cnf(problem: &Problem, cost: Cost, below: Loss) -> Option<Point> {
    let objective = Objective::new(problem);
    let slack = below.checked_sub(objective.floor + 1)?;
    let mut encoding = Encoding::new(problem, &Budget::unlimited()).unwrap();
    for lit in encoding.cost_at_most(cost) {
        encoding.formula.add([lit]);
    }
    let failures = encoding.failures(&objective.demands).unwrap();
    Counter::require(&failures, slack, &mut encoding.formula).unwrap();
    let mut solver = CaDiCaL::default();
    load(&mut encoding.formula, &mut solver);
    let found = solver.solve().unwrap() == SolverResult::Sat;
    found.then(|| problem.score(encoding.decode(|lit| solver.lit_val(lit).unwrap() == TernaryVal::True)))
}

/// The clauses admit each point of the true front, and nothing better at any cost.
fn assert_encoding_is_exact(problem: &Problem) {
    let truth = reference::true_front(problem);
    let ends = truth.iter().skip(1).map(|next| next.0 - 1).chain([problem.max_cost()]);
    for (&(cost, loss), end) in truth.iter().zip(ends) {
        let point = solve_plain_cnf(problem, cost, loss + 1).unwrap_or_else(|| panic!("{cost}: {problem:?}"));
        assert!(problem.allows(&point.model), "{point:?} in {problem:?}");
        assert_eq!((point.cost, point.loss), (cost, loss), "{problem:?}");
        assert_eq!(solve_plain_cnf(problem, end, loss), None, "{problem:?}");
    }
}

/// A cell for each combination of levels, with one sample that has the given label.
fn grid(features: &[(FeatureKind, u32)], labels: &[usize], limits: Limits) -> Problem {
    let rows = features.iter().map(|&(_, levels)| 0..levels).multi_cartesian_product().collect_vec();
    assert_eq!(rows.len(), labels.len());
    let feature = |(at, &(kind, levels)): (usize, &(FeatureKind, u32))| Feature {
        kind,
        levels,
        cost: 1,
        codes: rows.iter().map(|row| row[at]).collect(),
    };
    let mut cells = Cells::new(labels.iter().max().unwrap() + 1);
    for &label in labels {
        cells.push_counts(&[(Label::new(label), 1)]);
    }
    Problem::new(features.iter().enumerate().map(feature).collect(), cells, limits)
}

#[test]
fn fronts_equal_the_brute_force() {
    for problem in problems(80) {
        reference::assert_exact(&problem, &solve(&problem));
    }
}

#[test]
fn plain_formulas_equal_the_brute_force() {
    problems(30).for_each(|problem| assert_encoding_is_exact(&problem));
}

#[test]
fn every_labelling_of_a_tiny_input_is_encoded_exactly() {
    use FeatureKind::{Categorical, Multiway, Ordered};
    let inputs: [(&[_], usize, usize, u32); 5] = [
        (&[(Ordered, 4)], 4, 2, 3),
        (&[(Categorical, 4)], 4, 2, 2),
        (&[(Multiway, 4)], 4, 2, 2),
        (&[(Ordered, 3), (Multiway, 2)], 6, 2, 3),
        (&[(Multiway, 2), (Multiway, 2)], 4, 3, 3),
    ];
    for ((features, cells, labels, size), class) in inputs.into_iter().cartesian_product(Class::ALL) {
        for labelling in (0..cells).map(|_| 0..labels).multi_cartesian_product() {
            assert_encoding_is_exact(&grid(features, &labelling, Limits::new(class, size)));
        }
    }
}

#[test]
fn many_features_share_their_branch_variables() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for (seed, class) in (0..8).cartesian_product(Class::ALL) {
        let base = reference::problem_at(
            seed,
            class,
            Scale { size: 2, predicates: 5, levels: 4, cells: 24, labels: 3 },
        );
        let mut features = base.features().to_vec();
        features.resize_with(24, || {
            let codes = (0..base.cells.len()).map(|_| rng.random_range(0..2)).collect();
            Feature { kind: FeatureKind::Multiway, levels: 2, cost: 1, codes }
        });
        let problem = Problem::new(features, base.cells, base.limits);
        reference::assert_exact(&problem, &solve(&problem));
    }
}

#[test]
fn one_order_for_all_paths_can_cost_a_node() {
    let bits = [(FeatureKind::Multiway, 2); 4];
    let smallest = |labels: &[usize], paths| {
        let problem = grid(&bits, labels, Limits { paths, ..Limits::new(Class::Diagram, 7) });
        let last = solve(&problem).points().last().unwrap().clone();
        assert!(problem.allows(&last.model));
        (last.loss, last.cost)
    };
    // The first bit says whether the second or the third is asked first, and the answers differ.
    let label = |cell: usize| {
        let [switch, second, third] = [8, 4, 2].map(|bit| cell & bit != 0);
        let order = if switch { [(second, 1), (third, 2)] } else { [(third, 3), (second, 4)] };
        order.into_iter().find(|&(holds, _)| holds).map_or(0, |(_, label)| label)
    };
    let labels = (0..16).map(label).collect_vec();
    assert_eq!(smallest(&labels, Paths::ReadOnce), (0, 5));
    assert_eq!(smallest(&labels, Paths::Ordered), (0, 6));
}

#[test]
fn counters_of_every_kind_bound_their_sum() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    // The first two are in unary, and the rest are watchdogs.
    for (terms, heaviest) in [(40, 3), (8, 1000), (40, 1000), (200, 1 << 20), (900, 1)] {
        let problem = grid(&[(FeatureKind::Ordered, 2)], &[0, 1], Limits::new(Class::Tree, 1));
        let mut encoding = Encoding::new(&problem, &Budget::unlimited()).unwrap();
        let formula = &mut encoding.formula;
        let terms = (0..terms).map(|_| (formula.fresh(), rng.random_range(1..=heaviest))).collect_vec();
        let most = terms.iter().map(|term| term.1).sum::<u64>() / 2;
        let (counter, mut solver) = (Counter::new(&terms, most, formula).unwrap(), CaDiCaL::default());
        load(formula, &mut solver);
        for round in 0..60 {
            let share = f64::from(round % 10) / 12.0;
            let chosen = terms.iter().filter(|_| rng.random_bool(share)).collect_vec();
            let sum: u64 = chosen.iter().map(|term| term.1).sum();
            for bound in [sum.saturating_sub(1), sum].map(|bound| bound.min(most)) {
                let mut assumptions = counter.at_most(bound);
                assumptions.extend(chosen.iter().map(|term| term.0));
                assert_eq!(solver.solve_assumps(&assumptions).unwrap() == SolverResult::Sat, sum <= bound);
            }
        }
    }
}

#[test]
fn a_region_is_proven_and_a_stopped_run_can_be_continued() {
    for (index, problem) in problems(20).enumerate() {
        let truth = reference::true_front(&problem);
        let max_loss = truth[truth.len() / 2].1;
        let board = Board::new(&problem, Some(max_loss), &|_| ());
        let front = finish(&board, &Budget::unlimited());
        reference::assert_sound_against(&problem, &front, &truth);
        assert!(board.is_complete() && reference::pairs(&front).ends_with(&truth[truth.len() / 2..]));

        let (stop, changes) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
        let watch =
            |_: &Front| stop.store(changes.fetch_add(1, Ordering::Relaxed) >= index % 3, Ordering::Relaxed);
        let board = Board::new(&problem, None, &watch);
        let front = finish(&board, &Budget::unlimited().until(stop.clone()));
        reference::assert_sound_against(&problem, &front, &truth);
        assert!(changes.load(Ordering::Relaxed) <= index % 3 + 1, "it went on after the stop");
        let front = finish(&board, &Budget::unlimited());
        assert!(front.is_complete() && reference::pairs(&front) == truth);
    }
}

#[test]
fn two_runs_give_the_same_models() {
    let scale = Scale { size: 3, predicates: 6, levels: 5, cells: 40, labels: 3 };
    for (seed, class) in (0..3).cartesian_product(Class::ALL) {
        let problem = reference::problem_at(seed, class, scale);
        assert_eq!(solve(&problem), solve(&problem));
    }
}

#[test]
fn thresholds_cost_no_clauses_for_each_cell() {
    let literals = |levels: u32| {
        let labels = (0..levels as usize).map(|level| level % 2).collect_vec();
        let problem = grid(&[(FeatureKind::Ordered, levels)], &labels, Limits::new(Class::Tree, 3));
        let mut encoding = Encoding::new(&problem, &Budget::unlimited()).unwrap();
        encoding.failures(&Objective::new(&problem).demands).unwrap();
        encoding.formula.literals()
    };
    assert!(literals(1000) < 11 * literals(100));
}

#[test]
fn a_problem_too_large_is_refused() {
    let labels = (0..90_000).map(|cell| cell % 7 % 2).collect_vec();
    let problem = grid(&[(FeatureKind::Ordered, 300); 2], &labels, Limits::new(Class::Diagram, 20));
    let board = Board::new(&problem, None, &|_| ());
    let refusal = maxsat::solve(&board, &Options::default(), &Budget::unlimited()).unwrap_err();
    assert!(refusal.0.contains("--engine search"));
    let mut file = Vec::new();
    assert!(matches!(write_wcnf(&problem, &mut file), Err(WcnfError::TooLarge(_))) && file.is_empty());
}

/// Beyond the reach of the brute force, each engine is the other's test.
#[test]
fn larger_fronts_equal_those_of_the_search() {
    let scale = Scale { size: 5, predicates: 6, levels: 5, cells: 14, labels: 3 };
    for (seed, class) in seeds(8).cartesian_product(Class::ALL) {
        let problem = reference::problem_at(seed, class, scale);
        let board = Board::new(&problem, None, &|_| ());
        search::solve(&board, &Options::default(), &Budget::unlimited()).unwrap();
        assert_eq!(reference::pairs(&solve(&problem)), reference::pairs(&board.front()), "{problem:?}");
    }
}
