//! A search in independent parts: for a cluster, or for the jobs of a batch system.
//!
//! Nothing here schedules or retries. A [`Cluster`] does that, or the user with [`file`]s.

mod call;
pub mod file;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use paretree_engines::measures::Setting;
use paretree_engines::{Engine, Options, explore, explore_part, merge};
use paretree_model::{Budget, Front, Loss, Part, PartFront, Problem, lock};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use call::RemoteHook;
pub use call::answer;

use crate::spec::Config;
use crate::{Error, Result};

/// So long a search first runs here. Most end within it, and the others start their parts with good models.
const WARM_UP: Duration = Duration::from_millis(300);
/// Parts differ in length, so each thread should get several.
const PARTS_FOR_A_THREAD: usize = 4;

/// Other machines that can run a [`Task`]'s parts and [`answer`] calls.
pub trait Cluster: Sync {
    /// How many things it can do at once.
    fn threads(&self) -> Result<usize>;

    /// Has each part solved and [added](Search::add), until [the search is over](Search::is_over).
    fn search(&self, search: Arc<Search>) -> Result<()>;

    /// Gives the result of [`answer`] for this call.
    fn call(&self, call: String, budget: &Budget) -> Result<Vec<String>>;
}

/// A search whose parts are under way. All that is to travel is JSON.
pub struct Search {
    /// The [`Task`].
    pub task: String,
    /// The number of its parts.
    pub count: usize,
    budget: Budget,
    /// The best models and true bounds so far, and the parts that have come back.
    found: Mutex<(Front, Vec<PartFront>)>,
}

/// All that a worker needs for any part of a search.
#[derive(Serialize, Deserialize)]
pub struct Task<P = Problem> {
    problem: P,
    max_loss: Option<Loss>,
    memory_limit: usize,
    seed: u64,
    /// A part ends by itself after this long, even if nobody is left to stop it.
    time_limit: Duration,
}

impl Search {
    /// The front so far, for a part that is about to start.
    pub fn known(&self) -> String {
        to_json(&self.lock().0)
    }

    /// Takes what [`Task::solve`] gave.
    pub fn add(&self, part: &str) -> Result<()> {
        let part: PartFront = from_json(part)?;
        let (known, parts) = &mut *self.lock();
        known.absorb(&part.front);
        parts.push(part);
        Ok(())
    }

    /// Whether the time limit or an interrupt has ended it.
    pub fn is_over(&self) -> bool {
        self.budget.is_spent()
    }

    fn lock(&self) -> MutexGuard<'_, (Front, Vec<PartFront>)> {
        lock(&self.found)
    }
}

impl Task {
    /// From [`Search::task`].
    pub fn from_json(json: &str) -> Result<Self> {
        from_json(json)
    }

    /// Solves one part on the threads of the current pool, with caches of at most `memory_limit` bytes.
    pub fn solve(&self, part: Part, known: &str, memory_limit: usize, budget: &Budget) -> Result<String> {
        let Self { max_loss, seed, .. } = *self;
        let memory_limit = memory_limit.min(self.memory_limit);
        let options = Options { engine: Engine::Auto, max_loss, memory_limit, seed };
        let budget = budget.within(self.time_limit);
        Ok(to_json(&explore_part(&self.problem, &options, &budget, part, &from_json(known)?)?))
    }
}

/// Unless `jobs` is given, lets a black box answer on every thread of a cluster.
pub fn use_every_thread(config: &mut Config, cluster: &dyn Cluster) -> Result<()> {
    let jobs = config.sampling.jobs.map_or_else(|| cluster.threads(), Ok)?;
    config.sampling.jobs = Some(jobs.min(crate::limits::JOBS));
    Ok(())
}

/// Explores a problem on a cluster: in `count` parts, or else in as many as suit it, if it needs any.
pub(crate) fn spread(
    (cluster, count): (&dyn Cluster, Option<usize>),
    time_limit: Duration,
    Setting { problem, options, budget, watch }: Setting,
) -> Result<Front> {
    if count.is_some_and(|count| Part::new(1, count).is_none()) {
        return Err(Error::Input(format!("--parts must be from 1 to {}", Part::MAX_COUNT)));
    }
    if options.engine == Engine::MaxSat {
        return Ok(explore(problem, options, budget, watch)?);
    }
    let mut known = Front::new(problem);
    if count.is_none() {
        let warm_up = budget.within(WARM_UP);
        known = explore(problem, options, &warm_up, watch)?;
        if !warm_up.is_spent() || budget.is_spent() {
            return Ok(known);
        }
    }
    let count = match count {
        Some(count) => count,
        None => (PARTS_FOR_A_THREAD * cluster.threads()?).clamp(1, problem.predicates().len().max(1)),
    };
    let Options { max_loss, memory_limit, seed, .. } = *options;
    let task = to_json(&Task { problem, max_loss, memory_limit, seed, time_limit });
    let found = Mutex::new((known, Vec::new()));
    let search = Arc::new(Search { task, count: count.min(Part::MAX_COUNT), budget: budget.clone(), found });
    cluster.search(Arc::clone(&search))?;
    let (known, parts) = &*search.lock();
    Ok(merge(problem, options, known, parts))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data can be written as JSON")
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| Error::System(format!("a worker's message is damaged: {error}")))
}
