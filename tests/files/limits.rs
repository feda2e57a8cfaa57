//! Past a limit the command refuses at once, in little memory and before any query.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use paretree::predicate::{Predicate, Test, Vocabulary, Wishes};
use paretree::table::{self, Column, Reading, Samples, Table, Texts, Values};
use paretree::{Error, limits};
use paretree_model::Budget;

const HOOK: &str = "[blackbox]\ncommand = ['touch', 'asked']\n";
const INPUT: &str = "[[input]]\nname = 'x'\nuniform = [0, 1]\n";

/// Runs a spec with a black box, on a cap of memory and of processor time. `feed` prints its pool.
#[track_caller]
fn assert_refused(feed: &str, spec: &str, flags: &str, words: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("spec.toml"), format!("{spec}\n{HOOK}")).unwrap();
    let memory = if cfg!(target_os = "linux") { "ulimit -v 1000000" } else { ":" };
    let line =
        format!("{memory}; ulimit -t 20; {feed} > t.csv; \"$0\" explain spec.toml --threads 2 {flags}");
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_paretree")]).current_dir(&folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(words), "{words}: {message}");
    assert!(!folder.path().join("asked").exists());
}

#[test]
fn a_pool_past_a_limit_is_refused() {
    let pool = |feed: &str, words: &str| assert_refused(feed, "data = 't.csv'", "", words);
    pool(&format!("seq -s, -f 'c%g' 0 {}", limits::COLUMNS), "100001 columns are over the limit");
    pool(
        "(echo x,y; echo a,b; head -c 1100000 /dev/zero | tr '\\0' z; echo ,1)",
        "line 3: a field is longer",
    );
    pool("head -c 40000000 /dev/zero", "limit of 16 MiB");
    pool("(echo x; seq -f 'k%g' 0 100000; seq -f 'k%g' 0 100000)", "100001 categories are over the limit");
}

#[test]
fn a_spec_past_a_limit_is_refused() {
    let spec =
        |spec: &str, flags: &str, words: &str| assert_refused(":", &format!("{INPUT}{spec}"), flags, words);
    let predicate = "[[predicate]]\ncolumn = 'x'\n";
    spec(&format!("{predicate}cuts = [{}]", (0..=limits::BRANCHES).join(",")), "", "1000");
    spec(&format!("{predicate}cuts = [1]\ncost = {}", limits::COST + 1), "", "from 1 to 1000000");
    spec("", &format!("--max-size {}", limits::SIZE + 1), "4095");
    spec("", &format!("--derived d=x{}", "+1".repeat(limits::EXPRESSION_BYTES)), "1000");
    spec("", &format!("--derived d=x{}", "+x".repeat(limits::EXPRESSION_DEPTH + 1)), "32");
    spec("", "--epsilon 0.00001", "over the limit of 50000000");
    spec("", "--validate 50000001", "over the limit of 50000000");
    spec("", &format!("--jobs {}", limits::JOBS + 1), "at most 256");
}

#[test]
fn too_many_declared_labels_are_refused() {
    let labels = format!("labels = [{}]", (0..=limits::LABELS).join(","));
    let spec = paretree::spec::Spec::parse(&format!("{INPUT}{HOOK}{labels}")).unwrap();
    let run =
        paretree::spec::Config::new(spec).and_then(|config| paretree::explain::Job::new(&config).sizing());
    crate::assert_refused(run, &["10000"]);
}

#[test]
fn too_many_rows_are_refused() {
    let table = Table { columns: Vec::new(), rows: limits::ROWS + 1 };
    crate::assert_refused(table::adopt(table, &Reading::default()), &["limit of 100000000 rows"]);
}

#[test]
fn an_interrupt_ends_the_work_on_a_large_table_and_spares_a_small_one() {
    let budget = Budget::unlimited().until(Arc::new(AtomicBool::new(true)));
    let samples = |rows: usize| {
        let column = Column::new("x", Values::Numbers((0..rows).map(|row| (row % 5) as f64).collect()));
        let labels = Texts { names: vec!["a".into()], codes: vec![0; rows] };
        Samples { inputs: Table { columns: vec![column], rows }, labels }
    };
    let (small, large, wishes) = (samples(100), samples(2_000_000), Wishes::default());
    let vocabulary = Vocabulary::choose_until(&small.inputs, &wishes, &budget).unwrap();
    assert_eq!(vocabulary.merge_until(&small, &budget).unwrap().cells.len(), 5);
    assert!(matches!(Vocabulary::choose_until(&large.inputs, &wishes, &budget), Err(Error::Interrupted(_))));
    assert!(matches!(vocabulary.merge_until(&large, &budget), Err(Error::Interrupted(_))));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("x\n{}", format!("{}\n", "z".repeat(999)).repeat(5_000))).unwrap();
    assert!(matches!(
        table::read_until(file.path(), &Reading::default(), &budget),
        Err(Error::Interrupted(_))
    ));
}

#[test]
fn a_number_takes_the_branch_of_the_cuts_at_or_below_it_at_any_scale() {
    let sets: [&[f64]; 5] = [
        &[0.3],
        &[0.1, 0.2, 0.3, 0.7],
        &[-1e308, 0.0, 1e308],
        &[5e-324, 1e-323],
        &[1e15, 1e15 + 0.125, 1e15 + 0.25],
    ];
    for cuts in sets {
        let near = cuts.iter().flat_map(|&cut| [cut.next_down(), cut, cut.next_up(), cut * 2.0, -cut]);
        let values = near.chain([f64::NEG_INFINITY, -0.0, f64::INFINITY]).collect_vec().repeat(40);
        let expected =
            values.iter().map(|&x| cuts.iter().filter(|&&cut| cut <= x).count() as u32).collect_vec();
        let table =
            Table { rows: values.len(), columns: vec![Column::new("x", Values::Numbers(values.into()))] };
        assert_eq!(
            Predicate::new("x", Test::Cuts(cuts.to_vec()), 0).branches(&table).unwrap().of_row,
            expected
        );
    }
}
