//! Parts as files, for a batch system.
//!
//! A file names its table and holds none of its rows, so a merge reads the table again. A hash of each
//! class's problem tells whether parts and table belong together.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use paretree_engines::{Options, explore_part};
use paretree_model::{Budget, Front, Part, PartFront, Problem, lock};
use serde::{Deserialize, Serialize};

use super::to_json;
use crate::digest::digest;
use crate::explain::{Job, Outcome};
use crate::spec::{Config, OutputOptions, Spec};
use crate::{Error, Result};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What one part found for each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartFile {
    version: String,
    /// Which part it is.
    pub part: Part,
    /// The options of the run, with absolute paths.
    spec: Spec,
    /// The hash of each class's problem, and the result.
    searches: Vec<(String, PartFront)>,
    /// Tells a damaged file from a sound one. It is no defence against forgery.
    checksum: String,
}

/// The parts of one search, some of which may be missing.
#[derive(Debug)]
pub struct Parts(Vec<PartFile>);

impl PartFile {
    /// The configuration for [`Self::solve`]: a part needs labelled samples, and writes no report.
    pub fn config(mut config: Config) -> Result<Config> {
        if config.sampling.black_box_command().is_some() {
            return Err(Error::Input(
                "--part needs labelled samples, since each part would query the black box anew; label a file \
                 first, or use --scheduler"
                    .into(),
            ));
        }
        config.output = OutputOptions::default();
        Ok(config)
    }

    /// Solves one part of a job. The models of `finished` parts of the same problem let it skip more.
    pub fn solve(job: Job, part: Part, finished: &[Self]) -> Result<(Self, Outcome)> {
        let (mut spec, searches) = (job.config().spec.clone(), Mutex::new(Vec::new()));
        let explorer = |problem: &Problem, options: &Options, budget: &Budget| {
            let (hash, mut known) = (hash(problem, options), Front::new(problem));
            finished
                .iter()
                .filter_map(|file| file.search(&hash))
                .for_each(|found| known.absorb(&found.front));
            let found = explore_part(problem, options, budget, part, &known)?;
            lock(&searches).push((hash, found.clone()));
            Ok(found.front)
        };
        let outcome = job.explorer(&explorer).explain()?;
        let searches = searches.into_inner().unwrap_or_else(PoisonError::into_inner);
        spec.output.out = None;
        for path in [&mut spec.data.data, &mut spec.sampling.test].into_iter().flatten() {
            if path != Path::new("-") {
                *path = std::path::absolute(&*path).map_err(Error::reading(path))?;
            }
            path.to_str().ok_or_else(|| Error::Input(format!("{} is not UTF-8", path.display())))?;
        }
        // JSON has no infinite time limit, and a merge needs none.
        spec.solving.time_limit = spec.solving.time_limit.filter(|seconds| seconds.is_finite());
        let file = Self { version: VERSION.into(), part, spec, searches, checksum: String::new() };
        Ok((Self { checksum: file.own_checksum(), ..file }, outcome))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        to_json(self) + "\n"
    }

