//! Lets the black box place cuts: where a model is wrong, find the boundary and offer it as a threshold.
//!
//! The queries made here are chosen by looking at models, so none counts towards a bound or an interval.
//! They only settle the predicates, for which the run then draws afresh.

use itertools::Itertools;

use super::Round;
use super::boundary::{Cut, Space};
use super::session::{Session, TIME_PARTS};
use super::setup::Scope;
use crate::Result;
use crate::predicate::{Test, Vocabulary};
use crate::table::{Table, quoted};

/// Each round adds so many random samples, and looks for the boundary from so many of all.
const GUIDES: u64 = 300;
const PROBES: usize = 12;

impl Session<'_> {
    /// Adds thresholds to the scope, and returns the number of queries that this took.
    pub(super) fn refine(&mut self, scope: &mut Scope) -> Result<u64> {
        let (context, options) = (self.context, &self.context.config.sampling);
        let Some(wanted) = options.refine.filter(|&rounds| rounds > 0) else { return Ok(0) };
        let columns = scope.vocabulary.numeric_columns();
        if columns.is_empty() || scope.follows_samples {
            context
                .note("--refine has nothing to do: no numeric column lacks a threshold that it could find");
            return Ok(0);
        }
        let each = GUIDES + PROBES as u64 * Space::most_queries(columns.len());
        let allowed = options.max_queries.map(|most| most.saturating_sub(options.validate.unwrap_or(0)) / 2);
        let rounds = allowed.map_or(wanted, |allowed| u64::from(wanted).min(allowed / each) as u32);
        if rounds < wanted {
            context.note(format!(
                "--refine is lowered to {rounds}: a round takes {each} queries, and all get half of --max-queries"
            ));
        }
        if rounds == 0 {
            return Ok(0);
        }
        self.announce(&format!("at most {} queries to refine the cuts", each * u64::from(rounds)));

        let mut guides = self.series(&format!("guides-{}", scope.hash(context)))?.keeping_spellings();
        let mut sheet = self.sheet(&format!("probes-{}", scope.hash(context)), false)?;
        let (mut inputs, mut cuts, mut probed) = (Table::default(), Vec::new(), 0);
        let parts = TIME_PARTS * (rounds + 1);
        for number in 1..=rounds {
            let samples = self.extend(&mut guides, &mut inputs, GUIDES * u64::from(number))?;
            let mut round = self.solver.solve(samples, with_cuts(&scope.vocabulary, &cuts), parts)?;
            keep_useful(&mut cuts, &round);
            let space = Space::new(&round.samples, &columns)?;
            cuts.extend(space.find_cuts(&starts(&round)?, |batch| {
                probed += batch.rows.len() as u64;
                self.asker.label(&mut sheet, batch)
            })?);
            if number == rounds {
                round = self.solver.solve(round.samples, with_cuts(&scope.vocabulary, &cuts), parts)?;
                keep_useful(&mut cuts, &round);
            }
            inputs = round.samples.inputs;
        }
        let found =
            cuts.iter().map(|cut| format!("{} at {}", quoted(&cut.column), cut.at)).unique().join(", ");
        context.note(if found.is_empty() {
            "refining found no better cut".into()
        } else {
            format!("new cuts: {found}")
        });
        scope.vocabulary = with_cuts(&scope.vocabulary, &cuts);
        Ok(inputs.rows as u64 + probed)
    }
}

fn with_cuts(vocabulary: &Vocabulary, cuts: &[Cut]) -> Vocabulary {
    let mut refined = vocabulary.clone();
    cuts.iter().for_each(|cut| refined.add_thresholds(&cut.column, &[cut.at]));
    refined
}

/// Keeps the cuts that a model uses, and those that two probes agree on: a step that few samples come
/// close to. The others lie along slanted boundaries, and would only slow the search.
fn keep_useful(cuts: &mut Vec<Cut>, round: &Round) {
    let points = round.solved.iter().flat_map(|solved| solved.front.points());
    let used =
        points.flat_map(|point| point.model.tests()).map(|id| round.vocabulary.predicate(id)).collect_vec();
    let is_used = |cut: &Cut| {
        used.iter().any(|used| used.column == cut.column && used.test == Test::Cuts(vec![cut.at]))
    };
    let all = cuts.clone();
    cuts.retain(|cut| is_used(cut) || all.iter().filter(|other| *other == cut).count() > 1);
}

/// The newest samples that the best model gets wrong, and if they are few, others too.
fn starts(round: &Round) -> Result<Vec<usize>> {
    let ends = round.solved.iter().map(|solved| (solved, solved.front.best(u64::MAX)));
    let Some((solved, best)) = ends.min_by_key(|(_, point)| point.loss) else { return Ok(Vec::new()) };
    let cell_of_row = round.vocabulary.merge(&round.samples)?.cell_of_row;
    let is_right = |&row: &usize| {
        let answer = best.model.decide(|id| solved.problem.branch(id, cell_of_row[row] as usize));
        answer.0 == round.samples.labels.codes[row]
    };
    Ok((0..cell_of_row.len()).rev().sorted_by_key(is_right).take(PROBES).collect())
}
