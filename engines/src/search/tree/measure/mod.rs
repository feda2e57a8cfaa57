//! What the search needs to know of a measure.
//!
//! A measure has statistics that add over cells, and gives a leaf a *gain* from their sums. A tree's
//! loss follows from the gains of its leaves and the weight of its cells.

pub(crate) mod accuracy;
pub(crate) mod fitted;
pub(crate) mod leaf_accuracy;
mod min_leaf;

use paretree_model::{Front, Label, Loss, Model, Point, Problem};

use super::Job;
use super::margins::Members;
use super::stairs::Join;
use crate::Board;
use crate::measures::Setting;
use crate::search::space::{Block, CellSet, Lane, Stats};

/// Which lower bounds hold between the best losses of two sets of cells. Each implies the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bounds {
    None,
    /// Adding cells never lowers the loss.
    Monotone,
    /// Removing cells lowers the loss by at most their weight.
    Similar,
}

pub(super) trait Measure: Sync {
    /// Wide enough for any sum of statistics or weights, and for any level of a feature.
    type Stat: Lane;
    /// The higher the better. A forbidden leaf gains [`Lane::VERY_LOW`].
    type Gain: Lane;

    const JOIN: Join = Join::Sum;
    /// Whether a cut inside a run of cells that favour one label never beats both ends of the run.
    const CUTS_BETWEEN_LABELS: bool = false;

    fn bounds(&self) -> Bounds;

    fn stats(&self) -> &Stats;

    /// The number of channels of the statistics; a constant where it can be, for the kernels' sake.
    #[inline(always)]
    fn channels(&self) -> usize {
        self.stats().channels()
    }

    /// The first channel is each cell's weight. The last is 0 only for cells that do not matter.
    fn weights(&self) -> &Stats;

    /// The gain of a leaf in each lane, given the sums of each channel.
    fn gain(&self, sums: impl Fn(usize) -> Block<Self::Stat>) -> Block<Self::Gain>;

    /// The gain of two subtrees together.
    #[inline(always)]
    fn join(first: Self::Gain, second: Self::Gain) -> Self::Gain {
        match Self::JOIN {
            Join::Sum => first.plus(second),
            Join::Worst if second < first => second,
            Join::Worst => first,
        }
    }

    /// The gain of a test that sends `part` of the sums `whole` to one leaf and the rest to another.
    /// It may be understated where it is no more than the gain of a single leaf.
    #[inline(always)]
    fn split_gain(
        &self,
        part: impl Fn(usize) -> Block<Self::Stat>,
        whole: impl Fn(usize) -> Block<Self::Stat>,
    ) -> Block<Self::Gain> {
        let rest = self.gain(
            #[inline(always)]
            |channel| whole(channel).minus(part(channel)),
        );
        self.gain(part).zip(rest, Self::join)
    }

    /// The loss above the floor of a tree with this gain, over cells of this weight, unless it has a
    /// forbidden leaf.
    fn loss(&self, weight: i64, gain: Self::Gain) -> Option<i64>;

    /// The loss that the search leaves out of every tree.
    fn floor(&self) -> Loss {
        0
    }

    /// The answer of a leaf with these cells.
    fn label(&self, problem: &Problem, cells: &CellSet) -> Label {
        problem.cells.majority(cells.iter()).0
    }
}

/// The front under a measure, on a board of its own.
fn front_by<M: Measure>(measure: &M, Setting { problem, options, budget, watch }: Setting) -> Front {
    let all = CellSet::from_fn(problem.cells.len(), |_| true);
    let members = Members::new(measure, all.iter());
    let gain = measure.gain(|channel| Block::splat(members.totals[channel])).0[0];
    let loss = measure.loss(members.weight.weight, gain).expect("one leaf may hold all samples");
    let model = Model::constant(problem.limits.class, measure.label(problem, &all));
    let constant = Point { cost: 0, loss: measure.floor() + loss as Loss, model };
    let front = Front::from_constant(constant, problem.max_cost(), measure.floor());
    let board = Board::from_front(problem, front, options.max_loss, watch);
    Job { board: &board, options, budget, is_per_sample: false, starts_greedily: true }.run(measure);
    board.front()
}
