//! The plots of controllers: steps against size, and the states of a trajectory against time.

use std::ops::Range;

use itertools::Itertools;
use paretree_model::Class;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Controllers;
use crate::predicate::Test;
use crate::render::figures::{Count, counted, number, significant};
use crate::render::plot::{
    Area, Drawn, INK, Key, MUTED, Mark, Pixel, colour, draw_dashes, draw_key, draw_mark, draw_ring,
    staircase, styled, text,
};
use crate::render::{Palette, Words, terminal};
use crate::report::{Goal, Point, Report, Trajectory};
use crate::{Error, Result};

const WIDTH: u32 = 760;
const PANEL_HEIGHT: u32 = 132;
const TIME_AXIS_HEIGHT: u32 = 40;
const MOST_PANELS: usize = 8;
/// Longer names are cut short.
const NAME_LENGTH: usize = 40;
const THINNED: RGBColor = RGBColor(0x6b, 0x8f, 0xb3);
const FAINT: RGBColor = RGBColor(0xb8, 0xbf, 0xc9);

/// Draws the front, and returns where each point is.
pub(in crate::render) fn front_plot(area: &Area, controllers: Controllers) -> Drawn<Vec<Pixel>> {
    let Controllers { report, system } = controllers;
    let front = &report.first;
    area.fill(&WHITE)?;
    let key_height = draw_key(area, report)?;
    let bounds = || front.lower_bounds.iter().filter(|_| !front.complete);
    let losses = || front.points.iter().map(|point| point.loss.0).chain(bounds().map(|bound| bound.1.0));
    let shown = losses().filter_map(|loss| system.steps(loss as u64)).minmax().into_option();
    let (low, high) = shown.map_or((0.0, system.horizon as f64), |(low, high)| (low as f64, high as f64));
    // A miss has no number of steps, so it gets a row of its own above the others.
    let (span, is_missed) = ((high - low).max(4.0), front.points[0].steps().is_none());
    let missed = high + 0.25 * span;
    let level = |loss: f64| system.steps(loss as u64).map_or(missed, |steps| steps as f64);
    let largest =
        front.lower_bounds.iter().map(|bound| bound.0).chain(front.points.iter().map(|point| point.cost));
    let largest = largest.max().unwrap_or(0).max(1) as f64;
    let (right, top) = (1.05 * largest, if is_missed { missed } else { high });
    let mut chart = ChartBuilder::on(area)
        .margin_top(key_height + 12)
        .margin_left(6)
        .margin_right(12)
        .x_label_area_size(44)
        .y_label_area_size(70)
        .build_cartesian_2d(-0.05 * largest..right, low - 0.06 * span..top + 0.06 * span)?;
    let whole = |value: f64, most: f64| {
        if value.fract() == 0.0 && (0.0..=most).contains(&value) {
            Count(value as u64).to_string()
        } else {
            String::new()
        }
    };
    styled(&mut chart.configure_mesh())
        .disable_x_mesh()
        .x_labels((largest as usize + 1).clamp(2, area.dim_in_pixel().0 as usize / 36))
        .y_labels(8)
        .x_label_formatter(&|&size| whole(size, right))
        .y_label_formatter(&|&steps| whole(steps, high + 0.12 * span))
        .x_desc("Number of tests (fewer is simpler)")
        .y_desc(match system.goal {
            Goal::Reach => "Steps to the target (fewer is better)",
            Goal::Safe => "Safe steps (more is better)",
        })
        .draw()?;
    let at = |size: f64, loss: f64| chart.backend_coord(&(size, level(loss)));
    if is_missed {
        let (x, y) = at(-0.05 * largest, f64::MAX);
        // The scale ends below that row.
        let end = chart.backend_coord(&(right, high + 0.12 * span));
        area.draw(&Rectangle::new([(x - 8, key_height + 4), (end.0 + 2, end.1 - 1)], WHITE.filled()))?;
        area.draw_text("missed", &text(12, &MUTED).pos(Pos::new(HPos::Right, VPos::Center)), (x - 9, y))?;
    }
    let found = || staircase(front.points.iter().map(|point| (point.cost as f64, point.loss.0)), right, at);
    if !front.complete {
        let levels =
            bounds().scan(0, |from, &(size, loss)| Some((std::mem::replace(from, size + 1) as f64, loss.0)));
        let band = staircase(levels, right, at).into_iter().chain(found().into_iter().rev());
        area.draw(&Polygon::new(band.collect_vec(), colour(Class::Tree).mix(0.13)))?;
    }
    area.draw(&PathElement::new(found(), colour(Class::Tree).stroke_width(2)))?;
    let place = |point: &Point| at(point.cost as f64, point.loss.0);
    for point in &front.points {
        draw_mark(area, place(point), Mark { class: Class::Tree, proven: point.optimal })?;
    }
    front
        .points
        .iter()
        .filter(|point| controllers.recommends(point))
        .try_for_each(|point| draw_ring(area, place(point), 9))?;
    area.present()?;
    Ok(front.points.iter().map(place).collect())
}

