//! Conditions and figures read as a person would write them, and say exactly what is tested.

use paretree::model::{Literal, PredicateId, Rule};
use paretree::predicate::{Predicate, Test};
use paretree::render::{self, Percent, Style, Words};
use paretree::report::Report;
use paretree::table::ColumnType;

use crate::{all_classes, explain, many_labels};

fn holding(predicates: Vec<Predicate>, missing: bool, unlisted: bool) -> Report {
    let all = |met: bool| (0..predicates.len()).filter(|_| met).map(PredicateId::new).collect();
    Report {
        meet_missing: all(missing),
        meet_unlisted: all(unlisted),
        predicates,
        ..explain("", "x,y\n1,a\n2,b\n")
    }
}

fn cuts(cuts: &[f64], otherwise: u32) -> Predicate {
    Predicate::new("age", Test::Cuts(cuts.to_vec()), otherwise)
}

fn groups(groups: &[&[&str]], otherwise: u32) -> Predicate {
    let groups = groups.iter().map(|group| group.iter().map(|&value| value.to_owned()).collect());
    Predicate::new("region", Test::Groups(groups.collect()), otherwise)
}

#[test]
fn conditions() {
    const WINDS: &[&[&str]] = &[&["north"], &["east"], &["south", "west", "centre"]];
    let dated = Predicate { kind: Some(ColumnType::Date), ..cuts(&[19_783.0], 0) };
    let cases: [(_, _, &[u32], _); 16] = [
        (cuts(&[35.0, 60.0], 1), (false, false), &[1], "35 ≤ age < 60"),
        (cuts(&[35.0, 60.0], 1), (false, false), &[1, 2], "age ≥ 35"),
        (cuts(&[35.0, 60.0], 1), (false, false), &[0, 2], "age < 35 or age ≥ 60"),
        (cuts(&[35.0, 60.0], 3), (true, false), &[0, 3], "age < 35 or is missing"),
        (cuts(&[35.0, 60.0], 3), (false, false), &[3], "age is missing"),
        (cuts(&[], 1), (true, false), &[0], "age is not missing"),
        (cuts(&[1.5e-7], 0), (false, false), &[0], "age < 1.5e-7"),
        (dated, (false, false), &[1], "age ≥ 2024-03-01"),
        (groups(WINDS, 2), (false, false), &[0, 1], "region is north or east"),
        (groups(WINDS, 2), (false, false), &[1, 2], "region is not north"),
        (groups(WINDS, 2), (true, false), &[2], "region is neither north nor east or is missing"),
        (groups(WINDS, 3), (true, false), &[3], "region is missing"),
        (groups(WINDS, 3), (true, false), &[0, 1, 2], "region is not missing"),
        (groups(&WINDS[..2], 2), (false, true), &[1, 2], "region is not north"),
        (groups(&WINDS[..2], 2), (true, true), &[0, 1], "region is north or east"),
        (groups(&[&["not sure", "a, b"]], 1), (false, true), &[0], "region is “not sure” or “a, b”"),
    ];
    for (predicate, (missing, unlisted), branches, expected) in cases {
        let report = holding(vec![predicate], missing, unlisted);
        assert_eq!(Words(&report).branches(PredicateId(0), branches), expected);
    }
}

#[test]
fn a_rule_joins_its_tests_of_one_column() {
    let report =
        holding(vec![cuts(&[35.0], 0), cuts(&[60.0], 1), groups(&[&["north"], &["east"]], 0)], true, false);
    let literal = |predicate, branch| Literal { predicate: PredicateId(predicate), branch, negated: false };
    let rule = Rule { when: vec![literal(0, 1), literal(2, 0), literal(1, 0)], label: String::new() };
    assert_eq!(Words(&report).rule(&rule), "35 ≤ age < 60 and (region is north or is missing)");
}

#[test]
fn rounding_never_shows_all_or_none() {
    let shown = [0.0, 1e-9, 0.0501, 0.99999, 1.0].map(|share| Percent::rough(share).to_string());
    assert_eq!(shown, ["0%", "<0.1%", "5.0%", ">99.9%", "100%"]);
}

#[test]
fn a_model_is_printed_in_full() {
    let table =
        "age,region,y\n20,north,no\n20,south,no\n50,north,yes\n50,north,yes\n50,south,no\n20,north,no\n";
    let text = render::summary(&explain("class = 'set'\nmax_size = 2", table), Style::Plain, false);
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(lines.contains(&"* 2 2 0 100% 0% proven best".to_owned()), "{text}");
    assert!(lines.iter().any(|line| line.ends_with("→ yes 33.3% of samples 100% agree")), "{text}");
    assert!(lines.contains(&"if no rule applies → no 66.7% of samples 100% agree".to_owned()), "{text}");
}

#[test]
fn unproven_points_are_never_called_best() {
    let mut report = all_classes();
    report.other_classes.clear();
    report.first.complete = false;
    report.first.lower_bounds = vec![(4, report.floor.unwrap())];
    report.first.points.iter_mut().for_each(|point| point.optimal = false);
    let text = render::summary(&report, Style::Plain, false);
    assert!(text.contains("NOT proven complete") && text.contains("unproven: at most"), "{text}");
    assert!(!text.contains("proven best") && !render::page(&report).unwrap().contains(">proven best"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let report = explain("", "\"a\u{1b}[2Jb\",y\nup\u{7},\u{1b}]0;x\ndown,\u{202e}no\n");
    let point = report.first.points.last().unwrap();
    let text = render::summary(&report, Style::Plain, true)
        + &render::point_text(&report, &report.first, point, Style::Plain);
    assert!(text.contains("a\\u{1b}[2Jb") && text.contains("\\u{202e}no"), "{text}");
    assert!(text.chars().all(|char| char == '\n' || !char.is_control()));
}

#[test]
fn three_hundred_labels_stay_readable() {
    let report = many_labels();
    assert!(render::summary(&report, Style::Plain, false).lines().count() < 25);
    let page = render::page(&report).unwrap();
    assert!(page.contains("The commonest confusions") && page.len() < 100_000);
}
