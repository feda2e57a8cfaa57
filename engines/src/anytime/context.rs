//! What every move works with: the votes, the scanner, the budget and seeded chance.

use paretree_model::{Budget, PredicateId, Problem};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

use super::bits::Bits;
use super::scan::{Choice, Scanner};
use super::votes::Votes;

/// Seeded chance, and how strongly it sways choices.
pub(super) struct Dice {
    generator: Xoshiro256PlusPlus,
    /// The scale of the noise on each score, as a loss.
    pub heat: f64,
    /// What a unit of cost is worth, as a loss.
    pub price: f64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { generator: Xoshiro256PlusPlus::seed_from_u64(seed), heat: 0.0, price: 0.0 }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.generator.random_range(0..bound)
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn among<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn fraction(&mut self) -> f64 {
        self.generator.random()
    }

    /// Nearly exponential: each further unit of heat is half as likely. It breaks ties even when cold.
    pub fn noise(&mut self) -> f64 {
        let bits = self.generator.next_u64();
        (self.heat + 1e-6) * (f64::from(bits.leading_zeros()) + f64::from(bits as u16) / 65536.0)
    }

    /// The item with the highest score after noise.
    pub fn best<T>(&mut self, scored: impl IntoIterator<Item = (T, f64)>) -> Option<T> {
        let noisy = scored.into_iter().map(|(item, score)| (item, score + self.noise()));
        noisy.max_by(|first, second| first.1.total_cmp(&second.1)).map(|(item, _)| item)
    }
}

/// The tools of one stretch of work.
pub(super) struct Context<'a> {
    pub problem: &'a Problem,
    pub votes: &'a Votes<'a>,
    pub scanner: &'a Scanner,
    pub budget: &'a Budget,
    pub dice: &'a mut Dice,
    /// Whether scans of a large problem may go by a sample.
    pub hasty: bool,
}

impl Context<'_> {
    /// See [`Scanner::scan`].
    pub fn scan(&self, groups: &[Bits], score: impl Fn(&[f64]) -> f64) -> Vec<Choice> {
        self.scanner.scan(self, groups, score)
    }

    /// A predicate with a high score for its cost. Now and then half the features sit out, so that a
    /// favourite which the limits forbid cannot block the others.
    pub fn choose(&mut self, groups: &[Bits], score: impl Fn(&[f64]) -> f64) -> Option<PredicateId> {
        let mut choices = self.scan(groups, score);
        if self.dice.heat > 0.0 && self.dice.one_in(8) {
            choices.retain(|_| self.dice.one_in(2));
        }
        let (problem, price) =
            (self.problem, if self.problem.counts_rules() { 0.0 } else { self.dice.price });
        let worth = |choice: &Choice| choice.score - price * problem.predicate(choice.predicate).cost as f64;
        self.dice.best(choices.iter().map(|choice| (choice.predicate, worth(choice))))
    }

    /// The position of some vote of a set.
    pub fn some_vote(&mut self, set: &Bits) -> Option<usize> {
        set.member_from(self.dice.below(self.votes.row.len().max(1)))
    }
}
