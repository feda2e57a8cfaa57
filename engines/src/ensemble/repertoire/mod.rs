//! Every function that an ensemble can express with one stock of tests.
//!
//! That depends only on the stock's signature, so it is listed once and matched against many tables.
//! The order of ties is free, so renaming the labels of an ensemble gives another. A function is therefore
//! kept as a partition of the rows into **blocks**, which may take any distinct labels.

mod matching;
mod voting;

use itertools::Itertools;
use paretree_model::{Label, Limits, Model, PredicateId, Stopped};

use self::matching::Matching;
use self::voting::Ballot;
use super::members::{Effort, Member, Signature, members};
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
        let (partitions, ensembles): (Vec<_>, _) =
            voting::partitions(&members, signature, labels, limits, effort)?
                .into_iter()
                .sorted_unstable()
                .unzip();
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
