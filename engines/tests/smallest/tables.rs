//! Seeded tables whose cells are all different.

use itertools::Itertools;
use paretree_model::{Cells, Class, Feature, FeatureKind, Label, Limits, Problem};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Upper limits on a random table.
#[derive(Clone, Copy)]
pub struct Shape {
    pub cells: usize,
    pub features: usize,
    pub levels: u32,
    pub labels: u32,
}

pub const TINY: Shape = Shape { cells: 7, features: 3, levels: 3, labels: 3 };
pub const SMALL: Shape = Shape { cells: 11, features: 4, levels: 4, labels: 3 };

/// Distinct cells over every kind of feature, some of them with conflicts and ties.
pub fn table(seed: u64, shape: Shape, limits: Limits) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let kinds = [FeatureKind::Multiway, FeatureKind::Ordered, FeatureKind::Categorical];
    let feature = |_| {
        let kind = kinds[rng.random_range(0..3)];
        let levels = if kind == FeatureKind::Multiway { 2 } else { rng.random_range(2..=shape.levels) };
        Feature { kind, levels, cost: 1, codes: Vec::new() }
    };
    let mut features = (0..shape.features).map(feature).collect_vec();
    let skew = if rng.random_bool(0.3) { 0.6 } else { 0.0 };
    let mut level =
        |feature: &Feature| if rng.random_bool(skew) { 0 } else { rng.random_range(0..feature.levels) };
    let rows = (0..shape.cells).map(|_| features.iter().map(&mut level).collect_vec()).unique().collect_vec();
    let (labels, conflicts) = (rng.random_range(2..=shape.labels), [0.0, 0.25][rng.random_range(0..2)]);
    let mut cells = Cells::new(labels as usize);
    for row in rows {
        features.iter_mut().zip(row).for_each(|(feature, level)| feature.codes.push(level));
        let own = rng.random_range(0..labels);
        let voted = (0..labels).filter(|&label| label == own || rng.random_bool(conflicts)).collect_vec();
        cells.push_counts(
            &voted.into_iter().map(|label| (Label(label), rng.random_range(1..3))).collect_vec(),
        );
    }
    Problem::new(features, cells, limits)
}

pub fn limits(class: Class, ensemble: u32) -> Limits {
    Limits { ensemble, ..Limits::new(class, 1000) }
}

/// A planted tree over 7 bits, and columns that each set a few cells apart. Some of those have another label.
pub fn with_rare_columns(seed: u64, count: usize) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut rows = (0..128).collect_vec();
    rows.shuffle(rng);
    rows.truncate(count);
    let bits: [u32; 7] = std::array::from_fn(|_| rng.random_range(0..7));
    let walk = |row: u32| (0..3).fold(0, |node, _| 2 * node + 1 + (row >> bits[node] & 1) as usize);
    let mut labels = rows.iter().map(|&row| walk(row) as u32 % 2).collect_vec();
    let mut columns = (0..7).map(|bit| rows.iter().map(|row| row >> bit & 1).collect_vec()).collect_vec();
    for _ in 0..5 {
        let (mut column, label) = (vec![0; count], rng.random_bool(0.4).then(|| rng.random_range(0..2)));
        for _ in 0..rng.random_range(1..4) {
            let cell = rng.random_range(0..count);
            (column[cell], labels[cell]) = (1, label.unwrap_or(labels[cell]));
        }
        columns.push(column);
    }
    let feature = |codes| Feature { kind: FeatureKind::Ordered, levels: 2, cost: 1, codes };
    let mut cells = Cells::new(2);
    labels.into_iter().for_each(|label| cells.push_counts(&[(Label(label), 1)]));
    Problem::new(columns.into_iter().map(feature).collect(), cells, limits(Class::Tree, 1))
}
