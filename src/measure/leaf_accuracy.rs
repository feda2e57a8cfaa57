//! The agreement of the worst leaf, where a leaf is one branch that ends in a label.

use paretree_model::Model;

use crate::report::Branches;

/// The rows in each leaf of a tree, in the order in which [`Model::map`] meets its labels.
pub(super) fn rows_of_leaves(model: &Model<String>, branches: &Branches) -> Vec<Vec<usize>> {
    let mut leaves = Vec::new();
    // Branches with the same label would count as one leaf.
    let apart = model.map(
        |id| id,
        |_| {
            leaves.push(Vec::new());
            leaves.len().to_string()
        },
    );
    for (row, leaf) in branches.apply(&apart).deciding_leaves().into_iter().enumerate() {
        leaves[leaf as usize].push(row);
    }
    leaves
}

/// The highest share of errors in a leaf that has rows.
pub(super) fn loss(leaves: &[Vec<usize>], labels: &[u32], answers: &[u32]) -> f64 {
    let wrong = |rows: &Vec<usize>| rows.iter().filter(|&&row| labels[row] != answers[row]).count();
    leaves.iter().map(|rows| wrong(rows) as f64 / rows.len().max(1) as f64).fold(0.0, f64::max)
}
