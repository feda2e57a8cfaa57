//! A list: the first rule that fires decides.

use rustsat::types::Lit;

use super::RuleShape;
use crate::Demand;
use crate::formula::Formula;

/// The last rule does not give the default, since it could then be dropped.
pub(super) fn restrict(shape: &RuleShape, formula: &mut Formula) {
    for (at, labels) in shape.labels.iter().enumerate() {
        for (&label, &default) in labels.iter().zip(&shape.default) {
            formula.imply([label, default], shape.slots.get(at + 1).map(|next| next.used));
        }
    }
}

/// `open(s)` says that the demand is still to be met at slot s: `open(s) ∧ fires(s) → accepted(s)`,
/// `open(s) ∧ ¬fires(s) → open(s + 1)`, and past the last slot the default must be accepted.
pub(super) fn meet(shape: &RuleShape, demand: &Demand, met: Lit, fires: &[Lit], formula: &mut Formula) {
    let mut open = met;
    for (&fires, labels) in fires.iter().zip(&shape.labels) {
        let still_open = formula.fresh();
        formula.imply([open, fires], demand.among(labels));
        formula.imply([open, !fires], [still_open]);
        open = still_open;
    }
    formula.imply([open], demand.among(&shape.default));
}
