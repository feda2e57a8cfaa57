//! The words for the parts of a model, which all views share. They are not yet escaped.

use itertools::Itertools;
use paretree_model::{Branch, Ensemble, Graph, Model, NodeId, PredicateId, Rule, Target};

use super::condition::Condition;
use super::figures::{Percent, counted};
use crate::predicate::Test;
use crate::report::{Leaf, Measure, Place, Point, Report, Scoring, edges};

/// The ways into a shared node multiply, so past this many bytes they are named and not spelled out.
const LONGEST_WAY: usize = 400;

/// Puts a report's models into words.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a>(pub &'a Report);

/// How an input gets to a node: one of the ways into a shared node, then conditions.
#[derive(Clone, Default)]
struct Way<'a> {
    shared: Option<String>,
    conditions: Vec<Condition<'a>>,
}

impl Way<'_> {
    fn text(&self) -> String {
        let among_others = self.conditions.len() + usize::from(self.shared.is_some()) > 1;
        let conditions = self.conditions.iter().map(|condition| {
            if among_others && condition.has_alternatives() {
                format!("({condition})")
            } else {
                condition.to_string()
            }
        });
        self.shared.iter().cloned().chain(conditions).join(" and ")
    }
}

fn add<'a>(conditions: &mut Vec<Condition<'a>>, new: Condition<'a>) {
    match conditions.iter().enumerate().find_map(|(index, old)| Some((index, old.and(&new)?))) {
        Some((index, both)) => conditions[index] = both,
        None => conditions.push(new),
    }
}

