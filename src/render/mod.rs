//! Views of a report for people: terminal text, pictures, the plot of the front and the page.

mod condition;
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
mod words;

pub use curves::{fairness_plot, survival_plot};
pub use escape::terminal;
pub use evaluation::evaluation;
pub use figures::Percent;
pub use model_text::model_text;
pub use page::page;
pub use picture::picture;
pub use plot::plot;
pub use png::png;
pub use text::{Style, point_text, summary};
pub use words::Words;

pub(crate) use measure::fit_words;
pub(crate) use page::{frame as page_frame, section as page_section};
pub(crate) use palette::Palette;
pub(crate) use picture::picture_if_small;
pub(crate) use scope::limits_in_words;
pub(crate) use text::{claim, front_table, measure_note, status};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}
pub(crate) use put;
