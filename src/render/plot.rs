//! The fronts in one plot: correctness against cost.

use std::ops::Range;

use itertools::Itertools;
use paretree_model::Class;
use plotters::chart::MeshStyle;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figures::{Percent, significant};
use super::font::{self, Font};
use crate::report::{ClassFront, Report};
use crate::{Error, Result};

pub(super) const INK: RGBColor = RGBColor(0x1c, 0x24, 0x30);
pub(super) const MUTED: RGBColor = RGBColor(0x56, 0x60, 0x70);
const GRID: RGBColor = RGBColor(0xe6, 0xe9, 0xed);
const SMALL: Font = Font { size: 12, bold: false };
const MARK_RADIUS: i32 = 4;
const KEY_ROW: i32 = 19;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn<T = ()> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;
pub(super) type Pixel = (i32, i32);

/// A plot, and where each point of each front is in it.
pub(super) struct Plot {
    pub svg: String,
    pub places: Vec<Pixel>,
}

/// The fronts as an SVG file.
pub fn plot(report: &Report) -> Result<String> {
    Ok(draw(report, (640, 400))?.svg)
}

pub(super) fn draw(report: &Report, size: (u32, u32)) -> Result<Plot> {
    let mut svg = String::with_capacity(1 << 14);
    let places = draw_on(&SVGBackend::with_string(&mut svg, size).into_drawing_area(), report)
        .map_err(|error| Error::System(format!("cannot draw the front: {error}")))?;
    Ok(Plot { svg, places })
}

/// The grid, axes and lettering that all plots share.
pub(super) fn styled<'m, 'a, 'b, X: Ranged, Y: Ranged, B: DrawingBackend>(
    mesh: &'m mut MeshStyle<'a, 'b, X, Y, B>,
) -> &'m mut MeshStyle<'a, 'b, X, Y, B> {
    mesh.max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(MUTED)
        .label_style(text(12, &MUTED))
        .axis_desc_style(text(13, &INK))
}

fn draw_on(area: &Area, report: &Report) -> Drawn<Vec<Pixel>> {
    if let Some(controllers) = super::Controllers::of(report) {
        return super::control::front_plot(area, controllers);
    }
    area.fill(&WHITE)?;
    let key_height = draw_key(area, report)?;
    let (costs, percents) = ranges(report);
    let (right, top) = (costs.end, percents.end);
    let per_sample = report.first.points[0].mean_cost.is_some();
    let unit = if per_sample { report.samples as f64 } else { 1.0 };
    let mut chart = ChartBuilder::on(area)
        .margin_top(key_height + 12)
        .margin_left(6)
        .margin_right(12)
        .x_label_area_size(44)
        .y_label_area_size(62)
        .build_cartesian_2d(costs.start / unit..right / unit, percents.clone())?;
    let plain_costs = report.points().all(|point| point.cost == u64::from(point.size));
    styled(&mut chart.configure_mesh())
        .disable_x_mesh()
        .x_labels((right as usize + 1).clamp(2, area.dim_in_pixel().0 as usize / 36))
        .y_labels(8)
        .x_label_formatter(&|cost| {
            if cost.fract() == 0.0 || per_sample { significant(cost.abs(), 6) } else { String::new() }
        })
        .y_label_formatter(&|percent| format!("{}%", (percent * 1e6).round() / 1e6))
        .x_desc(if per_sample {
            "Mean cost of the tests that a sample meets"
        } else if plain_costs {
            "Number of tests (fewer is simpler)"
        } else {
            "Cost (lower is simpler)"
        })
        .y_desc(super::measure::axis(report))
        .draw()?;
    let at =
        |cost: f64, correctness: f64| chart.backend_coord(&(cost / unit, (correctness * 100.0).min(top)));

    // Nothing is known of a class beyond the costs that it was searched to.
    let end = |front: &ClassFront| {
        let searched = front.lower_bounds.last().map_or(right, |bound| bound.0 as f64);
        (searched + (-costs.start).min(0.3 * unit)).min(right)
    };
    for front in report.fronts().filter(|front| !front.complete) {
        let bounds = front.lower_bounds.iter().scan(0, |from, &(cost, loss)| {
            Some((std::mem::replace(from, cost + 1) as f64, report.correctness(loss)))
        });
        let mut band = staircase(bounds, end(front), at);
        band.extend(staircase(steps(front), end(front), at).into_iter().rev());
        area.draw(&Polygon::new(band, colour(front.class).mix(0.13)))?;
    }
    if let Some(ceiling) = report.floor.map(|floor| report.correctness(floor)) {
        draw_dashes(area, at(0.0, ceiling), at(right, ceiling).0)?;
    }
    // Classes often tie, so each is set a little to the side of its true cost.
    let step = ((at(1.0, 0.0).0 - at(0.0, 0.0).0) / (report.other_classes.len() as i32 + 2)).clamp(3, 11);
    let aside = |order: usize, (x, y): Pixel| {
        (x + step * (2 * order as i32 - report.other_classes.len() as i32) / 2, y)
    };
    let weight = if report.other_classes.is_empty() { 2 } else { 1 };
    for (order, front) in report.fronts().enumerate() {
        let line = staircase(steps(front), end(front), at).into_iter().map(|place| aside(order, place));
        area.draw(&PathElement::new(line.collect_vec(), colour(front.class).stroke_width(weight)))?;
    }
    let (mut places, recommended) = (Vec::new(), report.recommended().1);
    for (order, front) in report.fronts().enumerate() {
        for point in &front.points {
            let place = aside(order, at(point.cost as f64, point.correctness));
            draw_mark(area, place, Mark { class: front.class, proven: point.optimal })?;
            if std::ptr::eq(point, recommended) {
                draw_ring(area, place, 9)?;
            }
            places.push(place);
        }
    }
    area.present()?;
    Ok(places)
}

