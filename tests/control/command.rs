//! The command line, with a simulator that is a program.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use paretree::report::Report;
use tempfile::TempDir;

use crate::{WALK, solve, steps};

/// The walk in Python. `FAULT` runs in each batch from the third on, once `answers` is made.
const SIMULATOR: &str = "
import json, os, subprocess, sys, time
def stray():
    open('stray', 'w').write(str(subprocess.Popen(['sleep', '60']).pid))
for batch, line in enumerate(sys.stdin):
    places = [state[0] + (1 if action == 'up' else -1) for state, action in json.loads(line)]
    answers = [[[x], 'reached' if x == 3 else 'failed' if x < -4 else 'running'] for x in places]
    if batch >= 2:
        FAULT
    print(json.dumps(answers), flush=True)
";

fn folder(fault: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let simulator = "[simulator]\ncommand = ['python3', '-S', 'walk.py', 'SECRET']";
    fs::write(folder.path().join("control.toml"), format!("{WALK}{simulator}")).unwrap();
    fs::write(folder.path().join("walk.py"), SIMULATOR.replace("FAULT", fault)).unwrap();
    folder
}

fn paretree(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_paretree"));
    command.current_dir(folder).args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let Output { status, stdout, stderr } = paretree(folder, arguments).output().unwrap();
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let pause = |_| std::thread::sleep(Duration::from_millis(10));
    assert!((0..3000).inspect(|&turn| pause(turn)).any(|_| holds()), "{what}");
}

fn stray_has_ended(folder: &Path) {
    let id = fs::read_to_string(folder.join("stray")).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", &id]).output().unwrap().stdout;
    wait_until("the simulator's child still runs", || matches!(state().first(), None | Some(b'Z')));
}

#[test]
fn a_command_gives_a_report_that_the_other_commands_take() {
    let folder = folder("pass");
    let folder = folder.path();
    let (status, text) = run(folder, "control control.toml --out out");
    assert_eq!(status, Some(0), "{text}");
    let report = Report::read(&folder.join("out")).unwrap();
    assert_eq!(report.first, solve("").first);
    assert!(!report.to_json().contains("SECRET") && report.run.command_hash.is_some());
    assert!(folder.join("out/models/trajectories-cost-1.svg").exists());

    fs::write(folder.join("states.csv"), "place,action\n-7,up\n9.5,down\n").unwrap();
    assert_eq!(run(folder, "predict -q out states.csv"), (Some(0), "up\ndown\n".to_owned()));
    assert!(text.starts_with(&run(folder, "show out").1));
    let (status, refusal) = run(folder, "evaluate out states.csv");
    assert!(status == Some(2) && refusal.contains("report of controllers"), "{refusal}");

    assert_eq!(run(folder, "control control.toml --out out --max-size 0").0, Some(0));
    assert!(!folder.join("out/models/trajectories-cost-1.svg").exists());
}

#[test]
fn floats_cross_the_pipe_whole() {
    let folder = folder("pass");
    let start = -0.1234567890123456_f64.next_up();
    let spec = fs::read_to_string(folder.path().join("control.toml")).unwrap();
    fs::write(folder.path().join("control.toml"), spec.replace("[[0], [6]]", &format!("[[{start}]]")))
        .unwrap();
    let report = Report::from_json(&run(folder.path(), "control control.toml --json -q").1).unwrap();
    assert_eq!(
        report.first.points[0].trajectories()[0].states[..3],
        [[start], [start - 1.0], [start - 1.0 - 1.0]]
    );
}

#[test]
fn a_simulator_that_misbehaves_gets_a_clear_error() {
    let cases = [
        ("sys.exit('out of fuel')", "out of fuel"),
        ("stray(); os._exit(0)", "left a batch unanswered"),
        ("stray(); time.sleep(60)", "did not answer within 2 s"),
        ("print('stepping', flush=True)", "send all else to standard error"),
        // In one write: a second line that comes late is refused as a wrong answer to the next batch.
        ("os.write(1, 2 * (json.dumps(answers) + '\\n').encode())", "one line for each line"),
        ("while True: sys.stdout.write('x' * 9999)", "wrote more than"),
        ("answers[0][0] = [float('nan')]", "NaN"),
        ("answers[0][0] = [1, 2]", "state of length 2"),
        ("answers[0][1] = 'done'", "the status \"done\""),
        ("answers += answers", "answers to a batch of"),
        ("answers[0][0][0] += 0.5", "in two ways"),
    ];
    for (fault, cause) in cases {
        let folder = folder(fault);
        let timeout = if fault.contains("sleep") { 2 } else { 30 };
        let (status, text) =
            run(folder.path(), &format!("control control.toml --threads 1 --timeout {timeout}"));
        assert!(status == Some(1) && text.contains(cause) && !text.contains("SECRET"), "{fault}: {text}");
        if fault.contains("stray") {
            stray_has_ended(folder.path());
        }
    }
}

#[test]
fn an_interrupt_gives_the_front_so_far() {
    // No constant goes down from 2, so that request stalls the search for larger trees. The copy that
    // stalls says so only once another has run the best constant again, to its failure.
    let folder = folder(
        r#"if '[2.0],"down' in line:
            open('larger', 'w').close()
            while not os.path.exists('again'): time.sleep(0.01)
            time.sleep(0.3); stray(); os.mkdir('stalled'); time.sleep(60)
        if '[-4.0],"down' in line and os.path.exists('larger'): open('again', 'w').close()"#,
    );
    let child = paretree(folder.path(), "control control.toml --threads 1 --out out").spawn().unwrap();
    wait_until("the search never stalled", || folder.path().join("stalled").exists());
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    let report = Report::read(&folder.path().join("out")).unwrap();
    assert_eq!((steps(&report), report.first.complete), (vec![(0, None)], false));
    stray_has_ended(folder.path());
}
