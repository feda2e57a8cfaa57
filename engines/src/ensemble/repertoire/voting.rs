//! Puts members together in every way that uses up a stock, and counts their votes.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{Limits, Stopped};
use rustc_hash::FxHashMap;

use super::MOST_LABELS;
use crate::ensemble::members::{Effort, Member, Signature, has_no_gap};

/// Each partition of the rows that a vote gives, with the positions of that vote's members.
pub(super) fn partitions(
    members: &[Member],
    signature: &Signature,
    labels: usize,
    limits: &Limits,
    effort: &mut Effort,
) -> Result<FxHashMap<Vec<u8>, Vec<u32>>, Stopped> {
    let mut by_counts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    (0..)
        .zip(members)
        .skip(labels)
        .for_each(|(at, member)| by_counts.entry(&member.counts[..]).or_default().push(at));
    let mut voting = Voting {
        members,
        by_counts: &by_counts,
        labels,
        most: limits.ensemble as usize,
        chosen: Vec::new(),
        ballot: Ballot::default(),
        found: FxHashMap::default(),
        effort,
    };
    voting.add_members(&signature.iter().map(|test| test.1).collect_vec(), 0)?;
    Ok(voting.found)
}

/// The outcome of one vote in all rows, and the room to count it.
#[derive(Default)]
pub(super) struct Ballot {
    blocks: Vec<u8>,
    /// The label of each block.
    pub winners: Vec<u8>,
    votes: Vec<u16>,
    /// For each row, the votes against the leading label and that label, as one number.
    leads: Vec<u16>,
}

impl Ballot {
    pub fn count(&mut self, members: &[Member], chosen: &[u32]) {
        let answers = || chosen.iter().map(|&at| &members[at as usize].answers);
        self.leads.clear();
        self.leads.resize(members[0].answers.len(), u16::MAX);
        for own in answers() {
            self.votes.clear();
            self.votes.extend(own.iter().map(|&label| u16::from(label)));
            for other in answers() {
                let rows = self.votes.iter_mut().zip(own).zip(other);
                rows.for_each(|((votes, own), other)| *votes += u16::from(own != other) << 8);
            }
            self.leads.iter_mut().zip(&self.votes).for_each(|(lead, &votes)| *lead = votes.min(*lead));
        }
        self.blocks.clear();
        self.winners.clear();
        let mut block_of = [u8::MAX; MOST_LABELS];
        for label in self.leads.iter().map(|&lead| lead as u8) {
            if block_of[usize::from(label)] == u8::MAX {
                block_of[usize::from(label)] = self.winners.len() as u8;
                self.winners.push(label);
            }
            self.blocks.push(block_of[usize::from(label)]);
        }
    }
}

/// Lists the ensembles, and keeps for each partition the first with the fewest members.
struct Voting<'a, 'e> {
    members: &'a [Member],
    /// The members that have a test, by how often they use each.
    by_counts: &'a BTreeMap<&'a [u32], Vec<u32>>,
    labels: usize,
    most: usize,
    chosen: Vec<u32>,
    ballot: Ballot,
    found: FxHashMap<Vec<u8>, Vec<u32>>,
    effort: &'a mut Effort<'e>,
}

impl Voting<'_, '_> {
    /// Shares out the tests that are `left`. The order of members is free, so the next has the first of them.
    fn add_members(&mut self, left: &[u32], labels: u64) -> Result<(), Stopped> {
        let Some(first) = left.iter().position(|&count| count > 0) else {
            return self.add_constants(self.chosen.len(), 0, labels);
        };
        self.effort.spend(10 * self.by_counts.len())?;
        let is_last = self.chosen.len() + 1 == self.most;
        for (&counts, members) in self.by_counts {
            let fits = counts[first] > 0 && counts.iter().zip(left).all(|(count, left)| count <= left);
            if fits && (!is_last || counts == left) {
                let rest = left.iter().zip(counts).map(|(left, count)| left - count).collect_vec();
                for &member in members {
                    self.chosen.push(member);
                    self.add_members(&rest, labels | self.members[member as usize].labels)?;
                    self.chosen.pop();
                }
            }
        }
        Ok(())
    }

    /// Adds constants from the label `lowest` on to `varying` other members. Only the differences between
    /// labels count, and a lead of more than `varying` is safe, so none needs more than one vote beyond that.
    fn add_constants(&mut self, varying: usize, lowest: usize, labels: u64) -> Result<(), Stopped> {
        self.effort.spend(6)?;
        if has_no_gap(labels) {
            self.record()?;
        }
        for label in lowest..self.labels {
            let repeats = self.chosen[varying..].iter().filter(|&&other| other as usize == label).count();
            // Later constants are higher, so they could not fill a gap below this one.
            if self.chosen.len() == self.most || !has_no_gap(labels & ((1 << label) - 1) | 1 << label) {
                break;
            }
            if repeats <= varying {
                self.chosen.push(label as u32);
                self.add_constants(varying, label, labels | 1 << label)?;
                self.chosen.pop();
            }
        }
        Ok(())
    }

    fn record(&mut self) -> Result<(), Stopped> {
        let (rows, members) = (self.members[0].answers.len(), self.chosen.len());
        self.effort.spend(40 + rows * (2 + members * members / 4))?;
        self.ballot.count(self.members, &self.chosen);
        match self.found.get_mut(&self.ballot.blocks) {
            Some(known) if known.len() <= members => {}
            Some(known) => known.clone_from(&self.chosen),
            None => {
                // The price of its place in the trie also bounds the memory, and the time to sort.
                self.effort.spend(10_000 + 200 * rows)?;
                self.found.insert(self.ballot.blocks.clone(), self.chosen.clone());
            }
        }
        Ok(())
    }
}
