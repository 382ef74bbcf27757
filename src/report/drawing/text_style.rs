//! How text is set, and how much room it takes.

use super::{colour::Colour, font::advance};
use crate::{assess::wording::wrap, basics::printable};

/// The page uses the reader's own fonts, which can be this much wider than ours. DejaVu Sans, for one, is 11% wider.
const ALLOWANCE: f64 = 1.12;

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// How a piece of text is set.
#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f64,
    pub is_bold: bool,
    pub colour: Colour,
    pub align: Align,
    pub is_rotated: bool,
}

impl TextStyle {
    /// Names and values.
    pub const PLAIN: Self =
        Self { size: 13.0, is_bold: false, colour: Colour::TEXT, align: Align::Left, is_rotated: false };
    /// Marks on axes, and notes.
    pub const SMALL: Self = Self { size: 12.0, colour: Colour::MUTED, ..Self::PLAIN };

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn centred(self) -> Self {
        Self { align: Align::Centre, ..self }
    }

    pub fn right_aligned(self) -> Self {
        Self { align: Align::Right, ..self }
    }

    pub fn rotated(self) -> Self {
        Self { is_rotated: true, ..self }
    }

    /// How far the baseline lies below the middle of the capitals.
    pub(super) fn baseline(self) -> f64 {
        0.35 * self.size
    }

    /// The most room that the text takes.
    pub fn width(self, text: &str) -> f64 {
        printable(text).chars().map(|letter| advance(letter, self.is_bold)).sum::<f64>() * self.size * ALLOWANCE
    }

    /// The most room that any of the texts takes.
    pub fn widest(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// The text in lines that fit.
    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        wrap(&printable(text), room, &|letter| advance(letter, self.is_bold) * self.size * ALLOWANCE)
    }

    /// From one line to the next.
    pub fn leading(self) -> f64 {
        (1.35 * self.size).round()
    }
}
