//! Which labels a model may answer with.
//!
//! A small model has few leaves. Where the labels are many and easy to tell apart, that is what limits
//! it, and the floor of its support says little. The sieve then runs once for each set of labels that
//! the leaves could hold.

use std::cmp::Reverse;

use paretree_model::{Class, Label, Loss, Problem};

use super::margins;
use super::rounds::Round;

/// More sets than this are not worth a run each.
const MAX_SETS: usize = 256;

/// Sets of labels, each with its common labels first. One of them holds the answers of any model of the
/// round. With each comes a lower bound on the loss of its models.
pub(super) fn label_sets(problem: &Problem, round: &Round) -> Vec<(Vec<Label>, Loss)> {
    let cells = &problem.cells;
    let mut ranked: Vec<_> = (0..cells.labels()).map(|label| (Label::new(label), 0)).collect();
    for &(label, vote) in (0..cells.len()).flat_map(|cell| cells.votes(cell)) {
        ranked[label.index()].1 += vote;
    }
    ranked.sort_by_key(|&(_, votes)| Reverse(votes));
    let widest = problem.predicates().iter().map(|predicate| predicate.arity as usize).max().unwrap_or(2);
    let members = problem.limits.ensemble as usize;
    let leaves = members
        + match problem.limits.class {
            Class::List | Class::Set => round.max_size().min(members * round.max_rules()),
            Class::Tree | Class::Diagram => round.max_size().saturating_mul(widest - 1),
        };
    let mut sets = Sets { leaves, to_beat: round.to_beat, chosen: Vec::new(), found: Vec::new() };
    let weight = margins::weight(cells);
    // The leaves are the limit if the cheaper models came within half a label of what theirs allowed.
    let binding = leaves < ranked.len()
        && round.to_beat <= less(weight, &ranked[..leaves - 1]) + ranked[leaves - 2].1 / 2;
    if binding && sets.extend(&ranked, weight) {
        return sets.found;
    }
    vec![(ranked.into_iter().map(|(label, _)| label).collect(), 0)]
}

fn less(loss: Loss, labels: &[(Label, Loss)]) -> Loss {
    labels.iter().fold(loss, |loss, &(_, votes)| loss.saturating_sub(votes))
}

struct Sets {
    leaves: usize,
    to_beat: Loss,
    chosen: Vec<Label>,
    found: Vec<(Vec<Label>, Loss)>,
}

impl Sets {
    /// Completes the chosen labels in each way that could beat the cheaper models. False if too many do.
    fn extend(&mut self, ranked: &[(Label, Loss)], loss: Loss) -> bool {
        let missing = self.leaves - self.chosen.len();
        if missing == 0 {
            self.found.push((self.chosen.clone(), loss));
            return self.found.len() <= MAX_SETS;
        }
        let to_beat = self.to_beat;
        let mut starts = ranked.windows(missing).take_while(|best| less(loss, best) < to_beat).enumerate();
        starts.all(|(at, best)| {
            self.chosen.push(best[0].0);
            let few = self.extend(&ranked[at + 1..], less(loss, &best[..1]));
            self.chosen.pop();
            few
        })
    }
}
