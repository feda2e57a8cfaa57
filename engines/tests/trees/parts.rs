//! Parts of a search, for every class: together they give the whole search's front, and no fewer claim it.

use paretree_engines::{Engine, Options, explore, explore_part, merge};
use paretree_model::{Budget, Class, Front, Part, PartFront, Problem};

use crate::reference::{self, Scale, assert_sound_against, pairs};

/// With `informed`, each part hears of the models of those before it.
fn parts(problem: &Problem, options: &Options, count: usize, informed: bool) -> Vec<PartFront> {
    let mut known = Front::new(problem);
    let solve = |number| {
        let part = Part::new(number, count).unwrap();
        let found = explore_part(problem, options, &Budget::unlimited(), part, &known).unwrap();
        if informed {
            known.absorb(&found.front);
        }
        found
    };
    (1..=count).rev().map(solve).collect()
}

fn assert_parts_make_the_whole(problem: &Problem, options: &Options, seed: u64) {
    let whole = explore(problem, options, &Budget::unlimited(), &|_| ()).unwrap();
    let mut found = parts(problem, options, 2 + seed as usize % 5, seed.is_multiple_of(2));
    let merged = merge(problem, options, &Front::new(problem), &found);
    assert_eq!(pairs(&merged), pairs(&whole), "seed {seed}");
    assert_eq!(merged.is_complete(), whole.is_complete(), "seed {seed}");
    assert!(whole.points().iter().all(|point| merged.is_optimal(point) == whole.is_optimal(point)));
    if problem.limits.class == Class::Tree || problem.cells.labels() <= 2 {
        assert_eq!(merged.points(), whole.points(), "seed {seed}");
    }
    if options.max_loss.is_none() {
        let truth = pairs(&whole);
        assert_sound_against(problem, &merged, &truth);
        // One part twice does not make up for another.
        found[0] = found[1].clone();
        assert_sound_against(problem, &merge(problem, options, &Front::new(problem), &found), &truth);
    }
}

#[test]
fn parts_make_the_whole() {
    for class in Class::ALL {
        for seed in crate::seeds(60) {
            let (size, levels) = if class == Class::Tree { (5, 6) } else { (4, 3) };
            let scale = Scale { size, predicates: 9, levels, cells: 40, labels: 3 };
            for problem in [reference::problem(seed, class), reference::problem_at(seed, class, scale)] {
                let max_loss = (seed % 7 == 3).then(|| problem.best_constant().loss * 2 / 3);
                let memory_limit = if seed % 11 == 5 { 1 } else { 1 << 30 };
                let options = Options { max_loss, ..Options::default() };
                assert_parts_make_the_whole(&problem, &options, seed);
                if memory_limit == 1 {
                    // Machines differ in memory, and so in their methods, but not in the shares.
                    let mut mixed = parts(&problem, &options, 2, false);
                    mixed[0] = parts(&problem, &Options { memory_limit, ..options }, 2, false).remove(0);
                    let merged = merge(&problem, &options, &Front::new(&problem), &mixed);
                    let whole = explore(&problem, &options, &Budget::unlimited(), &|_| ()).unwrap();
                    assert_eq!((pairs(&merged), merged.is_complete()), (pairs(&whole), whole.is_complete()));
                }
            }
        }
    }
}

#[test]
fn the_first_part_does_all_of_maxsat() {
    let options = Options { engine: Engine::MaxSat, ..Options::default() };
    for seed in 0..10 {
        assert_parts_make_the_whole(&reference::problem(seed, Class::Diagram), &options, seed);
    }
}