    /// Writes `part-I-of-N.json` at one stroke, and gives its path.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(format!("part-{}-of-{}.json", self.part.number(), self.part.count()));
        let write = || {
            fs::create_dir_all(folder)?;
            let mode = std::os::unix::fs::PermissionsExt::from_mode(0o666);
            let mut stage =
                tempfile::Builder::new().prefix(".writing-").permissions(mode).tempfile_in(folder)?;
            stage.write_all(self.to_json().as_bytes())?;
            Ok(stage.persist(&path).map(drop)?)
        };
        write().map_err(Error::writing(&path)).map(|()| path)
    }

    /// Reads and checks a file.
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: &str| Error::Input(format!("{}: {cause}", path.display()));
        let bytes = fs::read(path).map_err(Error::reading(path))?;
        let file: Self = serde_json::from_slice(&bytes)
            .map_err(|error| refuse(&format!("not a file from --part, or a damaged one: {error}")))?;
        if file.version != VERSION {
            return Err(refuse(&format!("it is from version {:?}, and this is {VERSION}", file.version)));
        }
        if file.checksum != file.own_checksum() {
            return Err(refuse("the file has been changed; run that part again"));
        }
        Ok(file)
    }

    /// The files of parts in a folder, by name.
    pub fn find(folder: &Path) -> Result<Vec<PathBuf>> {
        let paths = fs::read_dir(folder).map_err(Error::reading(folder))?.flatten().map(|entry| entry.path());
        let is_part = |name: &str| name.starts_with("part-") && name.ends_with(".json");
        Ok(paths
            .filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_part))
            .sorted()
            .collect())
    }

    fn search(&self, hash: &str) -> Option<&PartFront> {
        self.searches.iter().find(|search| search.0 == hash).map(|search| &search.1)
    }

    fn own_checksum(&self) -> String {
        hex::encode(digest(&(self.part, &self.spec, &self.searches)))
    }
}

impl Parts {
    /// Reads files, and those in folders. It refuses parts of different problems.
    pub fn read(sources: &[PathBuf]) -> Result<Self> {
        let within =
            |path: &PathBuf| if path.is_dir() { PartFile::find(path) } else { Ok(vec![path.clone()]) };
        let paths: Vec<PathBuf> = sources.iter().map(within).flatten_ok().try_collect()?;
        let files: Vec<PartFile> = paths.iter().map(|path| PartFile::read(path)).try_collect()?;
        let first =
            files.first().ok_or(Error::Input("there is no file named part-*.json to merge".into()))?;
        for (path, file) in paths.iter().zip(&files) {
            let both = format!("{} and {}", paths[0].display(), path.display());
            if !file.searches.iter().map(|search| &search.0).eq(first.searches.iter().map(|search| &search.0))
            {
                let cause = "are parts of different problems: their samples, predicates or limits differ";
                return Err(Error::Input(format!("{both} {cause}")));
            }
            if file.part.count() != first.part.count() {
                let counts = format!("{} and {}", first.part.count(), file.part.count());
                return Err(Error::Input(format!(
                    "{both} are of splits into {counts} parts; merge only one"
                )));
            }
        }
        Ok(Self(files))
    }

    /// The parts that are not among them.
    pub fn missing(&self) -> Vec<Part> {
        let count = self.0[0].part.count();
        let present: rustc_hash::FxHashSet<_> = self.0.iter().map(|file| file.part.number()).collect();
        (1..=count).filter(|number| !present.contains(number)).filter_map(|at| Part::new(at, count)).collect()
    }

    /// The parts' configuration, with `flags` laid over it. Nothing that a file names is run or written.
    pub fn config(&self, flags: &Spec) -> Result<Config> {
        let mut spec = self.0[0].spec.clone();
        (spec.sampling.command, spec.sampling.blackbox, spec.sampling.sampler) = (None, None, None);
        (spec.solving.threads, spec.output.out) = (None, None);
        Config::new(spec.overlaid(flags)?)
    }

    /// Runs a job with the merged fronts in place of a search.
    pub fn merge(&self, job: Job) -> Result<Outcome> {
        let explorer = |problem: &Problem, options: &Options, _: &Budget| {
            let hash = hash(problem, options);
            let parts: Option<Vec<_>> = self.0.iter().map(|file| file.search(&hash).cloned()).collect();
            let changed = "the parts are of another problem: the table has changed since they ran";
            let parts = parts.ok_or(Error::Input(changed.into()))?;
            Ok(paretree_engines::merge(problem, options, &Front::new(problem), &parts))
        };
        job.explorer(&explorer).explain()
    }
}

/// Equal for the parts of one search. Engines share out their work differently, so the engine counts.
fn hash(problem: &Problem, options: &Options) -> String {
    let is_maxsat = options.engine == paretree_engines::Engine::MaxSat;
    hex::encode(digest(&(problem, options.max_loss, is_maxsat)))
}
