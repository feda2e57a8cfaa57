//! Spells a list or set with a stock of tests, literal by literal.
//!
//! While a rule is spelled, a row that is not yet decided either passes its literals so far or waits
//! for the later rules. Two such rows end alike if the rest of the stock cannot separate them, so the
//! floor of those groups bounds every completion. It tightens with each test that is used up.
//!
//! A best model of least size has no literal or rule that could be dropped. Its literals can be sorted
//! within a rule, and its rules can be sorted wherever their order has no effect.

use paretree_model::{Class, Label, Literal, Model, Problem, Rule, Rules, Stopped};

use crate::search::support::rounds::{Runner, Score};
use crate::search::support::stock::{Grouping, Stock};
use crate::search::support::table::{self, Table};

/// Submits the best list or set that uses up the stock, if it is within the limit.
pub(super) fn arrange(problem: &Problem, stock: Stock, runner: Runner) -> Result<(), Stopped> {
    let table = stock.table;
    let labels = table.channels + 1;
    let mut spelling = Spelling {
        table,
        stock,
        max_rules: runner.round.max_rules(),
        max_length: problem.limits.rule_length() as usize,
        runner,
        set_default: None,
        literals: Vec::new(),
        rules: Vec::new(),
        sums: vec![0; table.margins.len()],
        claims: vec![0; table.rows() * labels],
    };
    let mut rows: Vec<_> = (0..table.rows() as u32).map(|index| Row { index, claim: None }).collect();
    if problem.limits.class == Class::List {
        return spelling.extend(&mut rows, 0, table.base);
    }
    (0..labels).try_for_each(|default| {
        spelling.set_default = Some(Label::new(default));
        spelling.extend(&mut rows, 0, table.base)
    })
}

/// A row whose answer may still change.
#[derive(Clone, Copy)]
struct Row {
    index: u32,
    /// In a set with several labels for its rules: that of the rules which fire here so far.
    claim: Option<Label>,
}

/// A literal over a test of the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Letter {
    test: usize,
    negated: bool,
    branch: u32,
}

struct Spelling<'a> {
    table: &'a Table,
    stock: Stock<'a>,
    runner: Runner<'a>,
    max_rules: usize,
    max_length: usize,
    /// The default of a set. A list chooses its default last.
    set_default: Option<Label>,
    literals: Vec<Letter>,
    /// The range of each finished rule in `literals`, and its label.
    rules: Vec<(usize, usize, Label)>,
    /// Zeros, for summing the rows with no claim by group, and the others by group and claim.
    sums: Vec<Score>,
    claims: Vec<Score>,
}

