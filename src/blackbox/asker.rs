//! Gets a label for every input: from the saved answers where they hold, and else in batches from the
//! black box. No input is ever skipped, since leaving out those that fail would bias the samples.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use itertools::Itertools;
use paretree_model::{Budget, lock};
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashMap;

use super::alignment::{Alignment, Halt};
use super::codes::Answers;
use super::pace::Pace;
use super::retries::with_retries;
use super::sheet::input_hash;
use super::store::refusal;
use super::{Batch, BlackBox, Record, Sheet, Store};
use crate::Result;
use crate::digest::random;
use crate::explain::{Event, Observer};
use crate::spec::sampling::SamplingOptions;
use crate::table::{Interner, Texts, label_key, quoted};

/// So many distinct inputs are remembered, to notice one that gets two labels.
const REMEMBERED: usize = 400_000;

/// A black box, with all that a run knows about it.
pub(crate) struct Asker<'a> {
    black_box: &'a dyn BlackBox,
    options: &'a SamplingOptions,
    budget: &'a Budget,
    observer: Observer<'a>,
    pub store: Option<Store>,
    /// The inputs sent so far, but for repeats of failed calls.
    pub queries: u64,
    pace: Pace,
    answers: Answers,
    alignment: Arc<Mutex<Alignment>>,
}

/// What the jobs of one call share.
struct Work<'a, 'b> {
    asker: &'a mut Asker<'b>,
    sheet: Option<&'a mut Sheet>,
    /// Positions in the batch that no job has taken yet.
    waiting: &'a [usize],
    codes: &'a mut [u32],
    answered: usize,
    failure: Option<Halt>,
}

impl<'a> Asker<'a> {
    pub fn new(
        black_box: &'a dyn BlackBox,
        options: &'a SamplingOptions,
        budget: &'a Budget,
        observer: Observer<'a>,
    ) -> Self {
        let declared = options.labels().map(|labels| labels.iter().map(|label| label_key(label)).collect());
        let answers = Answers { declared, by_input: Some(FxHashMap::default()), ..Answers::default() };
        let pace = Pace::new(options.batch_size, options.timeout(), options.max_queries);
        let alignment = Mutex::new(Alignment::new(options, false)).into();
        Self { black_box, options, budget, observer, store: None, queries: 0, pace, answers, alignment }
    }

    /// Takes any number of different answers, if they are `numeric`.
    pub fn taking_numbers(mut self, numeric: bool) -> Self {
        self.answers.are_numbers = numeric;
        self.alignment = Mutex::new(Alignment::new(self.options, numeric)).into();
        self
    }

    /// The queries that `--max-queries` still allows.
    pub fn queries_left(&self) -> Option<u64> {
        self.options.max_queries.map(|most| most.saturating_sub(self.queries))
    }

    /// The answers for the next inputs of a sheet's stream.
    pub fn label(&mut self, sheet: &mut Sheet, batch: Batch) -> Result<Texts> {
        let (mut codes, mut record) = (vec![Texts::MISSING; batch.rows.len()], Record::default());
        for (position, code) in codes.iter_mut().enumerate() {
            match sheet.answer(sheet.next + position) {
                Some((hash, label)) if hash == hash_of(batch, position, &mut record) => {
                    *code = self.answers.code(label)?
                }
                Some(_) if sheet.is_drawn => {
                    return Err(refusal(
                        &sheet.origin,
                        "the same seed now gives other inputs than were saved",
                    ));
                }
                _ => {}
            }
        }
        let (saved, mut missing): (Vec<_>, Vec<_>) =
            (0..codes.len()).partition(|&at| codes[at] != Texts::MISSING);
        // The checks of the order take a batch's inputs to come at random, as draws do. A file may be sorted.
        if !sheet.is_drawn || (batch.from_pool && batch.rows.is_sorted()) {
            missing.shuffle(&mut random(0, "order"));
        }
        self.recheck(sheet, batch, &saved, &codes)?;
        if let Some(left) = self.queries_left() {
            lock(&self.alignment).allow_at_most((left as usize).saturating_sub(missing.len()));
        }
        self.ask(Some(sheet), batch, &missing, &mut codes)?;
        sheet.next += codes.len();
        self.compare_repeats(batch, &codes);
        let mut answers = Interner::default();
        codes.iter().for_each(|&code| answers.push(&self.answers.texts[code as usize]));
        Ok(answers.finish())
    }

    /// Asks saved inputs again: so many that a change on a share ε of all inputs is almost sure to show.
    fn recheck(&mut self, sheet: &mut Sheet, batch: Batch, saved: &[usize], codes: &[u32]) -> Result<()> {
        let enough =
            (self.options.delta().min(0.001).ln() / (-self.options.epsilon()).ln_1p()).ceil() as usize;
        let count = enough.saturating_sub(sheet.rechecked);
        let chosen = saved.sample(&mut random(0, "recheck"), count).copied().collect_vec();
        if chosen.is_empty() {
            return Ok(());
        }
        let mut now = codes.to_vec();
        self.ask(None, batch, &chosen, &mut now)?;
        sheet.rechecked += chosen.len();
        match chosen.iter().filter(|&&at| self.answers.differ(codes[at], now[at])).count() {
            0 => Ok(()),
            changed => {
                let asked = chosen.len();
                let cause = format!(
                    "the black box has changed, or answers at random: {changed} of {asked} differ now"
                );
                Err(refusal(&sheet.origin, &cause))
            }
        }
    }

