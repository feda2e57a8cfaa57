//! The smallest model that makes no error on a table.
//!
//! ```
//! use paretree::explain::Job;
//! use paretree::smallest::Aim;
//! use paretree::spec::{Config, Spec};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("xor.csv");
//! std::fs::write(&path, "a,b,answer\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")?;
//! let config = Config::load(Some(&path), &Spec::default())?;
//! let report = Job::new(&config).smallest(Aim::default())?.report;
//! assert_eq!((report.first.points[0].size, report.first.points[0].optimal), (3, true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod conflict;
mod minimum;
pub(crate) mod options;

use std::time::Instant;

use paretree_engines::smallest::{self as engine, Goal, Least};
use paretree_model::{Class, Cost, Front, Limits, Point, Problem};

pub use self::conflict::{Conflict, Row};
pub use self::minimum::{By, Minimum};
use crate::explain::{Context, Event, Job, Outcome, Round, Solved, certify, record};
use crate::predicate::Merged;
use crate::table::Samples;
use crate::{Error, Result, limits};

/// A proof that does not end leaves one of so many parts of the time to improving the model.
const TIME_PARTS: u32 = 10;
/// What `smallest` takes beyond the options on the table and on solving.
const OPTIONS: [&str; 8] = ["class", "ensemble", "cuts", "predicate", "out", "certify", "png", "show_all"];

/// Which model is sought.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Aim {
    /// size, or for trees and diagrams depth
    #[arg(long, value_name = "WHAT", default_value = "size", hide_possible_values = true)]
    pub by: By,
    /// If samples conflict, aim for the fewest possible errors
    #[arg(long)]
    pub allow_floor: bool,
}

impl Job<'_> {
    /// The smallest model that makes no error on labelled samples, as a report with that one point.
    ///
    /// It heeds the class and `ensemble`, and refuses other limits. Thresholds are all there are, unless
    /// `cuts` is given. If it is stopped, [`Report::smallest`](crate::report::Report::smallest) says how far
    /// from the smallest its model can be.
    pub fn smallest(self, aim: Aim) -> Result<Outcome> {
        let config = options::settled(self.config(), "smallest", &OPTIONS)?;
        let refuse = |message: &str| Err(Error::Input(message.into()));
        match config.classes[..] {
            [Limits { class: Class::List | Class::Set, .. }] if aim.by == By::Depth => {
                refuse("--by depth applies to --class tree or diagram: lists and sets have no depth")
            }
            [_] => self.on_samples(&config, |context, samples, label| {
                certify::after(context, |context| find(context, samples, label, aim))
            }),
            _ => refuse("the smallest model is of one class; choose it with --class"),
        }
    }
}

fn find(context: Context, samples: Samples, label: Option<String>, aim: Aim) -> Result<Outcome> {
    let Context { config, observer, .. } = context;
    observer(Event::Started);
    let vocabulary = context.choose(&samples.inputs)?;
    let merged = vocabulary.merge_until(&samples, context.budget)?;
    if !aim.allow_floor
        && let Some(conflict) = Conflict::first(config, &samples, &merged)
    {
        return Err(conflict.refusal(merged.cells.floor(), config.predicates.cuts));
    }
    config.output.out.as_deref().map(crate::report::prepare_folder).transpose()?;
    let (Merged { features, cells, .. }, Limits { class, ensemble, .. }) =
        (merged, config.classes[0].clone());
    let mut problem = Problem::new(features, cells, Limits { ensemble, ..Limits::new(class, limits::SIZE) });

    let (start, time, rows) = (Instant::now(), config.time_limit, samples.inputs.rows);
    let (constant, floor) = (problem.best_constant(), problem.cells.floor());
    let front_of = |least: &Least| {
        let model = least.model.clone()?;
        let cost = Cost::from(model.size());
        let mut front = Front::from_constant(constant.clone(), cost, floor);
        front.offer(Point { cost, loss: floor, model });
        least.size_bound.checked_sub(1).inspect(|&below| front.prove(below.into(), floor + 1));
        Some(front)
    };
    let watch = |least: &Least| {
        let whole = rows as f64;
        front_of(least).inspect(|front| observer(Event::Solving { class, samples: rows, whole, front }));
    };
    let proof_time = Some(time - time / TIME_PARTS);
    let goal = Goal { by_depth: aim.by == By::Depth, proof_time, options: config.options(&problem) };
    let least = engine::smallest(&problem, &goal, &context.budget.within(time), &watch)?;
    let interrupted = context.budget.is_interrupted();
    let found = least.model.as_ref().filter(|model| model.size() <= limits::SIZE).zip(front_of(&least));
    let Some((model, front)) = found else { return Err(nothing_found(&least, class, interrupted)) };

    let minimum = match aim.by {
        By::Size => Minimum { by: aim.by, found: model.size(), lower_bound: least.size_bound },
        By::Depth => Minimum { by: aim.by, found: engine::depth(model), lower_bound: least.depth_bound },
    };
    problem.limits = minimum.limits(&problem.limits, model.size());
    let round = Round {
        samples,
        vocabulary,
        was_cut_short: !minimum.is_proven() || least.size_bound < model.size(),
        solved: vec![Solved { problem, front }],
        task: None,
        time_left: time.saturating_sub(start.elapsed()),
    };
    let mut report = record::report(config, &round, label, None)?;
    report.restrict(floor);
    report.first.points.retain(|point| point.errors == floor);
    report.smallest = Some(minimum);
    record::write(config, &report)?;
    Ok(Outcome { report, round, saved: None, interrupted, certified: None })
}

fn nothing_found(least: &Least, class: Class, interrupted: bool) -> Error {
    let message = format!(
        "no exact {} was found in time, within the limit of {} tests; any has at \
         least {}. Raise --time-limit, or let `paretree explain` trade errors for size",
        class.name(),
        limits::SIZE,
        least.size_bound
    );
    if interrupted { Error::Interrupted(format!("interrupted: {message}")) } else { Error::Input(message) }
}
