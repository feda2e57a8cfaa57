//! The explorer with each engine: complete runs, stopped runs, regions and threads.

mod ensembles;
mod reference;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use paretree_engines::{Engine, Options, explore};
use paretree_model::{Budget, Cells, Class, Feature, FeatureKind, Front, Label, Limits, Problem};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reference::{Scale, assert_sound_against, pairs, problem, problem_at, true_front};

const ENGINES: [Engine; 3] = [Engine::Auto, Engine::Search, Engine::MaxSat];
/// Only a broken search needs this long to reach a goal.
const GIVE_UP: Duration = Duration::from_secs(120);

fn options(engine: Engine) -> Options {
    Options { engine, ..Options::default() }
}

fn complete(problem: &Problem, options: &Options) -> Front {
    explore(problem, options, &Budget::unlimited(), &|_| ()).unwrap()
}

/// A run that is stopped as soon as its front meets a condition.
fn stopped_when(
    problem: &Problem,
    engine: Engine,
    budget: &Budget,
    met: impl Fn(&Front) -> bool + Sync,
) -> Front {
    let stop = Arc::new(AtomicBool::new(false));
    let watch = |front: &Front| _ = stop.fetch_or(met(front), Ordering::Relaxed);
    explore(problem, &options(engine), &budget.until(stop.clone()), &watch).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Each model is allowed and truly scored, and the plain routines find nothing to tidy.
fn assert_fit_to_report(problem: &Problem, front: &Front) {
    for point in front.points() {
        assert!(problem.allows(&point.model), "{point:?} in {problem:?}");
        assert_eq!(problem.score(point.model.clone()), *point, "in {problem:?}");
        let mut tidied = problem.drop_useless_tests(point.clone());
        problem.label_unreached_branches(&mut tidied.model);
        assert_eq!(tidied, *point, "in {problem:?}");
    }
}

fn small_problems(seeds: std::ops::Range<u64>) -> impl Iterator<Item = Problem> {
    seeds.flat_map(|seed| Class::ALL.map(|class| problem(seed, class)))
}

#[test]
fn every_engine_agrees_with_brute_force() {
    for problem in small_problems(7000..7024) {
        let truth = true_front(&problem);
        for engine in ENGINES {
            let front = complete(&problem, &options(engine));
            assert_eq!(pairs(&front), truth, "{engine:?} on {problem:?}");
            assert!(front.is_complete() && front.points().iter().all(|point| front.is_optimal(point)));
            assert_fit_to_report(&problem, &front);
        }
    }
}

#[test]
fn a_run_stopped_at_any_change_says_only_what_is_true() {
    let mut unfinished = 0;
    for problem in small_problems(7100..7116) {
        let truth = true_front(&problem);
        for (engine, changes) in
            itertools::iproduct!([Engine::Search, Engine::MaxSat], [0, 1, 2, 4, 6, 9, 14])
        {
            let seen = AtomicUsize::new(0);
            let enough = |_: &Front| seen.fetch_add(1, Ordering::Relaxed) >= changes;
            let front = stopped_when(&problem, engine, &Budget::unlimited(), enough);
            assert_sound_against(&problem, &front, &truth);
            assert_fit_to_report(&problem, &front);
            unfinished += usize::from(!front.is_complete());
        }
    }
    assert!(unfinished > 100, "only {unfinished} runs were stopped in time");
}

#[test]
fn a_spent_budget_gives_the_constant() {
    for (problem, engine) in itertools::iproduct!(small_problems(0..2), ENGINES) {
        let front = explore(&problem, &options(engine), &Budget::unlimited().within(Duration::ZERO), &|_| ());
        assert_eq!(front.unwrap(), Front::new(&problem));
    }
}

#[test]
fn a_region_holds_exactly_its_part_of_the_front() {
    for mut problem in small_problems(7200..7216) {
        let truth = true_front(&problem);
        let rng = &mut ChaCha8Rng::seed_from_u64(truth[0].1);
        let max_loss = rng.random_range(truth[truth.len() - 1].1.saturating_sub(1)..=truth[0].1);
        let max_cost = rng.random_range(0..=problem.max_cost());
        problem.limits.max_cost = Some(max_cost);
        let mut inside = truth;
        inside.retain(|&(cost, loss)| cost == 0 || (cost <= max_cost && loss <= max_loss));
        for engine in ENGINES {
            let front = complete(&problem, &Options { max_loss: Some(max_loss), ..options(engine) });
            assert_eq!(pairs(&front), inside, "{engine:?} up to loss {max_loss} on {problem:?}");
            assert!(front.points().iter().all(|point| front.is_optimal(point)));
        }
    }
}

#[test]
fn models_depend_on_neither_threads_nor_timing() {
    let scale = Scale { size: 4, predicates: 8, levels: 3, cells: 24, labels: 3 };
    for (seed, class, engine) in itertools::iproduct!(0..8, Class::ALL, [Engine::Auto, Engine::MaxSat]) {
        let problem = problem_at(seed, class, scale);
        let alone = on_threads(1, || complete(&problem, &options(engine)));
        let together = on_threads(2, || complete(&problem, &options(engine)));
        assert_eq!(alone.points(), together.points(), "{engine:?} on {problem:?}");
        // A slow watcher draws the proof out until the local search joins in.
        let changes = AtomicUsize::new(0);
        let dawdle = |_: &Front| {
            if seed < 2 && changes.fetch_add(1, Ordering::Relaxed) < 12 {
                std::thread::sleep(Duration::from_millis(15));
            }
        };
        let raced = on_threads(2, || explore(&problem, &options(engine), &Budget::unlimited(), &dawdle));
        assert_eq!(alone.points(), raced.unwrap().points(), "{engine:?} on {problem:?}");
    }
}

#[test]
fn racing_models_are_allowed_and_truly_scored() {
    let scale = Scale { size: 16, predicates: 90, levels: 40, cells: 200, labels: 20 };
    for (seed, class) in itertools::iproduct!(0..20, Class::ALL) {
        let problem = problem_at(seed, class, Scale { labels: [2, 3, 20][seed as usize % 3], ..scale });
        let budget = Budget::unlimited().within(Duration::from_millis(70));
        // In this profile the board itself checks each model that is offered.
        let front = on_threads(1, || explore(&problem, &options(Engine::Auto), &budget, &|_| ()));
        assert_fit_to_report(&problem, &front.unwrap());
    }
}

/// Random cells over ten ordered features, labelled by a function of their levels.
fn labelled_by(limits: Limits, cells: usize, levels: u32, label: impl Fn(&[u32]) -> bool) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let rows: Vec<Vec<u32>> =
        (0..cells).map(|_| (0..10).map(|_| rng.random_range(0..levels)).collect()).collect();
    let mut cells = Cells::new(2);
    rows.iter().for_each(|row| cells.push_counts(&[(Label(label(row).into()), 1)]));
    let feature = |index: usize| Feature {
        kind: FeatureKind::Ordered,
        levels,
        cost: 1,
        codes: rows.iter().map(|row| row[index]).collect(),
    };
    Problem::new((0..10).map(feature).collect(), cells, limits)
}

