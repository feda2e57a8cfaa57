//! The vote of several models. A single model is a vote of one, which adds no clause.
//!
//! The order of the members does not change the answer, so they are sorted by falling size and then by
//! the feature of their first test. Member k, counted from 1, then has at most 1/k of the tests.
//!
//! With two labels, every member votes: a smaller ensemble can be filled up with constants, in pairs that
//! offset each other and one more that breaks ties or makes them. With more labels, members may be absent.

use paretree_model::{Class, Label, Model, Problem};
use rustsat::types::Lit;

use crate::counter::Unary;
use crate::formula::{Formula, Halt, Solution};
use crate::shape::Shape;
use crate::{Counter, Demand};

pub(crate) struct Vote {
    pub members: Vec<Shape>,
    /// For each member: it votes. Empty where all do.
    present: Vec<Lit>,
    /// For each label and each lower one: the label wins a tie between the two.
    precedes: Vec<Vec<Lit>>,
}

impl Vote {
    /// Members with at most `size` tests in all. The parts of their cost are added to `prices`.
    pub fn new(
        problem: &Problem,
        size: usize,
        prices: &mut Vec<Unary>,
        formula: &mut Formula,
    ) -> Result<Self, Halt> {
        let own_size = |number: usize| (size / number).min(problem.max_member_size() as usize);
        let sizes = (1..=problem.limits.ensemble as usize).map(own_size);
        let members =
            sizes.map(|size| Shape::new(problem, size, prices, formula)).collect::<Result<_, _>>()?;
        let mut vote = Self { members, present: Vec::new(), precedes: Vec::new() };
        if vote.members.len() > 1 {
            let used: Vec<_> =
                vote.members.iter().flat_map(Shape::slots).map(|slot| (slot.used, 1)).collect();
            Counter::require(&used, size as u64, formula)?;
            vote.members.windows(2).for_each(|pair| sort(&pair[0], &pair[1], formula));
            vote.order_labels(problem.cells.labels(), formula)?;
            if problem.cells.labels() > 2 {
                vote.allow_absence(formula);
            }
        }
        Ok(vote)
    }

    /// No three labels precede each other in a circle.
    fn order_labels(&mut self, labels: usize, formula: &mut Formula) -> Result<(), Halt> {
        formula.expect_more(labels.saturating_pow(3))?;
        self.precedes = (0..labels).map(|label| formula.fresh_many(label)).collect();
        for high in 0..labels {
            for (middle, low) in (0..high).flat_map(|middle| (0..middle).map(move |low| (middle, low))) {
                let circle = [self.before(high, middle), self.before(middle, low), self.before(low, high)];
                formula.add(circle);
                formula.imply(circle, []);
            }
        }
        Ok(())
    }

    fn before(&self, first: usize, second: usize) -> Lit {
        if first > second { self.precedes[first][second] } else { !self.precedes[second][first] }
    }

    /// The members that are present come first, and include the first and all that have a test.
    fn allow_absence(&mut self, formula: &mut Formula) {
        self.present = formula.fresh_many(self.members.len());
        formula.add([self.present[0]]);
        for (member, pair) in self.members[1..].iter().zip(self.present.windows(2)) {
            formula.imply([pair[1]], [pair[0]]);
            member.slots().iter().take(1).for_each(|first| formula.imply([first.used], [pair[1]]));
        }
    }

    /// A new literal that implies that the demand is met.
    pub fn meet(&self, problem: &Problem, demand: &Demand, formula: &mut Formula) -> Result<Lit, Halt> {
        match &self.members[..] {
            [single] => Ok(single.meet(problem, demand, formula)),
            _ if self.present.is_empty() => Ok(self.meet_by_majority(problem, demand, formula)),
            _ => self.meet_by_plurality(problem, demand, formula),
        }
    }

