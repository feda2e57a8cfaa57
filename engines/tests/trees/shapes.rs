//! Every tree of a small problem, without its labels.

use std::collections::BTreeMap;

use paretree_model::{Cost, Model, PredicateId, Problem};

/// A tree without labels: the cells of each leaf.
#[derive(Clone, Default)]
pub struct Shape {
    pub cost: Cost,
    pub size: u32,
    pub test_cost: Cost,
    pub leaves: Vec<Vec<usize>>,
}

pub fn samples(problem: &Problem, cells: &[usize]) -> u64 {
    cells.iter().map(|&cell| problem.cells.samples(cell)).sum()
}

fn shapes_of(problem: &Problem, cells: &[usize], depth: u32, size: u32) -> Vec<Shape> {
    let mut shapes = vec![Shape { leaves: vec![cells.to_vec()], ..Shape::default() }];
    for (id, predicate) in
        problem.predicates().iter().enumerate().filter(|_| depth > 0 && size > 0 && !cells.is_empty())
    {
        let test_cost = predicate.cost * samples(problem, cells);
        let mut partial = vec![Shape { cost: predicate.cost, size: 1, test_cost, leaves: Vec::new() }];
        for branch in 0..predicate.arity {
            let side: Vec<_> = cells
                .iter()
                .copied()
                .filter(|&cell| problem.branch(PredicateId::new(id), cell) == branch)
                .collect();
            let below = shapes_of(problem, &side, depth - 1, size - 1);
            let pairs = itertools::iproduct!(&partial, &below).filter(|(a, b)| a.size + b.size <= size);
            let join = |(a, b): (&Shape, &Shape)| Shape {
                cost: a.cost + b.cost,
                size: a.size + b.size,
                test_cost: a.test_cost + b.test_cost,
                leaves: a.leaves.iter().chain(&b.leaves).filter(|leaf| !leaf.is_empty()).cloned().collect(),
            };
            partial = pairs.map(join).collect();
        }
        shapes.extend(partial);
    }
    shapes
}

pub fn shapes(problem: &Problem) -> Vec<Shape> {
    let (cells, limits) = ((0..problem.cells.len()).collect::<Vec<_>>(), &problem.limits);
    let is_full = |shape: &Shape| shape.leaves.iter().all(|leaf| samples(problem, leaf) >= limits.min_leaf);
    let all = shapes_of(problem, &cells, limits.depth(), limits.max_size).into_iter();
    all.filter(|shape| shape.size == 0 || is_full(shape) && shape.cost <= problem.max_cost()).collect()
}

/// The cells of each leaf of a tree that some reach.
pub fn leaves(problem: &Problem, model: &Model) -> Vec<Vec<usize>> {
    let Model::Tree(tree) = model else { panic!("{model:?} is no tree") };
    let mut leaves = BTreeMap::<_, Vec<_>>::new();
    for cell in 0..problem.cells.len() {
        let mut place = None;
        tree.walk(|id| problem.branch(id, cell), |node, branch| place = Some((node, branch)));
        leaves.entry(place).or_default().push(cell);
    }
    leaves.into_values().collect()
}
