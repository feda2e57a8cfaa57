//! What `explain --certify` writes is verified, and what it could not prove is named.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};

use super::*;

const WITH_DATA: &str = "verify out --data data.csv";
const BLACK_BOX: &str = r#"
    max_size = 2
    cuts = 3
    epsilon = 0.2
    blackbox.command = ['awk', '-F,', 'NR > 1 { print ($1 < 40 ? "low" : "high") }']
"#;

#[test]
fn every_class_verifies_from_either_engine() {
    for engine in ["search", "maxsat"] {
        let folder =
            Folder::certified(&format!("class = 'all'\nmax_size = 3\nengine = '{engine}'\n{DECLARED}"));
        let ended = folder.run(WITH_DATA);
        ended.expect(0, "\nVERIFIED");
        for class in ["tree", "diagram", "list", "set"] {
            let proves = |line: &str| line.contains(&format!("no {class} ")) && line.ends_with("by proof");
            assert!(ended.text.lines().any(proves), "{ended:?}");
        }
    }
}

#[test]
fn every_limit_and_automatic_predicates_verify() {
    let cases = [
        ("max_depth = 2\nmin_leaf = 30\nholdout = 0.3\nseed = 4", "at least 30 samples a leaf"),
        ("class = 'diagram'\nmax_size = 3\nordered = true\nexamples = 1", "the example rows"),
        ("class = ['list', 'set']\nmax_rules = 2\nmax_size = 3\ncount = 'rules'", "the cost counts rules"),
        ("max_size = 4\nmin_correctness = 0.6\nmin_explainability = 0.25", "a loss of at most 120"),
        ("max_size = 2\nmeasure = 'balanced-accuracy'", "weighted errors"),
        ("max_size = 0", "by counting"),
    ];
    for (options, words) in cases {
        Folder::certified(&format!("cuts = 2\n{options}")).run(WITH_DATA).expect(0, words);
    }
}

#[test]
fn rows_in_another_order_and_windows_line_ends_verify() {
    let folder = Folder::certified("max_size = 2\ncuts = 2");
    let data = applicants(300);
    let (header, rows) = data.split_once('\n').unwrap();
    folder.write("data.csv", [header].into_iter().chain(rows.lines().rev()).collect::<Vec<_>>().join("\r\n"));
    let formula = folder.last_proof() + ".cnf";
    folder.write(&formula, fs::read_to_string(folder.path(&formula)).unwrap().replace('\n', "\r\n"));
    let ended = folder.run("verify out --data data.csv --json --quiet");
    assert_eq!(serde_json::from_str::<Value>(&ended.text).unwrap()["verified"], true);
}

fn saved_answers(folder: &Folder) -> String {
    let mut entries = fs::read_dir(folder.path("out/samples")).unwrap().map(|entry| entry.unwrap().path());
    let run = entries.find(|path| path.is_dir()).unwrap();
    let mut files = fs::read_dir(run).unwrap().map(|entry| entry.unwrap().path());
    fs::copy(
        files.find(|path| path.extension() == Some("csv".as_ref())).unwrap(),
        folder.path("answers.csv"),
    )
    .unwrap();
    "verify out --data answers.csv".into()
}

#[test]
fn a_black_box_is_verified_against_its_saved_answers() {
    for cuts in ["3", "'all'"] {
        let options =
            BLACK_BOX.replace("cuts = 3", &format!("cuts = {cuts}")).replace("size = 2", "size = 1");
        let folder = Folder::new(&format!("{options}\n[[input]]\nname = 'x'\nuniform = [0, 99]"));
        let ended = folder.run("explain spec.toml --certify --out out");
        let advice =
            ended.text.lines().find_map(|line| line.split_once("To check them: paretree ")).unwrap().1;
        folder.run(advice).expect(0, "\nVERIFIED");
        folder.run(&advice.replace("verify out", "verify out/report.json")).expect(0, "\nVERIFIED");
    }
    let folder = Folder::certified(&format!("label = 'decision'\n{BLACK_BOX}"));
    let verify = saved_answers(&folder);
    folder.run(&verify).expect(3, "see --pool");
    folder.run(&format!("{verify} --pool data.csv")).expect(0, "\nVERIFIED");
}

