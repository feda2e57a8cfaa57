//! Builds a list rule by rule, over all predicates at once. Each rule peels off the cells that it fires
//! on. A set over two labels is a list whose rules share one label.
//!
//! What can follow some rules depends only on the cells and the room that they leave, so bounds on it
//! are remembered under that key. Losses here are above the floor. Invariant: each search returns a
//! true lower bound on the loss of the cells left, and has submitted the best way to finish if that is
//! within the limit.

use paretree_model::{Class, Cost, Label, Model, Problem, Rule, Rules, Stopped};
use rayon::prelude::*;

use super::memo::Memo;
use super::tally::{Catch, Left, Tally};
use crate::search::space::LANES;
use crate::search::support::rounds::{Rank, Round, Runner, Score};

/// Whether every model of the round can be built this way.
pub(super) fn applies(problem: &Problem, round: &Round) -> bool {
    problem.limits.class == Class::List || problem.cells.labels() == 2 || round.max_rules() == 1
}

/// Submits the best list or set of the round, if it is within the limit.
pub(super) fn search(
    problem: &Problem,
    round: &Round,
    tally: &Tally,
    memory_limit: usize,
) -> Result<(), Stopped> {
    let one_label = problem.limits.class == Class::Set && round.max_rules() > 1;
    let rule_labels = if one_label { &[Some(Label(0)), Some(Label(1))][..] } else { &[None] };
    let room = Room { rules: round.max_rules(), size: round.max_size(), cost: *round.test_costs().end() };
    let cheapest = tally.questions.iter().map(|question| question.cost).min().unwrap_or(0);
    for (pass, &rule_label) in rule_labels.iter().enumerate() {
        let memo = Memo::new(memory_limit);
        (0..tally.questions.len()).filter(|&first| round.part().is_dealt(first)).par_bridge().try_for_each(
            |first| {
                let mut peeling = Peeling {
                    problem,
                    tally,
                    memo: &memo,
                    runner: round.runner(Rank { task: pass, job: first })?,
                    rule_label,
                    cheapest,
                    cheaper_loss: round.cheaper_bound(cheapest.max(1)) - tally.floor,
                    literals: Vec::new(),
                    rule_ends: Vec::new(),
                    spare: Vec::new(),
                };
                let mut totals = Vec::new();
                tally.totals(&tally.all, &mut totals);
                let state = State { left: &tally.all, totals: &totals, loss: 0 };
                peeling.extend(state, (&tally.all, &totals), room, first..first + 1).map(drop)
            },
        )?;
    }
    Ok(())
}

/// What the limits still allow, the current rule included.
#[derive(Clone, Copy)]
struct Room {
    rules: usize,
    size: usize,
    cost: Cost,
}

/// The outcome of the finished rules.
#[derive(Clone, Copy)]
struct State<'a> {
    left: &'a [u64],
    totals: &'a [Score],
    loss: Score,
}

/// The buffers of one level of the search.
#[derive(Default)]
struct Frame {
    catches: Vec<[Catch; 2]>,
    caught: Vec<u64>,
    left: Vec<u64>,
    totals: Vec<Score>,
}

struct Peeling<'a> {
    problem: &'a Problem,
    tally: &'a Tally,
    memo: &'a Memo,
    runner: Runner<'a>,
    rule_label: Option<Label>,
    cheapest: Cost,
    /// No model of this round loses less than this once a rule is taken out of it.
    cheaper_loss: Score,
    /// Each literal so far: its question, and whether that holds.
    literals: Vec<(usize, bool)>,
    rule_ends: Vec<usize>,
    spare: Vec<Frame>,
}

