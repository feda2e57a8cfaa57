//! Makes a certificate.
//!
//! Everything is written into a hidden folder first. `certificate.json` is the first file of an earlier
//! certificate to go and the last of this one to come, so no reader meets a mixture of the two.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use paretree_encodings::{Encoding, Halt};
use paretree_model::{Budget, Class, Problem};
use rayon::prelude::*;
use rustsat::solvers::{ControlSignal, Solve, SolverResult, Terminate};
use rustsat_cadical::{CaDiCaL, ProofFormat};

use super::file::{self, Certificate, MANIFEST};
use super::formula::Cnf;
use super::{Basis, FOLDER, FORMAT, Step, Steps, drat};
use crate::explain::{Event, Observer, Outcome, Round, Solved};
use crate::report::json_lines;
use crate::spec::Config;
use crate::{Error, Result};

/// `factor` would bring variables of its own into the proof.
const OPTIONS: [(&str, i32); 1] = [("factor", 0)];
/// Clauses loaded between two looks at the clock, and looks at the clock between two at the proof's size.
const BETWEEN_LOOKS: usize = 1024;

/// Refuses, before any work, a run that could not be certified. It gives the run's folder.
pub(crate) fn check(config: &Config) -> Result<&Path> {
    let refuse = |message: &str| Err(Error::Input(message.into()));
    match config.output.out.as_deref() {
        _ if !config.measure.is_weighted_errors() => refuse(
            "--certify takes accuracy and balanced accuracy, with or without weights, and with no --group or --cost-per-sample",
        ),
        None => refuse("--certify writes beside the report, so it needs --out DIR"),
        Some(out) if std::path::absolute(out).is_ok_and(|path| path.to_str().is_none()) => {
            refuse("--certify needs an --out whose path is UTF-8")
        }
        Some(out) if fs::symlink_metadata(out.join(FOLDER)).is_ok_and(|found| !found.is_dir()) => {
            refuse(&format!("{} is in the way of --certify: it is no folder", out.join(FOLDER).display()))
        }
        Some(out) => Ok(out),
    }
}

/// Proves as many steps as the budget allows, and writes the certificate into `out`.
pub(crate) fn certify(outcome: &Outcome, out: &Path, budget: &Budget, observer: Observer) -> Result<Steps> {
    let Outcome { round, report, .. } = outcome;
    let mut steps = Steps(round.solved.iter().flat_map(steps_of).collect());
    let first = &round.solved[0].problem;
    steps.0.extend(Step::on_depth(report, first.cells.floor()).map(|step| by_counting(step, first)));
    let Some(mut certificate) = describe(round, &steps)? else {
        observer(Event::Warning("these cells are too many for a certificate, so none is written"));
        steps.0.iter_mut().for_each(|step| step.basis = Basis::TooLarge);
        return Ok(steps);
    };
    // The formulas come from the certificate's own cells, as they will for whoever verifies it.
    let merged = certificate.merged();
    let problem =
        |limits: &_| Problem::new(merged.features.clone(), merged.cells.clone(), Clone::clone(limits));
    let problems: Vec<_> = certificate.limits.iter().map(problem).collect();

    let stage = tempfile::Builder::new().prefix(".proving-").tempdir_in(out).map_err(Error::writing(out))?;
    let mut open: Vec<_> = steps.0.iter_mut().filter(|step| !step.is_certified()).collect();
    open.sort_by_key(|step| step.cost);
    let (total, done) = (open.len(), AtomicUsize::new(0));
    observer(Event::Proving { done: 0, total });
    open.into_iter().par_bridge().try_for_each(|step| {
        let problem = problems.iter().find(|problem| problem.limits.class == step.class);
        step.basis = prove(problem.expect("each step has its class"), step, stage.path(), budget)?;
        observer(Event::Proving { done: done.fetch_add(1, Ordering::Relaxed) + 1, total });
        Ok::<_, Error>(())
    })?;
    certificate.steps = steps;
    let folder = out.join(FOLDER);
    publish(&certificate, stage.path(), &folder).map_err(Error::writing(&folder))?;
    Ok(certificate.steps)
}

/// Those that need a proof start out as if time had run out.
fn steps_of(Solved { problem, front }: &Solved) -> impl Iterator<Item = Step> {
    front.lower_bounds().iter().map(|&(cost, loss)| {
        by_counting(
            Step { class: problem.limits.class, cost, depth: None, loss, basis: Basis::TimeLimit },
            problem,
        )
    })
}

fn by_counting(step: Step, problem: &Problem) -> Step {
    if step.follows_by_counting(problem) { Step { basis: Basis::Counting, ..step } } else { step }
}

