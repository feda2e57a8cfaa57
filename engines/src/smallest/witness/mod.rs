//! The witness search, for every class, alone or in ensembles.
//!
//! It starts from constants, takes a cell that is answered wrongly, and tries each way in which the final
//! model can answer it differently. Each part of a partial model has *witnesses*, the cells that it is known
//! to serve, and a new test must part the wrong cell from them. So the branching depends on the number of
//! features in which two cells differ, not on the number of features.
//!
//! Invariant: if a model within the room grows out of a state, one grows out of one of its extensions.

mod graph;
mod literals;
mod member;
mod rules;
mod vote;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use paretree_model::{Budget, Class, Label, Model, Problem, Stopped};
use rayon::prelude::*;

use self::graph::PartialGraph;
use self::literals::Literals;
use self::member::{Change, Member, Visit};
use self::rules::PartialRules;
use self::vote::Ranking;
use super::Room;
use super::accepted::Accepted;
use crate::anytime::bits::Bits;

/// The wrong cell with the fewest ways to mend it is chosen among so many.
const CELLS_COMPARED: usize = 24;
/// States are extended until there are so many, which the threads then share.
const JOBS: usize = 256;
/// A state whose extensions would make more than so many stays whole.
const MOST_JOBS: usize = 1 << 13;
/// States between two looks at the budget.
const POLL_STATES: usize = 32;

/// A model of the problem's class and number of members that fits the room and loses nothing.
pub(super) fn find(
    problem: &Problem,
    class: Class,
    room: Room,
    budget: &Budget,
) -> Result<Option<Model>, Stopped> {
    let (accepted, literals) = (Accepted::new(&problem.cells), Literals::new(problem, budget)?);
    let cells = (0..problem.cells.len()).collect_vec();
    let accepting = |label| Bits::of(&cells, |&cell| accepted.accepts(cell, Label::new(label)));
    let search =
        Search { accepting: (0..accepted.labels).map(accepting).collect(), accepted, literals, room, budget };
    // Constants beyond these cannot change which label wins.
    let useful = (room.size as usize + 1).saturating_mul(search.accepted.labels + 1);
    let members = useful.min(problem.limits.ensemble as usize);
    match class {
        Class::Tree => search.run::<PartialGraph<false>>(members),
        Class::Diagram => search.run::<PartialGraph<true>>(members),
        Class::List => search.run::<PartialRules<true>>(members),
        Class::Set => search.run::<PartialRules<false>>(members),
    }
}

struct Search<'a> {
    accepted: Accepted,
    /// The cells that accept each label.
    accepting: Vec<Bits>,
    literals: Literals,
    room: Room,
    budget: &'a Budget,
}

/// A member and its regions.
type Seat<M> = Arc<(M, Vec<(Label, Bits)>)>;

#[derive(Clone)]
struct State<M> {
    members: Vec<Seat<M>>,
    ranking: Arc<Ranking>,
}

