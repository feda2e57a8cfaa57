//! A generalised totalizer: `left ≥ a ∧ right ≥ b → sum ≥ min(a + b, cap)`.
//!
//! Unlike the one in `rustsat`, it adds numbers that are in unary already, and tells its size beforehand.

use rustsat::types::Lit;

use crate::formula::Formula;

/// Values that a number can take, ascending, each with a literal that holds if the number reaches it.
/// Each literal implies those before it.
pub(crate) type Unary = Vec<(u64, Lit)>;

pub(super) fn sum(parts: &[Unary], cap: u64, formula: &mut Formula) -> Unary {
    if parts.len() <= 1 {
        return parts.concat();
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let [left, right] = [left, right].map(|half| {
        let reached = sum(half, cap, formula).into_iter().map(|(value, lit)| (value, Some(!lit)));
        [(0, None)].into_iter().chain(reached).collect::<Vec<_>>()
    });
    let mut ways = Vec::new();
    for &(a, first) in &left {
        for &(b, second) in right.iter().filter(|&&(b, _)| a + b > 0) {
            ways.push(((a + b).min(cap), [first, second]));
            if a + b >= cap {
                break;
            }
        }
        if a >= cap {
            // Larger values imply this one.
            break;
        }
    }
    ways.sort_by_key(|&(value, _)| value);
    let mut total = Unary::new();
    for ways in ways.chunk_by(|a, b| a.0 == b.0) {
        let reached = formula.fresh();
        for (_, unless) in ways {
            formula.add(unless.iter().flatten().copied().chain([reached]));
        }
        if let Some(&(_, lower)) = total.last() {
            formula.imply([reached], [lower]);
        }
        total.push((ways[0].0, reached));
    }
    total
}

/// Upper bounds on what [`sum`] writes.
pub(super) struct Size {
    values: u64,
    total: u64,
    pub clauses: u64,
}

pub(super) fn size(parts: &[Unary], cap: u64) -> Size {
    if parts.len() <= 1 {
        let values = parts.iter().flatten().map(|&(value, _)| value);
        return Size { values: values.clone().count() as u64, total: values.max().unwrap_or(0), clauses: 0 };
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let (left, right) = (size(left, cap), size(right, cap));
    let ways = (left.values + 1).saturating_mul(right.values + 1);
    let total = (left.total + right.total).min(cap);
    let clauses = left.clauses.saturating_add(right.clauses).saturating_add(ways);
    Size { values: (ways - 1).min(total), total, clauses }
}
