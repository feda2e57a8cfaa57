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
    let mut canvas = Canvas {
        words: Words(report),
        palette: Palette::new(report),
        lines: String::new(),
        shapes: String::with_capacity(1 << 13),
    };
    let (mut width, mut height) = match &point.model {
        _ if point.size == 0 => {
            let card = canvas.leaf(&point.leaves[0]);
            canvas.card(&card, (0, 0));
            card.size
        }
        Model::Tree(graph) | Model::Diagram(graph) => graph_picture::draw(&mut canvas, point, graph),
        Model::List(rules) | Model::Set(rules) => rules_picture::draw(&mut canvas, point, rules),
    };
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
         <path d=\"{}\" fill=\"none\" stroke=\"{LINE}\" stroke-width=\"1.4\" stroke-linejoin=\"round\"/>\n{}</svg>\n",
        Words::title(point),
        canvas.lines,
        canvas.shapes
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

impl Canvas<'_> {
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
