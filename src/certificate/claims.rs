//! Derives each claim of a report from the certificate's cells, taking the lower bounds as given.
//!
//! Models are walked cell by cell, which shares no code with the scoring that filled the report.

use std::collections::BTreeMap;

use paretree_model::{Branch, Cost, Label, Loss, Model, PredicateId, Problem};

use super::Step;
use super::file::Certificate;
use super::verdict::{Checked, rejected, require};
use crate::report::{self, ClassFront, Place, Point, Report, explainability};
use crate::spec::Config;

/// Shares are quotients, which another platform may round another way.
const ROUNDING: f64 = 1e-12;

pub(super) struct Claims<'a> {
    report: &'a Report,
    certificate: &'a Certificate,
    config: &'a Config,
    /// Where each of the report's predicates is in the certificate.
    predicates: Vec<PredicateId>,
    labels: BTreeMap<&'a str, Label>,
}

impl<'a> Claims<'a> {
    /// Checks what all fronts share. `config` has the report's options.
    pub fn new(report: &'a Report, certificate: &'a Certificate, config: &'a Config) -> Checked<Self> {
        let (measure, may_be_weighted) = (&config.measure, report.scoring.is_some());
        require!(measure.is_weighted_errors(), "only weighted errors can be certified");
        require!(
            measure.kind() == report.measure && measure.is_plain() != may_be_weighted,
            "the report's measure is not the one of its options"
        );
        let is_front = |point: &Point| {
            point.role == report::Role::Front && point.disparity.is_none() && point.mean_cost.is_none()
        };
        let has_more = report.fairness.is_some() || report.every_point().any(|point| point.hybrid.is_some());
        require!(
            !has_more && report.every_point().all(is_front),
            "the report has figures that no certificate covers"
        );
        require!(
            may_be_weighted || certificate.cells.iter().all(|cell| cell.weighted.is_none()),
            "the certificate's cells have weights, but the report's measure has none"
        );
        require!(report.labels == certificate.labels, "the report's labels are not the certificate's");
        let counted: u64 = certificate.cells.iter().map(|cell| cell.samples()).sum();
        let samples = report.samples;
        require!(samples == counted, "the report has {samples} samples, but the cells hold {counted}");
        let vocabulary = certificate.vocabulary();
        if let Some(column) = vocabulary.unmet_wish(&config.predicates) {
            return Err(rejected(format!(
                "the predicates on {column} are not those of the report's options"
            )));
        }
        let predicates = vocabulary
            .locate(&report.predicates)
            .map_err(|at| rejected(format!("predicate {at} of the report is not among the certificate's")))?;
        report.smallest.map_or(Ok(()), |minimum| minimum.check(report)).map_err(rejected)?;
        let classes = || report.fronts().map(|front| front.class);
        require!(
            classes().eq(config.classes.iter().map(|limits| limits.class))
                && classes().eq(certificate.limits.iter().map(|limits| limits.class)),
            "the report's fronts, its options and the certificate differ in their classes"
        );
        let labels = report.labels.iter().map(String::as_str).zip((0..).map(Label)).collect();
        Ok(Self { report, certificate, config, predicates, labels })
    }

    /// Checks each front, and gives its problem.
    pub fn check(&self) -> Checked<Vec<Problem>> {
        let (merged, mut problems) = (self.certificate.merged(), Vec::new());
        for (at, front) in self.report.fronts().enumerate() {
            let (class, limits) = (front.class.name(), &self.certificate.limits[at]);
            require!(
                front.limits.as_ref() == Some(limits),
                "the limits on a {class} are not the certificate's"
            );
            let asked = match self.report.smallest {
                Some(minimum) => minimum.limits(&self.config.classes[at], front.points[0].size),
                None => self.config.problem(&merged, &self.config.classes[at]).limits,
            };
            require!(asked == *limits, "the limits on a {class} are not those of the report's options");
            let problem = Problem::new(merged.features.clone(), merged.cells.clone(), limits.clone());
            for point in &front.points {
                self.check_point(&problem, point)
                    .map_err(|fault| rejected(format!("the {class} of cost {}: {fault}", point.cost)))?;
            }
            let (floor, max_loss) = (problem.cells.floor(), self.config.options(&problem).max_loss);
            let max_loss = if self.report.smallest.is_some() { Some(floor) } else { max_loss };
            require!(self.report.floor == Some(floor.into()), "the floor of the cells is {floor}");
            require!(
                self.report.max_loss == max_loss.map(Into::into),
                "the report's max_loss is not the one of its options"
            );
            require!(
                self.report.smallest.is_some() || front.points[0].cost == 0,
                "the {class} of cost 0 is missing"
            );
            check_bounds(front, problem.max_cost(), self.report.max_loss)?;
            problems.push(problem);
        }
        Ok(problems)
    }

