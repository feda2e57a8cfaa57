//! The options that say how the front is found, and with what budget.

use std::time::Duration;

use bytesize::ByteSize;
use paretree_engines::Engine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scalar;
use crate::table::quoted;
use crate::{Error, Result, limits};

/// Which method proves the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "as in `Engine`; a comment would lengthen --help")]
pub enum EngineChoice {
    Auto,
    Maxsat,
    Search,
}

/// The engine and its budget.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Solving")]
#[serde(default)]
pub struct SolvingOptions {
    /// Stop solving then, with the best front so far [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<f64>,
    /// The method that proves the front [default: auto]
    #[arg(long, hide_short_help = true)]
    pub engine: Option<EngineChoice>,
    /// The threads that read and solve [default: one for each core]
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub threads: Option<usize>,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64), hide_short_help = true)]
    pub seed: Option<u64>,
    /// What caches may hold, such as 2GiB [default: half the memory]
    #[arg(long, value_name = "BYTES", hide_short_help = true)]
    pub memory_limit: Option<Scalar>,
}

impl SolvingOptions {
    pub(super) fn engine(&self) -> Engine {
        match self.engine {
            None | Some(EngineChoice::Auto) => Engine::Auto,
            Some(EngineChoice::Maxsat) => Engine::MaxSat,
            Some(EngineChoice::Search) => Engine::Search,
        }
    }

    pub(crate) fn time_limit(&self) -> Result<Duration> {
        /// Stands for no limit, and can still be added to any clock.
        const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
        match self.time_limit.unwrap_or(60.0) {
            seconds if seconds >= 0.0 => Ok(Duration::from_secs_f64(seconds.abs().min(CENTURY))),
            seconds => Err(Error::Input(format!("--time-limit must be a number of seconds, not {seconds}"))),
        }
    }

    pub(crate) fn threads(&self) -> Result<Option<usize>> {
        match self.threads {
            Some(threads) if !(1..=limits::THREADS).contains(&threads) => {
                Err(Error::Input(format!("--threads must be from 1 to {}, not {threads}", limits::THREADS)))
            }
            threads => Ok(threads),
        }
    }

    pub(super) fn memory_limit(&self) -> Result<usize> {
        let bytes = match self.memory_limit.as_ref().map(Scalar::to_string) {
            None => limits::memory() / 2,
            Some(text) => {
                text.parse::<ByteSize>().ok().map(|size| size.0).filter(|&bytes| bytes > 0).ok_or_else(
                    || {
                        Error::Input(format!(
                            "--memory-limit must be a size such as 500MB or 2GiB, not {}",
                            quoted(&text)
                        ))
                    },
                )?
            }
        };
        Ok(usize::try_from(bytes).unwrap_or(usize::MAX))
    }
}
