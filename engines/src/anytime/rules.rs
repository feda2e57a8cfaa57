//! Moves on a list or set: a new rule, a new literal, an exchanged literal, a rule in a new place.

use paretree_model::{Class, Literal, Model, Point, Rule, Rules};

use super::context::Context;
use super::firing::{Firing, Stakes};
use super::votes::Votes;

/// The model with one more rule or literal, aimed at a vote that it loses.
pub(super) fn add_tests(context: &mut Context, old: &Rules) -> Option<Point> {
    let (votes, limits) = (context.votes, &context.problem.limits);
    let firing = Firing::new(votes, old);
    let lost = context.some_vote(&votes.all.minus(&firing.wins()))?;
    let mut label = votes.row[lost].label;
    let culprit = (0..old.rules.len())
        .find(|&rule| firing.fires[rule].contains(lost) && old.rules[rule].label != label);
    let may_add_rule = limits.class == Class::List || label != old.default;
    let mut rules = old.clone();
    if let Some(rule) = culprit.filter(|_| !may_add_rule || context.dice.one_in(2)) {
        if old.rules[rule].when.len() >= limits.rule_length() as usize {
            return None;
        }
        let literal =
            best_literal(context, &narrowed(votes, firing.stakes(rule), &old.rules[rule].when), 1.0)?;
        rules.rules[rule].when.push(literal);
        return Some(scored(votes, rules));
    }
    let last = culprit.unwrap_or(old.rules.len());
    let place = if context.dice.one_in(2) { last } else { context.dice.below(last + 1) };
    if limits.class == Class::List && place == old.rules.len() && context.dice.one_in(2) {
        // The same distinction from the other side: a rule for the old default.
        std::mem::swap(&mut label, &mut rules.default);
    }
    rules.rules.insert(place, Rule { when: Vec::new(), label });
    rules.rules[place].when = grow(context, Firing::new(votes, &rules).stakes(place))?;
    may_add_rule.then(|| scored(votes, rules))
}

/// The model with one rule moved, or with one or two of its literals exchanged.
pub(super) fn edit_rule(context: &mut Context, old: &Rules) -> Option<Point> {
    let votes = context.votes;
    let rule = context.dice.below(old.rules.len().max(1));
    let mut when = old.rules.get(rule)?.when.clone();
    let mut rules = old.clone();
    if context.problem.limits.class == Class::List && context.dice.one_in(4) {
        let moved = rules.rules.remove(rule);
        rules.rules.insert(context.dice.below(old.rules.len()), moved);
        return Some(scored(votes, rules));
    }
    let stakes = Firing::new(votes, old).stakes(rule);
    let exchanged = if context.dice.one_in(4) { when.len().min(2) } else { 1 };
    for _ in 0..exchanged {
        when.swap_remove(context.dice.below(when.len()));
    }
    for left in (0..exchanged).rev() {
        // A later literal can still shut out spoilt votes, so they count less for now.
        let strictness = if left == 0 { 1.0 } else { context.dice.fraction() };
        when.push(best_literal(context, &narrowed(votes, stakes.clone(), &when), strictness)?);
    }
    rules.rules[rule].when = when;
    Some(scored(votes, rules))
}

fn narrowed(votes: &Votes, mut stakes: Stakes, literals: &[Literal]) -> Stakes {
    literals.iter().for_each(|&literal| stakes.narrow(votes, literal));
    stakes
}

/// Adds literals while they purify the rule, then keeps the prefix that gains most for its length.
fn grow(context: &mut Context, mut stakes: Stakes) -> Option<Vec<Literal>> {
    let votes = context.votes;
    let weigh = |stakes: &Stakes| (votes.weigh(&stakes.gained) as f64, votes.weigh(&stakes.spoilt) as f64);
    let (patience, overhead) = (context.dice.below(4), context.dice.among(&[0.0, 1.0, 8.0]));
    let (mut when, mut best) = (Vec::new(), (f64::MIN, 0));
    let (mut gained, mut spoilt) = weigh(&stakes);
    while when.len() < context.problem.limits.rule_length() as usize {
        // At the present odds, a literal scores above 0 exactly if it makes the rule purer.
        let odds = gained / spoilt.max(1.0);
        let strictness = [1.0, odds.sqrt(), odds, odds][patience];
        let Some(literal) = best_literal(context, &stakes, strictness) else { break };
        when.push(literal);
        stakes.narrow(votes, literal);
        let spoilt_before = spoilt;
        (gained, spoilt) = weigh(&stakes);
        let length = when.len() as f64 + overhead;
        if (gained - spoilt) / length > best.0 {
            best = ((gained - spoilt) / length, when.len());
        }
        if spoilt == 0.0 || spoilt == spoilt_before || gained / (length + 1.0) <= best.0 {
            break;
        }
    }
    when.truncate(best.1);
    (!when.is_empty()).then_some(when)
}

/// A literal that keeps much of what is gained, less `strictness` times what is spoilt.
fn best_literal(context: &mut Context, stakes: &Stakes, strictness: f64) -> Option<Literal> {
    let votes = context.votes;
    let net = |branch: &[f64]| branch[0] - strictness * branch[1];
    let groups = [stakes.gained.clone(), stakes.spoilt.clone()];
    let whole = net(&groups.each_ref().map(|group| votes.weigh(group) as f64));
    let either_way = |most: f64, own: f64| most.max(own).max(whole - own);
    let predicate =
        context.choose(&groups, |branches| branches.chunks_exact(2).map(net).fold(f64::MIN, either_way))?;
    let branches = votes.branches(predicate);
    let literals = (0..).zip(branches.iter()).flat_map(|(branch, taken)| {
        let own = net(&groups.each_ref().map(|group| votes.weigh_common(group, taken) as f64));
        let literal = |negated| Literal { predicate, branch, negated };
        // With two branches, a negation only repeats the other branch.
        [(literal(false), own), (literal(true), whole - own)].into_iter().take(branches.len() - 1)
    });
    context.dice.best(literals)
}

fn scored(votes: &Votes, mut rules: Rules) -> Point {
    let is_list = votes.problem.limits.class == Class::List;
    if is_list {
        rules.default = Firing::new(votes, &rules).best_default();
    }
    let loss = votes.loss(votes.weigh(&Firing::new(votes, &rules).wins()));
    let model = if is_list { Model::List(rules) } else { Model::Set(rules) };
    Point { cost: votes.problem.cost(&model), loss, model }
}
