//! Upper bounds on the number of models, in logarithms.
//!
//! Each class is counted by its syntax, which counts every function at least once. For trees, lists, sets
//! and ensembles, a series F(x) gives each model the weight x^size. For any x in (0, 1], every model of size at
//! most s weighs at least x^s, so there are at most F(x) / x^s of them. Any x is sound; we search for
//! the best.

use paretree_model::{Class, Cost, Count, Limits};
use statrs::function::factorial::ln_factorial;

/// Predicates that are alike for counting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tests {
    /// How many there are.
    pub count: f64,
    /// The branches of each.
    pub arity: u32,
    /// The cost of each.
    pub cost: Cost,
}

/// The logarithm of an upper bound on the number of functions that models within the limits express.
pub fn ln_models(tests: &[Tests], labels: usize, limits: &Limits) -> f64 {
    let labels = labels as f64;
    let mut limits = limits.clone();
    let mut tests = tests.to_vec();
    match limits.max_cost {
        Some(cost) if limits.count == Count::Rules && matches!(limits.class, Class::List | Class::Set) => {
            limits.max_rules = Some(Cost::from(limits.rules()).min(cost) as u32);
        }
        Some(cost) => {
            tests.retain(|tests| tests.cost <= cost);
            let cheapest = tests.iter().map(|tests| tests.cost).min().unwrap_or(1);
            limits.max_size = Cost::from(limits.max_size).min(cost / cheapest) as u32;
        }
        None => {}
    }
    if tests.is_empty() || limits.max_size == 0 {
        return labels.ln();
    }
    let within_size =
        |series: &dyn Fn(f64) -> f64| least(|ln_x| series(ln_x) - f64::from(limits.max_size) * ln_x);
    let single = |ln_x| match limits.class {
        Class::Tree => ln_trees(&tests, labels, limits.depth(), ln_x),
        // A diagram unfolds into a tree of the same depth.
        Class::Diagram => ln_diagrams(&tests, labels, limits.max_size, ln_x).min(ln_trees(
            &tests,
            labels,
            limits.depth(),
            0.0,
        )),
        Class::List | Class::Set => ln_rules(&tests, labels, &limits, ln_x),
    };
    match limits.class {
        _ if limits.ensemble > 1 => {
            let ln_orders = ln_tie_orders(&tests, labels, &limits);
            within_size(&|ln_x| ln_orders + ln_choices(single(ln_x), limits.ensemble, true))
        }
        Class::Diagram => single(0.0),
        _ => within_size(&single),
    }
}

/// An ensemble is a sequence of members, and an order of the labels in their leaves.
fn ln_tie_orders(tests: &[Tests], labels: f64, limits: &Limits) -> f64 {
    let widest = tests.iter().map(|tests| tests.arity).max().unwrap_or(2);
    let leaves = f64::from(limits.max_size) * f64::from(widest - 1) + f64::from(limits.ensemble);
    ln_factorial(labels.min(leaves) as u64)
}

/// A tree is a label, or a test with a shallower tree under each branch.
fn ln_trees(tests: &[Tests], labels: f64, depth: u32, ln_x: f64) -> f64 {
    (0..depth).fold(labels.ln(), |below, _| ln_add(labels.ln(), ln_x + ln_nodes(tests, below)))
}

/// In topological order, each branch of a node leads to a label or to one of the later nodes.
fn ln_diagrams(tests: &[Tests], labels: f64, size: u32, ln_x: f64) -> f64 {
    let (mut exactly, mut all) = (0.0, labels.ln());
    for later in 0..size {
        exactly += ln_x + ln_nodes(tests, (labels + f64::from(later)).ln());
        all = ln_add(all, exactly);
    }
    all
}

/// A node is a test with a target for each branch.
fn ln_nodes(tests: &[Tests], ln_targets: f64) -> f64 {
    ln_sum(tests.iter().map(|tests| tests.count.ln() + f64::from(tests.arity) * ln_targets))
}

/// A rule is a set of literals with a label. The rules of a set have no order and not the default label.
fn ln_rules(tests: &[Tests], labels: f64, limits: &Limits, ln_x: f64) -> f64 {
    let per_test = |arity: u32| if arity == 2 { 2.0 } else { 2.0 * f64::from(arity) };
    let literals: f64 = tests.iter().map(|tests| tests.count * per_test(tests.arity)).sum();
    let conditions = ln_choices(literals.ln() + ln_x, limits.rule_length(), false);
    let ordered = limits.class == Class::List;
    let rule = conditions + (if ordered { labels } else { labels - 1.0 }).ln();
    labels.ln() + ln_add(0.0, ln_choices(rule, limits.rules(), ordered))
}

/// The series of 1 to `most` distinct items, from the series of one.
fn ln_choices(ln_item: f64, most: u32, ordered: bool) -> f64 {
    ln_sum((1..=most).scan(0.0, |ln_term, items| {
        *ln_term += ln_item - if ordered { 0.0 } else { f64::from(items).ln() };
        Some(*ln_term)
    }))
}

/// A value close to the least of a convex function on numbers up to 0. It may overflow towards 0.
fn least(function: impl Fn(f64) -> f64) -> f64 {
    let (mut at, mut value) = (0.0, function(0.0));
    let mut step = 1.0;
    while value.is_infinite() || function(at - step) < value {
        (at, step) = (at - step, step * 2.0);
        value = function(at);
    }
    while step > 0.01 {
        step /= 2.0;
        for next in [at - step, f64::min(at + step, 0.0)] {
            let found = function(next);
            if found < value {
                (at, value) = (next, found);
            }
        }
    }
    value
}

fn ln_add(first: f64, second: f64) -> f64 {
    let (high, low) = (first.max(second), first.min(second));
    if high.is_infinite() { high } else { high + (low - high).exp().ln_1p() }
}

pub(super) fn ln_sum(terms: impl Iterator<Item = f64>) -> f64 {
    terms.reduce(ln_add).unwrap_or(f64::NEG_INFINITY)
}