/// A controller's trajectories as an SVG file, with a panel for each column. `None` for any other model.
pub fn trajectory_plot(report: &Report, point: &Point) -> Result<Option<String>> {
    let Some(controllers) = Controllers::of(report) else { return Ok(None) };
    let drawn = controllers.worst_first(point).into_iter().map(|(_, trajectory)| trajectory);
    let trajectories = drawn.filter(|trajectory| !trajectory.states.is_empty()).collect_vec();
    if trajectories.is_empty() {
        return Ok(None);
    }
    let (names, tested) = (&controllers.system.columns, Words(report).columns(&point.model));
    let tested_first = (0..names.len()).sorted_by_key(|&column| !tested.contains(&names[column].as_str()));
    let columns = tested_first.take(MOST_PANELS).sorted().collect_vec();
    let panels = Panels { controllers, point, trajectories, columns };
    let draw = |height: u32| -> Drawn<(String, u32)> {
        let mut svg = String::new();
        let needed = panels.draw(&SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area())?;
        Ok((svg, needed))
    };
    // The height of the key is known only once it is drawn.
    let svg = draw(0).and_then(|(_, needed)| draw(needed));
    Ok(Some(svg.map_err(|error| Error::System(format!("cannot draw a trajectory: {error}")))?.0))
}

struct Panels<'a> {
    controllers: Controllers<'a>,
    point: &'a Point,
    /// The worst first.
    trajectories: Vec<&'a Trajectory>,
    columns: Vec<usize>,
}