impl Peeling<'_> {
    /// Adds a literal on one of these questions to the current rule, which so far catches `set`.
    fn extend(
        &mut self,
        state: State,
        set: (&[u64], &[Score]),
        room: Room,
        questions: std::ops::Range<usize>,
    ) -> Result<Score, Stopped> {
        let tally = self.tally;
        self.runner.spend(tally.steps())?;
        let mut frame = self.spare.pop().unwrap_or_default();
        let left = Left { totals: state.totals, rule_label: self.rule_label };
        let mut bound = tally.weigh(&mut frame.catches, set, left);
        let length = self.literals.len() + 1 - self.rule_ends.last().unwrap_or(&0);
        let may_grow = length < self.problem.limits.rule_length() as usize;
        let is_final = !self.fits(room, 2) || (room.rules == 1 && !may_grow);
        if !is_final || bound <= self.slack(state) {
            for question in questions {
                let Some(cost) = room.cost.checked_sub(tally.questions[question].cost) else { continue };
                let room = Room { size: room.size - 1, cost, ..room };
                for holds in [false, true] {
                    self.literals.push((question, holds));
                    bound = bound.min(self.try_literal(state, set.0, (room, may_grow), &mut frame)?);
                    self.literals.pop();
                }
            }
        }
        self.spare.push(frame);
        Ok(bound)
    }

    /// After the latest literal the list may end, a new rule may start, or the rule may grow.
    #[inline(always)]
    fn try_literal(
        &mut self,
        state: State,
        set: &[u64],
        (room, may_grow): (Room, bool),
        frame: &mut Frame,
    ) -> Result<Score, Stopped> {
        let (question, holds) = self.literals[self.literals.len() - 1];
        let (catch, lane) = (&frame.catches[question / LANES][usize::from(holds)], question % LANES);
        let (wrong, right, mut bound) = (catch.wrong.0[lane], catch.right.0[lane], catch.last.0[lane]);
        if bound <= self.slack(state) {
            self.runner.submit(self.tally.floor + state.loss + bound, self.model())?;
        }
        // A rule that gets nothing right could be dropped.
        if right == 0 || !self.fits(room, 1) {
            return Ok(bound);
        }
        // Dropping any rule costs at most what it gets right, and leaves a cheaper model.
        let by_worth = self.cheaper_loss - state.loss - right;
        let never = Score::MAX;
        let mut after_rule = if room.rules > 1 { wrong.max(by_worth) } else { never };
        // A rule with no loss gains nothing by catching less.
        let mut after_literal = match (may_grow && wrong > 0, room.rules > 1 && self.fits(room, 2)) {
            (false, _) => never,
            (true, true) => by_worth,
            (true, false) => by_worth.max(catch.last_bound.0[lane]),
        };
        if after_rule.min(after_literal) <= self.slack(state) {
            let Frame { caught, left, totals, .. } = frame;
            self.tally.narrow(caught, set, question, holds);
            // A literal that stops no cell could be dropped.
            if caught == set {
                return Ok(bound);
            }
            if after_rule <= self.slack(state) {
                left.clear();
                left.extend(state.left.iter().zip(&*caught).map(|(left, caught)| left & !caught));
                let room = Room { rules: room.rules - 1, ..room };
                after_rule =
                    after_rule.max(wrong + self.start_rule((left, totals), state.loss + wrong, room)?);
            }
            if after_literal <= self.slack(state) {
                self.tally.totals(caught, totals);
                let later = question + 1..self.tally.questions.len();
                after_literal = after_literal.max(self.extend(state, (caught, totals), room, later)?);
            }
        }
        bound = bound.min(after_rule).min(after_literal);
        Ok(bound)
    }

    /// Finishes the list with one rule or more.
    fn start_rule(
        &mut self,
        (left, totals): (&mut Vec<u64>, &mut Vec<Score>),
        loss: Score,
        room: Room,
    ) -> Result<Score, Stopped> {
        let words = left.len();
        // The last literal is found about as fast as it could be looked up.
        let remembered = self.fits(room, 2);
        left.extend([room.rules as u64, room.size as u64, room.cost]);
        let known = if remembered { self.memo.get(left) } else { 0 };
        self.runner.spend(32 + 4 * words)?;
        if self.tally.floor + loss + known > self.runner.limit() {
            return Ok(known);
        }
        self.tally.totals(&left[..words], totals);
        let state = State { left: &left[..words], totals, loss };
        self.rule_ends.push(self.literals.len());
        let bound = self.extend(state, (state.left, totals), room, 0..self.tally.questions.len())?;
        self.rule_ends.pop();
        if remembered {
            self.memo.raise(left, bound);
        }
        Ok(bound)
    }

    /// Whether there is room for this many more literals.
    fn fits(&self, room: Room, literals: usize) -> bool {
        room.size >= literals && room.cost >= literals as Cost * self.cheapest
    }

    /// The most that the cells left may lose.
    fn slack(&self, state: State) -> Score {
        self.runner.limit() - self.tally.floor - state.loss
    }

    /// The model that ends with the current rule.
    fn model(&self) -> Model {
        let tally = self.tally;
        let (mut left, mut totals, mut rules, mut start) = (tally.all.clone(), Vec::new(), Vec::new(), 0);
        for &end in self.rule_ends.iter().chain(&[self.literals.len()]) {
            let (literals, mut caught) = (&self.literals[start..end], left.clone());
            for &(question, holds) in literals {
                let before = std::mem::take(&mut caught);
                tally.narrow(&mut caught, &before, question, holds);
            }
            left.iter_mut().zip(&caught).for_each(|(left, caught)| *left &= !caught);
            tally.totals(&caught, &mut totals);
            let when =
                literals.iter().map(|&(question, holds)| tally.questions[question].literal(holds)).collect();
            rules.push(Rule { when, label: Tally::best_label(&totals, self.rule_label).0 });
            start = end;
        }
        tally.totals(&left, &mut totals);
        let (default, _) = Tally::best_label(&totals, self.rule_label.map(|label| Label(1 - label.0)));
        let rules = Rules { rules, default };
        if self.problem.limits.class == Class::Set { Model::Set(rules) } else { Model::List(rules) }
    }
}
