//! The commands that read a report.

mod evaluate;
mod export;
mod predict;
mod show;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Printer;
use crate::model::{Class, Cost};
use crate::report::{Choice, ClassFront, Point, Report};
use crate::{Error, Result};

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
    /// Print the JSON Schema of a spec or of the report
    Schema {
        /// spec, report, or control for the spec of `paretree control`
        #[arg(hide_possible_values = true)]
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
    /// The spec of `control`
    Control,
}

impl Command {
    pub(super) fn run(self, printer: &mut Printer) -> Result<()> {
        match self {
            Self::Predict(predict) => predict.run(printer),
            Self::Show(show) => show.run(printer),
            Self::Export(export) => export.run(printer),
            Self::Evaluate(evaluate) => evaluate.run(printer),
            Self::Schema { file } => {
                let schema = match file {
                    Described::Spec => crate::spec::schema(),
                    Described::Report => Report::schema(),
                    Described::Control => crate::control::schema(),
                };
                printer.print(format!("{:#}\n", schema.as_value()))
            }
        }
    }
}

const CHOICE: &str = "Which model";

/// A report, and which of its models is meant.
#[derive(Debug, clap::Args)]
struct Selection {
    /// report.json, or the folder that holds it
    report: PathBuf,
    /// The most correct model that costs at most C
    #[arg(long, value_name = "C", group = "point", help_heading = CHOICE)]
    cost: Option<Cost>,
    /// The simplest model that reaches it, such as 0.9
    #[arg(long, value_name = "SHARE", group = "point", help_heading = CHOICE)]
    min_correctness: Option<f64>,
    /// The recommended model
    #[arg(long, group = "point", help_heading = CHOICE)]
    recommended: bool,
    /// The most correct tree within this disparity, of a run with --group
    #[arg(long, value_name = "SHARE", group = "point", help_heading = CHOICE)]
    max_disparity: Option<f64>,
    /// The model's hybrid, from a run with --extend-leaves
    #[arg(long, help_heading = CHOICE)]
    extended: bool,
    /// tree, diagram, list or set [default: the report's first]
    #[arg(long, value_parser = class_parser(), hide_possible_values = true, help_heading = CHOICE)]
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
