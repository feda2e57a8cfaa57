//! predict, show, export, evaluate and schema, through the binary.

use std::io::Read;
use std::process::{Command, Stdio};

use paretree::report::Report;
use tempfile::TempDir;

use crate::{all_classes, applicants, explain};

const GATE: &str = "age,region,decision\n20,north,deny\n20,south,deny\n50,north,approve\n50,south,deny\n";
const GATE_SPEC: &str = "class = 'list'\nmax_size = 2\n[[predicate]]\ncolumn = 'age'\ncuts = [35]\notherwise = 0\n\
    [[predicate]]\ncolumn = 'region'\ngroups = [['north'], ['south']]\notherwise = 1";

pub struct Stored(pub TempDir);

impl Stored {
    pub fn new(report: &Report, table: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("report.json"), report.to_json()).unwrap();
        std::fs::write(folder.path().join("table.csv"), table).unwrap();
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_paretree"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    /// The exit status, standard output and standard error.
    pub fn run(&self, line: &str) -> (i32, String, String) {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let (status, output, errors) = self.run(line);
        assert_eq!(status, 0, "{errors}");
        output
    }
}

#[test]
fn predict_matches_columns_by_name() {
    let report = explain(GATE_SPEC, GATE);
    let stored = Stored::new(&report, "extra,region,age\nx,north,35\ny,north,34.999\nz,south,90\n");
    assert_eq!(stored.output("predict report.json table.csv"), "approve\ndeny\ndeny\n");
    let stored = Stored::new(&report, "region\nnorth\nsouth\n");
    let (status, output, errors) = stored.run("predict report.json table.csv");
    assert!(status == 2 && output.is_empty() && errors.contains("age"), "{errors}");
    assert_eq!(stored.output("predict . table.csv --cost 0"), "deny\ndeny\n");
}

#[test]
fn predict_counts_unseen_categories_and_missing_values() {
    let stored = Stored::new(&explain(GATE_SPEC, GATE), "age,region\n50,mars\n50,venus\n,north\n50,north\n");
    let (_, output, errors) = stored.run("predict report.json table.csv");
    assert_eq!(output, "deny\ndeny\ndeny\napprove\n");
    assert!(errors.contains("2 rows have an unseen category in `region`"), "{errors}");
    assert!(errors.contains("1 row has no value in `age`"), "{errors}");
    assert_eq!(stored.run("predict report.json table.csv --quiet").2, "");
}

#[test]
fn predict_says_why() {
    let stored = Stored::new(&explain(&GATE_SPEC.replace("list", "tree"), GATE), "age,region\n50,north\n");
    let output = stored.output("predict report.json table.csv --why");
    assert!(
        output.starts_with("approve\t") && output.contains("age ≥ 35") && output.contains("region is north")
    );
    let line: serde_json::Value =
        serde_json::from_str(&stored.output("predict . table.csv --why --json")).unwrap();
    assert_eq!(format!("approve\t{}\n", line["why"].as_str().unwrap()), output);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let stored =
        Stored::new(&explain(GATE_SPEC, GATE), &("age,region\n".to_owned() + &"50,north\n".repeat(30_000)));
    let mut child =
        stored.command("predict . table.csv").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn show_finds_any_point() {
    let stored = Stored::new(&all_classes(), "");
    assert!(stored.output("show report.json").contains("Recommended"));
    assert!(stored.output("show . --class set --cost 2").starts_with("Decision set with 2 tests"));
    assert!(stored.output("show . --min-correctness 0.1").starts_with("Constant answer"));
    assert!(!stored.output("show . --class list").contains("tree"));
    let (status, _, errors) = stored.run("show . --min-correctness 1");
    assert!(status == 2 && errors.contains("the best has"), "{errors}");
    assert_eq!(stored.run("show table.csv").0, 2);
}

#[test]
fn evaluate_on_the_same_rows_gives_the_report_s_errors() {
    let report = all_classes();
    let stored = Stored::new(&report, &applicants(1, 400));
    let scores: serde_json::Value =
        serde_json::from_str(&stored.output("evaluate . table.csv --json")).unwrap();
    let errors = scores["points"].as_array().unwrap().iter().map(|score| score["errors"].as_u64().unwrap());
    assert!(errors.eq(report.fronts().flat_map(|front| &front.points).map(|point| point.errors)));
    assert!(stored.output("evaluate . table.csv").contains("within chance"));
    assert_eq!(stored.run("evaluate . table.csv --delta 1").0, 2);
}

#[test]
fn the_documented_schemas_are_current() {
    let stored = Stored(tempfile::tempdir().unwrap());
    for name in ["spec", "report", "control"] {
        let path = format!("{}/docs/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        let is_current = stored.output(&format!("schema {name}")) == std::fs::read_to_string(&path).unwrap();
        assert!(is_current, "run: cargo run -q -- schema {name} > docs/schemas/{name}.schema.json");
    }
}