impl Spelling<'_> {
    /// Adds a literal to the current rule, which the rows from `waiting` on pass so far. `loss` is the
    /// loss if all of `rows` got label 0. Only the passing rows are reordered.
    fn extend(&mut self, rows: &mut [Row], waiting: usize, loss: Score) -> Result<(), Stopped> {
        let previous = self.literals[self.rule_start()..].last().copied();
        let starts_set_rule = previous.is_none() && self.set_default.is_some();
        // The rules of a set are sorted, and no test may be left over.
        for test in self.stock.tests().take(if starts_set_rule { 1 } else { usize::MAX }) {
            if previous.is_some_and(|previous| previous.test > test) {
                continue;
            }
            self.stock.take(test);
            let grouping = self.stock.grouping();
            let arity = self.table.arities[test];
            for negated in [false, true].into_iter().take(if arity == 2 { 1 } else { 2 }) {
                for letter in (0..arity).map(|branch| Letter { test, negated, branch }) {
                    if Some(letter) > previous {
                        self.literals.push(letter);
                        self.try_letter(rows, waiting, loss, &grouping)?;
                        self.literals.pop();
                    }
                }
            }
            self.stock.put_back(test);
        }
        Ok(())
    }

    fn try_letter(
        &mut self,
        rows: &mut [Row],
        waited: usize,
        loss: Score,
        rest: &Grouping,
    ) -> Result<(), Stopped> {
        self.runner.spend(16 + 4 * rows.len() * self.table.channels)?;
        let Letter { test, negated, branch } = self.literals[self.literals.len() - 1];
        let mut waiting = waited;
        for at in waited..rows.len() {
            let fails = (self.table.branch(rows[at].index as usize, test) == branch) == negated;
            rows.swap(waiting, at);
            waiting += usize::from(fails);
        }
        let length = self.literals.len() - self.rule_start();
        // A literal that stops no row could be dropped, unless it is a whole rule that contests claims.
        if waiting == rows.len() || (waiting == waited && !(length == 1 && self.has_claims())) {
            return Ok(());
        }
        let with_waiting = loss - self.best_gain(&rows[..waiting], rest);
        if with_waiting - self.best_gain(&rows[waiting..], rest) > self.runner.limit() {
            return Ok(());
        }
        let room_in_later_rules = (self.max_rules - self.rules.len() - 1).saturating_mul(self.max_length);
        if self.stock.size() <= room_in_later_rules {
            if self.has_claims() {
                self.claim(rows, waiting, loss)?;
            } else {
                self.decide(rows, waiting, loss, with_waiting)?;
            }
        }
        if length < self.max_length && waiting > waited {
            self.extend(rows, waiting, loss)?;
        }
        Ok(())
    }

    /// Ends a rule whose label is final for the rows that it fires on.
    fn decide(
        &mut self,
        rows: &[Row],
        waiting: usize,
        loss: Score,
        with_waiting: Score,
    ) -> Result<(), Stopped> {
        let (label, gain) =
            self.answer(&rows[waiting..], self.set_default.map(|default| Label(1 - default.0)));
        if with_waiting - gain > self.runner.limit() {
            return Ok(());
        }
        self.end_rule(label, rows[..waiting].to_vec(), loss - gain)
    }

    /// Ends a rule of a set in which a later rule may still disagree.
    fn claim(&mut self, rows: &[Row], waiting: usize, loss: Score) -> Result<(), Stopped> {
        let default = self.set_default.unwrap_or_default();
        for label in (0..=self.table.channels).map(Label::new).filter(|&label| label != default) {
            let (mut open, mut loss) = (rows[..waiting].to_vec(), loss);
            for row in &rows[waiting..] {
                if row.claim.is_none_or(|claim| claim == label) {
                    open.push(Row { claim: Some(label), ..*row });
                } else {
                    loss -= table::margin(self.table.margins(row.index as usize), default);
                }
            }
            let rest = self.stock.grouping();
            self.runner.spend(4 * rows.len() * self.table.channels)?;
            if loss - self.best_gain(&open, &rest) <= self.runner.limit() {
                self.end_rule(label, open, loss)?;
            }
        }
        Ok(())
    }

    fn end_rule(&mut self, label: Label, mut open: Vec<Row>, loss: Score) -> Result<(), Stopped> {
        let start = self.rule_start();
        // A set may repeat a condition under another label, to give its rows the default.
        let unsorted = |&(before, _, other): &(usize, usize, Label)| {
            (other == label || self.set_default.is_some())
                && (&self.literals[before..start], other) >= (&self.literals[start..], label)
        };
        if self.rules.last().is_some_and(unsorted) {
            return Ok(());
        }
        self.rules.push((start, self.literals.len(), label));
        if self.stock.size() > 0 {
            self.extend(&mut open, 0, loss)?;
        } else {
            let (default, gain) = self.answer(&open, self.set_default);
            if loss - gain <= self.runner.limit() {
                self.runner.submit(loss - gain, self.model(default))?;
            }
        }
        self.rules.pop();
        Ok(())
    }

    /// The given label or else the best one, and the gain when it goes to each row with no claim.
    fn answer(&mut self, rows: &[Row], given: Option<Label>) -> (Label, Score) {
        let table = self.table;
        let margins = |row: &Row| table.margins(row.index as usize);
        let label = given.unwrap_or_else(|| {
            let sums = &mut self.sums[..table.channels];
            rows.iter().for_each(|row| table::add(sums, margins(row), 1));
            let label = table::best_label(sums);
            sums.fill(0);
            label
        });
        (label, rows.iter().map(|row| table::margin(margins(row), row.claim.unwrap_or(label))).sum())
    }

    /// The most that these rows can gain, if those of one group and claim end alike. A claimed row ends
    /// with its claim or the default.
    fn best_gain(&mut self, rows: &[Row], grouping: &Grouping) -> Score {
        let (table, channels) = (self.table, self.table.channels);
        let group = |row: &Row| grouping.group[row.index as usize] as usize;
        if channels == 1 {
            rows.iter().for_each(|row| self.sums[group(row)] += table.margins[row.index as usize]);
            return self.sums[..grouping.len()].iter_mut().map(|sum| std::mem::take(sum).max(0)).sum();
        }
        let mut gain = 0;
        for row in rows {
            let margins = table.margins(row.index as usize);
            if let (Some(claim), Some(default)) = (row.claim, self.set_default) {
                gain += table::margin(margins, default);
                self.claims[group(row) * (channels + 1) + claim.index()] +=
                    table::margin(margins, claim) - table::margin(margins, default);
            } else {
                table::add(&mut self.sums[group(row) * channels..][..channels], margins, 1);
            }
        }
        let sums = &mut self.sums[..grouping.len() * channels];
        gain += sums.chunks_exact(channels).map(table::gain).sum::<Score>();
        sums.fill(0);
        let claims = &mut self.claims[..grouping.len() * (channels + 1)];
        gain + claims.iter_mut().map(|sum| std::mem::take(sum).max(0)).sum::<Score>()
    }

    /// Whether rules may disagree. With two labels, a set is a list whose rules all have one label.
    fn has_claims(&self) -> bool {
        self.set_default.is_some() && self.table.channels > 1
    }

    fn rule_start(&self) -> usize {
        self.rules.last().map_or(0, |&(_, end, _)| end)
    }

    fn model(&self, default: Label) -> Model {
        let literal = |&Letter { test, negated, branch }: &Letter| Literal {
            predicate: self.table.predicates[test],
            branch,
            negated,
        };
        let rule = |&(start, end, label): &(usize, usize, Label)| Rule {
            when: self.literals[start..end].iter().map(literal).collect(),
            label,
        };
        let rules = Rules { rules: self.rules.iter().map(rule).collect(), default };
        if self.set_default.is_some() { Model::Set(rules) } else { Model::List(rules) }
    }
}
