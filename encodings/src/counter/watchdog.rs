//! A dynamic polynomial watchdog: the terms are counted bit by bit of their weights, and every second
//! one that is counted carries to the next bit.
//!
//! The top count is `⌊(sum + tare) / 2^p⌋`, where bit p is the highest. The tare moves any bound to a
//! multiple of 2^p. Counting is by odd-even merging networks, of size n log² n; the watchdog in `rustsat`
//! counts with totalizers, of size n², which do not fit for thousands of cells.

use rustsat::types::Lit;

use crate::formula::{Formula, Halt};

pub(super) struct Watchdog {
    /// Its bits below p.
    tare: Vec<Lit>,
    /// Position k holds if the top count exceeds k.
    top: Vec<Lit>,
}

impl Watchdog {
    /// For limits up to `cap`.
    pub fn new(terms: &[(Lit, u64)], cap: u64, formula: &mut Formula) -> Result<Self, Halt> {
        let highest = terms.iter().map(|&(_, weight)| weight.ilog2()).max().unwrap_or(0);
        let tare = formula.fresh_many(highest as usize);
        let mut count: Vec<Lit> = Vec::new();
        for bit in 0..=highest {
            let needed = (cap.div_ceil(1 << highest) << (highest - bit)) as usize;
            let has_bit = terms.iter().filter(|&&(_, weight)| weight >> bit & 1 == 1).map(|&(lit, _)| lit);
            let inputs: Vec<_> = has_bit.chain(tare.get(bit as usize).copied()).collect();
            count = merge(&sort(&inputs, needed, formula)?, &every_second(&count, 1), formula);
            count.truncate(needed);
        }
        Ok(Self { tare, top: count })
    }

    /// Literals that keep the sum below `limit`.
    pub fn below(&self, limit: u64) -> Vec<Lit> {
        let unit = 1 << self.tare.len();
        let Some(&reached) = self.top.get(limit.div_ceil(unit) as usize - 1) else { return Vec::new() };
        let tare = limit.next_multiple_of(unit) - limit;
        let bits =
            self.tare.iter().enumerate().map(|(bit, &lit)| if tare >> bit & 1 == 1 { lit } else { !lit });
        bits.chain([!reached]).collect()
    }
}

/// Position k holds if more than k of the inputs do, for k below `needed`.
fn sort(inputs: &[Lit], needed: usize, formula: &mut Formula) -> Result<Vec<Lit>, Halt> {
    if inputs.len() <= 1 {
        return Ok(inputs.to_vec());
    }
    let (left, right) = inputs.split_at(inputs.len() / 2);
    let mut sorted = merge(&sort(left, needed, formula)?, &sort(right, needed, formula)?, formula);
    sorted.truncate(needed);
    formula.check().map(|()| sorted)
}

fn merge(left: &[Lit], right: &[Lit], formula: &mut Formula) -> Vec<Lit> {
    match (left, right) {
        (only, []) | ([], only) => only.to_vec(),
        (&[first], &[second]) => compare(first, second, formula).to_vec(),
        _ => {
            let [even, odd] =
                [0, 1].map(|from| merge(&every_second(left, from), &every_second(right, from), formula));
            let mut merged = vec![even[0]];
            for (&first, &second) in even[1..].iter().zip(&odd) {
                merged.extend(compare(first, second, formula));
            }
            let paired = merged.len() / 2;
            merged.extend(even[1 + paired..].iter().chain(&odd[paired..]));
            merged
        }
    }
}

fn compare(first: Lit, second: Lit, formula: &mut Formula) -> [Lit; 2] {
    let [either, both] = [formula.fresh(), formula.fresh()];
    formula.imply([first], [either]);
    formula.imply([second], [either]);
    formula.imply([first, second], [both]);
    [either, both]
}

fn every_second(lits: &[Lit], from: usize) -> Vec<Lit> {
    lits.iter().skip(from).step_by(2).copied().collect()
}
