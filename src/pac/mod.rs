//! How far a front carries over to inputs that were not sampled.

mod claim;

pub use claim::{Claims, Guarantee, GuaranteeKind, Interval, IntervalBasis, IntervalSource};
