//! A black box with the source of its inputs: what draws, asks and saves.

use super::setup::{Scope, Subject, expected_labels};
use super::solver::Solver;
use super::{Context, Event};
use crate::blackbox::{Asker, Drawn, SPOT, Sheet, Source, Store, Stream};
use crate::pac::Plan;
use crate::predicate::Vocabulary;
use crate::table::{self, Samples, Table, Texts};
use crate::{Error, Result};

/// A round that may not be the last gets one of so many parts of the time that is left.
pub(super) const TIME_PARTS: u32 = 4;

/// A black box with the source of its inputs.
pub(super) struct Session<'a> {
    pub context: Context<'a>,
    pub source: Source<'a>,
    pub asker: Asker<'a>,
    pub solver: Solver<'a>,
}

/// The sheet of a pool that is labelled whole.
pub(super) const POOL: &str = "pool";

/// One stream of inputs, with the answers so far as the black box spelled them.
pub(super) struct Series {
    stream: Stream,
    pub sheet: Sheet,
    answers: Texts,
    keeps_spellings: bool,
}

/// Does some work with a black box, once it is clear that the run is within the limits.
pub(super) fn with_session<T>(
    context: Context,
    subject: Subject,
    work: impl FnOnce(&mut Session, Scope) -> Result<T>,
) -> Result<T> {
    let Context { config, budget, observer, .. } = context;
    let mut source = subject.source(context)?;
    observer(Event::Started);
    let scope = Scope::new(context, &mut source)?;
    let asker = Asker::new(subject.black_box, &config.sampling, budget, observer)
        .taking_numbers(config.measure.is_numeric());
    let mut session = Session { context, source, asker, solver: Solver::new(context) };
    session.plan(&scope, 0)?;
    session.asker.store = subject.store(context, &session.source)?;
    work(&mut session, scope).inspect_err(|error| {
        let folder = session.asker.store.as_ref().and_then(Store::current);
        if let Some(folder) = folder.filter(|_| !matches!(error, Error::Input(_))) {
            context.note(format!(
                "the answers so far are kept in {}; run the same command again to go on",
                folder.display()
            ));
        }
    })
}

/// "1 query", "2 queries".
pub(super) fn queries(count: u64) -> String {
    format!("{count} {}", if count == 1 { "query" } else { "queries" })
}

impl<'a> Session<'a> {
    pub fn plan(&self, scope: &Scope, spent: u64) -> Result<Plan> {
        scope.plan(self.context, spent, self.source.pool_rows().map(|pool| pool.rows))
    }

    /// The pool, if labelling each of its rows takes no more queries than the plan may.
    pub fn whole_pool(&self, plan: &Plan) -> Option<Drawn<'a>> {
        let rows = self.source.pool_rows()?.rows as u64;
        let (labels, left) = (expected_labels(self.context), self.asker.queries_left());
        // What the plan keeps back for validation and checks is better spent on exact figures.
        let is_wanted =
            self.context.config.sampling.epsilon.is_none() || rows as f64 <= plan.samples_needed(labels);
        (rows <= plan.most_samples(labels) || (is_wanted && left >= Some(rows)))
            .then(|| self.source.whole())?
    }

    pub fn label_pool(&mut self, pool: Drawn) -> Result<Samples> {
        self.announce(&format!("{}, one for each row of the pool", queries(pool.table.rows as u64)));
        let enough = pool.table.rows as u64 + SPOT as u64;
        if self.asker.queries_left().is_some_and(|left| left < enough) {
            self.context.note(format!(
                "that leaves under {SPOT} queries to check that each label belongs to its row; raise --max-queries by 100 for that"
            ));
        }
        let answers = self.asker.label(&mut self.sheet(POOL, true)?, pool.batch())?;
        Ok(Samples { labels: self.labels(&answers, 0)?, inputs: pool.table })
    }

    pub fn series(&self, name: &str) -> Result<Series> {
        let stream = Stream::new(self.context.config.seed, name);
        Ok(Series {
            stream,
            sheet: self.sheet(name, true)?,
            answers: Texts::default(),
            keeps_spellings: false,
        })
    }

    pub fn sheet(&self, name: &str, is_drawn: bool) -> Result<Sheet> {
        let sheet = Sheet::open(self.asker.store.as_ref(), name, is_drawn)?;
        if let Some(folder) = self.asker.store.as_ref().and_then(Store::earlier).filter(|_| sheet.saved() > 0)
        {
            let (saved, folder) = (sheet.saved(), folder.display());
            self.context.note(match saved {
                1 => format!("using 1 answer saved in {folder}, after asking it again"),
                _ => format!("using {saved} answers saved in {folder}, after asking some of them again"),
            });
        }
        Ok(sheet)
    }

    /// Draws and labels inputs until the series has `count`. Only on success does it take those so far.
    pub fn extend(&mut self, series: &mut Series, inputs: &mut Table, count: u64) -> Result<Samples> {
        let (had, budget) = (series.answers.names.len(), self.context.budget);
        let drawn = self.source.draw(&mut series.stream, count as usize - inputs.rows, budget)?;
        series.answers.append(&self.asker.label(&mut series.sheet, drawn.batch())?);
        let labels = self.labels(&series.answers, had)?;
        let more =
            if series.keeps_spellings { drawn.batch().table.select(drawn.batch().rows) } else { drawn.table };
        if inputs.rows == 0 {
            return Ok(Samples { inputs: more, labels });
        }
        inputs.append(&more)?;
        Ok(Samples { inputs: std::mem::take(inputs), labels })
    }

    /// Notes on spellings are repeated only if there are more than the answers `had`.
    fn labels(&self, answers: &Texts, had: usize) -> Result<Texts> {
        let unfit = |error| Error::BlackBox(format!("the black box's answers cannot be used: {error}"));
        if self.context.config.measure.is_numeric() {
            return table::numeric_labels(answers).map_err(unfit);
        }
        let (labels, notes) = table::labels(answers).map_err(unfit)?;
        notes.iter().filter(|_| answers.names.len() > had).for_each(|note| self.context.note(note));
        Ok(labels)
    }

    pub fn vocabulary(&self, scope: &Scope, samples: &Samples) -> Result<Vocabulary> {
        if scope.follows_samples {
            Vocabulary::choose(&samples.inputs, &self.context.config.predicates)
        } else {
            Ok(scope.vocabulary.clone())
        }
    }

    pub fn announce(&self, queries: &str) {
        let place = self
            .asker
            .store
            .as_ref()
            .map(|store| format!("; the answers are saved in {}", store.root().display()));
        self.context.note(format!("making {queries}{}", place.unwrap_or_default()));
    }
}

impl Series {
    /// Its samples keep a pool's fields as they were written, so that they can be sent again.
    pub fn keeping_spellings(self) -> Self {
        Self { keeps_spellings: true, ..self }
    }
}
