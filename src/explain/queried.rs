//! A run on a black box: draw, ask and solve in rounds, until the plan says that it is enough.

use paretree_model::Problem;

use super::setup::{Scope, Subject, expected_labels};
use super::solver::Solver;
use super::{Context, Event, Outcome, Round, Sizing, claims, record};
use crate::blackbox::{Asker, Drawn, Sheet, Source, Store, Stream};
use crate::pac::{IntervalSource, Plan, exact_guarantee};
use crate::predicate::Vocabulary;
use crate::report::Report;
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

/// One stream of inputs, with the answers so far as the black box spelled them.
pub(super) struct Series {
    stream: Stream,
    sheet: Sheet,
    answers: Texts,
}

pub(super) fn explain(context: Context, subject: Subject) -> Result<Outcome> {
    with_session(context, subject, |session, scope| session.explain(scope, subject))
}

pub(super) fn sizing(context: Context, subject: Subject) -> Result<Sizing> {
    (context.observer)(Event::Started);
    let scope = Scope::new(context, &mut subject.source(context)?)?;
    Ok(claims::sizing(context.config, scope.universe(context), expected_labels(context)))
}

pub(super) fn problem(context: Context, subject: Subject) -> Result<Problem> {
    with_session(context, subject, |session, scope| {
        let (plan, labels) = (session.plan(&scope, 0)?, expected_labels(context));
        let samples = match session.whole_pool(&plan) {
            Some(pool) => session.label_pool(pool)?,
            None => {
                let fixed = claims::sizing(context.config, plan.universe.clone(), labels).samples as u64;
                let count = plan.most_samples(labels).min(fixed);
                session.announce(&format!("{count} queries"));
                let mut series = session.series(&format!("samples-{}", scope.hash(context)))?;
                session.extend(&mut series, &mut Table::default(), count)?
            }
        };
        let merged = session.vocabulary(&scope, &samples)?.merge(&samples)?;
        session.asker.store.as_ref().map_or(Ok(()), Store::finish)?;
        Ok(context.config.problem(merged, &context.config.classes[0]))
    })
}

fn with_session<T>(context: Context, subject: Subject, work: impl FnOnce(&mut Session, Scope) -> Result<T>) -> Result<T> {
    let Context { config, budget, observer } = context;
    let mut source = subject.source(context)?;
    observer(Event::Started);
    let scope = Scope::new(context, &mut source)?;
    let asker = Asker::new(subject.black_box, &config.sampling, budget, observer);
    let mut session = Session { context, source, asker, solver: Solver::new(context) };
    session.plan(&scope, 0)?;
    session.asker.store = subject.store(context, &session.source)?;
    work(&mut session, scope).inspect_err(|error| {
        let folder = session.asker.store.as_ref().and_then(Store::current);
        if let Some(folder) = folder.filter(|_| !matches!(error, Error::Input(_))) {
            context.note(format!("the answers so far are kept in {}; run the same command again to go on", folder.display()));
        }
    })
}

impl<'a> Session<'a> {
    fn explain(&mut self, scope: Scope, subject: Subject) -> Result<Outcome> {
        let Context { config, budget, .. } = self.context;
        let plan = self.plan(&scope, 0)?;
        let pool = self.whole_pool(&plan);
        let is_exact = pool.is_some();
        let round = match pool {
            Some(pool) => {
                let samples = self.label_pool(pool)?;
                self.solver.solve(samples, scope.vocabulary.clone(), 1)?
            }
            None => self.sample(&scope, &plan)?,
        };
        let mut report = record::report(config, &round, config.label.clone(), subject.black_box.fingerprint())?;
        let evidence = claims::evidence(config, &round, true);
        if is_exact {
            claims::set_guarantee(&mut report, exact_guarantee(&evidence));
        } else {
            claims::set_guarantee(&mut report, plan.guarantee(&evidence));
            claims::set_intervals(&mut report, &evidence, &plan.universe, config.sampling.delta());
            match self.validate(&scope, &mut report) {
                Err(Error::Interrupted(_)) => {}
                validated => validated?,
            }
        }
        report.claims.queries = Some(self.asker.queries);
        let interrupted = budget.is_interrupted();
        record::write(config, &report)?;
        // Only now is the run finished: after any earlier end, the next one resumes it.
        self.asker.store.as_ref().filter(|_| !interrupted).map_or(Ok(()), Store::finish)?;
        let saved = self.asker.store.as_ref().and_then(Store::current).map(Into::into);
        Ok(Outcome { report, round, saved, interrupted })
    }

