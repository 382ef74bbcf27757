//! Text as glyphs: from the built-in font, or else from the system's fonts.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::{Script, UnicodeScript};
use unicode_width::UnicodeWidthChar;

use crate::basics::printable;

/// Regular and bold.
static BUILT_IN: LazyLock<[Face<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the built-in font is sound"))
});

/// The system's outline fonts, sans-serif first. They are loaded once a label needs them.
static SYSTEM: LazyLock<Vec<Face<'static>>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let mut found: Vec<_> = fonts.faces().cloned().collect();
    found.sort_by_key(|font| (!font.post_script_name.contains("Sans"), font.index, font.post_script_name.clone()));
    let load = |font: fontdb::FaceInfo| {
        // SAFETY: this maps the file, and an installed font is replaced rather than written to.
        #[allow(unsafe_code)]
        let (bytes, index) = unsafe { fonts.make_shared_face_data(font.id) }?;
        Face::parse((**Box::leak(Box::new(bytes))).as_ref(), index).ok()
    };
    let has_outlines = |face: &Face| {
        let tables = face.tables();
        (tables.glyf.is_some() || tables.cff.is_some()) && tables.colr.is_none() && tables.sbix.is_none()
    };
    found.into_iter().filter_map(load).filter(has_outlines).collect()
});

/// Lengths are in units of the text's size.
pub(super) struct Glyph {
    pub face: &'static Face<'static>,
    pub id: GlyphId,
    pub offset: [f32; 2],
    pub advance: f32,
}

/// Whether the built-in font has every letter.
pub fn is_built_in(text: &str) -> bool {
    BUILT_IN.iter().all(|face| printable(text).chars().all(|letter| has(face, letter)))
}

/// Whether a PNG can show the text on this system.
pub fn can_draw(text: &str) -> bool {
    glyphs(&printable(text), false).is_some()
}

/// Joiners and variation selectors need no glyph.
fn has(face: &Face, letter: char) -> bool {
    matches!(letter, '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}') || face.glyph_index(letter).is_some()
}

/// The glyphs of a line from left to right; `None` if no font has some of its letters.
pub(super) fn glyphs(text: &str, is_bold: bool) -> Option<Vec<Glyph>> {
    let own = &BUILT_IN[usize::from(is_bold)];
    // Most labels need no shaping, which is slow.
    let unshaped = |letter: char| {
        let is_simple = matches!(letter.script(), Script::Common | Script::Latin | Script::Greek | Script::Cyrillic);
        let id = own.glyph_index(letter).filter(|_| is_simple)?;
        Some(Glyph { face: own, id, offset: [0.0; 2], advance: advance(letter, is_bold) as f32 })
    };
    if let Some(glyphs) = text.chars().map(unshaped).collect() {
        return Some(glyphs);
    }
    let same_font = |&a: &char, &b: &char| match (a.script(), b.script()) {
        (_, Script::Inherited) => true,
        (Script::Inherited, _) => !b.is_ascii(),
        (Script::Common, Script::Common) => has(own, a) == has(own, b),
        (a, b) => a == b,
    };
    let (levels, runs) = ParagraphBidiInfo::new(text, Some(Level::ltr())).visual_runs(0..text.len());
    let mut glyphs = Vec::new();
    for run in runs {
        let (start, is_rtl) = (glyphs.len(), levels[run.start].is_rtl());
        for letters in text[run].chars().collect::<Vec<_>>().chunk_by(same_font) {
            let at = if is_rtl { start } else { glyphs.len() };
            glyphs.splice(at..at, shaped(letters, own, is_rtl)?);
        }
    }
    Some(glyphs)
}

/// Letters of one script and direction, in the font most like `own` that has them all.
fn shaped(letters: &[char], own: &'static Face, is_rtl: bool) -> Option<Vec<Glyph>> {
    let covers = |face: &&Face| letters.iter().all(|&letter| has(face, letter));
    let difference = |face: &&Face| (face.is_italic(), face.weight().to_number().abs_diff(own.weight().to_number()));
    let face = Some(own).filter(covers).or_else(|| SYSTEM.iter().filter(covers).min_by_key(difference))?;
    let mut buffer = rustybuzz::UnicodeBuffer::new();
    buffer.push_str(&String::from_iter(letters));
    buffer.set_direction(if is_rtl { rustybuzz::Direction::RightToLeft } else { rustybuzz::Direction::LeftToRight });
    let shaped = rustybuzz::shape(&rustybuzz::Face::from_face(face.clone()), &[], buffer);
    let scaled = |length: i32| length as f32 / f32::from(face.units_per_em());
    let glyphs = shaped.glyph_infos().iter().zip(shaped.glyph_positions()).map(|(info, at)| Glyph {
        face,
        id: GlyphId(info.glyph_id as u16),
        offset: [at.x_offset, at.y_offset].map(scaled),
        advance: scaled(at.x_advance),
    });
    Some(glyphs.collect())
}

/// A letter's width in units of the text's size. It is estimated where the built-in font lacks the letter, so that the
/// page is the same on every system.
pub(super) fn advance(letter: char, is_bold: bool) -> f64 {
    let face = &BUILT_IN[usize::from(is_bold)];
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
    fn arabic_is_joined_and_runs_from_right_to_left() {
        let ids = |text: &str| glyphs(text, false).unwrap().iter().map(|glyph| glyph.id).collect::<Vec<_>>();
        // Unicode's presentation forms name the joined letters: a final reh, a medial ain and an initial seen.
        let joined = "a \u{feae}\u{fecc}\u{feb3}".chars().map(|letter| BUILT_IN[0].glyph_index(letter).unwrap());
        assert_eq!(ids("a سعر"), joined.collect::<Vec<_>>());
    }
}
