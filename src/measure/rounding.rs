//! Weights that no 57-bit integers hold in exact proportion.
//!
//! Each sample's loss is rounded down to a tick of 2⁻⁵⁶ of the whole. Samples of equal weight still
//! weigh the same, but two models that tie may now differ by a tick for each sample on which they
//! differ. A point that gains no more than that is taken off the front, so rounding never adds one.

use paretree_model::{Budget, Front, Loss, Point, Problem};

/// The ticks in the whole loss.
pub(super) const WHOLE: f64 = (1u64 << 56) as f64;
/// Products of floats are off by less than a loss that is shifted right by so many bits.
const FLOAT_BITS: u32 = 49;
/// A sample of this many ticks counts for more than rounding can explain.
pub(super) const LIGHTEST: f64 = 2.0 * WHOLE / (1u64 << FLOAT_BITS) as f64;

/// The most by which ticks, the sums of the labels' weights and [`without_ties`] together move a correctness.
pub(super) fn tolerance(rows: usize) -> f64 {
    (rows + 16) as f64 * f64::EPSILON
}

/// The front without the points that beat a cheaper one only by rounding.
pub(super) fn without_ties(front: &Front, problem: &Problem, budget: &Budget) -> Front {
    let mut kept = Front::from_constant(front.points()[0].clone(), front.max_cost(), 0);
    for point in &front.points()[1..] {
        if !is_tie(kept.best(point.cost), point, problem) {
            kept.offer(point.clone());
        }
    }
    front.lower_bounds().iter().for_each(|&(cost, loss)| kept.prove(cost, loss));
    // A search that was cut short may be taken up again, and its bounds must then hold to the tick.
    if !budget.is_spent() {
        for cost in front.step_ends(front.max_cost()).filter(|&cost| front.gap(cost) == 0) {
            kept.prove(cost, kept.best(cost).loss);
        }
    }
    kept
}

fn is_tie(cheaper: &Point, dearer: &Point, problem: &Problem) -> bool {
    let cells = &problem.cells;
    let gain = (cheaper.loss - dearer.loss).saturating_sub(cheaper.loss >> FLOAT_BITS);
    let differ = |&cell: &usize| {
        let branch = |id| problem.branch(id, cell);
        cheaper.model.decide(branch) != dearer.model.decide(branch)
    };
    let is_within =
        |among: &mut dyn Iterator<Item = usize>| gain <= among.map(|cell| cells.samples(cell)).sum::<Loss>();
    // The first test is the quick one, and nearly always decides.
    is_within(&mut (0..cells.len())) && is_within(&mut (0..cells.len()).filter(differ))
}

#[cfg(test)]
mod tests {
    use paretree_engines::{Options, explore};
    use paretree_model::{Cells, Class, Feature, FeatureKind, Label, Limits};

    use super::*;

    /// The costs on the front where a second cell of three samples favours the other label by `gain`.
    fn costs(gain: Loss) -> Vec<u64> {
        let mut cells = Cells::new(2);
        cells.push(1, 1000, &[(Label(0), 1000)]);
        cells.push(3, 200 + gain, &[(Label(0), 100), (Label(1), 100 + gain)]);
        let feature = Feature { kind: FeatureKind::Ordered, cost: 1, levels: 2, codes: vec![0, 1] };
        let (problem, budget) =
            (Problem::new(vec![feature], cells, Limits::new(Class::Tree, 1)), Budget::unlimited());
        let front = explore(&problem, &Options::default(), &budget, &|_| ()).unwrap();
        let front = without_ties(&front, &problem, &budget);
        assert!(front.is_complete() && front.points().iter().all(|point| front.is_optimal(point)));
        front.points().iter().map(|point| point.cost).collect()
    }

    #[test]
    fn a_gain_that_rounding_explains_is_no_point() {
        assert_eq!((costs(3), costs(4)), (vec![0], vec![0, 1]));
    }
}
