//! The literal in one slot: a branch of the slot's predicate, or its negation.

use paretree_model::{Branch, Literal, Problem};
use rustsat::types::Lit;

use crate::formula::{Formula, Halt, Solution, chosen};
use crate::slot::Slot;

pub(super) struct Condition {
    /// For each branch: the literal names it.
    pub branch: Vec<Lit>,
    /// Never set with two branches, where it would only name the other one.
    pub negated: Lit,
    /// By feature and level: the slot tests this feature, and the literal fails, or holds, at this level.
    verdicts: Vec<Vec<[Lit; 2]>>,
}

impl Condition {
    pub fn new(problem: &Problem, slot: &Slot, formula: &mut Formula) -> Result<Self, Halt> {
        let (branch, negated) = (formula.choice(slot.used, slot.has.len()), formula.fresh());
        formula.imply([negated], slot.has.get(2).copied());
        let mut admits = Vec::new();
        for (&named, &has) in branch.iter().zip(&slot.has) {
            formula.imply([named], [has]);
            let ways = [formula.both(named, !negated), formula.both(!named, negated)];
            admits.push(formula.any(&ways));
        }
        let mut verdicts = Vec::new();
        for (at, feature) in problem.features().iter().enumerate() {
            formula.check()?;
            let verdict = |level| {
                let [fails, holds] = [formula.fresh(), formula.fresh()];
                formula.imply([fails], [slot.tests[at]]);
                formula.imply([holds], [slot.tests[at]]);
                formula.add([!fails, !holds]);
                for (taken, route) in slot.routes(at, level) {
                    formula.imply([route, admits[taken]], [holds]);
                    formula.imply([route, !admits[taken]], [fails]);
                }
                [fails, holds]
            };
            verdicts.push((0..feature.levels).map(verdict).collect());
        }
        Ok(Self { branch, negated, verdicts })
    }

    /// A literal that holds exactly if the slot is used and the cell satisfies its literal.
    pub fn holds(&self, problem: &Problem, slot: &Slot, cell: usize, formula: &mut Formula) -> Lit {
        let features = problem.features().iter().zip(&self.verdicts);
        let verdicts = features.map(|(feature, verdicts)| verdicts[feature.codes[cell] as usize]);
        let holds = formula.fresh();
        formula.imply([holds], verdicts.clone().map(|[_, holds]| holds));
        formula.imply([slot.used, !holds], verdicts.map(|[fails, _]| fails));
        holds
    }

    pub fn decode(&self, slot: &Slot, solution: Solution) -> Option<Literal> {
        let branch = chosen(&self.branch, solution)? as Branch;
        Some(Literal { predicate: slot.decode(solution)?, branch, negated: solution(self.negated) })
    }
}
