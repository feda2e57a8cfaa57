//! The limits on what paretree takes. Past one, it refuses at once.

use paretree_model::Budget;
use sysinfo::{MemoryRefreshKind, System};

use crate::{Error, Result};

/// The most rows of a table.
pub const ROWS: usize = 100_000_000;
/// The most columns of a table.
pub const COLUMNS: usize = 100_000;
/// The most bytes in one field.
pub const FIELD_BYTES: usize = 1 << 20;
/// The most bytes in one row of a text file, and in a spec.
pub const ROW_BYTES: usize = 16 << 20;
/// The most bytes from a pipe, which are held in memory.
pub const PIPE_BYTES: u64 = 4 << 30;
/// The most labels.
pub const LABELS: usize = 10_000;
/// The most categories of a column that gets automatic predicates.
pub const CATEGORIES: usize = 100_000;
/// The most predicates.
pub const PREDICATES: usize = 50_000_000;
/// The most branches of a declared predicate.
pub const BRANCHES: usize = 1_000;
/// The most nodes or literals of a model.
pub const SIZE: u32 = 4_095;
/// The highest cost of a predicate.
pub const COST: u64 = 1_000_000;
/// The most bytes in the expression of a derived feature.
pub const EXPRESSION_BYTES: usize = 1_000;
/// The most levels of operations in the expression of a derived feature.
pub const EXPRESSION_DEPTH: usize = 32;
/// The most samples of a run with a black box.
pub const SAMPLES: u64 = 50_000_000;
/// The most values in those samples.
pub const SAMPLE_VALUES: u64 = 1_000_000_000;
/// The most copies of a black box that run at once.
pub const JOBS: usize = 256;
/// The most bytes in a report.
pub const REPORT_BYTES: u64 = 256 << 20;
/// The most threads.
pub const THREADS: usize = 1_024;

/// Work on fewer values takes some hundredths of a second.
pub(crate) const QUICK_VALUES: usize = 2_000_000;

/// Gives up work on so many `values` after Ctrl-C. Quick work goes on, so that the run still has a report.
pub(crate) fn stop_if_interrupted(budget: &Budget, values: usize) -> Result<()> {
    match values >= QUICK_VALUES && budget.is_interrupted() {
        true => Err(Error::Interrupted("interrupted while the table was prepared".into())),
        false => Ok(()),
    }
}

/// The bytes of memory allowed: the least of the machine's, the container's, and the process's own limits.
pub(crate) fn memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = system.total_memory();
    if machine == 0 {
        return 2 << 30;
    }
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    let process = [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is valid for writes, and nothing else is touched.
        (unsafe { libc::getrlimit(resource, &raw mut limit) } == 0).then_some(limit.rlim_cur)
    });
    process.chain(container).fold(machine, u64::min)
}