    fn check_point(&self, problem: &Problem, point: &Point) -> Result<(), String> {
        let model = point.model.map(|id| self.predicates[id.index()], |label| self.labels[label.as_str()]);
        let (cost, loss) = (problem.cost(&model), problem.loss(&model));
        let is_near = |said: f64, is: f64| (said - is).abs() <= ROUNDING;
        let (leaves, confusion) = self.tally(problem, &model);
        let fits = |leaf: &report::Leaf| {
            let found =
                leaves.get(&(leaf.member.unwrap_or(0), key(leaf.at), self.labels[leaf.label.as_str()]));
            (leaf.samples, leaf.agreeing) == found.copied().unwrap_or_default()
        };
        let faults = [
            (cost == point.cost, format!("its tests cost {cost}")),
            (problem.allows(&model), "it is not within the limits".into()),
            (point.loss == loss.into(), format!("its loss on the cells is {loss}, not {}", point.loss.0)),
            (point.confusion == confusion, "its confusion matrix is not that on the cells".into()),
            (point.leaves.iter().all(fits), "the counts of its leaves are not those on the cells".into()),
            (
                is_near(point.correctness, self.report.correctness(point.loss)),
                "its correctness is wrong".into(),
            ),
            (
                is_near(point.explainability, explainability(problem, cost)),
                "its explainability is wrong".into(),
            ),
        ];
        faults.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// The samples and agreeing samples of each leaf, and the confusion matrix.
    fn tally(&self, problem: &Problem, model: &Model) -> (Leaves, Vec<(Label, Label, u64)>) {
        let (mut leaves, mut confusion) = (Leaves::new(), BTreeMap::new());
        for (at, cell) in self.certificate.cells.iter().enumerate() {
            let branch = |id| problem.branch(id, at);
            let ends = (model.members().iter().enumerate())
                .flat_map(|(member, model)| reached(model, branch).into_iter().map(move |end| (member, end)));
            for (member, (place, answer)) in ends {
                let (samples, agreeing) = leaves.entry((member, key(place), answer)).or_default();
                *samples += cell.samples();
                *agreeing += cell.counts.iter().find(|count| count.0 == answer).map_or(0, |count| count.1);
            }
            let answer = *model.decide(branch);
            for &(truth, count) in &cell.counts {
                *confusion.entry((truth, answer)).or_default() += count;
            }
        }
        (leaves, confusion.into_iter().map(|((truth, answer), count)| (truth, answer, count)).collect())
    }
}

type Leaves = BTreeMap<(usize, Option<usize>, Label), (u64, u64)>;

/// A model has nodes or rules, never both.
fn key(place: Place) -> Option<usize> {
    match place {
        Place::Node(node) => Some(node.index()),
        Place::Rule(rule) => Some(rule),
        Place::Default => None,
    }
}

/// The leaves that count an input, with their answers.
fn reached(model: &Model, branch: impl Fn(PredicateId) -> Branch + Copy) -> Vec<(Place, Label)> {
    match model {
        Model::Tree(graph) | Model::Diagram(graph) => {
            let mut place = Place::Default;
            let answer = *graph.walk(branch, |node, _| place = Place::Node(node));
            vec![(place, answer)]
        }
        Model::List(rules) | Model::Set(rules) => {
            let fired = rules.rules.iter().enumerate().filter(|(_, rule)| rule.fires(branch));
            let most = if matches!(model, Model::List(_)) { 1 } else { usize::MAX };
            let mut found: Vec<_> =
                fired.take(most).map(|(at, rule)| (Place::Rule(at), rule.label)).collect();
            if found.is_empty() || found.iter().any(|leaf| leaf.1 != found[0].1) {
                found.push((Place::Default, rules.default));
            }
            found
        }
        Model::Ensemble(_) => unreachable!("a checked report has no ensemble within another"),
    }
}

/// Checks that the bounds cover every cost, and that `optimal` and `complete` say what follows from them.
fn check_bounds(front: &ClassFront, max_cost: Cost, max_loss: Option<report::Loss>) -> Checked {
    let (class, bounds) = (front.class.name(), &front.lower_bounds);
    require!(
        bounds.last().is_some_and(|last| last.0 == max_cost),
        "the lower bounds on a {class} do not end at the highest cost, {max_cost}"
    );
    let cheaper = |cost| front.points.iter().rfind(|point| point.cost <= cost);
    let best = |cost| cheaper(cost).map_or(report::Loss(f64::INFINITY), |point| point.loss);
    let bound = |cost| bounds[bounds.partition_point(|bound| bound.0 < cost)].1;
    for &(cost, loss) in bounds {
        require!(best(cost) >= loss, "a {class} of the report beats its lower bound at cost {cost}");
    }
    // Over the costs that share a bound, the cheapest has the largest gap.
    let starts = std::iter::once(0).chain(bounds.iter().map(|bound| bound.0 + 1)).take(bounds.len());
    let is_wanted = |loss| max_loss.is_none_or(|most| loss <= most);
    match starts.into_iter().find(|&cost| bound(cost) < best(cost) && is_wanted(bound(cost))) {
        Some(cost) => {
            require!(
                !front.complete,
                "the front is called complete, but nothing rules out a {class} of cost {cost} \
                 with a loss below {}: a point or a bound is missing",
                best(cost).0
            );
        }
        None => {
            require!(front.complete, "the front of class {class} is called incomplete, against its bounds");
        }
    }
    for &Point { cost, loss, optimal, .. } in &front.points {
        let is_proven = bound(cost) >= loss && (cost == 0 || bound(cost - 1) > loss);
        require!(
            optimal == is_proven,
            "the {class} of cost {cost} has `optimal` {optimal}, against the bounds"
        );
    }
    Ok(())
}

/// Whether the steps are the report's lower bounds, one for one.
pub(super) fn are_steps_of(report: &Report, certificate: &Certificate, floor: Loss) -> bool {
    let claim = |step: &Step| (step.class, step.cost, step.depth, Some(step.loss));
    let whole = |loss: report::Loss| Some(loss.0 as Loss).filter(|&whole| loss == whole.into());
    let on_cost = report.fronts().flat_map(|front| {
        front.lower_bounds.iter().map(move |&(cost, loss)| (front.class, cost, None, whole(loss)))
    });
    certificate.steps.0.iter().map(claim).eq(on_cost.chain(Step::on_depth(report, floor).as_ref().map(claim)))
}
