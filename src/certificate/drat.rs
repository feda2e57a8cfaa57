//! The form of a proof in binary DRAT. Whether it proves anything is for the checker to say.
//!
//! A line is `a` or `d`, then literals as base-128 numbers, then 0. A checker sizes its tables by the
//! highest variable, so a proof may use only those of its formula.

use std::io::{self, Read, Write};

pub(super) const MAX_BYTES: u64 = 1 << 30;

/// Copies a proof, and fails unless it is well formed and adds the empty clause.
pub(super) fn copy(mut proof: impl Read, variables: u32, mut out: impl Write) -> io::Result<()> {
    let mut scan = Scan { highest: 2 * u64::from(variables) + 1, ..Scan::default() };
    let mut block = vec![0; 1 << 16];
    loop {
        let length = proof.read(&mut block)?;
        if length == 0 {
            return match scan {
                Scan { line: None, is_refuted: true, .. } => Ok(()),
                _ => Err(fault("it ends before its conclusion")),
            };
        }
        block[..length].iter().try_for_each(|&byte| scan.take(byte))?;
        out.write_all(&block[..length])?;
    }
}

fn fault(text: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, text)
}

#[derive(Default)]
struct Scan {
    highest: u64,
    /// Within a line: whether it would add the empty clause if it ended here.
    line: Option<bool>,
    literal: u64,
    shift: u32,
    is_refuted: bool,
}

impl Scan {
    fn take(&mut self, byte: u8) -> io::Result<()> {
        match (self.line, byte) {
            (None, b'a' | b'd') => self.line = Some(byte == b'a'),
            (None, _) => return Err(fault("it is not binary DRAT")),
            (Some(adds_empty), 0) if self.shift == 0 => {
                self.is_refuted |= adds_empty;
                self.line = None;
            }
            (Some(_), _) => {
                self.literal |= u64::from(byte & 0x7f) << self.shift;
                self.shift += 7;
                let is_last = byte < 0x80;
                if self.shift > 28 || self.literal > self.highest || (is_last && self.literal < 2) {
                    return Err(fault("it has a variable that its formula lacks"));
                }
                if is_last {
                    (self.line, self.literal, self.shift) = (Some(false), 0, 0);
                }
            }
        }
        Ok(())
    }
}
