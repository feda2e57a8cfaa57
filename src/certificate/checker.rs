//! The outside program that checks DRAT proofs. It shares no code with the solver.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use paretree_model::Budget;

use crate::{Error, Result};

/// Each known checker with its flags. Ignoring deleted units is sound, and solvers' proofs expect it.
const KNOWN: [(&str, &str); 2] = [("rate", "--skip-unit-deletions"), ("drat-trim", "-i")];
const POLL: Duration = Duration::from_millis(2);

pub(super) struct Checker {
    pub program: PathBuf,
    flag: &'static str,
}

impl Checker {
    /// The first on `PATH`. A relative entry is passed over: it could name the folder under suspicion.
    pub fn find() -> Result<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders: Vec<_> = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect();
        let mut candidates = (KNOWN.iter())
            .flat_map(|&(name, flag)| folders.iter().map(move |at| Self { program: at.join(name), flag }));
        let runs = |file: std::fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
        candidates.find(|checker| checker.program.metadata().is_ok_and(runs)).ok_or_else(|| {
            let message = "no proof checker is on PATH, so nothing was verified; \
                           install one with `cargo install --locked rate`, or put drat-trim there";
            Error::System(message.into())
        })
    }

    /// Whether the proof refutes the formula. Only a verdict counts: any other end is an error.
    pub fn accepts(&self, formula: &Path, proof: &Path, budget: &Budget) -> Result<bool> {
        let failed = |cause: String| Error::System(format!("{} {cause}", self.program.display()));
        let unable = |cause: io::Error| failed(format!("could not be run: {cause}"));
        let log = proof.with_extension("log");
        let mut command = Command::new(&self.program);
        command.args([formula, proof]).arg(self.flag).stdin(Stdio::null()).stderr(Stdio::null());
        let mut child = command.stdout(File::create(&log).map_err(unable)?).spawn().map_err(unable)?;
        let ended = loop {
            match child.try_wait().map_err(unable)? {
                _ if budget.is_spent() => {
                    _ = child.kill().and_then(|()| child.wait());
                    return Err(stopped());
                }
                Some(status) => break status,
                None => std::thread::sleep(POLL),
            }
        };
        let mut verdicts = Vec::new();
        for line in BufReader::new(File::open(&log).map_err(unable)?).split(b'\n') {
            verdicts.extend(line.map_err(unable)?.trim_ascii().strip_prefix(b"s ").map(<[u8]>::to_vec));
        }
        // Some versions of drat-trim exit with 1 when they accept a formula that propagation refutes.
        let may_accept = ended.success() || (ended.code() == Some(1) && self.program.ends_with("drat-trim"));
        match &verdicts[..] {
            [only] if only == b"VERIFIED" && may_accept => Ok(true),
            [only] if only == b"NOT VERIFIED" => Ok(false),
            _ => Err(failed(format!("gave no verdict ({ended}), so nothing was verified"))),
        }
    }
}

pub(super) fn stopped() -> Error {
    Error::Interrupted("interrupted: nothing was verified".into())
}
