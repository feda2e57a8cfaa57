//! Subtrees with their loss and balance, and how lists of them combine.

use std::sync::Arc;

use paretree_model::{Graph, Label, Model, Node, NodeId, PredicateId, Stopped, Target};
use smallvec::SmallVec;

use super::super::Search;
use super::super::measure::accuracy::Margin;
use super::super::stairs::Stairs;
use super::super::subtree::Price;

#[derive(Clone)]
pub(super) enum Sketch {
    Leaf(Label),
    /// A test with its first few branches; each step adds the next.
    Test(PredicateId),
    Step(Arc<[Sketch; 2]>),
}

#[derive(Clone)]
pub(super) struct Variant {
    pub(super) price: Price,
    pub(super) loss: i64,
    pub(super) balance: i64,
    pub(super) sketch: Sketch,
}

/// The variants of a test over all its branches but the last, and those of the last branch.
pub(super) type Halves = [Vec<Variant>; 2];

pub(super) fn fits(search: &Search<Margin<i64>>, price: Price, tests_above: u32) -> bool {
    price.cost <= search.grading.max_cost && price.size + tests_above <= search.grading.max_size
}

pub(super) fn join(head: &Variant, tail: &Variant) -> Variant {
    let sketch = Sketch::Step(Arc::new([head.sketch.clone(), tail.sketch.clone()]));
    Variant {
        price: head.price + tail.price,
        loss: head.loss + tail.loss,
        balance: head.balance + tail.balance,
        sketch,
    }
}

pub(super) fn product(
    search: &Search<Margin<i64>>,
    [heads, mut tails]: Halves,
    (ceiling, tests_above): (&Stairs, u32),
    capacity: usize,
) -> Result<Vec<Variant>, Stopped> {
    tails.sort_by_key(|tail| (tail.price.grade, tail.loss));
    let mut variants = Vec::new();
    for tails in tails.chunk_by(|a, b| a.price.grade == b.price.grade) {
        for head in &heads {
            let room = ceiling.at(head.price.grade + tails[0].price.grade) - head.loss;
            let fitting = tails.iter().take_while(|tail| tail.loss < room);
            variants.extend(
                fitting
                    .filter(|tail| fits(search, head.price + tail.price, tests_above))
                    .map(|tail| join(head, tail)),
            );
            if variants.len() > capacity && drop_dominated(&mut variants) > capacity / 2 {
                return Err(Stopped);
            }
            if tails.len() > 256 {
                search.budget.check()?;
            }
        }
    }
    Ok(variants)
}

/// Among variants with one balance, drops those that are no cheaper, smaller or better than another.
/// Returns how many are left.
pub(super) fn drop_dominated(variants: &mut Vec<Variant>) -> usize {
    variants.sort_by_key(|variant| (variant.balance, variant.price.cost, variant.price.size, variant.loss));
    let mut kept = SmallVec::<[(i64, Price, i64); 8]>::new();
    variants.retain(|&Variant { price, loss, balance, .. }| {
        kept.retain(|old| old.0 == balance);
        let is_new = !kept.iter().any(|&(_, old, old_loss)| {
            old.size <= price.size && old.grade <= price.grade && old_loss <= loss
        });
        kept.extend(is_new.then_some((balance, price, loss)));
        is_new
    });
    variants.len()
}

pub(super) fn model(sketch: &Sketch) -> Model {
    fn target(sketch: &Sketch, nodes: &mut Vec<Node>) -> Target {
        match sketch {
            Sketch::Leaf(label) => Target::Label(*label),
            Sketch::Test(predicate) => {
                nodes.push(Node { predicate: *predicate, branches: Vec::new() });
                Target::Node(NodeId::new(nodes.len() - 1))
            }
            Sketch::Step(parts) => {
                let id = nodes.len();
                let (test, branch) = (target(&parts[0], nodes), target(&parts[1], nodes));
                nodes[id].branches.push(branch);
                test
            }
        }
    }
    let mut nodes = Vec::new();
    let root = target(sketch, &mut nodes);
    Model::Tree(Graph { root, nodes })
}
