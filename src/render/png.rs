//! Our pictures as PNG, in the bundled font.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, Font, FontData, FontKey, FontResolver};

use crate::{Error, Result};

/// About 300 pixels an inch, where the picture is small enough for that.
const SCALE: f32 = 3.0;
const MOST_PIXELS: f32 = 4e7;

const REGULAR: FontKey = FontKey(0);
const BOLD: FontKey = FontKey(1);

/// The same two fonts on every machine.
struct Bundled;

impl FontResolver for Bundled {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(if font.weight() >= 600 { BOLD } else { REGULAR })
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        Some(REGULAR)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData::new(if key == BOLD { dejavu::sans::bold() } else { dejavu::sans::regular() }, 0))
    }
}

/// The bytes of a PNG file, from a picture or plot.
pub fn png(svg: &str) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::System(format!("cannot make a PNG: {cause}"));
    let resolvers = usvg::Resolvers { font: &Bundled, ..Default::default() };
    let tree =
        usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(|error| failed(&error))?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE.min((MOST_PIXELS / (width * height)).sqrt());
    let mut pixels = Pixmap::new((width * scale) as u32, (height * scale) as u32)
        .ok_or_else(|| failed(&"the picture is too large"))?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| failed(&error))
}