    /// Half of the members meet the demand, and more than half unless its label wins a tie.
    fn meet_by_majority(&self, problem: &Problem, demand: &Demand, formula: &mut Formula) -> Lit {
        let meet: Vec<_> = self.members.iter().map(|member| member.meet(problem, demand, formula)).collect();
        let (met, more_than) = (formula.fresh(), count(&meet, meet.len() / 2 + 1, formula));
        formula.imply([met], [more_than[(meet.len() - 1) / 2]]);
        if let (&[label], 2) = (&demand.accepted[..], self.precedes.len()) {
            formula.imply([met, !self.before(label.index(), 1 - label.index())], [more_than[meet.len() / 2]]);
        }
        met
    }

    /// Some accepted label has as many votes as each label that is not, and more unless it precedes it.
    fn meet_by_plurality(
        &self,
        problem: &Problem,
        demand: &Demand,
        formula: &mut Formula,
    ) -> Result<Lit, Halt> {
        let labels = (0..problem.cells.labels()).map(Label::new);
        let mut votes = vec![Vec::new(); labels.len()];
        for (member, &present) in self.members.iter().zip(&self.present) {
            formula.check()?;
            // A member that is present must show its answer, and can show no other.
            let shows =
                |label| member.meet(problem, &Demand { cell: demand.cell, accepted: vec![label] }, formula);
            let says: Vec<_> = labels.clone().map(shows).collect();
            formula.imply([present], says.iter().copied());
            for (votes, says) in votes.iter_mut().zip(says) {
                formula.imply([says], [present]);
                votes.push(says);
            }
        }
        let more_than: Vec<_> =
            votes.iter().map(|votes| count(votes, votes.len() / 2 + 1, formula)).collect();
        let (met, wins) = (formula.fresh(), formula.fresh_many(demand.accepted.len()));
        formula.imply([met], wins.iter().copied());
        for (label, wins) in demand.accepted.iter().map(|label| label.index()).zip(wins) {
            let own = &more_than[label];
            formula.imply([wins], [own[0]]);
            for rival in labels.clone().filter(|rival| !demand.accepted.contains(rival)).map(Label::index) {
                for (votes, &reached) in more_than[rival].iter().enumerate() {
                    formula.imply([wins, reached], [own[votes]]);
                    formula.imply([wins, reached, self.before(rival, label)], own.get(votes + 1).copied());
                }
            }
        }
        Ok(met)
    }

    pub fn decode(&self, class: Class, solution: Solution) -> Model {
        let is_present = |at: usize| self.present.get(at).is_none_or(|&present| solution(present));
        let members = (0..self.members.len()).filter(|&at| is_present(at));
        let labels = 0..self.precedes.len();
        let mut ranking: Vec<_> = labels.clone().map(Label::new).collect();
        ranking.sort_by_cached_key(|label| {
            labels
                .clone()
                .filter(|&other| other != label.index() && solution(self.before(other, label.index())))
                .count()
        });
        Model::vote(members.map(|at| self.members[at].decode(class, solution)).collect(), &ranking)
    }
}

/// The second member has no more tests than the first. If it has as many, its first feature is no earlier.
fn sort(first: &Shape, second: &Shape, formula: &mut Formula) {
    let (first, second) = (first.slots(), second.slots());
    if second.is_empty() {
        return;
    }
    let as_large = formula.fresh();
    for (at, slot) in second.iter().enumerate() {
        formula.imply([slot.used], [first[at].used]);
        formula.imply([slot.used], first.get(at + 1).map(|next| next.used).into_iter().chain([as_large]));
    }
    let up_to = formula.prefixes(first[0].tests.iter().copied());
    for (&tests, up_to) in second[0].tests.iter().zip(up_to) {
        formula.imply([as_large, tests], [up_to]);
    }
}

/// For each number below `cap`, a literal that holds exactly if more than that many of these do.
fn count(lits: &[Lit], cap: usize, formula: &mut Formula) -> Vec<Lit> {
    let mut more_than: Vec<Lit> = Vec::new();
    for &lit in lits {
        let reach = |number: usize| {
            let now = number.checked_sub(1).map_or(lit, |less| formula.both(more_than[less], lit));
            more_than.get(number).map_or(now, |&before| formula.any(&[before, now]))
        };
        more_than = (0..cap.min(more_than.len() + 1)).map(reach).collect();
    }
    more_than
}
