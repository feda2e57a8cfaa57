//! The smallest model and the support sets, against brute force and the other engines.

#[path = "../reference/mod.rs"]
mod reference;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use itertools::Itertools;
use paretree_engines::smallest::{Goal, Least, Supports, depth, largest_difference, smallest};
use paretree_engines::{Board, Engine, Options, search};
use paretree_model::{Budget, Cells, Class, Feature, FeatureKind, Label, Limits, PredicateId, Problem};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reference::seeds;
use tables::{SMALL, Shape, TINY, limits, table, with_rare_columns};

fn run(problem: &Problem, engine: Engine, by_depth: bool, budget: &Budget) -> Least {
    let goal = Goal { by_depth, proof_time: None, options: Options { engine, ..Options::default() } };
    let least = smallest(problem, &goal, budget, &|_| ()).unwrap();
    if let Some(model) = &least.model {
        assert!(problem.allows(model), "{model:?} in {problem:?}");
        assert_eq!(problem.loss(model), problem.cells.floor(), "{model:?} in {problem:?}");
    }
    least
}

/// The depth, if it counts, and the size of a run that must complete.
fn proven(problem: &Problem, engine: Engine, by_depth: bool) -> (u32, u32) {
    let Least { model, size_bound, depth_bound } = run(problem, engine, by_depth, &Budget::unlimited());
    let model = model.unwrap();
    assert_eq!(
        (if by_depth { depth(&model) } else { 0 }, model.size()),
        (depth_bound, size_bound),
        "{problem:?}"
    );
    (depth_bound, size_bound)
}

/// The least size at the floor among all models up to a size.
fn by_brute_force(problem: &Problem, max_size: u32) -> Option<u32> {
    let mut problem = problem.clone();
    problem.limits.max_size = max_size;
    let (cost, loss) = *reference::true_front(&problem).last().unwrap();
    (loss == problem.cells.floor()).then_some(cost as u32)
}

/// The least size of a tree for these cells, by trying every root.
fn by_recursion(
    problem: &Problem,
    cells: Vec<usize>,
    depth: u32,
    known: &mut BTreeMap<(Vec<usize>, u32), u32>,
) -> u32 {
    const NONE: u32 = 1 << 20;
    let floor: u64 = cells.iter().map(|&cell| problem.cells.floor_of(cell)).sum();
    if problem.cells.majority(cells.iter().copied()).1 == floor {
        return 0;
    }
    let key = (cells, depth);
    if let Some(&size) = known.get(&key) {
        return size;
    }
    let mut least = NONE;
    for id in (0..problem.predicates().len()).map(PredicateId::new).filter(|_| depth > 0) {
        let (low, high): (Vec<_>, Vec<_>) = key.0.iter().partition(|&&cell| problem.branch(id, cell) == 0);
        if !low.is_empty() && !high.is_empty() {
            let below = if depth == u32::MAX { depth } else { depth - 1 };
            least = least.min(
                1 + by_recursion(problem, low, below, known) + by_recursion(problem, high, below, known),
            );
        }
    }
    known.insert(key, least);
    least
}

fn assert_matches_recursion(problem: &Problem) {
    let known = &mut BTreeMap::new();
    let mut size_at = |depth| by_recursion(problem, (0..problem.cells.len()).collect(), depth, known);
    assert_eq!(proven(problem, Engine::Auto, false).1, size_at(u32::MAX), "{problem:?}");
    let shallowest = (0..).map(|depth| (depth, size_at(depth))).find(|found| found.1 < 1000);
    assert_eq!(Some(proven(problem, Engine::Auto, true)), shallowest, "{problem:?}");
}

#[test]
fn every_class_and_small_ensembles_match_the_brute_force() {
    for (seed, class, ensemble) in itertools::iproduct!(seeds(24), Class::ALL, 1..=3) {
        let problem = table(seed, Shape { cells: 6, ..TINY }, limits(class, ensemble));
        let most = if ensemble == 1 || seed % 4 == 0 { 3 } else { 2 };
        let truth = by_brute_force(&problem, most);
        for engine in [Engine::Auto, Engine::Search] {
            let size = proven(&problem, engine, false).1;
            assert_eq!((size <= most).then_some(size), truth, "{problem:?}");
        }
    }
}

