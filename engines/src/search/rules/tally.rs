//! Weighs every literal over a set of cells, by counting bits.
//!
//! The floor is taken out of the cells, and each vote that is left is split into powers of two, called
//! units. A set has a bit for each unit of its cells, and the units of one word share their label and
//! power. So one AND and one bit count weigh up to 64 cells for a literal.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::Range;

use paretree_model::{Cost, Label, Literal, PredicateId, Problem, Stopped};

use crate::search::space::{Block, Excess, LANES, kernel};
use crate::search::support::rounds::{Runner, Score};
use crate::search::support::twins::distinct_predicates;

/// A literal and its opposite.
pub(super) struct Question {
    predicate: PredicateId,
    branch: u32,
    two_way: bool,
    /// What either literal adds to the cost of its rule.
    pub cost: Cost,
}

impl Question {
    pub fn literal(&self, holds: bool) -> Literal {
        let branch = if self.two_way { holds.into() } else { self.branch };
        Literal { predicate: self.predicate, branch, negated: !self.two_way && !holds }
    }
}

/// The words whose units are worth `2^power` in one channel.
struct Run {
    channel: usize,
    power: u32,
    words: Range<usize>,
}

/// The units of a problem. There is a channel for each label, and a last one for the votes that lose in
/// their own cell. A label then loses the other labels' channels, less the last.
pub(super) struct Tally {
    pub questions: Vec<Question>,
    /// The set of all cells.
    pub all: Vec<u64>,
    pub floor: Score,
    labels: usize,
    runs: Vec<Run>,
    /// For each block of questions and each word, the units for which each question holds.
    holding: Vec<Block<u64>>,
}

/// What each literal of a block of questions catches of a set.
#[derive(Clone, Copy, Default)]
pub(super) struct Catch {
    /// What the rule's label loses on the cells caught.
    pub wrong: Block<Score>,
    /// What it gets right there, which is the most that it saves over any other label.
    pub right: Block<Score>,
    /// The loss over all cells left if the rule and the default follow.
    pub last: Block<Score>,
    /// No rule that catches fewer of these cells does better than this as the last one.
    pub last_bound: Block<Score>,
}

/// The cells left to decide, and how they may be answered.
#[derive(Clone, Copy)]
pub(super) struct Left<'a> {
    /// The sum of each channel.
    pub totals: &'a [Score],
    /// The label of every rule, in a set over two labels.
    pub rule_label: Option<Label>,
}

impl Tally {
    pub fn new(problem: &Problem, runner: &mut Runner) -> Result<Self, Stopped> {
        let (excess, labels) = (Excess::new(&problem.cells), problem.cells.labels());
        let mut units: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (cell, weight) in excess.weights.iter().enumerate() {
            let votes = excess.votes.of(cell);
            let outvoted = votes.iter().map(|vote| vote.1).sum::<Score>() - weight;
            for &(channel, value) in votes.iter().chain(&[(labels as u32, outvoted)]) {
                for power in (0..Score::BITS - value.leading_zeros()).filter(|power| value >> power & 1 == 1)
                {
                    units.entry((channel as usize, power)).or_default().push(cell);
                }
            }
            runner.spend(32)?;
        }
        let (mut runs, mut words) = (Vec::new(), Vec::new());
        for (&(channel, power), cells) in &units {
            let start = words.len();
            words.extend(cells.chunks(64));
            runs.push(Run { channel, power, words: start..words.len() });
        }
        let questions = questions(problem, distinct_predicates(problem, runner.round.budget)?);
        let mut holding = vec![Block::default(); questions.len().div_ceil(LANES) * words.len()];
        for (index, question) in questions.iter().enumerate() {
            let predicate = problem.predicate(question.predicate);
            let codes = &problem.features()[predicate.feature].codes;
            let holds = |cell: usize| u64::from(predicate.branch(codes[cell]) == question.branch);
            for (block, cells) in holding[index / LANES * words.len()..].iter_mut().zip(&words) {
                block.0[index % LANES] = cells.iter().rfold(0, |word, &cell| word << 1 | holds(cell));
            }
            runner.spend(64 * words.len())?;
        }
        let all = words.iter().map(|cells| u64::MAX >> (64 - cells.len())).collect();
        Ok(Self { questions, all, floor: excess.floor as Score, labels, runs, holding })
    }

    /// The work of one call of [`Self::weigh`].
    pub fn steps(&self) -> usize {
        self.questions.len().div_ceil(LANES) * (2 * self.all.len() + 16 * self.labels)
    }

    /// Writes the part of `set` on which a question holds, or does not.
    pub fn narrow(&self, part: &mut Vec<u64>, set: &[u64], question: usize, holds: bool) {
        let holding = &self.holding[question / LANES * set.len()..];
        let flip = if holds { 0 } else { u64::MAX };
        part.clear();
        part.extend(set.iter().zip(holding).map(|(word, block)| word & (block.0[question % LANES] ^ flip)));
    }

