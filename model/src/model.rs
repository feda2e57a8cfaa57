//! Models and the one evaluator. Engines label them with [`Label`], reports with text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Branch, Class, Ensemble, Label, NodeId, PredicateId};

/// Where a branch leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target<L = Label> {
    /// To a further test.
    Node(NodeId),
    /// To an answer.
    Label(L),
}

/// One test of a tree or diagram.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Node<L = Label> {
    /// What it tests.
    pub predicate: PredicateId,
    /// A target for each branch of the predicate.
    pub branches: Vec<Target<L>>,
}

/// A tree or diagram. Nodes are in topological order: a branch leads only to a later node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Graph<L = Label> {
    /// Node 0, or the answer of a constant model.
    pub root: Target<L>,
    /// The tests.
    pub nodes: Vec<Node<L>>,
}

/// "The predicate takes this branch", or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Literal {
    /// What it tests.
    pub predicate: PredicateId,
    /// The branch in question.
    pub branch: Branch,
    /// Whether it holds on the other branches instead.
    pub negated: bool,
}

/// A conjunction of one or more literals, with a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Rule<L = Label> {
    /// The literals that must all hold.
    pub when: Vec<Literal>,
    /// The rule's answer.
    pub label: L,
}

/// A list or set.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Rules<L = Label> {
    /// The rules.
    pub rules: Vec<Rule<L>>,
    /// The answer where the rules give none.
    pub default: L,
}

/// One interpretation of the black box.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "class", rename_all = "lowercase")]
pub enum Model<L = Label> {
    /// A decision tree.
    Tree(Graph<L>),
    /// A decision diagram.
    Diagram(Graph<L>),
    /// A decision list.
    List(Rules<L>),
    /// A decision set.
    Set(Rules<L>),
    /// A majority vote of several models of one class.
    Ensemble(Ensemble<L>),
}

impl Literal {
    /// Whether it holds for an input that takes this branch of its predicate.
    #[inline]
    pub fn holds(&self, branch: Branch) -> bool {
        (branch == self.branch) != self.negated
    }
}

impl<L> Rule<L> {
    /// Whether all its literals hold for the input with these branches.
    #[inline]
    pub fn fires(&self, branch: impl Fn(PredicateId) -> Branch) -> bool {
        self.when.iter().all(|literal| literal.holds(branch(literal.predicate)))
    }
}

impl<L> Graph<L> {
    /// Follows an input to its answer, and shows each step to `visit`.
    #[inline]
    pub fn walk(&self, branch: impl Fn(PredicateId) -> Branch, mut visit: impl FnMut(NodeId, Branch)) -> &L {
        let mut at = &self.root;
        loop {
            match at {
                Target::Label(label) => return label,
                Target::Node(id) => {
                    let node = &self.nodes[id.index()];
                    let taken = branch(node.predicate);
                    visit(*id, taken);
                    at = &node.branches[taken as usize];
                }
            }
        }
    }

    /// The most tests on one path.
    pub fn depth(&self) -> u32 {
        let mut below = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            below[index] = 1 + node.children().map(|child| below[child.index()]).max().unwrap_or(0);
        }
        below.first().copied().unwrap_or(0)
    }
}

impl<L> Node<L> {
    /// The node behind each branch that leads to one.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.branches.iter().filter_map(|target| match target {
            Target::Node(child) => Some(*child),
            Target::Label(_) => None,
        })
    }
}

impl<L> Model<L> {
    /// The model of this class that always gives one answer.
    pub fn constant(class: Class, label: L) -> Self {
        match class {
            Class::Tree => Self::Tree(Graph { root: Target::Label(label), nodes: Vec::new() }),
            Class::Diagram => Self::Diagram(Graph { root: Target::Label(label), nodes: Vec::new() }),
            Class::List => Self::List(Rules { rules: Vec::new(), default: label }),
            Class::Set => Self::Set(Rules { rules: Vec::new(), default: label }),
        }
    }

    /// Its class, or that of its members.
    pub fn class(&self) -> Class {
        match self {
            Self::Tree(_) => Class::Tree,
            Self::Diagram(_) => Class::Diagram,
            Self::List(_) => Class::List,
            Self::Set(_) => Class::Set,
            Self::Ensemble(ensemble) => ensemble.members.first().map_or(Class::Tree, Self::class),
        }
    }

