//! Every function that a single model can express with some of a stock of tests.
//!
//! The tests are abstract: a **row** is one combination of their branches. A model is left out if one with
//! only some of its tests gives the same answers, since that one can take its place in any ensemble.

use itertools::Itertools;
use paretree_model::{
    Branch, Budget, Cells, Class, Feature, FeatureKind, Graph, Label, Limits, Literal, Model, Node, NodeId,
    PredicateId, Problem, Rule, Rules, Stopped, Target,
};
use rustc_hash::FxHashMap;

/// For each test of a stock, its number of branches and how often it is used.
pub(super) type Signature = [(u32, u32)];

/// Steps of work, each of about a nanosecond, between two looks at the clock.
const POLL_STEPS: u64 = 1 << 18;

/// An allowance of work. It is counted in steps, so that timing has no part in what fits.
pub(super) struct Effort<'a> {
    pub left: u64,
    pub budget: &'a Budget,
}

impl Effort<'_> {
    /// Stops with nothing `left` if the allowance ends before the budget does.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Stopped> {
        let before = self.left;
        self.left = before.saturating_sub(steps as u64);
        match self.left {
            0 => Err(Stopped),
            left if left / POLL_STEPS == before / POLL_STEPS => Ok(()),
            _ => self.budget.check(),
        }
    }
}

pub(super) struct Member {
    pub model: Model,
    /// How often it uses each test.
    pub counts: Vec<u32>,
    /// Its label in each row.
    pub answers: Vec<u8>,
    /// A bit for each label among its answers.
    pub labels: u64,
}

/// Whether these bits are the lowest ones. Labels can be renamed, in their order, so that they are.
#[inline]
pub(super) fn has_no_gap(labels: u64) -> bool {
    labels & labels.wrapping_add(1) == 0
}

/// The members over at most 64 labels, by rising size: first the constant of each label.
pub(super) fn members(
    signature: &Signature,
    labels: usize,
    limits: &Limits,
    effort: &mut Effort,
) -> Result<Vec<Member>, Stopped> {
    let size = signature.iter().map(|test| test.1).sum();
    let limits = Limits { max_size: size, max_cost: None, ensemble: 1, ..limits.clone() };
    let mut lister = Lister {
        rows: rows(signature, labels, limits),
        counts: vec![0; signature.len()],
        signature,
        found: Vec::new(),
        with_answers: FxHashMap::default(),
        effort,
    };
    let class = lister.rows.limits.class;
    (0..labels).try_for_each(|label| lister.keep(&Model::constant(class, Label::new(label))))?;
    for size in 1..=lister.rows.max_size() as usize {
        match class {
            Class::Tree | Class::Diagram => lister.add_node(&mut Vec::new(), size)?,
            Class::List | Class::Set => lister.add_literal(&mut Vec::new(), size)?,
        }
    }
    Ok(lister.found)
}

/// A problem with a cell for each row, in which the last test's branch changes fastest.
fn rows(signature: &Signature, labels: usize, limits: Limits) -> Problem {
    let rows = signature.iter().map(|test| 0..test.0).multi_cartesian_product().collect_vec();
    let mut cells = Cells::new(labels);
    rows.iter().for_each(|_| cells.push(1, 0, &[]));
    let feature = |(at, &(levels, _)): (usize, &(u32, u32))| Feature {
        kind: FeatureKind::Multiway,
        levels,
        cost: 1,
        codes: rows.iter().map(|row| row[at]).collect(),
    };
    Problem::new(signature.iter().enumerate().map(feature).collect(), cells, limits)
}

struct Lister<'a, 'e> {
    rows: Problem,
    signature: &'a Signature,
    /// How often the model in the making uses each test.
    counts: Vec<u32>,
    found: Vec<Member>,
    /// The positions in `found` of those with the same answers.
    with_answers: FxHashMap<Vec<u8>, Vec<usize>>,
    effort: &'a mut Effort<'e>,
}

impl Lister<'_, '_> {
    fn labels(&self) -> impl Iterator<Item = Label> + Clone + use<> {
        (0..self.rows.cells.labels()).map(Label::new)
    }

    /// Calls `then` with each test that is still in stock, and its arity.
    fn with_each_test(
        &mut self,
        mut then: impl FnMut(&mut Self, PredicateId, Branch) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        for (test, &(arity, most)) in self.signature.iter().enumerate() {
            if self.counts[test] < most {
                self.counts[test] += 1;
                then(self, PredicateId::new(test), arity)?;
                self.counts[test] -= 1;
            }
        }
        Ok(())
    }

