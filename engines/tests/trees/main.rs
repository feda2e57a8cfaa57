//! The tree search against the brute force, a plain recursion, and itself under other conditions.

mod fitted;
mod measures;
mod parity;
mod parts;
mod plain;
#[path = "../reference/mod.rs"]
mod reference;
mod shapes;
mod tables;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use paretree_engines::{Board, Options, search};
use paretree_model::{Budget, Class, Front, Problem};
use reference::{Scale, assert_sound_against, pairs, seeds};

/// No cache and no tables; tables with a cache that evicts all the time; no limit.
const MEMORY_LIMITS: [usize; 3] = [0, 600_000, 1 << 30];

/// A budget that ends after a few polls.
fn stopping(seed: u64) -> Budget {
    let (stop, polls) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
    Budget::unlimited().until(stop.clone()).with_pause(Arc::new(move || {
        stop.fetch_or(polls.fetch_add(1, Ordering::Relaxed) as u64 >= seed * seed % 97, Ordering::Relaxed);
    }))
}

fn solve_on(board: &Board, memory_limit: usize, budget: &Budget) -> Front {
    search::solve(board, &Options { memory_limit, ..Options::default() }, budget).unwrap();
    board.front()
}

fn solve(problem: &Problem, memory_limit: usize) -> Front {
    solve_on(&Board::new(problem, None, &|_| ()), memory_limit, &Budget::unlimited())
}

fn assert_front(problem: &Problem, truth: &[(u64, u64)], seed: u64) {
    for memory_limit in MEMORY_LIMITS {
        let front = solve(problem, memory_limit);
        assert_eq!(pairs(&front), truth, "seed {seed}, memory {memory_limit}, {:?}", problem.limits);
        assert!(front.is_complete(), "seed {seed}, memory {memory_limit}");
        assert_sound_against(problem, &front, truth);
    }
}

#[test]
fn agrees_with_the_brute_force() {
    for seed in seeds(250) {
        let problem = reference::problem(seed, Class::Tree);
        let truth = reference::true_front(&problem);
        assert_eq!(plain::front(&problem), truth, "seed {seed}");
        assert_front(&problem, &truth, seed);
    }
}

#[test]
fn agrees_with_the_plain_recursion_on_mixed_predicates() {
    for seed in seeds(100) {
        let scale = Scale { size: 7, predicates: 7, levels: 4, cells: 30, labels: 3 };
        let problem = reference::problem_at(seed, Class::Tree, scale);
        assert_front(&problem, &plain::front(&problem), seed);
    }
}

#[test]
fn agrees_with_the_plain_recursion_on_tables() {
    for seed in seeds(48) {
        let problem = tables::problem(seed);
        assert_front(&problem, &plain::front(&problem), seed);
    }
}

#[test]
fn models_depend_on_neither_threads_nor_what_the_board_holds() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for seed in seeds(48) {
        let scale = Scale { size: 7, predicates: 10, levels: 4, cells: 30, labels: 3 };
        let problem = if seed % 3 == 0 {
            reference::problem_at(seed, Class::Tree, scale)
        } else {
            tables::problem(seed)
        };
        for memory_limit in [0, 1 << 30] {
            let expected = pools[0].install(|| solve(&problem, memory_limit));
            assert_eq!(pools[1].install(|| solve(&problem, memory_limit)), expected, "seed {seed}");

            let board = Board::new(&problem, None, &|_| ());
            let others = solve(&problem, (1 << 30) - memory_limit);
            for point in others.points().iter().filter(|point| (point.cost + seed) % 3 > 0) {
                board.offer(point.clone());
            }
            let raced = pools[1].install(|| solve_on(&board, memory_limit, &Budget::unlimited()));
            assert_eq!(raced, expected, "seed {seed}");
        }
    }
}

#[test]
fn a_region_holds_its_part_of_the_front() {
    for seed in seeds(32) {
        let problem = tables::problem(seed);
        let whole = solve(&problem, 1 << 30);
        let max_loss = whole.points()[whole.points().len() / 2].loss;
        let board = Board::new(&problem, Some(max_loss), &|_| ());
        let part = solve_on(&board, 1 << 30, &Budget::unlimited());
        let inside = |front: &Front| {
            front.points().iter().filter(|point| point.loss <= max_loss).cloned().collect::<Vec<_>>()
        };
        assert_eq!(inside(&part), inside(&whole), "seed {seed}");
        assert!(board.is_complete());
        assert_sound_against(&problem, &part, &pairs(&whole));
    }
}

#[test]
fn a_stopped_search_claims_only_what_is_true() {
    for seed in seeds(48) {
        let problem = tables::problem(seed);
        let budget = stopping(seed);
        let front = solve_on(&Board::new(&problem, None, &|_| ()), MEMORY_LIMITS[seed as usize % 3], &budget);
        assert_sound_against(&problem, &front, &pairs(&solve(&problem, 1 << 30)));
    }
}
