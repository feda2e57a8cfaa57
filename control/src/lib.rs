//! The exact front of decision-tree controllers for a deterministic simulator, with no I/O.
//!
//! The search runs over trajectories, not over trees. Wherever a state calls for a choice, it tries each
//! action that some small enough tree could take after all the earlier choices. So the trees that share a
//! trajectory cost one rollout together, and trajectories share the simulation of their common prefix.
//!
//! `rollout` follows one trajectory, `candidates` holds the smallest trees that produce it, and `fit` finds
//! them anew when none is left. `worker` feeds the simulator, and [`search`] takes the sizes in turn.

mod candidates;
mod cells;
mod fit;
mod incumbent;
mod rollout;
mod search;
mod set;
mod task;
mod worker;

pub use search::search;
pub use task::{Batch, Dynamics, Goal, Status, Task};
