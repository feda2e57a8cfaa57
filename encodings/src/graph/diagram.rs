//! What the paths of a diagram may test.

use paretree_model::{Paths, Problem};

use super::GraphShape;
use crate::formula::{Formula, Halt};

/// No predicate comes before itself. `before` closes the edges under transitivity; in an ordered
/// diagram, a chain may also jump between two nodes that have the same predicate.
pub(super) fn restrict(shape: &GraphShape, problem: &Problem, formula: &mut Formula) -> Result<(), Halt> {
    let paths = problem.limits.paths;
    if paths == Paths::Free {
        return Ok(());
    }
    let before: Vec<_> = shape.slots.iter().map(|_| formula.fresh_many(shape.len())).collect();
    for (early, late) in shape.pairs() {
        formula.check()?;
        let (edge, same) = (shape.edge(early, late), formula.fresh());
        for (&first, &second) in shape.slots[early].picks.iter().zip(&shape.slots[late].picks) {
            formula.imply([first, second], [same]);
        }
        formula.imply([edge], [before[early][late]]);
        formula.imply([same], [!before[early][late]]);
        for from in &before {
            formula.imply([from[early], edge], [from[late]]);
            if paths == Paths::Ordered {
                formula.imply([from[early], same], [from[late]]);
                formula.imply([from[late], same], [from[early]]);
            }
        }
    }
    for (node, from) in before.iter().enumerate() {
        formula.add([!from[node]]);
    }
    Ok(())
}
