//! What a hook may do, and what happens when it does anything else.

use paretree::blackbox::read_answers;
use proptest::prelude::*;

use crate::fixture::{CUTS, Folder, HOOK, STEP, end, signal, wait_until};

const FEW: &str = "--max-queries 133 --batch-size 50 --retries 0";

#[test]
fn each_breach_is_named_with_the_end_of_standard_error() {
    let breaches = [
        (format!("{STEP} | sed 1d"), "49 lines for 50 inputs"),
        (format!("{STEP}; echo low"), "51 lines for 50 inputs"),
        (format!("echo Loading the model; {STEP}"), "line 1 is \"Loading the model\""),
        (format!("echo prediction; {STEP} | sed 1d"), "49 lines for 50 inputs"),
        (format!("{STEP} | sed '3s/.*//'"), "empty line in place of label 3"),
        (format!("{STEP} | head -n 9; exit 3"), "exit status: 3"),
        (format!("{STEP}; kill -9 $$"), "signal: 9"),
        ("yes".into(), "far more than was asked"),
        ("tail -n +2 | cut -d, -f2".into(), "probabilities"),
        ("tail -n +2 | awk -F, '{ print \"[\" $2, 1 - $2 \"]\" }'".into(), "probabilities"),
        ("printf '\\377a\\n'".into(), "not UTF-8"),
    ];
    for (script, cause) in breaches {
        let folder = Folder::with_hook(&format!("echo 'last words' >&2; {script}"));
        let ended = folder.explain(FEW).is(1, cause).is(1, "last words");
        assert!(ended.stdout.is_empty() && !folder.path("out/report.json").exists());
        assert!(!ended.stderr.contains("secret-token"));
    }
}

#[test]
fn the_right_number_of_wrong_lines_is_noticed() {
    let breaches = [
        (format!("echo Loading; {STEP} | sed '$d'"), "\"Loading\""),
        (format!("printf 'Loading... '; {STEP}"), "first in each of"),
        (format!("{STEP} | sed 1d; echo Done"), "\"Done\""),
        (format!("{STEP} | awk '{{ print NR \",\" $0 }}'"), "only the column of labels"),
        ("tail -n +2 | awk -F, '{ print int($2 * 5) / 5 }'".into(), "probabilities"),
    ];
    for (script, cause) in breaches {
        let folder = Folder::with_hook(&script);
        folder.explain("--max-queries 300 --retries 0").is(1, cause);
        assert!(!folder.path("out/report.json").exists());
    }
    let doses = Folder::with_hook("tail -n +2 | awk -F, '{ print int($2 * 5) / 5 }'");
    let spec =
        doses.read("spec.toml").replace(HOOK, &format!("{HOOK}labels = ['0', '0.2', '0.4', '0.6', '0.8']\n"));
    doses.write("spec.toml", &spec);
    doses.explain(FEW).is(0, "");
}

#[test]
fn harmless_habits_change_nothing() {
    let front = |script: &str| {
        let folder = Folder::with_hook(script);
        folder.explain(FEW).is(0, "");
        folder.report().first
    };
    let habits = [
        format!("echo label; {STEP}; echo"),
        format!("printf '\\357\\273\\277'; {STEP} | awk '{{ printf \" \\\"%s\\\"\\r\\n\", $0 }}'"),
        format!("head -c 3000000 /dev/zero >&2; {STEP}"),
        // A helper that it leaves running keeps the pipes open.
        format!("{STEP}; (while [ -e hook.sh ]; do sleep 0.05; done) &"),
    ];
    let clean = front(STEP);
    habits.iter().for_each(|script| assert_eq!(front(script), clean, "{script}"));
}

#[test]
fn a_batch_larger_than_the_pipes_does_not_block() {
    Folder::with_hook(STEP).explain("--max-queries 30300 --batch-size 30000").is(0, "");
    Folder::with_hook("yes low | head -n 30000").explain("--max-queries 30303 --batch-size 30000").is(0, "");
}

#[test]
fn a_timeout_or_an_interrupt_ends_the_whole_group() {
    let script = "sleep 100 & echo $! > child; wait";
    let is_gone = |folder: &Folder| {
        let state = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", folder.read("child").trim()])
            .output();
        matches!(state.unwrap().stdout.trim_ascii().first(), None | Some(b'Z'))
    };
    let folder = Folder::with_hook(script);
    folder.explain("--timeout 0.5 --retries 0").is(1, "did not finish within 0.5 s");
    wait_until(|| is_gone(&folder));
    for name in ["INT", "TERM"] {
        let folder = Folder::with_hook(script);
        let run = folder.start("explain spec.toml --out out");
        wait_until(|| folder.read("child").ends_with('\n'));
        signal(&run, name);
        end(run).is(130, "interrupted");
        wait_until(|| is_gone(&folder));
    }
}

