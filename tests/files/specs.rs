//! Specs and flags, and the one value that they become.

use std::collections::BTreeSet;

use clap::{CommandFactory, Parser};
use paretree::model::{Class, Paths, Problem};
use paretree::predicate::{Cuts, Vocabulary};
use paretree::spec::{self, Config, Spec};
use paretree::table::ColumnType;

use crate::{assert_refused, samples};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    spec: Spec,
}

fn flags(line: &str) -> Spec {
    Flags::parse_from(["paretree"].into_iter().chain(line.split_whitespace())).spec
}

fn config(spec: &str, line: &str) -> paretree::Result<Config> {
    Config::new(Spec::parse(spec)?.overlaid(&flags(line))?)
}

fn problem(config: &Config) -> Problem {
    let samples = samples((0..10).fold("x,y\n".to_owned(), |text, x| format!("{text}{x},{}\n", x % 2)));
    let merged = Vocabulary::choose(&samples.inputs, &config.predicates).unwrap().merge(&samples).unwrap();
    config.problem(merged, &config.classes[0])
}

#[test]
fn every_flag_is_a_key_of_the_same_name() {
    let schema = spec::schema();
    let keys: BTreeSet<_> = schema.get("properties").unwrap().as_object().unwrap().keys().cloned().collect();
    let command = Flags::command();
    let flags: BTreeSet<_> =
        command.get_arguments().filter_map(|flag| Some(flag.get_long()?.replace('-', "_"))).collect();
    assert!(flags.len() > 20 && flags.is_subset(&keys), "{:?}", flags.difference(&keys));
}

#[test]
fn flags_override_the_spec_and_leave_the_rest() {
    let spec = "class = 'diagram'\nread_once = true\nmax_size = 5\ncuts = 'all'\nignore = 'id'\n[type]\nzip = 'category'";
    let config = config(spec, "--max-size 6 --cuts 8 --type day=date --memory-limit 2MiB").unwrap();
    let limits = &config.classes[0];
    assert_eq!((limits.class, limits.max_size, limits.paths), (Class::Diagram, 6, Paths::ReadOnce));
    assert_eq!((config.predicates.cuts, config.memory_limit), (Cuts::Quantiles(8), 2 << 20));
    assert_eq!(config.reading.ignore, ["id"]);
    assert_eq!(
        config.reading.types,
        [("day".into(), ColumnType::Date), ("zip".into(), ColumnType::Category)].into()
    );
}

#[test]
fn paths_in_a_spec_are_relative_to_it_and_flags_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("explain.toml");
    std::fs::write(&path, "\u{feff}data = 'rows.csv'\r\nout = 'there'\r\n").unwrap();
    let config = Config::load(Some(&path), &flags("--out here")).unwrap();
    assert_eq!((config.data, config.output.out), (Some(folder.path().join("rows.csv")), Some("here".into())));
    assert_eq!(config.folder, folder.path());
}

#[test]
fn limits_that_are_not_given_follow_from_those_that_are() {
    let cases: [(&str, &[_]); 7] = [
        ("", &[(7, Some(3))]),
        ("--max-size 9", &[(9, None)]),
        ("--max-depth 4", &[(15, Some(4))]),
        ("--class all", &[(7, Some(3)), (4, None), (4, None), (4, None)]),
        ("--class set,diagram,set --max-depth 3", &[(4, None), (7, Some(3))]),
        ("--class list --max-rules 5 --max-rule-length 1", &[(5, None)]),
        ("--class list --max-rules 3", &[(6, None)]),
    ];
    for (line, expected) in cases {
        let classes = config("", line).unwrap().classes;
        assert_eq!(
            classes.iter().map(|limits| (limits.max_size, limits.max_depth)).collect::<Vec<_>>(),
            expected
        );
    }
    let three_way = config("max_depth = 3\n[[predicate]]\ncolumn = 'x'\ncuts = [3, 6]", "").unwrap();
    assert_eq!(problem(&three_way).limits.max_size, 1 + 3 + 9);
}

#[test]
fn a_region_includes_its_edge() {
    for (share, most) in [(0.0, 10), (0.1, 9), (0.3, 7), (0.7, 3), (0.9, 1), (0.91, 0), (1.0, 0)] {
        let config =
            config("max_size = 10", &format!("--min-correctness {share} --min-explainability {share}"))
                .unwrap();
        let problem = problem(&config);
        assert_eq!((config.options(&problem).max_loss, problem.limits.max_cost), (Some(most), Some(most)));
        assert_eq!(problem.limits.max_size, 10);
    }
}

#[test]
fn a_wrong_spec_is_refused_with_the_key_and_the_remedy() {
    let cases: [(&str, &[&str]); 20] = [
        ("max-size = 3", &["unknown key \"max-size\"", "did you mean \"max_size\""]),
        ("[[predicates]]\ncolumn = 'x'", &["did you mean \"predicate\""]),
        ("[[predicate]]\ncolumn = 'x'\n[[predicate]]\ncolum = 'x'", &["number 2", "did you mean \"column\""]),
        ("[[predicate]]\ncolumn = 'x'\nmax_size = 3", &["\"max_size\"", "move it above"]),
        ("label = 'y'\nmax_size = ", &["line 2"]),
        ("max_size = -1", &["`max_size`", "whole number"]),
        ("class = 'forest'", &["`class`", "forest", "diagram"]),
        ("cuts = 0", &["`cuts`", "at least 1"]),
        ("min_correctness = nan", &["--min-correctness", "from 0 to 1"]),
        ("time_limit = -1", &["--time-limit"]),
        ("threads = 0", &["--threads"]),
        ("memory_limit = 'lots'", &["--memory-limit"]),
        ("ordered = true", &["--ordered applies to --class diagram, not to tree"]),
        ("max_size = 4096", &["limit of 4095"]),
        ("max_depth = 4000000000", &["add --max-size"]),
        ("[[predicate]]\ncolumn = 'x'\ncuts = [2, 1]", &["\"x\"", "ascending"]),
        ("[[predicate]]\ncolumn = 'x'\ncuts = [1]\ncost = 0", &["cost must be from 1"]),
        ("[[predicate]]\ncolumn = 'x'\ncuts = [1]\notherwise = 3", &["from 0 to 2"]),
        ("[[predicate]]\ncolumn = 'x'\ngroups = [['a'], ['a']]", &["twice"]),
        ("ignore = 'x'\n[[predicate]]\ncolumn = 'x'", &["--ignore"]),
    ];
    for (spec, parts) in cases {
        assert_refused(config(spec, ""), parts);
    }
}
