//! Applies a report's models to a table. Scoring, `predict` and `evaluate` all come through here.
//!
//! The whole table flows through a model at once, as sets of rows. Invariant: the sets of a
//! [`Prediction`]'s answers partition the rows.

use std::collections::BTreeMap;

use paretree_model::{Branch, Ensemble, Graph, Literal, Model, PredicateId, Rule, Rules, Target};
use rayon::prelude::*;

use super::leaf::{edges, places};
use super::rows::Rows;
use crate::Result;
use crate::predicate::Predicate;
use crate::table::Table;

/// Below this many rows, handing work to other threads costs more than it saves.
pub(super) const PARALLEL_ROWS: usize = 20_000;

/// The rows of a table that take each branch of some predicates.
#[derive(Debug)]
pub struct Branches {
    rows: usize,
    splits: BTreeMap<PredicateId, Split>,
}

#[derive(Debug)]
struct Split {
    taken: Vec<Rows>,
    missing: usize,
    unseen: usize,
}

/// A model's answer for each row of a table.
#[derive(Debug)]
pub struct Prediction<'a> {
    rows: usize,
    /// The rows that each leaf covers, in the order of a point's `leaves`.
    pub(super) leaves: Vec<Rows>,
    /// The rows that get each answer.
    pub(super) answers: BTreeMap<&'a str, Rows>,
    /// An ensemble's members, whose leaves follow each other in `leaves`.
    members: Vec<Member<'a>>,
}

#[derive(Debug)]
struct Member<'a> {
    leaves: usize,
    answers: BTreeMap<&'a str, Rows>,
}

