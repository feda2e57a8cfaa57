//! The searches for ensembles. MaxSAT needs none of its own, since the clauses cover them.
//!
//! - [`exact`] proves the front while the total size is small. It matches each support that passes the
//!   sieve against the [`repertoire`] of its tests, which is built from all their [`members`].
//! - [`local`] finds good ensembles of any size, by solving again for one [`seat`] at a time.

pub(crate) mod exact;
pub(crate) mod local;
mod members;
mod repertoire;
mod seat;
mod tidy;

use paretree_model::Problem;

/// The same problem for single models.
pub(crate) fn singles(problem: &Problem) -> Problem {
    let mut singles = problem.clone();
    singles.limits.ensemble = 1;
    singles
}
