//! Verifies a report against its certificate.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use paretree_encodings::Halt;
use paretree_model::{Budget, Limits, Problem};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::checker::{Checker, stopped};
use super::claims::{Claims, are_steps_of};
use super::data::{self, Data};
use super::file::{Certificate, open_plain};
use super::formula::Cnf;
use super::verdict::{Checked, rejected, require};
use super::{Basis, FOLDER, Failure, Step, Verification, drat, views};
use crate::Error;
use crate::report::{REPORT, Report};

/// The scope names at most so many columns.
const SHOWN_COLUMNS: usize = 30;

/// What to check beyond the folder, and when to give up.
#[derive(Clone, Default)]
pub struct Checks {
    /// The labelled samples, or a black box's saved answers. They must give the certificate's cells.
    pub data: Option<PathBuf>,
    /// With `data`: the pool that a black box's inputs came from, which placed its automatic predicates.
    pub pool: Option<PathBuf>,
    /// Once it is spent, verifying ends with [`Error::Interrupted`].
    pub budget: Budget,
}

/// Checks the report in a folder against the certificate beside it, with `rate` or `drat-trim` from `PATH`.
///
/// `Ok` means that nothing is wrong, and not that everything is proven: ask [`Verification::is_whole`].
pub fn verify(folder: &Path, checks: &Checks) -> Result<Verification, Failure> {
    let folder = folder.parent().filter(|_| folder.ends_with(REPORT) && folder.is_file()).unwrap_or(folder);
    let (as_written, certificate) = read(folder)?;
    let report = as_written
        .clone()
        .in_ticks(certificate.weight())
        .ok_or_else(|| rejected("a loss of the report is no sum of the cells' weights"))?;
    let checker = Checker::find()?;
    let config = data::options(&report)?;
    let problems = Claims::new(&report, &certificate, &config)?.check()?;
    require!(
        are_steps_of(&report, &certificate, problems[0].cells.floor()),
        "the report's lower bounds are not the certificate's steps"
    );
    let mut gaps = Vec::new();
    if let Some(path) = checks.data.as_deref() {
        let pool = checks.pool.as_deref();
        let data = Data {
            report: &report,
            scoring: as_written.scoring.as_ref(),
            certificate: &certificate,
            config: &config,
            path,
            pool,
        };
        gaps.extend(data.check()?.map(|why| format!("the predicates were not chosen again: {why}")));
    }
    let proofs = Proofs { folder: &folder.join(FOLDER), checker: &checker, budget: &checks.budget };
    let faults = certificate.steps.0.par_iter().with_max_len(1).filter_map(|step| {
        let problem = problems.iter().find(|problem| problem.limits.class == step.class);
        proofs.check(problem.expect("the steps are the report's"), step).err()
    });
    faults.find_first(|_| true).map_or(Ok(()), Err)?;

    gaps.extend(certificate.steps.uncertified().map(ToString::to_string));
    let open = report.fronts().filter(|front| !front.complete);
    gaps.extend(open.map(|front| format!("the front of class {} is not complete", front.class.name())));
    let open = report.smallest.filter(|minimum| !minimum.is_proven());
    gaps.extend(open.map(|minimum| format!("the model is {}", minimum.status())));
    let is_drawn_alike = certificate.drawn_by.as_deref() == Some(env!("CARGO_PKG_VERSION"));
    let unlike = views::unlike(&as_written, folder)?;
    gaps.extend(
        unlike
            .iter()
            .filter(|_| is_drawn_alike)
            .map(|name| format!("{name} does not show what report.json holds; read `paretree show` instead")),
    );
    Ok(Verification {
        checker: checker.program.display().to_string(),
        scope: scope(&report, &certificate, &problems),
        models: report.fronts().map(|front| front.points.len()).sum(),
        steps: certificate.steps,
        gaps,
        trusted: trusted(checks),
        unchecked: unchecked(&report, if is_drawn_alike { &[] } else { &unlike }),
    })
}

fn read(folder: &Path) -> Checked<(Report, Certificate)> {
    let absent = |what: &str| {
        let remedy = "give the --out folder of `paretree explain --certify`";
        Error::Input(format!("{} has no {what}; {remedy}", folder.display()))
    };
    fs::symlink_metadata(folder.join(REPORT)).map_err(|_| absent(REPORT))?;
    let found = fs::symlink_metadata(folder.join(FOLDER)).map_err(|_| absent(FOLDER))?;
    require!(found.is_dir(), "{} is not a plain folder", folder.join(FOLDER).display());
    open_plain(&folder.join(REPORT), crate::limits::REPORT_BYTES)?;
    Ok((Report::read(folder).map_err(rejected)?, Certificate::read(&folder.join(FOLDER))?))
}

struct Proofs<'a> {
    folder: &'a Path,
    checker: &'a Checker,
    budget: &'a Budget,
}

