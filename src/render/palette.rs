//! Colours that colour-blind readers can tell apart (Okabe and Ito's). No meaning rests on colour alone.

use itertools::Itertools;

use crate::report::Report;

pub(super) const INK: &str = "#1c2430";
pub(super) const MUTED: &str = "#566070";
pub(super) const LINE: &str = "#7d8794";

/// A strong colour for outlines, and a tint of it that dark text is readable on.
#[derive(Clone, Copy)]
pub(crate) struct Colour {
    pub strong: &'static str,
    pub tint: &'static str,
}

impl Colour {
    /// The strong colour, for a plot.
    pub(super) fn rgb(self) -> plotters::style::RGBColor {
        let [_, red, green, blue] = u32::from_str_radix(&self.strong[1..], 16).unwrap_or(0).to_be_bytes();
        plotters::style::RGBColor(red, green, blue)
    }
}

const COLOURS: [Colour; 7] = [
    Colour { strong: "#0072b2", tint: "#d9ebf7" },
    Colour { strong: "#d98e00", tint: "#fdeccb" },
    Colour { strong: "#009e73", tint: "#d5f0e7" },
    Colour { strong: "#cc79a7", tint: "#f7e2ee" },
    Colour { strong: "#d55e00", tint: "#fadcc8" },
    Colour { strong: "#56b4e9", tint: "#ecf7fd" },
    Colour { strong: "#b3a700", tint: "#fbf8c9" },
];
const GREY: Colour = Colour { strong: LINE, tint: "#eceef1" };

/// A label has one colour in all the pictures of a report. Of many labels, the models' first have one.
pub(crate) struct Palette<'a>(Vec<&'a str>);

impl<'a> Palette<'a> {
    pub fn new(report: &'a Report) -> Self {
        if report.labels.len() <= COLOURS.len() {
            return Self(report.labels.iter().map(String::as_str).collect());
        }
        let leaves = report.points().flat_map(|point| &point.leaves);
        Self(leaves.map(|leaf| leaf.label.as_str()).unique().take(COLOURS.len()).collect())
    }

    pub fn colour(&self, label: &str) -> Colour {
        self.0.iter().position(|&known| known == label).map_or(GREY, |index| COLOURS[index])
    }
}
