//! Writes the `--out` folder.
//!
//! Everything is written into a hidden folder first and then renamed into place, `report.json` last.
//! So a failure to draw or write leaves an earlier result as it was, and no file is ever half written.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use paretree_model::Class;
use rayon::prelude::*;

use super::{ClassFront, Point, Report};
use crate::render;
use crate::{Error, Result};

pub(crate) const REPORT: &str = "report.json";
const PAGE: &str = "report.html";
const PLOT: &str = "front.svg";
const PLOT_PNG: &str = "front.png";
const FAIRNESS: &str = "fairness.svg";
const FAIRNESS_PNG: &str = "fairness.png";
const TRAJECTORIES: &str = "trajectories";
const MODELS: &str = "models";

/// Writes `report.json`, `report.html`, `front.svg`, any `fairness.svg`, `models/CLASS-cost-COST.svg` and
/// any `models/trajectories-cost-COST.svg`, and with `png` each picture as PNG too.
///
/// It removes the pictures of an earlier result, and touches no other file.
pub fn write_folder(report: &Report, folder: &Path, png: bool) -> Result<()> {
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let stage =
        tempfile::Builder::new().prefix(".writing-").tempdir_in(folder).map_err(Error::writing(folder))?;
    let folders = Folders { stage: stage.path(), target: folder };
    let pictures = folders.write(report, png)?;
    folders.publish(&pictures)
}

/// Makes the folder and tries it, so that a run does not find out only at its end.
pub(crate) fn prepare_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::tempfile_in(folder))
        .map(drop)
        .map_err(Error::writing(folder))
}

struct Folders<'a> {
    stage: &'a Path,
    target: &'a Path,
}

impl Folders<'_> {
    /// Fills the stage, and returns the paths of the models' pictures within it.
    fn write(&self, report: &Report, png: bool) -> Result<Vec<PathBuf>> {
        fs::create_dir(self.stage.join(MODELS)).map_err(Error::writing(self.target))?;
        let points: Vec<_> = report.points_with_fronts().collect();
        let draw = |&(front, point): &(&ClassFront, &Point)| {
            let path = Path::new(MODELS).join(format!("{}-cost-{}.svg", front.class.name(), point.cost));
            let picture = render::picture_if_small(report, point);
            let section = render::page_section(report, front, point, picture.as_deref())?;
            let trajectories = Path::new(MODELS).join(format!("{TRAJECTORIES}-cost-{}.svg", point.cost));
            let mut paths = Vec::new();
            for (path, svg) in [(path, picture), (trajectories, render::trajectory_plot(report, point)?)] {
                paths.extend(svg.map_or(Ok(Vec::new()), |svg| self.put_picture(path, &svg, png))?);
            }
            Ok((paths, section))
        };
        let (frame, drawn) = rayon::join(
            || {
                self.put(Path::new(REPORT), &[report.to_json()])?;
                // A plot of the one smallest model would say nothing.
                if report.smallest.is_none() {
                    self.put_picture(PLOT.into(), &render::plot(report)?, png)?;
                }
                if let Some(fairness) = &report.fairness {
                    self.put_picture(FAIRNESS.into(), &render::fairness_plot(report, fairness)?, png)?;
                }
                render::page_frame(report)
            },
            || points.par_iter().map(draw).collect::<Result<(Vec<_>, Vec<_>)>>(),
        );
        let ([top, bottom], (paths, sections)) = (frame?, drawn?);
        self.put(Path::new(PAGE), &[top].into_iter().chain(sections).chain([bottom]).collect::<Vec<_>>())?;
        Ok(paths.concat())
    }

    /// Returns the paths that it wrote.
    fn put_picture(&self, path: PathBuf, svg: &str, png: bool) -> Result<Vec<PathBuf>> {
        self.put(&path, &[svg])?;
        let mut paths = vec![path];
        if png {
            paths.push(paths[0].with_extension("png"));
            self.put(&paths[1], &[render::png(svg)?])?;
        }
        Ok(paths)
    }

    fn put(&self, path: &Path, parts: &[impl AsRef<[u8]>]) -> Result<()> {
        let write = |mut file: fs::File| parts.iter().try_for_each(|part| file.write_all(part.as_ref()));
        fs::File::create(self.stage.join(path))
            .and_then(write)
            .map_err(Error::writing(&self.target.join(path)))
    }

    fn publish(&self, pictures: &[PathBuf]) -> Result<()> {
        let files = [FAIRNESS_PNG, FAIRNESS, PLOT_PNG, PLOT, PAGE, REPORT].map(Path::new);
        let (files, absent): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| self.stage.join(file).exists());
        // What is known to stop a rename must stop us before the first one.
        if let Some(blocked) = files.iter().map(|file| self.target.join(file)).find(|path| path.is_dir()) {
            return Err(Error::writing(&blocked)(std::io::ErrorKind::IsADirectory.into()));
        }
        let mut stale = Vec::from_iter(absent.iter().map(|file| self.target.join(file)));
        match fs::read_dir(self.target.join(MODELS)) {
            Ok(earlier) => {
                let earlier = earlier.flatten().map(|entry| Path::new(MODELS).join(entry.file_name()));
                let unused = earlier.filter(|path| is_picture(path) && !pictures.contains(path));
                stale.extend(unused.map(|path| self.target.join(path)));
                pictures.iter().try_for_each(|path| self.rename(path))?;
            }
            Err(_) => self.rename(Path::new(MODELS))?,
        }
        files.iter().try_for_each(|path| self.rename(path))?;
        // The result is whole by now; a picture that is absent or cannot be removed does not undo that.
        stale.iter().for_each(|path| _ = fs::remove_file(path));
        Ok(())
    }

    fn rename(&self, path: &Path) -> Result<()> {
        let target = self.target.join(path);
        fs::rename(self.stage.join(path), &target).map_err(Error::writing(&target))
    }
}

/// Whether a file has a name that [`write_folder`] gives to the picture of a model.
fn is_picture(path: &Path) -> bool {
    let name = path.file_stem().and_then(|stem| stem.to_str()?.split_once("-cost-"));
    path.extension().is_some_and(|extension| extension == "svg" || extension == "png")
        && name.is_some_and(|(class, cost)| {
            (class == TRAJECTORIES || Class::ALL.iter().any(|known| known.name() == class))
                && cost.parse::<u64>().is_ok()
        })
}
