//! Hashes of plain data, and generators seeded by them.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use sha2::{Digest, Sha256};

/// A generator for one purpose, whose numbers are the same on every machine.
pub(crate) fn random(seed: u64, purpose: &str) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(digest(&(seed, purpose)))
}

/// The SHA-256 of a value's JSON.
pub(crate) fn digest(value: &impl Serialize) -> [u8; 32] {
    Sha256::digest(serde_json::to_vec(value).expect("plain data can be written as JSON")).into()
}
