//! The searches for diagrams, lists and sets, against brute force and against each other.

mod reference;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use paretree_engines::{Board, Options, search};
use paretree_model::{Budget, Class, Front, Problem};

const CLASSES: [Class; 3] = [Class::Diagram, Class::List, Class::Set];

fn problems(seeds: std::ops::Range<u64>) -> impl Iterator<Item = Problem> {
    seeds.flat_map(|seed| CLASSES.map(|class| reference::problem(seed, class)))
}

fn solve(problem: &Problem, options: &Options) -> Front {
    let board = Board::new(problem, options.max_loss, &|_| ());
    search::solve(&board, options, &Budget::unlimited()).unwrap();
    board.front()
}

#[test]
fn fronts_equal_brute_force() {
    for problem in problems(0..150) {
        let front = solve(&problem, &Options::default());
        reference::assert_exact(&problem, &front);
    }
}
