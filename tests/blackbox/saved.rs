//! No answer is lost, and none is used where it no longer holds.

use crate::fixture::{Folder, STEP, end, signal, wait_until};

/// It takes 1,000 samples, and keeps 100 queries back for checks of their order.
const RUN: &str = "--max-queries 1100 --batch-size 100 --retries 0";
/// The inputs that are asked again at ε = 0.05.
const RECHECKED: usize = 135;
/// The inputs that are asked again to check the order of one batch.
const SPOT: usize = 8;

/// A hook that does `instead` while the file `trap` exists, once it has seen 400 inputs.
fn trapped(instead: &str) -> Folder {
    let folder = Folder::with_hook(&format!(
        "if [ -e trap ] && [ $(wc -l < asked) -ge 400 ]; then {instead}; fi; {STEP}"
    ));
    folder.write("trap", "");
    folder.write("asked", "");
    folder
}

#[track_caller]
fn assert_resumes(folder: &Folder, saved: usize) {
    _ = std::fs::remove_file(folder.path("trap"));
    folder.asked();
    folder.explain(RUN).is(0, &format!("using {saved} answers"));
    assert_eq!(folder.asked(), 1000 - saved + RECHECKED + SPOT);
    let whole = Folder::with_hook(STEP);
    whole.explain(RUN).is(0, "");
    assert_eq!(folder.read(&folder.sheet(1)), whole.read(&whole.sheet(1)));
    assert_eq!(folder.report().first, whole.report().first);
}

#[test]
fn a_run_resumes_after_a_failure_a_kill_or_an_interrupt() {
    let failed = trapped("exit 1");
    failed.explain(RUN).is(1, "the answers so far are kept");
    assert_resumes(&failed, 400);
    for name in ["KILL", "INT"] {
        let folder = trapped("touch waiting; while [ -e trap ]; do sleep 0.02; done; exit 1");
        let run = folder.start(&format!("explain spec.toml --out out {RUN}"));
        wait_until(|| folder.path("waiting").exists());
        signal(&run, name);
        assert_eq!(end(run).status, (name == "INT").then_some(130));
        assert_resumes(&folder, 400);
    }
}

#[test]
fn a_run_resumes_after_a_full_disk() {
    let folder = Folder::with_hook(&STEP.replace("tee -a asked", "cat"));
    let full = folder
        .start_shell(&format!("trap '' XFSZ; ulimit -f 20; exec \"$0\" explain spec.toml --out out {RUN}"));
    end(full).is(1, "cannot write");
    folder.write("hook.sh", STEP);
    assert_resumes(&folder, folder.read(&folder.sheet(1)).matches('\n').count() - 1);
}

#[test]
fn a_row_torn_within_its_label_is_asked_again() {
    let folder = trapped("exit 1");
    folder.explain(RUN).is(1, "");
    let sheet = folder.read(&folder.sheet(1));
    folder.write(&folder.sheet(1), &sheet[..sheet.len() - 2]);
    assert_resumes(&folder, 399);
}

#[test]
fn a_finished_run_is_used_only_on_request_and_never_changed() {
    let folder = Folder::with_hook(STEP);
    folder.explain("--sampling fixed --epsilon 0.2").is(0, "");
    let (first, sheet) = (folder.asked(), folder.read(&folder.sheet(1)));
    folder.explain("--sampling fixed --epsilon 0.2").is(0, "");
    assert_eq!(folder.asked(), first);
    folder.explain("--sampling fixed --epsilon 0.1 --reuse").is(0, "using");
    let (report, asked) = (folder.report(), folder.asked());
    let new_samples = report.samples as usize - (sheet.lines().count() - 1);
    assert!((66..=66 + 3 * SPOT).contains(&(asked - new_samples)));
    assert_eq!(report.claims.queries, Some(asked as u64));
    assert_eq!([folder.read(&folder.sheet(1)), folder.read(&folder.sheet(2))], [sheet.clone(), sheet]);
    assert_eq!(folder.read(&folder.sheet(3)).lines().count() as u64, report.samples + 1);
}

