//! How text is set, and how much room it takes. plotters itself only guesses that from the number of bytes.

use plotters::style::{
    FontDesc, FontFamily, FontStyle, FontTransform, RGBColor, TextStyle,
    text_anchor::{HPos, Pos, VPos},
};

use super::{theme, typefaces::advance, units};
use crate::{assess::wording::wrap, basics::printable};

/// The page uses the reader's own fonts, which can be this much wider than ours. DejaVu Sans, for one, is 11% wider.
const ALLOWANCE: f64 = 1.12;
/// plotters' size of a font, over its size in SVG.
pub(super) const PLOTTERS_SIZE: f64 = 1.24;

/// How a piece of text is set.
#[derive(Clone, Copy)]
pub struct Font {
    pub(super) size: f64,
    is_bold: bool,
    colour: RGBColor,
    align: HPos,
    is_rotated: bool,
}

impl Font {
    /// Names and values.
    pub const PLAIN: Self =
        Self { size: 13.0, is_bold: false, colour: theme::TEXT, align: HPos::Left, is_rotated: false };
    /// Ticks and notes.
    pub const SMALL: Self = Self { size: 12.0, colour: theme::MUTED, ..Self::PLAIN };

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    pub fn centred(self) -> Self {
        Self { align: HPos::Center, ..self }
    }

    pub fn right_aligned(self) -> Self {
        Self { align: HPos::Right, ..self }
    }

    pub fn rotated(self) -> Self {
        Self { is_rotated: true, ..self }
    }

    /// For text whose place is level with the middle of its capitals.
    pub fn style(self) -> TextStyle<'static> {
        let weight = if self.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        let rotation = if self.is_rotated { FontTransform::Rotate270 } else { FontTransform::None };
        let font = FontDesc::new(FontFamily::SansSerif, f64::from(units(self.size)) * PLOTTERS_SIZE, weight);
        font.transform(rotation).color(&self.colour).pos(Pos::new(self.align, VPos::Center))
    }

    /// The most room that the text takes.
    pub fn width(self, text: &str) -> f64 {
        printable(text).chars().map(|letter| self.width_of_letter(letter)).sum()
    }

    fn width_of_letter(self, letter: char) -> f64 {
        advance(letter, self.is_bold) * self.size * ALLOWANCE
    }

    /// The most room that any of the texts takes.
    pub fn widest(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// The text in lines that fit.
    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        wrap(&printable(text), room, &|letter| self.width_of_letter(letter))
    }

    /// The height of so many lines.
    pub fn height(self, lines: usize) -> f64 {
        lines as f64 * (1.35 * self.size).round()
    }
}