#[test]
fn local_search_finds_planted_models_that_no_proof_reaches() {
    // Three overlapping boxes: 8 tests as a diagram, list or set, and fewer than 30 as a tree.
    let high = |code: &u32| *code >= 4000;
    let boxes = |row: &[u32]| [&row[..2], &row[2..5], &row[5..8]].iter().any(|codes| codes.iter().all(high));
    for (class, size) in [(Class::Tree, 30), (Class::Diagram, 8), (Class::List, 8), (Class::Set, 8)] {
        let problem = labelled_by(Limits::new(class, size), 600, 10_000, boxes);
        let front = stopped_when(&problem, Engine::Auto, &Budget::unlimited().within(GIVE_UP), |front| {
            front.best(size.into()).loss == 0
        });
        assert_eq!(front.best(size.into()).loss, 0, "{class:?}");
        assert_fit_to_report(&problem, &front);
    }
}

#[test]
fn local_search_sees_past_greed_and_shares_nodes() {
    // No single test says anything about a parity, and its diagram has 7 nodes where the tree has 15.
    let parity = |row: &[u32]| row[..4].iter().sum::<u32>() % 2 == 1;
    for (class, size) in [(Class::Tree, 15), (Class::Diagram, 7)] {
        let problem = labelled_by(Limits::new(class, size), 600, 2, parity);
        let front = stopped_when(&problem, Engine::MaxSat, &Budget::unlimited().within(GIVE_UP), |front| {
            front.best(size.into()).loss == 0
        });
        assert_eq!(front.best(size.into()).loss, 0, "{class:?}");
    }
}

#[test]
fn a_large_problem_is_filled_past_the_first_stage() {
    // Enough cells for scans to go by a sample, and a slope that every further test helps with.
    let slope = |row: &[u32]| row[0] + row[1] > 1000;
    for class in Class::ALL {
        let problem = labelled_by(Limits::new(class, 10), 66_000, 1000, slope);
        let is_filled = |front: &Front| front.best(10).cost > 8;
        let front = stopped_when(&problem, Engine::Auto, &Budget::unlimited().within(GIVE_UP), is_filled);
        assert!(is_filled(&front) && front.best(10).loss < front.best(1).loss / 2, "{front:?}");
        assert!(front.points().iter().all(|point| problem.score(point.model.clone()) == *point));
    }
}
