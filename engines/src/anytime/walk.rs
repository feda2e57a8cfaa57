//! Simulated annealing over diagrams, lists and sets.
//!
//! A walk keeps one model under a cap on its cost. A step edits or enlarges the model, cuts it back
//! under the cap, and is taken back if the loss rose by more than the heat excuses. Every model met on
//! the way is offered to the front, so a walk serves the neighbouring costs too.

use paretree_model::{Class, Cost, Front, Label, Model, NodeId, Point, Target};

use super::context::Context;
use super::cut::{Cut, Usage};
use super::{diagram, rules};

/// Greedy growth ends after this many attempts in a row that gain nothing.
const ATTEMPTS: usize = 12;
/// Each step of greedy growth is the best of this many.
const RIVALS: usize = 3;

/// One descent from hot to cold.
pub(super) struct Walk {
    current: Point,
    cap: Cost,
    /// The heat for each step that is left.
    cooling: f64,
    steps_left: usize,
    price: f64,
}

impl Walk {
    /// A walk at a cost that is not proven yet, of about `length` steps for each test.
    pub fn new(context: &mut Context, front: &mut Front, length: usize) -> Self {
        let problem = context.problem;
        let costs =
            || problem.features().iter().map(|feature| if problem.counts_rules() { 1 } else { feature.cost });
        let test = costs().sum::<Cost>() / costs().len().max(1) as Cost;
        let cap = open_cost(context, front, costs().max().unwrap_or(1));
        // What one more test gains near the cap is the scale on which losses differ there.
        let (low, high) = (cap.saturating_sub(2 * test), cap + 2 * test);
        let lightest = context.votes.planes.first().map_or(1, |plane| plane.0);
        let slope = ((front.best(low).loss - front.best(high).loss) as f64 / 4.0).max(lightest as f64);
        let start = match context.dice.below(8) {
            0 => constant(context),
            1 => front.best(cap / 2).clone(),
            2 | 3 => front.best(high).clone(),
            _ => front.best(cap).clone(),
        };
        let steps = length * (front.best(cap).model.size() as usize + 1);
        let heat = slope * context.dice.among(&[0.05, 0.1, 0.2, 0.4]);
        Self {
            current: shrink(context, front, start, cap).unwrap_or_else(|| front.best(cap).clone()),
            cap,
            cooling: heat / steps as f64,
            steps_left: steps,
            price: slope / test.max(1) as f64 * context.dice.fraction(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.steps_left == 0
    }

    pub fn step(&mut self, context: &mut Context, front: &mut Front) {
        (context.dice.heat, context.dice.price) = (self.cooling * self.steps_left as f64, self.price);
        self.steps_left -= 1;
        let Some(next) = self.propose(context, front).and_then(|next| shrink(context, front, next, self.cap))
        else {
            return;
        };
        let rise = next.loss as f64 - self.current.loss as f64;
        let rise = rise + self.price / 2.0 * (next.cost as f64 - self.current.cost as f64);
        if rise <= context.dice.noise() && context.problem.allows(&next.model) {
            self.current = next;
        }
    }

    fn propose(&self, context: &mut Context, front: &mut Front) -> Option<Point> {
        match context.dice.below(8) {
            0..3 => edit(context, &self.current),
            3..6 => enlarge(context, &self.current),
            6 => {
                // Room is made first, at any loss, for something quite different.
                let cuts = Cut::all(context.votes, &self.current, &[]);
                let &(cut, loss) = cuts.get(context.dice.below(cuts.len().max(1)))?;
                let model = cut.apply(&self.current.model);
                enlarge(context, &Point { cost: context.problem.cost(&model), loss, model })
            }
            _ => {
                let larger = enlarge(context, &self.current)?;
                offer(context, front, &larger);
                if context.dice.one_in(2) { enlarge(context, &larger) } else { edit(context, &larger) }
            }
        }
    }
}

/// Grows a model greedily up to `size`, for as long as it gains and the limits allow.
pub(super) fn grow(context: &mut Context, front: &mut Front, mut current: Point, size: u32) {
    let (problem, mut failures) = (context.problem, 0);
    while failures < ATTEMPTS && current.loss > front.lower_bound(Cost::MAX) && !context.budget.is_spent() {
        if current.model.size() >= size || current.cost >= problem.max_cost() && !problem.counts_rules() {
            return;
        }
        // Any heat at all varies the choice, which may be one that the limits forbid.
        (context.dice.heat, context.dice.price) = (if failures > 0 { f64::EPSILON } else { 0.0 }, 0.0);
        let mut rivals = Vec::new();
        for _ in 0..RIVALS {
            let larger = enlarge(context, &current)
                .and_then(|larger| shrink(context, front, larger, problem.max_cost()));
            rivals
                .extend(larger.filter(|larger| larger.loss < current.loss && problem.allows(&larger.model)));
        }
        let rate = |rival: &Point| {
            (current.loss - rival.loss) as f64 / rival.cost.saturating_sub(current.cost).max(1) as f64
        };
        match rivals.into_iter().max_by(|first, second| rate(first).total_cmp(&rate(second))) {
            Some(next) => {
                if next.cost > current.cost + 1 {
                    shrink(context, front, next.clone(), current.cost + 1);
                }
                (current, failures) = (next, 0);
            }
            None => failures += RIVALS,
        }
    }
}

/// The model that always answers one label.
pub(super) fn constant_of(context: &Context, label: Label) -> Point {
    let votes = context.votes;
    let loss = votes.loss(votes.weigh(&votes.of_label(label)));
    Point { cost: 0, loss, model: Model::constant(context.problem.limits.class, label) }
}

fn constant(context: &mut Context) -> Point {
    let vote = context.some_vote(&context.votes.all);
    constant_of(context, vote.map_or(Label(0), |vote| context.votes.row[vote].label))
}

/// A cost at which a better model may exist, up to a little beyond the last point.
pub(super) fn open_cost(context: &mut Context, front: &Front, dearest: Cost) -> Cost {
    let highest = front.max_cost().min(front.best(Cost::MAX).cost + 3 * dearest);
    let mut draw = || match context.dice.below(4) {
        0 => highest,
        _ => highest - (context.dice.fraction() * highest as f64) as Cost,
    };
    (0..16).map(|_| draw()).find(|&cost| front.gap(cost) > 0).unwrap_or(highest)
}

fn enlarge(context: &mut Context, point: &Point) -> Option<Point> {
    match &point.model {
        Model::Tree(graph) | Model::Diagram(graph) => diagram::add_node(context, graph),
        Model::List(rules) | Model::Set(rules) => rules::add_tests(context, rules),
        Model::Ensemble(_) => unreachable!("this search has single models"),
    }
}

fn edit(context: &mut Context, point: &Point) -> Option<Point> {
    match &point.model {
        Model::Tree(graph) | Model::Diagram(graph) => diagram::refit_node(context, graph),
        Model::List(rules) | Model::Set(rules) => rules::edit_rule(context, rules),
        Model::Ensemble(_) => unreachable!("this search has single models"),
    }
}

/// Makes the least harmful cuts until the cost, the size and the number of rules are within limits.
fn shrink(context: &mut Context, front: &mut Front, mut point: Point, cap: Cost) -> Option<Point> {
    let problem = context.problem;
    loop {
        offer(context, front, &point);
        let excess: fn(Usage) -> u64 = match &point.model {
            Model::List(own) | Model::Set(own) if own.rules.len() > problem.limits.rules() as usize => {
                |usage| usage.rules
            }
            _ if point.cost > cap => |usage| usage.cost,
            model if model.size() > problem.limits.max_size => |usage| usage.size,
            _ => return Some(point),
        };
        context.budget.check().ok()?;
        // Bypassing a node to an unrelated one merges the two.
        let merges = if problem.limits.class == Class::Diagram { 3 } else { 0 };
        let size = point.model.size() as usize;
        let others: Vec<_> =
            (0..merges).map(|_| Target::Node(NodeId::new(context.dice.below(size)))).collect();
        let cuts = Cut::all(context.votes, &point, &others).into_iter().filter_map(|(cut, loss)| {
            let saved = excess(cut.saving(problem, &point.model));
            (saved > 0).then(|| ((cut, loss), (point.loss as f64 - loss as f64) / saved as f64))
        });
        let (cut, loss) = context.dice.best(cuts)?;
        let model = cut.apply(&point.model);
        point = Point { cost: problem.cost(&model), loss, model };
    }
}

/// Puts a model on the front if it belongs there and the limits allow it.
fn offer(context: &Context, front: &mut Front, point: &Point) {
    if point.loss <= front.best(point.cost).loss && context.problem.allows(&point.model) {
        // An equal model replaces the old one, so that later walks do not all start alike.
        front.settle(point.clone());
    }
}