#[test]
fn a_failed_call_is_repeated_a_bounded_number_of_times() {
    let flaky = Folder::with_hook(&format!(
        "if [ ! -e failed ]; then touch failed; echo busy >&2; exit 1; fi; {STEP}"
    ));
    flaky.explain("--max-queries 50").is(0, "after \"busy\"; trying again (1 of 2)");
    let broken = Folder::with_hook("echo call >> asked; exit 1");
    broken.explain("").is(1, "exit status: 1");
    assert_eq!(broken.asked(), 3);
    broken.explain("--command no-such-program").is(1, "cannot start the black box `no-such-program`");
}

#[test]
fn jobs_run_at_once_and_give_the_same_report() {
    let alone = Folder::with_hook(STEP);
    alone.explain("--max-queries 300").is(0, "");
    // No call ends before three have started.
    let together = Folder::with_hook(&format!(
        "echo >> calls; while [ $(wc -l < calls) -lt 3 ]; do sleep 0.01; done; {STEP}"
    ));
    together.explain("--max-queries 300 --jobs 3 --batch-size 40 --timeout 30").is(0, "");
    let (alone, together) = (alone.report(), together.report());
    assert_eq!((alone.first, alone.run.samples_hash), (together.first, together.run.samples_hash));
}

#[test]
fn a_pool_reaches_the_hook_as_written_and_without_its_label() {
    let folder = Folder::with_hook("tee -a seen | tail -n +2 | cut -d, -f1");
    folder.write("pool.csv", "state,zip,note,truth\nNY,007,\"a, b\",1\nCA,1.50,,0\n");
    folder
        .run("explain pool.csv --label truth --ignore note --command 'sh hook.sh' --out out")
        .is(0, "2 queries");
    assert!(folder.read("seen").starts_with("state,zip,note\nNY,007,\"a, b\"\nCA,1.50,\n"));
    assert_eq!(folder.report().labels, ["CA", "NY"]);
}

#[test]
fn choices_reach_the_hook_as_written() {
    let folder = Folder::with_hook("tail -n +2 | tee -a asked | sed 's/^/is /'");
    folder.write(
        "spec.toml",
        &format!("{HOOK}[[input]]\nname = 'code'\nchoice = ['007', 'NY', 1.5, true, '']\n"),
    );
    folder.explain("--max-queries 200").is(0, "");
    let seen: std::collections::BTreeSet<_> = folder.read("asked").lines().map(str::to_owned).collect();
    assert_eq!(Vec::from_iter(seen), ["\"\"", "007", "1.5", "NY", "true"]);
}

#[test]
fn answers_at_random_or_outside_the_declared_labels_are_noticed() {
    let folder = Folder::with_hook("tail -n +2 | awk '{ print NR % 2 }'");
    let inputs = "[[input]]\nname = 'x'\ninteger = [38, 42]\n";
    folder.write("spec.toml", &format!("{HOOK}{inputs}"));
    folder.explain(FEW).is(0, "warning: the same input got different labels");
    folder.write("spec.toml", &format!("{HOOK}labels = [0, 2]\n{inputs}"));
    folder.explain(FEW).is(1, "answered \"1\", which is not among its declared");
}

#[test]
fn a_sampler_supplies_the_inputs() {
    let folder = Folder::with_hook(STEP);
    folder.write("spec.toml", &format!("max_size = 1\n{HOOK}[sampler]\ncommand = 'sh draw.sh'\n{CUTS}"));
    let sampler = |count: &str, seed: &str| {
        let rows =
            format!("awk 'BEGIN {{ srand('{seed}'); while (n++ < '{count}') print int(rand() * 50) }}'");
        folder.write("draw.sh", &format!("echo x; {rows}"));
    };
    sampler("$1", "$2");
    folder.explain("--max-queries 5000").is(0, "");
    let report = folder.report();
    assert!((report.first.points[0].correctness - 0.8).abs() < 0.03 && report.first.points[1].errors == 0);
    sampler("$1", "7");
    folder.explain("").is(1, "the same rows for two seeds");
    sampler("12", "$2");
    folder.explain("").is(1, "wrote 12 rows");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_output_gives_a_label_for_each_input_or_a_cause(
        pieces in prop::collection::vec(prop_oneof![
            prop::sample::select(vec!["\n", "\n", "\r\n", "\"", "label", "a", "0.5", " ", "\u{feff}", "é"]).prop_map(Vec::from),
            prop::collection::vec(any::<u8>(), 0..3),
        ], 0..12),
        inputs in 0..4usize,
    ) {
        match read_answers(&pieces.concat(), inputs, Some("a")) {
            Ok(labels) => prop_assert!(labels.len() == inputs && labels.iter().all(|l| !l.is_empty() && !l.contains(['\n', '\r']))),
            Err(cause) => prop_assert!(cause.starts_with("wrote")),
        }
    }

    #[test]
    fn a_stray_line_anywhere_never_shifts_the_labels(labels in prop::collection::vec("yes|no", 1..9), at in 0..9usize, stray in "label|done|yes") {
        let mut lines = labels.clone();
        lines.insert(at.min(labels.len()), stray);
        let read = read_answers(lines.join("\n").as_bytes(), labels.len(), None);
        prop_assert!(read.is_err() || read == Ok(labels));
    }
}
