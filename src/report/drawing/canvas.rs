//! plotters' drawing area, with text that wraps and with what only the page can show.

use maud::{PreEscaped, html};
use plotters::{
    coord::Shift,
    prelude::{DrawingArea, DrawingAreaErrorKind, IntoDrawingArea, SVGBackend},
};

use super::{Font, Picture};
use crate::basics::printable;

/// plotters draws on whole units, so each pixel is several of them.
pub(super) const UNITS_PER_PIXEL: f64 = 10.0;

/// Edits to plotters' SVG, in order. They cannot touch a label, in which quotes are escaped and newlines spelled out.
const EDITS: [(&str, &str); 11] = [
    // Defaults, which would only make the page larger.
    ("\n", ""),
    (" opacity=\"1\"", ""),
    (" stroke=\"none\" stroke-width=\"1\"", ""),
    (" stroke=\"none\"", ""),
    (" font-family=\"sans-serif\"", ""),
    // `opacity` takes a layer for each shape, which is slow to paint.
    ("fill=\"none\" opacity=\"", "fill=\"none\" stroke-opacity=\""),
    ("<line opacity=\"", "<line stroke-opacity=\""),
    (" opacity=\"", " fill-opacity=\""),
    // Centres capitals and digits, rather than small letters.
    ("dy=\"0.5ex\"", "dy=\".35em\""),
    // XML forbids these two characters.
    ("\u{fffe}", "\u{fffd}"),
    ("\u{ffff}", "\u{fffd}"),
];

/// (across, down) on a canvas, or (x, y) in a plot.
pub type Point = (f64, f64);

/// What drawing returns. It does not fail in memory.
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A length in plotters' units.
pub fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

/// A picture in the making.
pub struct Canvas<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
    pub width: f64,
    pub height: f64,
    /// SVG that only the page shows, over the rest.
    interactive: String,
}

impl Canvas<'_> {
    /// The picture that `draw` makes on a canvas of this size.
    pub fn draw(width: f64, height: f64, draw: impl FnOnce(&mut Canvas) -> Drawn) -> Option<Picture> {
        let height = height.ceil();
        let mut document = String::new();
        let interactive = {
            let backend = SVGBackend::with_string(&mut document, (units(width) as u32, units(height) as u32));
            let mut canvas = Canvas { area: backend.into_drawing_area(), width, height, interactive: String::new() };
            draw(&mut canvas).ok()?;
            canvas.interactive
        };
        let content = document.split_once('>')?.1.rsplit_once("</svg>")?.0;
        let shapes = EDITS.iter().fold(content.to_owned(), |svg, (from, to)| svg.replace(from, to));
        Some(Picture { width, height, shapes, interactive })
    }

    /// `y` is level with the middle of the capitals.
    pub fn text(&self, text: &str, (x, y): Point, font: Font) -> Drawn {
        self.area.draw_text(&printable(text), &font.style(), (units(x), units(y)))
    }

    /// Sets lines from `top` down.
    pub fn lines(&self, lines: &[String], (x, top): Point, font: Font) -> Drawn {
        let middle = |i: usize| top + font.height(i) + font.height(1) / 2.0;
        lines.iter().enumerate().try_for_each(|(i, line)| self.text(line, (x, middle(i)), font))
    }

    /// The nearest place to `centre` at which something of this width stays on the canvas.
    pub fn kept_inside(&self, centre: f64, width: f64) -> f64 {
        centre.min(self.width - width / 2.0 - 1.0).max(width / 2.0 + 1.0)
    }

    /// Text for the page to show while the pointer is between these corners. It may have several lines.
    pub fn hover(&mut self, (left, top): Point, (right, bottom): Point, text: &str) {
        let area = html! {
            rect.hover x=(units(left)) y=(units(top)) width=(units(right - left)) height=(units(bottom - top)) {
                title { (text) }
            }
        };
        self.interactive += &area.0;
    }

    /// Lays what `draw` makes over the picture on the page: while its slider stands at `k`, or always without one.
    pub(super) fn layer(&mut self, k: Option<usize>, is_shown: bool, draw: impl FnOnce(&mut Canvas) -> Drawn) {
        if let Some(layer) = Canvas::draw(self.width, self.height, draw) {
            self.interactive += &html! { g.off[!is_shown] data-k=[k] { (PreEscaped(layer.shapes)) } }.0;
        }
    }
}
