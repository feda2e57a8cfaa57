//! Lists and sets: one row of literals, cut into rules.
//!
//! Each used slot holds a literal and its rule's label, and says whether the rule ends there. So the
//! formula grows with the size, and not with the number of rules times their length.

mod list;
mod literal;
mod order;
mod set;

use paretree_model::{Class, Label, Model, Problem, Rule, Rules};
use rustsat::types::Lit;

use crate::formula::{Formula, Halt, Solution, chosen};
use crate::slot::Slot;
use crate::{Counter, Demand};
use literal::Condition;

/// The variables that spell a list or set.
pub(crate) struct RuleShape {
    pub slots: Vec<Slot>,
    /// For each slot: it is the last of its rule.
    pub ends: Vec<Lit>,
    conditions: Vec<Condition>,
    /// By slot and label.
    labels: Vec<Vec<Lit>>,
    default: Vec<Lit>,
    /// For each slot and each earlier one: both are used and have the same label.
    agree: Vec<Vec<Lit>>,
}

impl RuleShape {
    pub fn new(problem: &Problem, slots: Vec<Slot>, formula: &mut Formula) -> Result<Self, Halt> {
        let always = !formula.any(&[]);
        let default = formula.choice(always, problem.cells.labels());
        let (mut conditions, mut labels, mut agree) = (Vec::new(), Vec::<Vec<Lit>>::new(), Vec::new());
        for slot in &slots {
            conditions.push(Condition::new(problem, slot, formula)?);
            let own = formula.choice(slot.used, default.len());
            agree.push(labels.iter().map(|earlier| same_label(earlier, &own, slot, formula)).collect());
            labels.push(own);
        }
        let shape = Self { ends: formula.fresh_many(slots.len()), slots, conditions, labels, default, agree };
        shape.cut_into_rules(formula);
        shape.limit_rules(problem, formula)?;
        order::sort(&shape, problem, formula)?;
        if problem.limits.class == Class::List {
            list::restrict(&shape, formula);
        } else {
            set::restrict(&shape, formula);
        }
        Ok(shape)
    }

    /// Only a used slot ends a rule. One that does not is followed by a used slot with its label.
    fn cut_into_rules(&self, formula: &mut Formula) {
        for (at, (slot, &ends)) in self.slots.iter().zip(&self.ends).enumerate() {
            formula.imply([ends], [slot.used]);
            formula.imply([slot.used, !ends], self.agree.get(at + 1).map(|next| next[at]));
        }
    }

    fn limit_rules(&self, problem: &Problem, formula: &mut Formula) -> Result<(), Halt> {
        let length = problem.limits.rule_length() as usize;
        for (start, after) in self.slots.iter().skip(length).enumerate() {
            formula.imply([after.used], self.ends[start..start + length].iter().copied());
        }
        let rules: Vec<_> = self.ends.iter().map(|&ends| (ends, 1)).collect();
        Counter::require(&rules, problem.limits.rules().into(), formula)
    }

    /// For each slot, a literal that holds exactly if a rule ends there and fires for the cell.
    fn fires(&self, problem: &Problem, cell: usize, formula: &mut Formula) -> Vec<Lit> {
        // The previous slot's rule goes on, and one of its literals has failed.
        let mut failed: Option<Lit> = None;
        let mut fires = Vec::new();
        for ((slot, condition), &ends) in self.slots.iter().zip(&self.conditions).zip(&self.ends) {
            let holds = condition.holds(problem, slot, cell, formula);
            let alive = failed.map_or(holds, |failed| formula.both(holds, !failed));
            fires.push(formula.both(alive, ends));
            failed = Some(formula.both(!alive, !ends));
        }
        fires
    }

    /// `met` implies that the cell gets an accepted label.
    pub fn meet(&self, problem: &Problem, demand: &Demand, met: Lit, formula: &mut Formula) {
        let fires = self.fires(problem, demand.cell, formula);
        if problem.limits.class == Class::List {
            list::meet(self, demand, met, &fires, formula);
        } else {
            set::meet(self, demand, met, &fires, formula);
        }
    }

    pub fn decode(&self, class: Class, solution: Solution) -> Model {
        let label = |options| Label::new(chosen(options, solution).expect("the clauses choose a label"));
        let (mut rules, mut when) = (Vec::new(), Vec::new());
        for (at, slot) in self.slots.iter().enumerate() {
            when.extend(self.conditions[at].decode(slot, solution));
            if solution(self.ends[at]) {
                rules.push(Rule { when: std::mem::take(&mut when), label: label(&self.labels[at]) });
            }
        }
        let rules = Rules { rules, default: label(&self.default) };
        if class == Class::List { Model::List(rules) } else { Model::Set(rules) }
    }
}

fn same_label(earlier: &[Lit], own: &[Lit], slot: &Slot, formula: &mut Formula) -> Lit {
    let same = formula.fresh();
    formula.imply([same], [slot.used]);
    for (&first, &second) in earlier.iter().zip(own) {
        formula.imply([first, second], [same]);
        formula.imply([same, first], [second]);
        formula.imply([same, second], [first]);
    }
    same
}