impl<'a> Words<'a> {
    pub(super) fn condition(self, predicate: PredicateId, branches: &[Branch]) -> Condition<'a> {
        Condition::new(self.0, predicate, |branch| branches.contains(&branch))
    }

    /// That a predicate takes one of these branches.
    pub fn branches(self, predicate: PredicateId, branches: &[Branch]) -> String {
        self.condition(predicate, branches).to_string()
    }

    /// A rule's conditions, those on one column as one.
    pub(super) fn conditions(self, rule: &Rule<String>) -> Vec<Condition<'a>> {
        let mut conditions = Vec::new();
        for literal in &rule.when {
            add(&mut conditions, Condition::new(self.0, literal.predicate, |branch| literal.holds(branch)));
        }
        conditions
    }

    /// When a rule fires.
    pub fn rule(self, rule: &Rule<String>) -> String {
        Way { shared: None, conditions: self.conditions(rule) }.text()
    }

    /// When a model's default answers.
    pub fn default(model: &Model<String>) -> &'static str {
        match model {
            Model::Set(set) if !set.rules.iter().map(|rule| &rule.label).all_equal() => {
                "no rule applies, or rules disagree"
            }
            _ if model.size() == 0 => "always",
            _ => "no rule applies",
        }
    }

    /// The condition of each leaf or rule, in the order of a point's `leaves`.
    pub fn leaves(self, model: &Model<String>) -> Vec<String> {
        match model {
            Model::Tree(graph) | Model::Diagram(graph) if !graph.nodes.is_empty() => {
                self.ways_to_leaves(graph)
            }
            Model::Tree(_) | Model::Diagram(_) => vec![Self::default(model).to_owned()],
            Model::List(rules) | Model::Set(rules) => rules
                .rules
                .iter()
                .map(|rule| self.rule(rule))
                .chain([Self::default(model).to_owned()])
                .collect(),
            Model::Ensemble(ensemble) => {
                ensemble.members.iter().flat_map(|member| self.leaves(member)).collect()
            }
        }
    }

    fn ways_to_leaves(self, graph: &Graph<String>) -> Vec<String> {
        let mut ways_in: Vec<Vec<Way>> = vec![Vec::new(); graph.nodes.len()];
        let mut leaves = Vec::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let way_in = match std::mem::take(&mut ways_in[index]) {
                mut ways if ways.len() <= 1 => ways.pop().unwrap_or_default(),
                ways => {
                    let spelled = format!("({})", ways.iter().map(Way::text).format("; or "));
                    let named = || format!("the input reaches {}", Self::step(graph, NodeId::new(index)));
                    let shared = if spelled.len() <= LONGEST_WAY { spelled } else { named() };
                    Way { shared: Some(shared), conditions: Vec::new() }
                }
            };
            for edge in edges(node) {
                let mut way = way_in.clone();
                add(&mut way.conditions, self.condition(node.predicate, &edge.branches));
                match edge.target {
                    Target::Node(child) => ways_in[child.index()].push(way),
                    Target::Label(_) => leaves.push(way.text()),
                }
            }
        }
        leaves
    }

    /// The nodes that more than one node leads to, in order.
    pub(crate) fn shared_nodes(graph: &Graph<String>) -> Vec<NodeId> {
        graph.nodes.iter().flat_map(|node| node.children().unique()).duplicates().sorted().collect()
    }

    /// The name of a shared node.
    pub(super) fn step(graph: &Graph<String>, node: NodeId) -> String {
        format!("step {}", 2 + Self::shared_nodes(graph).partition_point(|&shared| shared < node))
    }

    /// The path or rules behind a model's answer for the input that takes these branches.
    pub fn why(self, model: &Model<String>, branch: impl Fn(PredicateId) -> Branch) -> String {
        match model {
            _ if model.size() == 0 => Self::default(model).to_owned(),
            Model::Tree(graph) | Model::Diagram(graph) => {
                let mut steps = Vec::new();
                graph.walk(&branch, |node, taken| {
                    let node = &graph.nodes[node.index()];
                    let same = |other: Branch| node.branches[other as usize] == node.branches[taken as usize];
                    steps.push(Condition::new(self.0, node.predicate, same));
                });
                Way { shared: None, conditions: steps }.text()
            }
            Model::List(rules) | Model::Set(rules) => {
                let most = if matches!(model, Model::List(_)) { 1 } else { usize::MAX };
                let fired =
                    (1..).zip(&rules.rules).filter(|(_, rule)| rule.fires(&branch)).take(most).collect_vec();
                let text = fired
                    .iter()
                    .map(|(number, rule)| format!("rule {number}: {}", self.rule(rule)))
                    .join("; ");
                match fired.iter().map(|(_, rule)| &rule.label).dedup().count() {
                    0 => "no rule applies".to_owned(),
                    1 => text,
                    _ => format!("rules disagree: {text}"),
                }
            }
            Model::Ensemble(ensemble) => self.why_of_vote(ensemble, &branch),
        }
    }

    fn why_of_vote(self, ensemble: &Ensemble<String>, branch: &dyn Fn(PredicateId) -> Branch) -> String {
        let votes = ensemble.members.iter().map(|member| member.decide(branch)).collect_vec();
        let counts = votes.iter().counts();
        let most = counts.values().copied().max().unwrap_or(0);
        let is_tie = counts.values().filter(|&&count| count == most).count() > 1;
        let reasons = ensemble.members.iter().zip(&votes).enumerate().map(|(at, (member, vote))| {
            format!("{} says {vote} ({})", Self::member(at), self.why(member, branch))
        });
        let tie = if is_tie { " and the tie" } else { "" };
        format!("{most} of {} votes{tie}: {}", votes.len(), reasons.format("; "))
    }

    /// The name of the member at this position of an ensemble.
    pub(crate) fn member(at: usize) -> String {
        format!("member {}", at + 1)
    }

    /// How an ensemble's votes are counted. Ties are mentioned only where they can occur.
    pub fn vote(ensemble: &Ensemble<String>) -> String {
        let ties = match &ensemble.ties[..] {
            [first, _] if ensemble.members.len().is_multiple_of(2) => format!("; a tie goes to {first}"),
            [] | [_] | [_, _] => String::new(),
            labels => format!("; of tied answers, the first in this order: {}", labels.join(", ")),
        };
        format!("the answer with the most votes wins{ties}")
    }

    /// "Decision tree with 3 tests", and the cost where that differs.
    pub fn title(point: &Point) -> String {
        let class = match point.model {
            _ if point.is_one_line() => return "Straight line".to_owned(),
            _ if point.size == 0 => return "Constant answer".to_owned(),
            Model::Ensemble(_) => {
                &format!("Vote of {} {}s", point.model.members().len(), point.model.class().name())
            }
            Model::Tree(_) => "Decision tree",
            Model::Diagram(_) => "Decision diagram",
            Model::List(_) => "Decision list",
            Model::Set(_) => "Decision set",
        };
        let cost = if let Some(mean) = point.mean_cost {
            format!(" (mean cost {mean:.3})")
        } else if point.cost == u64::from(point.size) {
            String::new()
        } else {
            format!(" (cost {})", point.cost)
        };
        format!("{class} with {}{cost}", counted(point.size.into(), "test"))
    }

    /// "93.10% correct" where that is a share of the samples, and else the correctness by that name.
    pub fn score(self, point: &Point) -> String {
        if let Some(controllers) = super::Controllers::of(self.0) {
            return controllers.score(point);
        }
        let is_share =
            self.0.measure == Measure::Accuracy && !self.0.scoring.as_ref().is_some_and(Scoring::is_weighted);
        let correctness = Percent::fine(point.correctness);
        if is_share { format!("{correctness} correct") } else { format!("correctness {correctness}") }
    }

    /// How to read a model of this class.
    pub fn reading(point: &Point) -> &'static str {
        match point.model {
            _ if point.is_one_line() => "One formula gives every input its answer.",
            _ if point.size == 0 => "It gives every input the same answer.",
            Model::Tree(_) => "Start at the first test and follow the arrows that fit, to an answer.",
            Model::Diagram(_) => {
                "Start at the first test and follow the arrows that fit, to an answer. Paths may join."
            }
            Model::List(_) => "Read the rules in order: the first that applies gives the answer.",
            Model::Set(_) => "The rules have no order, and several may apply to one input.",
            Model::Ensemble(_) => "Find each member's answer on its own, then count the votes.",
        }
    }

    /// The name of the leaf, rule or default at this position among a point's leaves.
    pub(crate) fn part(index: usize, leaf: &Leaf) -> String {
        let part = match leaf.at {
            Place::Node(_) => format!("leaf {}", index + 1),
            Place::Rule(rule) => format!("rule {}", rule + 1),
            Place::Default => "default".to_owned(),
        };
        leaf.member.map(Self::member).into_iter().chain([part]).join(", ")
    }

    /// A leaf's share of the samples and its agreement.
    pub(crate) fn support(self, leaf: &Leaf) -> [String; 2] {
        if self.0.control.is_some() {
            return [counted(leaf.samples, "step"), String::new()];
        }
        let note = match (&leaf.fit, leaf.agreement()) {
            (Some(fit), _) if leaf.samples > 0 => super::measure::fit_note(fit),
            (_, Some(agreement)) => format!("{} agree", Percent::rough(agreement)),
            _ => return ["no samples".to_owned(), String::new()],
        };
        [format!("{} of samples", Percent::rough(self.0.share(leaf.samples))), note]
    }

    /// The columns that a model tests, each once.
    pub fn columns(self, model: &Model<String>) -> Vec<&'a str> {
        model.tests().into_iter().map(|id| self.0.predicates[id.index()].column.as_str()).unique().collect()
    }

    /// The formula of each derived feature that a model tests and that is not named by its formula.
    pub(crate) fn formulas(self, model: &Model<String>) -> Vec<String> {
        let predicates = model.tests().into_iter().map(|id| &self.0.predicates[id.index()]);
        let derived = predicates
            .filter_map(|predicate| Some((&predicate.column, predicate.expression.as_ref()?.to_string())));
        derived
            .filter(|(name, formula)| *name != formula)
            .unique()
            .map(|(name, formula)| format!("{name} = {formula}"))
            .collect()
    }

    /// Where each of a model's tests sends the values that its conditions do not mention.
    pub fn notes(self, model: &Model<String>) -> Vec<String> {
        let note = |id: PredicateId| {
            let predicate = &self.0.predicates[id.index()];
            let values = match (&predicate.test, self.0.meet_missing.contains(&id)) {
                (Test::Cuts(_), true) => return None,
                (Test::Cuts(_), false) => "A missing value",
                (Test::Groups(_), true) => "An unseen category",
                (Test::Groups(_), false) => "A missing value or unseen category",
            };
            Some(format!("{values} counts as: {}", self.condition(id, &[predicate.otherwise])))
        };
        model.tests().into_iter().sorted().dedup().filter_map(note).collect()
    }
}
