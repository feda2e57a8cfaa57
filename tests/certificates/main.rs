//! Certificates: true reports verify, and every way to lie is caught. `rate` or `drat-trim` must be on PATH.

mod forgery;
mod honest;
mod hostile;
mod smallest;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

const REPORT: &str = "out/report.json";
const CERTIFICATE: &str = "out/certificate/certificate.json";
const DECLARED: &str = "
    [[predicate]]
    column = 'age'
    cuts = [35, 60]
    cost = 2
    [[predicate]]
    column = 'income'
    cuts = []
    [[predicate]]
    column = 'region'
    groups = [['north'], ['east', 'south']]
";

/// Three noisy labels, and some missing incomes.
fn applicants(rows: usize) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut text = String::from("age,income,region,decision\n");
    for _ in 0..rows {
        let (age, income) = (rng.random_range(18..80), rng.random_range(0..4) * 1000);
        let region = *["north", "east", "south"].choose(&mut rng).unwrap();
        let decision = match (age, income, region) {
            _ if rng.random_bool(0.05) => "refer",
            (_, 0, _) => "refer",
            (35..60, _, _) | (60.., _, "north") => "approve",
            _ => "deny",
        };
        let income = if income == 0 { String::new() } else { income.to_string() };
        writeln!(text, "{age},{income},{region},{decision}").unwrap();
    }
    text
}

/// A folder with `data.csv` and `spec.toml`, in which the command runs.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Ended {
    status: Option<i32>,
    /// Standard output, then standard error.
    text: String,
}

impl Ended {
    #[track_caller]
    fn expect(&self, status: i32, words: &str) {
        assert!(
            self.status == Some(status) && self.text.contains(words),
            "wanted {status}, {words}: {self:?}"
        );
        assert!(status == 0 || !self.text.lines().any(|line| line.starts_with("VERIFIED")), "{self:?}");
    }
}

impl Folder {
    fn new(spec: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("data.csv", applicants(300));
        folder.write("spec.toml", spec);
        folder
    }

    /// With the certified report of these options on `data.csv`.
    fn certified(options: &str) -> Self {
        let folder = Self::new(&format!("data = 'data.csv'\n{options}"));
        folder.run("explain spec.toml --certify --out out").expect(0, "Certified");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_paretree"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Ended {
        ended(self.command(arguments).output().unwrap())
    }

    /// Runs with the report and the certificate altered, and then puts them back.
    fn run_altered(&self, arguments: &str, alter: impl FnOnce(&mut Value, &mut Value)) -> Ended {
        let saved = [REPORT, CERTIFICATE].map(|name| self.json(name));
        let [mut report, mut certificate] = saved.clone();
        alter(&mut report, &mut certificate);
        assert!(report != saved[0] || certificate != saved[1], "nothing was altered");
        let store = |report: &Value, certificate: &Value| {
            self.write(REPORT, report.to_string());
            self.write(CERTIFICATE, certificate.to_string());
        };
        store(&report, &certificate);
        let ended = self.run(arguments);
        store(&saved[0], &saved[1]);
        ended
    }

    /// The path, without extension, of the dearest step that has a proof.
    fn last_proof(&self) -> String {
        let certificate = self.json(CERTIFICATE);
        let step =
            certificate["steps"].as_array().unwrap().iter().rfind(|step| step["basis"] == "proof").unwrap();
        format!("out/certificate/{}-cost-{}", step["class"].as_str().unwrap(), step["cost"])
    }
}

fn ended(output: std::process::Output) -> Ended {
    Ended {
        status: output.status.code(),
        text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}
