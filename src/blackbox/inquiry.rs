//! Tells a black box that misplaces its answers from one that answers at random.
//!
//! A sound black box, however noisy, answers each input without regard to its place or company. Each test
//! here looks for an outcome that such a black box would hardly ever give, and that a misplacing one gives
//! as a rule. A test that runs out of queries refuses nothing.

use itertools::Itertools;
use rand::seq::SliceRandom;
use statrs::distribution::{DiscreteCDF, Hypergeometric};
use statrs::function::factorial::ln_factorial;

use super::alignment::{Answer, Halt, Probe};
use crate::digest::random;
use crate::table::quoted;

/// Which of two inputs comes at each place. Shifted or reversed, it differs from itself in half the places.
const PATTERN: [usize; 16] = [1, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 0, 0, 0, 0];
/// Noise gives a pattern of this length once in thousands of times.
const SHORTEST_PATTERN: usize = 12;
/// The chance under noise that refuses a black box at once, and the one that does when no query is left.
const DECISIVE: f64 = 1e-5;
const STRONG: f64 = 2e-3;

/// A way to misplace answers that can be undone.
#[derive(Clone, Copy)]
enum Displacement {
    /// Each answer comes so many lines late.
    Late(isize),
    Reversed,
}

impl Displacement {
    const ALL: [Self; 5] = [Self::Late(1), Self::Late(-1), Self::Reversed, Self::Late(2), Self::Late(-2)];

    /// The line that answers an input, in a call of this length.
    fn line(self, input: usize, length: usize) -> Option<usize> {
        match self {
            Self::Late(lines) => input.checked_add_signed(lines).filter(|&line| line < length),
            Self::Reversed => Some(length - 1 - input),
        }
    }

    /// Whether it reconciles a batch with the answers that some of its positions got in another call.
    fn explains(self, batch: &[Answer], positions: &[usize], again: &[Answer]) -> bool {
        positions.iter().enumerate().all(|(input, &position)| {
            let lines = self.line(position, batch.len()).zip(self.line(input, again.len()));
            lines.is_none_or(|(first, second)| batch[first] == again[second])
        })
    }

    /// Two neighbours that have different answers if it holds, from as near the middle as may be.
    fn pair(self, batch: &[Answer]) -> Option<[usize; 2]> {
        let answer = |input| self.line(input, batch.len()).map(|line| batch[line]);
        let differ = |&input: &usize| answer(input - 1).zip(answer(input)).is_some_and(|(a, b)| a != b);
        let second = (1..batch.len()).filter(differ).min_by_key(|input| input.abs_diff(batch.len() / 2))?;
        Some([second - 1, second])
    }
}

/// Where a shift or a reversal explains the contradictions, sends a pattern and sees if it comes back so.
pub(super) fn refuse_displaced(
    probe: &mut Probe,
    batch: &[Answer],
    spot: &[usize],
    again: &[Answer],
) -> Result<(), Halt> {
    let fitting = Displacement::ALL.into_iter().filter(|way| way.explains(batch, spot, again));
    for (way, pair) in fitting.filter_map(|way| Some((way, way.pair(batch)?))).take(2) {
        if probe.room() < SHORTEST_PATTERN {
            break;
        }
        let positions = PATTERN.iter().take(probe.room()).map(|&which| pair[which]).collect_vec();
        let answers = probe.ask(&positions)?;
        if way.explains(batch, &positions, &answers) {
            let [first, last] = [0, answers.len() - 1].map(|at| quoted(probe.text(answers[at])));
            return Err(Halt::Misaligned(match way {
                Displacement::Reversed => "gives its labels in reverse order".into(),
                Displacement::Late(1..) => format!(
                    "gives each label too late, and none for the last row; its first line, {first}, may be a log \
                     or an answer for the header"
                ),
                Displacement::Late(_) => {
                    format!("gives each label too early; it skips the first row, and its last line is {last}")
                }
            }));
        }
    }
    Ok(())
}

