//! The room that text takes in a picture.
//!
//! A viewer picks its own font, so text is measured in DejaVu Sans: PNG files use it, and it is wider
//! than the other fonts that the pictures name.

use std::sync::LazyLock;

use unicode_width::UnicodeWidthChar;

use super::terminal;

pub(super) const FAMILY: &str = "Helvetica,Arial,sans-serif";
const COMPARISONS: [char; 3] = ['<', '≤', '≥'];
const BOLD_WIDENING: f32 = 1.14;

/// The width of each ASCII character at size 1.
static ASCII: LazyLock<[f32; 128]> = LazyLock::new(|| {
    let face = ttf_parser::Face::parse(dejavu::sans::regular(), 0).expect("the bundled font is sound");
    std::array::from_fn(|code| {
        let advance =
            face.glyph_index(char::from(code as u8)).and_then(|glyph| face.glyph_hor_advance(glyph));
        f32::from(advance.unwrap_or(0)) / f32::from(face.units_per_em())
    })
});

/// A size and weight.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: i32,
    pub bold: bool,
}

/// Text broken into lines, with the room that it takes.
#[derive(Clone, Default)]
pub(super) struct Block {
    pub lines: Vec<String>,
    pub width: i32,
    pub height: i32,
}

impl Font {
    pub fn line_height(self) -> i32 {
        self.size * 13 / 10
    }

    fn advance(self, char: char) -> f32 {
        let other = || [0.0, 0.8, 1.05].get(char.width().unwrap_or(0)).copied().unwrap_or(1.05);
        let widening = if self.bold { BOLD_WIDENING } else { 1.0 };
        ASCII.get(char as usize).copied().unwrap_or_else(other) * self.size as f32 * widening
    }

    pub fn width(self, text: &str) -> i32 {
        text.chars().map(|char| self.advance(char)).sum::<f32>().ceil() as i32
    }

    pub fn block(self, text: &str, most: i32) -> Block {
        let lines: Vec<_> =
            wrap(&terminal(text), most as f32, |char| self.advance(char)).map(String::from).collect();
        let width = lines.iter().map(|line| self.width(line)).max().unwrap_or(0);
        Block { width, height: lines.len() as i32 * self.line_height(), lines }
    }
}

/// Lines no wider than `most`. They break at a space, if possible outside a comparison, or else
/// after `_`, `-` or `/`, or else anywhere.
pub(super) fn wrap(text: &str, most: f32, advance: impl Fn(char) -> f32) -> impl Iterator<Item = &str> {
    let mut rest = text.trim_matches(' ');
    std::iter::from_fn(move || {
        let mut width = 0.0;
        let overflow = rest.char_indices().find(|&(at, char)| {
            width += advance(char);
            at > 0 && width > most
        });
        let end = overflow.map_or(rest.len(), |(at, char)| {
            let after = |found: usize| found + 1;
            let spaces = || rest[..at + char.len_utf8()].rmatch_indices(' ').map(|(space, _)| space);
            let outside_comparison = |&space: &usize| {
                !rest[..space].ends_with(COMPARISONS) && !rest[space + 1..].starts_with(COMPARISONS)
            };
            let space = spaces().find(outside_comparison).or_else(|| spaces().next());
            space.or_else(|| rest[..at].rfind(['_', '-', '/']).map(after)).unwrap_or(at)
        });
        let line = rest[..end].trim_end_matches(' ');
        rest = rest[end..].trim_start_matches(' ');
        (!line.is_empty()).then_some(line)
    })
}