#[test]
fn the_searches_agree_with_maxsat() {
    for (seed, class, ensemble) in itertools::iproduct!(seeds(12), Class::ALL, 1..=3) {
        let problem = table(seed, if ensemble == 1 { SMALL } else { TINY }, limits(class, ensemble));
        for by_depth in [false, true].into_iter().take(if class <= Class::Diagram { 2 } else { 1 }) {
            let [auto, search, maxsat] = [Engine::Auto, Engine::Search, Engine::MaxSat]
                .map(|engine| proven(&problem, engine, by_depth));
            assert_eq!([auto, search], [maxsat; 2], "by depth: {by_depth}, {problem:?}");
        }
    }
}

/// The search for fronts and the witness search share nothing, and neither may miss the planted model.
#[test]
fn both_searches_find_the_least_size_of_planted_models() {
    for (seed, class) in seeds(150).cartesian_product(Class::ALL) {
        let mut problem = reference::planted(seed, class, 4 + seed as u32 % 3);
        let board = Board::new(&problem, None, &|_| ());
        search::solve(&board, &Options::default(), &Budget::unlimited()).unwrap();
        let last = board.front().points().last().unwrap().clone();
        assert_eq!(last.loss, 0, "{problem:?}");
        problem.limits = limits(class, 1);
        assert_eq!(u64::from(proven(&problem, Engine::Search, false).1), last.cost, "{problem:?}");
    }
}

#[test]
fn trees_match_a_plain_recursion_by_size_and_by_depth() {
    let shapes = [
        Shape { cells: 24, features: 7, levels: 3, labels: 2 },
        Shape { cells: 30, features: 3, levels: 7, labels: 4 },
        Shape { cells: 22, features: 9, levels: 2, labels: 3 },
    ];
    for (seed, shape) in seeds(30).cartesian_product(shapes) {
        assert_matches_recursion(&table(seed, shape, limits(Class::Tree, 1)));
    }
}

/// Roots fail together here.
#[test]
fn rare_columns_lose_no_tree() {
    for (seed, count) in seeds(30).cartesian_product([45, 110]) {
        assert_matches_recursion(&with_rare_columns(seed, count));
    }
}

/// The first excerpts leave the thresholds open, so roots that have failed carry over to longer ones.
#[test]
fn a_tree_that_takes_several_excerpts_is_found() {
    for seed in seeds(8) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let rows = (0..400).map(|_| [(); 3].map(|()| rng.random_range(0..12u32))).unique().collect_vec();
        let mut cells = Cells::new(2);
        for row in &rows {
            cells.push_counts(&[(Label(row.iter().map(|level| level / 6).sum::<u32>() % 2), 1)]);
        }
        let codes = |at: usize| rows.iter().map(|row| row[at]).collect();
        let feature = |at| Feature { kind: FeatureKind::Ordered, levels: 12, cost: 1, codes: codes(at) };
        let problem = Problem::new((0..3).map(feature).collect(), cells, limits(Class::Tree, 1));
        assert_eq!([false, true].map(|by_depth| proven(&problem, Engine::Auto, by_depth)), [(0, 7), (3, 7)]);
    }
}

/// Literals are chosen on a sample here, and the small sizes are ruled out before there is a model.
#[test]
fn rules_for_a_large_table_are_at_the_floor() {
    for class in [Class::List, Class::Set] {
        let limits = Limits::new(class, 100_000);
        let problem = table(1, Shape { cells: 3000, features: 16, levels: 4, labels: 3 }, limits);
        let stop = Arc::new(AtomicBool::new(false));
        let watch = |least: &Least| stop.store(least.model.is_some(), Ordering::Relaxed);
        let budget = Budget::unlimited().until(stop.clone());
        let least = smallest(&problem, &Goal::default(), &budget, &watch).unwrap();
        assert_eq!((problem.loss(&least.model.unwrap()), least.size_bound), (problem.cells.floor(), 3));
    }
}

