//! Merges samples into cells.
//!
//! The levels of a row are packed into a few words, its key. Rows with equal keys are one cell, and the
//! levels of the cells are read back from their keys, so no level is ever stored for each row and feature.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use paretree_model::{Budget, Cells, Feature, Label};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Vocabulary;
use super::route::{Indexed, Router};
use super::vocabulary::Ladder;
use crate::table::{Samples, Table, Texts};
use crate::{Error, Result, limits};

/// Rows are packed in blocks whose keys stay in the cache.
const BLOCK: usize = 2048;

/// Fails once the work is to be given up.
type Poll<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// Samples as the engines see them. Cells are in the order of their first rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The level of each cell in each feature.
    pub features: Vec<Feature>,
    /// The labels of each cell, numbered as in the samples.
    pub cells: Cells,
    /// The cell of each row.
    pub cell_of_row: Vec<u32>,
}

/// Where a feature's level lies in a key.
#[derive(Clone, Copy)]
struct Slot {
    word: usize,
    shift: u32,
    bits: u32,
}

impl Vocabulary {
    /// Merges the samples that no predicate tells apart.
    pub fn merge(&self, samples: &Samples) -> Result<Merged> {
        self.merge_until(samples, &Budget::unlimited())
    }

    /// Like [`Self::merge`], but a large table is given up once the budget is interrupted.
    pub fn merge_until(&self, samples: &Samples, budget: &Budget) -> Result<Merged> {
        // Finding a row's cell takes about as long as ten of its values.
        let values = samples.inputs.rows * (self.ladders.len() + 10);
        let poll: Poll = &|| limits::stop_if_interrupted(budget, values);
        let slots = self.slots();
        let words = slots.last().map_or(1, |slot| slot.word + 1);
        let mut keys = self.keys(&samples.inputs, &slots, words, poll)?;
        let cell_of_row = keep_distinct(&mut keys, words, poll)?;
        let (features, cells) = rayon::join(
            || (0..words).into_par_iter().map(|word| self.features_in(word, &keys, &slots, poll)).collect(),
            || count_labels(&cell_of_row, keys.len() / words, &samples.labels, poll),
        );
        let features: Result<Vec<Vec<Feature>>> = features;
        Ok(Merged { features: features?.into_iter().flatten().collect(), cells: cells?, cell_of_row })
    }

    /// The features whose levels lie in one word of the cells' keys.
    fn features_in(&self, word: usize, keys: &[u64], slots: &[Slot], poll: Poll) -> Result<Vec<Feature>> {
        let words = slots.last().map_or(1, |slot| slot.word + 1);
        let before = |word| slots.partition_point(|slot| slot.word < word);
        let own = before(word)..before(word + 1);
        let empty = |Ladder { kind, predicate }: &Ladder| {
            let codes = Vec::with_capacity(keys.len() / words);
            Feature { kind: *kind, levels: predicate.arity(), cost: predicate.cost, codes }
        };
        let mut features: Vec<Feature> = self.ladders[own.clone()].iter().map(empty).collect();
        for keys in keys.chunks(BLOCK * words) {
            poll()?;
            let packed: Vec<u64> = keys.chunks_exact(words).map(|key| key[word]).collect();
            for (feature, &Slot { shift, bits, .. }) in features.iter_mut().zip(&slots[own.clone()]) {
                let mask = u32::MAX >> (u32::BITS - bits);
                feature.codes.extend(packed.iter().map(|&levels| (levels >> shift) as u32 & mask));
            }
        }
        Ok(features)
    }

    fn slots(&self) -> Vec<Slot> {
        let (mut word, mut used) = (0, 0);
        let place = |levels: u32| {
            let bits = (levels - 1).ilog2() + 1;
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Slot { word, shift: used - bits, bits }
        };
        self.ladders.iter().map(|ladder| ladder.predicate.arity()).map(place).collect()
    }