fn ranges(report: &Report) -> (Range<f64>, Range<f64>) {
    let points = || report.points();
    let open = report.fronts().filter(|front| !front.complete).filter_map(|front| front.lower_bounds.last());
    let dearest =
        points().map(|point| point.cost).chain(open.map(|bound| bound.0)).max().unwrap_or(0).max(1) as f64;
    let low = points().map(|point| point.correctness).fold(1.0, f64::min) * 100.0;
    let bounds =
        report.fronts().flat_map(|front| &front.lower_bounds).map(|bound| report.correctness(bound.1));
    let possible = bounds.chain(points().map(|point| point.correctness)).fold(0.0, f64::max);
    let unbounded = if report.scoring.is_some() { possible } else { 1.0 };
    let high = report.floor.map_or(unbounded, |floor| report.correctness(floor)) * 100.0;
    let margin = ((high - low) * 0.05).max(0.05);
    (-0.05 * dearest..1.05 * dearest, (low - margin).min(high - 1.0)..high + margin)
}

fn steps(front: &ClassFront) -> impl Iterator<Item = (f64, f64)> {
    front.points.iter().map(|point| (point.cost as f64, point.correctness))
}

/// Each level holds from its cost to the next.
pub(super) fn staircase(
    levels: impl Iterator<Item = (f64, f64)>,
    right: f64,
    at: impl Fn(f64, f64) -> Pixel,
) -> Vec<Pixel> {
    let levels = levels.filter(|level| level.0 < right).chain([(right, 0.0)]);
    levels.tuple_windows().flat_map(|((from, level), (to, _))| [at(from, level), at(to, level)]).collect()
}

pub(super) fn colour(class: Class) -> RGBColor {
    match class {
        Class::Tree => RGBColor(0x00, 0x72, 0xb2),
        Class::Diagram => RGBColor(0xd5, 0x5e, 0x00),
        Class::List => RGBColor(0x00, 0x9e, 0x73),
        Class::Set => RGBColor(0xcc, 0x79, 0xa7),
    }
}

