//! The font files: a built-in one, and the system's for the letters that it lacks.

use std::sync::LazyLock;

use resvg::usvg::{self, FontData, FontKey, FontResolver, fontdb};
use skrifa::{
    FontRef, MetadataProvider, Tag,
    charmap::Charmap,
    instance::{LocationRef, Size},
    metrics::GlyphMetrics,
};
use unicode_width::UnicodeWidthChar;

use crate::basics::printable;

/// Regular and bold.
static BUILT_IN: LazyLock<[BuiltIn; 2]> =
    LazyLock::new(|| [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()].map(BuiltIn::new));

/// The system's outline fonts, the most like the built-in one first. They are loaded once a label needs them.
static INSTALLED: LazyLock<Vec<Installed>> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let mut faces: Vec<_> = database.faces().filter(|face| face.style == fontdb::Style::Normal).cloned().collect();
    faces.sort_by_key(|face| (!face.post_script_name.contains("Sans"), face.index, face.post_script_name.clone()));
    let load = |face: fontdb::FaceInfo| {
        // SAFETY: this maps the file, and an installed font is replaced rather than written to.
        #[allow(unsafe_code)]
        let (data, index) = unsafe { database.make_shared_face_data(face.id) }?;
        Some(Installed { file: FontData { data, index }, weight: face.weight.0 })
    };
    faces.into_iter().filter_map(load).filter(Installed::has_plain_outlines).collect()
});

struct BuiltIn {
    bytes: &'static [u8],
    letters: Charmap<'static>,
    /// At size 1.
    metrics: GlyphMetrics<'static>,
}

impl BuiltIn {
    fn new(bytes: &'static [u8]) -> Self {
        let font = FontRef::new(bytes).expect("the built-in font is sound");
        Self { bytes, letters: font.charmap(), metrics: font.glyph_metrics(Size::new(1.0), LocationRef::default()) }
    }
}

struct Installed {
    file: FontData,
    weight: u16,
}

impl Installed {
    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(self.file.as_bytes(), self.file.index).ok()
    }

    fn has_plain_outlines(&self) -> bool {
        let has = |table: &[u8; 4]| self.font().is_some_and(|font| font.table_data(Tag::new(table)).is_some());
        (has(b"glyf") || has(b"CFF ")) && !has(b"COLR") && !has(b"sbix")
    }

    fn has(&self, letter: char) -> bool {
        self.font().is_some_and(|font| font.charmap().map(letter).is_some())
    }
}

/// Whether the built-in font has this letter. Joiners and variation selectors need no glyph.
pub(super) fn has_built_in(letter: char) -> bool {
    matches!(letter, ' '..='~' | '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}')
        || BUILT_IN.iter().all(|font| font.letters.map(letter).is_some())
}

/// Whether the built-in font has every letter.
pub fn is_built_in(text: &str) -> bool {
    printable(text).chars().all(has_built_in)
}

/// Whether a PNG can show the text on this system.
pub fn can_draw(text: &str) -> bool {
    printable(text).chars().all(|letter| has_built_in(letter) || INSTALLED.iter().any(|font| font.has(letter)))
}

/// A letter's width in units of the text's size. It is estimated where the built-in font lacks the letter, so that the
/// page is the same on every system.
pub(super) fn advance(letter: char, is_bold: bool) -> f64 {
    let font = &BUILT_IN[usize::from(is_bold)];
    match (font.letters.map(letter).and_then(|glyph| font.metrics.advance_width(glyph)), letter.width()) {
        (_, Some(2)) if letter >= '\u{1f000}' => 1.3, // Emoji.
        (Some(advance), _) => f64::from(advance),
        (None, Some(2)) => 1.0,
        (None, _) => 0.8,
    }
}

/// Gives resvg these fonts. A key counts through the built-in ones, and then the installed ones.
pub(super) struct Typefaces;

impl FontResolver for Typefaces {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() > 500)))
    }

    fn select_fallback(&self, letter: char, font: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        let keyed = (BUILT_IN.len() as u64..).map(FontKey).zip(INSTALLED.iter());
        let candidates = keyed.filter(|(key, installed)| !used.contains(key) && installed.has(letter));
        candidates.min_by_key(|(_, installed)| installed.weight.abs_diff(font.weight())).map(|(key, _)| key)
    }

    fn load(&self, FontKey(key): FontKey) -> Option<FontData> {
        match (key as usize).checked_sub(BUILT_IN.len()) {
            None => Some(FontData::new(BUILT_IN[key as usize].bytes, 0)),
            Some(place) => Some(INSTALLED.get(place)?.file.clone()),
        }
    }
}
