//! What every engine is tested against: seeded random problems and a brute force over the syntax.
#![allow(dead_code, unused_imports, reason = "each test binary uses its own part of this module")]

mod brute_force;
mod ensembles;
mod generate;
mod planted;

use paretree_model::{Cost, Front, Loss, Problem};

pub use brute_force::{each_model, true_front};
pub use generate::{Scale, ensemble_problem, problem, problem_at};
pub use planted::planted;

/// The seeds of one test. `PARETREE_SEEDS=50` runs fifty times as many.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("PARETREE_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

/// The cost and loss of each point.
pub fn pairs(front: &Front) -> Vec<(Cost, Loss)> {
    front.points().iter().map(|point| (point.cost, point.loss)).collect()
}

/// The front is complete, proven, and equal to the brute force's.
pub fn assert_exact(problem: &Problem, front: &Front) {
    let truth = true_front(problem);
    assert_sound_against(problem, front, &truth);
    assert_eq!(pairs(front), truth, "the front differs from the brute force on {problem:?}");
    assert!(front.is_complete(), "{front:?} is not complete on {problem:?}");
    assert!(front.points().iter().all(|point| front.is_optimal(point)), "{front:?} has an unproven point");
}

/// The front may be unfinished, but all that it says is true.
pub fn assert_sound(problem: &Problem, front: &Front) {
    assert_sound_against(problem, front, &true_front(problem));
}

/// [`assert_sound`], given the true front.
pub fn assert_sound_against(problem: &Problem, front: &Front, truth: &[(Cost, Loss)]) {
    for point in front.points() {
        assert!(problem.allows(&point.model), "{point:?} is not allowed in {problem:?}");
        assert_eq!(problem.score(point.model.clone()), *point, "wrongly scored in {problem:?}");
        assert!(
            !front.is_optimal(point) || truth.contains(&(point.cost, point.loss)),
            "{point:?} is called optimal, but the front is {truth:?} in {problem:?}"
        );
    }
    for &(cost, loss) in truth {
        let bound = front.lower_bound(cost);
        assert!(bound <= loss, "bound {bound} at cost {cost}, but the front is {truth:?} in {problem:?}");
    }
}
