//! A model as SVG: the canvas, and the boxes that graphs and rules have in common.

use paretree_model::Model;

use super::escape::Xml;
use super::font::{Block, FAMILY, Font};
use super::palette::{Colour, INK, LINE, MUTED, Palette};
use super::{Words, graph_picture, put, rules_picture};
use crate::report::{Leaf, Point, Report};

pub(super) const BODY: Font = Font { size: 14, bold: false };
pub(super) const STRONG: Font = Font { size: 14, bold: true };
pub(super) const BRANCH: Font = Font { size: 12, bold: false };
const FINE: Font = Font { size: 11, bold: false };
const TEST: Colour = Colour { strong: INK, tint: "#fff" };
const MARGIN: i32 = 12;
const PADDING: (i32, i32) = (7, 7);
const WIDEST_LABEL: i32 = 170;
/// The panel of an ensemble's member: its colour, the room for its name, and the most width side by side.
const PANEL: &str = "#f4f6f8";
const HEADING: i32 = 28;
const WIDEST_ROW: i32 = 1100;

/// A place or a size, as x and y.
pub(super) type Pair = (i32, i32);

/// Nobody reads a larger model, and a front of such pictures would take hundreds of megabytes.
const LARGEST_UNASKED: u32 = 127;

/// The picture of a model that is small enough to be drawn without being asked for.
pub(crate) fn picture_if_small(report: &Report, point: &Point) -> Option<String> {
    (point.size <= LARGEST_UNASKED).then(|| picture(report, point))
}

/// A model as an SVG file.
pub fn picture(report: &Report, point: &Point) -> String {
    let mut canvas = Canvas::new(report);
    let (mut width, mut height) = canvas.model(point);
    for formula in canvas.words.formulas(&point.model) {
        let block = BRANCH.block(&formula, width.max(300));
        width = width.max(block.width);
        canvas.text(&block, (width / 2, height + 10), BRANCH, MUTED);
        height += 10 + block.height;
    }
    let (width, height) = (width + 2 * MARGIN, height + 2 * MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"-{MARGIN} -{MARGIN} {width} {height}\" role=\"img\" font-family=\"{FAMILY}\" text-anchor=\"middle\">\
         <title>{}</title>\n\
         <rect x=\"-{MARGIN}\" y=\"-{MARGIN}\" width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n\
         {}</svg>\n",
        Words::title(point),
        canvas.elements()
    )
}

/// A picture in the making. All lines lie under all shapes.
pub(super) struct Canvas<'a> {
    pub words: Words<'a>,
    palette: Palette<'a>,
    /// The data of one SVG path.
    pub lines: String,
    shapes: String,
}

/// Text in a box, or with no box.
#[derive(Default)]
pub(super) struct Card {
    texts: Vec<(Block, Font, &'static str)>,
    frame: Option<Colour>,
    pub size: Pair,
}

impl Card {
    fn new(texts: Vec<(Block, Font, &'static str)>, frame: Option<Colour>) -> Self {
        let padding = if frame.is_some() { PADDING } else { (2, 2) };
        let width = texts.iter().map(|text| text.0.width).max().unwrap_or(0);
        let height: i32 = texts.iter().map(|text| text.0.height).sum();
        Self { texts, frame, size: (width + 2 * padding.0, height + 2 * padding.1) }
    }

    pub fn test(text: &str, widest: i32) -> Self {
        Self::new(vec![(BODY.block(text, widest), BODY, INK)], Some(TEST))
    }

    pub fn plain(text: &str, font: Font, widest: i32) -> Self {
        Self::new(vec![(font.block(text, widest), font, INK)], None)
    }
}

impl<'a> Canvas<'a> {
    fn new(report: &'a Report) -> Self {
        let shapes = String::with_capacity(1 << 13);
        Self { words: Words(report), palette: Palette::new(report), lines: String::new(), shapes }
    }

    /// Draws a model, and returns its size.
    fn model(&mut self, point: &Point) -> Pair {
        match &point.model {
            _ if point.size == 0 => {
                let card = self.leaf(&point.leaves[0]);
                self.card(&card, (0, 0));
                card.size
            }
            Model::Tree(graph) | Model::Diagram(graph) => graph_picture::draw(self, point, graph),
            Model::List(rules) | Model::Set(rules) => rules_picture::draw(self, point, rules),
            Model::Ensemble(ensemble) => self.vote(point, &Words::vote(ensemble)),
        }
    }

