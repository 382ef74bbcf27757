//! Users' text in messages.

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
            (best, best_similarity) = (Some(name), similarity);
        }
    }
    best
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
