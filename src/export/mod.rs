//! One model of a report as code, a picture or a table.

mod controller;
mod csv;
mod dot;
mod markdown;
mod program;
mod python;
mod rust;
mod sql;
mod syntax;

use crate::Result;
use crate::render;
use crate::report::{ClassFront, Point, Report};

/// What a model can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A Python module that needs only the standard library
    Python,
    /// A Rust module that needs no crate
    Rust,
    /// An SQLite query over a table named `inputs`
    Sql,
    /// A row for each leaf or rule, with its support and agreement
    Csv,
    /// The model and its figures as a section of a document
    #[value(alias = "md")]
    Markdown,
    /// A Graphviz graph
    Dot,
    /// The picture
    Svg,
    /// The picture, at about 300 pixels an inch
    Png,
}

/// The content of the file for one point of a report's front.
pub fn export(report: &Report, front: &ClassFront, point: &Point, format: Format) -> Result<Vec<u8>> {
    let program = || program::Program::new(report, point);
    let controllers = render::Controllers::of(report);
    let text = match format {
        Format::Csv if let Some(controllers) = controllers => {
            return csv::file(&controller::leaves(controllers, point));
        }
        Format::Markdown if let Some(controllers) = controllers => controller::markdown(controllers, point),
        Format::Python => python::module(&program()),
        Format::Rust => rust::module(&program()),
        Format::Sql => sql::query(&program())?,
        Format::Csv => return csv::table(report, point),
        Format::Markdown => markdown::section(report, front, point),
        Format::Dot => dot::graph(report, point),
        Format::Svg => render::picture(report, point),
        Format::Png => return render::png(&render::picture(report, point)),
    };
    Ok(text.into_bytes())
}
