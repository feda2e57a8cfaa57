//! The figures in a report are those of its models, applied row by row.

use std::collections::BTreeMap;

use paretree::model::{Front, Label, Model, Point, PredicateId};
use paretree::predicate::Vocabulary;
use paretree::report::{Branches, Choice, Findings, Place, Report, Run};
use paretree::spec::{Config, Spec};
use paretree::table::{Samples, Texts};

use crate::{DECLARED, all_classes, applicants, explain, explain_with_samples, votes};

/// The places that cover one row, by the definitions of the classes.
fn covering(model: &Model<String>, branch: &dyn Fn(PredicateId) -> u32) -> Vec<Place> {
    match model {
        Model::Tree(graph) | Model::Diagram(graph) => {
            let mut last = Place::Default;
            graph.walk(branch, |node, _| last = Place::Node(node));
            vec![last]
        }
        Model::List(rules) | Model::Set(rules) => {
            let fired = rules.rules.iter().enumerate().filter(|(_, rule)| rule.fires(branch));
            let most = if matches!(model, Model::List(_)) { 1 } else { usize::MAX };
            let mut places: Vec<_> = fired.take(most).map(|(index, _)| Place::Rule(index)).collect();
            if places.is_empty() || (most > 1 && *model.decide(branch) == rules.default) {
                places.push(Place::Default);
            }
            places
        }
        Model::Ensemble(_) => unreachable!("members are single models"),
    }
}

fn assert_scored_row_by_row(report: &Report, samples: &Samples) {
    let taken: Vec<_> =
        report.predicates.iter().map(|p| p.branches(&samples.inputs).unwrap().of_row).collect();
    for point in report.fronts().flat_map(|front| &front.points) {
        let branches = Branches::new(&report.predicates, [&point.model], &samples.inputs).unwrap();
        let prediction = branches.apply(&point.model);
        let (answers, deciding) = (prediction.labels(), prediction.deciding_leaves());
        let (mut confusion, mut leaves) = (BTreeMap::new(), vec![(0, 0); point.leaves.len()]);
        for (row, &answered) in answers.iter().enumerate() {
            let branch = |id: PredicateId| taken[id.index()][row];
            let (answer, truth) = (point.model.decide(branch), samples.labels.get(row).unwrap());
            assert_eq!(answer, answered);
            assert_eq!(point.leaves[deciding[row] as usize].label, answered);
            let position =
                |label: &str| Label::new(report.labels.iter().position(|own| own == label).unwrap());
            *confusion.entry((position(truth), position(answer))).or_insert(0) += 1;
            for (leaf, counts) in point.leaves.iter().zip(&mut leaves) {
                let member = &point.model.members()[leaf.member.unwrap_or(0)];
                let fits = matches!(leaf.at, Place::Rule(_)) || leaf.label == *member.decide(branch);
                if fits && covering(member, &branch).contains(&leaf.at) {
                    *counts = (counts.0 + 1, counts.1 + u64::from(leaf.label == truth));
                }
            }
        }
        let confusion: Vec<_> =
            confusion.into_iter().map(|((truth, answer), count)| (truth, answer, count)).collect();
        assert_eq!(point.confusion, confusion);
        assert_eq!(point.leaves.iter().map(|leaf| (leaf.samples, leaf.agreeing)).collect::<Vec<_>>(), leaves);
    }
}

#[test]
fn sets_of_rows_give_what_single_rows_give() {
    for (seed, rows) in [1, 63, 64, 65, 128, 300].into_iter().enumerate() {
        let spec = format!("class = 'all'\nmax_size = 4\n{DECLARED}");
        let (report, samples) = explain_with_samples(&spec, &applicants(seed as u64, rows));
        assert_scored_row_by_row(&report, &samples);
    }
}

#[test]
fn votes_are_counted_alike() {
    let (report, samples) = votes();
    assert_scored_row_by_row(&report, &samples);
}

#[test]
fn many_rows_and_many_labels_are_counted_alike() {
    let rows = (0..21_000).map(|row| format!("{},{},kind {}\n", row % 40, row % 7, row % 40 / 2));
    let table = "x,y,kind\n".to_owned() + &rows.collect::<String>();
    let (report, samples) = explain_with_samples("max_size = 2\ncuts = 4", &table);
    assert_scored_row_by_row(&report, &samples);
}

