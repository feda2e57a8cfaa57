//! The commands that read a report.

mod evaluate;
mod export;
mod predict;
mod show;

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::model::{Class, Cost};
use crate::render::terminal;
use crate::report::{Choice, ClassFront, Point, Report};
use crate::{Error, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// The commands that read a report.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Apply a stored model to a table, and print one label a line
    Predict(predict::Predict),
    /// Print a report's front, or one of its models
    Show(show::Show),
    /// Write a stored model as code, a picture or a table
    Export(export::Export),
    /// Score every stored model on new labelled rows
    Evaluate(evaluate::Evaluate),
    /// Print the JSON Schema of the spec or of the report
    Schema {
        /// Which file to describe
        file: Described,
    },
}

/// A file that has a schema.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Described {
    /// SPEC.toml
    Spec,
    /// report.json
    Report,
}

impl Command {
    /// Runs the command. Results go to `out`, and notes to standard error unless `quiet`.
    pub fn run(self, out: &mut dyn Write, quiet: bool, json: bool) -> Result<()> {
        let mut console = Console { out, quiet, json };
        match self {
            Self::Predict(predict) => predict.run(&mut console),
            Self::Show(show) => show.run(&mut console),
            Self::Export(export) => export.run(&mut console),
            Self::Evaluate(evaluate) => evaluate.run(&mut console),
            Self::Schema { file } => {
                let schema = match file {
                    Described::Spec => crate::spec::schema(),
                    Described::Report => Report::schema(),
                };
                console.print(format!("{:#}\n", schema.as_value()))
            }
        }
    }
}

struct Console<'a> {
    out: &'a mut dyn Write,
    quiet: bool,
    json: bool,
}

impl Console<'_> {
    fn print(&mut self, content: impl AsRef<[u8]>) -> Result<()> {
        self.out.write_all(content.as_ref()).map_err(Error::writing(Path::new("standard output")))
    }

    fn note(&self, note: &str) {
        if !self.quiet {
            // A closed standard error is no reason to withhold the result.
            _ = writeln!(std::io::stderr(), "note: {}", terminal(note));
        }
    }
}

/// A report, and which of its models is meant.
#[derive(Debug, clap::Args)]
struct Selection {
    /// report.json, or the folder that holds it
    report: PathBuf,
    /// Take the most correct model that costs at most C
    #[arg(long, value_name = "C", group = "point")]
    cost: Option<Cost>,
    /// Take the simplest model with at least this correctness, such as 0.9
    #[arg(long, value_name = "SHARE", group = "point")]
    min_correctness: Option<f64>,
    /// Take the recommended model
    #[arg(long, group = "point")]
    recommended: bool,
    /// Take the most correct tree of at most this disparity, from a run with --group
    #[arg(long, value_name = "SHARE", group = "point")]
    max_disparity: Option<f64>,
    /// Take the model's hybrid, from a run with --extend-leaves
    #[arg(long)]
    extended: bool,
    /// Take it from this class [default: the report's first]
    #[arg(long, value_parser = class_parser())]
    class: Option<Class>,
}

fn class_parser() -> impl TypedValueParser<Value = Class> {
    let named =
        |name: String| Class::ALL.into_iter().find(|class| class.name() == name).ok_or("no such class");
    PossibleValuesParser::new(Class::ALL.map(Class::name)).try_map(named)
}

impl Selection {
    fn choice(&self) -> Option<Choice> {
        let recommended = self.recommended.then_some(Choice::Recommended);
        self.cost.map(Choice::Cost).or(self.min_correctness.map(Choice::Correctness)).or(recommended)
    }

    fn names_a_model(&self) -> bool {
        self.choice().is_some() || self.max_disparity.is_some() || self.extended
    }

    fn find<'a>(&self, report: &'a Report, default: Choice) -> Result<(&'a ClassFront, &'a Point)> {
        let (front, point) = match self.max_disparity {
            Some(most) => (report.front(self.class)?, report.best_within_disparity(most)?),
            None => self.find_on_front(report, default)?,
        };
        let point = if self.extended { point.hybrid.as_deref() } else { Some(point) };
        let no_hybrid = || Error::Input("the report has no hybrids; make it with --extend-leaves".into());
        Ok((front, point.ok_or_else(no_hybrid)?))
    }

    fn find_on_front<'a>(&self, report: &'a Report, default: Choice) -> Result<(&'a ClassFront, &'a Point)> {
        match (self.choice().unwrap_or(default), self.class) {
            (Choice::Recommended, None) => Ok(report.recommended()),
            (choice, class) => {
                let front = report.front(class)?;
                Ok((front, front.choose(choice)?))
            }
        }
    }
}
