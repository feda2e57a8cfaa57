//! What can go wrong. A message says what is wrong, where, and what to do.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a paretree call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, by whose fault it is.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad call or bad input.
    #[error("{0}")]
    Input(String),
    /// The black box failed or broke its protocol.
    #[error("{0}")]
    BlackBox(String),
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The system failed in another way.
    #[error("{0}")]
    System(String),
    /// Interrupted before there was a result.
    #[error("{0}")]
    Interrupted(String),
}

impl Error {
    /// For `map_err`: a file that the user named cannot be read.
    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Input(format!("cannot read {}: {source}", path.display()))
    }

    /// For `map_err`: a file cannot be written.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }
}

impl From<paretree_engines::Unsupported> for Error {
    fn from(unsupported: paretree_engines::Unsupported) -> Self {
        Self::Input(unsupported.0)
    }
}
