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
    let per_thread = table * (5 + problem.limits.depth().min(8) as usize);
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
    /// Whether there is no closed form for depth 2, so that each side gets tables of its own.
    surveys_every_side: bool,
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
            surveys_every_side: !grading.is_plain,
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
        questions.len().pow(2) * self.stats.terms_of_a_cell() < 400 * questions.problem.features().len()
    }
}

/// The tables of one set of cells.
pub(super) struct Counted<M: Measure> {
    pub(super) stats: Pairs<M::Stat>,
    pub(super) weights: Pairs<M::Stat>,
}

/// For twigs: the table of the last side that was counted, and room for that of the other.
type Halves<S> = (Cursor<S>, Pairs<S>);

/// One thread's room to count and scan in.
pub(super) struct Bench<'a, M: Measure> {
    measure: &'a M,
    tables: &'a Tables<'a, M::Stat>,
    counters: [Counter<'a, M::Stat>; 2],
    halves: Option<Halves<M::Stat>>,
    /// The tables of the statistics and the weights, for two sets that were surveyed lately.
    recent: Option<[[Cursor<M::Stat>; 2]; 2]>,
    sides: [CellSet; 2],
    scanner: Scanner<M::Stat>,
    gains: Gains<M::Gain>,
}

impl<'a, M: Measure> Bench<'a, M> {
    pub(super) fn new(measure: &'a M, tables: &'a Tables<'a, M::Stat>, budget: &'a Budget) -> Self {
        let (sides, scanner, gains) = Default::default();
        let counters = [&tables.stats, &tables.weights].map(|counting| Counter::new(counting, budget));
        Self { measure, tables, counters, halves: None, recent: None, sides, scanner, gains }
    }

    /// The tables of a set, and the gains on each side of each question.
    pub(super) fn count(&mut self, cells: &CellSet) -> Result<(Counted<M>, Gains<M::Gain>), Stopped> {
        let counted = if self.tables.surveys_every_side {
            self.count_from_nearest(cells)?
        } else {
            Counted { stats: self.counters[0].count(cells)?, weights: self.counters[1].count(cells)? }
        };
        let mut gains = Gains::default();
        self.scanner.scan(self.measure, &counted.stats, (&self.tables.runs, self.tables.tiers), &mut gains);
        Ok((counted, gains))
    }

    /// Sides come as failing and holding in turn, and each is near the last of its kind.
    fn count_from_nearest(&mut self, cells: &CellSet) -> Result<Counted<M>, Stopped> {
        let mut new = || Ok([Cursor::new(&mut self.counters[0])?, Cursor::new(&mut self.counters[1])?]);
        let [older, newer] = match &mut self.recent {
            Some(recent) => recent,
            none => none.insert([new()?, new()?]),
        };
        if older[0].effort(cells) <= newer[0].effort(cells) {
            std::mem::swap(older, newer);
        }
        let [stats, weights] = [0, 1].map(|nth| newer[nth].move_to(cells, &mut self.counters[nth]).cloned());
        // A table that was stopped halfway must not be moved on.
        let counted = stats.and_then(|stats| Ok(Counted { stats, weights: weights? }));
        counted.inspect_err(|_| self.recent = None)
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
        let (cursor, rest) = match &mut self.halves {
            Some(halves) => halves,
            none => none.insert((Cursor::new(counter)?, counter.empty()?)),
        };
        for (side, holds) in self.sides.iter_mut().zip([false, true]) {
            side.assign_side(cells, &stats.layout.sets[question], holds);
        }
        let efforts = self.sides.each_ref().map(|side| cursor.effort(side));
        let mut counted = efforts[1] < efforts[0];
        if let Some(side) = landmarks.nearer_side(question, &self.sides, efforts[0].min(efforts[1])) {
            cursor.copy_from(landmarks.get(question, stats, counter)?);
            counted = side;
        }
        let mut pairs = cursor.move_to(&self.sides[usize::from(counted)], counter)?;
        if counted != holds {
            rest.assign_rest(whole, pairs);
            pairs = rest;
        }
        self.scanner.scan(self.measure, pairs, (&self.tables.runs, self.tables.tiers), &mut self.gains);
        Ok(twigs::from_gains(self.measure, &self.gains, weight))
    }
}
