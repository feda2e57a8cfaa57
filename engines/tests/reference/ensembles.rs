//! Writes down every ensemble: any members, with any labels in their leaves, under any order of ties.
//!
//! Its only short cut: of members that give the same answers at the same size and cost, one is kept.
//! It counts the votes by itself, and then has [`Problem::loss`] agree.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{Class, Cost, Label, Loss, Model, Problem};

use super::each_model;

/// A model, by its size, its cost and its answer in each cell.
type Member = ((u32, Cost, Vec<Label>), Model);

/// For each cost, the best of the models that the problem allows.
pub fn best_ensembles(problem: &Problem) -> BTreeMap<Cost, Loss> {
    let mut best = BTreeMap::new();
    extend(problem, &members(problem), &mut Vec::new(), &mut best);
    best
}

/// Every single model, by rising size.
fn members(problem: &Problem) -> Vec<Member> {
    let labels = || (0..problem.cells.labels()).map(Label::new);
    let mut members = BTreeMap::new();
    let mut add = |model: Model| {
        let answers = (0..problem.cells.len()).map(|cell| *model.decide(|id| problem.branch(id, cell)));
        members.entry((model.size(), problem.cost(&model), answers.collect())).or_insert(model);
    };
    labels().for_each(|label| add(Model::constant(problem.limits.class, label)));
    each_model(problem, &mut |shape| match problem.limits.class {
        _ if !problem.allows(&shape) => {}
        Class::Set => add(shape),
        _ => {
            for mut leaves in shape.labels().iter().map(|_| labels()).multi_cartesian_product() {
                add(shape.map(|id| id, |_| leaves.pop().unwrap()));
            }
        }
    });
    members.into_iter().collect()
}

fn extend<'a>(
    problem: &Problem,
    offered: &'a [Member],
    chosen: &mut Vec<&'a Member>,
    best: &mut BTreeMap<Cost, Loss>,
) {
    let room = problem.limits.max_size - chosen.iter().map(|member| member.0.0).sum::<u32>();
    for (at, member) in offered.iter().enumerate().take_while(|(_, member)| member.0.0 <= room) {
        chosen.push(member);
        judge(problem, chosen, best);
        if chosen.len() < problem.limits.ensemble as usize {
            extend(problem, &offered[at..], chosen, best);
        }
        chosen.pop();
    }
}

fn judge(problem: &Problem, chosen: &[&Member], best: &mut BTreeMap<Cost, Loss>) {
    let (cost, labels) = (chosen.iter().map(|member| member.0.1).sum(), problem.cells.labels());
    for ties in (0..labels).map(Label::new).permutations(labels).filter(|_| cost <= problem.max_cost()) {
        let answer = |cell: usize| {
            let against = |label: &&Label| chosen.iter().filter(|member| member.0.2[cell] != **label).count();
            *ties.iter().min_by_key(against).unwrap()
        };
        let loss = (0..problem.cells.len()).map(|cell| problem.cells.loss(cell, answer(cell))).sum();
        if best.get(&cost).is_none_or(|&known| loss < known) {
            let model = Model::vote(chosen.iter().map(|member| member.1.clone()).collect(), &ties);
            assert!(problem.allows(&model), "{model:?} is refused by {problem:?}");
            assert_eq!(
                (problem.cost(&model), problem.loss(&model)),
                (cost, loss),
                "{model:?} in {problem:?}"
            );
            best.insert(cost, loss);
        }
    }
}