/// Whether equal answers stand together.
pub(super) fn is_sorted(answers: &[Answer]) -> bool {
    answers.iter().dedup().all_unique()
}

/// Refuses a sorted batch, of a black box that has contradicted itself, unless it may well be chance.
pub(super) fn refuse_sorted(batch: &[Answer]) -> Result<(), Halt> {
    let runs = batch.chunk_by(Answer::eq).map(<[_]>::len).collect_vec();
    let sorted_orders: f64 = runs.iter().chain([&runs.len()]).map(|&count| ln_factorial(count as u64)).sum();
    match (sorted_orders - ln_factorial(batch.len() as u64)).exp() < STRONG / 2.0 {
        true => Err(Halt::Misaligned("sorts its labels".into())),
        false => Ok(()),
    }
}

/// Finds any other order. It cannot matter in a call whose inputs are all equal, while noise is the same
/// there as anywhere. So two inputs must not take each other's answers far more often mixed than apart.
pub(super) fn refuse_reordered(
    probe: &mut Probe,
    batch: &[Answer],
    spot: &[usize],
    again: &[Answer],
) -> Result<(), Halt> {
    let half = probe.room().min(PATTERN.len()).min(probe.allowance().saturating_sub(12) / 3) / 2;
    let round = 6 * half;
    // If the spot's answers differ, so do those of two of its inputs.
    let others = (0..batch.len()).filter(|at| !spot.contains(at)).step_by((batch.len() / 16).max(1));
    let suspects =
        spot.iter().copied().take(if again.iter().all_equal() { 1 } else { spot.len() }).chain(others);
    let Some(pair) = (half > 2).then(|| find_pair(probe, suspects.take(12), round)).transpose()?.flatten()
    else {
        return Ok(());
    };
    let (mut order, mut random) = ([0, 1].repeat(half), random(0, "alignment"));
    let (mut mixed, mut apart, mut trials, mut chance) = (0, 0, 0, 1.0);
    while probe.allowance() >= round && chance >= DECISIVE {
        order.shuffle(&mut random);
        if trials == 0 && order.len() == PATTERN.len() {
            order.copy_from_slice(&PATTERN);
        }
        // A shift spoils the first or the last line in any call. All calls are equally long, since a
        // generator that starts anew in each gives the same noise at the same lines.
        let mut swaps = |order: &[usize]| {
            let answers = probe.ask(&order.iter().map(|&which| pair[which].0).collect_vec())?;
            Ok((1..order.len() - 1).filter(|&line| answers[line] == pair[1 - order[line]].1).count() as u64)
        };
        (mixed, trials) = (mixed + swaps(&order)?, trials + order.len() as u64 - 2);
        for which in [0, 1] {
            if 2 * mixed <= apart + trials / 4 {
                return Ok(());
            }
            apart += swaps(&vec![which; order.len()])?;
        }
        // Fisher's exact test.
        chance = Hypergeometric::new(3 * trials, mixed + apart, trials).map_or(1.0, |law| law.sf(mixed - 1));
    }
    if chance >= STRONG {
        return Ok(());
    }
    Err(Halt::Misaligned(format!(
        "gives its labels in another order than the rows: two inputs got each other's label {mixed} times of \
         {trials} when mixed, and {apart} times of {} when apart",
        2 * trials
    )))
}

/// Two positions whose inputs get different answers alone, each with its answer. It leaves `spare` queries.
fn find_pair(
    probe: &mut Probe,
    suspects: impl Iterator<Item = usize>,
    spare: usize,
) -> Result<Option<[(usize, Answer); 2]>, Halt> {
    let mut first = None;
    for position in suspects {
        if probe.allowance() < spare + 3 {
            break;
        }
        let alone = (position, probe.ask(&[position; 3])?[1]);
        let first = *first.get_or_insert(alone);
        if first.1 != alone.1 {
            return Ok(Some([first, alone]));
        }
    }
    Ok(None)
}
