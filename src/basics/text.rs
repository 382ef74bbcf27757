//! Users' text and counts in messages.

use std::borrow::Cow;

/// The text with control characters spelled out, so that it cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    Cow::Owned(text.chars().map(spell).collect())
}

/// The name that `wrong` is most likely a typo for, if any is close.
pub fn nearest_name<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let mut best = None;
    let mut best_similarity = 0.72;
    for name in names {
        let similarity = strsim::jaro_winkler(&wrong, &name.to_lowercase());
        if similarity > best_similarity {
            best = Some(name);
            best_similarity = similarity;
        }
    }
    best
}

/// A whole number with its thousands marked.
pub fn count(value: usize) -> String {
    grouped(&value.to_string())
}

/// Such as "1 row" or "1,200 rows".
pub fn counted(value: usize, noun: &str) -> String {
    let ending = match value {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(value))
}

/// A number's digits with thousands separators.
pub(crate) fn grouped(digits: &str) -> String {
    let whole = digits.find('.').unwrap_or(digits.len());
    let mut text = String::new();
    for (i, digit) in digits.char_indices() {
        if i > 0 && i < whole && (whole - i).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J\n猫"), "a\\u{1b}[2J\\n猫");
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(nearest_name("manhatan", ["euclidean", "manhattan"]), Some("manhattan"));
        assert_eq!(nearest_name("zzz", ["euclidean", "manhattan"]), None);
    }
}
