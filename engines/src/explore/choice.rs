//! Which engine suits a problem. Only the problem decides, so that every run chooses alike.

use paretree_model::Problem;

use super::Engine;

/// The engines to try, the likely faster first.
pub(super) fn ranked(_problem: &Problem) -> [Engine; 2] {
    [Engine::Search, Engine::MaxSat]
}
