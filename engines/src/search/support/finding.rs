//! A support that passed the sieve. Its table is read from the sieve's sums, where those are exact, and
//! then takes no pass over the cells.

use paretree_model::{PredicateId, Problem};

use super::family::Step;
use super::lanes::{self, Split};
use super::margins::Margins;
use super::table::Table;
use crate::search::space::Lane;

pub(super) struct Finding<'a, L> {
    pub margins: &'a Margins,
    /// The predicates that the groups stand for, then those that were swept, then the lane's if any.
    pub support: &'a [PredicateId],
    /// One cell of each group.
    pub members: &'a [u32],
    /// The first of these splits the sums into side and rest. Within a group, the sums are in the order
    /// of the binary numbers that have a digit for each of the others, 0 for its side.
    pub swept: &'a [&'a Step],
    pub sums: Split<'a, L>,
    pub lane: usize,
}

impl<L: Lane> Finding<'_, L> {
    pub fn table(&self, problem: &Problem) -> Table {
        let Some(base) = self.margins.exact_base else { return Table::from_cells(problem, self.support) };
        let has_lane = self.lane != lanes::TOTAL;
        let grouped = &self.support[..self.support.len() - self.swept.len() - usize::from(has_lane)];
        let (channels, digits) = (self.margins.channels, self.swept.len().saturating_sub(1));
        let mut table = Table::empty(problem, self.support, base);
        let mut votes = vec![0; problem.cells.labels()];
        for entry in 0..self.sums.0.len() / channels {
            let member = self.members[entry >> digits] as usize;
            for (rest, passes) in [(false, false), (false, true), (true, false), (true, true)] {
                let sum =
                    |channel| lanes::quarter(self.sums, entry * channels + channel, self.lane, rest, passes);
                self.margins.read_votes(&mut votes, sum);
                let number = usize::from(rest) << digits | entry & ((1 << digits) - 1);
                let swept = self.swept.iter().enumerate();
                let branches = (grouped.iter().map(|&id| problem.branch(id, member)))
                    .chain(swept.map(|(place, step)| step.side ^ (number >> (digits - place) & 1) as u32))
                    .chain(has_lane.then_some(passes.into()));
                table.push(&votes, branches);
            }
        }
        table
    }
}
