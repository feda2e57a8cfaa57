//! What a run tells its caller while it works.

use paretree_model::{Class, Front};

use crate::table::Summary;

/// Sees each event, perhaps from several threads. It should return quickly.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

/// A step of a run. Texts may quote the user's data, so escape them for where they are shown.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A table was read.
    Read(&'a Summary),
    /// The inputs are read, and from now on the stop flag is heeded.
    Started,
    /// Something that the user should know, such as how many queries are to come.
    Note(&'a str),
    /// Something that may make the result less useful.
    Warning(&'a str),
    /// So many of a round's queries are answered.
    Asking {
        /// Those that are answered.
        answered: usize,
        /// All of them.
        total: usize,
    },
    /// The front of a class has changed.
    Solving {
        /// The class.
        class: Class,
        /// The number of samples.
        samples: usize,
        /// The loss at which correctness is 0.
        whole: f64,
        /// The front so far.
        front: &'a Front,
    },
    /// So many of the steps that need a proof have been tried.
    Proving {
        /// Those that have been tried.
        done: usize,
        /// All of them.
        total: usize,
    },
}
