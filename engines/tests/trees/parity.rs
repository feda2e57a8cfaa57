//! Demographic parity, against a list of every tree with every choice of labels.

use paretree_engines::Engine;
use paretree_engines::measures::{Groups, Measure, Setting};
use paretree_model::{Class, Label};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measures::{assert_same, explore, problem, undominated, with_setting};
use crate::shapes::shapes;
use crate::{seeds, stopping};

#[test]
fn parity_is_exact_as_a_limit_and_as_a_front() {
    for seed in seeds(90) {
        let (problem, rng) = (problem(seed, Class::Tree, 2), &mut ChaCha8Rng::seed_from_u64(seed));
        let mut members: Vec<[u64; 2]> = (0..problem.cells.len())
            .map(|cell| {
                (problem.cells.samples(cell), rng.random_range(0..=problem.cells.loss(cell, Label(0))))
            })
            .map(|(all, first)| [first, all - first])
            .collect();
        members[0] = members[0].map(|count| count + 1);
        let sizes = [0, 1].map(|group| members.iter().map(|cell| cell[group] as i64).sum::<i64>());
        let mut trees = Vec::new();
        for shape in shapes(&problem) {
            for bits in 0..1u32 << shape.leaves.len() {
                let cells = (0..)
                    .zip(&shape.leaves)
                    .flat_map(|(index, leaf)| leaf.iter().map(move |&cell| (cell, bits >> index & 1)));
                let loss: u64 =
                    cells.clone().map(|(cell, label)| problem.cells.loss(cell, Label(label))).sum();
                let ones = [0, 1].map(|group| {
                    cells
                        .clone()
                        .map(|(cell, label)| members[cell][group] as i64 * i64::from(label))
                        .sum::<i64>()
                });
                let disparity =
                    (ones[0] * sizes[1] - ones[1] * sizes[0]).abs() as f64 / (sizes[0] * sizes[1]) as f64;
                trees.push((shape.cost, loss, disparity));
            }
        }
        let (groups, limit) = (Groups::new(&members), [0.0, 0.02, 0.1, 0.25][seed as usize % 4]);
        let measure = Measure::Parity(&groups, limit);
        let front = explore(measure, &problem, seed);
        let fair = trees.iter().filter(|tree| tree.2 <= limit).map(|tree| (tree.0, tree.1 as f64));
        assert_same(measure, &front, &undominated(fair), |model| problem.loss(model) as f64, seed);
        assert!(
            front.points().iter().all(
                |point| problem.allows(&point.model) && groups.disparity(&problem, &point.model) <= limit
            )
        );

        let trade_off =
            with_setting(&problem, seed, Engine::Auto, |setting| groups.trade_off(setting)).unwrap();
        let found: Vec<_> =
            trade_off.points.iter().map(|(point, disparity)| (point.loss, *disparity)).collect();
        assert_eq!(found, undominated(trees.iter().map(|tree| (tree.1, tree.2))), "seed {seed}");
        assert_eq!(trade_off.proven, found.len());

        let budget = &stopping(seed * 7);
        let early = with_setting(&problem, seed, Engine::Auto, |setting| {
            groups.trade_off(Setting { budget, ..setting })
        });
        let early = early.unwrap();
        for (point, disparity) in &early.points[..early.proven] {
            assert!(found.contains(&(point.loss, *disparity)), "seed {seed}");
        }
    }
}