    /// Draws each member in a panel, in centred rows, and under them the rule of the vote.
    fn vote(&mut self, point: &Point, rule: &str) -> Pair {
        let row_width = |row: &[(Self, Pair)]| row.iter().map(|panel| panel.1.0 + MARGIN).sum::<i32>();
        let mut rows: Vec<Vec<(Self, Pair)>> = Vec::new();
        for member in point.members() {
            let mut own = Self::new(self.words.0);
            let (width, height) = own.model(&member);
            let size = (width + 2 * MARGIN, height + HEADING + MARGIN);
            match rows.last_mut() {
                Some(row) if row_width(row) + size.0 <= WIDEST_ROW => row.push((own, size)),
                _ => rows.push(vec![(own, size)]),
            }
        }
        let panels = rows.iter().map(|row| row_width(row) - MARGIN).max().unwrap_or(0);
        let rule = BODY.block(rule, panels.max(300));
        let (width, mut top, mut at) = (panels.max(rule.width), 0, 0);
        for row in rows {
            let height = row.iter().map(|panel| panel.1.1).max().unwrap_or(0);
            let mut left = (width + MARGIN - row_width(&row)) / 2;
            for (member, (own_width, _)) in row {
                put!(
                    &mut self.shapes,
                    "<rect x=\"{left}\" y=\"{top}\" width=\"{own_width}\" height=\"{height}\" rx=\"6\" fill=\"{PANEL}\"/>\
                     <g transform=\"translate({} {})\">{}</g>",
                    left + MARGIN,
                    top + HEADING,
                    member.elements()
                );
                let heading = BRANCH.block(&Words::member(at), own_width);
                self.text(&heading, (left + own_width / 2, top + 6), BRANCH, MUTED);
                (left, at) = (left + own_width + MARGIN, at + 1);
            }
            top += height + MARGIN;
        }
        self.text(&rule, (width / 2, top), BODY, INK);
        (width, top + rule.height)
    }

    fn elements(&self) -> String {
        format!(
            "<path d=\"{}\" fill=\"none\" stroke=\"{LINE}\" stroke-width=\"1.4\" stroke-linejoin=\"round\"/>\n{}",
            self.lines, self.shapes
        )
    }

    pub fn leaf(&self, leaf: &Leaf) -> Card {
        let mut texts = vec![(STRONG.block(&leaf.label, WIDEST_LABEL), STRONG, INK)];
        texts.extend(self.words.support(leaf).map(|line| (FINE.block(&line, WIDEST_LABEL), FINE, MUTED)));
        Card::new(texts, Some(self.palette.colour(&leaf.label)))
    }

    /// Draws a card with its top left corner at this place.
    pub fn card(&mut self, card: &Card, (x, y): Pair) {
        let (width, height) = card.size;
        if let Some(Colour { strong, tint }) = card.frame {
            let radius = if strong == INK { 2 } else { 9 };
            put!(
                &mut self.shapes,
                "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" fill=\"{tint}\" stroke=\"{strong}\"/>"
            );
        }
        let mut top = y + (height - card.texts.iter().map(|text| text.0.height).sum::<i32>()) / 2;
        for (block, font, colour) in &card.texts {
            self.text(block, (x + width / 2, top), *font, colour);
            top += block.height;
        }
        self.shapes.push('\n');
    }

    fn text(&mut self, block: &Block, (x, top): Pair, font: Font, colour: &str) {
        let weight = if font.bold { " font-weight=\"bold\"" } else { "" };
        for (row, line) in (0..).zip(&block.lines) {
            let y = top + row * font.line_height() + font.size;
            put!(
                &mut self.shapes,
                "<text x=\"{x}\" y=\"{y}\" font-size=\"{}\" fill=\"{colour}\"{weight}>{}</text>",
                font.size,
                Xml(line)
            );
        }
    }

    /// An arrowhead at the end of the last line.
    pub fn arrowhead(&mut self, rightwards: bool) {
        self.lines.push_str(if rightwards { "m-6-4l6 4l-6 4" } else { "m-4-6l4 6l4-6" });
    }
}
