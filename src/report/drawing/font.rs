//! The font that comes with ksweep, and the widths of its letters.

use std::sync::LazyLock;

use ttf_parser::Face;
use unicode_width::UnicodeWidthChar;

use crate::basics::printable;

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
}
