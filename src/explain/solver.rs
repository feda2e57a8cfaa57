//! Solves every class on one set of samples, within the run's one time limit.

use std::time::{Duration, Instant};

use paretree_engines::Options;
use paretree_engines::measures::Setting;
use paretree_model::{Budget, Front, Loss, Problem};

use super::{Context, Event, Solving};
use crate::measure::{self, Task};
use crate::parts::spread;
use crate::predicate::Vocabulary;
use crate::spec::Config;
use crate::table::Samples;
use crate::{Error, Result};

/// One class, solved as far as time allowed.
#[derive(Clone, Debug)]
pub(crate) struct Solved {
    /// The cells and limits.
    pub problem: Problem,
    /// The models and bounds.
    pub front: Front,
}

/// Every class, solved on one set of samples.
#[derive(Clone, Debug)]
pub(crate) struct Round {
    /// The samples.
    pub samples: Samples,
    /// The predicates.
    pub vocabulary: Vocabulary,
    /// Each class, in the order of the configuration.
    pub solved: Vec<Solved>,
    /// The measure's view of the samples, unless it is plain accuracy.
    pub task: Option<Task>,
    /// Whether its share of the time, or an interrupt, ended the solving of some class.
    pub was_cut_short: bool,
    /// What was left of the time limit after it.
    pub time_left: Duration,
}

impl Round {
    /// Models with a higher loss were not asked for.
    pub(super) fn max_loss(&self, config: &Config) -> Option<Loss> {
        config.options(&self.solved.first()?.problem).max_loss
    }
}

/// The clock runs only while an engine does.
pub(super) struct Solver<'a> {
    context: Context<'a>,
    time_left: Duration,
}

impl<'a> Solver<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self { context, time_left: context.config.time_limit }
    }

    /// Takes at most one of so many equal `parts` of the time that is left.
    pub fn solve(&mut self, mut samples: Samples, vocabulary: Vocabulary, parts: u32) -> Result<Round> {
        let config = self.context.config;
        let (merged, mut task) =
            measure::merge_until(config, &mut samples, &vocabulary, self.context.budget)?;
        let mut problems = Vec::new();
        if let Some((last, others)) = config.classes.split_last() {
            problems.extend(others.iter().map(|limits| config.problem(&merged, limits)));
            problems.push(config.problem(merged, last));
        }
        let follows_up = task.as_ref().is_some_and(|task| task.follows_up(config));
        let parts = if follows_up { 2 * parts } else { parts };
        let (fronts, was_cut_short) =
            self.explore(problems.iter().collect(), samples.inputs.rows, task.as_ref(), parts)?;
        if let Some(task) = task.as_mut().filter(|_| follows_up) {
            task.follow_up(config, &problems[0], &fronts[0], &self.context.budget.within(self.time_left))?;
        }
        let solved = problems.into_iter().zip(fronts).map(|(problem, front)| Solved { problem, front });
        Ok(Round {
            samples,
            vocabulary,
            solved: solved.collect(),
            task,
            was_cut_short,
            time_left: self.time_left,
        })
    }

    /// Gives the rest of the time to a round that was cut short and turned out to be the last.
    pub fn finish(&mut self, round: &mut Round) -> Result<()> {
        if !round.was_cut_short || self.time_left.is_zero() || self.context.budget.is_interrupted() {
            return Ok(());
        }
        let mut open: Vec<_> = round.solved.iter_mut().filter(|solved| !solved.front.is_complete()).collect();
        let problems = open.iter().map(|solved| &solved.problem).collect();
        let (fronts, was_cut_short) =
            self.explore(problems, round.samples.inputs.rows, round.task.as_ref(), 1)?;
        for (solved, front) in open.iter_mut().zip(fronts) {
            let earlier = std::mem::replace(&mut solved.front, front);
            solved.front.absorb(&earlier);
        }
        (round.was_cut_short, round.time_left) = (was_cut_short, self.time_left);
        Ok(())
    }

    /// Each class gets an equal share of what those before it have left.
    fn explore(
        &mut self,
        problems: Vec<&Problem>,
        samples: usize,
        task: Option<&Task>,
        parts: u32,
    ) -> Result<(Vec<Front>, bool)> {
        let Context { config, budget, observer, solving } = self.context;
        let (start, time) = (Instant::now(), self.time_left / parts);
        let (mut fronts, mut was_cut_short) = (Vec::new(), false);
        let whole = task.map_or(samples as f64, |task| task.whole_ticks);
        for problem in &problems {
            let budget =
                budget.within(time.saturating_sub(start.elapsed()) / (problems.len() - fronts.len()) as u32);
            let watch = |front: &Front| {
                observer(Event::Solving { class: problem.limits.class, samples, whole, front })
            };
            let plain = |problem: &Problem, options: &Options, budget: &Budget| match solving {
                Solving::Here => Ok(paretree_engines::explore(problem, options, budget, &watch)?),
                Solving::Cluster(cluster, count) => spread(
                    (cluster, count),
                    config.time_limit,
                    Setting { problem, options, budget, watch: &watch },
                ),
                Solving::By(explorer) => explorer(problem, options, budget),
            };
            let options = &config.options(problem);
            let front = match task {
                Some(task) if matches!(solving, Solving::By(_)) && !task.can_be_split() => {
                    return Err(Error::Input(
                        "this measure's search cannot be split; leave out --part".into(),
                    ));
                }
                Some(task) => {
                    task.explore(Setting { problem, options, budget: &budget, watch: &watch }, &plain)?
                }
                None => plain(problem, options, &budget)?,
            };
            was_cut_short |= budget.is_spent() && !front.is_complete();
            fronts.push(front);
        }
        self.time_left = self.time_left.saturating_sub(start.elapsed());
        Ok((fronts, was_cut_short))
    }
}
