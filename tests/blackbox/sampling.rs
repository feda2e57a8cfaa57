//! How many queries a run makes, and what it claims for them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use paretree::explain::{Event, Job};
use paretree::pac::{GuaranteeKind, IntervalSource};
use paretree::predicate::Test;
use paretree::report::Report;
use paretree::table::{Column, Table, Values};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fixture::{CUTS, INPUTS, black_box, config, explain};

const GRID: &str =
    "[[predicate]]\ncolumn = 'x'\ncuts = [20, 40, 60]\n[[predicate]]\ncolumn = 'y'\ncuts = [0.2, 0.5, 0.7]\n";

fn slanted(input: &[f64]) -> u32 {
    (input[0] / 100.0 + input[1] > 0.7).into()
}

fn coin(input: &[f64]) -> u32 {
    (input[1] * 1e6) as u32 % 2
}

fn epsilon(report: &Report) -> f64 {
    report.claims.guarantee.as_ref().unwrap().epsilon
}

fn fixed_samples(spec: &str) -> f64 {
    Job::new(&config(spec)).black_box(&black_box(coin)).sizing().unwrap().samples
}

#[test]
fn sequential_sampling_saves_where_it_can_and_never_costs_a_tenth_more() {
    let cases = [
        (format!("cuts = 4\nmax_size = 4\n{INPUTS}"), slanted as fn(&[f64]) -> u32, 0.5),
        (format!("max_size = 1\n{INPUTS}{CUTS}"), coin, 1.1),
    ];
    for (spec, rule, ratio) in cases {
        let queries = AtomicU64::new(0);
        let report = explain(&spec, |input| {
            queries.fetch_add(1, Relaxed);
            rule(input)
        });
        assert_eq!(report.claims.queries, Some(queries.into_inner()));
        assert!(
            report.samples as f64 <= ratio * fixed_samples(&spec) && epsilon(&report) <= 0.05,
            "{:?}",
            report.claims
        );
    }
}

#[test]
fn more_labels_than_expected_get_more_samples() {
    let spec = format!("sampling = 'fixed'\nepsilon = 0.1\nmax_size = 2\n{INPUTS}{GRID}");
    let report = explain(&spec, |input| input[0] as u32 / 20);
    assert!(report.samples as f64 > fixed_samples(&spec) && epsilon(&report) <= 0.1, "{:?}", report.claims);
}

#[test]
fn max_queries_is_kept_and_well_used() {
    let run = |options: &str| explain(&format!("{options}\nmax_size = 2\n{INPUTS}{GRID}"), slanted);
    let (few, many) = (run("max_queries = 1000"), run("max_queries = 20000"));
    assert_eq!((few.samples, many.samples), (900, 19_800));
    assert!(epsilon(&many) < 0.04 && epsilon(&few) > 0.1);
    assert!(epsilon(&many) < epsilon(&run("max_queries = 20000\nsampling = 'fixed'")));
    assert!(run("max_queries = 20000\nepsilon = 0.1").samples < 5000);
    let queries = run("max_queries = 3000\nvalidate = 500\nrefine = 5").claims.queries.unwrap();
    assert!((2900..=3000).contains(&queries), "{queries}");
}

#[test]
fn validation_narrows_the_intervals() {
    let run =
        |options: &str| explain(&format!("{options}\nepsilon = 0.1\nmax_size = 2\n{INPUTS}{GRID}"), slanted);
    let (plain, validated) = (run(""), run("validate = 3000"));
    assert_eq!(validated.claims.intervals.unwrap().source, IntervalSource::Validation);
    for (plain, validated) in plain.first.points.iter().zip(&validated.first.points) {
        let (wide, narrow) = (plain.interval.unwrap(), validated.interval.unwrap());
        assert!(plain.model == validated.model && narrow.high - narrow.low < wide.high - wide.low);
    }
}

#[test]
fn the_realizable_bound_is_claimed_only_without_errors() {
    let spec = format!("realizable = true\nmax_size = 1\n[blackbox]\nlabels = [0, 1]\n{INPUTS}{CUTS}");
    let exact = explain(&spec, |input| (input[0] < 40.0).into());
    let claim = exact.claims.guarantee.unwrap();
    assert_eq!(
        (exact.samples, claim.kind, claim.epsilon, claim.delta),
        (88, GuaranteeKind::Realizable, 0.05, 0.1)
    );
    let other = explain(&spec, slanted).claims.guarantee.unwrap();
    assert_eq!((other.kind, Some(other.epsilon)), (GuaranteeKind::Agnostic, claim.agnostic_epsilon));
}

#[test]
fn a_small_pool_is_labelled_whole_and_a_large_one_is_sampled() {
    let run = |rows: u32| {
        let x = Column::new("x", Values::Numbers((0..rows).map(|row| f64::from(row % 100)).collect()));
        let pool = Table { columns: vec![x], rows: rows as usize };
        let (config, step) =
            (config("max_size = 1\nepsilon = 0.1"), black_box(|input| (input[0] < 40.0).into()));
        Job::new(&config).pool(&pool).black_box(&step).explain().unwrap().report
    };
    let (small, large) = (run(500), run(50_000));
    assert_eq!((small.samples, epsilon(&small)), (500, 0.0));
    assert_eq!(small.claims.guarantee.unwrap().kind, GuaranteeKind::ExactForPool);
    assert!(large.samples < 5000 && large.claims.guarantee.unwrap().kind == GuaranteeKind::Sequential);
}