    /// Continues `nodes`, which are in topological order, to every graph of `size` nodes.
    fn add_node(&mut self, nodes: &mut Vec<Node>, size: usize) -> Result<(), Stopped> {
        let next = NodeId::new(nodes.len());
        if nodes.len() == size {
            let graph = Graph { root: Target::Node(NodeId(0)), nodes: nodes.clone() };
            let is_tree = self.rows.limits.class == Class::Tree;
            return self.keep(&if is_tree { Model::Tree(graph) } else { Model::Diagram(graph) });
        }
        if !nodes.is_empty() && !nodes.iter().flat_map(Node::children).contains(&next) {
            return Ok(());
        }
        self.with_each_test(|lister, predicate, arity| {
            nodes.push(Node { predicate, branches: Vec::new() });
            lister.add_branch(nodes, arity as usize, size)?;
            nodes.pop();
            Ok(())
        })
    }

    /// Gives the last node the rest of its branches. A tree's nodes are numbered as they are first named.
    fn add_branch(&mut self, nodes: &mut Vec<Node>, arity: usize, size: usize) -> Result<(), Stopped> {
        self.effort.spend(20)?;
        let last = nodes.len() - 1;
        if nodes[last].branches.len() == arity {
            return if nodes[last].branches.iter().all_equal() { Ok(()) } else { self.add_node(nodes, size) };
        }
        let unnamed = 1 + nodes.iter().flat_map(Node::children).count();
        let later = if self.rows.limits.class == Class::Tree {
            unnamed..size.min(unnamed + 1)
        } else {
            last + 1..size
        };
        for target in
            self.labels().map(Target::Label).chain(later.map(|node| Target::Node(NodeId::new(node))))
        {
            nodes[last].branches.push(target);
            self.add_branch(nodes, arity, size)?;
            nodes[last].branches.pop();
        }
        Ok(())
    }

    /// Adds `left` more literals to `rules` in every way. A rule's literals ascend, and so do the first
    /// literals of rules that could swap.
    fn add_literal(&mut self, rules: &mut Vec<Rule>, left: usize) -> Result<(), Stopped> {
        self.effort.spend(50)?;
        let is_list = self.rows.limits.class == Class::List;
        if left == 0 {
            let deciding = if is_list { &rules[rules.len() - 1..] } else { &rules[..] };
            return self
                .labels()
                .filter(|&default| deciding.iter().all(|rule| rule.label != default))
                .try_for_each(|default| {
                    let rules = Rules { rules: rules.clone(), default };
                    self.keep(&if is_list { Model::List(rules) } else { Model::Set(rules) })
                });
        }
        self.with_each_test(|lister, predicate, arity| {
            for (branch, &negated) in
                (0..arity).cartesian_product(&[false, true][..1 + usize::from(arity > 2)])
            {
                let (literal, count) = (Literal { predicate, branch, negated }, rules.len());
                if rules.last().is_some_and(|rule| rule.when.last() < Some(&literal)) {
                    rules[count - 1].when.push(literal);
                    lister.add_literal(rules, left - 1)?;
                    rules[count - 1].when.pop();
                }
                for label in lister.labels() {
                    let swaps = |rule: &Rule| (!is_list || rule.label == label) && rule.when[0] > literal;
                    if !rules.last().is_some_and(swaps) {
                        rules.push(Rule { when: vec![literal], label });
                        lister.add_literal(rules, left - 1)?;
                        rules.pop();
                    }
                }
            }
            Ok(())
        })
    }

    fn keep(&mut self, model: &Model) -> Result<(), Stopped> {
        self.effort.spend(100)?;
        if self.stands_alone()
            && !has_no_gap(model.labels().iter().fold(0, |bits, label| bits | 1 << label.0))
        {
            return Ok(());
        }
        let rows = self.rows.cells.len();
        self.effort.spend(100 + 10 * rows)?;
        let answers = (0..rows).map(|row| model.decide(|id| self.rows.branch(id, row)).0 as u8).collect_vec();
        let needs_less =
            |&other: &usize| self.found[other].counts.iter().zip(&self.counts).all(|(old, new)| old <= new);
        if !self.with_answers.get(&answers).is_some_and(|same| same.iter().any(needs_less))
            && self.rows.allows(model)
        {
            self.effort.spend(2000 + 20 * rows)?;
            let labels = answers.iter().fold(0, |bits, label| bits | 1 << label);
            self.with_answers.entry(answers.clone()).or_default().push(self.found.len());
            self.found.push(Member { model: model.clone(), counts: self.counts.clone(), answers, labels });
        }
        Ok(())
    }

    /// Whether the model in the making needs no company. It uses the whole stock, so only constants could
    /// join it. They would replace some of its labels by one, which it can do itself unless it is a set.
    fn stands_alone(&self) -> bool {
        self.rows.limits.class != Class::Set
            && self.counts.iter().eq(self.signature.iter().map(|test| &test.1))
    }
}
