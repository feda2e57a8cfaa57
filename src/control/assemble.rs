//! Turns a front of controllers into a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use paretree_model::{self as model, Class, Front, Limits, Model};

use super::replay::Replay;
use super::{Action, Config, Goal, Spec};
use crate::digest::digest;
use crate::pac::Claims;
use crate::report::{
    CONTROL_FORMAT, ClassFront, Leaf, Measure, Performance, Point, Report, Run, Scoring, System, places,
};

/// Only so many starts, the worst, keep their states.
const DRAWN_STARTS: usize = 5;

pub(super) fn system(config: &Config) -> System {
    System {
        goal: config.spec.goal.unwrap_or(Goal::Reach),
        horizon: config.task.horizon,
        columns: config.column_names().map(str::to_owned).collect(),
        thresholds: config.task.thresholds.iter().map(Vec::len).sum(),
    }
}

pub(super) fn report(
    config: &Config,
    front: &Front,
    replays: &BTreeMap<Model, Replay>,
    command_hash: Option<String>,
) -> Report {
    let (Config { task, spec, .. }, system) = (config, system(config));
    let used = front.points().iter().flat_map(|point| point.model.tests()).sorted().dedup().collect_vec();
    let point = |found: &model::Point| Point {
        optimal: front.is_optimal(found),
        explainability: 1.0 - found.cost as f64 / f64::from(task.max_size.max(1)),
        ..point(&system, config.named(&found.model, &used), &replays[&found.model])
    };
    let first = ClassFront {
        class: Class::Tree,
        complete: front.is_complete(),
        points: front.points().iter().map(point).collect(),
        lower_bounds: front.lower_bounds().iter().map(|&(cost, loss)| (cost, loss.into())).collect(),
        limits: Some(Limits {
            max_depth: Some(task.max_depth).filter(|&depth| depth < task.max_size),
            ..Limits::new(Class::Tree, task.max_size)
        }),
    };
    let no_guarantee = "a controller is judged only in this simulator, from these starts, up to the horizon";
    Report {
        format: CONTROL_FORMAT,
        measure: Measure::Steps,
        scoring: Some(Scoring { whole: system.worst_loss().into(), ..Scoring::default() }),
        samples: task.starts.len() as u64,
        label: None,
        labels: spec.actions.iter().map(Action::name).collect(),
        predicates: used.iter().map(|&id| config.predicate(id)).collect(),
        meet_missing: Vec::new(),
        meet_unlisted: Vec::new(),
        floor: None,
        max_loss: None,
        first,
        other_classes: Vec::new(),
        fairness: None,
        smallest: None,
        control: Some(system),
        claims: Claims { no_guarantee: Some(no_guarantee.into()), ..Claims::default() },
        examples: None,
        run: Run {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            options: options(spec),
            samples_hash: hex::encode(digest(&[format!("{:?}", task.starts)])),
            command_hash,
            ..Run::default()
        },
    }
}

/// Without the command's text and the user's paths, or what has no bearing on a complete front.
fn options(spec: &Spec) -> serde_json::Value {
    let Spec { goal, actions, starts, column, max_size, max_depth, horizon, time_limit, .. } = spec;
    let mut options = serde_json::json!({
        "goal": goal, "horizon": horizon, "max_size": max_size, "max_depth": max_depth, "time_limit": time_limit,
        "actions": actions, "starts": starts, "column": column,
    });
    options.as_object_mut().into_iter().for_each(|options| options.retain(|_, value| !value.is_null()));
    options
}

fn point(system: &System, model: Model<String>, replay: &Replay) -> Point {
    let mut trajectories = replay.trajectories.clone();
    let (loss, errors) = (system.loss(&trajectories), system.misses(&trajectories));
    let worst_first =
        trajectories.iter_mut().sorted_by_key(|trajectory| Reverse(system.loss([&**trajectory])));
    worst_first
        .skip(DRAWN_STARTS)
        .for_each(|other| (other.states, other.actions, other.every) = (Vec::new(), Vec::new(), 1));
    let leaf = |((at, label), &samples): ((_, &str), _)| Leaf {
        at,
        label: label.to_owned(),
        samples,
        agreeing: 0,
        fit: None,
        member: None,
    };
    let (cost, leaves) =
        (model.size().into(), places(&model).into_iter().zip(&replay.leaves).map(leaf).collect());
    Point {
        errors,
        leaves,
        control: Some(Performance { steps: system.steps(loss), trajectories }),
        ..Point::new(model, cost, loss.into(), system.worst_loss().into())
    }
}