    /// Fills in the codes at these positions, and saves each batch on the sheet as it completes.
    fn ask(
        &mut self,
        sheet: Option<&mut Sheet>,
        batch: Batch,
        positions: &[usize],
        codes: &mut [u32],
    ) -> Result<()> {
        let total = positions.len();
        if total == 0 {
            return Ok(());
        }
        let (black_box, options, budget, observer) =
            (self.black_box, self.options, self.budget, self.observer);
        let jobs = options.jobs.unwrap_or(1).min(total);
        observer(Event::Asking { answered: 0, total });
        // Saved inputs that are asked again come in another order, which is a check in itself.
        let alignment = sheet.is_some().then(|| Arc::clone(&self.alignment));
        let work =
            Mutex::new(Work { asker: self, sheet, waiting: positions, codes, answered: 0, failure: None });
        let call = |rows: &[usize]| {
            let timed = || {
                let start = Instant::now();
                black_box.label(Batch { rows, ..batch }, budget).map(|labels| (labels, start.elapsed()))
            };
            let (labels, took) = with_retries(options.retries(), budget, observer, timed)?;
            lock(&work).asker.queries += rows.len() as u64;
            if labels.len() != rows.len() {
                return Err(black_box.failure(&format!(
                    "gave {} labels for {} inputs",
                    labels.len(),
                    rows.len()
                )));
            }
            Ok((labels, took))
        };
        let answer = |taken: &[usize]| {
            let rows = taken.iter().map(|&position| batch.rows[position]).collect_vec();
            let (labels, took) = call(&rows).map_err(Halt::Failed)?;
            // It is saved before it is checked, since the check may be cut short.
            lock(&work).record(taken, Batch { rows: &rows, ..batch }, &labels, took).map_err(Halt::Failed)?;
            let again = |some: &[usize]| Ok(call(&some.iter().map(|&at| rows[at]).collect_vec())?.0);
            let Some(alignment) = &alignment else { return Ok(()) };
            let varied = lock(alignment).check(&labels, &again)?;
            if let Some([first, second]) =
                varied.filter(|_| lock(&work).asker.answers.by_input.take().is_some())
            {
                observer(Event::Warning(&varying([&first, &second])));
            }
            Ok(())
        };
        let job = || {
            let mut share = total.div_ceil(jobs);
            while let Some(taken) = { lock(&work).take(&mut share, jobs) } {
                let (answered, mut work) = (answer(taken), lock(&work));
                match answered {
                    Ok(()) => observer(Event::Asking { answered: work.answered, total }),
                    Err(halt @ Halt::Misaligned(_)) => work.failure = Some(halt),
                    // Batches that are under way still finish, and are kept.
                    Err(halt) => _ = work.failure.get_or_insert(halt),
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..jobs {
                // With fewer threads than jobs the work is only slower.
                _ = std::thread::Builder::new().spawn_scoped(scope, job);
            }
            job();
        });
        let failure = lock(&work).failure.take();
        match failure {
            None => Ok(()),
            Some(Halt::Failed(error)) => Err(error),
            Some(Halt::Misaligned(cause)) => {
                self.store.as_mut().map_or(Ok(()), Store::disown)?;
                Err(black_box.failure(&format!(
                    "{cause}. It must give one label for each row, in their order; no answer of this run will be used"
                )))
            }
        }
    }

    fn compare_repeats(&mut self, batch: Batch, codes: &[u32]) {
        let Some(mut known) = self.answers.by_input.take() else { return };
        let rows = &batch.rows[..codes.len().min(REMEMBERED.saturating_sub(known.len()))];
        known.reserve(rows.len());
        for (hash, &code) in (Batch { rows, ..batch }).hashes().into_iter().zip(codes) {
            let first = *known.entry(hash).or_insert(code);
            if self.answers.differ(first, code) {
                let labels = [first, code].map(|code| self.answers.texts[code as usize].as_str());
                return (self.observer)(Event::Warning(&varying(labels)));
            }
        }
        self.answers.by_input = Some(known);
    }
}

impl<'a> Work<'a, '_> {
    /// A job takes its even `share`, so that all end together, and then helps with what slower ones left.
    fn take(&mut self, share: &mut usize, jobs: usize) -> Option<&'a [usize]> {
        if self.failure.is_some() || self.waiting.is_empty() {
            return None;
        }
        let most = if *share > 0 { *share } else { self.waiting.len().div_ceil(jobs) };
        let size = self.asker.pace.size().min(most).min(self.waiting.len());
        *share = share.saturating_sub(size);
        self.waiting.split_off(..size)
    }

    fn record(&mut self, positions: &[usize], batch: Batch, labels: &[String], took: Duration) -> Result<()> {
        let asker = &mut *self.asker;
        for (&position, label) in positions.iter().zip(labels) {
            self.codes[position] = asker.answers.code(label)?;
        }
        if let (Some(sheet), Some(store)) = (&mut self.sheet, &mut asker.store) {
            let numbers = positions.iter().map(|position| sheet.next + position).collect_vec();
            sheet.append(store, &numbers, batch, labels)?;
        }
        asker.pace.record(positions.len(), took, asker.options.timeout());
        self.answered += positions.len();
        Ok(())
    }
}

fn varying([first, second]: [&str; 2]) -> String {
    format!(
        "the same input got different labels, {} and {}; no model can match a black box that answers at random, \
         and the guarantee needs its answers to be independent",
        quoted(first),
        quoted(second)
    )
}

fn hash_of(batch: Batch, position: usize, record: &mut Record) -> u64 {
    input_hash(record.clear().push_input(batch.table, batch.rows[position]).iter())
}
