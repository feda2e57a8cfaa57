//! `smallest` and `inspect` from end to end, and the certificates of the former.

use serde_json::json;

use super::*;

/// Two exclusive ors, of which `x` says which applies. No support set needs `x`, but it saves a question.
fn with_a_selector() -> Folder {
    let mut text = String::from("a1,a2,b1,b2,x,y\n");
    for (x, first, second) in itertools::iproduct!(0..2, 0..2, 0..2) {
        let (a, b) = if x == 0 { ([first, second], [0, 0]) } else { ([0, 0], [first, second]) };
        writeln!(text, "{},{},{},{},{x},{}", a[0], a[1], b[0], b[1], first == second).unwrap();
    }
    with_table(&text)
}

fn with_table(text: &str) -> Folder {
    let folder = Folder::new("");
    folder.write("data.csv", text);
    folder
}

fn printed(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("{arguments} --json --quiet")).text).unwrap()
}

#[test]
fn the_shallowest_tree_needs_a_column_that_no_minimal_support_set_has() {
    let folder = with_a_selector();
    let found = printed(&folder, "inspect data.csv --supports 5");
    assert_eq!(found["minimal_supports"]["sets"], json!([["a1", "a2", "b1", "b2"]]));
    assert_eq!(
        found["support"],
        json!({"columns": ["a1", "a2", "b1", "b2"], "lower_bound": 4, "optimal": true})
    );
    assert_eq!([&found["cells"], &found["floor"], &found["largest_difference"]["columns"]], [8, 0, 4]);
    for (flags, by, least) in [("size", "size", 6), ("depth", "depth", 3), ("depth --ignore x", "depth", 4)] {
        let report = printed(&folder, &format!("smallest data.csv --by {flags}"));
        assert_eq!(report["smallest"], json!({"by": by, "found": least, "lower_bound": least}));
        assert_eq!((report["front"].as_array().unwrap().len(), &report["complete"]), (1, &json!(true)));
    }
}

#[test]
fn every_class_is_certified_and_applied() {
    let folder = with_a_selector();
    let classes =
        ["tree", "diagram", "list", "set", "tree --by depth", "diagram --by depth", "tree --ensemble 3"];
    for class in classes {
        folder.run(&format!("smallest data.csv --class {class} --certify --out out")).expect(0, "proven");
        let proof = if class.ends_with("depth") {
            "of depth at most 2 has a loss below 1: by proof"
        } else {
            "by proof"
        };
        let verified = folder.run("verify out --data data.csv");
        verified.expect(0, "\nVERIFIED");
        verified.expect(0, proof);
        let labels = folder.run("predict out/report.json data.csv --quiet").text;
        assert_eq!(labels, "true\nfalse\nfalse\ntrue\n".repeat(2));
    }
}

#[test]
fn a_claim_beyond_the_proofs_is_rejected() {
    let folder = with_a_selector();
    folder.run("smallest data.csv --certify --out out").expect(0, "Certified");
    let lies: [fn(&mut Value, &mut Value); 3] = [
        |report, _| report["smallest"] = json!({"by": "depth", "found": 4, "lower_bound": 4}),
        |report, _| report["smallest"] = json!({"by": "size", "found": 5, "lower_bound": 5}),
        |report, _| report["smallest"] = Value::Null,
    ];
    lies.into_iter().for_each(|lie| folder.run_altered("verify out", lie).expect(1, "NOT VERIFIED"));
    folder.run("smallest data.csv --by depth --certify --out out").expect(0, "Certified");
    let without_depth =
        |_: &mut Value, certificate: &mut Value| _ = certificate["steps"].as_array_mut().unwrap().pop();
    folder.run_altered("verify out", without_depth).expect(1, "steps");
}

#[test]
fn conflicts_are_named_by_line_and_ties_accept_either_label() {
    let folder = with_table("size,kind,y\n1,a,low\n\n2,a,high\n3,,low\n2,a,low\n4,b,high\n");
    let refused = folder.run("smallest data.csv");
    refused.expect(2, "line 4 (labelled");
    refused.expect(2, "line 6 (labelled");
    refused.expect(2, "--allow-floor");
    folder
        .run("smallest data.csv --allow-floor --certify --out out")
        .expect(0, "fewest possible errors: size 1");
    folder.run("verify out --data data.csv").expect(0, "\nVERIFIED");
    let found = printed(&folder, "inspect data.csv");
    assert_eq!(
        [&found["conflicting_samples"], &found["floor"], &found["largest_domain"]["values"]],
        [2, 1, 4]
    );
}

#[test]
fn missing_values_and_every_threshold_can_be_tested() {
    let rows = (0..200).map(|x| format!("{x},{}\n", if x < 77 { "low" } else { "high" }));
    let folder = with_table(&format!("x,y\n,none\n{}", rows.collect::<String>()));
    for class in ["tree", "diagram", "list", "set"] {
        folder.run(&format!("smallest data.csv --class {class}")).expect(0, "no error: size 2, proven");
    }
    assert_eq!(printed(&folder, "inspect data.csv")["largest_domain"], json!({"column": "x", "values": 201}));
    with_table("x,y\n1,a\n2,a\n")
        .run("smallest data.csv --by depth --certify --out out")
        .expect(0, "depth 0, proven");
}

#[test]
fn a_run_that_ends_early_claims_only_its_bound() {
    let folder = Folder::new("");
    for by in ["size", "depth"] {
        let flags = format!("--allow-floor --by {by} --time-limit 0 --out out");
        folder.run(&format!("smallest data.csv {flags}")).expect(0, "NOT proven");
        let report = folder.json(REPORT);
        assert_eq!([&report["complete"], &report["front"][0]["optimal"]], [false, false]);
        assert_eq!(report["front"][0]["errors"], report["floor"]);
        folder.run("show out --cost 4095").expect(0, "unproven: the least");
        assert!(fs::read_to_string(folder.path("out/report.html")).unwrap().contains("NOT proven"));
    }
}

#[test]
fn options_that_would_be_ignored_are_refused() {
    let folder = Folder::new(&format!("data = 'data.csv'\n{DECLARED}"));
    folder.write("limited.toml", "data = 'data.csv'\nmax_size = 3");
    let cases = [
        ("smallest spec.toml --allow-floor", "two-way predicates"),
        ("smallest limited.toml", "`max_size`"),
        ("smallest data.csv --class set --by depth", "no depth"),
        ("smallest data.csv --class all", "one class"),
        ("inspect data.csv --cuts 4", "`cuts`"),
    ];
    cases.into_iter().for_each(|(arguments, words)| folder.run(arguments).expect(2, words));
}