    /// The sum of each channel over a set.
    pub fn totals(&self, set: &[u64], totals: &mut Vec<Score>) {
        totals.clear();
        totals.resize(self.labels + 1, 0);
        add_totals(&self.runs, set, totals);
    }

    /// The first label that loses least, given the sum of each channel, and its loss.
    pub fn best_label(totals: &[Score], given: Option<Label>) -> (Label, Score) {
        let (outvoted, votes) = (totals[totals.len() - 1], &totals[..totals.len() - 1]);
        let best = (0..votes.len()).rev().max_by_key(|&label| votes[label]).unwrap_or(0);
        let label = given.unwrap_or(Label::new(best));
        (label, votes.iter().sum::<Score>() - outvoted - votes[label.index()])
    }

    /// For each block of questions, what each would catch of `set` where it fails and where it holds.
    /// `set` is a part of the cells left, with these `totals`. Returns the least [`Catch::last`].
    pub fn weigh(&self, catches: &mut Vec<[Catch; 2]>, set: (&[u64], &[Score]), left: Left) -> Score {
        catches.resize_with(self.questions.len().div_ceil(LANES), Default::default);
        weigh(self, catches, set, left)
    }
}

fn questions(problem: &Problem, predicates: Vec<PredicateId>) -> Vec<Question> {
    let of_predicate = |id: PredicateId| {
        let predicate = problem.predicate(id);
        let (two_way, cost) = (predicate.arity == 2, if problem.counts_rules() { 0 } else { predicate.cost });
        (two_way.into()..predicate.arity).map(move |branch| Question { predicate: id, branch, two_way, cost })
    };
    predicates.into_iter().flat_map(of_predicate).collect()
}

kernel! {
    fn add_totals(runs: &[Run], set: &[u64], totals: &mut [Score]) {
        for run in runs {
            let count: u32 = set[run.words.clone()].iter().map(|word| word.count_ones()).sum();
            totals[run.channel] += Score::from(count) << run.power;
        }
    }
}

kernel! {
    fn weigh(tally: &Tally, catches: &mut [[Catch; 2]], (set, totals): (&[u64], &[Score]), left: Left) -> Score {
        let labels = tally.labels;
        let weight = |totals: &[Score]| totals[..labels].iter().sum::<Score>() - totals[labels];
        let (set_weight, left_weight) = (weight(totals), weight(left.totals));
        let default = left.rule_label.map(|label| Label(1 - label.0));
        let (likely_default, _) = Tally::best_label(left.totals, default);
        let others = (0..labels).filter(|&label| label != likely_default.index());
        let runner_up = others.map(|label| left.totals[label]).max().unwrap_or(0);
        let mut least = Block::splat(Score::MAX);
        for (block, sides) in catches.iter_mut().enumerate() {
            let holding = &tally.holding[block * set.len()..][..set.len()];
            let mut caught = Block::splat(0);
            // Until the end, `last` is the most that the default gets right, and `last_bound` both together.
            *sides = Default::default();
            for runs in tally.runs.chunk_by(|a, b| a.channel == b.channel) {
                let (channel, sum) = (runs[0].channel, count(runs, set, holding));
                if channel == labels {
                    caught = caught.minus(sum);
                    continue;
                }
                caught = caught.plus(sum);
                let label = Some(Label::new(channel));
                let by_default = if label == Some(likely_default) { runner_up } else { left.totals[likely_default.index()] };
                for (catch, votes) in sides.iter_mut().zip([Block::splat(totals[channel]).minus(sum), sum]) {
                    if label != default {
                        catch.right = catch.right.larger(votes);
                        catch.last_bound = catch.last_bound.larger(votes.plus(Block::splat(by_default)));
                    }
                    if label != left.rule_label {
                        catch.last = catch.last.larger(Block::splat(left.totals[channel]).minus(votes));
                    }
                }
            }
            for (catch, caught) in sides.iter_mut().zip([Block::splat(set_weight).minus(caught), caught]) {
                catch.wrong = caught.minus(catch.right);
                catch.last = Block::splat(left_weight).minus(catch.right).minus(catch.last);
                catch.last_bound = Block::splat(left_weight).minus(catch.last_bound);
                least = least.zip(catch.last, Score::min);
            }
        }
        least.0.into_iter().fold(Score::MAX, Score::min)
    }
}

/// For each lane, the worth of the units of `set` in these runs for which its question holds.
#[inline(always)]
fn count(runs: &[Run], set: &[u64], holding: &[Block<u64>]) -> Block<Score> {
    let mut sum = Block::splat(0);
    for run in runs {
        let mut count = Block::splat(0);
        for (word, holding) in set[run.words.clone()].iter().zip(&holding[run.words.clone()]) {
            count = count.plus(holding.map(|holding| Score::from((holding & word).count_ones())));
            // Vectors are to run across the lanes, not across the words.
            black_box(());
        }
        sum = sum.plus(count.map(|count| count << run.power));
    }
    sum
}
