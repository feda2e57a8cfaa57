//! Checks, once, all that views and the evaluator assume of a report that came from a file.

use itertools::Itertools;
use paretree_model::{Class, Ensemble, Graph, Limits, Model, PredicateId, Rules, Target};
use rustc_hash::FxHashSet;

use super::file::ENSEMBLE_FORMAT;
use super::leaf::{owners, places};
use super::{ClassFront, Measure, Point, Report};
use crate::predicate::Predicate;

/// Counts and costs up to this are exact as floats, and their sums cannot overflow.
const MAX_COUNT: u64 = 1 << 50;

/// Passed, or what is wrong.
type Check = Result<(), String>;

fn require(holds: bool, fault: &str) -> Check {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn is_share(value: f64) -> bool {
    (0.0..=1.0).contains(&value)
}

impl Report {
    pub(super) fn validate(&self) -> Check {
        require(self.format >= 1, "there is no format 0")?;
        require((1..=MAX_COUNT).contains(&self.samples), "the number of samples is impossible")?;
        let labels: FxHashSet<_> = self.labels.iter().map(String::as_str).collect();
        require(labels.len() == self.labels.len(), "a label is listed twice")?;
        require(
            self.floor.iter().chain(&self.max_loss).all(|&loss| is_share(self.correctness(loss))),
            "a loss is impossible",
        )?;
        for (index, predicate) in self.predicates.iter().enumerate() {
            predicate.check().map_err(|fault| format!("predicate {index}: {fault}"))?;
        }
        if let Some(examples) = &self.examples {
            let fits = |(fields, label): &(Vec<String>, paretree_model::Label)| {
                fields.len() == examples.columns.len() && label.index() < labels.len()
            };
            require(examples.rows.iter().all(fits), "an example does not fit the columns or labels")?;
        }
        require(self.fronts().map(|front| front.class).all_unique(), "a class has two fronts")?;
        require(self.is_sound_control(), "its controllers do not fit their trajectories or the system")?;
        self.check_scoring()?;
        self.check_ensemble_limits()?;
        self.fronts().try_for_each(|front| self.check_front(front, &labels))?;
        self.every_point().filter(|_| self.scoring.is_some()).try_for_each(|point| {
            self.check_model(point.model.class(), &point.model)
                .and_then(|()| self.check_scores(point, &labels))
        })
    }

    fn check_scoring(&self) -> Check {
        let Some(scoring) = &self.scoring else {
            let is_plain = self.measure == Measure::Accuracy && self.fairness.is_none();
            return require(
                is_plain && self.every_point().all(|point| point.hybrid.is_none()),
                "its `scoring` is absent",
            );
        };
        require(scoring.whole.0 >= 0.0, "the whole loss is impossible")?;
        require(self.fairness.iter().all(|fairness| !fairness.points.is_empty()), "a front has no point")?;
        require(
            self.other_classes.iter().flat_map(|front| &front.points).all(|point| point.hybrid.is_none()),
            "a hybrid is misplaced",
        )?;
        scoring.group.iter().try_for_each(Predicate::check).map_err(|fault| format!("the group: {fault}"))?;
        let is_tree = self.every_point().all(|point| point.model.class() == Class::Tree);
        require(
            is_tree || self.measure.adds_errors() || self.measure == Measure::F1,
            "its measure takes only trees",
        )?;
        match &scoring.positive {
            Some(label) => {
                require(self.labels.len() == 2 && self.labels.contains(label), "F1 needs two labels")
            }
            None => require(self.measure != Measure::F1, "F1 needs a positive label"),
        }
    }

    fn check_ensemble_limits(&self) -> Check {
        let mut most = 1;
        for front in self.fronts() {
            let allowed = front.limits.as_ref().map_or(1, |limits| limits.ensemble);
            require((1..=Limits::MOST_MEMBERS).contains(&allowed), "its limit on members is impossible")?;
            require(
                front.points.iter().all(|point| point.model.members().len() <= allowed as usize),
                "an ensemble has more members than its limits allow",
            )?;
            most = most.max(allowed);
        }
        let is_single = |point: &Point| !matches!(point.model, Model::Ensemble(_));
        require(
            most == 1 || self.format >= ENSEMBLE_FORMAT,
            "it allows ensembles, which its format does not have",
        )?;
        require(
            self.every_point().all(|point| is_single(point) || (most > 1 && self.measure.adds_errors())),
            "its measure takes no ensembles",
        )
    }

    fn check_front(&self, front: &ClassFront, labels: &FxHashSet<&str>) -> Check {
        require(!front.points.is_empty(), "a front has no point")?;
        // Under other measures, two losses may differ by less than a float shows.
        let improves = |a: &Point, b: &Point| a.cost < b.cost && (a.loss > b.loss || self.scoring.is_some());
        require(front.points.is_sorted_by(improves), "the points do not rise in cost and fall in loss")?;
        let bounds = &front.lower_bounds;
        require(
            bounds.is_sorted_by(|a, b| a.0 < b.0)
                && bounds.iter().all(|&(cost, loss)| cost <= MAX_COUNT && is_share(self.correctness(loss))),
            "the lower bounds are impossible",
        )?;
        front.points.iter().try_for_each(|point| {
            (self.check_model(front.class, &point.model).and_then(|()| self.check_scores(point, labels)))
                .map_err(|fault| format!("the {} of cost {}: {fault}", front.class.name(), point.cost))
        })
    }

    fn check_model(&self, class: Class, model: &Model<String>) -> Check {
        require(model.class() == class, "its model is of another class")?;
        require(model.size() <= crate::limits::SIZE, "it has more tests than any run allows")?;
        match model {
            Model::Tree(graph) | Model::Diagram(graph) => self.check_graph(graph, class),
            Model::List(rules) | Model::Set(rules) => self.check_rules(rules, class),
            Model::Ensemble(ensemble) => self.check_ensemble(ensemble, class),
        }
    }

    fn check_ensemble(&self, ensemble: &Ensemble<String>, class: Class) -> Check {
        let Ensemble { members, .. } = ensemble;
        require(members.len() >= 2, "an ensemble needs two or more members")?;
        require(members.len() <= Limits::MOST_MEMBERS as usize, "it has more members than any run allows")?;
        require(members.iter().any(|member| member.size() > 0), "its members are all constants")?;
        for (number, member) in (1..).zip(members) {
            require(!matches!(member, Model::Ensemble(_)), "it is an ensemble itself")
                .and_then(|()| self.check_model(class, member))
                .map_err(|fault| format!("member {number}: {fault}"))?;
        }
        require(ensemble.is_well_formed(), "its `ties` must list each label of its members once")
    }

    fn arity(&self, predicate: PredicateId) -> Result<u32, String> {
        let found = self.predicates.get(predicate.index());
        found.map(Predicate::arity).ok_or_else(|| format!("there is no predicate {}", predicate.0))
    }

    fn check_graph(&self, graph: &Graph<String>, class: Class) -> Check {
        let mut parents = vec![0; graph.nodes.len()];
        if let Target::Node(root) = graph.root {
            require(root.index() == 0 && !graph.nodes.is_empty(), "its root is not its first node")?;
            parents[0] = 1;
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            let arity = self.arity(node.predicate)?;
            require(node.branches.len() == arity as usize, "a node's branches do not fit its predicate")?;
            require(parents[index] > 0, "no branch leads to one of its nodes")?;
            require(parents[index] == 1 || class == Class::Diagram, "two branches lead to one node")?;
            for child in node.children() {
                let is_later = (index + 1..graph.nodes.len()).contains(&child.index());
                require(is_later, "a branch leads backwards or to no node")?;
                parents[child.index()] += 1;
            }
        }
        Ok(())
    }

    fn check_rules(&self, rules: &Rules<String>, class: Class) -> Check {
        rules.rules.iter().try_for_each(|rule| {
            require(!rule.when.is_empty(), "a rule has no condition")?;
            require(class == Class::List || rule.label != rules.default, "a rule gives the default")?;
            rule.when.iter().try_for_each(|literal| {
                require(literal.branch < self.arity(literal.predicate)?, "a literal names no branch")
            })
        })
    }

    fn check_scores(&self, point: &Point, labels: &FxHashSet<&str>) -> Check {
        require(point.size == point.model.size(), "its size is not that of its model")?;
        require(point.cost <= MAX_COUNT && point.errors <= self.samples, "its counts are impossible")?;
        require(
            is_share(point.correctness) && (point.correctness - self.correctness(point.loss)).abs() < 1e-6,
            "its correctness does not fit its loss",
        )?;
        let listed = point.leaves.iter().map(|leaf| (leaf.at, leaf.label.as_str()));
        let is_owned = point.leaves.iter().map(|leaf| leaf.member).eq(owners(&point.model));
        require(is_owned && listed.eq(places(&point.model)), "its leaves are not those of its model")?;
        if self.control.is_some() {
            return require(
                point.confusion.is_empty() && point.examples.is_empty(),
                "a controller has samples",
            );
        }
        for leaf in &point.leaves {
            require(leaf.fit.is_some() == self.measure.is_numeric(), "a leaf does not fit the measure")?;
            require(
                leaf.fit.is_some() || labels.contains(leaf.label.as_str()),
                "it answers with a label that is not listed",
            )?;
            require(
                leaf.agreeing <= leaf.samples && leaf.samples <= self.samples,
                "a leaf's counts are impossible",
            )?;
        }
        let known = |label: paretree_model::Label| label.index() < labels.len();
        let total = point.confusion.iter().try_fold(0u64, |total, cell| total.checked_add(cell.2));
        require(
            point.confusion.iter().all(|cell| known(cell.0) && known(cell.1))
                && total == Some(if self.measure.is_numeric() { 0 } else { self.samples })
                && super::score::errors(&point.confusion) == point.errors,
            "its confusion matrix does not fit its errors",
        )?;
        let rows = self.examples.as_ref().map_or(0, |examples| examples.rows.len());
        require(point.examples.iter().all(|&(row, label)| row < rows && known(label)), "an example is absent")
    }
}
