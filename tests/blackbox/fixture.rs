//! A folder with a spec and a shell script as its black box, and black boxes in this process.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use paretree::blackbox::{Batch, BlackBox};
use paretree::explain::Job;
use paretree::report::Report;
use paretree::spec::{Config, Spec};
use paretree::table::Values;

/// Labels x by `x < 40`, and notes each input in `asked`.
pub const STEP: &str = r#"tail -n +2 | tee -a asked | awk -F, '{ print ($1 < 40 ? "low" : "high") }'"#;
pub const HOOK: &str = "[blackbox]\ncommand = ['sh', 'hook.sh', 'secret-token']\n";
pub const INPUTS: &str =
    "[[input]]\nname = 'x'\ninteger = [0, 99]\n[[input]]\nname = 'y'\nuniform = [0, 1]\n";
pub const CUTS: &str = "[[predicate]]\ncolumn = 'x'\ncuts = [40]\n";

pub struct Folder(tempfile::TempDir);

/// How a run of the command ended.
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_hook(script: &str) -> Self {
        let folder = Self::empty();
        folder.write("hook.sh", script);
        folder.write("spec.toml", &format!("max_size = 1\n{HOOK}{INPUTS}{CUTS}"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Starts paretree from a shell, so that the line may set limits and redirect.
    pub fn start_shell(&self, line: &str) -> Child {
        let mut shell = Command::new("sh");
        shell.args(["-c", line, env!("CARGO_BIN_EXE_paretree")]).current_dir(self.0.path());
        shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.start_shell(&format!("exec \"$0\" {arguments}"))
    }

    pub fn run(&self, arguments: &str) -> Ended {
        end(self.start(arguments))
    }

    pub fn explain(&self, flags: &str) -> Ended {
        self.run(&format!("explain spec.toml --out out {flags}"))
    }

    pub fn report(&self) -> Report {
        Report::read(&self.path("out")).unwrap()
    }

    /// The number of inputs that the hook has seen since this was last called.
    pub fn asked(&self) -> usize {
        let count = self.read("asked").lines().count();
        self.write("asked", "");
        count
    }

    /// The one sheet of a run's samples.
    pub fn sheet(&self, run: u32) -> String {
        let names = fs::read_dir(self.path(&format!("out/samples/{run}"))).unwrap();
        let mut names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        format!("out/samples/{run}/{}", names.find(|name| name.starts_with("samples-")).unwrap())
    }
}

impl Ended {
    /// It must have this status, and say this on standard error.
    #[track_caller]
    pub fn is(self, status: i32, words: &str) -> Self {
        assert!(
            self.status == Some(status) && self.stderr.contains(words),
            "{:?}: {}",
            self.status,
            self.stderr
        );
        self
    }
}

pub fn end(child: Child) -> Ended {
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ended { status: status.code(), stdout: text(stdout), stderr: text(stderr) }
}

pub fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn config(spec: &str) -> Config {
    Config::new(Spec::parse(spec).unwrap()).unwrap()
}

/// A black box over numeric columns.
pub fn black_box(rule: impl Fn(&[f64]) -> u32 + Sync) -> impl BlackBox {
    move |batch: Batch| {
        let label = |&row: &usize| {
            let numbers = batch.table.columns.iter().map(|column| match &column.values {
                Values::Numbers(numbers) => numbers.get(row),
                _ => f64::NAN,
            });
            rule(&numbers.collect::<Vec<_>>()).to_string()
        };
        Ok(batch.rows.iter().map(label).collect())
    }
}

pub fn explain(spec: &str, rule: impl Fn(&[f64]) -> u32 + Sync) -> Report {
    Job::new(&config(spec)).black_box(&black_box(rule)).explain().unwrap().report
}
