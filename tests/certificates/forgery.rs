//! Each field that a reader trusts is altered, with as many others as it takes to keep the story straight.

use std::fs;

use serde_json::json;

use super::*;

type Alter<'a> = &'a dyn Fn(&mut Value, &mut Value);

fn trees_and_sets() -> Folder {
    Folder::certified(&format!("class = ['tree', 'set']\nmax_size = 3\n{DECLARED}"))
}

fn add(number: &mut Value, more: i64) {
    *number = json!(number.as_i64().unwrap() + more);
}

fn items(list: &mut Value) -> &mut Vec<Value> {
    list.as_array_mut().unwrap()
}

fn assert_rejected(folder: &Folder, arguments: &str, forgeries: &[(&str, Alter)]) {
    for (reason, alter) in forgeries {
        folder.run_altered(arguments, alter).expect(1, reason);
    }
}

#[test]
fn altered_models_and_scores() {
    let flatter = |report: &mut Value, _: &mut Value| {
        let point = &mut report["front"][0];
        let wrong = items(&mut point["confusion"]).iter().position(|cell| cell[0] != cell[1]).unwrap();
        let right = items(&mut point["confusion"]).iter().position(|cell| cell[0] == cell[1]).unwrap();
        add(&mut point["confusion"][wrong][2], -1);
        add(&mut point["confusion"][right][2], 1);
        add(&mut point["errors"], -1);
        add(&mut point["loss"], -1);
        point["correctness"] = json!(1.0 - point["loss"].as_f64().unwrap() / 300.0);
    };
    let nudge = |share: &mut Value| *share = json!(share.as_f64().unwrap() - 1e-7);
    let forgeries: &[(&str, Alter)] = &[
        ("its loss on the cells is", &flatter),
        ("its loss on the cells is", &|report, _| {
            let negated =
                &mut report["other_classes"][0]["front"][1]["model"]["rules"][0]["when"][0]["negated"];
            *negated = json!(*negated == false);
        }),
        ("its tests cost", &|report, _| add(&mut items(&mut report["front"]).last_mut().unwrap()["cost"], 1)),
        ("its size", &|report, _| add(&mut report["front"][1]["size"], 1)),
        ("does not fit its errors", &|report, _| add(&mut report["front"][1]["errors"], -1)),
        ("its correctness is wrong", &|report, _| nudge(&mut report["front"][1]["correctness"])),
        ("its explainability", &|report, _| nudge(&mut report["front"][1]["explainability"])),
        ("its leaves", &|report, _| add(&mut report["front"][1]["leaves"][0]["agreeing"], -1)),
        ("its leaves", &|report, _| {
            add(&mut report["other_classes"][0]["front"][1]["leaves"][0]["samples"], 1)
        }),
        ("its confusion matrix is not", &|report, _| {
            let mut wrong =
                items(&mut report["front"][0]["confusion"]).iter_mut().filter(|cell| cell[0] != cell[1]);
            add(&mut wrong.next().unwrap()[2], 1);
            add(&mut wrong.next().unwrap()[2], -1);
        }),
        ("the floor", &|report, _| add(&mut report["floor"], 1)),
        ("labels", &|report, _| items(&mut report["labels"]).swap(0, 1)),
        ("samples", &|_, certificate| add(&mut certificate["cells"][0]["counts"][0][1], 1)),
        ("weights", &|_, certificate| certificate["cells"][0]["weighted"] = json!([0, []])),
    ];
    assert_rejected(&trees_and_sets(), "verify out", forgeries);
}