/// The certificate without its proofs, unless it is too large to be verified.
fn describe(round: &Round, steps: &Steps) -> Result<Option<Certificate>> {
    let Some(first) = round.solved.first().filter(|first| Encoding::may_fit(&first.problem)) else {
        return Ok(None);
    };
    let certificate = Certificate {
        format: FORMAT,
        drawn_by: Some(env!("CARGO_PKG_VERSION").into()),
        labels: round.samples.labels.names.clone(),
        limits: round.solved.iter().map(|solved| solved.problem.limits.clone()).collect(),
        steps: steps.clone(),
        features: round.vocabulary.ladders().to_vec(),
        cells: file::cells(&round.vocabulary.merge(&round.samples)?, &first.problem.cells),
    };
    let fits = certificate.weight() <= file::MAX_TOTAL
        && json_lines(&certificate).len() as u64 <= file::MAX_BYTES / 2;
    Ok(fits.then_some(certificate))
}

fn prove(problem: &Problem, step: &Step, stage: &Path, budget: &Budget) -> Result<Basis> {
    let [formula, proof] = ["cnf", "drat"].map(|extension| stage.join(step.file(extension)));
    // CaDiCaL crashes on a file that it cannot make, and is silent about one that it cannot fill.
    let written = File::create_new(&proof).map_err(Error::writing(&proof))?;
    let refuted = budget.check().map_err(Halt::from).and_then(|()| {
        let cnf = Cnf::new(problem, step, budget)?;
        Ok((refute(&cnf, &proof, &written, budget)?, cnf))
    });
    match refuted {
        Ok((true, cnf)) => {
            let read = File::open(&proof).and_then(|file| drat::copy(file, cnf.variables, io::sink()));
            read.map_err(Error::writing(&proof))?;
            File::create(&formula).and_then(|file| cnf.write(file)).map_err(Error::writing(&formula))?;
            Ok(Basis::Proof)
        }
        Ok((false, _)) => Err(Error::System(format!(
            "the report says that {}, but the SAT solver found one; this is a bug in paretree, \
             and the report must not be relied on",
            step.claim()
        ))),
        Err(halt) => {
            _ = fs::remove_file(&proof);
            Ok(match halt {
                Halt::TooLarge => Basis::TooLarge,
                Halt::Stopped if budget.is_interrupted() => Basis::Interrupted,
                Halt::Stopped => Basis::TimeLimit,
            })
        }
    }
}

/// Whether the formula is unsatisfiable. The solver is new and gets no assumptions, so that its proof ends
/// in the empty clause, and the file is whole once the solver is dropped.
fn refute(cnf: &Cnf, path: &Path, proof: &File, budget: &Budget) -> Result<bool, Halt> {
    let is_too_long = || proof.metadata().is_ok_and(|file| file.len() > drat::MAX_BYTES);
    let mut solver = CaDiCaL::default();
    for (name, value) in OPTIONS {
        solver.set_option(name, value).expect("the bundled CaDiCaL has this option");
    }
    solver.trace_proof(path, ProofFormat::Drat { binary: true }).expect("a file was made under this name");
    let mut looks = 0;
    solver.attach_terminator(move || {
        looks += 1;
        let must_stop = budget.is_spent() || (looks % BETWEEN_LOOKS == 0 && is_too_long());
        if must_stop { ControlSignal::Terminate } else { ControlSignal::Continue }
    });
    for (loaded, clause) in cnf.clauses().enumerate() {
        if loaded % BETWEEN_LOOKS == 0 {
            budget.check()?;
        }
        solver.add_clause_ref(clause).map_err(|_| Halt::TooLarge)?;
    }
    let answer = solver.solve().map_err(|_| Halt::TooLarge)?;
    drop(solver);
    match answer {
        SolverResult::Sat => Ok(false),
        _ if is_too_long() => Err(Halt::TooLarge),
        SolverResult::Unsat => Ok(true),
        SolverResult::Interrupted => Err(Halt::Stopped),
    }
}

/// Files with other names than a certificate's are left alone.
fn publish(certificate: &Certificate, stage: &Path, folder: &Path) -> io::Result<()> {
    fs::write(stage.join(MANIFEST), json_lines(certificate))?;
    fs::create_dir_all(folder)?;
    let mut earlier: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.file_name()).collect();
    earlier.retain(|name| name.to_str().is_some_and(|name| name == MANIFEST || is_of_step(name)));
    earlier.sort_by_key(|name| name != MANIFEST);
    earlier.iter().try_for_each(|name| fs::remove_file(folder.join(name)))?;
    let proven = certificate.steps.0.iter().filter(|step| step.basis == Basis::Proof);
    let mut names = proven.flat_map(|step| [step.file("cnf"), step.file("drat")]).chain([MANIFEST.into()]);
    names.try_for_each(|name| fs::rename(stage.join(&name), folder.join(&name)))
}

fn is_of_step(name: &str) -> bool {
    let stem = name.strip_suffix(".cnf").or(name.strip_suffix(".drat"));
    stem.and_then(|stem| stem.split_once("-cost-").or(stem.split_once("-depth-"))).is_some_and(
        |(class, cost)| Class::ALL.iter().any(|known| known.name() == class) && cost.parse::<u64>().is_ok(),
    )
}
