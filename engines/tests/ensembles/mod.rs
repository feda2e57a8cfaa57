//! Ensembles with each engine.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use itertools::iproduct;
use paretree_engines::{Engine, Options, explore, explore_part};
use paretree_model::{Budget, Class, Ensemble, Front, Label, Limits, Model, Part, Problem};

use super::reference::{Scale, assert_sound_against, ensemble_problem, pairs, problem_at, true_front};
use super::{
    ENGINES, GIVE_UP, assert_fit_to_report, complete, labelled_by, on_threads, options, stopped_when,
};

fn problems(count: u64) -> impl Iterator<Item = Problem> {
    iproduct!(crate::reference::seeds(count), Class::ALL).map(|(seed, class)| ensemble_problem(seed, class))
}

fn is_for(engine: Engine, problem: &Problem) -> bool {
    let has_least_leaf = problem.limits.class == Class::Tree && problem.limits.min_leaf > 1;
    engine != Engine::Search || !(problem.counts_rules() || has_least_leaf)
}

#[test]
fn most_votes_win_and_ties_go_by_the_order() {
    let winner = |votes: &[char]| votes[Ensemble::winner(votes, &['d', 'c', 'a', 'b'])];
    assert_eq!(winner(&['b', 'a', 'b']), 'b');
    assert_eq!(winner(&['b', 'a']), 'a');
    assert_eq!(winner(&['a', 'b', 'c']), 'c');
    assert_eq!(winner(&['b', 'b', 'd', 'a', 'a']), 'a');
}

#[test]
fn every_engine_agrees_with_brute_force() {
    let mut votes = 0;
    for problem in problems(7) {
        let truth = true_front(&problem);
        let mut single = problem.clone();
        single.limits.ensemble = 1;
        let single = complete(&single, &options(Engine::Auto));
        for engine in ENGINES {
            let found = explore(&problem, &options(engine), &Budget::unlimited(), &|_| ());
            assert_eq!(found.is_ok(), is_for(engine, &problem), "{found:?} by {engine:?} on {problem:?}");
            let Ok(front) = found else { continue };
            assert_eq!(pairs(&front), truth, "{engine:?} on {problem:?}");
            assert!(front.is_complete() && front.points().iter().all(|point| front.is_optimal(point)));
            assert_fit_to_report(&problem, &front);
            for point in front.points().iter().filter(|_| engine == Engine::Search) {
                let is_needed = point.loss < single.best(point.cost).loss;
                assert_eq!(point.model.members().len() > 1, is_needed, "{point:?} on {problem:?}");
            }
        }
        assert!(truth.iter().all(|&(cost, loss)| loss <= single.best(cost).loss));
        votes += truth.iter().filter(|&&(cost, loss)| loss < single.best(cost).loss).count();
    }
    assert!(votes >= 10, "only {votes} points needed a vote");
}

#[test]
fn the_engines_agree_past_the_reach_of_brute_force() {
    for (seed, class) in iproduct!(0..3, Class::ALL) {
        let (size, labels) = [(4, 2), (4, 3), (3, 5)][seed as usize];
        let mut problem =
            problem_at(seed, class, Scale { size, predicates: 5, levels: 2, cells: 20, labels });
        problem.limits = Limits { ensemble: 5 - seed as u32, ..Limits::new(class, size) };
        let [search, maxsat] =
            [Engine::Search, Engine::MaxSat].map(|engine| complete(&problem, &options(engine)));
        assert_eq!(pairs(&search), pairs(&maxsat), "{problem:?}");
    }
}

