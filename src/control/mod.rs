//! Small decision-tree controllers for a deterministic simulator.
//!
//! ```
//! use paretree::control::{Config, Job, Spec, Status};
//!
//! let spec = Spec::parse(
//!     r#"
//!     goal = "safe"
//!     horizon = 100
//!     actions = ["cool", "heat"]
//!     starts = [[20.0]]
//!     column = [{ name = "temperature", range = [15, 25], step = 0.5 }]
//!     "#,
//! )?;
//! let room = |state: &mut [f64], action: usize| {
//!     state[0] += [-0.7, 0.9][action];
//!     Ok(if (18.0..22.0).contains(&state[0]) { Status::Running } else { Status::Failed })
//! };
//! let report = Job::new(&Config::new(spec)?).simulator(&room).control()?.report;
//! let best = report.first.points.last().unwrap();
//! assert_eq!((best.size, best.steps()), (1, Some(100)));
//! # Ok::<(), paretree::Error>(())
//! ```

mod assemble;
mod cache;
mod command;
mod config;
mod guard;
mod job;
mod replay;
mod simulator;
mod spec;
mod thresholds;

pub use config::Config;
pub use job::{Job, Outcome};
pub use paretree_control::{Batch, Status};
pub use simulator::{Simulator, record_answers};
pub use spec::{Action, Column, SimulatorTable, Spec, schema};

pub use crate::report::Goal;