/// plotters writes a font 1.24 times smaller than it is asked for.
pub(super) fn text(size: i32, colour: &'static RGBColor) -> TextStyle<'static> {
    (font::FAMILY, f64::from(size) * 1.24).into_font().color(colour)
}

pub(super) struct Mark {
    pub class: Class,
    pub proven: bool,
}

/// Each class has its own shape. An unproven point is hollow.
pub(super) fn draw_mark(area: &Area, (x, y): Pixel, Mark { class, proven }: Mark) -> Drawn {
    let r = MARK_RADIUS;
    let (fill, outline) =
        if proven { (colour(class), WHITE.stroke_width(1)) } else { (WHITE, colour(class).stroke_width(2)) };
    let corners = match class {
        Class::Tree => {
            area.draw(&Circle::new((x, y), r + 1, fill.filled()))?;
            return area.draw(&Circle::new((x, y), r + i32::from(proven), outline));
        }
        Class::Diagram => vec![(x - r - 2, y), (x, y - r - 2), (x + r + 2, y), (x, y + r + 2)],
        Class::List => vec![(x - r, y - r), (x + r, y - r), (x + r, y + r), (x - r, y + r)],
        Class::Set => vec![(x - r - 1, y + r), (x, y - r - 2), (x + r + 1, y + r)],
    };
    area.draw(&Polygon::new(corners.clone(), fill.filled()))?;
    area.draw(&PathElement::new([&corners[..], &corners[..2]].concat(), outline))
}

pub(super) fn draw_ring(area: &Area, place: Pixel, radius: i32) -> Drawn {
    area.draw(&Circle::new(place, radius, INK.stroke_width(2)))
}

pub(super) fn draw_dashes(area: &Area, (left, y): Pixel, right: i32) -> Drawn {
    (left..right)
        .step_by(10)
        .try_for_each(|x| area.draw(&PathElement::new([(x, y), ((x + 6).min(right), y)], MUTED)))
}

/// A legend, in as many rows as it needs at the top of an area.
pub(super) struct Key<'a, 'b> {
    area: &'a Area<'b>,
    next: Pixel,
}

impl<'a, 'b> Key<'a, 'b> {
    pub fn new(area: &'a Area<'b>) -> Self {
        Self { area, next: (8, KEY_ROW / 2 + 2) }
    }

    /// Writes an entry's words, and returns the place for its sign.
    pub fn entry(&mut self, words: &str) -> Drawn<Pixel> {
        let ((x, y), width) = (self.next, 22 + SMALL.width(words));
        let (x, y) =
            if x > 8 && x + width > self.area.dim_in_pixel().0 as i32 { (8, y + KEY_ROW) } else { (x, y) };
        self.area.draw_text(words, &text(12, &INK).pos(Pos::new(HPos::Left, VPos::Center)), (x + 22, y))?;
        self.next = (x + width + 8, y);
        Ok((x + 8, y))
    }

    pub fn height(&self) -> i32 {
        self.next.1 + KEY_ROW / 2
    }
}

/// The legend of the fronts. Returns its height.
pub(super) fn draw_key(area: &Area, report: &Report) -> Drawn<i32> {
    let mut key = Key::new(area);
    let mut entry = |words: &str| key.entry(words);
    for front in report.fronts() {
        let words = format!("best {}{}", front.class.name(), if front.complete { "" } else { " found" });
        draw_mark(area, entry(&words)?, Mark { class: front.class, proven: true })?;
    }
    draw_ring(area, entry("recommended")?, 7)?;
    if let Some(front) = report.fronts().find(|front| front.points.iter().any(|point| !point.optimal)) {
        draw_mark(area, entry("unproven")?, Mark { class: front.class, proven: false })?;
    }
    if let Some(front) = report.fronts().find(|front| !front.complete) {
        let (x, y) = entry("not yet ruled out")?;
        area.draw(&Rectangle::new([(x - 8, y - 6), (x + 8, y + 6)], colour(front.class).mix(0.13).filled()))?;
    }
    if let Some(floor) = report.floor {
        let (x, y) =
            entry(&format!("limit of these predicates: {}", Percent::rough(report.correctness(floor))))?;
        draw_dashes(area, (x - 8, y), x + 8)?;
    }
    Ok(key.height())
}
