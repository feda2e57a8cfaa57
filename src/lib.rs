//! paretree explains a black-box classifier with small models that a person can read.
//!
//! It samples the black box, finds every best trade-off between agreeing with it and being simple,
//! and says how far the result carries over to inputs that it has not seen.
//!
//! | to | start at |
//! | --- | --- |
//! | explain a table or a black box | [`explain::Job`] |
//! | find the smallest exact model | [`smallest`] |
//! | find controllers | [`control`] |
//! | read a report, predict or export | [`report`] |
//! | spread a search over machines | [`parts`] |
//! | check a certificate | [`certificate`] |
//!
//! Only [`cli`] prints.

pub mod blackbox;
pub mod certificate;
pub mod cli;
pub mod control;
mod digest;
mod error;
pub mod explain;
pub mod export;
pub mod inspect;
pub mod limits;
mod measure;
pub mod pac;
pub mod parts;
pub mod predicate;
mod process;
pub mod render;
pub mod report;
pub mod smallest;
pub mod spec;
pub mod table;

pub use error::{Error, Result};
pub use paretree_model as model;
