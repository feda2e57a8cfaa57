//! Mistakes that tools of this kind have made, tried through the command.

use std::io::{Seek, Write};
use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

/// A folder to run in.
struct Desk(tempfile::TempDir);

struct Printed {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn run(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> Printed {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(&input.into()).and_then(|()| stdin.rewind()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_paretree"));
        let output = command.current_dir(&self.0).args(arguments).stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Printed { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn succeed(&self, line: &str, input: impl Into<Vec<u8>>) -> Printed {
        let printed = self.run(&line.split_whitespace().collect_vec(), input);
        assert_eq!(printed.status, Some(0), "{}", printed.err);
        printed
    }

    /// Explains a table from standard input, and gives what it printed.
    #[track_caller]
    fn explain(&self, table: impl Into<Vec<u8>>, flags: &str) -> String {
        self.succeed(&format!("explain - --out out --show-all {flags}"), table).out
    }

    #[track_caller]
    fn predict(&self, table: &str) -> Printed {
        self.succeed("predict out/report.json -", table)
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn front(&self) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.read("out/report.json")).unwrap();
        report["front"].as_array().unwrap().clone()
    }

    /// The picture of the model with this cost.
    fn picture(&self, cost: u32) -> String {
        self.read(&format!("out/models/tree-cost-{cost}.svg"))
    }
}

#[test]
fn labels_are_the_same_in_every_output() {
    for [low, high] in [["cat", "dog"], ["3", "7"]] {
        let desk = Desk::new();
        let text = desk.explain(format!("x,y\n1,{low}\n2,{high}\n"), "");
        assert_eq!(
            desk.front()[1]["model"]["nodes"][0]["branches"],
            json!([{"label": low}, {"label": high}])
        );
        assert_eq!(desk.predict("x\n2\n1\n").out, format!("{high}\n{low}\n"));
        let code = desk.succeed("export out/report.json --format sql", "").out;
        for label in [low, high] {
            assert!(text.contains(&format!("→ {label}")) && code.contains(&format!("'{label}'")));
            assert!(desk.picture(1).contains(&format!(">{label}<")));
        }
    }
}

#[test]
fn one_label_gives_one_perfect_point() {
    let desk = Desk::new();
    desk.explain("x,y\n1,same\n2,same\n", "");
    assert_eq!(desk.front().iter().map(|point| &point["correctness"]).collect_vec(), [&json!(1.0)]);
    assert_eq!(desk.predict("other\n5\n6\n").out, "same\nsame\n");
}

#[test]
fn the_printed_rule_separates_tiny_values() {
    let text = Desk::new().explain("x,y\n1e-7,a\n2e-7,b\n", "");
    let cut: f64 = text.split("x < ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(1e-7 < cut && cut <= 2e-7, "{text}");
}

#[test]
fn a_value_on_a_cut_takes_the_upper_branch_everywhere() {
    let desk = Desk::new();
    let text = desk.explain("x,y\n0.29,low\n0.3,high\n", "");
    assert!(text.contains("x < 0.3 → low") && text.contains("x ≥ 0.3 → high"), "{text}");
    let picture = desk.picture(1);
    assert!(picture.contains("x &lt; 0.3"), "{picture}");
    assert_eq!(desk.predict("x\n0.3\n0.29999999999999993\n").out, "high\nlow\n");

    let code = desk.succeed("export out/report.json --format python", "").out;
    let script = format!(
        "__name__ = 'model'\n{code}\nprint(predict({{'x': 0.3}}), predict({{'x': 0.29999999999999993}}))"
    );
    assert_eq!(Command::new("python3").args(["-c", &script]).output().unwrap().stdout, b"high low\n");
}

#[test]
fn predict_matches_columns_by_name() {
    let desk = Desk::new();
    desk.explain(
        "a,day,unused,y\n0,2024-01-01,5,no\n1,2024-01-01,5,no\n0,2024-02-01,5,no\n1,2024-02-01,5,yes\n",
        "",
    );
    assert_eq!(
        desk.predict("extra,DAY,a\n1,2024-03-01,1\n2,2024-03-01,0\noops,2023-01-01,1\n").out,
        "yes\nno\nno\n"
    );
    assert_eq!(desk.predict("day,a\n").out, "");
    let absent = desk.run(&["predict", "out/report.json", "-"], "a,unused\n1,5\n");
    assert!(absent.status == Some(2) && absent.out.is_empty() && absent.err.contains("no column \"day\""));
}

#[test]
fn missing_numbers_get_a_visible_branch() {
    let desk = Desk::new();
    let text = desk.explain("x,y\n1,known\n,gap\n2,known\nNaN,gap\n-9,gap\n", "--missing -9");
    assert!(text.contains("x is missing → gap"), "{text}");
    assert_eq!(desk.predict("x,z\n,1\n0,1\n-9,1\n").out, "gap\nknown\ngap\n");
}

#[test]
fn an_unseen_category_fails_the_equality_test_and_is_counted() {
    let desk = Desk::new();
    desk.explain("town,y\nBern,in\nBasel,out\nChur,out\n", "");
    let printed = desk.predict("town\nSion\nBern\nThun\nChur\n");
    assert_eq!(printed.out, "out\nin\nout\nout\n");
    assert!(printed.err.contains("2 rows") && printed.err.contains("unseen"), "{}", printed.err);
    assert!(desk.succeed("evaluate out/report.json -", "town,y\nSion,out\n").err.contains("unseen"));
}

#[test]
fn the_unicode_form_of_a_name_or_category_does_not_matter() {
    let (desk, joined, apart) = (Desk::new(), "Zürich", "Zu\u{308}rich");
    desk.explain(format!("cité,y\n{joined},in\n{apart},in\n{joined},in\nBern,out\nChur,out\nSion,out\n"), "");
    assert_eq!(desk.front()[1]["errors"], 0);
    assert_eq!(desk.predict(&format!("cite\u{301}\n{apart}\nBern\n")).out, "in\nout\n");
    let code = desk.succeed("export out/report.json --format python", "").out;
    assert!(code.contains(joined) && (code.contains(apart) || code.contains("Zu\\u0308rich")), "{code}");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_and_no_abort() {
    let output = Command::new("sh")
        .args([
            "-c",
            "ulimit -d 50000; exec \"$0\" explain - --threads 1 < /dev/zero",
            env!("CARGO_BIN_EXE_paretree"),
        ])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"error: out of memory"));
}

#[test]
fn codes_reach_the_black_box_unchanged() {
    let desk = Desk::new();
    let command = "sh -c 'tee -a seen | tail -n +2 | cut -d, -f1'";
    let printed =
        desk.run(&["explain", "-", "--command", command, "--out", "out"], "code,zip\n007,02134\nNY,1.50\n");
    assert_eq!(printed.status, Some(0), "{}", printed.err);
    assert_eq!(
        desk.read("seen").lines().sorted().dedup().collect_vec(),
        ["007,02134", "NY,1.50", "code,zip"]
    );
}

/// Every row of three bits, with a twin of the first.
fn bits(label: fn(u8) -> bool) -> String {
    let row = |bits: u8| format!("{0},{1},{2},{0},{3}\n", bits & 1, bits >> 1 & 1, bits >> 2, label(bits));
    "a,b,c,twin,y\n".to_owned() + &(0..8).map(row).join("")
}

#[test]
fn twin_columns_give_the_same_models_on_any_threads() {
    let desk = Desk::new();
    let run = |run: u32| {
        let line = format!("explain - --class all --show-all --threads {}", 1 + run % 2);
        desk.succeed(&line, bits(|bits| bits.count_ones() > 1)).out
    };
    assert!((0..20).map(run).all_equal());
}

#[test]
fn no_rule_is_longer_than_allowed() {
    for class in ["list", "set"] {
        let desk = Desk::new();
        desk.explain(bits(|bits| bits == 7), &format!("--class {class} --max-rule-length 2 --max-size 6"));
        let front = desk.front();
        let rules = front.iter().flat_map(|point| point["model"]["rules"].as_array().unwrap()).collect_vec();
        assert!(!rules.is_empty() && rules.iter().all(|rule| rule["when"].as_array().unwrap().len() <= 2));
    }
}

#[test]
fn three_hundred_labels_stay_readable() {
    let desk = Desk::new();
    let table = "x,y\n".to_owned() + &(0..600).map(|row| format!("{},kind {}\n", row / 2, row / 2)).join("");
    let text = desk.succeed("explain - --out out --max-depth 2", table).out;
    assert_eq!(desk.front().last().unwrap()["errors"], 600 - 4 * 2);
    assert!(text.lines().count() < 40 && text.lines().all(|line| line.chars().count() <= 110), "{text}");
}

#[test]
fn parquet_comes_through_a_pipe_too() {
    let desk = Desk::new();
    desk.explain(crate::parquet::file(), "");
    assert_eq!(desk.front()[1]["errors"], 0);
}

const ALTERNATING: &str = "x,y\n1,a\n2,b\n3,a\n4,b\n5,a\n6,b\n";

#[test]
fn the_summary_says_what_was_searched_and_whether_the_wanted_correctness_exists() {
    let desk = Desk::new();
    let text = desk.explain(ALTERNATING, "--max-depth 1 --cuts 3");
    assert!(text.contains("Searched: size at most 1, depth at most 1, with up to 3 cuts a column"), "{text}");
    let text = desk.explain(ALTERNATING, "--max-size 1 --min-correctness 0.9");
    assert!(text.contains("No model within the limits reaches 90"), "{text}");
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let desk = Desk::new();
    std::fs::write(desk.0.path().join("file"), "").unwrap();
    let printed = desk.run(&["explain", "-", "--out", "file/out"], ALTERNATING);
    assert!(printed.status == Some(1) && printed.err.contains("cannot write file/out"), "{}", printed.err);
}