#[test]
fn a_run_that_cannot_be_certified_asks_nothing() {
    let folder = Folder::new("data = 'data.csv'\nblackbox.command = ['touch', 'asked']");
    folder.run("explain spec.toml --certify").expect(2, "needs --out");
    fs::create_dir(folder.path("out")).unwrap();
    folder.write("out/certificate", "mine");
    folder.run("explain spec.toml --certify --out out").expect(2, "in the way");
    assert!(!folder.path("asked").exists());
}

/// The search proves this front at once, and the SAT solver would need hours.
fn out_of_reach() -> Folder {
    let folder = Folder::new("data = 'data.csv'\nmax_depth = 3");
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut row = || (0..13).map(|_| rng.random_range(0..2).to_string()).collect::<Vec<_>>().join(",") + "\n";
    folder.write(
        "data.csv",
        "a,b,c,d,e,f,g,h,i,j,k,l,y\n".to_owned() + &(0..400).map(|_| row()).collect::<String>(),
    );
    folder
}

#[test]
fn steps_past_the_time_limit_are_named() {
    let folder = out_of_reach();
    let open = "no tree of cost at most 7 has a loss below";
    let explained = folder.run("explain spec.toml --certify --out out --time-limit 1 --quiet --threads 1");
    explained.expect(0, "fewer --cuts");
    for (ended, status) in [(explained, 0), (folder.run("verify out"), 3)] {
        ended.expect(status, open);
        ended.expect(status, "NOT CERTIFIED (time limit)");
    }
    assert!(!folder.path("out/certificate/tree-cost-7.drat").exists());
}

#[test]
fn an_interrupt_keeps_what_was_proven() {
    let folder = out_of_reach();
    let mut command = folder.command("explain spec.toml --certify --out out");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path(REPORT).exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.by_ref().filter(|line| line.as_ref().unwrap().ends_with("(interrupted)")).count() > 0);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    folder.run("verify out").expect(3, "NOT CERTIFIED (interrupted)");
}

#[test]
fn a_new_certificate_replaces_the_old_and_nothing_else() {
    let folder = Folder::certified(&format!("max_size = 4\n{DECLARED}"));
    let stale = folder.last_proof() + ".drat";
    folder.write("out/certificate/mine.cnf", "");
    folder.run("explain spec.toml --out out --max-size 1").expect(0, "");
    folder.run("verify out").expect(1, "limits");
    folder.run("explain spec.toml --out out --max-size 1 --certify").expect(0, "");
    folder.run("verify out").expect(0, "\nVERIFIED");
    assert!(folder.path("out/certificate/mine.cnf").exists() && !folder.path(&stale).exists());
    let names = fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.into_iter().all(|name| !name.to_string_lossy().starts_with('.')));
}

/// A stored proof fits only its own formula. If this fails, raise `certificate::FORMAT` with the hash.
#[test]
fn the_formulas_are_those_of_this_format() {
    let folder = Folder::certified(&format!("class = 'all'\nmax_size = 3\nmin_leaf = 9\n{DECLARED}"));
    let files = fs::read_dir(folder.path("out/certificate")).unwrap().map(|entry| entry.unwrap().path());
    let mut formulas: Vec<_> = files.filter(|path| path.extension() == Some("cnf".as_ref())).collect();
    formulas.sort();
    let hash = Sha256::digest(formulas.iter().flat_map(|path| fs::read(path).unwrap()).collect::<Vec<_>>());
    assert_eq!((paretree::certificate::FORMAT, hex::encode(&hash[..8]).as_str()), (1, "6af4237133852c1a"));
}
