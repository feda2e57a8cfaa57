//! Compares the page and the pictures, which are what people read, with the report.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::file::open_plain;
use super::verify::hash;
use crate::report::{Report, write_folder};
use crate::{Error, Result, limits};

/// The views in a folder that are not what this version draws from the report. Absent ones mislead nobody.
pub(super) fn unlike(report: &Report, folder: &Path) -> Result<Vec<String>> {
    let fresh = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    write_folder(report, fresh.path(), false)?;
    let names_in = |inner: &'static str| {
        let entries = fs::read_dir(fresh.path().join(inner)).into_iter().flatten().flatten();
        entries.map(move |entry| Path::new(inner).join(entry.file_name()))
    };
    let differs = |name: &PathBuf| {
        let is_view = name.extension().is_some_and(|end| end == "html" || end == "svg");
        let stored = || hash(open_plain(&folder.join(name), limits::REPORT_BYTES).ok()?).ok();
        is_view
            && fs::symlink_metadata(folder.join(name)).is_ok()
            && stored() != File::open(fresh.path().join(name)).and_then(hash).ok()
    };
    let unlike = ["", "models"].into_iter().flat_map(names_in).filter(differs);
    let mut names: Vec<_> = unlike.map(|name| name.display().to_string()).collect();
    names.sort();
    Ok(names)
}
