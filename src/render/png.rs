//! Our pictures as PNG, in the bundled font.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb};

use crate::{Error, Result};

/// About 300 pixels an inch, where the picture is small enough for that.
const SCALE: f32 = 3.0;
const MOST_PIXELS: f32 = 4e7;

static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    Arc::new(fonts)
});

/// The bytes of a PNG file, from a picture or plot.
pub fn png(svg: &str) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::System(format!("cannot make a PNG: {cause}"));
    let options = usvg::Options { fontdb: Arc::clone(&FONTS), ..Default::default() };
    let tree = usvg::Tree::from_str(svg, &options).map_err(|error| failed(&error))?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE.min((MOST_PIXELS / (width * height)).sqrt());
    let mut pixels = Pixmap::new((width * scale) as u32, (height * scale) as u32).ok_or_else(|| failed(&"the picture is too large"))?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| failed(&error))
}