impl Branches {
    /// Finds the columns by name. Only those that these models test must be there.
    pub fn new<'a>(
        predicates: &[Predicate],
        models: impl IntoIterator<Item = &'a Model<String>>,
        table: &Table,
    ) -> Result<Self> {
        let mut tested: Vec<_> = models.into_iter().flat_map(Model::tests).collect();
        tested.sort_unstable();
        tested.dedup();
        let split = |&id: &PredicateId| {
            let predicate = &predicates[id.index()];
            let found = predicate.branches(table)?;
            let taken = (0..predicate.arity()).map(|branch| Rows::with_code(&found.of_row, branch)).collect();
            Ok((id, Split { taken, missing: found.missing, unseen: found.unseen }))
        };
        let splits: Vec<Result<_>> = if table.rows < PARALLEL_ROWS {
            tested.iter().map(split).collect()
        } else {
            tested.par_iter().map(split).collect()
        };
        Ok(Self { rows: table.rows, splits: splits.into_iter().collect::<Result<_>>()? })
    }

    /// The predicates that met missing values, and on how many rows.
    pub fn missing(&self) -> impl Iterator<Item = (PredicateId, usize)> {
        self.splits.iter().map(|(&id, split)| (id, split.missing)).filter(|&(_, rows)| rows > 0)
    }

    /// The predicates that met a category in none of their groups, and on how many rows.
    pub fn unseen(&self) -> impl Iterator<Item = (PredicateId, usize)> {
        self.splits.iter().map(|(&id, split)| (id, split.unseen)).filter(|&(_, rows)| rows > 0)
    }

    /// The branch that a row takes.
    pub fn branch(&self, predicate: PredicateId, row: usize) -> Branch {
        self.splits[&predicate].taken.iter().take_while(|rows| !rows.contains(row)).count() as Branch
    }

    /// Applies one of the models that this was made for.
    pub fn apply<'a>(&self, model: &'a Model<String>) -> Prediction<'a> {
        let leaves = match model {
            Model::Tree(graph) | Model::Diagram(graph) => self.through_graph(graph),
            Model::List(list) => self.through_list(list),
            Model::Set(set) => self.through_set(set),
            Model::Ensemble(ensemble) => return self.through_vote(ensemble),
        };
        let mut answers = BTreeMap::new();
        for ((_, label), rows) in places(model).into_iter().zip(&leaves) {
            let answer = answers.entry(label).or_insert_with(|| Rows::none(self.rows));
            match model {
                Model::Set(set) if label != set.default => {
                    answer.add(&rows.without(&leaves[set.rules.len()]))
                }
                _ => answer.add(rows),
            }
        }
        Prediction { rows: self.rows, leaves, answers, members: Vec::new() }
    }

    fn through_vote<'a>(&self, ensemble: &'a Ensemble<String>) -> Prediction<'a> {
        let (mut leaves, mut members) = (Vec::new(), Vec::new());
        for own in ensemble.members.iter().map(|member| self.apply(member)) {
            members.push(Member { leaves: own.leaves.len(), answers: own.answers });
            leaves.extend(own.leaves);
        }
        // Each label in turn takes the rows on which it has more votes than every label before it.
        let mut most = vec![Rows::none(self.rows); members.len()];
        let mut taken = Vec::new();
        for label in &ensemble.ties {
            let mut ahead = Rows::none(self.rows);
            let votes = members.iter().filter_map(|member| member.answers.get(label.as_str()));
            for (own, most) in Rows::in_at_least(votes).iter().zip(&mut most) {
                ahead.add(&own.without(most));
                most.add(own);
            }
            taken.push((label.as_str(), ahead));
        }
        let (mut answers, mut later) = (BTreeMap::new(), Rows::none(self.rows));
        for (label, ahead) in taken.into_iter().rev() {
            answers.insert(label, ahead.without(&later));
            later.add(&ahead);
        }
        Prediction { rows: self.rows, leaves, answers, members }
    }

    fn through_graph(&self, graph: &Graph<String>) -> Vec<Rows> {
        let Target::Node(root) = graph.root else { return vec![Rows::all(self.rows)] };
        let mut arrived = vec![Rows::none(self.rows); graph.nodes.len()];
        arrived[root.index()] = Rows::all(self.rows);
        let mut leaves = Vec::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let taken = &self.splits[&node.predicate].taken;
            for edge in edges(node) {
                let mut parts =
                    edge.branches.iter().map(|&branch| arrived[index].and(&taken[branch as usize]));
                let mut rows = parts.next().expect("an edge has a branch");
                parts.for_each(|part| rows.add(&part));
                match edge.target {
                    Target::Node(child) => arrived[child.index()].add(&rows),
                    Target::Label(_) => leaves.push(rows),
                }
            }
        }
        leaves
    }

    fn through_list(&self, list: &Rules<String>) -> Vec<Rows> {
        let mut undecided = Rows::all(self.rows);
        let mut leaves = Vec::new();
        for rule in &list.rules {
            let fired = self.firing(rule, undecided.clone());
            undecided = undecided.without(&fired);
            leaves.push(fired);
        }
        leaves.push(undecided);
        leaves
    }

    fn through_set(&self, set: &Rules<String>) -> Vec<Rows> {
        let all = Rows::all(self.rows);
        let mut leaves: Vec<_> = set.rules.iter().map(|rule| self.firing(rule, all.clone())).collect();
        let mut by_label = BTreeMap::new();
        for (rule, fired) in set.rules.iter().zip(&leaves) {
            by_label.entry(&rule.label).or_insert_with(|| Rows::none(self.rows)).add(fired);
        }
        let (mut claimed, mut default) = (Rows::none(self.rows), Rows::none(self.rows));
        for fired in by_label.values() {
            default.add(&claimed.and(fired));
            claimed.add(fired);
        }
        default.add(&all.without(&claimed));
        leaves.push(default);
        leaves
    }

    fn firing(&self, rule: &Rule<String>, among: Rows) -> Rows {
        rule.when.iter().fold(among, |rows, &Literal { predicate, branch, negated }| {
            let taken = &self.splits[&predicate].taken[branch as usize];
            if negated { rows.without(taken) } else { rows.and(taken) }
        })
    }
}

impl<'a> Prediction<'a> {
    /// For each row, the position in a point's `leaves` of one that gives its answer. In an ensemble, it
    /// is a leaf of the first member that votes for the winner.
    pub fn deciding_leaves(&self) -> Vec<u32> {
        let mut deciding = vec![0; self.rows];
        // Within one model only a set's leaves overlap. Its default comes last, and so takes the rows in dispute.
        let mut mark = |leaves: std::ops::Range<usize>, among: &Rows| {
            for leaf in leaves {
                self.leaves[leaf].and(among).iter().for_each(|row| deciding[row] = leaf as u32);
            }
        };
        let mut end = self.leaves.len();
        for member in self.members.iter().rev() {
            let mut wins = Rows::none(self.rows);
            member.answers.iter().for_each(|(label, rows)| wins.add(&rows.and(&self.answers[label])));
            mark(end - member.leaves..end, &wins);
            end -= member.leaves;
        }
        mark(0..end, &Rows::all(self.rows));
        deciding
    }

    /// The answer for each row.
    pub fn labels(&self) -> Vec<&'a str> {
        let mut labels = vec![""; self.rows];
        for (label, rows) in &self.answers {
            rows.iter().for_each(|row| labels[row] = label);
        }
        labels
    }
}
