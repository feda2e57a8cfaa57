//! A partial list or set: some of the final rules, each with some of its literals or weaker ones.
//!
//! So a partial rule fires wherever its final one does. A cell gets another answer only if a rule that
//! fires on it takes a literal that parts it from the rule's witnesses, or if a new rule fires on it.

use paretree_model::{Label, Model, Rule, Rules, Stopped};
use smallvec::SmallVec;

use super::literals::Literals;
use super::member::{Change, Member, Visit};
use crate::anytime::bits::Bits;

#[derive(Clone)]
pub(super) struct PartialRules<const IS_LIST: bool> {
    rules: Vec<PartialRule>,
    default: Label,
}

#[derive(Clone)]
struct PartialRule {
    label: Label,
    /// At most one of each chain.
    when: SmallVec<[usize; 6]>,
    /// The literals that the final rule may have.
    allowed: Bits,
    fires: Bits,
}

impl PartialRule {
    fn may_tighten(&self, literals: &Literals) -> bool {
        self.when.iter().any(|&old| literals.chains.get(old + 1) == Some(&literals.chains[old]))
    }
}

impl<const IS_LIST: bool> PartialRules<IS_LIST> {
    /// The rule that gives a cell its answer and, if a set's rules disagree there, one that contradicts it.
    fn deciding(&self, cell: usize) -> [Option<usize>; 2] {
        let mut firing = (0..self.rules.len()).filter(|&at| self.rules[at].fires.contains(cell));
        let first = firing.next();
        let disagrees =
            |&at: &usize| first.is_some_and(|first| self.rules[first].label != self.rules[at].label);
        [first, if IS_LIST { None } else { firing.find(disagrees) }]
    }

    /// Tries each literal that keeps a rule off the cell. Afterwards the rule is known to fire on it.
    fn narrow(&mut self, at: usize, change: &Change, visit: Visit<Self>) -> Result<bool, Stopped> {
        let literals = change.literals;
        for (weakest, strongest) in literals.failing(&self.rules[at].allowed, change.cell) {
            let when = &self.rules[at].when;
            let replaced = when.iter().position(|&old| literals.chains[old] == literals.chains[weakest]);
            if (change.spare > 0 || when.is_empty() || replaced.is_some()) && change.admits(strongest) {
                let mut new = self.clone();
                let rule = &mut new.rules[at];
                match replaced {
                    Some(replaced) => rule.when[replaced] = weakest,
                    None => rule.when.push(weakest),
                }
                rule.fires.keep(&literals.cells[weakest], true);
                if visit(new)? {
                    return Ok(true);
                }
            }
            (weakest..=strongest)
                .for_each(|tried| self.rules[at].allowed.0[tried / 64] &= !(1 << (tried % 64)));
        }
        Ok(false)
    }
}

impl<const IS_LIST: bool> Member for PartialRules<IS_LIST> {
    const STARTS_FROM_FIRST_CELL: bool = false;

    fn new(default: Label, _: &Literals) -> Self {
        Self { rules: Vec::new(), default }
    }

    /// A rule that has no literal yet will get one.
    fn size(&self) -> u32 {
        self.rules.iter().map(|rule| rule.when.len().max(1) as u32).sum()
    }

    fn regions(&self, literals: &Literals) -> Vec<(Label, Bits)> {
        let (mut regions, mut rest) = (Vec::with_capacity(self.rules.len() + 1), literals.all_cells.clone());
        for rule in &self.rules {
            let mut own = rule.fires.and(&rest);
            for other in self.rules.iter().filter(|other| !IS_LIST && other.label != rule.label) {
                own.keep(&other.fires, false);
            }
            rest.keep(&own, false);
            regions.push((rule.label, own));
        }
        regions.push((self.default, rest));
        regions
    }

    fn ways(&self, cell: usize, may_grow: bool, literals: &Literals) -> usize {
        let deciding = self.deciding(cell);
        let by_literal = |at: usize| {
            let rule = &self.rules[at];
            let is_open = may_grow || rule.when.is_empty() || rule.may_tighten(literals);
            if is_open { literals.count_failing(&rule.allowed, cell) } else { 0 }
        };
        // A new rule leaves its first literal to the next step, so it is more than one way.
        let places = if IS_LIST { 1 + deciding[0].unwrap_or(self.rules.len()) } else { 1 };
        deciding.into_iter().flatten().map(by_literal).sum::<usize>() + if may_grow { 4 * places } else { 0 }
    }

    fn extend(mut self, change: &Change, visit: Visit<Self>) -> Result<bool, Stopped> {
        let (deciding, literals) = (self.deciding(change.cell), change.literals);
        for at in deciding.into_iter().flatten() {
            if self.narrow(at, change, visit)? {
                return Ok(true);
            }
        }
        if change.spare == 0 || deciding[1].is_some() {
            return Ok(false);
        }
        let (end, mut labels) = (self.rules.len(), change.labels.to_vec());
        if !IS_LIST {
            // Beside a rule that fires, a rule for any other label brings about the default.
            if let Some(firing) = deciding[0] {
                let all = (0..change.label_count)
                    .map(Label::new)
                    .filter(|&label| label != self.rules[firing].label);
                labels = if labels.contains(&self.default) { all.collect() } else { Vec::new() };
            }
            labels.retain(|&label| label != self.default);
        }
        for at in if IS_LIST { 0..=deciding[0].unwrap_or(end) } else { end..=end } {
            for &label in &labels {
                let (allowed, fires) = (literals.holding[change.cell].clone(), literals.all_cells.clone());
                let mut new = self.clone();
                new.rules.insert(at, PartialRule { label, when: SmallVec::new(), allowed, fires });
                if visit(new)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn has_open_threshold(&self, literals: &Literals) -> bool {
        self.rules.iter().any(|rule| rule.may_tighten(literals))
    }

    fn unfinished(&self) -> u32 {
        self.rules.iter().filter(|rule| rule.when.is_empty()).count() as u32
    }

    fn finish(mut self, literals: &Literals, visit: Visit<Self>) -> Result<bool, Stopped> {
        let Some(at) = self.rules.iter().position(|rule| rule.when.is_empty()) else { return visit(self) };
        for literal in self.rules[at].allowed.clone().members() {
            (self.rules[at].when, self.rules[at].fires) =
                ([literal][..].into(), literals.cells[literal].clone());
            if visit(self.clone())? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn model(&self, literals: &Literals) -> Model {
        let rule = |rule: &PartialRule| {
            let mut when: Vec<_> = rule.when.iter().map(|&literal| literals.literals[literal]).collect();
            when.sort_unstable();
            Rule { when, label: rule.label }
        };
        let rules = Rules { rules: self.rules.iter().map(rule).collect(), default: self.default };
        if IS_LIST { Model::List(rules) } else { Model::Set(rules) }
    }
}
