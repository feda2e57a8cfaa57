//! Does one job through the Rust library, and prints the seconds of its second run. `interfaces.py` calls it.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use paretree::explain::Job;
use paretree::export::{Format, export};
use paretree::report::{Branches, Report};
use paretree::spec::{Config, Spec};
use paretree::table::{self, Dialect};
use paretree::{certificate, control, predicate};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn run(job: &str, source: &Path, data: &Path) -> Outcome {
    let config = || Config::load(Some(source), &Spec::default());
    match job {
        "explain" => _ = black_box(Job::new(&config()?).explain()?),
        "smallest" => _ = black_box(Job::new(&config()?).smallest(Default::default())?),
        "inspect" => _ = black_box(Job::new(&config()?).inspect(None)?),
        "control" => {
            black_box(
                control::Job::new(&control::Config::load(Some(source), &Default::default())?).control()?,
            );
        }
        "verify" => assert!(certificate::verify(source, &Default::default())?.is_whole()),
        view => run_view(view, &Report::read(source)?, data)?,
    }
    Ok(())
}

fn run_view(view: &str, report: &Report, data: &Path) -> Outcome {
    let point = report.first.points.last().ok_or("a front has a point")?;
    match view {
        "predict" => {
            let inputs = table::read(data, &predicate::reading(&report.needs(point), Dialect::default()))?.0;
            black_box(
                Branches::new(&report.predicates, [&point.model], &inputs)?.apply(&point.model).labels(),
            );
        }
        "evaluate" => {
            let reading = report.reading(Dialect::default());
            black_box(
                report.evaluate(&table::read_samples(data, report.label.as_deref(), &reading)?.0, 0.05)?,
            );
        }
        "export" => _ = black_box(export(report, &report.first, point, Format::Sql)?),
        _ => return Err(format!("no job is called {view}").into()),
    }
    Ok(())
}

fn main() -> Outcome {
    let [job, source, data] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give a job, its spec or report, and a table".into());
    };
    run(job, source.as_ref(), data.as_ref())?;
    let start = Instant::now();
    run(job, source.as_ref(), data.as_ref())?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
