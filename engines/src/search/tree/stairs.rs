//! A loss for each grade, falling as the grade rises. It serves as a lower bound and as a ceiling.

use smallvec::{SmallVec, smallvec};

use super::grading::Grade;

/// Above every loss, with room to add and subtract.
pub(super) const OPEN: i64 = i64::MAX / 4;

/// How the losses of two subtrees make the loss of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    Sum,
    Worst,
}

impl Join {
    #[inline]
    pub(super) fn of(self, first: i64, second: i64) -> i64 {
        match self {
            Self::Sum => (first + second).min(OPEN),
            Self::Worst => first.max(second),
        }
    }

    /// What one subtree must stay below, if with `other` it must stay below `ceiling`.
    #[inline]
    fn room(self, ceiling: i64, other: i64) -> i64 {
        match self {
            Self::Sum => ceiling - other,
            Self::Worst => ceiling * i64::from(other < ceiling),
        }
    }
}

/// The last step goes on for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Stairs(SmallVec<[i64; 8]>);

impl Stairs {
    pub(super) fn flat(loss: i64) -> Self {
        Self(smallvec![loss])
    }

    /// Steps for the grades up to `last`.
    #[inline]
    pub(super) fn from_fn(last: Grade, loss: impl FnMut(Grade) -> i64) -> Self {
        Self((0..last + 1).map(loss).collect())
    }

    /// A ceiling that admits everything below this grade and nothing else.
    pub(super) fn open_below(grade: Grade) -> Self {
        Self::from_fn(grade, |other| if other < grade { OPEN } else { 0 })
    }

    #[inline]
    pub(super) fn at(&self, grade: Grade) -> i64 {
        step(&self.0, grade as usize)
    }

    #[inline]
    fn last(&self) -> Grade {
        self.0.len() as Grade - 1
    }

    pub(super) fn heap_bytes(&self) -> usize {
        if self.0.spilled() { self.0.capacity() * size_of::<i64>() } else { 0 }
    }

    /// The highest grade at which this ceiling admits anything.
    pub(super) fn reach(&self) -> Grade {
        self.0.iter().position(|&loss| loss <= 0).map_or(Grade::MAX, |grade| grade.saturating_sub(1) as Grade)
    }

    /// Brings the steps from `grade` on down to `loss`.
    #[inline]
    pub(super) fn lower(&mut self, grade: Grade, loss: i64) {
        if self.at(grade) > loss {
            self.lengthen(grade);
            self.0[grade as usize..].iter_mut().for_each(|step| *step = loss.min(*step));
        }
    }

    /// Brings each step up to that of `other` less `discount`.
    #[inline]
    pub(super) fn raise(&mut self, other: &Self, discount: i64) {
        self.lengthen(other.last());
        let other = &other.0[..];
        for (grade, loss) in self.0.iter_mut().enumerate() {
            *loss = (step(other, grade) - discount).max(*loss);
        }
    }

    /// This lower bound, for trees whose grade is at most `last`.
    pub(super) fn up_to(mut self, last: Grade) -> Self {
        self.0.truncate(last as usize + 1);
        self
    }

    /// This ceiling with `slack` more room wherever it has any.
    pub(super) fn relaxed(&self, slack: i64) -> Self {
        Self(self.0.iter().map(|&loss| if loss > 0 { (loss + slack).min(OPEN) } else { loss }).collect())
    }

    /// The lower bound for two subtrees together.
    pub(super) fn joined(&self, other: &Self, join: Join) -> Self {
        Self::from_fn(self.last() + other.last(), |grade| {
            let own = grade.saturating_sub(other.last())..grade.min(self.last()) + 1;
            own.map(|own| join.of(self.at(own), other.at(grade - own))).min().unwrap_or(OPEN)
        })
    }

    /// The ceiling for one subtree, up to grade `last`, under a node of grade `node` whose other
    /// subtrees have the lower bound `others`.
    #[inline]
    pub(super) fn room(&self, node: Grade, others: &Self, last: Grade, join: Join) -> Self {
        let (ceiling, others) = (&self.0[..], &others.0[..]);
        Self::from_fn(last.min(self.last().saturating_sub(node)), |grade| {
            let rooms = others.iter().zip((node + grade) as usize..);
            rooms.fold(0, |most, (&other, total)| most.max(join.room(step(ceiling, total), other)))
        })
    }

    /// Whether a node of this grade over subtrees with these lower bounds could get below the ceiling.
    #[inline]
    pub(super) fn admits(&self, node: Grade, [first, second]: [&Self; 2], join: Join) -> bool {
        let (ceiling, second) = (&self.0[..], &second.0[..]);
        first.0.iter().zip(node as usize..).any(|(&first, start)| {
            second.iter().zip(start..).any(|(&second, total)| join.of(first, second) < step(ceiling, total))
        })
    }

    /// Whether this ceiling is above both floors at some grade.
    #[inline]
    pub(super) fn exceeds(&self, floors: [&Self; 2]) -> bool {
        let last = self.last().max(floors[0].last()).max(floors[1].last());
        (0..last + 1).any(|grade| self.at(grade) > floors[0].at(grade).max(floors[1].at(grade)))
    }

    #[inline]
    fn lengthen(&mut self, last: Grade) {
        while self.last() < last {
            self.0.push(self.at(last));
        }
    }
}

#[inline]
fn step(steps: &[i64], grade: usize) -> i64 {
    steps[grade.min(steps.len() - 1)]
}
