//! Lists and sets by covering: each rule takes literals until it fires on no cell that refuses its label.

use std::cmp::Reverse;

use itertools::Itertools;
use paretree_model::{Class, Label, Literal, Rule, Rules, Stopped};
use rand::RngExt;

use super::Builder;
use super::scan::Group;

/// A list's next rule, and a set's default, is chosen among so many of the commonest labels.
const LABELS_TRIED: usize = 3;
/// A literal is chosen on at most so many wanted and barred cells. More are slower and no better.
const SAMPLE: usize = 512;

impl Builder<'_> {
    /// The best of a few lists or sets. After the first time, they keep some rules of the last one.
    pub(super) fn rules(&mut self, last: Option<&Rules>) -> Result<Option<Rules>, Stopped> {
        let size = |rules: &Rules| literals(&rules.rules);
        let most = last.map_or(self.task.problem.limits.max_size, size);
        let mut kept = last.map_or(Vec::new(), |last| last.rules.clone());
        if self.task.problem.limits.class == Class::List {
            kept.truncate(self.dice.random_range(0..kept.len().max(1)));
            return self.cover(kept, None, most);
        }
        if let Some(last) = last.filter(|_| !self.dice.random_ratio(1, 16)) {
            kept.retain(|_| self.dice.random_ratio(2, 3));
            return self.cover(kept, Some(last.default), most);
        }
        let mut best = None;
        for default in self.commonest(&self.task.cells) {
            let most = best.as_ref().map_or(most, size);
            best = self.cover(Vec::new(), Some(default), most)?.or(best);
        }
        Ok(best)
    }

    /// Adds rules until the cells that are left accept the default, which only a set has beforehand.
    fn cover(
        &mut self,
        mut rules: Vec<Rule>,
        default: Option<Label>,
        most: u32,
    ) -> Result<Option<Rules>, Stopped> {
        let (task, accepted) = (self.task, &self.task.accepted);
        let mut open = task.cells.clone();
        open.retain(|&cell| default.is_none_or(|default| !accepted.accepts(cell, default)));
        for rule in &rules {
            self.budget.check()?;
            open.retain(|&cell| !self.fires(&rule.when, cell));
        }
        while literals(&rules) <= most {
            let last =
                if default.is_some() { default.filter(|_| open.is_empty()) } else { accepted.common(&open) };
            if let Some(default) = last {
                return Ok(Some(Rules { rules, default }));
            }
            let mut options = Vec::new();
            for label in
                self.commonest(&open).into_iter().take(if default.is_some() { 1 } else { usize::MAX })
            {
                // Where a set's rules disagree the default answers, so they share no cell at all.
                let refuses = |&cell: &usize| {
                    !accepted.accepts(cell, label) || default.is_some() && self.is_taken(&rules, label, cell)
                };
                let wanted = open.iter().copied().filter(|&cell| accepted.accepts(cell, label)).collect();
                let barred = if default.is_some() { &task.cells } else { &open };
                let barred = barred.iter().copied().filter(refuses).collect();
                options.extend(self.rule(label, wanted, barred)?);
            }
            let worth = |(rule, covered): &(Rule, usize)| *covered as f64 / rule.when.len() as f64;
            let Some((rule, _)) = options.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))) else {
                break;
            };
            open.retain(|&cell| !self.fires(&rule.when, cell));
            rules.push(rule);
        }
        Ok(None)
    }

    /// Whether a rule for another label fires on a cell that accepts both.
    fn is_taken(&self, rules: &[Rule], label: Label, cell: usize) -> bool {
        self.task.accepted.of(cell).len() > 1
            && rules.iter().any(|rule| rule.label != label && self.fires(&rule.when, cell))
    }

    /// A rule that fires on many wanted cells and on no barred one, and the number of the former.
    fn rule(
        &mut self,
        label: Label,
        wanted: Vec<usize>,
        barred: Vec<usize>,
    ) -> Result<Option<(Rule, usize)>, Stopped> {
        let (mut when, mut left) = (Vec::new(), [barred.clone(), wanted.clone()]);
        while !left[0].is_empty() {
            let seen = left.each_ref().map(|cells| {
                cells.iter().copied().step_by(cells.len().div_ceil(SAMPLE).max(1)).collect_vec()
            });
            let totals = seen.each_ref().map(|cells| cells.len() as u32);
            let kinds = [vec![0; seen[0].len()], vec![1; seen[1].len()]].concat();
            let group = Group { cells: &seen.concat(), kinds, totals: totals.to_vec() };
            // The gain of FOIL. Any split that keeps a wanted cell and sheds a barred one beats the others.
            let surprise = |[barred, wanted]: [u32; 2]| (f64::from(barred + wanted) / f64::from(wanted)).ln();
            let before = surprise(totals);
            let gain = |side: [u32; 2]| match side {
                [barred, wanted] if wanted == 0 || barred == totals[0] => 0.0,
                _ => (f64::from(side[1]) * (before - surprise(side))).max(0.0) + 1e-9,
            };
            let gains = |inside: &[u32]| {
                [[totals[0] - inside[0], totals[1] - inside[1]], [inside[0], inside[1]]].map(gain)
            };
            let score = |inside: &[u32]| gains(inside).into_iter().fold(0.0, f64::max);
            let chance = self.chance();
            let Some(predicate) = self.scanner.best(&group, score, chance, &self.budget)? else {
                return Ok(None);
            };
            let branch_of = |cell: &usize| self.task.problem.branch(predicate, *cell);
            let [low, high] = gains(&seen.each_ref().map(|cells| cells.iter().map(branch_of).sum()));
            let branch = u32::from(high > low);
            left.iter_mut().for_each(|cells| cells.retain(|cell| branch_of(cell) == branch));
            when.push(Literal { predicate, branch, negated: false });
        }
        for at in (0..when.len()).rev() {
            self.budget.check()?;
            let literal = when.remove(at);
            if barred.iter().any(|&cell| self.fires(&when, cell)) {
                when.insert(at, literal);
            }
        }
        let covered = wanted.iter().filter(|&&cell| self.fires(&when, cell)).count();
        Ok((!when.is_empty() && covered > 0).then_some((Rule { when, label }, covered)))
    }

    fn fires(&self, when: &[Literal], cell: usize) -> bool {
        when.iter().all(|literal| literal.holds(self.task.problem.branch(literal.predicate, cell)))
    }

    fn commonest(&self, cells: &[usize]) -> Vec<Label> {
        let mut counts = vec![0; self.task.accepted.labels];
        cells
            .iter()
            .flat_map(|&cell| self.task.accepted.of(cell))
            .for_each(|label| counts[label.index()] += 1);
        let met = (0..counts.len()).filter(|&label| counts[label] > 0);
        met.sorted_by_key(|&label| Reverse(counts[label])).take(LABELS_TRIED).map(Label::new).collect()
    }
}

fn literals(rules: &[Rule]) -> u32 {
    rules.iter().map(|rule| rule.when.len() as u32).sum()
}
