//! What a table is like as a function: its cells, its conflicts, and the columns that matter.
//!
//! A *support set* is a set of columns that is enough to tell the labels apart, as far as all columns do.

mod text;

use itertools::Itertools;
use paretree_engines::smallest::{Supports, largest_difference};
use paretree_model::{Budget, Class, Limits, Problem};
use serde::Serialize;

use crate::Result;
use crate::explain::{Context, Event, Job};
use crate::smallest::{Conflict, options};
use crate::table::Samples;

/// The most minimal support sets that are listed.
const MOST_SUPPORTS: usize = 10_000;

/// The findings. It displays as a few lines of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Inspection {
    /// The number of samples.
    pub samples: usize,
    /// The number of labels.
    pub labels: usize,
    /// The number of columns that may be tested and have more than one value.
    pub columns: usize,
    /// The number of different rows of those columns.
    pub cells: usize,
    /// The cells that have more than one label.
    pub conflicting_cells: usize,
    /// The samples in those cells.
    pub conflicting_samples: u64,
    /// Two of them.
    pub conflict: Option<Conflict>,
    /// The errors that no model can avoid.
    pub floor: u64,
    /// The column with the most values.
    pub largest_domain: Option<Domain>,
    /// The most columns in which two samples of different labels differ.
    pub largest_difference: Difference,
    /// A support set with the fewest columns.
    pub support: Support,
    /// The support sets that can spare no column, if they were asked for.
    pub minimal_supports: Option<MinimalSupports>,
    /// Whether the stop flag cut the run short.
    #[serde(skip)]
    pub interrupted: bool,
}

/// The values of a column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Domain {
    /// Its name.
    pub column: String,
    /// The number of its values, of which "missing" may be one.
    pub values: usize,
}

/// A number of columns in which two samples differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// None if no such pair was compared, as with only one label.
    pub columns: Option<usize>,
    /// Whether all pairs were compared. Else it is a lower bound.
    pub complete: bool,
}

/// The smallest support set that was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Support {
    /// Its columns, in the table's order.
    pub columns: Vec<String>,
    /// No support set has fewer.
    pub lower_bound: usize,
    /// Whether it meets that bound.
    pub optimal: bool,
}

/// Minimal support sets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MinimalSupports {
    /// The most columns that they were to have.
    pub up_to: usize,
    /// Their columns, with the smallest sets first.
    pub sets: Vec<Vec<String>>,
    /// Whether there is no other: the time limit and [`MOST_SUPPORTS`] were not reached.
    pub complete: bool,
}

impl Job<'_> {
    /// Inspects labelled samples, and lists the minimal support sets of up to so many columns.
    pub fn inspect(self, supports: Option<usize>) -> Result<Inspection> {
        let config = options::settled(self.config(), "inspect", &[])?;
        self.on_samples(&config, |context, samples, _| inspect(context, &samples, supports))
    }
}

fn inspect(context: Context, samples: &Samples, up_to: Option<usize>) -> Result<Inspection> {
    (context.observer)(Event::Started);
    let vocabulary = context.choose(&samples.inputs)?;
    let merged = vocabulary.merge_until(samples, context.budget)?;
    let conflict = Conflict::first(context.config, samples, &merged);
    // A column with missing values has two features, and the later one tells all its values apart.
    let named = vocabulary.ladders().iter().map(|ladder| &ladder.predicate.column).zip(merged.features);
    let last =
        named.coalesce(|first, second| if first.0 == second.0 { Ok(second) } else { Err((first, second)) });
    let (names, features): (Vec<&String>, _) = last.unzip();
    let problem = Problem::new(features, merged.cells, Limits::new(Class::Tree, 0));

    let time = context.config.time_limit;
    let budget = context.budget.within(time);
    let (columns, complete) = largest_difference(&problem, &budget.within(time / 2));
    let named = |features: Vec<usize>| features.into_iter().map(|at| names[at].clone()).collect_vec();
    let mut supports = Supports::new(&problem);
    let greedy = supports.greedy(&budget);
    let minimal_supports = up_to.map(|up_to| {
        let (sets, complete) = minimal(&mut supports, up_to, &budget.within(time / 2));
        MinimalSupports { up_to, sets: sets.into_iter().map(named).collect(), complete }
    });
    let (least, lower_bound) = minimum(&mut supports, greedy, &budget);

    let cells = &problem.cells;
    let conflicting = (0..cells.len()).filter(|&cell| cells.votes(cell).len() > 1).collect_vec();
    let domains = problem.features().iter().map(|feature| {
        let mut is_met = vec![false; feature.levels as usize];
        feature.codes.iter().for_each(|&code| is_met[code as usize] = true);
        is_met.into_iter().filter(|&is_met| is_met).count()
    });
    let largest = domains.zip(&names).rev().max_by_key(|domain| domain.0);
    Ok(Inspection {
        samples: samples.inputs.rows,
        labels: samples.labels.names.len(),
        columns: names.len(),
        cells: cells.len(),
        conflicting_cells: conflicting.len(),
        conflicting_samples: conflicting.iter().map(|&cell| cells.samples(cell)).sum(),
        conflict,
        floor: cells.floor(),
        largest_domain: largest.map(|(values, &column)| Domain { column: column.clone(), values }),
        largest_difference: Difference { columns, complete },
        support: Support { optimal: least.len() == lower_bound, columns: named(least), lower_bound },
        minimal_supports,
        interrupted: budget.is_interrupted(),
    })
}

/// The smallest support set found, and a bound on all.
fn minimum(supports: &mut Supports, known: Vec<usize>, budget: &Budget) -> (Vec<usize>, usize) {
    for size in 0..known.len() {
        match supports.within(size, budget) {
            Ok(None) => {}
            Ok(Some(found)) => return (found, size),
            Err(_) => return (known, size),
        }
    }
    let size = known.len();
    (known, size)
}

fn minimal(supports: &mut Supports, up_to: usize, budget: &Budget) -> (Vec<Vec<usize>>, bool) {
    let mut sets = Vec::new();
    let ended = supports.each_minimal(up_to, budget, |set| {
        sets.push(set);
        sets.len() > MOST_SUPPORTS
    });
    let complete = ended.is_ok() && sets.len() <= MOST_SUPPORTS;
    sets.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    sets.truncate(MOST_SUPPORTS);
    (sets, complete)
}
