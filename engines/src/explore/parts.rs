//! Explores one part of a search, and merges what the parts found.
//!
//! The model that the whole search would give for a cost lies in some part's share. That part finds it, or
//! skips it only for a known model that is better. So the least bound over all parts is a true one.

use std::collections::BTreeMap;

use paretree_model::{Budget, Cost, Front, Part, PartFront, Problem};

use super::{Engine, Options, Unsupported, explore, finish, race};
use crate::anytime::LocalSearch;
use crate::{Board, search};

/// Searches one part's share. `known` holds models and bounds for the whole problem, from anywhere.
///
/// Only the search can be split. MaxSAT's work all falls to the first part.
///
/// # Errors
///
/// As for [`explore`].
pub fn explore_part(
    problem: &Problem,
    options: &Options,
    budget: &Budget,
    part: Part,
    known: &Front,
) -> Result<PartFront, Unsupported> {
    if problem.limits.ensemble > 1 {
        return Err(Unsupported(
            "a search for ensembles cannot be split: run it on one machine, with --threads".into(),
        ));
    }
    let board = Board::new(problem, options.max_loss, &|_| ()).for_part(part, known);
    let is_first = part.number() == 1;
    let search = |budget: &Budget| search::solve(&board, options, budget);
    let is_split = options.engine != Engine::MaxSat && {
        // Once there are models to match, one local search is enough for all parts.
        let needs_models = is_first || known.points().len() == 1;
        let empty = Board::new(problem, options.max_loss, &|_| ());
        let searched = match needs_models.then(|| LocalSearch::new(&empty, options, budget)) {
            Some(Ok(mut local)) => {
                local.fill(&board, budget);
                race::beside(&mut local, &board, budget, search)
            }
            _ => search(budget),
        };
        searched.is_ok()
    };
    let mut found = board.part_front();
    if is_first && !is_split {
        found.front = explore(problem, options, budget, &|_| ())?;
        found.ranks.clear();
    }
    Ok(found)
}

/// The front that parts of one search establish together, with what was `known` besides.
///
/// # Panics
///
/// If they are not parts of one search of this problem.
pub fn merge(problem: &Problem, options: &Options, known: &Front, parts: &[PartFront]) -> Front {
    let board = Board::new(problem, options.max_loss, &|_| ());
    let local = LocalSearch::new(&board, options, &Budget::unlimited());
    let mut points: Vec<_> = (parts.iter())
        .flat_map(|found| found.front.points().iter().map(move |point| (found.rank(point), point)))
        .collect();
    // Of equal points the first stays.
    points.sort_by_key(|&(rank, point)| (rank, &point.model));
    for point in points.into_iter().map(|(_, point)| point).chain(known.points()) {
        if point.loss < board.to_beat(point.cost) {
            board.offer(point.clone());
        }
    }
    for front in parts.iter().map(|found| &found.front).chain([known]) {
        front.lower_bounds().iter().for_each(|&(cost, loss)| board.prove(cost, loss));
    }
    prove_for_all_shares(&board, parts);
    match local {
        Ok(mut local) => finish::front(&board, &mut local, options.max_loss),
        Err(_) => board.front(),
    }
}

fn prove_for_all_shares(board: &Board, parts: &[PartFront]) {
    let Some(count) = parts.first().map(|found| found.part.count()) else { return };
    assert!(parts.iter().all(|found| found.part.count() == count), "the parts are of different searches");
    let bounds = parts.iter().flat_map(|found| found.share_bounds.iter().chain(found.front.lower_bounds()));
    let costs: std::collections::BTreeSet<Cost> = bounds.map(|bound| bound.0).collect();
    for cost in costs {
        // A part may have run more than once.
        let mut of_share = BTreeMap::new();
        for found in parts {
            let bound = of_share.entry(found.part.number()).or_insert(0);
            *bound = found.share_bound(cost).max(*bound);
        }
        if of_share.len() == count {
            board.prove(cost, of_share.into_values().min().unwrap_or(0));
        }
    }
}