/// Parity misleads the greedy model, and most cells and thresholds stay outside the first excerpt.
#[test]
fn a_planted_model_is_found_in_a_large_table() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut feature = |levels| {
        let codes = (0..3000).map(|_| rng.random_range(0..levels)).collect();
        Feature { kind: FeatureKind::Ordered, levels, cost: 1, codes }
    };
    let features = [500, 500, 500, 7, 2].map(&mut feature).to_vec();
    let mut cells = Cells::new(2);
    for (first, second) in features[0].codes.iter().zip(&features[1].codes) {
        cells.push_counts(&[(Label(u32::from((*first < 251) != (*second < 247))), 1)]);
    }
    for (class, size) in Class::ALL.into_iter().zip([3, 3, 4, 4]) {
        let problem = Problem::new(features.clone(), cells.clone(), limits(class, 1));
        for engine in [Engine::Auto, Engine::Search] {
            assert_eq!(proven(&problem, engine, false).1, size, "{class:?}");
        }
    }
}

#[test]
fn the_model_is_the_same_on_any_number_of_threads() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (seed, class) in seeds(10).cartesian_product(Class::ALL) {
        let cells = if class == Class::Tree { 40 } else { 12 };
        let problem = table(seed, Shape { cells, features: 8, levels: 3, labels: 2 }, limits(class, 1));
        let [one, many] = pools
            .each_ref()
            .map(|pool| pool.install(|| run(&problem, Engine::Auto, false, &Budget::unlimited())));
        assert_eq!(one, many, "{problem:?}");
    }
}

#[test]
fn a_stop_at_any_moment_leaves_a_model_and_a_true_bound() {
    for (seed, class) in seeds(6).cartesian_product(Class::ALL) {
        let (problem, by_depth) =
            (table(seed, SMALL, limits(class, 1)), class <= Class::Diagram && seed % 2 == 0);
        let truth = proven(&problem, Engine::Auto, by_depth);
        for polls in [0, 1, 3, 8, 20, 40, 80, 200] {
            let (stop, count) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
            let budget = Budget::unlimited().until(stop.clone());
            let poll =
                move || _ = stop.fetch_or(count.fetch_add(1, Ordering::Relaxed) >= polls, Ordering::Relaxed);
            let least = run(&problem, Engine::Auto, by_depth, &budget.with_pause(Arc::new(poll)));
            assert!(least.model.is_some() && least.depth_bound <= truth.0 && least.size_bound <= truth.1);
        }
    }
}

#[test]
fn support_sets_and_differences_match_the_brute_force() {
    let budget = Budget::unlimited();
    for seed in seeds(60) {
        let problem =
            table(seed, Shape { cells: 14, features: 7, levels: 3, labels: 3 }, limits(Class::Tree, 1));
        let (cells, every) = (&problem.cells, (0..7).collect_vec());
        let levels = |cell: usize, set: &[usize]| {
            set.iter().map(|&at| problem.features()[at].codes[cell]).collect_vec()
        };
        let supports = |set: &[usize]| {
            let groups = (0..cells.len()).into_group_map_by(|&cell| levels(cell, set));
            groups.into_values().map(|group| cells.majority(group).1).sum::<u64>() == cells.floor()
        };
        let is_minimal = |set: &Vec<usize>| {
            supports(set) && (0..set.len()).all(|at| !supports(&[&set[..at], &set[at + 1..]].concat()))
        };
        let minimal: BTreeSet<_> = (0..7).powerset().filter(is_minimal).collect();
        let (mut search, least) = (Supports::new(&problem), minimal.iter().map(Vec::len).min().unwrap());
        assert!(minimal.contains(&search.greedy(&budget)), "{problem:?}");
        assert!(least == 0 || search.within(least - 1, &budget) == Ok(None), "{problem:?}");
        assert!(minimal.contains(&search.within(least, &budget).unwrap().unwrap()), "{problem:?}");
        let mut listed = Vec::new();
        let list = |set| {
            listed.push(set);
            false
        };
        search.each_minimal(least + 1, &budget, list).unwrap();
        assert!(
            listed.iter().sorted().eq(minimal.iter().filter(|set| set.len() <= least + 1)),
            "{problem:?}"
        );

        let samples =
            (0..cells.len()).flat_map(|cell| cells.votes(cell).iter().map(move |vote| (cell, vote.0)));
        let unlike = samples.collect_vec().into_iter().array_combinations().filter(|[a, b]| a.1 != b.1);
        let difference = |[a, b]: [(usize, Label); 2]| {
            levels(a.0, &every).iter().zip(levels(b.0, &every)).filter(|(a, b)| *a != b).count()
        };
        assert_eq!(
            largest_difference(&problem, &budget),
            (unlike.map(difference).max(), true),
            "{problem:?}"
        );
    }
}