#[test]
fn altered_predicates_and_limits() {
    let widen = |limits: &mut Value| limits["max_size"] = json!(4);
    let forgeries: &[(&str, Alter)] = &[
        ("predicate 0 of the report", &|report, _| report["predicates"][0]["cuts"][0] = json!(36)),
        ("predicate 0 of the report", &|report, _| report["predicates"][0]["cost"] = json!(1)),
        ("predicate 0 of the report", &|report, _| report["predicates"][0]["column"] = json!("height")),
        ("predicate 0 of the report", &|report, _| report["predicates"][0]["missing"] = json!(["40"])),
        ("not those of the report's options", &|report, certificate| {
            report["predicates"][0]["cuts"][0] = json!(36);
            certificate["features"][0]["predicate"]["cuts"][0] = json!(36);
        }),
        ("not those of the report's options", &|report, _| {
            items(&mut report["run"]["options"]["predicate"]).push(json!({"column": "debt", "cuts": [1]}));
        }),
        ("not the certificate's", &|report, _| widen(&mut report["limits"])),
        ("not the certificate's", &|report, _| report["limits"] = Value::Null),
        ("not the certificate's", &|report, _| report["other_classes"][0]["limits"]["max_rules"] = json!(9)),
        ("not those of the report's options", &|report, _| widen(&mut report["run"]["options"])),
        ("its explainability", &|report, certificate| {
            widen(&mut report["run"]["options"]);
            widen(&mut report["limits"]);
            widen(&mut certificate["limits"][0]);
        }),
        ("not within the limits", &|report, certificate| {
            report["run"]["options"]["min_leaf"] = json!(200);
            report["limits"]["min_leaf"] = json!(200);
            certificate["limits"][0]["min_leaf"] = json!(200);
        }),
        ("classes", &|report, _| report["other_classes"] = json!([])),
        ("max_loss", &|report, _| report["max_loss"] = json!(5)),
    ];
    assert_rejected(&trees_and_sets(), "verify out", forgeries);
}

/// Takes out the second tree, and lets the constant's bound reach over its costs.
fn hide_point(report: &mut Value, certificate: &mut Value) {
    items(&mut report["front"]).remove(1);
    items(&mut report["lower_bounds"]).remove(0);
    items(&mut certificate["steps"]).remove(0);
    report["lower_bounds"][0][1] = report["front"][0]["loss"].clone();
    certificate["steps"][0]["loss"] = report["front"][0]["loss"].clone();
}

#[test]
fn altered_fronts_and_bounds() {
    let folder = trees_and_sets();
    let forgeries: &[(&str, Alter)] = &[
        ("a point or a bound is missing", &|report, _| _ = items(&mut report["front"]).remove(1)),
        ("a point or a bound is missing", &|report, _| _ = items(&mut report["front"]).pop()),
        ("a point or a bound is missing", &|report, _| {
            _ = items(&mut report["other_classes"][0]["front"]).pop()
        }),
        ("of cost 0 is missing", &|report, _| _ = items(&mut report["front"]).remove(0)),
        ("do not end at the highest cost", &|report, _| {
            items(&mut report["front"]).pop();
            items(&mut report["lower_bounds"]).pop();
        }),
        ("beats its lower bound", &|report, _| add(&mut report["lower_bounds"][1][1], 1)),
        ("called incomplete", &|report, _| report["complete"] = json!(false)),
        ("`optimal` false", &|report, _| report["front"][1]["optimal"] = json!(false)),
        ("`optimal` true", &|report, certificate| {
            report["complete"] = json!(false);
            add(&mut report["lower_bounds"][1][1], -1);
            add(&mut certificate["steps"][1]["loss"], -1);
        }),
        ("not the certificate's steps", &|_, certificate| _ = items(&mut certificate["steps"]).pop()),
        ("not the certificate's steps", &|_, certificate| add(&mut certificate["steps"][1]["loss"], -1)),
        ("is not the formula", &hide_point),
        ("counting does not show", &|report, certificate| {
            hide_point(report, certificate);
            certificate["steps"][0]["basis"] = json!("counting");
        }),
    ];
    assert_rejected(&folder, "verify out", forgeries);
    let owning_up = |report: &mut Value, certificate: &mut Value| {
        hide_point(report, certificate);
        certificate["steps"][0]["basis"] = json!("time-limit");
    };
    folder.run_altered("verify out", owning_up).expect(3, "NOT CERTIFIED");
}