    fn sample(&mut self, scope: &Scope, plan: &Plan) -> Result<Round> {
        let context = self.context;
        let mut most = plan.most_samples(expected_labels(context));
        let limit = if plan.may_stop_early() { "at most " } else { "" };
        let labels = if plan.depends_on_labels() && context.config.sampling.labels().is_none() {
            ", if the black box has two labels"
        } else {
            ""
        };
        let validation = context.config.sampling.validate.map(|count| format!(", and {count} more to validate"));
        self.announce(&format!("{limit}{most} queries{labels}{}", validation.unwrap_or_default()));

        let mut series = self.series(&format!("samples-{}", scope.hash(context)))?;
        if series.sheet.saved() == 0 && self.asker.store.as_ref().is_some_and(|store| store.earlier().is_some()) {
            context.note("no saved answer was drawn for these predicates and limits, so the guarantee needs fresh ones");
        }
        let mut samples = self.extend(&mut series, &mut Table::default(), plan.first_round())?;
        loop {
            let count = samples.inputs.rows as u64;
            let is_last = count >= plan.most_samples(samples.labels.names.len());
            let vocabulary = self.vocabulary(scope, &samples)?;
            let mut round = self.solver.solve(samples, vocabulary, if is_last { 1 } else { TIME_PARTS })?;
            let evidence = claims::evidence(context.config, &round, true);
            let Some(next) = plan.next_round(&evidence).filter(|_| !context.budget.is_interrupted()) else {
                self.solver.finish(&mut round)?;
                return Ok(round);
            };
            if next.max(plan.most_samples(evidence.label_count())) > most {
                most = next.max(plan.most_samples(evidence.label_count()));
                context.note(format!("with the {} labels seen: {limit}{most} queries", evidence.label_count()));
            }
            samples = match self.extend(&mut series, &mut round.samples.inputs, next) {
                // The bounds hold at any number of samples, so the last round is a sound result.
                Err(Error::Interrupted(_)) => return Ok(round),
                extended => extended?,
            };
        }
    }

    fn validate(&mut self, scope: &Scope, report: &mut Report) -> Result<()> {
        let options = &self.context.config.sampling;
        let Some(count) = options.validate else { return Ok(()) };
        let mut series = self.series(&format!("validation-{}", scope.hash(self.context)))?;
        let fresh = self.extend(&mut series, &mut Table::default(), count)?;
        claims::set_fresh_intervals(report, &fresh, IntervalSource::Validation, options.delta())
    }

    fn plan(&self, scope: &Scope, spent: u64) -> Result<Plan> {
        scope.plan(self.context, spent, self.source.pool_rows().map(|pool| pool.rows))
    }

    /// The pool, if labelling each of its rows takes no more queries than the plan may.
    fn whole_pool(&self, plan: &Plan) -> Option<Drawn<'a>> {
        let rows = self.source.pool_rows()?.rows as u64;
        (rows <= plan.most_samples(expected_labels(self.context))).then(|| self.source.whole())?
    }

    fn label_pool(&mut self, pool: Drawn) -> Result<Samples> {
        self.announce(&format!("{} queries, one for each row of the pool", pool.table.rows));
        let answers = self.asker.label(&mut self.sheet("pool", true)?, pool.batch())?;
        Ok(Samples { labels: self.labels(&answers, 0)?, inputs: pool.table })
    }

    pub fn series(&self, name: &str) -> Result<Series> {
        let stream = Stream::new(self.context.config.seed, name);
        Ok(Series { stream, sheet: self.sheet(name, true)?, answers: Texts::default() })
    }

    pub fn sheet(&self, name: &str, is_drawn: bool) -> Result<Sheet> {
        let sheet = Sheet::open(self.asker.store.as_ref(), name, is_drawn)?;
        if let Some(folder) = self.asker.store.as_ref().and_then(Store::earlier).filter(|_| sheet.saved() > 0) {
            let (saved, folder) = (sheet.saved(), folder.display());
            self.context.note(format!("using {saved} answers saved in {folder}, after asking some of them again"));
        }
        Ok(sheet)
    }

    /// Draws and labels inputs until the series has `count`. Only on success does it take those so far.
    pub fn extend(&mut self, series: &mut Series, inputs: &mut Table, count: u64) -> Result<Samples> {
        let (had, budget) = (series.answers.names.len(), self.context.budget);
        let drawn = self.source.draw(&mut series.stream, count as usize - inputs.rows, budget)?;
        series.answers.append(&self.asker.label(&mut series.sheet, drawn.batch())?);
        let labels = self.labels(&series.answers, had)?;
        if inputs.rows == 0 {
            return Ok(Samples { inputs: drawn.table, labels });
        }
        inputs.append(&drawn.table)?;
        Ok(Samples { inputs: std::mem::take(inputs), labels })
    }

    /// Notes on spellings are repeated only if there are more than the answers `had`.
    fn labels(&self, answers: &Texts, had: usize) -> Result<Texts> {
        let unfit = |error| Error::BlackBox(format!("the black box's answers cannot be used: {error}"));
        let (labels, notes) = table::labels(answers).map_err(unfit)?;
        notes.iter().filter(|_| answers.names.len() > had).for_each(|note| self.context.note(note));
        Ok(labels)
    }

    fn vocabulary(&self, scope: &Scope, samples: &Samples) -> Result<Vocabulary> {
        if scope.follows_samples {
            Vocabulary::choose(&samples.inputs, &self.context.config.predicates)
        } else {
            Ok(scope.vocabulary.clone())
        }
    }

    pub fn announce(&self, queries: &str) {
        let place = self.asker.store.as_ref().map(|store| format!("; the answers are saved in {}", store.root().display()));
        self.context.note(format!("making {queries}{}", place.unwrap_or_default()));
    }
}
