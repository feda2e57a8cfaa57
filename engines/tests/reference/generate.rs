//! Seeded random problems that use every kind of feature, cell and limit.

use paretree_model::{Cells, Class, Count, Feature, FeatureKind, Label, Limits, Paths, Problem};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Upper limits on a random problem.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub size: u32,
    pub predicates: usize,
    pub levels: u32,
    pub cells: usize,
    pub labels: usize,
}

/// A problem that the brute force solves in a few milliseconds.
pub fn problem(seed: u64, class: Class) -> Problem {
    let scale = match seed % 4 {
        0 => Scale { size: 2, predicates: 12, levels: 6, cells: 20, labels: 4 },
        1 => Scale { size: 4, predicates: 3, levels: 3, cells: 16, labels: 3 },
        _ => Scale { size: 3, predicates: 6, levels: 4, cells: 16, labels: 3 },
    };
    problem_at(seed, class, scale)
}

/// A problem with ensembles of two to five members, which the brute force solves almost as quickly.
pub fn ensemble_problem(seed: u64, class: Class) -> Problem {
    let (scale, members) = match seed % 4 {
        0 => (Scale { size: 2, predicates: 4, levels: 3, cells: 14, labels: 4 }, 2 + seed / 4 % 2),
        1 => (Scale { size: 3, predicates: 3, levels: 2, cells: 14, labels: 3 }, 2 + seed / 4 % 3),
        2 => (Scale { size: 4, predicates: 4, levels: 2, cells: 24, labels: 2 }, 2 + seed / 4 % 4),
        _ => (Scale { size: 3, predicates: 6, levels: 4, cells: 24, labels: 2 }, 2 + seed / 4 % 4),
    };
    let mut problem = problem_at(seed, class, scale);
    problem.limits.ensemble = members as u32;
    if !seed.is_multiple_of(3) {
        plant_vote(&mut ChaCha8Rng::seed_from_u64(seed), &mut problem, scale);
    }
    problem
}

/// Random labels rarely favour a vote. These follow one of single tests, with some noise.
fn plant_vote(rng: &mut ChaCha8Rng, problem: &mut Problem, scale: Scale) {
    let count = 2 * scale.cells;
    let feature = |at: u32| {
        let levels = if at == 0 { scale.levels.min(3) } else { 2 };
        let codes = (0..count).map(|_| rng.random_range(0..levels)).collect();
        Feature { kind: FeatureKind::Multiway, levels, cost: rng.random_range(1..=2), codes }
    };
    let features: Vec<_> = (0..scale.size).map(feature).collect();
    let answers: Vec<_> = features.iter().map(|_| rng.random_range(0..scale.labels)).collect();
    let mut cells = Cells::new(scale.labels);
    for cell in 0..count {
        let mut votes = vec![0; scale.labels];
        for (feature, first) in features.iter().zip(&answers) {
            votes[(first + feature.codes[cell] as usize) % scale.labels] += 1;
        }
        let winner = (0..scale.labels).max_by_key(|&label| votes[label]).unwrap();
        let label = if rng.random_bool(0.1) { rng.random_range(0..scale.labels) } else { winner };
        cells.push_counts(&[(Label::new(label), rng.random_range(1..=3))]);
    }
    *problem =
        Problem::new(features, cells, Limits { max_size: scale.size, max_cost: None, ..problem.limits });
}

/// A problem within a scale. Larger ones serve to compare one engine with another.
pub fn problem_at(seed: u64, class: Class, scale: Scale) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let cells = mostly_high(rng, 1, scale.cells);
    let features = features(rng, scale, cells);
    let cells = statistics(rng, scale, &features, cells);
    Problem::new(features, cells, limits(rng, class, scale))
}

fn mostly_high(rng: &mut ChaCha8Rng, low: usize, high: usize) -> usize {
    if rng.random_bool(0.7) { high } else { rng.random_range(low..=high) }
}

fn features(rng: &mut ChaCha8Rng, scale: Scale, cells: usize) -> Vec<Feature> {
    let dearest = if rng.random_bool(0.5) { 1 } else { 4 };
    let mut room = mostly_high(rng, 1, scale.predicates);
    let mut features = Vec::new();
    while room > 0 {
        let kinds = [FeatureKind::Multiway, FeatureKind::Ordered, FeatureKind::Categorical];
        let kind = kinds[rng.random_range(0..kinds.len())];
        let levels = if rng.random_bool(0.3) { 2 } else { rng.random_range(2..=scale.levels) };
        let empty = rng.random_bool(0.2).then(|| rng.random_range(0..levels));
        let avoid_empty = |code| if Some(code) == empty { (code + 1) % levels } else { code };
        let codes = (0..cells).map(|_| avoid_empty(rng.random_range(0..levels))).collect();
        let feature = Feature { kind, levels, cost: rng.random_range(1..=dearest), codes };
        if let Some(left) = room.checked_sub(feature.tested_levels().len()) {
            room = left;
            features.push(feature);
        }
    }
    features
}

/// Cells may repeat each other's levels, which engines must tolerate.
fn statistics(rng: &mut ChaCha8Rng, scale: Scale, features: &[Feature], count: usize) -> Cells {
    let labels = if rng.random_bool(0.02) { 1 } else { rng.random_range(2..=scale.labels) };
    let conflicts = if rng.random_bool(0.4) { 0.0 } else { 0.3 };
    let follows_features = rng.random_bool(0.4);
    let heaviest = [1, 5, 5, 100_000][rng.random_range(0..4)];
    let plain_accuracy = rng.random_bool(0.6);
    let mut cells = Cells::new(labels);
    for cell in 0..count {
        let pattern = features.iter().take(3).map(|feature| feature.codes[cell] as usize).sum::<usize>();
        let main = if follows_features { pattern % labels } else { rng.random_range(0..labels) };
        let mut votes = Vec::new();
        for label in 0..labels {
            if label == main || rng.random_bool(conflicts) {
                votes.push((Label::new(label), rng.random_range(1..=heaviest)));
            }
        }
        if plain_accuracy {
            cells.push_counts(&votes);
        } else {
            // As with a matrix of error costs: the weight is above or below the sum of the votes.
            let top = votes.iter().map(|vote| vote.1).max().unwrap_or(0);
            let weight = top + rng.random_range(0..=2);
            let voted = if rng.random_bool(0.05) { 0 } else { votes.len() };
            cells.push(rng.random_range(1..=4), weight, &votes[..voted]);
        }
    }
    cells
}

/// Limits that do not apply to the class are set too, since engines must ignore them.
fn limits(rng: &mut ChaCha8Rng, class: Class, scale: Scale) -> Limits {
    let max_size = mostly_high(rng, 0, scale.size as usize) as u32;
    let mut sometimes = |high: u32| {
        let low = u32::from(rng.random_bool(0.95));
        rng.random_bool(0.3).then(|| rng.random_range(low..=high.max(1)))
    };
    Limits {
        max_depth: sometimes(max_size),
        max_cost: sometimes(2 * max_size).map(u64::from),
        min_leaf: sometimes(8).map_or(1, u64::from),
        max_rules: sometimes(max_size),
        max_rule_length: sometimes(max_size),
        paths: [Paths::Free, Paths::Free, Paths::ReadOnce, Paths::Ordered][rng.random_range(0..4)],
        count: if rng.random_bool(0.3) { Count::Rules } else { Count::Literals },
        ..Limits::new(class, max_size)
    }
}
