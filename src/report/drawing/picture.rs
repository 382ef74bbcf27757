//! A finished picture.

use maud::{Markup, PreEscaped, html};

use super::units;

/// The content of an SVG, in plotters' units.
pub struct Picture {
    pub width: f64,
    pub height: f64,
    pub(super) shapes: String,
    /// Tooltips and the slider's layers, which a PNG leaves out.
    pub(super) interactive: String,
}

impl Picture {
    /// As an element of the page, with `alt_text` for those who cannot see it.
    pub fn svg(&self, class: &str, alt_text: &str) -> Markup {
        html! {
            svg class=(class) viewBox={ "0 0 " (units(self.width)) " " (units(self.height)) } role="img"
                aria-label=(alt_text) style={ "--width:" (self.width) "px" } {
                (PreEscaped(&self.shapes)) (PreEscaped(&self.interactive))
            }
        }
    }
}