#[test]
fn a_wrong_count_from_an_engine_is_refused() {
    let (_, samples) = explain_with_samples("max_size = 1", &applicants(1, 50));
    let config = Config::new(Spec::parse("data = 'unread.csv'").unwrap()).unwrap();
    let vocabulary = Vocabulary::choose(&samples.inputs, &config.predicates).unwrap();
    let problem = config.problem(vocabulary.merge(&samples).unwrap(), &config.classes[0]);
    let constant = problem.best_constant();
    let front = Front::from_constant(Point { loss: constant.loss - 1, ..constant }, 1, 0);
    let findings = Findings {
        samples: &samples,
        label: None,
        predicate: &|id| vocabulary.predicate(id),
        fronts: vec![(&problem, &front)],
        examples: 0,
        run: Run::default(),
    };
    assert!(Report::assemble(findings).unwrap_err().to_string().contains("the engine counted"));
}

#[test]
fn rows_are_kept_only_on_request() {
    assert_eq!(explain("max_size = 2", &applicants(1, 100)).examples, None);
    let report = all_classes();
    let examples = report.examples.as_ref().unwrap();
    for point in report.fronts().flat_map(|front| &front.points) {
        assert_eq!(point.examples.len(), 2);
        assert!(point.examples.iter().all(|&(row, answer)| examples.rows[row].1 != answer));
    }
}

#[test]
fn points_are_chosen_by_the_stated_rules() {
    // Each test sets aside one more label: the errors are 43, 13, 3, 1 and 0.
    let rows =
        [57, 30, 10, 2, 1].iter().enumerate().map(|(x, &count)| format!("{x},kind {x}\n").repeat(count));
    let report = explain("max_size = 4", &("x,kind\n".to_owned() + &rows.collect::<String>()));
    let cost = |choice| report.first.choose(choice).map(|point| point.cost).ok();
    assert_eq!(report.recommended().1.cost, 2);
    assert_eq!(
        (cost(Choice::Last), cost(Choice::Cost(3)), cost(Choice::Cost(99))),
        (Some(4), Some(3), Some(4))
    );
    assert_eq!(
        [0.57, 0.87, 0.871, 1.1].map(|least| cost(Choice::Correctness(least))),
        [Some(0), Some(1), Some(2), None]
    );
}

#[test]
fn evaluation_shows_drift_and_nothing_else() {
    let spec = format!("max_size = 3\n{DECLARED}");
    let report = explain(&spec, &applicants(1, 2000));
    let (_, mut fresh) = explain_with_samples(&spec, &applicants(2, 2000));
    let before = report.evaluate(&fresh, 0.05).unwrap();
    assert!(before.points.iter().all(|score| !score.changed));
    assert!(before.points.iter().all(|score| {
        score.interval.is_some_and(|limits| (limits.low..limits.high).contains(&score.correctness))
    }));

    fresh.labels.names.iter_mut().for_each(|name| *name = name.to_uppercase());
    assert_eq!(report.evaluate(&fresh, 0.05).unwrap(), before);

    let stricter = (0..2000).map(|row| if row % 4 == 0 { "block" } else { fresh.labels.get(row).unwrap() });
    fresh.labels = stricter.collect::<Texts>();
    let after = report.evaluate(&fresh, 0.05).unwrap();
    assert!(after.points.last().unwrap().changed);
    assert_eq!(after.unknown_labels, ["block"]);
}

#[test]
fn a_front_is_complete_within_the_region_that_was_asked_for() {
    let mut report = explain(&format!("max_size = 3\n{DECLARED}"), &applicants(1, 400));
    let losses: Vec<_> = report.first.points.iter().map(|point| point.errors).collect();
    // As if the search had only ruled out, at cost 1, all that are as good as the model of cost 2.
    report.first.points.remove(1);
    report.first.lower_bounds[1].1 = (losses[2] + 1).into();
    report.restrict(losses[2]);
    assert!(report.first.complete);
    report.restrict(losses[2] + 1);
    assert!(!report.first.complete);
}
