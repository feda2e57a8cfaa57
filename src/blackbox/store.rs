//! The folder of saved answers.
//!
//! Each run has a numbered folder in it, with `run.json`, one sheet for each stream of inputs, and an
//! empty file `finished` once its report is made. Nothing in a finished run is ever written again.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The format of saved answers that this version reads and writes.
const FORMAT: u32 = 1;
const MANIFEST: &str = "run.json";
const FINISHED: &str = "finished";

/// What saved answers belong to. It holds hashes, and never the command's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub command_hash: Option<String>,
    pub distribution_hash: String,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    #[serde(flatten)]
    identity: Option<Identity>,
}

/// Which saved answers a run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    /// Those of the last run, if it is unfinished.
    Resume,
    /// Those of the last run.
    Reuse,
    /// None.
    Fresh,
}

/// The saved answers that one run reads and adds to.
pub(crate) struct Store {
    root: PathBuf,
    identity: Identity,
    /// The run whose answers are used.
    earlier: Option<PathBuf>,
    /// The folder that takes new answers, and the open manifest that locks it. The first answer makes it.
    own: Option<(PathBuf, File)>,
}

impl Store {
    pub fn open(root: PathBuf, identity: Identity, opening: Opening) -> Result<Self> {
        // A folder that cannot be written must be noticed before a query is spent.
        fs::create_dir_all(&root)
            .and_then(|()| tempfile::tempfile_in(&root))
            .map_err(Error::writing(&root))?;
        // The sheets hold the user's rows, which must not be committed by mistake.
        let ignore = root.join(".gitignore");
        if !ignore.exists() {
            fs::write(&ignore, "*\n").map_err(Error::writing(&ignore))?;
        }
        let mut store = Self { root, identity, earlier: None, own: None };
        if opening != Opening::Fresh {
            store.find_earlier(opening)?;
        }
        Ok(store)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The run whose answers are used.
    pub fn earlier(&self) -> Option<&Path> {
        self.earlier.as_deref()
    }

    /// The folder that holds this run's answers, if it has any.
    pub fn current(&self) -> Option<&Path> {
        self.own.as_ref().map(|own| own.0.as_path()).or(self.earlier())
    }

    /// The folder for new answers. A new one starts with a copy of the reused answers.
    pub fn writable(&mut self) -> Result<&Path> {
        let own = match self.own.take() {
            Some(own) => own,
            None => self.create().map_err(Error::writing(&self.root))?,
        };
        Ok(&self.own.insert(own).0)
    }

    /// From now on, the answers are used only with `--reuse`.
    pub fn finish(&self) -> Result<()> {
        let Some((folder, _)) = &self.own else { return Ok(()) };
        fs::write(folder.join(FINISHED), "").map_err(Error::writing(folder))
    }

    /// Renames this run's files, so that no later run or reader takes its answers for sound ones.
    pub fn disown(&mut self) -> Result<()> {
        self.earlier = None;
        let Some((folder, _lock)) = self.own.take() else { return Ok(()) };
        let rename = |path: PathBuf| fs::rename(&path, path.with_added_extension("misaligned"));
        let rename_all = || {
            let files: Vec<_> =
                fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
            // A folder without a manifest is passed over, so that goes first.
            rename(folder.join(MANIFEST))?;
            files.into_iter().filter(|path| !path.ends_with(MANIFEST)).try_for_each(rename)
        };
        rename_all().map_err(Error::writing(&folder))
    }

    fn find_earlier(&mut self, opening: Opening) -> Result<()> {
        for (_, folder) in self.runs().map_err(Error::reading(&self.root))?.into_iter().rev() {
            let path = folder.join(MANIFEST);
            let manifest = match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => opened.map_err(Error::reading(&path))?,
            };
            let finished = folder.join(FINISHED).exists();
            let identity = match read_manifest(&manifest) {
                Ok(identity) => identity,
                Err(_) if finished && opening == Opening::Resume => break,
                Err(cause) => return Err(refusal(&folder, cause)),
            };
            // Another seed asks for other inputs, and a run that is still going keeps its folder.
            if identity.seed != self.identity.seed
                || !finished && matches!(manifest.try_lock(), Err(TryLockError::WouldBlock))
            {
                continue;
            }
            if finished && opening == Opening::Resume {
                break;
            } else if identity.command_hash != self.identity.command_hash {
                return Err(refusal(&folder, "they came from another command"));
            } else if identity.distribution_hash != self.identity.distribution_hash {
                return Err(refusal(&folder, "their inputs came from another distribution or pool"));
            }
            self.own = (!finished).then(|| (folder.clone(), manifest));
            self.earlier = Some(folder);
            return Ok(());
        }
        if opening == Opening::Reuse {
            let root = self.root.display();
            return Err(Error::Input(format!(
                "--reuse: {root} has no answers for this command, distribution and seed"
            )));
        }
        Ok(())
    }

    /// The numbered folders, in order.
    fn runs(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        let mut runs = Vec::new();
        for entry in fs::read_dir(&self.root)? {
            let entry = entry?;
            let number = entry.file_name().to_str().and_then(|name| name.parse::<u32>().ok());
            runs.extend(number.map(|number| (number.into(), entry.path())));
        }
        runs.sort();
        Ok(runs)
    }

    fn create(&self) -> io::Result<(PathBuf, File)> {
        let mut number = self.runs()?.last().map_or(0, |run| run.0);
        let folder = loop {
            number += 1;
            let folder = self.root.join(number.to_string());
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => break made.map(|()| folder)?,
            }
        };
        for entry in
            self.earlier.iter().map(fs::read_dir).collect::<io::Result<Vec<_>>>()?.into_iter().flatten()
        {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "csv") {
                fs::copy(entry.path(), folder.join(entry.file_name()))?;
            }
        }
        // The manifest comes last and whole: a folder without one is passed over.
        let draft = folder.join("run.json.part");
        let mut manifest = File::create(&draft)?;
        let content = Manifest { format: FORMAT, identity: Some(self.identity.clone()) };
        writeln!(manifest, "{}", serde_json::to_string_pretty(&content)?)?;
        manifest.sync_data()?;
        // Some network file systems have no locks, and must not cost the answers.
        _ = manifest.try_lock();
        fs::rename(draft, folder.join(MANIFEST))?;
        Ok((folder, manifest))
    }
}

fn read_manifest(file: &File) -> Result<Identity, &'static str> {
    match serde_json::from_reader(io::BufReader::new(file)) {
        Ok(Manifest { format: FORMAT, identity: Some(identity) }) => Ok(identity),
        Ok(Manifest { format, .. }) if format > FORMAT => Err("a newer paretree saved them"),
        _ => Err("their run.json is damaged"),
    }
}

/// Saved answers cannot be used.
pub(super) fn refusal(place: &Path, cause: &str) -> Error {
    Error::Input(format!(
        "the saved answers in {} cannot be used: {cause}. Give --fresh (and no --reuse) to ask anew; they are kept",
        place.display()
    ))
}
