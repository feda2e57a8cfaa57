//! Plots of steps: correctness against disparity, and the survival of each leaf.

use std::ops::Range;

use itertools::Itertools;
use paretree_model::Class;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figures::significant;
use super::measure::axis;
use super::plot::{Area, Drawn, INK, Mark, colour, draw_mark, staircase, styled, text};
use super::terminal;
use crate::report::{Fairness, Point, Report};
use crate::{Error, Result};

const SIZE: (u32, u32) = (640, 380);
const KEY_WIDTH: i32 = 150;
const KEY_ROW: i32 = 18;

/// The axes of a plot whose height is a share.
struct Axes<'a> {
    across: Range<f64>,
    shares: Range<f64>,
    titles: [&'a str; 2],
    unit: &'a str,
    right_margin: i32,
}

impl Axes<'_> {
    /// Draws the axes, and then whatever `fill` does with a way to find places between them.
    fn plot(self, fill: impl FnOnce(&Area, &dyn Fn(f64, f64) -> (i32, i32)) -> Drawn) -> Result<String> {
        let mut svg = String::new();
        let draw = |area: Area| {
            area.fill(&WHITE)?;
            let mut chart = ChartBuilder::on(&area)
                .margin(12)
                .margin_right(self.right_margin)
                .x_label_area_size(44)
                .y_label_area_size(62)
                .build_cartesian_2d(self.across, self.shares)?;
            styled(&mut chart.configure_mesh())
                .disable_x_mesh()
                .x_labels(8)
                .y_labels(8)
                .x_label_formatter(&|value| format!("{}{}", significant(value.abs(), 6), self.unit))
                .y_label_formatter(&|share| format!("{}%", (share * 1e8).round() / 1e6))
                .x_desc(self.titles[0])
                .y_desc(self.titles[1])
                .draw()?;
            fill(&area, &|x, share| chart.backend_coord(&(x, share)))?;
            area.present()
        };
        draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
            .map_err(|error| Error::System(format!("cannot draw a plot: {error}")))?;
        Ok(svg)
    }
}

/// The front of correctness against disparity, as an SVG file. An unproven point is hollow.
pub fn fairness_plot(report: &Report, fairness: &Fairness) -> Result<String> {
    let place = |point: &Point| (100.0 * point.disparity.unwrap_or(0.0), point.correctness);
    let places = fairness.points.iter().map(place).collect_vec();
    let (low, (widest, high)) = (places[0].1, places[places.len() - 1]);
    let (right, margin) = (1.05 * widest.max(1.0), (0.05 * (high - low)).max(0.005));
    let titles = ["Disparity (lower is fairer)", axis(report)];
    let axes = Axes {
        across: -0.03 * right..right,
        shares: low - margin..high + margin,
        titles,
        unit: "%",
        right_margin: 16,
    };
    axes.plot(|area, at| {
        let line = staircase(places.iter().copied(), right, at);
        area.draw(&PathElement::new(line, colour(Class::Tree).stroke_width(2)))?;
        fairness.points.iter().zip(&places).try_for_each(|(point, &(x, y))| {
            draw_mark(area, at(x, y), Mark { class: Class::Tree, proven: point.optimal })
        })
    })
}

/// The survival curve of each leaf that has samples, as an SVG file, if the model is a survival tree.
///
/// The curves never cross, so the key lists them from the top down and needs no colour to be read.
pub fn survival_plot(point: &Point) -> Result<Option<String>> {
    let leaves = point.leaves.iter().filter(|leaf| leaf.samples > 0);
    let curves = leaves.filter_map(|leaf| {
        Some((leaf, leaf.fit.as_ref()?.value, &leaf.fit.as_ref()?.survival.as_ref()?.curve))
    });
    let curves = curves.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
    let Some(&(last, _)) = curves.first().and_then(|curve| curve.2.last()) else { return Ok(None) };
    let right = if last > 0.0 { 1.03 * last } else { 1.0 };
    let titles = ["Time", "Chance to survive"];
    let axes = Axes { across: 0.0..right, shares: 0.0..1.02, titles, unit: "", right_margin: KEY_WIDTH };
    let plot = axes.plot(|area, at| {
        for (row, (leaf, _, curve)) in (0..).zip(&curves) {
            let stroke = colour(Class::ALL[row as usize % Class::ALL.len()]).stroke_width(2);
            let levels = [(0.0, 1.0)].into_iter().chain(curve.iter().copied());
            area.draw(&PathElement::new(staircase(levels, right, at), stroke))?;
            let (x, y) = (SIZE.0 as i32 - KEY_WIDTH + 8, 20 + row * KEY_ROW);
            area.draw(&PathElement::new([(x, y), (x + 16, y)], stroke))?;
            area.draw_text(
                &terminal(&leaf.label),
                &text(12, &INK).pos(Pos::new(HPos::Left, VPos::Center)),
                (x + 22, y),
            )?;
        }
        Ok(())
    });
    plot.map(Some)
}