impl Proofs<'_> {
    fn check(&self, problem: &Problem, step: &Step) -> Checked {
        match step.basis {
            Basis::Proof => self.check_proof(problem, step)?,
            Basis::Counting => {
                require!(step.follows_by_counting(problem), "counting does not show that {}", step.claim());
            }
            Basis::TimeLimit | Basis::Interrupted | Basis::TooLarge => {}
        }
        Ok(())
    }

    /// The checker sees only private files: the formula as built here, and a copy of the proof.
    fn check_proof(&self, problem: &Problem, step: &Step) -> Checked {
        let cnf = Cnf::new(problem, step, self.budget).map_err(|halt| match halt {
            Halt::Stopped => stopped().into(),
            Halt::TooLarge => rejected(format!("the formula is too large to show that {}", step.claim())),
        })?;
        let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        let [formula, proof] = ["step.cnf", "step.drat"].map(|name| scratch.path().join(name));
        let [stored_formula, stored_proof] = ["cnf", "drat"].map(|extension| step.file(extension));

        let built = File::create(&formula).and_then(|file| cnf.write(file));
        let built = built.and_then(|()| hash(File::open(&formula)?)).map_err(Error::writing(&formula))?;
        let stored = hash(open_plain(&self.folder.join(&stored_formula), drat::MAX_BYTES)?);
        require!(
            stored.is_ok_and(|stored| stored == built),
            "{stored_formula} is not the formula that the limits and cells give"
        );
        let source = open_plain(&self.folder.join(&stored_proof), drat::MAX_BYTES)?;
        let copied = File::create(&proof).and_then(|file| drat::copy(source, cnf.variables, file));
        copied.map_err(|cause| match cause.kind() {
            io::ErrorKind::InvalidData => rejected(format!("{stored_proof} is no proof: {cause}")),
            _ => Error::writing(&proof)(cause).into(),
        })?;
        drop(cnf);
        require!(
            self.checker.accepts(&formula, &proof, self.budget)?,
            "the checker finds that {stored_proof} does not prove that {}",
            step.claim()
        );
        Ok(())
    }
}

/// Carriage returns are left out, since tools that carry text may add them.
pub(super) fn hash(mut text: impl Read) -> io::Result<Vec<u8>> {
    let (mut hasher, mut block) = (Sha256::new(), Vec::new());
    while text.by_ref().take(1 << 16).read_to_end(&mut block)? > 0 {
        block.retain(|&byte| byte != b'\r');
        hasher.update(&block);
        block.clear();
    }
    Ok(hasher.finalize().to_vec())
}

/// A proof is only as strong as its limits and predicates are wide, so the reader gets to see them.
fn scope(report: &Report, certificate: &Certificate, problems: &[Problem]) -> Vec<String> {
    let columns: Vec<_> = certificate.features.iter().map(|of| &of.predicate.column).unique().collect();
    let more = columns.len().checked_sub(SHOWN_COLUMNS + 1).map(|more| format!("{} more", more + 1));
    let columns = columns.into_iter().take(SHOWN_COLUMNS).chain(&more).join(", ");
    let mut scope = vec![
        format!("{} samples in {} cells", report.samples, certificate.cells.len()),
        format!("{} predicates, on: {columns}", problems[0].predicates().len()),
    ];
    let units = format!("weighted errors, in units of which {} are the whole weight", certificate.weight());
    scope.extend(report.scoring.is_some().then_some(units));
    scope.extend(problems.iter().map(|problem| {
        let limits = Limits { max_cost: Some(problem.max_cost()), ..problem.limits.clone() };
        format!("each {}: {}", crate::render::kind(&limits), crate::render::limits_in_words(&limits))
    }));
    scope.extend(report.smallest.map(|minimum| format!("the claim: {}", minimum.verdict(report))));
    scope.extend(report.max_loss.map(|most| format!("only models with a loss of at most {}", most.0)));
    scope
}

fn trusted(checks: &Checks) -> Vec<String> {
    let samples = match checks.data {
        Some(_) => "that the samples have the black box's labels",
        None => "that the cells, weights and predicates are those of the samples (--data checks this)",
    };
    let program =
        "the encoding (a better model would satisfy its step's formula), this program and the checker";
    vec![program.into(), samples.into()]
}

/// `unlike` are the views that another version drew, and this one draws differently.
fn unchecked(report: &Report, unlike: &[String]) -> Vec<String> {
    let parts = [
        "the guarantee, the intervals, held-out scores and the record of the run (version, hashes, queries)",
        "pictures in PNG",
    ];
    let parts = parts.into_iter().chain(report.examples.as_ref().map(|_| "the example rows")).map(Into::into);
    let other = |name| format!("{name}, which is not what this version draws; read `paretree show` instead");
    parts.chain(unlike.iter().map(other)).collect()
}
