//! Turns a model into the steps and checks of a program.
//!
//! A [`Check`] of a value never holds for a missing or unseen one. So branches that include a
//! predicate's `otherwise` are written as an `else`, or as the negation of the other branches.

use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{Branch, Graph, Model, NodeId, PredicateId, Rule, Rules, Target};

use super::{Check, Comparison, Outcome, Program};
use crate::predicate::{Predicate, Test};
use crate::render::Words;
use crate::report::{Fit, Point, Trend, edges, ranges};
use crate::table::{ColumnType, MISSING_WORDS, date_text, iso_date, unicode_forms};

/// Parsers limit nesting, so a node this deep starts a step of its own.
const DEEPEST: usize = 8;

pub(super) struct Builder<'a, 'p> {
    pub program: &'p Program<'a>,
    pub point: &'a Point,
    pub predicates: &'a [Predicate],
    /// The user's own words for a missing value.
    pub missing: &'p [String],
}

impl<'a> Builder<'a, '_> {
    /// Its steps, whose names start with `prefix`, and its body.
    pub fn model(&self, model: &'a Model<String>, prefix: &str) -> (Vec<(String, Outcome<'a>)>, Outcome<'a>) {
        match model {
            Model::Tree(graph) | Model::Diagram(graph) => self.graph(graph, prefix),
            Model::List(rules) => (Vec::new(), self.rules(rules, false)),
            Model::Set(rules) => (Vec::new(), self.rules(rules, true)),
            Model::Ensemble(ensemble) => {
                let names =
                    (1..=ensemble.members.len()).map(|number| format!("member_{number}")).collect_vec();
                let mut steps = Vec::new();
                for (member, name) in ensemble.members.iter().zip(&names) {
                    let (own, body) = self.model(member, &format!("{name}_"));
                    steps.extend(own.into_iter().chain([(name.clone(), body)]));
                }
                (steps, Outcome::Vote(names, &ensemble.ties))
            }
        }
    }

    fn graph(&self, graph: &'a Graph<String>, prefix: &str) -> (Vec<(String, Outcome<'a>)>, Outcome<'a>) {
        let (mut depths, shared) = (vec![0; graph.nodes.len()], Words::shared_nodes(graph));
        let mut names = BTreeMap::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            if depths[index] == DEEPEST || shared.contains(&NodeId::new(index)) {
                depths[index] = 0;
                names.insert(NodeId::new(index), format!("{prefix}step_{}", names.len() + 2));
            }
            node.children().for_each(|child| depths[child.index()] = depths[index] + 1);
        }
        let steps = names.iter().rev().map(|(&node, name)| (name.clone(), self.node(graph, node, &names)));
        (steps.collect(), self.target(graph, &graph.root, &names))
    }

    fn target(
        &self,
        graph: &'a Graph<String>,
        target: &'a Target<String>,
        steps: &BTreeMap<NodeId, String>,
    ) -> Outcome<'a> {
        match target {
            Target::Label(label) => self.point.fit(label).map_or(Outcome::Label(label), |fit| self.fit(fit)),
            Target::Node(id) => {
                steps.get(id).cloned().map_or_else(|| self.node(graph, *id, steps), Outcome::Step)
            }
        }
    }

    fn fit(&self, Fit { value, trend, .. }: &Fit) -> Outcome<'a> {
        let line = trend.iter().map(|Trend { column, centre, slope }| {
            let variable = &self.program.input(column).variable;
            let (plus, minus) = (if *slope < 0.0 { '-' } else { '+' }, if *centre < 0.0 { '+' } else { '-' });
            let line =
                format!("{value:?} {plus} {:?} * ({variable} {minus} {:?})", slope.abs(), centre.abs());
            (Check::Present(variable.clone()), Outcome::Number(line))
        });
        first(line.collect(), Outcome::Number(format!("{value:?}")))
    }

    fn node(&self, graph: &'a Graph<String>, id: NodeId, steps: &BTreeMap<NodeId, String>) -> Outcome<'a> {
        let node = &graph.nodes[id.index()];
        let otherwise = &node.branches[self.predicates[node.predicate.index()].otherwise as usize];
        let cases = edges(node).into_iter().filter(|edge| edge.target != otherwise).map(|edge| {
            (
                self.takes(node.predicate, &|branch| edge.branches.contains(&branch)),
                self.target(graph, edge.target, steps),
            )
        });
        first(cases.collect(), self.target(graph, otherwise, steps))
    }

    /// A set is a list that first gives the default where rules of several labels fire.
    fn rules(&self, rules: &'a Rules<String>, is_set: bool) -> Outcome<'a> {
        let fires = |rule: &Rule<String>| {
            Check::All(
                rule.when
                    .iter()
                    .map(|literal| self.takes(literal.predicate, &|branch| literal.holds(branch)))
                    .collect(),
            )
        };
        let claims = |label: &String| {
            Check::Any(rules.rules.iter().filter(|rule| rule.label == *label).map(fires).collect())
        };
        let labels = rules.rules.iter().map(|rule| &rule.label).unique().collect_vec();
        let conflict = (is_set && labels.len() > 1).then(|| {
            (Check::Several(labels.into_iter().map(claims).collect()), Outcome::Label(&rules.default))
        });
        let cases = rules.rules.iter().map(|rule| (fires(rule), Outcome::Label(&rule.label)));
        first(conflict.into_iter().chain(cases).collect(), Outcome::Label(&rules.default))
    }

    /// That a predicate takes one of these branches.
    fn takes(&self, id: PredicateId, taken: &dyn Fn(Branch) -> bool) -> Check {
        let predicate = &self.predicates[id.index()];
        if taken(predicate.otherwise) {
            return Check::Not(Box::new(self.takes(id, &|branch| !taken(branch))));
        }
        let formula =
            self.program.derived.iter().find(|derived| Some(derived.1) == predicate.expression.as_ref());
        let (variable, kind) = match formula {
            Some((variable, _)) => (variable, ColumnType::Number),
            None => {
                (&self.program.input(&predicate.column).variable, self.program.input(&predicate.column).kind)
            }
        };
        let compare = |comparison, number| {
            Check::Compare(
                variable.clone(),
                comparison,
                if kind == ColumnType::Date { date_number(number) } else { number },
            )
        };
        match &predicate.test {
            Test::Cuts(cuts) => Check::Any(Vec::from_iter(ranges(cuts, taken).map(|(start, end)| {
                let ends = [(Comparison::AtLeast, start), (Comparison::Below, end)].into_iter();
                let ends = ends
                    .filter(|end| end.1.is_finite())
                    .map(|(comparison, cut)| compare(comparison, cut))
                    .collect_vec();
                if ends.is_empty() { Check::Present(variable.clone()) } else { Check::All(ends) }
            }))),
            Test::Groups(groups) => {
                let values =
                    groups.iter().zip(0..).filter(|&(_, branch)| taken(branch)).flat_map(|(group, _)| group);
                let values = values.filter(|value| {
                    !MISSING_WORDS.contains(&value.as_str()) && !self.missing.contains(value)
                });
                let texts = match kind {
                    ColumnType::Category => {
                        values.flat_map(|value| unicode_forms(value)).unique().collect_vec()
                    }
                    ColumnType::Boolean => values.map(|value| value.to_lowercase()).collect(),
                    ColumnType::Number | ColumnType::Date => {
                        let numbers =
                            values.filter_map(|value| iso_date(value).or_else(|| value.parse().ok()));
                        let numbers = numbers.filter(|number: &f64| number.is_finite());
                        return Check::Any(
                            numbers.map(|number| compare(Comparison::Equal, number)).collect(),
                        );
                    }
                };
                if texts.is_empty() { Check::Any(Vec::new()) } else { Check::OneOf(variable.clone(), texts) }
            }
        }
    }
}

fn first<'a>(cases: Vec<(Check, Outcome<'a>)>, otherwise: Outcome<'a>) -> Outcome<'a> {
    if cases.is_empty() { otherwise } else { Outcome::First(cases, Box::new(otherwise)) }
}

/// Days since 1970 as YYYYMMDD, which keeps their order.
fn date_number(days: f64) -> f64 {
    const YEARS_1_TO_9999: (f64, f64) = (-719_162.0, 2_932_896.0);
    let text = date_text(days.ceil().clamp(YEARS_1_TO_9999.0, YEARS_1_TO_9999.1));
    text.replace('-', "").parse().unwrap_or_default()
}