#[test]
fn stopped_runs_and_regions_say_only_what_is_true() {
    for problem in problems(4) {
        let truth = true_front(&problem);
        for engine in [Engine::Auto, Engine::MaxSat] {
            for changes in [1, 4, 9] {
                let seen = AtomicUsize::new(0);
                let enough = |_: &Front| seen.fetch_add(1, Ordering::Relaxed) >= changes;
                let front = stopped_when(&problem, engine, &Budget::unlimited(), enough);
                assert_sound_against(&problem, &front, &truth);
                assert_fit_to_report(&problem, &front);
            }
            let max_loss = truth[truth.len() / 2].1;
            let region = complete(&problem, &Options { max_loss: Some(max_loss), ..options(engine) });
            let inside = truth.iter().filter(|&&(cost, loss)| cost == 0 || loss <= max_loss);
            assert!(pairs(&region).iter().eq(inside), "{engine:?} up to loss {max_loss} on {problem:?}");
        }
    }
}

#[test]
fn models_depend_on_neither_threads_nor_timing() {
    // At this size `auto` starts with the search and ends with MaxSAT.
    let scale = Scale { size: 4, predicates: 5, levels: 3, cells: 12, labels: 3 };
    for (seed, class) in iproduct!(0..2, Class::ALL) {
        let mut problem = problem_at(seed, class, scale);
        problem.limits.ensemble = 3;
        let alone = on_threads(1, || complete(&problem, &options(Engine::Auto)));
        let changes = AtomicUsize::new(0);
        let dawdle = |_: &Front| {
            if changes.fetch_add(1, Ordering::Relaxed) < 12 {
                std::thread::sleep(Duration::from_millis(15));
            }
        };
        let raced =
            on_threads(2, || explore(&problem, &options(Engine::Auto), &Budget::unlimited(), &dawdle));
        assert_eq!(alone.points(), raced.unwrap().points(), "{problem:?}");
    }
}

#[test]
fn racing_models_are_allowed_and_truly_scored() {
    let scale = Scale { size: 12, predicates: 60, levels: 20, cells: 150, labels: 2 };
    for (seed, class) in iproduct!(0..4, Class::ALL) {
        let mut problem = problem_at(seed, class, Scale { labels: [2, 3, 20][seed as usize % 3], ..scale });
        problem.limits.ensemble = 2 + seed as u32;
        let budget = Budget::unlimited().within(Duration::from_millis(200));
        assert_fit_to_report(&problem, &explore(&problem, &options(Engine::Auto), &budget, &|_| ()).unwrap());
    }
}

#[test]
fn local_search_finds_a_planted_vote_that_no_proof_reaches() {
    let high = |code: &u32| *code >= 3;
    let vote = |row: &[u32]| row[..9].chunks(3).filter(|codes| codes.iter().all(high)).count() >= 2;
    for class in [Class::Tree, Class::Set] {
        let problem = labelled_by(Limits { ensemble: 3, ..Limits::new(class, 9) }, 600, 12, vote);
        let budget = Budget::unlimited().within(GIVE_UP);
        let front = stopped_when(&problem, Engine::Auto, &budget, |front| front.best(9).loss == 0);
        assert_eq!((front.best(9).loss, front.best(9).model.members().len()), (0, 3), "{class:?}");
        assert_fit_to_report(&problem, &front);
    }
}

#[test]
fn constants_that_offset_each_other_are_dropped() {
    let problem =
        labelled_by(Limits { ensemble: 5, ..Limits::new(Class::List, 1) }, 50, 2, |row| row[0] == 1);
    let single = complete(&problem, &options(Engine::Auto)).best(1).clone();
    let mut members = [0, 1, 1, 0].map(|label| Model::constant(Class::List, Label(label))).to_vec();
    members.push(single.model.clone());
    assert_eq!(problem.drop_useless_tests(problem.score(Model::vote(members, &[]))), single);
}

#[test]
fn a_search_for_ensembles_is_not_split() {
    let (problem, part) = (ensemble_problem(2, Class::Tree), Part::WHOLE);
    let found =
        explore_part(&problem, &Options::default(), &Budget::unlimited(), part, &Front::new(&problem));
    assert!(found.unwrap_err().0.contains("cannot be split"));
}
