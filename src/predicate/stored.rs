//! A vocabulary as a certificate stores it.

use paretree_model::{FeatureKind, PredicateId};
use serde::{Deserialize, Serialize};

use super::declared::{Open, Wish};
use super::{Ladder, Predicate, Test, Vocabulary, Wishes, fault_in};
use crate::Result;
use crate::table::quoted;

#[derive(Serialize, Deserialize)]
#[serde(remote = "FeatureKind", rename_all = "lowercase")]
pub(super) enum Kind {
    Multiway,
    Ordered,
    Categorical,
}

impl Ladder {
    /// Refuses one that is not well formed.
    pub(crate) fn check(&self) -> Result<()> {
        self.predicate.check()?;
        match (self.kind, &self.predicate.test) {
            (FeatureKind::Multiway, _) | (FeatureKind::Ordered, Test::Cuts(_)) => Ok(()),
            (FeatureKind::Categorical, Test::Groups(groups))
                if groups.iter().all(|group| group.len() == 1)
                    && self.predicate.otherwise as usize == groups.len() =>
            {
                Ok(())
            }
            _ => Err(fault_in(&self.predicate.column, "its test does not fit its kind")),
        }
    }

    /// Where this predicate is among its own.
    fn position(&self, wanted: &Predicate) -> Option<usize> {
        let at = match (self.kind, &self.predicate.test, &wanted.test) {
            _ if self.predicate.column != wanted.column => return None,
            (FeatureKind::Ordered, Test::Cuts(own), Test::Cuts(cuts)) => {
                own.partition_point(|cut| cuts.first().is_none_or(|first| cut < first))
            }
            (FeatureKind::Categorical, Test::Groups(own), Test::Groups(groups)) => {
                own.iter().take_while(|&group| Some(group) != groups.get(1)).count()
            }
            _ => 0,
        };
        ((at as u64) < self.family().predicates && self.view(at) == *wanted).then_some(at)
    }

    fn grants(&self, Wish { predicate: wished, open }: &Wish) -> bool {
        let own = &self.predicate;
        (self.kind, &own.column, &own.expression, &own.test, own.cost)
            == (FeatureKind::Multiway, &wished.column, &wished.expression, &wished.test, wished.cost)
            && (*open == Open::Otherwise || own.otherwise == wished.otherwise)
    }
}

impl Vocabulary {
    pub(crate) fn from_ladders(ladders: Vec<Ladder>) -> Self {
        Self { ladders, automatic: false, notes: Vec::new() }
    }

    pub(crate) fn ladders(&self) -> &[Ladder] {
        &self.ladders
    }

    /// The ids of predicates that are in the vocabulary's order, or the position of the first that is not.
    pub(crate) fn locate(&self, predicates: &[Predicate]) -> Result<Vec<PredicateId>, usize> {
        let (mut ids, mut first) = (Vec::new(), 0);
        for ladder in &self.ladders {
            // A predicate may be declared twice, and its second use is then the second's.
            let mut unused = 0;
            while let Some(at) =
                predicates.get(ids.len()).and_then(|next| ladder.position(next)).filter(|&at| at >= unused)
            {
                ids.push(PredicateId::new(first + at));
                unused = at + 1;
            }
            first += ladder.family().predicates as usize;
        }
        if ids.len() == predicates.len() { Ok(ids) } else { Err(ids.len()) }
    }

    /// The quoted column of a fully declared predicate that it lacks.
    pub(crate) fn unmet_wish(&self, wishes: &Wishes) -> Option<String> {
        let mut ladders = self.ladders.iter();
        let mut declared = wishes.declared.iter().filter(|wish| wish.open != Open::Tests);
        let unmet = declared.find(|wish| !ladders.any(|ladder| ladder.grants(wish)))?;
        Some(quoted(&unmet.predicate.column))
    }
}
