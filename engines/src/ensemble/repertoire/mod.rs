//! Every function that an ensemble can express with one stock of tests.
//!
//! That depends only on the stock's signature, so it is listed once and matched against many tables.
//! The order of ties is free, so renaming the labels of an ensemble gives another. A function is therefore
//! kept as a partition of the rows into **blocks**, which may take any distinct labels.

mod matching;

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{Label, Limits, Model, PredicateId, Stopped};
use rustc_hash::FxHashMap;

use self::matching::Matching;
use super::members::{Effort, Member, Signature, has_no_gap, members};
use crate::search::support::rounds::{Runner, Score};

/// The most rows of a stock, and the most labels in one ensemble over it.
const MOST_ROWS: usize = 1 << 10;
const MOST_LABELS: usize = 64;

pub(super) struct Repertoire {
    members: Vec<Member>,
    rows: usize,
    /// The partitions as a trie in preorder, with a level for each row.
    trie: Vec<Step>,
    /// The members of an ensemble for each partition. Its ties go to the lower label.
    ensembles: Vec<Vec<u32>>,
}

struct Step {
    /// The block of this level's row. Blocks are numbered by their first rows.
    block: u32,
    /// The position after all its descendants.
    end: u32,
    /// The first partition below it.
    partition: u32,
}

impl Repertoire {
    pub fn new(
        signature: &Signature,
        labels: usize,
        limits: &Limits,
        effort: &mut Effort,
    ) -> Result<Self, Stopped> {
        let rows = signature.iter().fold(1usize, |rows, test| rows.saturating_mul(test.0 as usize));
        let forks: usize =
            signature.iter().map(|&(arity, count)| (arity - 1) as usize * count as usize).sum();
        let labels = labels.min(forks + limits.ensemble as usize);
        if rows > MOST_ROWS || labels > MOST_LABELS {
            effort.spend(usize::MAX)?;
        }
        let members = members(signature, labels, limits, effort)?;
        let mut by_counts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        (0..)
            .zip(&members)
            .skip(labels)
            .for_each(|(at, member)| by_counts.entry(&member.counts[..]).or_default().push(at));
        let mut voting = Voting {
            members: &members,
            by_counts: &by_counts,
            labels,
            most: limits.ensemble as usize,
            chosen: Vec::new(),
            ballot: Ballot::default(),
            found: FxHashMap::default(),
            effort,
        };
        voting.add_members(&signature.iter().map(|test| test.1).collect_vec(), 0)?;
        let (partitions, ensembles): (Vec<_>, _) = voting.found.into_iter().sorted_unstable().unzip();
        let mut trie = Vec::new();
        grow(&mut trie, &partitions, 0, 0);
        Ok(Self { members, rows, trie, ensembles })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The best ensemble within the runner's limit, and its loss. That is `floor` plus, for each row, the
    /// entry of `regrets` for its label; in each row the least is 0.
    pub fn best(
        &self,
        (floor, regrets): (Score, &[Score]),
        predicates: &[PredicateId],
        singles_only: bool,
        runner: &mut Runner,
    ) -> Result<Option<(Score, Model)>, Stopped> {
        let labels = regrets.len() / self.rows;
        let blocks = labels.min(MOST_LABELS);
        let (sums, least) = (vec![0; blocks * labels], vec![0; blocks]);
        let slack = runner.limit() - floor;
        let mut matching = Matching {
            repertoire: self,
            singles_only,
            regrets,
            labels,
            sums,
            least,
            slack,
            best: None,
            runner,
        };
        matching.descend(0..self.trie.len(), 0, 0)?;
        let loss = floor + matching.slack + 1;
        Ok(matching.best.map(|(partition, labels)| (loss, self.model(partition, &labels, predicates))))
    }

    /// The ensemble of a partition, with these labels for its blocks.
    fn model(&self, partition: u32, labels: &[Label], predicates: &[PredicateId]) -> Model {
        let (chosen, mut ballot) = (&self.ensembles[partition as usize], Ballot::default());
        ballot.count(&self.members, chosen);
        // Labels that never win get names that no block has.
        let mut spare = (0..).map(Label).filter(|label| !labels.contains(label));
        let name = |own: usize| match ballot.winners.iter().position(|&winner| usize::from(winner) == own) {
            Some(block) => Some(labels[block]),
            None => spare.next(),
        };
        let names = (0..MOST_LABELS).filter_map(name).collect_vec();
        let member = |&at: &u32| {
            self.members[at as usize].model.map(|id| predicates[id.index()], |own| names[own.index()])
        };
        Model::vote(chosen.iter().map(member).collect(), &names)
    }
}

/// Adds the steps for sorted partitions that agree before `row`. The first has the position `first`.
fn grow(trie: &mut Vec<Step>, partitions: &[Vec<u8>], row: usize, mut first: u32) {
    for same in partitions.chunk_by(|a, b| a.get(row) == b.get(row)) {
        let (Some(&block), at) = (same[0].get(row), trie.len()) else { return };
        trie.push(Step { block: block.into(), end: 0, partition: first });
        grow(trie, same, row + 1, first);
        trie[at].end = trie.len() as u32;
        first += same.len() as u32;
    }
}

/// The outcome of one vote in all rows, and the room to count it.
#[derive(Default)]
struct Ballot {
    blocks: Vec<u8>,
    /// The label of each block.
    winners: Vec<u8>,
    votes: Vec<u16>,
    /// For each row, the votes against the leading label and that label, as one number.
    leads: Vec<u16>,
}

impl Ballot {
    fn count(&mut self, members: &[Member], chosen: &[u32]) {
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