#[test]
fn altered_proofs_and_formulas() {
    let folder = Folder::certified("max_size = 3\ncuts = 4");
    let [formula, proof] = [".cnf", ".drat"].map(|extension| folder.last_proof() + extension);
    let whole = fs::read(folder.path(&proof)).unwrap();
    let forgeries: [(&[u8], _); 5] = [
        (b"a\0", "does not prove"),
        (&whole[..whole.len() / 2], "ends before its conclusion"),
        (b"", "ends before its conclusion"),
        (b"s VERIFIED\n", "not binary DRAT"),
        (b"a\xfe\xff\xff\xff\x07\0a\0", "a variable that its formula lacks"),
    ];
    for (forged, reason) in forgeries {
        folder.write(&proof, forged);
        folder.run("verify out").expect(1, reason);
    }
    // This proof is right for this formula.
    folder.write(&proof, b"a\0");
    folder.write(&formula, "p cnf 1 2\n1 0\n-1 0\n");
    folder.run("verify out").expect(1, "is not the formula");
    fs::remove_file(folder.path(&formula)).unwrap();
    folder.run("verify out").expect(1, "cannot read");
}

#[test]
fn altered_samples() {
    let (folder, data) = (Folder::certified("max_size = 2\ncuts = 2"), applicants(300));
    let forgeries = [
        (data.replacen("deny", "approve", 1), "do not give the certificate's cells"),
        (data.replacen("north", "east", 1), "do not give the certificate's cells"),
        (data.replace("deny", "reject"), "other labels"),
        (applicants(299), "299 samples"),
    ];
    for (forged, reason) in forgeries {
        folder.write("forged.csv", forged);
        folder.run("verify out --data forged.csv").expect(1, reason);
    }
    let forgeries: &[(&str, Alter)] = &[
        ("not those that the report's options give", &|report, _| {
            report["run"]["options"]["cuts"] = json!(9)
        }),
        ("meet missing", &|report, _| report["meet_unlisted"] = json!([0])),
        ("another label column", &|report, _| report["label"] = json!("region")),
    ];
    assert_rejected(&folder, "verify out --data data.csv", forgeries);
}

#[test]
fn fronts_that_no_step_covers() {
    let forgeries: &[(&str, Alter)] = &[
        ("no certificate covers", &|report, _| {
            report["fairness"] = json!({"complete": true, "front": report["front"]});
        }),
        ("NOT VERIFIED", &|report, _| report["front"][1]["hybrid"] = report["front"][0].clone()),
    ];
    let folder = Folder::certified("max_size = 1\ncuts = 2\nmeasure = 'balanced-accuracy'");
    assert_rejected(&folder, "verify out", forgeries);
}

#[test]
fn a_column_that_was_left_out_in_secret() {
    let folder = Folder::certified("max_size = 2\ncuts = 2\nignore = 'age'");
    std::fs::remove_file(folder.path("out/report.html")).unwrap();
    let hide = |report: &mut Value, _: &mut Value| report["run"]["options"]["ignore"] = json!([]);
    folder.run_altered("verify out", hide).expect(0, "predicates, on: income, region\n");
    folder
        .run_altered("verify out --data data.csv", hide)
        .expect(1, "not those that the report's options give");
    let posing = |report: &mut Value, certificate: &mut Value| {
        hide(report, certificate);
        report["queries"] = json!(300);
    };
    folder.run_altered("verify out --data data.csv", posing).expect(3, "not chosen again");
}

#[test]
fn an_edited_page_is_named() {
    let folder = Folder::certified("max_size = 2\ncuts = 2");
    let page = std::fs::read_to_string(folder.path("out/report.html")).unwrap();
    folder.write("out/report.html", page.replace("approve", "deny"));
    folder.run("verify out").expect(3, "report.html does not show what report.json holds");
    let of_another_version = |_: &mut Value, certificate: &mut Value| certificate["drawn_by"] = Value::Null;
    folder.run_altered("verify out", of_another_version).expect(0, "report.html, which is not what");
}
