//! The recursion with no bounds and no closed forms. It reaches further than the brute force.

use std::collections::HashMap;

use paretree_model::{Cost, Loss, PredicateId, Problem};

/// Cost, size and loss.
type Triple = (Cost, u32, Loss);

pub fn front(problem: &Problem) -> Vec<(Cost, Loss)> {
    let cells: Vec<_> = (0..problem.cells.len()).collect();
    let mut triples = solve(problem, cells, problem.limits.depth(), &mut HashMap::new());
    triples.push((0, 0, problem.best_constant().loss));
    let pairs = undominated(triples.into_iter().map(|(cost, _, loss)| (cost, 0, loss)).collect());
    pairs.into_iter().map(|(cost, _, loss)| (cost, loss)).collect()
}

fn solve(
    problem: &Problem,
    cells: Vec<usize>,
    depth: u32,
    known: &mut HashMap<(Vec<usize>, u32), Vec<Triple>>,
) -> Vec<Triple> {
    let key = (cells, depth);
    if let Some(triples) = known.get(&key) {
        return triples.clone();
    }
    let cells = &key.0;
    let samples: u64 = cells.iter().map(|&cell| problem.cells.samples(cell)).sum();
    let mut triples = Vec::new();
    if cells.is_empty() || samples >= problem.limits.min_leaf {
        triples.push((0, 0, problem.cells.majority(cells.iter().copied()).1));
    }
    for (id, predicate) in problem.predicates().iter().enumerate().filter(|_| depth > 0) {
        let mut sides = vec![Vec::new(); predicate.arity as usize];
        cells.iter().for_each(|&cell| sides[problem.branch(PredicateId::new(id), cell) as usize].push(cell));
        if sides.iter().any(|side| side.len() == cells.len()) {
            continue;
        }
        let mut sums = vec![(predicate.cost, 1, 0)];
        for side in sides {
            let below = solve(problem, side, depth - 1, known);
            let all = sums.iter().flat_map(|a| below.iter().map(move |b| (a.0 + b.0, a.1 + b.1, a.2 + b.2)));
            sums = undominated(
                all.filter(|sum| sum.0 <= problem.max_cost() && sum.1 <= problem.limits.max_size).collect(),
            );
        }
        triples.extend(sums);
    }
    let triples = undominated(triples);
    known.insert(key, triples.clone());
    triples
}

fn undominated(mut triples: Vec<Triple>) -> Vec<Triple> {
    triples.sort_unstable();
    let mut kept: Vec<Triple> = Vec::new();
    for triple in triples {
        if !kept.iter().any(|old| old.1 <= triple.1 && old.2 <= triple.2) {
            kept.push(triple);
        }
    }
    kept
}
