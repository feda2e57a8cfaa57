//! Exit statuses, streams and the small commands.

use std::io::{BufRead, BufReader};

use paretree::pac::{GuaranteeKind, IntervalSource};
use paretree::report::Report;
use rand::{RngExt, SeedableRng};

use crate::fixture::{CUTS, Folder, HOOK, INPUTS, STEP, end, signal};

/// Random numbers, labelled by the first of them with some noise.
fn noisy_table(rows: usize, columns: usize, seed: u64) -> String {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let header: String = (0..columns).map(|column| format!("c{column},")).collect();
    let row = |_| {
        let numbers: Vec<u32> = (0..columns).map(|_| random.random_range(0..100)).collect();
        let label = (numbers[0] < 50) != random.random_bool(0.2);
        format!("{}{label}\n", numbers.iter().map(|number| format!("{number},")).collect::<String>())
    };
    format!("{header}y\n{}", (0..rows).map(row).collect::<String>())
}

#[test]
fn sample_counts_are_those_of_the_formulas() {
    let folder = Folder::with_hook(STEP);
    let count = |flags: &str| folder.run(&format!("samples {flags}")).is(0, "").stdout;
    for (size, epsilon, samples) in [(826_686, 0.05, 333), (4_128_768, 0.03, 608), (70_543_872, 0.05, 422)] {
        assert_eq!(
            count(&format!("--class-size {size} --epsilon {epsilon} --delta 0.05 --realizable")),
            format!("{samples}\n")
        );
    }
    assert_eq!(count("--class-size 1000 --epsilon 0.1 --delta 0.01"), "2442\n");
    // One two-way predicate and two labels make four functions.
    assert_eq!(count("spec.toml"), count("--class-size 4"));
    assert_eq!(folder.asked(), 0);
    folder.explain("--sampling fixed").is(0, "making 4061 queries");
    assert_eq!((folder.report().samples, count("spec.toml").as_str()), (4061, "4061\n"));
    assert!((4061..=4061 + 32).contains(&folder.asked()));
}

#[test]
fn bad_calls_are_refused_before_any_query() {
    let folder = Folder::with_hook(STEP);
    let flags = [
        ("--epsilon 1", "--epsilon must be above 0 and below 1"),
        ("--delta -0.1", "--delta must be above 0"),
        ("--epsilon nan", "--epsilon must be"),
        ("--epsilon 0.00001", "over the limit"),
        ("--max-queries 99999999999", "over the limit"),
        ("--jobs 0", "at least 1"),
        ("--holdout 0.2", "use --validate"),
        ("--max-queries 10 --validate 10", "above --validate"),
        ("--command \"sh 'hook.sh\"", "not closed"),
        ("--no-such-flag", "unexpected argument"),
    ];
    flags.iter().for_each(|(flags, cause)| _ = folder.explain(flags).is(2, cause));
    let specs = [
        (format!("{HOOK}{CUTS}"), "needs inputs"),
        (INPUTS.to_owned(), "needs a black box"),
        (format!("{HOOK}{INPUTS}{INPUTS}"), "two inputs are called"),
        (format!("{HOOK}{}", INPUTS.replace("0, 99", "99, 0")), "the lowest value"),
        (format!("{HOOK}{INPUTS}choice = [1]"), "give one of"),
        (format!("{HOOK}[[input]]\nname = 'x'\nchoice = [1, 2]\nweights = [1]"), "a number for each choice"),
        (format!("{HOOK}[[input]]\nname = 'x'\nnormal = {{ mean = 0, sd = -1 }}"), "above 0"),
        (format!("{HOOK}{INPUTS}{}", CUTS.replace("'x'", "'z'")), "\"z\""),
    ];
    for (spec, cause) in specs {
        folder.write("spec.toml", &spec);
        folder.explain("").is(2, cause);
    }
    folder.run("explain absent.csv").is(2, "absent.csv");
    assert_eq!(folder.asked(), 0);
}