#[test]
fn a_changed_command_distribution_or_black_box_is_refused() {
    let (finished, unfinished) = (Folder::with_hook(STEP), trapped("exit 1"));
    finished.explain(RUN).is(0, "");
    unfinished.explain(RUN).is(1, "");
    let report = finished.read("out/report.json");
    for (folder, flags) in [(&finished, format!("{RUN} --reuse")), (&unfinished, RUN.to_owned())] {
        let (spec, sheet) = (folder.read("spec.toml"), folder.read(&folder.sheet(1)));
        folder.explain(&format!("{flags} --command 'sh hook.sh other'")).is(2, "another command");
        folder.write("spec.toml", &spec.replace("99", "98"));
        folder.explain(&flags).is(2, "another distribution");
        folder.write("spec.toml", &spec);
        folder.write("hook.sh", &STEP.replace("40", "46"));
        folder.explain(&flags).is(2, "the black box has changed");
        assert_eq!(folder.read(&folder.sheet(1)), sheet);
    }
    assert_eq!(finished.read("out/report.json"), report);
    unfinished.explain(&format!("{RUN} --fresh")).is(0, "");
}

#[test]
fn numbers_that_differ_only_by_rounding_are_no_change() {
    let hook = |offset: &str| format!(r#"awk -F, 'NR > 1 {{ printf "%.9f\n", 1 + $1 + {offset} }}'"#);
    let (folder, run) = (Folder::with_hook(&hook("0")), "--measure squared-error --max-queries 300");
    folder.explain(run).is(0, "");
    folder.write("hook.sh", &hook("0.000001"));
    folder.explain(&format!("{run} --reuse")).is(0, "using");
    folder.write("hook.sh", &hook("0.01"));
    folder.explain(&format!("{run} --reuse")).is(2, "the black box has changed");
}

#[test]
fn a_changed_class_gets_fresh_inputs() {
    let folder = Folder::with_hook(STEP);
    folder.explain(RUN).is(0, "");
    let before = folder.read("asked");
    folder.asked();
    folder.write("spec.toml", &folder.read("spec.toml").replace("[40]", "[41]"));
    folder.explain(&format!("{RUN} --reuse")).is(0, "needs fresh ones");
    assert!(folder.read("asked").lines().all(|input| !before.contains(input)));
    assert_eq!(folder.asked(), 1000 + SPOT);
}

#[test]
fn damaged_newer_or_absent_answers_are_refused() {
    let folder = Folder::with_hook(STEP);
    folder.explain("--reuse").is(2, "has no answers");
    folder.explain(RUN).is(0, "");
    folder.write(&folder.sheet(1), &folder.read(&folder.sheet(1)).replacen("\n7,", "\nseven,", 1));
    folder.explain("--reuse").is(2, "row 8 is damaged");
    folder.write("out/samples/1/run.json", "{\"format\": 2}");
    folder.explain("--reuse").is(2, "a newer paretree");
}

#[test]
fn answers_are_saved_without_out_and_the_command_never_is() {
    let folder = Folder::with_hook(STEP);
    folder.run(&format!("explain spec.toml {RUN}")).is(0, "saved in paretree-samples/");
    folder.run(&format!("explain spec.toml {RUN} --reuse")).is(0, "using 1000 answers");
    folder.explain(&format!("{RUN} --command 'sh hook.sh secret-flag'")).is(0, "");
    assert_eq!(end(folder.start_shell("grep -rl secret- out paretree-samples")).stdout, "");
    // What was saved is a labelled file like any other.
    folder.run(&format!("evaluate out {}", folder.sheet(1))).is(0, "");
}

#[test]
fn a_folder_that_cannot_be_written_costs_no_query() {
    let folder = Folder::with_hook(STEP);
    folder.write("out", "a file");
    folder.explain("").is(1, "cannot write");
    assert_eq!(folder.asked(), 0);
}
