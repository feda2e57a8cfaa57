//! Leaves out the predicates that no best model needs.

use paretree_model::{Budget, Class, FeatureKind, Paths, PredicateId, Problem, Stopped};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

/// The predicates that separate some cells, ascending. Of two-way predicates that split the cells alike,
/// only the first of the cheapest is kept, unless a path may test a twin where it may not repeat a test.
pub(crate) fn distinct_predicates(problem: &Problem, budget: &Budget) -> Result<Vec<PredicateId>, Stopped> {
    let keep_twins = problem.limits.class == Class::Diagram && problem.limits.paths != Paths::Free;
    let splits = splits(problem, budget)?;
    let mut ids: Vec<_> = (0..splits.len()).map(PredicateId::new).collect();
    ids.sort_by_key(|&id| problem.predicate(id).cost);
    let (mut first, mut distinct) = (FxHashMap::default(), Vec::new());
    for (id, print) in ids.into_iter().filter_map(|id| Some((id, splits[id.index()]?))) {
        let twin = if keep_twins || problem.predicate(id).arity > 2 {
            id
        } else {
            *first.entry(print).or_insert(id)
        };
        if twin != id {
            budget.check()?;
            let agree = |cell| problem.branch(id, cell) == problem.branch(twin, cell);
            if (1..problem.cells.len()).all(|cell| agree(cell) == agree(0)) {
                continue;
            }
        }
        distinct.push(id);
    }
    distinct.sort_unstable();
    Ok(distinct)
}

/// For each predicate that separates some cells, a fingerprint that twins share.
fn splits(problem: &Problem, budget: &Budget) -> Result<Vec<Option<u64>>, Stopped> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let keys: Vec<_> = (0..problem.cells.len()).map(|_| u64::from(random.next_u32()) + 1).collect();
    let all: u64 = keys.iter().sum();
    let mut splits = Vec::new();
    for feature in problem.features() {
        budget.check()?;
        let mut sums = vec![0; feature.levels as usize];
        feature.codes.iter().zip(&keys).for_each(|(&code, key)| sums[code as usize] += key);
        let mut below = 0;
        for level in feature.tested_levels().map(|level| level as usize) {
            let side = match feature.kind {
                FeatureKind::Multiway => sums.iter().copied().max().unwrap_or(0),
                FeatureKind::Categorical => sums[level],
                FeatureKind::Ordered => {
                    below += sums[level - 1];
                    below
                }
            };
            splits.push(Some(side.min(all - side)).filter(|&print| print > 0));
        }
    }
    Ok(splits)
}
