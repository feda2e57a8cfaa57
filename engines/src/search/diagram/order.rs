//! Tries each order of a stock's tests as the topological order of a diagram.
//!
//! Knowing the order before the edges tells each node which tests can still follow it, and so which
//! rows it can no longer separate. An order is built node by node. It is given up as soon as its first
//! nodes cannot be wired within the limit even if every edge that leaves them had the rest of the stock
//! to itself.

use paretree_model::{Paths, Problem, Stopped};

use super::wiring::Wiring;
use crate::search::support::rounds::Runner;
use crate::search::support::stock::Stock;

/// Submits the best diagram that uses up the stock, if it is within the limit.
pub(super) fn arrange(problem: &Problem, stock: Stock, runner: Runner) -> Result<(), Stopped> {
    let repeats = stock.tests().count() < stock.size();
    let in_runs = problem.limits.paths == Paths::Ordered && repeats;
    // Any fixed precedence will do. With rare tests first, the rest of the stock narrows soonest.
    let mut precedence: Vec<_> = stock.tests().collect();
    precedence.sort_by_key(|&test| stock.count(test));
    let wiring = Wiring::new(&problem.limits, &stock, runner);
    Orders { stock, wiring, precedence, in_runs, placed: Vec::new() }.extend()
}

struct Orders<'a> {
    stock: Stock<'a>,
    wiring: Wiring<'a>,
    precedence: Vec<usize>,
    /// Whether the nodes of one test stand together. A diagram is ordered just if they can.
    in_runs: bool,
    /// The precedence of each node so far.
    placed: Vec<usize>,
}

impl Orders<'_> {
    fn extend(&mut self) -> Result<(), Stopped> {
        let unfinished = self
            .placed
            .last()
            .copied()
            .filter(|&last| self.in_runs && self.stock.count(self.precedence[last]) > 0);
        let grouping = self.stock.grouping();
        for place in unfinished.map_or(0..self.precedence.len(), |last| last..last + 1) {
            let test = self.precedence[place];
            // The second node has only the root to lead to it, and an edge to the same test is useless.
            if self.stock.count(test) == 0 || self.placed == [place] || self.wiring.is_hopeless() {
                continue;
            }
            // Of a diagram's topological orders only the least is tried. There, no node could move up
            // past one of higher precedence, so it has a parent at or after the last such node.
            let higher = self.placed.iter().rposition(|&other| other > place).filter(|_| !self.in_runs);
            self.wiring.push(test, grouping.clone(), higher.unwrap_or(0));
            self.placed.push(place);
            self.stock.take(test);
            if self.stock.size() == 0 {
                self.wiring.submit_best(self.stock.grouping())?;
            } else if self.stock.tests().nth(1).is_none() || self.wiring.may_succeed(self.stock.grouping())? {
                self.extend()?;
            }
            self.stock.put_back(test);
            self.placed.pop();
            self.wiring.pop();
        }
        Ok(())
    }
}
