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
    /// As an element that needs no style sheet. It is light in any theme.
    pub fn standalone_svg(&self, alt_text: &str) -> Markup {
        html! {
            svg viewBox={ "0 0 " (units(self.width)) " " (units(self.height)) } width=(self.width) role="img"
                aria-label=(alt_text) stroke-linecap="round" stroke-linejoin="round"
                style="max-width:100%;background:#fff;padding:8px;border-radius:6px;font-family:sans-serif;white-space:pre" {
                (PreEscaped(&self.shapes))
            }
        }
    }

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
