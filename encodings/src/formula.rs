//! Where clauses collect, with the gadgets that every class uses and the limit on their size.

use paretree_model::{Budget, Stopped};
use rustsat::OutOfMemory;
use rustsat::encodings::CollectClauses;
use rustsat::instances::{BasicVarManager, ManageVars};
use rustsat::types::{Clause, Lit};

/// The most literals in a formula.
pub(crate) const MAX_LITERALS: usize = 12_000_000;
/// Up to this many literals exclude each other pair by pair.
const PAIRWISE: usize = 8;

/// The formula would exceed the limit on its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "this problem is too large for MaxSAT (its formula would have over {} million literals); \
     use --engine search, or a lower --max-size or fewer predicates",
    MAX_LITERALS / 1_000_000
)]
pub struct TooLarge;

/// Why encoding ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The budget ended.
    Stopped,
    /// See [`TooLarge`].
    TooLarge,
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

/// The clauses that have not been handed on yet, and the supply of variables.
pub struct Formula {
    pub(crate) clauses: Pending,
    pub(crate) variables: BasicVarManager,
    budget: Budget,
}

/// Clauses end to end, so that none needs its own allocation.
#[derive(Default)]
pub(crate) struct Pending {
    literals: Vec<Lit>,
    lengths: Vec<u32>,
    literals_handed_on: usize,
}

impl Pending {
    fn push(&mut self, clause: impl IntoIterator<Item = Lit>) {
        let start = self.literals.len();
        self.literals.extend(clause);
        self.lengths.push((self.literals.len() - start) as u32);
    }
}

impl CollectClauses for Pending {
    fn n_clauses(&self) -> usize {
        self.lengths.len()
    }

    fn extend_clauses<T: IntoIterator<Item = Clause>>(&mut self, clauses: T) -> Result<(), OutOfMemory> {
        clauses.into_iter().for_each(|clause| self.push(clause));
        Ok(())
    }
}

impl Formula {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { clauses: Pending::default(), variables: BasicVarManager::default(), budget: budget.clone() }
    }

    /// A new variable.
    pub fn fresh(&mut self) -> Lit {
        self.variables.new_lit()
    }

    /// Adds a clause.
    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.clauses.push(clause);
    }

    /// Hands each clause that is new since the last call to `take`.
    pub fn drain<E>(&mut self, mut take: impl FnMut(&[Lit]) -> Result<(), E>) -> Result<(), E> {
        self.clauses.literals_handed_on = self.literals();
        let literals = std::mem::take(&mut self.clauses.literals);
        let lengths = std::mem::take(&mut self.clauses.lengths);
        let mut rest = literals.as_slice();
        lengths.into_iter().try_for_each(|length| {
            let clause;
            (clause, rest) = rest.split_at(length as usize);
            take(clause)
        })
    }

    /// The number of literals in all clauses so far.
    pub fn literals(&self) -> usize {
        self.clauses.literals_handed_on + self.clauses.literals.len()
    }

    /// Whether encoding may go on. Every long loop calls it.
    pub(crate) fn check(&self) -> Result<(), Halt> {
        self.expect_more(0)
    }

    /// Whether encoding may go on, with this many literals to come.
    pub(crate) fn expect_more(&self, literals: usize) -> Result<(), Halt> {
        if self.literals().saturating_add(literals) > MAX_LITERALS {
            return Err(Halt::TooLarge);
        }
        Ok(self.budget.check()?)
    }

    pub(crate) fn fresh_many(&mut self, count: usize) -> Vec<Lit> {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// `all of when → one of then`.
    pub(crate) fn imply<const N: usize>(&mut self, when: [Lit; N], then: impl IntoIterator<Item = Lit>) {
        self.add(when.into_iter().map(|lit| !lit).chain(then));
    }

    /// A literal that holds exactly if one of these does.
    pub(crate) fn any(&mut self, lits: &[Lit]) -> Lit {
        if let [only] = lits {
            return *only;
        }
        let any = self.fresh();
        self.imply([any], lits.iter().copied());
        for &lit in lits {
            self.imply([lit], [any]);
        }
        any
    }

    /// A literal that holds exactly if both do.
    pub(crate) fn both(&mut self, first: Lit, second: Lit) -> Lit {
        !self.any(&[!first, !second])
    }

    /// For each position, a literal that holds exactly if one of these up to there does.
    pub(crate) fn prefixes(&mut self, lits: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
        let mut prefixes: Vec<Lit> = Vec::new();
        for lit in lits {
            prefixes.push(prefixes.last().map_or(lit, |&before| self.any(&[before, lit])));
        }
        prefixes
    }

    pub(crate) fn at_most_one(&mut self, lits: &[Lit]) {
        if lits.len() > PAIRWISE {
            let groups: Vec<_> = lits.chunks(PAIRWISE / 2).map(|group| self.one_of(group)).collect();
            return self.at_most_one(&groups);
        }
        for (index, &first) in lits.iter().enumerate() {
            for &second in &lits[..index] {
                self.add([!first, !second]);
            }
        }
    }

    /// Allows at most one of these, and gives a literal that holds exactly if one does.
    pub(crate) fn one_of(&mut self, lits: &[Lit]) -> Lit {
        self.at_most_one(lits);
        self.any(lits)
    }

    /// New literals, of which one holds if `guard` does, and none otherwise.
    pub(crate) fn choice(&mut self, guard: Lit, count: usize) -> Vec<Lit> {
        let options = self.fresh_many(count);
        self.at_most_one(&options);
        self.imply([guard], options.iter().copied());
        for &option in &options {
            self.imply([option], [guard]);
        }
        options
    }
}

/// The value of each literal in a solution.
pub(crate) type Solution<'a> = &'a dyn Fn(Lit) -> bool;

/// The position of the option that a solution chose.
pub(crate) fn chosen(options: &[Lit], solution: Solution) -> Option<usize> {
    options.iter().position(|&option| solution(option))
}
