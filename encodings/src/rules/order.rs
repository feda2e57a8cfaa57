//! Symmetry breaking for lists and sets. Any model can be brought into this order, or shortened.

use paretree_model::{Class, FeatureKind, Problem};
use rustsat::types::Lit;

use super::RuleShape;
use crate::formula::{Formula, Halt};

/// A rule's literals are sorted by feature, and rules that may swap are sorted by their first feature.
/// All rules of a set may swap; in a list, neighbours with the same label may.
pub(super) fn sort(shape: &RuleShape, problem: &Problem, formula: &mut Formula) -> Result<(), Halt> {
    // For each slot and feature: the slot tests this feature or an earlier one.
    let up_to: Vec<_> = shape.slots.iter().map(|slot| formula.prefixes(slot.tests.iter().copied())).collect();
    // For each feature: the current rule starts with a later one.
    let mut starts_after: Vec<Lit> = up_to.iter().take(1).flatten().map(|&lit| !lit).collect();
    for at in 1..shape.slots.len() {
        formula.check()?;
        let new_rule = shape.ends[at - 1];
        let may_not_swap = (problem.limits.class == Class::List).then(|| !shape.agree[at][at - 1]);
        for (feature, after) in starts_after.iter_mut().enumerate() {
            let (here, still_after) = (up_to[at][feature], formula.fresh());
            formula.imply([!new_rule, here], [up_to[at - 1][feature]]);
            formula.imply([new_rule, *after, here], may_not_swap);
            formula.imply([new_rule, !here], [still_after]);
            formula.imply([!new_rule, *after], [still_after]);
            *after = still_after;
        }
        limit_repeats(shape, problem, at, formula);
    }
    Ok(())
}

/// A rule tests a feature twice in a row only to say what one literal cannot: an interval, lower end
/// first, or that two of four or more levels are excluded. Other pairs equal one literal or never hold.
fn limit_repeats(shape: &RuleShape, problem: &Problem, at: usize, formula: &mut Formula) {
    let (first, second) = (&shape.conditions[at - 1], &shape.conditions[at]);
    for (index, feature) in problem.features().iter().enumerate() {
        let repeat = [!shape.ends[at - 1], shape.slots[at - 1].tests[index], shape.slots[at].tests[index]];
        let needs = match feature.kind {
            FeatureKind::Ordered if feature.levels > 2 => [first.branch[1], second.branch[0]],
            FeatureKind::Categorical if feature.levels > 3 => [first.branch[0], second.branch[0]],
            FeatureKind::Multiway if feature.levels > 3 => [first.negated, second.negated],
            _ => {
                formula.imply(repeat, []);
                continue;
            }
        };
        for need in needs {
            formula.imply(repeat, [need]);
        }
    }
}
