//! Random problems shaped like tables with automatic predicates, which take the fast paths.

use paretree_model::{Cells, Class, Feature, FeatureKind, Label, Limits, Problem};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn problem(seed: u64) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    // Features, their levels, cells and depth: each shape leans on another part of the search.
    let shapes = [
        (8, 2, 60, 5),
        (36, 2, 70, 2),
        (3, 5, 60, 4),
        (3, 12, 80, 3),
        (2, 150, 150, 2),
        (2, 45, 36, 3),
        (3, 3, 400, 3),
        (3, 20, 3000, 2),
    ];
    let (features, levels, cells, depth) = shapes[seed as usize % shapes.len()];
    let costs: &[u64] = [&[1][..], &[1], &[1], &[3], &[1, 2], &[1, 7, 400, 1001]].choose(rng).unwrap();
    let feature = |_| {
        let kind = if rng.random_bool(0.8) { FeatureKind::Ordered } else { FeatureKind::Categorical };
        let skew = rng.random_bool(0.3);
        let code = |_| {
            let code = rng.random_range(0..levels);
            if skew { code.min(rng.random_range(0..levels)) } else { code }
        };
        Feature { kind, levels, codes: (0..cells).map(code).collect(), cost: *costs.choose(rng).unwrap() }
    };
    let features: Vec<_> = (0..features).map(feature).collect();
    let full = (1 << depth) - 1;
    let limits = Limits {
        max_depth: Some(depth),
        min_leaf: if rng.random_bool(0.2) { rng.random_range(2..10) } else { 1 },
        ..Limits::new(Class::Tree, if rng.random_bool(0.5) { full } else { rng.random_range(depth..=full) })
    };
    let cells = statistics(rng, &features, cells);
    Problem::new(features, cells, limits)
}

fn statistics(rng: &mut ChaCha8Rng, features: &[Feature], count: usize) -> Cells {
    let labels = *[2, 2, 3, 5].choose(rng).unwrap();
    let heaviest: u64 = *[1, 1, 3, 2_000, 1 << 33].choose(rng).unwrap();
    let noise = *[0.0, 0.1, 0.3, 1.0].choose(rng).unwrap();
    let mut cells = Cells::new(labels as usize);
    for cell in 0..count {
        let pattern: u32 =
            features.iter().take(3).map(|feature| 3 * feature.codes[cell] / feature.levels).sum();
        let label = if rng.random_bool(noise) { rng.random_range(0..labels) } else { pattern / 2 % labels };
        let mut votes = vec![(Label(label), rng.random_range(1..=heaviest))];
        if rng.random_bool(noise / 4.0) {
            votes.push((Label((label + 1) % labels), rng.random_range(1..=heaviest)));
        }
        cells.push(rng.random_range(1..3), votes.iter().map(|vote| vote.1).sum(), &votes);
    }
    cells
}