impl Panels<'_> {
    /// Returns the height that it needs, and draws the panels if the area has it.
    fn draw(&self, area: &Area) -> Drawn<u32> {
        area.fill(&WHITE)?;
        let top = self.draw_key(area)? as u32;
        let needed = top + self.columns.len() as u32 * PANEL_HEIGHT + TIME_AXIS_HEIGHT;
        for (row, &column) in (0..).zip(&self.columns).filter(|_| area.dim_in_pixel().1 >= needed) {
            let axis = if row + 1 == self.columns.len() as u32 { TIME_AXIS_HEIGHT } else { 0 };
            self.draw_panel(area, column, top + row * PANEL_HEIGHT, axis)?;
        }
        area.present()?;
        Ok(needed)
    }

    /// Only a trajectory with all its steps shows its actions.
    fn stroke(&self, action: &str) -> ShapeStyle {
        match self.trajectories[0].every {
            1 => Palette::new(self.controllers.report).colour(action).rgb().stroke_width(2),
            _ => THINNED.stroke_width(1),
        }
    }

    fn draw_key(&self, area: &Area) -> Drawn<i32> {
        let (mut key, worst) = (Key::new(area), self.trajectories[0]);
        let mut line = |words: &str, stroke: ShapeStyle| {
            let (x, y) = key.entry(words)?;
            area.draw(&PathElement::new([(x - 8, y), (x + 8, y)], stroke))
        };
        if worst.every == 1 {
            let taken = self.point.leaves.iter().map(|leaf| &leaf.label).unique();
            taken.into_iter().try_for_each(|action| line(&short(action), self.stroke(action)))?;
        } else {
            line(&format!("the state every {}", counted(worst.every, "step")), self.stroke(""))?;
        }
        if self.trajectories.len() > 1 {
            line("from the next worst starts", FAINT.stroke_width(1))?;
        }
        if self.point.size > 0 {
            let (x, y) = key.entry("threshold")?;
            draw_dashes(area, (x - 8, y), x + 8)?;
        }
        Ok(key.height())
    }

    fn draw_panel(&self, area: &Area, column: usize, top: u32, axis_height: u32) -> Drawn {
        let Controllers { report, system } = self.controllers;
        let tests = self.point.model.tests().into_iter().map(|id| &report.predicates[id.index()]);
        let own = tests.filter(|predicate| predicate.column == system.columns[column]);
        let cuts =
            own.flat_map(|predicate| if let Test::Cuts(cuts) = &predicate.test { &cuts[..] } else { &[] });
        let cuts = cuts.copied().collect_vec();
        let values =
            self.trajectories.iter().flat_map(|trajectory| &trajectory.states).map(|state| state[column]);
        let last = self.trajectories.iter().map(|trajectory| trajectory.steps).max().unwrap_or(1) as f64;
        let range = padded(values.chain(cuts.iter().copied()));
        let panel = area.clone().shrink((0, top), (WIDTH, PANEL_HEIGHT + axis_height));
        let mut chart = ChartBuilder::on(&panel)
            .margin_top(24)
            .margin_right(64)
            .x_label_area_size(axis_height)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..last, range.clone())?;
        styled(&mut chart.configure_mesh())
            .x_labels((last as usize + 1).min(10))
            .y_labels(5)
            .x_label_formatter(&|&step| Count(step as u64).to_string())
            .y_label_formatter(&|&value| {
                significant(if value.abs() < (range.end - range.start) * 1e-9 { 0.0 } else { value }, 6)
            })
            .x_desc("Step")
            .draw()?;
        let left_aligned = |size, colour| text(size, colour).pos(Pos::new(HPos::Left, VPos::Center));
        panel.draw_text(&short(&system.columns[column]), &left_aligned(13, &INK), (64, 14))?;
        let at = |step: f64, value: f64| chart.backend_coord(&(step, value.clamp(range.start, range.end)));
        let mut labelled = i32::MIN;
        for &cut in cuts.iter().sorted_by(|a, b| b.total_cmp(a)).dedup() {
            let (right, y) = at(last, cut);
            draw_dashes(area, at(0.0, cut), right)?;
            labelled = y.max(labelled.saturating_add(12));
            area.draw_text(&number(cut), &left_aligned(12, &MUTED), (right + 6, labelled))?;
        }
        let places = |trajectory: &Trajectory| {
            trajectory.timed_states().map(|(step, state)| at(step as f64, state[column])).collect_vec()
        };
        for other in &self.trajectories[1..] {
            area.draw(&PathElement::new(places(other), FAINT))?;
        }
        let (worst, mut from) = (self.trajectories[0], 0);
        let places = places(worst);
        worst.actions.chunk_by(|a, b| a == b || worst.every > 1).try_for_each(|run| {
            from += run.len();
            let stroke = self.stroke(&report.labels[run[0].index()]);
            area.draw(&PathElement::new(&places[from - run.len()..=from], stroke))
        })
    }
}

/// A range around some values that plotters can divide into ticks, however large or close they are.
fn padded(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.map(|value| value.clamp(-1e100, 1e100)).minmax().into_option().unwrap_or_default();
    let span = if high - low > 1e-100 { high - low } else { high.abs().max(1.0) };
    let margin = (0.06 * span).max(1e-5 * high.abs());
    low - margin..high + margin
}

fn short(name: &str) -> String {
    let name = terminal(name);
    name.char_indices().nth(NAME_LENGTH).map_or(name.to_string(), |(end, _)| format!("{}…", &name[..end]))
}
