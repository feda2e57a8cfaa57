//! A damaged folder or a missing checker ends in a clear failure.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use paretree::certificate::{Checks, verify};
use serde_json::json;

use super::*;

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items
                .iter()
                .take(2)
                .enumerate()
                .for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found));
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found))
        }
        _ => {}
    }
    found.push(at);
}

/// The steps are marked as unproven, so that thousands of cases need no checker.
#[test]
fn no_value_in_any_field_causes_a_panic() {
    let folder = Folder::certified("class = ['diagram', 'list']\nmax_size = 1\ncuts = 1");
    let mut certificate = folder.json(CERTIFICATE);
    certificate["steps"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|step| step["basis"] = json!("too-large"));
    folder.write(CERTIFICATE, certificate.to_string());
    let check = || verify(&folder.path("out"), &Checks::default());
    assert!(check().is_ok());
    let values = [json!(0), json!(7), json!(u32::MAX), json!(u64::MAX), json!([]), json!("../x")];
    for name in [REPORT, CERTIFICATE] {
        let (whole, mut found) = (folder.json(name), Vec::new());
        pointers(&whole, String::new(), &mut found);
        for (pointer, value) in itertools::iproduct!(&found, &values) {
            let mut damaged = whole.clone();
            *damaged.pointer_mut(pointer).unwrap() = value.clone();
            folder.write(name, damaged.to_string());
            assert!(!check().is_ok_and(|passed| passed.is_whole()), "{pointer} = {value}");
        }
        folder.write(name, whole.to_string());
    }
}

#[test]
fn other_formats_links_and_absent_files_are_refused() {
    let folder = Folder::certified("max_size = 2\ncuts = 2");
    folder.run_altered("verify out", |_, certificate| certificate["format"] = json!(2)).expect(1, "format 2");
    for name in [&(folder.last_proof() + ".drat"), CERTIFICATE, REPORT, "out/certificate"] {
        fs::rename(folder.path(name), folder.path("elsewhere")).unwrap();
        symlink(folder.path("elsewhere"), folder.path(name)).unwrap();
        folder.run("verify out").expect(1, "is not a plain");
        fs::remove_file(folder.path(name)).unwrap();
        fs::rename(folder.path("elsewhere"), folder.path(name)).unwrap();
    }
    fs::remove_dir_all(folder.path("out/certificate")).unwrap();
    folder.run("verify out").expect(2, "--certify");
}

#[test]
fn a_command_in_the_options_is_never_run() {
    let folder = Folder::certified("max_size = 1\ncuts = 2");
    let plant = |report: &mut Value, _: &mut Value| {
        report["queries"] = json!(300);
        report["run"]["options"]["sampler"] = json!({"command": ["touch", "ran"]});
        report["run"]["options"]["blackbox"] = json!({"command": ["touch", "ran"]});
    };
    folder.run_altered("verify out --data data.csv", plant).expect(3, "not chosen again");
    assert!(!folder.path("ran").exists());
}

#[test]
fn only_a_checker_s_verdict_counts() {
    let folder = Folder::certified("max_size = 2\ncuts = 2");
    let with_path = |path: PathBuf| ended(folder.command("verify out").env("PATH", path).output().unwrap());
    let with_checker = |name: &str, script: &str| {
        // Another process writes it, or a fork on another thread could keep it open and so unable to run.
        folder.write("script", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(folder.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
        assert!(
            Command::new("cp").args([folder.path("script"), folder.path(name)]).status().unwrap().success()
        );
        with_path(folder.path(""))
    };
    with_path(folder.path("")).expect(1, "cargo install");
    with_checker("drat-trim", "echo 's TIMEOUT'").expect(1, "no verdict");
    with_checker("drat-trim", r"printf '\rs NOT VERIFIED\n'; exit 1").expect(1, "does not prove");
    with_checker("drat-trim", r"printf 'c trivial UNSAT\n\rs VERIFIED\n'; exit 1").expect(0, "drat-trim");
    with_path(".".into()).expect(1, "cargo install");
    with_checker("rate", "exit 0").expect(1, "no verdict");
    with_checker("rate", "echo 's VERIFIED'; exit 1").expect(1, "no verdict");
}
