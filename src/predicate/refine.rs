//! Thresholds that are added to a vocabulary later, where the black box has shown a boundary.

use itertools::Itertools;
use paretree_model::{Branch, FeatureKind};

use super::vocabulary::Ladder;
use super::{Test, Vocabulary};

impl Vocabulary {
    /// The plain numeric columns that cuts test, in order.
    pub fn numeric_columns(&self) -> Vec<&str> {
        let numeric = self.ladders.iter().filter(|ladder| ladder.cuts_plain_numbers());
        numeric.map(|ladder| ladder.predicate.column.as_str()).unique().collect()
    }

    /// Adds two-way tests to one of the [`Self::numeric_columns`]; any other column is left alone.
    ///
    /// They join the column's automatic thresholds, or else cost as much as its cheapest predicate.
    pub fn add_thresholds(&mut self, column: &str, cuts: &[f64]) {
        let is_own = |ladder: &Ladder| ladder.cuts_plain_numbers() && ladder.predicate.column == column;
        let own = self.ladders.iter().filter(|ladder| is_own(ladder));
        let Some(cheapest) = own.clone().min_by_key(|ladder| ladder.predicate.cost) else { return };
        if !cuts.iter().any(|cut| cut.is_finite()) {
            return;
        }
        if own.clone().all(|ladder| ladder.kind != FeatureKind::Ordered) {
            let predicate = cheapest.predicate.with(Test::Cuts(Vec::new()), 0);
            self.ladders.push(Ladder { kind: FeatureKind::Ordered, predicate });
        }
        let ordered =
            self.ladders.iter_mut().filter(|ladder| is_own(ladder) && ladder.kind == FeatureKind::Ordered);
        ordered.for_each(|ladder| ladder.add_cuts(cuts));
        self.automatic = true;
    }
}

impl Ladder {
    fn cuts_plain_numbers(&self) -> bool {
        let predicate = &self.predicate;
        matches!(predicate.test, Test::Cuts(_)) && predicate.kind.is_none() && predicate.expression.is_none()
    }

    /// Missing values keep their side of every earlier cut.
    fn add_cuts(&mut self, more: &[f64]) {
        let Test::Cuts(cuts) = &mut self.predicate.test else { return };
        let below = self.predicate.otherwise.checked_sub(1).map(|at| cuts.get(at as usize).copied());
        cuts.extend(more.iter().filter(|cut| cut.is_finite()));
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup();
        self.predicate.otherwise = match below {
            None => 0,
            Some(Some(below)) => cuts.partition_point(|&cut| cut <= below),
            Some(None) => cuts.len() + 1,
        } as Branch;
    }
}
