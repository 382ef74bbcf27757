//! The font that comes with ksweep, and how much room text takes.

use std::sync::LazyLock;

use ttf_parser::Face;
use unicode_width::UnicodeWidthChar;

use crate::{basics::printable, wording::names::cut};

/// The page uses the reader's own fonts, which can be this much wider than ours.
const ALLOWANCE: f64 = 1.08;

static FACES: LazyLock<[Face<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the built-in font is sound"))
});

pub(super) fn face(is_bold: bool) -> &'static Face<'static> {
    &FACES[usize::from(is_bold)]
}

/// Whether a PNG can show the text: the font has its letters, and they stand one by one from left to right.
pub fn can_draw(text: &str) -> bool {
    let is_right_to_left = |letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}');
    let has = |letter| FACES.iter().all(|face| face.glyph_index(letter).is_some());
    printable(text).chars().all(|letter| letter.is_ascii() || (has(letter) && !is_right_to_left(letter)))
}

/// How far a letter moves the pen, as a share of the text's size.
pub(super) fn advance(letter: char, is_bold: bool) -> f64 {
    let face = face(is_bold);
    match (face.glyph_index(letter).and_then(|glyph| face.glyph_hor_advance(glyph)), letter.width()) {
        (_, Some(2)) if letter >= '\u{1f000}' => 1.3, // Emoji.
        (Some(advance), _) => f64::from(advance) / f64::from(face.units_per_em()),
        (None, Some(2)) => 1.0,
        (None, _) => 0.8,
    }
}

/// The most room that the text takes.
pub fn width(text: &str, size: f64, is_bold: bool) -> f64 {
    printable(text).chars().map(|letter| advance(letter, is_bold)).sum::<f64>() * size * ALLOWANCE
}

/// The text, cut to fit in `room`.
pub fn fitted(text: &str, size: f64, is_bold: bool, room: f64) -> String {
    cut(&printable(text), room, &|letter| advance(letter, is_bold) * size * ALLOWANCE)
}

/// The text, broken into lines that fit in `room`.
pub fn wrapped(text: &str, size: f64, is_bold: bool, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').map(|word| fitted(word, size, is_bold, room)) {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size, is_bold) <= room => *line += &format!(" {word}"),
            _ => lines.push(word),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_scripts_that_come_out_right_are_drawn() {
        assert_eq!(
            ["größe", "цена", "τιμή", "猫", "سعر", "मूल्य"].map(can_draw),
            [true, true, true, false, false, false]
        );
    }

    #[test]
    fn a_long_name_keeps_both_ends_and_fits() {
        let cut = fitted("average_monthly_spend_in_the_last_year_2024", 13.0, false, 120.0);
        assert!(cut.starts_with("average") && cut.ends_with("2024") && width(&cut, 13.0, false) <= 120.0, "{cut}");
    }
}
