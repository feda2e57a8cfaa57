//! Views of a report for people: terminal text, pictures, the plot of the front and the page.

mod condition;
mod control;
mod curves;
mod escape;
mod evaluation;
mod figures;
mod font;
mod graph_picture;
mod layout;
mod measure;
mod model_text;
mod page;
mod palette;
mod picture;
mod plot;
mod png;
mod rules_picture;
mod scope;
mod text;
mod typeset;
mod words;

pub(crate) use control::trajectory_plot;
pub(crate) use curves::{fairness_plot, survival_plot};
pub(crate) use escape::terminal;
pub(crate) use evaluation::evaluation;
pub use figures::Percent;
pub use model_text::model_text;
pub use page::page;
pub use picture::picture;
pub use plot::plot;
pub use png::png;
pub use typeset::Style;
pub use words::Words;

pub(crate) use control::Controllers;
pub(crate) use figures::counted;
pub(crate) use measure::fit_words;
pub(crate) use page::{frame as page_frame, section as page_section};
pub(crate) use palette::Palette;
pub(crate) use picture::picture_if_small;
pub(crate) use scope::{kind, limits_in_words};
pub(crate) use text::{claim, front_table, measure_note, status};

use crate::report::{ClassFront, Point, Report};

/// The table of each front, the recommended model in full (or all models), and the guarantee.
pub fn summary(report: &Report, style: Style, all_models: bool) -> String {
    match Controllers::of(report) {
        Some(controllers) => controllers.summary(style, all_models),
        None => text::summary(report, style, all_models),
    }
}

/// One model in full, with how far to trust it.
pub fn point_text(report: &Report, front: &ClassFront, point: &Point, style: Style) -> String {
    match Controllers::of(report) {
        Some(controllers) => controllers.point_text(point, style),
        None => text::point_text(report, front, point, style),
    }
}

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}
pub(crate) use put;