impl Search<'_> {
    fn run<M: Member>(&self, most_members: usize) -> Result<Option<Model>, Stopped> {
        let labels = || (0..self.accepted.labels).map(Label::new);
        let ranking = Arc::new(Ranking::new(self.accepted.labels));
        let starts = (1..=most_members).flat_map(|count| labels().combinations_with_replacement(count));
        for starts in &starts.chunks(JOBS) {
            self.budget.check()?;
            let may_win =
                |votes: &Vec<Label>| leaders(votes).iter().any(|&label| self.accepted.accepts(0, label));
            let state = |votes: Vec<Label>| State {
                members: votes.into_iter().map(|label| self.seat(M::new(label, &self.literals))).collect(),
                ranking: ranking.clone(),
            };
            let states = starts.filter(|votes| !M::STARTS_FROM_FIRST_CELL || may_win(votes)).map(state);
            if let Some(found) = self.share_out(states.collect())? {
                let members = found.members.iter().map(|member| member.0.model(&self.literals)).collect();
                return Ok(Some(Model::vote(members, &found.ranking.order)));
            }
        }
        Ok(None)
    }

    /// The first solution in the order of the states, whichever thread finds it.
    fn share_out<M: Member>(&self, mut states: Vec<State<M>>) -> Result<Option<State<M>>, Stopped> {
        let mut is_full = false;
        while !is_full && (1..JOBS).contains(&states.len()) {
            let mut next = Vec::new();
            for state in states {
                self.budget.check()?;
                let start = next.len();
                let mut keep = |state| {
                    next.push(state);
                    Ok(next.len() > MOST_JOBS)
                };
                let Some(overflows) = (if is_full { Some(true) } else { self.step(&state, &mut keep)? })
                else {
                    return Ok(Some(state));
                };
                if overflows {
                    next.truncate(start);
                    next.push(state);
                    is_full = true;
                }
            }
            states = next;
        }
        let winner = AtomicUsize::new(usize::MAX);
        let job = |(at, state): (usize, State<M>)| {
            let mut visited = 0;
            let mut poll = || {
                visited += 1;
                let is_beaten = winner.load(Ordering::Relaxed) < at;
                if is_beaten || visited % POLL_STATES == 1 && self.budget.is_spent() {
                    Err(Stopped)
                } else {
                    Ok(())
                }
            };
            let found = self.descend(state, &mut poll).transpose()?;
            winner.fetch_min(at, Ordering::Relaxed);
            Some((at, found))
        };
        let ended = states.into_iter().enumerate().par_bridge().filter_map(job);
        ended.min_by_key(|ended| ended.0).map(|ended| ended.1).transpose()
    }

    fn descend<M: Member>(
        &self,
        state: State<M>,
        poll: &mut dyn FnMut() -> Result<(), Stopped>,
    ) -> Result<Option<State<M>>, Stopped> {
        poll()?;
        let mut found = None;
        let stepped = self.step(&state, &mut |next| {
            found = self.descend(next, poll)?;
            Ok(found.is_some())
        })?;
        Ok(if stepped.is_some() { found } else { Some(state) })
    }

    /// Visits the extensions of a state, and says whether the search is over. A solution gives `None`.
    fn step<M: Member>(&self, state: &State<M>, visit: Visit<State<M>>) -> Result<Option<bool>, Stopped> {
        let State { members, ranking } = state;
        let spare = self.room.size - members.iter().map(|member| member.0.size()).sum::<u32>();
        let (may_grow, wrong) = (spare > 0, self.wrong(state));
        let replaced = |at: usize, member: M| {
            let mut next = state.clone();
            next.members[at] = self.seat(member);
            next
        };
        let Some(cell) = self.hardest(state, &wrong, may_grow) else {
            let Some(at) = members.iter().position(|member| member.0.unfinished() > 0) else {
                return Ok(None);
            };
            return members[at]
                .0
                .clone()
                .finish(&self.literals, &mut |new| visit(replaced(at, new)))
                .map(Some);
        };
        let (votes, accepted) =
            (members.iter().map(|member| answer(&member.1, cell)).collect_vec(), self.accepted.of(cell));
        let tied = if members.len() > 1 { leaders(&votes) } else { Vec::new() };
        for &label in tied.iter().filter(|label| accepted.contains(label)) {
            if let Some(ranking) = ranking.favouring(label, &tied)
                && visit(State { members: members.clone(), ranking: Arc::new(ranking) })?
            {
                return Ok(Some(true));
            }
        }
        let may_tie = members.len() > 1 && (members.len() % 2 == 0 || self.accepted.labels > 2);
        let is_last = members.iter().fold(spare, |left, member| left + member.0.unfinished()) == 1
            && !may_tie
            && !members.iter().any(|member| member.0.has_open_threshold(&self.literals));
        for (at, member) in members.iter().enumerate() {
            // Constants with one label are alike. A vote for the one right label cannot help by changing.
            let is_twin = |other: usize| votes[other] == votes[at] && members[other].0.size() == 0;
            if accepted == [votes[at]] || member.0.size() == 0 && (0..at).any(is_twin) {
                continue;
            }
            let others: Vec<_>;
            let labels = if members.len() == 1 {
                accepted
            } else {
                others =
                    (0..self.accepted.labels).map(Label::new).filter(|&label| label != votes[at]).collect();
                &others
            };
            let (label_count, depth, last_for) =
                (self.accepted.labels, self.room.depth, is_last.then_some(&wrong));
            let change =
                Change { cell, labels, label_count, spare, depth, last_for, literals: &self.literals };
            if member.0.clone().extend(&change, &mut |new| visit(replaced(at, new)))? {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    fn wrong<M: Member>(&self, state: &State<M>) -> Bits {
        let all = &self.literals.all_cells;
        let voted = match &state.members[..] {
            [_] => Vec::new(),
            members => state.ranking.winners(&members.iter().map(|member| &member.1[..]).collect_vec(), all),
        };
        let mut right = all.minus(all);
        for (label, cells) in if voted.is_empty() { &state.members[0].1 } else { &voted } {
            right.add_common(cells, &self.accepting[label.index()]);
        }
        all.minus(&right)
    }

    /// A wrong cell that few extensions can mend.
    fn hardest<M: Member>(&self, state: &State<M>, wrong: &Bits, may_grow: bool) -> Option<usize> {
        let mut best = None;
        for cell in wrong.members().take(CELLS_COMPARED) {
            let may_change = |member: &&Seat<M>| {
                state.members.len() == 1 || self.accepted.of(cell) != [answer(&member.1, cell)]
            };
            let changing = state.members.iter().filter(may_change);
            let ways: usize = changing.map(|member| member.0.ways(cell, may_grow, &self.literals)).sum();
            best = best.filter(|&(fewest, _)| fewest <= ways).or(Some((ways, cell)));
            if ways == 0 {
                break;
            }
        }
        best.map(|best| best.1)
    }

    fn seat<M: Member>(&self, member: M) -> Seat<M> {
        let regions = member.regions(&self.literals);
        Arc::new((member, regions))
    }
}

fn answer(regions: &[(Label, Bits)], cell: usize) -> Label {
    regions.iter().find(|region| region.1.contains(cell)).expect("the regions hold every cell").0
}

/// The labels with the most votes.
fn leaders(votes: &[Label]) -> Vec<Label> {
    let mut leaders =
        votes.iter().copied().max_set_by_key(|label| votes.iter().filter(|&vote| vote == label).count());
    leaders.sort_unstable();
    leaders.dedup();
    leaders
}