#[test]
fn results_go_to_standard_output_and_a_closed_pipe_ends_quietly() {
    let folder = Folder::empty();
    folder.write("data.csv", &noisy_table(200, 2, 0));
    let ended = folder.run("explain - --max-size 2 --json --quiet < data.csv").is(0, "");
    assert_eq!((Report::from_json(&ended.stdout).unwrap().samples, ended.stderr.as_str()), (200, ""));
    assert!(!folder.run("explain data.csv --max-size 2").is(0, "200 rows").stdout.contains('\u{1b}'));
    for command in ["explain data.csv --max-size 2 -q", "encode data.csv --max-size 2 -q", "completions bash"]
    {
        let mut run = folder.start(command);
        drop(run.stdout.take());
        assert_eq!(end(run).is(0, "").stderr, "");
    }
    assert!(folder.run("encode data.csv --max-size 2 --max-cost 1").is(0, "").stdout.contains("\nh "));
}

#[test]
fn a_time_limit_or_an_interrupt_gives_the_front_so_far() {
    let folder = Folder::empty();
    folder.write("data.csv", &noisy_table(3000, 12, 0));
    let hard = "explain data.csv --max-size 12 --cuts 8 --out out";
    folder.run(&format!("{hard} --class tree,list --time-limit 0.2")).is(0, "");
    assert!(folder.report().fronts().all(|front| !front.complete));

    // The note on this category comes once the signal is caught.
    let declared = "[[predicate]]\ncolumn = 'c0'\ngroups = [['1', 'absent'], ['2']]\n";
    let automatic: String = (1..12).map(|column| format!("[[predicate]]\ncolumn = 'c{column}'\n")).collect();
    folder.write("spec.toml", &format!("data = 'data.csv'\n{declared}{automatic}"));
    let mut run = folder.start(&hard.replace("data.csv", "spec.toml"));
    let mut notes = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().contains("absent")));
    signal(&run, "INT");
    assert!(!end(run).is(130, "").stdout.is_empty());
    assert!(!folder.report().first.complete && folder.report().other_classes.is_empty());
}

#[test]
fn a_labelled_file_gets_the_claim_that_its_rows_support() {
    let folder = Folder::empty();
    folder.write("data.csv", &noisy_table(4000, 2, 0));
    folder.write("test.csv", &noisy_table(3000, 2, 1));
    folder.write("spec.toml", "data = 'data.csv'\nmax_size = 1\n[[predicate]]\ncolumn = 'c0'\ncuts = [50]\n");
    folder.explain("").is(0, "");
    let declared = folder.report().claims.guarantee.unwrap();
    assert_eq!((declared.kind, declared.assumes_independent_rows), (GuaranteeKind::Agnostic, true));
    assert!((declared.epsilon - (2.0 * f64::ln(2.0 * 4.0 / 0.05) / 4000.0).sqrt()).abs() < 1e-12);

    let sources = [
        ("", IntervalSource::Samples, 4000, 0.15),
        ("--holdout 0.25", IntervalSource::Holdout, 3000, 0.07),
        ("--test test.csv", IntervalSource::Test, 4000, 0.04),
    ];
    for (flags, source, samples, width) in sources {
        folder.run(&format!("explain data.csv --max-size 1 --out out {flags}")).is(0, "");
        let report = folder.report();
        let (claim, interval) = (report.claims.guarantee.unwrap(), report.first.points[1].interval.unwrap());
        assert!(claim.kind == GuaranteeKind::Growth && claim.epsilon > declared.epsilon);
        assert_eq!((report.claims.intervals.unwrap().source, report.samples), (source, samples));
        assert!(
            interval.low < 0.8 && 0.8 < interval.high && interval.high - interval.low < width,
            "{interval:?}"
        );
    }
    folder.explain("--test data.csv").is(2, "the very rows");
    folder.write("few.csv", &noisy_table(20, 2, 0));
    assert!(folder.run("explain few.csv").is(0, "").stdout.contains("No guarantee: 20 samples are too few"));
}

#[test]
fn the_example_runs_and_overwrites_nothing() {
    let folder = Folder::empty();
    folder.run("example loan").is(0, "paretree explain loan/explain.toml");
    folder.run("explain loan/explain.toml --out out --epsilon 0.15 --max-size 3").is(0, "");
    let report = folder.report();
    assert!(report.first.complete && report.first.points.len() >= 4 && report.labels == ["approve", "deny"]);
    folder.write("loan/model.py", "mine");
    folder.run("example loan").is(2, "differs from the example");
    assert_eq!(folder.read("loan/model.py"), "mine");
}