#[test]
fn a_pool_that_fits_max_queries_is_labelled_whole_and_the_cap_holds() {
    let x = Column::new("x", Values::Numbers((0..500).map(|row| f64::from(row % 100)).collect()));
    let (pool, step) = (Table { columns: vec![x], rows: 500 }, black_box(|input| (input[0] % 2.0) as u32));
    for most in [499, 500, 505, 599, 600] {
        let config = config(&format!("max_size = 1\nmax_queries = {most}"));
        let claims = Job::new(&config).pool(&pool).black_box(&step).explain().unwrap().report.claims;
        assert_eq!(claims.guarantee.unwrap().kind == GuaranteeKind::ExactForPool, most >= 500);
        assert!(claims.queries.unwrap() <= most && (most <= 500 || claims.queries > Some(500)), "{most}");
    }
}

#[test]
fn a_noisy_black_box_is_not_taken_to_sort_because_its_pool_is_sorted() {
    let x = Column::new("x", Values::Numbers((0..400).map(f64::from).collect()));
    let (pool, config) = (Table { columns: vec![x], rows: 400 }, config("max_size = 1"));
    for seed in 0..30 {
        let random = Mutex::new(ChaCha8Rng::seed_from_u64(seed));
        let noisy =
            black_box(|input| ((input[0] + random.lock().unwrap().random_range(0.0..1.5)) / 4.0) as u32);
        let outcome = Job::new(&config).pool(&pool).black_box(&noisy).explain();
        assert_eq!(outcome.map(|outcome| outcome.report.samples).map_err(|e| e.to_string()), Ok(400));
    }
}

#[test]
fn what_the_search_left_open_is_added_to_epsilon() {
    let spec = format!("max_queries = 4000\nsampling = 'fixed'\nmax_size = 9\n{INPUTS}");
    let report = explain(&format!("time_limit = 1e-9\n{spec}"), slanted);
    let claim = report.claims.guarantee.as_ref().unwrap();
    let gap =
        |point: &paretree::report::Point| report.best_possible(&report.first, point.cost) - point.correctness;
    let widest = (report.first.points.iter().map(gap)).fold(
        report.best_possible(&report.first, 9) - report.first.points.last().unwrap().correctness,
        f64::max,
    );
    let sampling = (2.0 * (claim.ln_class_size + 40f64.ln()) / 4000.0).sqrt();
    assert!(widest > 0.0 && claim.epsilon >= sampling + widest - 1e-12);
}

#[test]
fn a_region_is_claimed_only_from_its_first_point() {
    let run = |least: f64| {
        explain(&format!("min_correctness = {least}\nepsilon = 0.1\nmax_size = 3\n{INPUTS}{GRID}"), slanted)
    };
    let report = run(0.85);
    let first = report.first.points.iter().find(|point| point.correctness >= 0.85).unwrap();
    assert!(epsilon(&report) <= 0.1 && report.claims.guarantee.unwrap().from_cost == Some(first.cost));
    let beyond = run(0.999).claims;
    assert!(beyond.guarantee.is_none() && beyond.queries < Some(5000));
}

#[test]
fn one_guarantee_covers_several_classes() {
    let samples = |classes: &str| fixed_samples(&format!("class = {classes}\nmax_size = 3\n{INPUTS}"));
    assert!(samples("['tree', 'diagram']") > samples("'tree'").max(samples("'diagram'")));
}

#[test]
fn a_stop_between_rounds_gives_the_last_round_with_its_own_epsilon() {
    let (stop, config) = (Arc::new(AtomicBool::new(false)), config(&format!("max_size = 2\n{INPUTS}{GRID}")));
    let solved = AtomicBool::new(false);
    let observer = |event: Event| match event {
        Event::Solving { .. } => solved.store(true, Relaxed),
        Event::Asking { .. } => stop.store(solved.load(Relaxed), Relaxed),
        _ => {}
    };
    let black_box = black_box(slanted);
    let outcome = Job::new(&config)
        .black_box(&black_box)
        .observer(&observer)
        .stop_flag(stop.clone())
        .explain()
        .unwrap();
    assert!(outcome.interrupted && outcome.report.first.complete && epsilon(&outcome.report) > 0.1);
}

#[test]
fn refining_finds_a_step_that_as_many_queries_on_quantiles_miss() {
    let step = |input: &[f64]| u32::from(input[1] >= 0.3719 && input[0] >= 37.0);
    let run = |options: &str| {
        explain(&format!("{options}\nmax_queries = 4000\nmax_size = 2\ncuts = 16\n{INPUTS}"), step)
    };
    let (quantiles, refined) = (run(""), run("refine = 2"));
    assert!([&quantiles, &refined].iter().all(|run| (3900..=4000).contains(&run.claims.queries.unwrap())));
    assert!(
        quantiles.first.points.last().unwrap().errors > 20
            && refined.first.points.last().unwrap().errors == 0
    );
    assert!(refined.predicates.iter().any(|predicate| predicate.test == Test::Cuts(vec![0.3719])));
    assert!(refined.samples < 4000 - 600);
}