    /// The predicate of each node or literal.
    pub fn tests(&self) -> Vec<PredicateId> {
        match self {
            Self::Tree(graph) | Self::Diagram(graph) => {
                graph.nodes.iter().map(|node| node.predicate).collect()
            }
            Self::List(rules) | Self::Set(rules) => {
                rules.rules.iter().flat_map(|rule| &rule.when).map(|literal| literal.predicate).collect()
            }
            Self::Ensemble(ensemble) => ensemble.members.iter().flat_map(Self::tests).collect(),
        }
    }

    /// The label of each leaf, rule and default.
    pub fn labels(&self) -> Vec<&L> {
        match self {
            Self::Tree(graph) | Self::Diagram(graph) => {
                let targets = graph.nodes.iter().flat_map(|node| &node.branches).chain([&graph.root]);
                targets
                    .filter_map(|target| if let Target::Label(label) = target { Some(label) } else { None })
                    .collect()
            }
            Self::List(rules) | Self::Set(rules) => {
                rules.rules.iter().map(|rule| &rule.label).chain([&rules.default]).collect()
            }
            Self::Ensemble(ensemble) => ensemble.members.iter().flat_map(Self::labels).collect(),
        }
    }

    /// The number of nodes or literals.
    pub fn size(&self) -> u32 {
        self.tests().len() as u32
    }

    /// The answer for the input that takes these branches.
    #[inline]
    pub fn decide(&self, branch: impl Fn(PredicateId) -> Branch) -> &L
    where
        L: PartialEq,
    {
        match self {
            Self::Tree(graph) | Self::Diagram(graph) => graph.walk(branch, |_, _| ()),
            Self::List(list) => {
                list.rules.iter().find(|rule| rule.fires(&branch)).map_or(&list.default, |rule| &rule.label)
            }
            Self::Set(set) => {
                let mut fired = set.rules.iter().filter(|rule| rule.fires(&branch)).map(|rule| &rule.label);
                fired.next().filter(|&first| fired.all(|label| label == first)).unwrap_or(&set.default)
            }
            Self::Ensemble(ensemble) => ensemble.decide(&branch),
        }
    }

    /// The same model with its predicates renumbered and its labels renamed.
    pub fn map<M>(
        &self,
        mut predicate: impl FnMut(PredicateId) -> PredicateId,
        mut label: impl FnMut(&L) -> M,
    ) -> Model<M> {
        match self {
            Self::Tree(graph) => Model::Tree(graph.map(&mut predicate, &mut label)),
            Self::Diagram(graph) => Model::Diagram(graph.map(&mut predicate, &mut label)),
            Self::List(rules) => Model::List(rules.map(&mut predicate, &mut label)),
            Self::Set(rules) => Model::Set(rules.map(&mut predicate, &mut label)),
            Self::Ensemble(ensemble) => Model::Ensemble(ensemble.map(&mut predicate, &mut label)),
        }
    }
}

type Renumber<'a> = &'a mut dyn FnMut(PredicateId) -> PredicateId;

impl<L> Graph<L> {
    fn map<M>(&self, predicate: Renumber, label: &mut dyn FnMut(&L) -> M) -> Graph<M> {
        let mut target = |target: &Target<L>| match target {
            Target::Node(id) => Target::Node(*id),
            Target::Label(old) => Target::Label(label(old)),
        };
        let root = target(&self.root);
        let nodes = self.nodes.iter().map(|node| Node {
            predicate: predicate(node.predicate),
            branches: node.branches.iter().map(&mut target).collect(),
        });
        Graph { root, nodes: nodes.collect() }
    }
}

impl<L> Ensemble<L> {
    fn map<M>(&self, predicate: Renumber, label: &mut dyn FnMut(&L) -> M) -> Ensemble<M> {
        let members = self.members.iter().map(|member| member.map(&mut *predicate, &mut *label)).collect();
        Ensemble { members, ties: self.ties.iter().map(label).collect() }
    }
}

impl<L> Rules<L> {
    fn map<M>(&self, predicate: Renumber, label: &mut dyn FnMut(&L) -> M) -> Rules<M> {
        let rules = self.rules.iter().map(|rule| Rule {
            when: rule
                .when
                .iter()
                .map(|old| Literal { predicate: predicate(old.predicate), ..*old })
                .collect(),
            label: label(&rule.label),
        });
        Rules { rules: rules.collect(), default: label(&self.default) }
    }
}
