//! The report of controllers, and its views.

use clap::ValueEnum;
use paretree::control::{Job, Status};
use paretree::export::{Format, export};
use paretree::render::{self, Style};
use paretree::report::{Choice, Ending, Report};
use serde_json::{Value, json};

use crate::{config, solve};

fn views(report: &Report) -> Vec<String> {
    let mut views = vec![render::summary(report, Style::Plain, true), render::page(report).unwrap()];
    for point in &report.first.points {
        views.push(render::point_text(report, &report.first, point, Style::Plain));
        let formats = Format::value_variants().iter().filter(|&&format| format != Format::Png);
        views.extend(formats.map(|&format| {
            String::from_utf8(export(report, &report.first, point, format).unwrap()).unwrap()
        }));
    }
    views
}

#[test]
fn no_view_speaks_of_samples_or_agreement() {
    for change in ["", "goal = 'safe'", "horizon = 2", "time_limit = 0"] {
        let report = solve(change);
        assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
        for view in views(&report) {
            let found =
                ["sample", "agree", "correct", "black box"].map(|word| view.to_lowercase().contains(word));
            assert_eq!(found, [false; 4], "{change}: {view}");
        }
    }
}

#[test]
fn the_summary_says_what_is_known() {
    let cases = [
        ("", "reaches the target in 3 steps from the worst of 2 starts"),
        ("horizon = 2", "No controller within these limits reaches the target from every start."),
        ("time_limit = 0", "It is complete up to size 0;"),
        ("goal = 'safe'", "stays safe up to the horizon of 20 steps"),
    ];
    for (change, words) in cases {
        let summary = render::summary(&solve(change), Style::Plain, false);
        assert!(summary.contains(words), "{summary}");
    }
    assert!(solve("").first.choose(Choice::Correctness(0.5)).is_err());
}

#[test]
fn names_stay_text() {
    let report = solve("actions = ['<i>', '=1+1']\ncolumn = [{ name = '<script>x', cuts = [3] }]");
    let page = render::page(&report).unwrap();
    assert!(!page.contains("<i>") && !page.contains("<script>x") && page.contains("&lt;script&gt;x"));
    let table = export(&report, &report.first, &report.first.points[1], Format::Csv).unwrap();
    assert!(String::from_utf8(table).unwrap().contains(",'=1+1,3"));
}

#[test]
fn a_point_holds_its_trajectories() {
    let report = solve("");
    let [constant, best] = &report.first.points[..] else { panic!("two points") };
    let endings: Vec<_> = constant.trajectories().iter().map(|path| (path.ending, path.steps)).collect();
    assert_eq!((endings, constant.errors), (vec![(Ending::Failed, 5), (Ending::Reached, 3)], 1));
    assert_eq!(best.trajectories()[1].states, [[6.0], [5.0], [4.0], [3.0]]);
    assert_eq!(best.leaves.iter().map(|leaf| leaf.samples).collect::<Vec<_>>(), [3, 3]);
}

#[test]
fn long_trajectories_are_thinned_and_any_size_of_value_is_drawn() {
    for (horizon, scale) in [(1000, 1.0), (1001, 1e300), (4999, 1e-320), (2000, 0.0)] {
        let config =
            config(&format!("goal = 'safe'\nhorizon = {horizon}\nstarts = [{}]", "[0],".repeat(7))).unwrap();
        let drift = |state: &mut [f64], _| {
            state[0] += scale;
            Ok(Status::Running)
        };
        let report =
            Report::from_json(&Job::new(&config).simulator(&drift).control().unwrap().report.to_json())
                .unwrap();
        let paths = report.first.points[0].trajectories();
        assert!((333..=1001).contains(&paths[0].states.len()) && paths[6].states.is_empty());
        assert!(
            paths[0]
                .timed_states()
                .all(|(step, state)| (state[0] - step as f64 * scale).abs() <= 1e-6 * scale)
        );
        assert_eq!(paths[0].timed_states().last().unwrap().0, horizon);
        assert!(render::page(&report).unwrap().contains("Trajectories"));
    }
}

#[test]
fn a_damaged_report_is_refused() {
    let whole: Value = serde_json::from_str(&solve("").to_json()).unwrap();
    let damages = [
        ("/control", json!(null)),
        ("/control/columns", json!([])),
        ("/control/horizon", json!(2)),
        ("/measure", json!("accuracy")),
        ("/samples", json!(3)),
        ("/front/1/steps", json!(2)),
        ("/front/1/trajectories", json!("none")),
        ("/front/1/trajectories/0/every", json!(0)),
        ("/front/1/trajectories/0/actions/0", json!(2)),
        ("/front/1/trajectories/0/states", json!([[0]])),
    ];
    for (place, value) in damages {
        let mut damaged = whole.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(Report::from_json(&damaged.to_string()).is_err(), "{place}");
    }
}
