//! What makes a graph a tree, and the least number of samples in its leaves.

use paretree_model::Problem;
use rustsat::encodings::pb::{BinaryAdder, BoundLower, Encode};
use rustsat::types::Lit;

use super::GraphShape;
use crate::formula::{Formula, Halt};

pub(super) fn restrict(shape: &GraphShape, problem: &Problem, formula: &mut Formula) -> Result<(), Halt> {
    for child in 1..shape.len() {
        formula.check()?;
        let ways_in: Vec<_> = shape.arrows[..child].iter().flatten().map(|arrow| arrow.to(child)).collect();
        formula.at_most_one(&ways_in);
    }
    if problem.limits.min_leaf > 1 && shape.len() > 0 {
        fill_leaves(shape, problem, formula)?;
    }
    Ok(())
}

/// A branch that any cell takes gets at least `min_leaf` samples. For a branch to a node, that follows
/// from the leaves under it, so all branches are treated alike.
fn fill_leaves(shape: &GraphShape, problem: &Problem, formula: &mut Formula) -> Result<(), Halt> {
    let min_leaf = problem.limits.min_leaf;
    let mut takers: Vec<_> = shape.arrows.iter().map(|arrows| vec![Vec::new(); arrows.len()]).collect();
    for cell in 0..problem.cells.len() {
        formula.check()?;
        for (node, branch, exit) in trace(shape, problem, cell, formula) {
            takers[node][branch].push((exit, problem.cells.samples(cell).min(min_leaf) as usize));
        }
    }
    for takers in takers.into_iter().flatten() {
        formula.check()?;
        let reached = formula.any(&takers.iter().map(|&(exit, _)| exit).collect::<Vec<_>>());
        // An adder propagates poorly, but it is small, and the tree fixes every one of these terms.
        let (mut samples, least) = (BinaryAdder::from_iter(takers), min_leaf as usize);
        if samples.weight_sum() < least {
            formula.add([!reached]);
            continue;
        }
        let written = samples.encode_lb(least..=least, &mut formula.clauses, &mut formula.variables);
        written.map_err(|_| Halt::TooLarge)?;
        for enough in samples.enforce_lb(least).expect("this bound has just been encoded") {
            formula.imply([reached], [enough]);
        }
    }
    Ok(())
}

/// For each node and each branch that the cell may take, a literal that holds exactly if it does.
fn trace(
    shape: &GraphShape,
    problem: &Problem,
    cell: usize,
    formula: &mut Formula,
) -> Vec<(usize, usize, Lit)> {
    let mut passes = vec![shape.slots[0].used];
    passes.extend(formula.fresh_many(shape.len() - 1));
    let mut trace = Vec::new();
    for (node, slot) in shape.slots.iter().enumerate() {
        let exits = slot.exits(problem, cell, formula);
        formula.imply([passes[node]], exits.iter().map(|&(_, exit)| exit));
        let mut by_branch = vec![None; slot.has.len()];
        for (branch, exit) in exits {
            formula.imply([exit], [passes[node]]);
            by_branch[branch] = Some(exit);
            trace.push((node, branch, exit));
        }
        for (arrow, exit) in shape.arrows[node].iter().zip(by_branch) {
            for (&to, &passes_child) in arrow.to_nodes.iter().zip(&passes[node + 1..]) {
                formula.imply([to, passes_child], exit);
                if let Some(exit) = exit {
                    formula.imply([to, exit], [passes_child]);
                }
            }
        }
    }
    trace
}
