//! A majority vote of several models of one class.
//!
//! Ties are broken by an order of the labels that belongs to the ensemble. So the answer is always one
//! with the most votes, and depends on neither the order of the members nor the names of the labels.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Branch, Label, Model, PredicateId};

/// Models that vote. The label with the most votes wins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Ensemble<L = Label> {
    /// Two or more models of one class. They may be constants, but not ensembles.
    pub members: Vec<Model<L>>,
    /// Each label that a member can give, once. Of labels with equal votes, the first here wins.
    pub ties: Vec<L>,
}

impl<L: PartialEq> Ensemble<L> {
    /// The position of the first of these votes that is for the winner.
    ///
    /// # Panics
    /// If there is no vote.
    pub fn winner<V: Borrow<L>>(votes: &[V], ties: &[L]) -> usize {
        let standing = |&at: &usize| {
            let own = votes[at].borrow();
            let count = votes.iter().filter(|&other| other.borrow() == own).count();
            (Reverse(count), ties.iter().take_while(|&label| label != own).count())
        };
        (0..votes.len()).min_by_key(standing).expect("an ensemble has members")
    }

    pub(crate) fn decide(&self, branch: &dyn Fn(PredicateId) -> Branch) -> &L {
        let votes: Vec<_> = self.members.iter().map(|member| member.decide(branch)).collect();
        votes[Self::winner(&votes, &self.ties)]
    }

    /// Whether it has two or more single models of one class, and `ties` lists just their labels.
    pub fn is_well_formed(&self) -> bool
    where
        L: Ord,
    {
        let fits = |member: &Model<L>| {
            !matches!(member, Model::Ensemble(_)) && member.class() == self.members[0].class()
        };
        let mut listed: Vec<_> = self.ties.iter().collect();
        listed.sort_unstable();
        self.members.len() >= 2
            && self.members.iter().all(fits)
            && labels(&self.members).into_iter().eq(listed)
    }
}

fn labels<L: Ord>(members: &[Model<L>]) -> BTreeSet<&L> {
    members.iter().flat_map(Model::labels).collect()
}

impl<L> Model<L> {
    /// The vote of one or more single models, larger ones first; one model stays as it is. Ties go by
    /// `ranking`, and labels that it lacks come last.
    pub fn vote(mut members: Vec<Self>, ranking: &[L]) -> Self
    where
        L: Clone + Ord,
    {
        if members.len() == 1 {
            return members.remove(0);
        }
        members.sort_by_cached_key(|member| (Reverse(member.size()), member.clone()));
        let mut unranked = labels(&members);
        let mut ties: Vec<_> = ranking.iter().filter(|label| unranked.remove(label)).cloned().collect();
        ties.extend(unranked.into_iter().cloned());
        Self::Ensemble(Ensemble { members, ties })
    }

    /// The members of an ensemble, or else the model itself.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::Ensemble(ensemble) => &ensemble.members,
            single => std::slice::from_ref(single),
        }
    }

    /// The order that breaks the ties of an ensemble. A single model has none.
    pub fn ties(&self) -> &[L] {
        if let Self::Ensemble(ensemble) = self { &ensemble.ties } else { &[] }
    }
}

impl Model {
    /// Every model that is left when one member is dropped. The label of a constant may come first in
    /// ties instead, which often gives the same answers.
    pub fn without_one_member(&self) -> Vec<Self> {
        let Self::Ensemble(Ensemble { members, ties }) = self else { return Vec::new() };
        let mut smaller = Vec::new();
        for (at, member) in members.iter().enumerate().rev() {
            let rest = [&members[..at], &members[at + 1..]].concat();
            smaller.push(Self::vote(rest.clone(), ties));
            if member.size() == 0 {
                let own = *member.labels()[0];
                let others = ties.iter().copied().filter(|&label| label != own);
                smaller.push(Self::vote(rest, &[own].into_iter().chain(others).collect::<Vec<_>>()));
            }
        }
        smaller
    }
}
