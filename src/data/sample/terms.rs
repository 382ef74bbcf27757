//! The terms of a text: its words, and the character n-grams within them.
//!
//! On scripts that put spaces between words, these are the terms of scikit-learn's `word` and `char_wb` analyzers.

use std::ops::RangeInclusive;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_width::UnicodeWidthChar;
use xxhash_rust::xxh3::xxh3_64;

/// The lengths of an n-gram. A wide character counts twice, so that Chinese and Japanese get pairs.
const N_GRAMS: RangeInclusive<usize> = 3..=5;
const COUNT_BITS: u32 = 12;
const MOST_COUNTED: u64 = (1 << COUNT_BITS) - 1;
const IS_N_GRAM: u64 = 1 << 63;

/// A term and how often one text has it, in eight bytes. A hash stands for the term, so texts share no vocabulary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct TermCount(u64);

impl TermCount {
    /// Words sort before n-grams.
    #[inline]
    pub fn term(self) -> u64 {
        self.0 & !MOST_COUNTED
    }

    #[inline]
    pub fn count(self) -> u32 {
        (self.0 & MOST_COUNTED) as u32
    }

    #[inline]
    pub fn is_word(self) -> bool {
        self.0 & IS_N_GRAM == 0
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

/// The distinct terms of a text, in rising order.
pub(super) fn count_terms(text: &str) -> Vec<TermCount> {
    let text = normalized(text);
    let mut terms: Vec<u64> = words(&text).map(term_of_word).collect();
    let mut padded = String::new();
    for token in text.split_whitespace() {
        padded.clear();
        padded.extend([" ", token, " "]);
        for_each_n_gram(&padded, |n_gram| terms.push(term_of_word(n_gram) | IS_N_GRAM));
    }
    terms.sort_unstable();
    terms.chunk_by(|a, b| a == b).map(|same| TermCount(same[0] | (same.len() as u64).min(MOST_COUNTED))).collect()
}

/// In lower case, with one spelling for compatible characters.
pub(crate) fn normalized(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().collect::<String>().to_lowercase() }
}

/// The words of a [`normalized`] text: two or more letters or digits in a row, or one wide character.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| !is_wide(c) && (c.is_alphanumeric() || c == '_' || is_combining_mark(c));
    let narrow = text.split(move |c| !is_letter(c)).filter(|word| word.chars().nth(1).is_some());
    // The block of CJK punctuation is wide, and holds no words.
    narrow.chain(text.matches(|c| is_wide(c) && !('\u{3000}'..='\u{303f}').contains(&c)))
}

pub(crate) fn term_of_word(word: &str) -> u64 {
    xxh3_64(word.as_bytes()) & !(IS_N_GRAM | MOST_COUNTED)
}

fn for_each_n_gram(token: &str, mut each: impl FnMut(&str)) {
    for (start, _) in token.char_indices() {
        let mut length = 0;
        for (offset, c) in token[start..].char_indices() {
            length += 1 + usize::from(is_wide(c));
            if length > *N_GRAMS.end() {
                break;
            } else if length >= *N_GRAMS.start() {
                each(&token[start..start + offset + c.len_utf8()]);
            }
        }
    }
}

/// Chinese, Japanese and Korean characters, and emoji.
#[inline]
pub(crate) fn is_wide(c: char) -> bool {
    !c.is_ascii() && c.width() == Some(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn n_grams(token: &str) -> Vec<String> {
        let mut all = Vec::new();
        for_each_n_gram(token, |n_gram| all.push(n_gram.to_owned()));
        all
    }

    #[test]
    fn words_are_found_in_any_script() {
        let words = |text: &str| words(&normalized(text)).collect::<Vec<_>>().join("|");
        assert_eq!(words("I can't top-up £20, ＯＫ?"), "can|top|up|20|ok");
        assert_eq!(words("Größe ЦЕНА नमस्ते"), "größe|цена|नमस्ते");
        assert_eq!(words("退款。ATM 👍"), "atm|退|款|👍");
    }

    #[test]
    fn wide_characters_come_in_pairs() {
        assert_eq!(n_grams(" cat "), [" ca", " cat", " cat ", "cat", "cat ", "at "]);
        assert_eq!(n_grams(" 要退款 "), [" 要", " 要退", "要退", "退款", "退款 ", "款 "]);
    }

    #[test]
    fn a_word_and_an_n_gram_of_one_spelling_are_two_terms() {
        let terms = count_terms("cat Cat");
        assert_eq!(terms.iter().map(|it| (it.is_word(), it.count())).collect::<Vec<_>>()[..2], [(true, 2), (false, 2)]);
        assert_eq!(terms.len(), 7);
    }
}
