//! Ensembles from end to end: options, wording, certificates and damaged reports.

use paretree::model::Model;
use paretree::render::{self, Style};
use paretree::report::Report;
use serde_json::{Value, json};

use crate::commands::Stored;
use crate::damage::{assert_no_damage_panics, refusal};
use crate::explain;

/// Every combination of three answers, labelled by their majority.
fn jury() -> String {
    let row = |bits: u32| {
        let verdict = if bits.count_ones() >= 2 { "yes" } else { "no" };
        format!("{},{},{},{verdict}\n", bits & 1, bits >> 1 & 1, bits >> 2)
    };
    "age,income,debt,verdict\n".to_owned() + &(0..8).map(row).collect::<String>()
}

fn jury_report() -> Report {
    explain("ensemble = 3", &jury())
}

#[test]
fn a_vote_is_shown_applied_and_evaluated() {
    let report = jury_report();
    let costs: Vec<_> = report.first.points.iter().map(|point| (point.cost, point.errors)).collect();
    assert_eq!((report.format, costs), (2, vec![(0, 4), (1, 2), (3, 0)]));
    assert!(matches!(report.first.points[1].model, Model::Tree(_)));
    let text = render::model_text(&report, &report.first.points[2], Style::Plain);
    assert!(
        text.starts_with("member 1\n  ├─ age") && text.ends_with("the answer with the most votes wins\n"),
        "{text}"
    );

    let stored = Stored::new(&report, &jury());
    assert_eq!(stored.output("predict report.json table.csv"), "no\nno\nno\nyes\nno\nyes\nyes\nyes\n");
    let why = stored.output("predict report.json table.csv --why");
    let fourth = why.lines().nth(3).unwrap();
    assert!(
        fourth.starts_with("yes\t2 of 3 votes: member 1 says yes (age")
            && fourth.contains("member 3 says no (debt"),
        "{why}"
    );
    assert!(stored.output("show report.json --cost 3").contains("Vote of 3 trees with 3 tests"));
    assert!(stored.output("evaluate report.json table.csv").contains("100"));
}

#[test]
fn only_reports_that_allow_ensembles_change() {
    let (plain, one) = (explain("", &jury()), explain("ensemble = 1", &jury()));
    assert!(plain == one && plain.format == 1);
    assert!(!plain.to_json().contains("ensemble") && !plain.to_json().contains("member"));
}

#[test]
fn weighted_errors_work_and_other_measures_are_refused() {
    let stored = Stored::new(&jury_report(), &jury());
    for options in ["--label-weights yes=3", "--measure balanced-accuracy", "--class all --engine maxsat"] {
        stored.output(&format!("explain table.csv --label verdict --ensemble 3 --out out {options}"));
        let report = Report::read(&stored.0.path().join("out")).unwrap();
        assert!(report.fronts().all(|front| front.complete && front.points.last().unwrap().size == 3));
        assert_eq!(stored.output("predict out table.csv"), stored.output("predict report.json table.csv"));
    }
    let refusals = [
        ("--ensemble 0", "from 1 to 99"),
        ("--ensemble 100", "from 1 to 99"),
        ("--ensemble 3 --measure f1 --positive yes", "takes only --measure accuracy or"),
        ("--ensemble 3 --cost-per-sample", "takes only --measure accuracy or"),
        ("--ensemble 3 --engine search --min-leaf 2", "use --engine auto or maxsat"),
        ("--ensemble 3 --part 1/2 --out part", "cannot be split"),
    ];
    for (options, cause) in refusals {
        let (status, _, errors) = stored.run(&format!("explain table.csv --label verdict {options}"));
        assert!(status == 2 && errors.contains(cause), "{options}: {errors}");
    }
}

/// `rate` or `drat-trim` must be on PATH.
#[test]
fn a_certificate_covers_every_vote() {
    let stored = Stored::new(&jury_report(), &jury());
    stored.output("explain table.csv --label verdict --class all --ensemble 3 --certify --out out");
    assert!(stored.output("verify out").contains("VERIFIED"));

    // The proofs of single trees must not pass for those of ensembles, which beat them.
    stored.output("explain table.csv --label verdict --max-size 4 --certify --out single");
    let edit = |file: &str, change: &dyn Fn(&mut Value)| {
        let path = stored.0.path().join("single").join(file);
        let mut value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        change(&mut value);
        std::fs::write(path, value.to_string()).unwrap();
    };
    edit("report.json", &|report| {
        (report["format"], report["limits"]["ensemble"], report["run"]["options"]["ensemble"]) =
            (json!(2), json!(3), json!(3));
    });
    edit("certificate/certificate.json", &|certificate| certificate["limits"][0]["ensemble"] = json!(3));
    let (status, output, errors) = stored.run("verify single");
    assert!(status != 0 && errors.contains("is not the formula"), "{output}{errors}");
}

#[test]
fn a_damaged_ensemble_is_refused_with_the_cause() {
    let report = jury_report();
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
    let sound: Value = serde_json::from_str(&report.to_json()).unwrap();
    let model = &sound["front"][2]["model"];
    let cases = [
        ("/format", json!(1), "which its format does not have"),
        ("/limits/ensemble", json!(2), "more members than its limits allow"),
        ("/limits/ensemble", json!(0), "limit on members is impossible"),
        ("/front/2/model/members", json!([]), "two or more members"),
        ("/front/2/model/members/1", model.clone(), "member 2: it is an ensemble itself"),
        ("/front/2/model/members/1/class", json!("diagram"), "member 2: its model is of another class"),
        ("/front/2/model/members/2/nodes/0/predicate", json!(9), "member 3: there is no predicate 9"),
        ("/front/2/model/ties", json!(["no"]), "must list each label"),
        ("/front/2/model/ties", json!(["no", "yes", "no"]), "must list each label"),
        ("/front/2/leaves/2/member", json!(0), "leaves are not those of its model"),
    ];
    for (place, value, cause) in cases {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let message = refusal(&damaged.to_string());
        assert!(message.contains(cause), "{message}");
    }
    assert_no_damage_panics(&sound);
}
