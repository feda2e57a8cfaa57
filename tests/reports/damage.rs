//! A damaged or newer report is refused with the cause. One that is accepted works in every view.

use paretree::Error;
use paretree::export::{Format, export};
use paretree::render::{self, Style, Words};
use paretree::report::{Branches, Report};
use paretree::table::{self, Reading};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::{all_classes, applicants};

#[track_caller]
pub fn refusal(text: &str) -> String {
    let Err(Error::Input(message)) = Report::from_json(text) else { panic!("not refused") };
    message
}

#[test]
fn a_report_reads_back_as_it_was() {
    let report = all_classes();
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
}

#[test]
fn the_first_release_s_reports_still_open() {
    let report = Report::from_json(include_str!("format-1.json")).unwrap();
    assert_eq!(report.fronts().count(), 4);
    use_every_view(&report);
}

#[test]
fn refusals_name_the_cause() {
    let text = all_classes().to_json();
    assert!(refusal(r#"{"format": 3, "front": "of a new shape"}"#).contains("install a newer paretree"));
    assert!(refusal(&text[..text.len() / 2]).contains("EOF"));
    assert!(refusal("age,income\n").contains("not a paretree report"));
    assert!(refusal(&format!("{{\"format\": 1, \"x\": {}", "[".repeat(100_000))).contains("damaged"));
    let cases = [
        ("/front/2/model/nodes/1/branches/0", json!({"node": 0}), "leads backwards"),
        ("/front/1/model/nodes/0/predicate", json!(99), "no predicate 99"),
        ("/front/1/model/nodes/0/branches", json!([]), "do not fit its predicate"),
        ("/front/1/errors", json!(0), "does not fit its errors"),
        ("/front/1/correctness", json!(0.999), "does not fit its loss"),
        ("/predicates/0/cuts", json!([60, 35]), "ascending"),
        ("/front", json!([]), "no point"),
    ];
    for (place, value, cause) in cases {
        let mut report: Value = serde_json::from_str(&text).unwrap();
        *report.pointer_mut(place).unwrap() = value;
        assert!(refusal(&report.to_string()).contains(cause), "{}", refusal(&report.to_string()));
    }
}

fn use_every_view(report: &Report) {
    let inputs = table::parse("inputs", applicants(5, 10).into(), &Reading::default()).unwrap().0;
    render::summary(report, Style::Ansi, false);
    render::page(report).unwrap();
    for front in report.fronts() {
        let point = front.points.last().unwrap();
        render::point_text(report, front, point, Style::Plain);
        for format in [Format::Python, Format::Rust, Format::Sql, Format::Csv, Format::Markdown, Format::Dot]
        {
            _ = export(report, front, point, format);
        }
        if let Ok(branches) = Branches::new(&report.predicates, [&point.model], &inputs) {
            assert_eq!(branches.apply(&point.model).labels().len(), 10);
            Words(report).why(&point.model, |id| branches.branch(id, 0));
        }
    }
}

fn mutate(value: &mut Value, rng: &mut ChaCha8Rng) {
    let descend = rng.random_bool(0.93);
    match value {
        Value::Array(items) if descend && !items.is_empty() => mutate(items.choose_mut(rng).unwrap(), rng),
        Value::Object(fields) if descend && !fields.is_empty() => {
            mutate(fields.values_mut().choose(rng).unwrap(), rng)
        }
        Value::Array(items) if !items.is_empty() => match rng.random_range(0..3) {
            0 => _ = items.pop(),
            1 => items.push(items[0].clone()),
            _ => items.reverse(),
        },
        Value::Number(_) => {
            let numbers = json!([0, 1, 2, 3, -1, 0.5, 1e300, -1e300, 1e-300, u32::MAX, 1u64 << 50, u64::MAX]);
            *value = numbers.as_array().unwrap().choose(rng).unwrap().clone();
        }
        Value::String(text) => {
            *text = ["", " ", "deny", "\0\u{1b}", "tree", "set", "age"].choose(rng).unwrap().to_string()
        }
        Value::Bool(flag) => *flag ^= true,
        _ => *value = Value::Null,
    }
}

#[test]
fn no_damage_causes_a_panic() {
    assert_no_damage_panics(&serde_json::from_str(include_str!("format-1.json")).unwrap());
}

pub fn assert_no_damage_panics(sound: &Value) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let (mut damaged, mut rng) = (sound.clone(), ChaCha8Rng::seed_from_u64(seed));
        (0..rng.random_range(1..3)).for_each(|_| mutate(&mut damaged, &mut rng));
        match Report::from_json(&damaged.to_string()) {
            Ok(report) => {
                use_every_view(&report);
                accepted += 1;
            }
            Err(error) => assert!(matches!(error, Error::Input(_))),
        }
    }
    assert!(accepted > 0 && accepted < rounds);
}
