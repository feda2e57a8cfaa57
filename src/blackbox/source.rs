//! Where inputs come from.
//!
//! Input number i of a stream depends only on the seed, the stream's name and i, however the stream is
//! cut into rounds. So a run that resumes draws the same inputs again, and knows which still lack answers.

use std::path::Path;

use itertools::Itertools;
use paretree_model::Budget;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::distribution::Distribution;
use super::sampler::Sampler;
use super::{Batch, Record};
use crate::digest::digest;
use crate::spec::sampling::SamplingOptions;
use crate::table::{Column, Reading, Table, quoted};
use crate::{Error, Result};

/// Gives more columns for some inputs.
pub type Extension<'a> = &'a (dyn Fn(&Table) -> Result<Vec<Column>> + Sync);

/// A distribution of inputs.
pub(crate) enum Source<'a> {
    /// Rows of a table, drawn with replacement, and the same table without its written fields.
    Pool(&'a Table, Table),
    Columns(Vec<Distribution>),
    Sampler(Box<Sampler>),
    /// A declared distribution, with more columns that the caller computes.
    Extended(Box<Self>, Extension<'a>),
}

/// One sequence of independent draws.
pub(crate) struct Stream {
    key: [u8; 32],
    /// One generator for each column of a declared distribution, and else one in all.
    generators: Vec<ChaCha8Rng>,
    /// What a sampler has drawn ahead, and the number of its calls.
    spare: Table,
    calls: u32,
}

/// Inputs, as predicates and the black box need them.
pub(crate) struct Drawn<'a> {
    pub table: Table,
    pool: Option<&'a Table>,
    /// Their rows in the pool if there is one, and else in the table.
    rows: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn pool(pool: &'a Table) -> Self {
        let plain = pool.columns.iter().map(|column| Column::new(&column.name, column.values.clone()));
        Self::Pool(pool, Table { columns: plain.collect(), rows: pool.rows })
    }

    /// The distribution that the options declare.
    pub fn declared(options: &SamplingOptions, folder: &Path, reading: &Reading) -> Result<Self> {
        if let Some(sampler) = &options.sampler {
            return Ok(Self::Sampler(Box::new(Sampler::new(&sampler.command, folder, reading, options)?)));
        }
        let names = || options.input.iter().map(|input| &input.name);
        if let Some(name) = names().duplicates().next() {
            return Err(Error::Input(format!("two inputs are called {}", quoted(name))));
        }
        if let Some(name) =
            reading.ignore.iter().chain(reading.types.keys()).find(|name| !names().contains(name))
        {
            return Err(Error::Input(format!("no [[input]] is called {}", quoted(name))));
        }
        options.input.iter().map(|input| Distribution::new(input, reading)).try_collect().map(Self::Columns)
    }

    /// A hash that changes with the distribution.
    pub fn fingerprint(&self, options: &SamplingOptions) -> String {
        hex::encode(match self {
            Self::Pool(pool, _) => {
                let batch = Batch { table: pool, rows: &[], from_pool: true };
                let mut hasher = Sha256::new_with_prefix(batch.to_csv());
                let (mut record, mut bytes) = (Record::default(), Vec::new());
                for row in 0..pool.rows {
                    bytes.clear();
                    for field in &*record.clear().push_input(pool, row) {
                        bytes.extend_from_slice(field);
                        bytes.push(0xFF);
                    }
                    hasher.update(&bytes);
                }
                hasher.finalize().into()
            }
            Self::Extended(source, _) => return source.fingerprint(options),
            Self::Columns(_) => digest(&options.input),
            Self::Sampler(sampler) => return sampler.fingerprint(),
        })
    }

    /// The pool, if this is one.
    pub fn pool_rows(&self) -> Option<&'a Table> {
        if let Self::Pool(pool, _) = self { Some(pool) } else { None }
    }

    /// Every row of the pool, if this is one.
    pub fn whole(&self) -> Option<Drawn<'a>> {
        let Self::Pool(pool, plain) = self else { return None };
        Some(Drawn { table: plain.clone(), pool: Some(pool), rows: (0..pool.rows).collect() })
    }

    /// The next inputs of a stream.
    pub fn draw(&mut self, stream: &mut Stream, count: usize, budget: &Budget) -> Result<Drawn<'a>> {
        Ok(match self {
            Self::Pool(pool, plain) => {
                let random = stream.generator(0);
                let rows =
                    (0..count).map(|_| random.random_range(0..pool.rows as u64) as usize).collect_vec();
                Drawn { table: plain.select(&rows), pool: Some(pool), rows }
            }
            Self::Columns(laws) => {
                let columns = laws.iter().enumerate().map(|(at, law)| law.draw(count, stream.generator(at)));
                Table { columns: columns.collect(), rows: count }.into()
            }
            Self::Extended(source, extension) => {
                let mut drawn = source.draw(stream, count, budget)?;
                let more = extension(&drawn.table)?;
                drawn.table.columns.extend(more);
                drawn
            }
            Self::Sampler(sampler) => {
                while stream.spare.rows < count {
                    // Many languages take no larger seed.
                    let seed = stream.generator(0).random_range(0..1 << 31);
                    stream.spare.append(&sampler.draw(4_096 << stream.calls.min(4), seed, budget)?)?;
                    stream.calls += 1;
                }
                let rows = (0..stream.spare.rows).collect_vec();
                let drawn = stream.spare.select(&rows[..count]);
                stream.spare = stream.spare.select(&rows[count..]);
                drawn.into()
            }
        })
    }
}

impl Stream {
    /// Streams with different names are independent.
    pub fn new(seed: u64, name: &str) -> Self {
        Self { key: digest(&(seed, name)), generators: Vec::new(), spare: Table::default(), calls: 0 }
    }

    fn generator(&mut self, position: usize) -> &mut ChaCha8Rng {
        while self.generators.len() <= position {
            self.generators.push(ChaCha8Rng::from_seed(digest(&(self.key, self.generators.len()))));
        }
        &mut self.generators[position]
    }
}

impl Drawn<'_> {
    pub fn batch(&self) -> Batch<'_> {
        Batch { table: self.pool.unwrap_or(&self.table), rows: &self.rows, from_pool: self.pool.is_some() }
    }
}

impl From<Table> for Drawn<'_> {
    fn from(table: Table) -> Self {
        Self { rows: (0..table.rows).collect(), table, pool: None }
    }
}
