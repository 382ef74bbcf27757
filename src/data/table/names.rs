//! Names and labels: what is padding, which spellings are the same, and how one is found among many.

use std::{borrow::Cow, cell::OnceCell};

use foldhash::{HashMap, HashMapExt};
use unicode_normalization::UnicodeNormalization;

use super::Heading;
use crate::basics::nearest_name;

/// The text without padding, and with one spelling for what looks the same: accents and no-break spaces.
pub fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'));
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfc().map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }).collect())
}

/// What spellings that differ only by padding, case or letter width have in common.
pub fn fold(text: &str) -> Cow<'_, str> {
    match tidy(text) {
        Cow::Borrowed(ascii) if !ascii.bytes().any(|byte| byte.is_ascii_uppercase()) => Cow::Borrowed(ascii),
        Cow::Borrowed(ascii) => Cow::Owned(ascii.to_ascii_lowercase()),
        Cow::Owned(text) => Cow::Owned(text.nfkc().collect::<String>().to_lowercase()),
    }
}

/// The text in quotes, for a message; cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// The first few of some names, for a message.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(12).map(quoted).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Finds names despite case and padding, where that is unambiguous.
pub struct NameIndex<'a> {
    names: Vec<&'a str>,
    exact: HashMap<&'a str, usize>,
    /// `None` where several names fold to the same.
    folded: OnceCell<HashMap<Cow<'a, str>, Option<usize>>>,
}

impl<'a> NameIndex<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<&str> = names.into_iter().collect();
        let exact = names.iter().enumerate().map(|(i, &name)| (name, i)).collect();
        Self { names, exact, folded: OnceCell::new() }
    }

    pub fn of(headings: impl IntoIterator<Item = &'a Heading>) -> Self {
        Self::new(headings.into_iter().map(|heading| heading.name.as_str()))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.exact.get(name).or_else(|| self.exact.get(&*tidy(name)));
        exact.copied().or_else(|| *self.folded().get(&*fold(name))?)
    }

    /// What to write instead of a name that was not found. `things` is what the names are, such as "columns".
    pub fn advice(&self, wrong: &str, things: &str) -> String {
        let names = || self.names.iter().copied();
        let wanted = fold(wrong);
        let is_twin = |name: &&str| fold(name.rsplit_once(" #").map_or(name, |parts| parts.0)) == wanted;
        if names().filter(is_twin).count() > 1 {
            return format!("several {things} have that name; write one of {}", listed(names().filter(is_twin)));
        }
        match nearest_name(wrong, names().filter(|name| name.len() < 200)) {
            Some(nearest) => format!("did you mean {}?", quoted(nearest)),
            None => self.all(things),
        }
    }

    /// Says what the names are.
    pub fn all(&self, things: &str) -> String {
        format!("the {things} are {}", listed(self.names.iter().copied()))
    }

    fn folded(&self) -> &HashMap<Cow<'a, str>, Option<usize>> {
        self.folded.get_or_init(|| {
            let mut folded = HashMap::with_capacity(self.names.len());
            for (i, name) in self.names.iter().enumerate() {
                folded.entry(fold(name)).and_modify(|only| *only = None).or_insert(Some(i));
            }
            folded
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_is_ignored_only_where_one_name_fits() {
        let index = NameIndex::new(["T", "t", "Größe", "Temp", "TEMP"]);
        let found = ["t", " T ", "gro\u{308}ße", "temp"].map(|name| index.find(name));
        assert_eq!(found, [Some(1), Some(0), Some(2), None]);
        assert!(index.advice("temp", "columns").contains(r#""Temp", "TEMP""#));
    }
}
