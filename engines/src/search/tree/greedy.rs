//! A greedy tree and its best prunings, for the measures that the local search does not know.
//!
//! It gives a run that is stopped early a tree of every size, and the search its first ceiling.

use std::sync::Mutex;

use paretree_model::Stopped;

use super::Search;
use super::cache::Path;
use super::measure::Measure;
use super::node::{Node, Progress};
use super::split::Split;
use super::stairs::{OPEN, Stairs};
use super::survey::Survey;
use crate::search::space::CellSet;

/// Down to this depth every set of cells is split.
const FULL_DEPTH: u32 = 4;
/// A chain of tests that each peel off a few cells ends here.
const DEEPEST: u32 = 24;
/// Between the two, a set is split only if it has a leaf's share of the weight, divided by this.
const LEANNESS: i64 = 4;

/// The root, with the greedy trees as its best.
pub(super) fn grow<M: Measure>(search: &Search<M>, cells: CellSet) -> Result<Node<M>, Stopped> {
    below(search, Path::default(), cells, None)
}

fn below<M: Measure>(
    search: &Search<M>,
    path: Path,
    cells: CellSet,
    least: Option<i64>,
) -> Result<Node<M>, Stopped> {
    search.budget.check()?;
    let (survey, open) = (Survey::new(search, None, &cells, search.budget)?, Stairs::flat(OPEN));
    let least = least.unwrap_or(survey.weight.presence / LEANNESS / (i64::from(search.grading.max_size) + 1));
    let (depth, progress) =
        (search.grading.max_depth.min(DEEPEST) - path.len(), Mutex::new(Progress::new(open.clone())));
    let node = Node { path, cells, depth, survey, shallower: Stairs::flat(0), progress };
    let Some(leaf) = node.survey.leaf(search.measure) else { return Ok(node) };
    let may_split =
        depth > 0 && leaf.loss > 0 && (node.path.len() < FULL_DEPTH || node.survey.weight.presence > least);
    node.offer(search, leaf, 0);
    if let Some(mut split) = may_split.then(|| best_split(search, &node)).flatten() {
        for side in &mut split.sides {
            side.learn(below(search, side.path(&node), side.cells(search, &node), Some(least))?.solved());
        }
        split.combine(search, &node, &open, 1);
    }
    Ok(node)
}

/// The first of the splits that lose least with a leaf on each side.
fn best_split<M: Measure>(search: &Search<M>, node: &Node<M>) -> Option<Split> {
    let survey = &node.survey;
    let leaf = |side| survey.shallow(search, side).next().map_or(OPEN, |leaf| leaf.loss);
    let mut best = (OPEN, None);
    for (feature, positions) in survey.of_features() {
        let cost = search.questions.problem.features()[feature].cost;
        let mut consider = |sides: &[(usize, bool)]| {
            let loss = sides.iter().fold(0, |loss, &side| M::JOIN.of(loss, leaf(side)));
            if loss < best.0
                && let Some(split) = Split::new(search, node, cost, sides.iter().copied())
            {
                best = (loss, Some(split));
            }
        };
        if !search.questions.is_wide(feature) {
            positions.for_each(|position| consider(&[(position, false), (position, true)]));
        } else if !positions.is_empty() {
            consider(&positions.map(|position| (position, true)).collect::<Vec<_>>());
        }
    }
    best.1
}
