//! A run on a black box: draw, ask and solve in rounds, until the plan says that it is enough.

use paretree_model::Problem;

use super::session::{POOL, Session, TIME_PARTS, queries, with_session};
use super::setup::{Scope, Subject, expected_labels};
use super::{Context, Event, Outcome, Round, Sizing, claims, record};
use crate::blackbox::{Sheet, Store};
use crate::pac::{IntervalSource, Plan, exact_guarantee};
use crate::report::Report;
use crate::table::Table;
use crate::{Error, Result};

pub(super) fn explain(context: Context, subject: Subject) -> Result<Outcome> {
    with_session(context, subject, |session, scope| session.explain(scope, subject))
}

pub(super) fn sizing(context: Context, subject: Subject) -> Result<Sizing> {
    (context.observer)(Event::Started);
    let scope = Scope::new(context, &mut subject.source(context)?)?;
    Ok(claims::sizing(context.config, scope.universe(context), expected_labels(context)))
}

pub(super) fn problem(context: Context, subject: Subject) -> Result<Problem> {
    with_session(context, subject, |session, mut scope| {
        let spent = session.refine(&mut scope)?;
        let (plan, labels) = (session.plan(&scope, spent)?, expected_labels(context));
        let mut samples = match session.whole_pool(&plan) {
            Some(pool) => session.label_pool(pool)?,
            None => {
                let fixed = claims::sizing(context.config, plan.universe.clone(), labels).samples as u64;
                let count = plan.most_samples(labels).min(fixed);
                session.announce(&queries(count));
                let mut series = session.series(&samples_name(&scope, context))?;
                session.extend(&mut series, &mut Table::default(), count)?
            }
        };
        let vocabulary = session.vocabulary(&scope, &samples)?;
        let (merged, _) = crate::measure::merge(context.config, &mut samples, &vocabulary)?;
        session.asker.store.as_ref().map_or(Ok(()), Store::finish)?;
        Ok(context.config.problem(merged, &context.config.classes[0]))
    })
}

fn samples_name(scope: &Scope, context: Context) -> String {
    format!("samples-{}", scope.hash(context))
}

impl Session<'_> {
    fn explain(&mut self, mut scope: Scope, subject: Subject) -> Result<Outcome> {
        let Context { config, budget, .. } = self.context;
        let spent = self.refine(&mut scope)?;
        let plan = self.plan(&scope, spent)?;
        let pool = self.whole_pool(&plan);
        let is_exact = pool.is_some();
        let round = match pool {
            Some(pool) => {
                let samples = self.label_pool(pool)?;
                self.solver.solve(samples, scope.vocabulary.clone(), 1)?
            }
            None => self.sample(&scope, &plan)?,
        };
        let mut report =
            record::report(config, &round, config.label.clone(), subject.black_box.fingerprint())?;
        let evidence = claims::evidence(config, &round, true);
        if is_exact && round.task.is_some() {
            report.claims.no_guarantee =
                Some("every row of the pool was labelled, so the figures are exact for the pool, and nothing is claimed beyond it".into());
        }
        if is_exact {
            if round.task.is_none() {
                claims::set_guarantee(&mut report, exact_guarantee(&evidence));
            }
            if config.sampling.validate.is_some() {
                self.context.note("--validate is skipped: every row of the pool has its label already");
            }
        } else {
            if round.task.is_none() {
                claims::set_guarantee(&mut report, plan.guarantee(&evidence));
                claims::set_intervals(&mut report, &evidence, &plan.universe, config.sampling.delta());
            }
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
        let sheet = if is_exact { POOL.into() } else { samples_name(&scope, self.context) };
        let saved = self
            .asker
            .store
            .as_ref()
            .and_then(Store::current)
            .map(|folder| folder.join(Sheet::file_name(&sheet)));
        Ok(Outcome { report, round, saved, interrupted, certified: None })
    }

    fn sample(&mut self, scope: &Scope, plan: &Plan) -> Result<Round> {
        let context = self.context;
        let mut most = plan.most_samples(expected_labels(context));
        let limit = if plan.may_stop_early() { "at most " } else { "" };
        let labels = if plan.depends_on_labels()
            && context.config.measure.is_plain()
            && context.config.sampling.labels().is_none()
        {
            ", if the black box has two labels"
        } else {
            ""
        };
        let validation =
            context.config.sampling.validate.map(|count| format!(", and {count} more to validate"));
        self.announce(&format!("{limit}{}{labels}{}", queries(most), validation.unwrap_or_default()));

        let mut series = self.series(&samples_name(scope, context))?;
        if series.sheet.saved() == 0
            && self.asker.store.as_ref().is_some_and(|store| store.earlier().is_some())
        {
            context.note("no saved answer was drawn for these predicates and limits, so the guarantee needs fresh ones");
        }
        let mut samples = self.extend(&mut series, &mut Table::default(), plan.first_round())?;
        if !context.config.measure.is_plain() {
            let vocabulary = self.vocabulary(scope, &samples)?;
            return self.solver.solve(samples, vocabulary, 1);
        }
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
                context
                    .note(format!("with the {} labels seen: {limit}{most} queries", evidence.label_count()));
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
        if report.scoring.is_some() {
            return report.hold_out(&fresh);
        }
        claims::set_fresh_intervals(report, &fresh, IntervalSource::Validation, options.delta())
    }
}
