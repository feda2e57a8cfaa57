//! Finds the partition of a repertoire, and the labels for it, that suit a table best.

use itertools::Itertools;
use paretree_model::{Label, Stopped};

use super::Repertoire;
use super::voting::Ballot;
use crate::search::support::rounds::{Runner, Score};

/// A walk down the trie. If each block took its best label, whatever the others take, the rows so far would
/// have some regret. Further rows and distinct labels only add to it, so a walk may end once it is too high.
pub(super) struct Matching<'a, 'r> {
    pub repertoire: &'a Repertoire,
    pub singles_only: bool,
    pub regrets: &'a [Score],
    pub labels: usize,
    /// The regret of each block and label, and each block's least.
    pub sums: Vec<Score>,
    pub least: Vec<Score>,
    /// The highest regret that is still of use.
    pub slack: Score,
    pub best: Option<(u32, Vec<Label>)>,
    pub runner: &'a mut Runner<'r>,
}

impl Matching<'_, '_> {
    pub fn descend(
        &mut self,
        mut steps: std::ops::Range<usize>,
        row: usize,
        regret: Score,
    ) -> Result<(), Stopped> {
        let (repertoire, labels) = (self.repertoire, self.labels);
        let own = &self.regrets[row * labels..][..labels];
        while !steps.is_empty() {
            self.runner.spend(8 + labels)?;
            let step = &repertoire.trie[steps.start];
            let (block, end) = (step.block as usize, step.end as usize);
            let sums = &mut self.sums[block * labels..][..labels];
            let least = sums.iter().zip(own).map(|(sum, own)| sum + own).min().unwrap_or(0);
            let regret = regret + least - self.least[block];
            if regret <= self.slack {
                sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
                let before = std::mem::replace(&mut self.least[block], least);
                if row + 1 == repertoire.rows {
                    self.label_blocks(step.partition, regret)?;
                } else {
                    self.descend(steps.start + 1..end, row + 1, regret)?;
                }
                self.least[block] = before;
                self.sums[block * labels..].iter_mut().zip(own).for_each(|(sum, own)| *sum -= own);
            }
            steps.start = end;
        }
        Ok(())
    }

    /// Finds the best distinct labels. Of n blocks, each can have one of its n best.
    fn label_blocks(&mut self, partition: u32, regret: Score) -> Result<(), Stopped> {
        let (repertoire, mut ballot) = (self.repertoire, Ballot::default());
        let chosen = &repertoire.ensembles[partition as usize];
        if self.singles_only && chosen.len() > 1 {
            return Ok(());
        }
        ballot.count(&repertoire.members, chosen);
        let blocks = ballot.winners.len();
        let choices = |(sums, least): (&[Score], &Score)| {
            sums.iter().map(|sum| sum - least).zip((0..).map(Label)).k_smallest(blocks).collect_vec()
        };
        let choices = self.sums.chunks(self.labels).zip(&self.least).take(blocks).map(choices).collect_vec();
        self.assign(partition, &choices, &mut Vec::new(), regret)
    }

    fn assign(
        &mut self,
        partition: u32,
        choices: &[Vec<(Score, Label)>],
        taken: &mut Vec<Label>,
        regret: Score,
    ) -> Result<(), Stopped> {
        self.runner.spend(100)?;
        let Some(own) = choices.get(taken.len()) else {
            (self.slack, self.best) = (regret - 1, Some((partition, taken.clone())));
            return Ok(());
        };
        for &(extra, label) in own {
            if regret + extra <= self.slack && !taken.contains(&label) {
                taken.push(label);
                self.assign(partition, choices, taken, regret + extra)?;
                taken.pop();
            }
        }
        Ok(())
    }
}
