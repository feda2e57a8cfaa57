//! Puts a run into the terms of `pac`, and what follows from them into its report.

use itertools::Itertools;
use paretree_model::PredicateId;

use super::{Round, Sizing};
use crate::Result;
use crate::pac::{
    Bound, Evidence, Goal, Guarantee, IntervalBasis, IntervalSource, Plan, Sighting, Tests, Universe,
    exact_interval,
};
use crate::predicate::{Test, Vocabulary};
use crate::report::Report;
use crate::spec::Config;
use crate::table::{Samples, Table};

/// The models over predicates that were settled before the samples were drawn.
pub(super) fn universe(config: &Config, vocabulary: &Vocabulary) -> Universe {
    let tests = vocabulary.families().into_iter().map(|family| Tests {
        count: family.predicates as f64,
        arity: family.arity,
        cost: family.cost,
    });
    Universe::new(tests.collect(), possible_cells(vocabulary), &config.classes)
}

/// The models over whatever predicates these inputs, or any others, might choose.
pub(super) fn universe_of_any_cut(
    config: &Config,
    vocabulary: &Vocabulary,
    inputs: &Table,
    grid: u64,
) -> Universe {
    let data = &config.spec.data;
    let offered = if data.predicate.is_empty() {
        inputs.columns.len() + data.derived.len()
    } else {
        data.predicate.len()
    };
    // The declared predicates are the many-way ones; automatic ones among those are counted twice.
    let families = vocabulary
        .families()
        .into_iter()
        .filter(|family| family.predicates == 1 && !data.predicate.is_empty());
    let tests = families.map(|family| Tests { count: 1.0, arity: family.arity, cost: family.cost });
    Universe::new(tests.collect(), f64::INFINITY, &config.classes).with_any_cut(offered, grid)
}

/// A grid so fine that it takes a fiftieth of ε, if the number of samples is not known in advance.
pub(super) fn grid_for_epsilon(config: &Config) -> u64 {
    let size = config.classes.iter().map(|limits| limits.max_size).max().unwrap_or(0);
    (100.0 * f64::from(size.max(1)) / config.sampling.epsilon()) as u64
}

/// The product of the features' levels. Declared cuts of one column nest, and so give fewer.
fn possible_cells(vocabulary: &Vocabulary) -> f64 {
    let families = vocabulary.families();
    if vocabulary.is_automatic() || families.iter().any(|family| family.predicates > 1) {
        return families.iter().map(|family| f64::from(family.levels)).product();
    }
    let predicates = (0..families.len()).map(|index| vocabulary.predicate(PredicateId::new(index)));
    let by_column = predicates.into_group_map_by(|predicate| predicate.column.clone());
    let kinds = by_column.into_values().map(|predicates| {
        let product: f64 = predicates.iter().map(|predicate| f64::from(predicate.arity())).product();
        let cuts = predicates.iter().map(|predicate| match &predicate.test {
            Test::Cuts(cuts) => Some(cuts.iter().map(|cut| cut.to_bits())),
            Test::Groups(_) => None,
        });
        // One range more than there are cuts, and the missing values.
        let ranges =
            cuts.collect::<Option<Vec<_>>>().map(|cuts| cuts.into_iter().flatten().unique().count() + 2);
        ranges.map_or(product, |ranges| product.min(ranges as f64))
    });
    kinds.sorted_by(f64::total_cmp).product()
}

/// The fixed bound that the options ask for.
pub(super) fn fixed_bound(config: &Config) -> Bound {
    if config.sampling.realizable == Some(true) { Bound::Realizable } else { Bound::Agnostic }
}

pub(super) fn sizing(config: &Config, universe: Universe, labels: usize) -> Sizing {
    let (epsilon, delta) = (Some(config.sampling.epsilon()), config.sampling.delta());
    let plan = Plan::new(
        universe,
        Goal { bound: fixed_bound(config), epsilon, delta, max_samples: u64::MAX },
        labels,
    );
    Sizing { samples: plan.samples_needed(labels), ln_class_size: plan.ln_size(labels), labels }
}

/// `in_drawn_order` says that the samples come in the order of their drawing, which a file's need not.
pub(super) fn evidence<'a>(config: &Config, round: &'a Round, in_drawn_order: bool) -> Evidence<'a> {
    let (codes, samples) = (&round.samples.labels.codes, round.samples.inputs.rows as u64);
    let mut labels = vec![Sighting::default(); round.samples.labels.names.len()];
    for (row, &code) in (1..).zip(codes) {
        let label = &mut labels[code as usize];
        label.count += 1;
        label.first = label.first.or(in_drawn_order.then_some(row));
    }
    Evidence {
        samples,
        labels,
        declared_labels: config.sampling.labels().filter(|_| in_drawn_order).map(|labels| labels.len()),
        fronts: round.solved.iter().map(|solved| &solved.front).collect(),
        max_loss: round.max_loss(config),
    }
}

pub(super) fn set_guarantee(report: &mut Report, guarantee: Result<Guarantee, String>) {
    report.claims.no_guarantee = guarantee.as_ref().err().cloned();
    report.claims.guarantee = guarantee.ok();
}

/// Intervals from the samples that chose the models.
pub(super) fn set_intervals(report: &mut Report, evidence: &Evidence, universe: &Universe, delta: f64) {
    for (shown, front) in report.fronts_mut().zip(&evidence.fronts) {
        for point in &mut shown.points {
            point.interval = Some(evidence.interval(universe, front.best(point.cost), delta));
        }
    }
    report.claims.intervals =
        Some(IntervalBasis { source: IntervalSource::Samples, samples: evidence.samples, delta });
}

/// Intervals from samples that had no part in choosing the models. The points share δ equally.
pub(super) fn set_fresh_intervals(
    report: &mut Report,
    fresh: &Samples,
    source: IntervalSource,
    delta: f64,
) -> Result<()> {
    let (errors, samples) = (report.errors_on(fresh)?, fresh.inputs.rows as u64);
    let each = delta / errors.len() as f64;
    for (point, errors) in report.fronts_mut().flat_map(|front| &mut front.points).zip(errors) {
        point.interval = Some(exact_interval(samples - errors, samples, each));
    }
    report.claims.intervals = Some(IntervalBasis { source, samples, delta });
    Ok(())
}
