//! Tables of pair counts: when to use them, and how to get the table of each side of a question.

use paretree_model::{Budget, Stopped};

use super::gains::{Gains, Run, Scanner};
use super::grading::Grading;
use super::interval;
use super::landmarks::Landmarks;
use super::measure::{Bounds, Measure};
use super::twigs::{self, Twigs};
use crate::search::space::{CellSet, Counter, Counting, Cursor, LANES, Lane, Layout, Pairs, Questions};

/// More questions than this make a table that no processor cache holds.
const MAX_QUESTIONS: usize = 4096;

/// How many threads can have tables, and the memory that they take together.
pub(super) struct Allowance {
    pub(super) threads: usize,
    pub(super) bytes: usize,
}

/// The allowance, if tables fit and beat sorted scans. That must not depend on the number of
/// threads, because it decides the order that breaks ties.
pub(super) fn allowance<M: Measure>(
    questions: &Questions,
    measure: &M,
    memory_limit: usize,
) -> Option<Allowance> {
    let problem = questions.problem;
    // A table costs questions² to read; a sorted scan costs cells × features².
    let per_feature = questions.len() / problem.features().len().max(1);
    let has_pairs = problem.limits.depth() > 1;
    if !has_pairs
        || questions.len() > MAX_QUESTIONS
        || per_feature * per_feature > 2 * problem.cells.len().max(512)
    {
        return None;
    }
    let channels = measure.channels() + measure.weights().channels();
    let table = table_bytes::<M::Stat>(questions, channels);
    let per_thread = table * (3 + problem.limits.depth().min(8) as usize);
    let shared = problem.cells.len() * (questions.len() / 8 + 2 * problem.features().len());
    let threads =
        ((memory_limit / 4 * 3).checked_sub(shared)? / per_thread).min(rayon::current_num_threads());
    (threads > 0).then_some(Allowance { threads, bytes: shared + threads * per_thread })
}

fn table_bytes<S>(questions: &Questions, channels: usize) -> usize {
    (questions.len() + LANES).pow(2) * channels * size_of::<S>()
}

/// What threads share to count pairs.
pub(super) struct Tables<'a, S> {
    landmarks: Landmarks<S>,
    stats: Counting<'a>,
    weights: Counting<'a>,
    runs: Vec<Run>,
    tiers: usize,
    /// Whether thresholds are best taken in order, which moves each cell once: where they bound
    /// nothing, or counting cells costs more than reading tables.
    pub(super) favour_sweeps: bool,
    /// See [`interval::order`].
    pub(super) order: Vec<usize>,
    /// How many threads the memory allows.
    pub(super) threads: usize,
}

impl<'a, S: Lane> Tables<'a, S> {
    pub(super) fn new(
        layout: &'a Layout<'a>,
        measure: &'a impl Measure<Stat = S>,
        grading: &Grading,
        threads: usize,
    ) -> Self {
        let [stats, weights] = [measure.stats(), measure.weights()].map(|stats| Counting::new(layout, stats));
        let questions = layout.questions;
        let mut runs: Vec<Run> = Vec::new();
        for (index, feature) in questions.problem.features().iter().enumerate() {
            let tier = 1 + grading.costs.partition_point(|&cost| cost < feature.cost);
            let run = Run { questions: questions.of_feature(index), tier, is_wide: questions.is_wide(index) };
            match runs.last_mut() {
                Some(last) if last.tier == tier && !last.is_wide && !run.is_wide => {
                    last.questions.end = run.questions.end
                }
                _ => runs.push(run),
            }
        }
        let counting = questions.problem.cells.len() * questions.problem.features().len().pow(3);
        let favour_sweeps = measure.bounds() == Bounds::None || counting > questions.len().pow(3);
        let order = interval::order(questions, favour_sweeps);
        let landmarks = Landmarks::new(&stats, table_bytes::<S>(questions, measure.channels()));
        Self {
            landmarks,
            stats,
            weights,
            runs,
            tiers: 1 + grading.costs.len(),
            favour_sweeps,
            order,
            threads,
        }
    }

    pub(super) fn layout(&self) -> &'a Layout<'a> {
        self.stats.layout
    }

    /// Whether a whole table is quicker to count than a histogram for each feature.
    pub(super) fn are_small(&self) -> bool {
        let questions = self.layout().questions;
        questions.len().pow(2) < 400 * questions.problem.features().len()
    }
}

/// The tables of one set of cells.
pub(super) struct Counted<M: Measure> {
    pub(super) stats: Pairs<M::Stat>,
    pub(super) weights: Pairs<M::Stat>,
}

/// One thread's room to count and scan in.
pub(super) struct Bench<'a, M: Measure> {
    measure: &'a M,
    tables: &'a Tables<'a, M::Stat>,
    counters: [Counter<'a, M::Stat>; 2],
    cursor: Cursor<M::Stat>,
    rest: Pairs<M::Stat>,
    sides: [CellSet; 2],
    scanner: Scanner<M::Stat>,
    gains: Gains<M::Gain>,
}

impl<'a, M: Measure> Bench<'a, M> {
    pub(super) fn new(measure: &'a M, tables: &'a Tables<'a, M::Stat>, budget: &'a Budget) -> Self {
        let (sides, scanner, gains) = Default::default();
        let counters = [&tables.stats, &tables.weights].map(|counting| Counter::new(counting, budget));
        let (cursor, rest) = (Cursor::new(&tables.stats), tables.stats.pairs());
        Self { measure, tables, counters, cursor, rest, sides, scanner, gains }
    }

    /// The tables of a set, and the gains on each side of each question.
    pub(super) fn count(&mut self, cells: &CellSet) -> Result<(Counted<M>, Gains<M::Gain>), Stopped> {
        let counted =
            Counted { stats: self.counters[0].count(cells)?, weights: self.counters[1].count(cells)? };
        let mut gains = Gains::default();
        self.scanner.scan(self.measure, &counted.stats, (&self.tables.runs, self.tables.tiers), &mut gains);
        Ok((counted, gains))
    }

    /// The best trees of depth 2 on one side of a question, in a set whose table is `whole`. Only one
    /// side is ever counted, whichever is less work; the other is what remains.
    pub(super) fn twigs_of_side(
        &mut self,
        (cells, whole): (&CellSet, &Pairs<M::Stat>),
        (question, holds): (usize, bool),
        weight: i64,
    ) -> Result<Twigs, Stopped> {
        let (Tables { stats, landmarks, .. }, counter) = (self.tables, &mut self.counters[0]);
        for (side, holds) in self.sides.iter_mut().zip([false, true]) {
            side.assign_side(cells, &stats.layout.sets[question], holds);
        }
        let efforts = self.sides.each_ref().map(|side| self.cursor.effort(side));
        let mut counted = efforts[1] < efforts[0];
        if let Some(side) = landmarks.nearer_side(question, &self.sides, efforts[0].min(efforts[1])) {
            self.cursor.copy_from(landmarks.get(question, stats, counter)?);
            counted = side;
        }
        let mut pairs = self.cursor.move_to(&self.sides[usize::from(counted)], counter)?;
        if counted != holds {
            self.rest.assign_rest(whole, pairs);
            pairs = &self.rest;
        }
        self.scanner.scan(self.measure, pairs, (&self.tables.runs, self.tables.tiers), &mut self.gains);
        Ok(twigs::from_gains(self.measure, &self.gains, weight))
    }
}