    /// The key of each row, end to end.
    fn keys(&self, inputs: &Table, slots: &[Slot], words: usize, poll: Poll) -> Result<Vec<u64>> {
        let indexed = Indexed::new(inputs);
        let routers = self.ladders.par_iter().map(|Ladder { predicate, .. }| {
            poll()?;
            Router::new(predicate, indexed.values(predicate)?)
        });
        let routers: Vec<Router> = routers.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let mut keys = vec![0; inputs.rows * words];
        keys.par_chunks_mut(BLOCK * words).enumerate().try_for_each(|(block, keys)| {
            let rows = block * BLOCK..block * BLOCK + keys.len() / words;
            // One word of every key is filled at a time, in a buffer where they lie side by side.
            let (mut packed, mut routers) = (vec![0; rows.len()], routers.iter());
            for slots in slots.chunk_by(|slot, next| slot.word == next.word) {
                poll()?;
                for (slot, router) in slots.iter().zip(&mut routers) {
                    let put = |word: &mut u64, level| *word |= u64::from(level) << slot.shift;
                    router.each(rows.clone(), packed.iter_mut(), put);
                }
                for (key, word) in keys.chunks_exact_mut(words).zip(&mut packed) {
                    key[slots[0].word] = std::mem::take(word);
                }
            }
            Ok::<_, Error>(())
        })?;
        Ok(keys)
    }
}

/// Leaves the first of each set of equal keys, and gives each row's position among those.
fn keep_distinct(keys: &mut Vec<u64>, words: usize, poll: Poll) -> Result<Vec<u32>> {
    let rows = keys.len() / words;
    // With room for every row it never grows, and only its byte a slot is touched where no cell lands.
    let mut cells = HashTable::<u32>::with_capacity(rows);
    let place = |at: usize| at * words..(at + 1) * words;
    let mut cell_of = |row| {
        let (key, next) = (&keys[place(row)], cells.len());
        let hash = FxBuildHasher.hash_one(key);
        let known = |&cell: &u32| &keys[place(cell as usize)];
        if let Some(&cell) = cells.find(hash, |cell| known(cell).iter().eq(key)) {
            return cell;
        }
        cells.insert_unique(hash, next as u32, |cell| FxBuildHasher.hash_one(known(cell)));
        if next < row {
            keys.copy_within(place(row), next * words);
        }
        next as u32
    };
    let mut cell_of_row = Vec::with_capacity(rows);
    for first in (0..rows).step_by(BLOCK) {
        poll()?;
        cell_of_row.extend((first..rows.min(first + BLOCK)).map(&mut cell_of));
    }
    keys.truncate(cells.len() * words);
    Ok(cell_of_row)
}

/// Sorts the labels by cell, so that the work does not grow with cells × labels.
fn count_labels(cell_of_row: &[u32], count: usize, labels: &Texts, poll: Poll) -> Result<Cells> {
    let mut ends = vec![0u32; count + 1];
    cell_of_row.iter().for_each(|&cell| ends[cell as usize + 1] += 1);
    (0..count).for_each(|cell| ends[cell + 1] += ends[cell]);
    poll()?;
    let mut sorted = vec![Label(0); cell_of_row.len()];
    for (&cell, &label) in cell_of_row.iter().zip(&labels.codes) {
        sorted[ends[cell as usize] as usize] = Label(label);
        ends[cell as usize] += 1;
    }
    let (mut cells, mut counts, mut start) = (Cells::new(labels.names.len()), Vec::new(), 0);
    for ends in ends[..count].chunks(BLOCK) {
        poll()?;
        for &end in ends {
            let own = &mut sorted[start..end as usize];
            own.sort_unstable();
            counts.clear();
            counts.extend(own.chunk_by(Label::eq).map(|run| (run[0], run.len() as u64)));
            cells.push_counts(&counts);
            start = end as usize;
        }
    }
    Ok(cells)
}
