//! Gets a label for every input: from the saved answers where they hold, and else in batches from the
//! black box. No input is ever skipped, since leaving out those that fail would bias the samples.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use itertools::Itertools;
use paretree_model::Budget;
use rand::seq::IndexedRandom;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pace::Pace;
use super::sheet::input_hash;
use super::store::refusal;
use super::{Batch, BlackBox, Sheet, Store, field_bytes, random};
use crate::explain::{Event, Observer};
use crate::spec::sampling::SamplingOptions;
use crate::table::{Interner, Texts, label_key, quoted};
use crate::{Error, Result, limits};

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
}

/// The distinct answers, each checked once and then known by its code.
#[derive(Default)]
struct Answers {
    are_numbers: bool,
    codes: FxHashMap<String, u32>,
    texts: Vec<String>,
    declared: Option<FxHashSet<String>>,
    /// The first answer for an input's hash; `None` once the user has been warned.
    by_input: Option<FxHashMap<u64, u32>>,
}

/// What the jobs of one call share.
struct Work<'a, 'b> {
    asker: &'a mut Asker<'b>,
    sheet: Option<&'a mut Sheet>,
    /// Positions in the batch that no job has taken yet.
    waiting: &'a [usize],
    codes: &'a mut [u32],
    answered: usize,
    failure: Option<Error>,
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
        let pace = Pace::new(options.batch_size, options.timeout());
        Self { black_box, options, budget, observer, store: None, queries: 0, pace, answers }
    }

    /// Takes any number of different answers, if they are `numeric`.
    pub fn taking_numbers(mut self, numeric: bool) -> Self {
        self.answers.are_numbers = numeric;
        self
    }

    /// The answers for the next inputs of a sheet's stream.
    pub fn label(&mut self, sheet: &mut Sheet, batch: Batch) -> Result<Texts> {
        let mut codes = vec![Texts::MISSING; batch.rows.len()];
        for (position, code) in codes.iter_mut().enumerate() {
            match sheet.answer(sheet.next + position) {
                Some((hash, label)) if hash == hash_of(batch, position) => {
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
        let (saved, missing): (Vec<_>, Vec<_>) =
            (0..codes.len()).partition(|&at| codes[at] != Texts::MISSING);
        self.recheck(sheet, batch, &saved, &codes)?;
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
        let work =
            Mutex::new(Work { asker: self, sheet, waiting: positions, codes, answered: 0, failure: None });
        let job = || {
            let mut share = total.div_ceil(jobs);
            while let Some(taken) = { lock(&work).take(&mut share, jobs) } {
                let rows = taken.iter().map(|&position| batch.rows[position]).collect_vec();
                let part = Batch { rows: &rows, ..batch };
                let call = || {
                    let start = Instant::now();
                    black_box.label(part, budget).map(|labels| (labels, start.elapsed()))
                };
                let answered = with_retries(options.retries(), budget, observer, call);
                let mut work = lock(&work);
                match answered.and_then(|(labels, took)| work.record(taken, part, &labels, took)) {
                    Ok(()) => observer(Event::Asking { answered: work.answered, total }),
                    // Batches that are under way still finish, and are kept.
                    Err(error) => _ = work.failure.get_or_insert(error),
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
        lock(&work).failure.take().map_or(Ok(()), Err)
    }

    fn compare_repeats(&mut self, batch: Batch, codes: &[u32]) {
        let Some(mut known) = self.answers.by_input.take() else { return };
        for (position, &code) in codes.iter().enumerate().take(REMEMBERED.saturating_sub(known.len())) {
            let first = *known.entry(hash_of(batch, position)).or_insert(code);
            if self.answers.differ(first, code) {
                let [first, second] = [first, code].map(|code| quoted(&self.answers.texts[code as usize]));
                return (self.observer)(Event::Warning(&format!(
                    "the same input got different labels, {first} and {second}; no model can match a black box \
                     that answers at random, and the guarantee needs its answers to be independent"
                )));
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
        asker.queries += positions.len() as u64;
        if labels.len() != positions.len() {
            let (labels, inputs) = (labels.len(), positions.len());
            return Err(Error::BlackBox(format!("the black box gave {labels} labels for {inputs} inputs")));
        }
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

impl Answers {
    fn code(&mut self, answer: &str) -> Result<u32> {
        if let Some(&code) = self.codes.get(answer) {
            return Ok(code);
        }
        let key = label_key(answer);
        let fault = match &self.declared {
            Some(declared) if !declared.contains(&key) => "which is not among its declared `labels`",
            Some(_) => "",
            None if key.is_empty() || key == "nan" || answer.contains(['\n', '\r']) => "which is no label",
            None if self.are_numbers && !key.parse().is_ok_and(f64::is_finite) => "which is no number",
            None if !self.are_numbers && self.texts.len() >= limits::LABELS => {
                "which is one more than the limit on different labels"
            }
            None => "",
        };
        if !fault.is_empty() {
            return Err(Error::BlackBox(format!("the black box answered {}, {fault}", quoted(answer))));
        }
        self.texts.push(answer.to_owned());
        Ok(*self.codes.entry(answer.to_owned()).or_insert(self.texts.len() as u32 - 1))
    }

    fn differ(&self, first: u32, second: u32) -> bool {
        first != second && label_key(&self.texts[first as usize]) != label_key(&self.texts[second as usize])
    }
}

/// Repeats a call that the user's program failed, after a pause that doubles.
pub(super) fn with_retries<T>(
    retries: u32,
    budget: &Budget,
    observer: impl Fn(Event),
    call: impl Fn() -> Result<T>,
) -> Result<T> {
    for retry in 1.. {
        if budget.is_interrupted() {
            break;
        }
        match call() {
            Err(Error::BlackBox(cause)) if retry <= retries => {
                let cause = cause.lines().next().unwrap_or_default().split(';').next().unwrap_or_default();
                observer(Event::Warning(&format!("{cause}; trying again ({retry} of {retries})")));
            }
            result => return result,
        }
        let pause = budget.within(Duration::from_millis(50 << retry.min(9)));
        while !pause.is_spent() {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    Err(Error::Interrupted("interrupted".into()))
}

fn hash_of(batch: Batch, position: usize) -> u64 {
    input_hash(batch.fields(batch.rows[position]).map(field_bytes))
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
