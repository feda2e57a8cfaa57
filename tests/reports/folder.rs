//! Writing a result never damages an earlier one, nor the user's own files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use paretree::report::{Report, write_folder};

use crate::{all_classes, applicants, explain};

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match fs::read(entry.path()) {
            Ok(bytes) => _ = found.insert(name, bytes),
            Err(_) => found.extend(
                contents(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            ),
        }
    }
    found
}

#[test]
fn a_new_result_replaces_the_old_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    write_folder(&all_classes(), out, false).unwrap();
    for file in ["samples.csv", "models/network.svg", "models/set-cost-1.png", "front.png"] {
        fs::write(out.join(file), "earlier").unwrap();
    }
    let report = explain("max_size = 1", &applicants(1, 100));
    write_folder(&report, out, false).unwrap();
    let expected = [
        "front.svg",
        "models/network.svg",
        "models/tree-cost-0.svg",
        "models/tree-cost-1.svg",
        "report.html",
        "report.json",
        "samples.csv",
    ];
    assert_eq!(Vec::from_iter(contents(out).into_keys()), expected);
    assert_eq!(Report::read(out).unwrap(), report);
}

#[test]
fn a_failure_leaves_the_earlier_result() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    write_folder(&explain("max_size = 1", &applicants(2, 100)), out, false).unwrap();
    fs::remove_file(out.join("report.html")).unwrap();
    fs::create_dir(out.join("report.html")).unwrap();
    let before = contents(out);
    assert!(write_folder(&all_classes(), out, false).unwrap_err().to_string().contains("report.html"));
    assert_eq!(contents(out), before);
}
