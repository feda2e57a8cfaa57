//! Numbers distinct texts in the order in which they come.
//!
//! Most texts of a table are short. An entry holds both ends of its text, so one of up to 15 bytes is
//! recognised without a look at any other memory.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug, Default)]
pub(crate) struct Dictionary {
    entries: HashTable<Entry>,
    /// The texts, end to end.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Entry {
    outline: [u64; 2],
    hash: u32,
    code: u32,
}

impl Dictionary {
    /// A text's position among all so far. A new one is added.
    #[inline]
    pub fn code(&mut self, text: &[u8]) -> u32 {
        let (outline, hash) = (outline(text), FxBuildHasher.hash_one(text) as u32);
        let is_same = |entry: &Entry| {
            entry.outline == outline && (text.len() <= OUTLINED || self.get(entry.code as usize) == text)
        };
        match self.entries.find(widened(hash), is_same) {
            Some(entry) => entry.code,
            None => self.add(text, Entry { outline, hash, code: self.ends.len() as u32 }),
        }
    }

    /// The texts, by their codes.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.ends.len()).map(|code| self.get(code))
    }

    fn get(&self, code: usize) -> &[u8] {
        &self.bytes[code.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[code]]
    }

    #[cold]
    fn add(&mut self, text: &[u8], entry: Entry) -> u32 {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        self.entries.insert_unique(widened(entry.hash), entry, |entry| widened(entry.hash)).get().code
    }
}

/// The table takes its slot from the low bits of a hash, and its tag from the high ones.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// An outline holds the whole of a text of so many bytes.
const OUTLINED: usize = 15;

/// The first 8 bytes, the last 7 and the length up to 255; of a short text, bytes that overlap.
#[inline]
fn outline(text: &[u8]) -> [u64; 2] {
    let [first, last] = if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        [first, last].map(u64::from_le_bytes)
    } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        [u32::from_le_bytes(first).into(), u64::from(u32::from_le_bytes(last)) << 8]
    } else {
        [text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    };
    [first, last & !0xff | text.len().min(0xff) as u64]
}
