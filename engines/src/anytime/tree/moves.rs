//! The moves on trees. Each only adds subtrees to the fronts, so none can make anything worse.

use std::sync::Arc;

use paretree_model::Cost;

use super::place::Place;
use super::record::within;
use super::subtree::{Shape, Subtree};
use super::{Solving, Trees, exact, greedy};
use crate::anytime::context::Context;
use crate::anytime::diagram;
use crate::anytime::flow::Wins;

/// A place with no more depth left than this is solved exactly at the first visit.
const SOLVED_DEPTH: u32 = 3;
/// Elsewhere, the exact search is asked now and then about subtrees up to this size.
const SOLVED_SIZE: u32 = 12;

impl Trees {
    /// Makes a move at one node or leaf of `guide`.
    pub(super) fn improve(
        &mut self,
        context: &mut Context,
        place: &Place,
        guide: &Subtree,
        solving: Solving,
    ) {
        let (size, may_solve) = (guide.worth.size, solving == Solving::Allowed);
        if !place.has_room() {
            return;
        }
        if may_solve && (2..=SOLVED_DEPTH).contains(&place.depth) {
            if !std::mem::replace(&mut self.known(context.votes, place).solved, true) {
                return self.solve(context, place, guide);
            }
            // Only a predicate that was not selected can still help here.
            if !context.dice.one_in(8) {
                return;
            }
        }
        if size > 0 && !context.dice.one_in(size as usize / 2 + 2) {
            let rival = self.rival(context, place, guide);
            self.descend(context, place, rival.as_deref().unwrap_or(guide), solving);
        } else if place.depth == 1 || size == 0 && context.dice.one_in(2) {
            self.refit_leaf(context, place);
        } else if size > 0 && context.dice.one_in(3) {
            self.retest(context, place, guide);
        } else if may_solve && size <= SOLVED_SIZE && context.dice.one_in(4) {
            self.solve(context, place, guide);
        } else {
            self.challenge(context, place, guide);
        }
    }

    /// Now and then, a subtree like the guide that starts with one of the next best tests. A test has
    /// to be worked on for a while before it can beat one that has long been in place.
    fn rival(&mut self, context: &mut Context, place: &Place, guide: &Subtree) -> Option<Arc<Subtree>> {
        if !context.dice.one_in(3) {
            return None;
        }
        let record = self.known(context.votes, place);
        let is_largest = within(&record.front, Cost::MAX).worth.cost <= guide.worth.cost;
        let cost = if is_largest { Cost::MAX } else { guide.worth.cost };
        let among = context.dice.among(&[2, 5, 11]);
        let predicate = record.rival(cost, 1 + context.dice.below(among))?;
        let below = place.split(context.votes, predicate)?;
        Some(self.join(context.votes, place, predicate, &below).within(cost))
    }

    /// Improves a child of `guide`, the larger ones more often.
    fn descend(&mut self, context: &mut Context, place: &Place, guide: &Subtree, solving: Solving) {
        let Shape::Split(predicate, children) = &guide.shape else { return };
        let Some(below) = place.split(context.votes, *predicate) else { return };
        let mut ticket = context.dice.below(guide.worth.size as usize - 1 + children.len());
        for (place, child) in below.iter().zip(children) {
            let Some(rest) = ticket.checked_sub(child.worth.size as usize + 1) else {
                self.improve(context, place, child, solving);
                break;
            };
            ticket = rest;
        }
        self.join(context.votes, place, *predicate, &below);
    }

    fn solve(&mut self, context: &mut Context, place: &Place, guide: &Subtree) {
        for sketch in exact::solve(context, place, guide) {
            self.adopt(context.votes, place, &sketch);
        }
    }

    /// Adds the single test that wins most.
    fn refit_leaf(&mut self, context: &mut Context, place: &Place) {
        if let Some(predicate) = greedy::best_stump(context, place)
            && let Some(below) = place.split(context.votes, predicate)
        {
            self.join(context.votes, place, predicate, &below);
        }
    }

    /// Keeps the guide's children and finds the test that shares the votes out best among them.
    fn retest(&mut self, context: &mut Context, place: &Place, guide: &Subtree) -> Option<()> {
        let Shape::Split(_, children) = &guide.shape else { return None };
        let graph = guide.graph();
        let wins = Wins::new(context.votes, &graph);
        let targets = &graph.nodes[0].branches;
        let node = diagram::fit(context, &wins, &place.reach, targets.clone(), Vec::new())?;
        let child = |target| Some(children[targets.iter().position(|own| own == target)?].clone());
        let children = node.branches.iter().map(child).collect::<Option<_>>()?;
        self.adopt(context.votes, place, &Subtree::sketch(Shape::Split(node.predicate, children)));
        Some(())
    }

    /// Tries another test in the guide's place. Each branch starts from the guide, as it fits there,
    /// and from a greedy tree.
    fn challenge(&mut self, context: &mut Context, place: &Place, guide: &Subtree) -> Option<()> {
        let (votes, size, thrifty) = (context.votes, guide.worth.size as usize, context.dice.one_in(2));
        let predicate = if size > 1 && context.dice.one_in(3) {
            guide.graph().nodes[1 + context.dice.below(size - 1)].predicate
        } else {
            greedy::promising_test(context, place, thrifty)?
        };
        let below = place.split(votes, predicate)?;
        let greedy_size = context.dice.among(&[size / 2 + 1, 2 * size + 4]).min(place.room.size as usize);
        for place in below.iter().take_while(|_| !context.budget.is_spent()) {
            let is_new = !self.fronts.contains_key(&place.path);
            self.adopt(votes, place, guide);
            if is_new {
                self.adopt(votes, place, &greedy::grow(context, place, greedy_size, thrifty));
            }
        }
        self.join(votes, place, predicate, &below);
        Some(())
    }
}
