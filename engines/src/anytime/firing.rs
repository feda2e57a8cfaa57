//! Where the rules of a list or set fire, and what is at stake for each.
//!
//! With the other rules fixed, a vote is won only if a rule fires, only if it does not, or either way.
//! So the effect of any edit of one rule is a count over two known sets.

use std::sync::Arc;

use paretree_model::{Class, Label, Literal, Loss, Rules};

use super::bits::Bits;
use super::cut::Cut;
use super::votes::Votes;

/// A list or set with the votes on which each rule fires.
pub(super) struct Firing<'a> {
    votes: &'a Votes<'a>,
    rules: &'a Rules,
    pub fires: Vec<Bits>,
    /// The votes for each rule's label.
    agree: Vec<Arc<Bits>>,
}

/// The votes that depend on one rule.
#[derive(Clone)]
pub(super) struct Stakes {
    /// Won only if it fires.
    pub gained: Bits,
    /// Won only if it does not.
    pub spoilt: Bits,
}

impl Stakes {
    /// Leaves the votes for which a literal holds.
    pub fn narrow(&mut self, votes: &Votes, literal: Literal) {
        restrict(votes, &mut self.gained, [literal]);
        restrict(votes, &mut self.spoilt, [literal]);
    }
}

/// Leaves the votes for which all the literals hold.
fn restrict(votes: &Votes, set: &mut Bits, literals: impl IntoIterator<Item = Literal>) {
    for literal in literals {
        set.keep(&votes.branches(literal.predicate)[literal.branch as usize], !literal.negated);
    }
}

fn satisfying(votes: &Votes, literals: impl IntoIterator<Item = Literal>) -> Bits {
    let mut set = votes.all.clone();
    restrict(votes, &mut set, literals);
    set
}

impl<'a> Firing<'a> {
    pub fn new(votes: &'a Votes<'a>, rules: &'a Rules) -> Self {
        let fires = rules.rules.iter().map(|rule| satisfying(votes, rule.when.iter().copied())).collect();
        let agree = rules.rules.iter().map(|rule| votes.of_label(rule.label)).collect();
        Self { votes, rules, fires, agree }
    }

    /// The votes that the model wins.
    pub fn wins(&self) -> Bits {
        self.wins_if(|rule| Some(&self.fires[rule]))
    }

    /// The best answer where no rule fires.
    pub fn best_default(&self) -> Label {
        let mut rest = self.votes.all.clone();
        self.fires.iter().for_each(|fires| rest.keep(fires, false));
        self.votes.majority(&rest).0
    }

    /// What depends on a rule, whatever its literals.
    pub fn stakes(&self, rule: usize) -> Stakes {
        let wins = |own| self.wins_if(|other| if other == rule { own } else { Some(&self.fires[other]) });
        let (always, never) = (wins(Some(&self.votes.all)), wins(None));
        Stakes { gained: always.minus(&never), spoilt: never.minus(&always) }
    }

    /// See [`Cut::all`].
    pub fn cuts(&self, loss: Loss) -> Vec<(Cut, Loss)> {
        let mut cuts = Vec::new();
        for (rule, when) in self.rules.rules.iter().map(|rule| &rule.when).enumerate() {
            let Stakes { gained, spoilt } = self.stakes(rule);
            let effect = |fires: &Bits| [&gained, &spoilt].map(|stake| self.votes.weigh_common(stake, fires));
            let [gain, harm] = effect(&self.fires[rule]);
            let loss_without = loss + gain - harm;
            cuts.push((Cut::Rule(rule), loss_without));
            for literal in (0..when.len()).filter(|_| when.len() > 1) {
                let others = when[..literal].iter().chain(&when[literal + 1..]).copied();
                let [gain, harm] = effect(&satisfying(self.votes, others));
                cuts.push((Cut::Literal { rule, literal }, loss_without + harm - gain));
            }
        }
        cuts
    }

    /// The votes won if each rule fires on the given set, or nowhere.
    fn wins_if<'b>(&'b self, fires: impl Fn(usize) -> Option<&'b Bits>) -> Bits {
        let rules = &self.rules.rules;
        let firing = (0..rules.len()).filter_map(|rule| Some((rule, fires(rule)?)));
        let default = self.votes.of_label(self.rules.default);
        if self.votes.problem.limits.class == Class::List {
            let mut wins = Bits::clone(&default);
            for (rule, fires) in firing.rev() {
                wins.keep(fires, false);
                wins.add_common(fires, &self.agree[rule]);
            }
            return wins;
        }
        let mut firing: Vec<_> = firing.collect();
        firing.sort_by_key(|&(rule, _)| rules[rule].label);
        let (mut fired, mut disputed, mut wins) = (self.votes.none(), self.votes.none(), self.votes.none());
        for same_label in firing.chunk_by(|first, second| rules[first.0].label == rules[second.0].label) {
            let mut fires = self.votes.none();
            same_label.iter().for_each(|(_, own)| fires.add_common(own, own));
            disputed.add_common(&fired, &fires);
            fired.add_common(&fires, &fires);
            wins.add_common(&fires, &self.agree[same_label[0].0]);
        }
        let decided = fired.minus(&disputed);
        wins.keep(&decided, true);
        wins.add_common(&self.votes.all.minus(&decided), &default);
        wins
    }
}
