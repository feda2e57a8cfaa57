//! The cost of the tests that the samples meet on their way through a tree.

use paretree_model::{Cost, Model};

use crate::predicate::Predicate;
use crate::report::{Branches, Place, Point};

/// The sum over the rows.
pub(super) fn total(point: &Point, predicates: &[Predicate], branches: &Branches) -> Cost {
    let Model::Tree(tree) = &point.model else { return 0 };
    let mut paid = vec![0; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        paid[index] += predicates[node.predicate.index()].cost;
        node.children().for_each(|child| paid[child.index()] = paid[index]);
    }
    let of_leaf = |leaf: u32| {
        if let Place::Node(node) = point.leaves[leaf as usize].at { paid[node.index()] } else { 0 }
    };
    branches.apply(&point.model).deciding_leaves().into_iter().map(of_leaf).fold(0, Cost::saturating_add)
}
