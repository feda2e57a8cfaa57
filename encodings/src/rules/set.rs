//! A set: the rules that fire decide if they agree, and otherwise the default does.

use rustsat::types::Lit;

use super::RuleShape;
use crate::Demand;
use crate::formula::Formula;

/// No rule gives the default.
pub(super) fn restrict(shape: &RuleShape, formula: &mut Formula) {
    for labels in &shape.labels {
        for (&label, &default) in labels.iter().zip(&shape.default) {
            formula.add([!label, !default]);
        }
    }
}

/// If no rule fires, or two that fire disagree, the default is accepted. A rule that fires has an
/// accepted label, unless there is a clash: two rules that fire and disagree.
pub(super) fn meet(shape: &RuleShape, demand: &Demand, met: Lit, fires: &[Lit], formula: &mut Formula) {
    let default = || demand.among(&shape.default);
    formula.imply([met], fires.iter().copied().chain(default()));
    // With two labels all rules have the same one.
    let clash = (shape.default.len() > 2).then(|| formula.fresh());
    for (&fires, labels) in fires.iter().zip(&shape.labels) {
        formula.imply([met, fires], demand.among(labels).chain(clash));
    }
    let Some(clash) = clash else { return };
    let mut witnesses = Vec::new();
    for (&second, agree) in fires.iter().zip(&shape.agree) {
        for (&first, &agree) in fires.iter().zip(agree) {
            formula.imply([first, second, !agree], [clash]);
            let witness = formula.fresh();
            for part in [first, second, !agree] {
                formula.imply([witness], [part]);
            }
            witnesses.push(witness);
        }
    }
    formula.imply([clash], witnesses);
    formula.imply([met, clash], default());
}
