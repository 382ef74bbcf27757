//! One column of a table.

use std::{hash::BuildHasher, ops::Range};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Decimal, Texts, limits, number};
use crate::{
    Result,
    data::sample::{Floats, LARGEST_NUMBER},
};

/// What one cell holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    Empty,
    /// No larger in size than [`LARGEST_NUMBER`].
    Number(f64),
    /// An index into [`Cells::words`].
    Word(usize),
}

/// A NaN that neither [`f64::NAN`] nor arithmetic gives. Its low half holds a word's index.
const WORD: u64 = 0x7ffc_0000_0000_0000;
/// Another, with a list's index. It unpacks as [`Cell::Empty`], so only [`Cells::list`] sees it.
const LIST: u64 = 0x7ffa_0000_0000_0000;

impl Cell {
    /// The cell in eight bytes: a number is itself, so that a column of numbers needs no conversion.
    #[inline]
    pub fn pack(self) -> f64 {
        match self {
            Self::Empty => f64::NAN,
            Self::Number(value) => value,
            Self::Word(index) => f64::from_bits(WORD | index as u64),
        }
    }

    #[inline]
    pub fn unpack(packed: f64) -> Self {
        if !packed.is_nan() {
            Self::Number(packed)
        } else if packed.to_bits() >> 32 == WORD >> 32 {
            Self::Word(packed.to_bits() as u32 as usize)
        } else {
            Self::Empty
        }
    }
}

/// A truth value as a word, the way pandas writes it.
pub fn spelled(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

/// Keeps the values for which `keep` is true.
pub fn retain<T>(values: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    values.retain(|_| keep.next() == Some(&true));
}

/// A column of cells, in which each distinct text is stored once.
#[derive(Debug, Clone, Default)]
pub struct Cells {
    packed: Vec<f64>,
    words: Texts,
    /// Each word's hash and index.
    index: HashTable<(u32, u32)>,
    hasher: RandomState,
    pub lists: Option<Box<Lists>>,
}

impl Cells {
    /// A column of numbers, NaN where one is missing.
    pub fn of_numbers(values: Vec<f64>) -> Self {
        let mut cells = Self { packed: values, ..Self::default() };
        cells.normalize(0);
        cells
    }

    pub fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut cells = Self::default();
        texts.for_each(|text| cells.push_text(text));
        cells
    }

    pub fn len(&self) -> usize {
        self.packed.len()
    }

    pub fn get(&self, row: usize) -> Cell {
        Cell::unpack(self.packed[row])
    }

    /// A cell's index among the lists, if it holds one.
    pub fn list(&self, row: usize) -> Option<usize> {
        let bits = self.packed[row].to_bits();
        (bits >> 32 == LIST >> 32).then_some(bits as u32 as usize)
    }

    /// A cell's number, even if it was kept as a word.
    pub fn number(&self, row: usize, decimal: Option<Decimal>) -> Option<f64> {
        match self.get(row) {
            Cell::Empty => None,
            Cell::Number(value) => Some(value),
            Cell::Word(word) => number::value_with(&self.words[word], decimal),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> + Clone {
        self.packed.iter().map(|&packed| Cell::unpack(packed))
    }

    /// The distinct texts, in the order in which they came. Rows that were removed leave theirs behind.
    pub fn words(&self) -> &Texts {
        &self.words
    }

    /// How many of these rows hold each word.
    pub fn word_counts(&self, rows: Range<usize>) -> Vec<u32> {
        let mut counts = vec![0; self.words.len()];
        for &packed in if counts.is_empty() { &[] } else { &self.packed[rows] } {
            if let Cell::Word(word) = Cell::unpack(packed) {
                counts[word] += 1;
            }
        }
        counts
    }

    /// Replaces the `i`-th word by the number `of_word[i]`, or by an empty cell if that is NaN.
    pub fn replace_words(&mut self, of_word: &[f64]) {
        for packed in if of_word.is_empty() { &mut [][..] } else { &mut self.packed } {
            if let Cell::Word(word) = Cell::unpack(*packed) {
                *packed = of_word[word];
            }
        }
        (self.words, self.index) = Default::default();
    }

    /// The numbers of a column that has no words left; NaN for an empty cell.
    pub fn numbers(&self) -> &[f64] {
        &self.packed
    }

    pub fn into_numbers(mut self) -> Vec<f64> {
        self.packed.shrink_to_fit();
        self.packed
    }

    /// Empties the cells that hold one of these numbers.
    pub fn clear_numbers(&mut self, numbers: &[f64]) {
        for number in numbers {
            self.packed.iter_mut().filter(|packed| **packed == *number).for_each(|packed| *packed = f64::NAN);
        }
    }

    /// Empties the cells of these rows.
    pub fn clear_rows(&mut self, rows: &[usize]) {
        rows.iter().for_each(|&row| self.packed[row] = f64::NAN);
    }

    /// Turns each number into the word that spells it.
    pub fn spell_numbers(&mut self) {
        if self.packed.iter().fold(true, |none, value| none & value.is_nan()) {
            return;
        }
        let mut spelled = foldhash::HashMap::default();
        for row in 0..self.len() {
            if let Cell::Number(value) = self.get(row) {
                let spell = || self.word(number::as_label(value).as_bytes()).unwrap_or(f64::NAN);
                let packed = *spelled.entry(value.to_bits()).or_insert_with(spell);
                self.packed[row] = packed;
            }
        }
    }

    pub fn truncate(&mut self, rows: usize) {
        self.packed.truncate(rows);
    }

    /// Keeps the rows for which `keep` is true.
    pub fn retain(&mut self, keep: &[bool]) {
        retain(&mut self.packed, keep);
    }

    /// Makes room for more rows. A table too large for the memory is then an error, and no abort.
    pub fn reserve(&mut self, rows: usize) -> Result<()> {
        self.packed.try_reserve(rows).map_err(|_| limits::out_of_memory())
    }

    /// Adds empty cells until there are `rows`, and makes room for one more.
    pub fn pad(&mut self, rows: usize) -> Result<()> {
        self.reserve((rows + 1).saturating_sub(self.len()))?;
        self.packed.resize(rows.max(self.len()), f64::NAN);
        Ok(())
    }

    /// Moves the last cell into each of these rows.
    #[cfg(feature = "formats")]
    pub fn spread_last(&mut self, rows: Range<usize>) {
        let last = self.packed.pop().unwrap_or(f64::NAN);
        self.packed[rows].fill(last);
    }

    pub fn push_number(&mut self, value: f64) {
        self.extend_numbers([value].into_iter());
    }

    pub fn extend_numbers(&mut self, values: impl Iterator<Item = f64>) {
        let start = self.len();
        self.packed.extend(values);
        self.normalize(start);
    }

    pub fn push_list(&mut self, entries: impl Iterator<Item = f64> + Clone) -> Result<()> {
        let lists = self.lists.get_or_insert_default();
        self.packed.push(f64::from_bits(LIST | lists.count() as u64));
        lists.push(entries)
    }

    /// Adds a list of so many inner lists of one length, whose entries follow each other.
    pub fn push_nested(&mut self, inner_lists: usize, entries: impl Iterator<Item = f64> + Clone) -> Result<()> {
        self.push_list(entries)?;
        if let Some(lists) = self.lists.as_mut().filter(|_| inner_lists > 0) {
            lists.inner_lists.resize(lists.count() - 1, 0);
            lists.inner_lists.push(inner_lists as u32);
        }
        Ok(())
    }

    /// The same from inner lists of any lengths, which are padded with NaN.
    pub fn push_padded(&mut self, inner: &[Vec<f64>]) -> Result<()> {
        let length = inner.iter().map(Vec::len).max().unwrap_or(0);
        limits::check_vectors(length.saturating_mul(inner.len()), 0)?;
        let entry = |i: usize| inner[i / length].get(i % length).copied().unwrap_or(f64::NAN);
        self.push_nested(inner.len(), (0..length * inner.len()).map(entry))
    }

    pub fn push_text(&mut self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    /// Adds text that ought to be UTF-8. Bytes that are not are replaced.
    pub fn push_bytes(&mut self, text: &[u8]) {
        let packed = self.word(text.trim_ascii()).or_else(|| self.word(String::from_utf8_lossy(text).as_bytes()));
        self.packed.extend(packed);
    }

    /// Adds packed cells whose words are numbered as in `text_of`. Fails with the offset of the first
    /// whose text is not UTF-8.
    #[inline]
    pub fn extend<'a>(
        &mut self,
        packed: impl Iterator<Item = f64>,
        text_of: impl Fn(usize) -> &'a [u8],
    ) -> Result<(), usize> {
        let start = self.packed.len();
        self.packed.extend(packed);
        // Unlike `any`, this has no branch, and so is vectorised.
        if self.packed[start..].iter().fold(false, |any, value| any | value.is_nan()) {
            for row in start..self.packed.len() {
                if let Cell::Word(word) = self.get(row) {
                    self.packed[row] = self.word(text_of(word)).ok_or(row - start)?;
                }
            }
        }
        Ok(())
    }

    /// Adds another column's rows below.
    pub fn append(&mut self, other: &Self) -> Result<()> {
        self.reserve(other.len())?;
        let start = self.len();
        let valid = self.extend(other.packed.iter().copied(), |word| other.words[word].as_bytes());
        debug_assert!(valid.is_ok());
        let Some(theirs) = &other.lists else { return Ok(()) };
        for (row, list) in (0..other.len()).filter_map(|row| Some((row, other.list(row)?))) {
            self.push_nested(theirs.inner_lists(list), theirs.entries.range(theirs.span(list)))?;
            self.packed.swap_remove(start + row);
        }
        Ok(())
    }

    /// Makes cells of the bare numbers from `start` on. One that is out of range becomes a word, so that
    /// whoever uses the column meets it.
    fn normalize(&mut self, start: usize) {
        let mut all_in_range = true;
        for value in &mut self.packed[start..] {
            *value += 0.0;
            all_in_range &= value.abs() <= LARGEST_NUMBER;
        }
        for row in if all_in_range { 0..0 } else { start..self.len() } {
            let value = self.packed[row];
            if value.is_nan() {
                self.packed[row] = f64::NAN;
            } else if value.abs() > LARGEST_NUMBER {
                self.packed[row] = self.word(format!("{value:e}").as_bytes()).unwrap_or(f64::NAN);
            }
        }
    }

    /// The packed cell for this text, unless it is not UTF-8.
    fn word(&mut self, text: &[u8]) -> Option<f64> {
        if text.is_empty() {
            return Some(f64::NAN);
        }
        // The table reads both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(text) as u32;
        let same = |entry: &(u32, u32)| entry.0 == hash && self.words.equals(entry.1 as usize, text);
        if let Some(&(_, word)) = self.index.find(widen(hash), same) {
            return Some(Cell::Word(word as usize).pack());
        }
        let word = self.words.len();
        self.words.push(str::from_utf8(text).ok()?);
        self.index.insert_unique(widen(hash), (hash, word as u32), |entry| widen(entry.0));
        Some(Cell::Word(word).pack())
    }
}

/// The lists of numbers in one column, which may differ in length.
#[derive(Debug, Clone, Default)]
pub struct Lists {
    /// One list after another. A null is NaN.
    pub entries: Floats,
    ends: Vec<usize>,
    /// Up to the last list that has any.
    inner_lists: Vec<u32>,
    /// The name of the file that holds them, if that is not the table's.
    pub file: Option<String>,
}

impl Lists {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The number of lists of one length that a list consists of; 0 if it holds its numbers itself.
    pub fn inner_lists(&self, list: usize) -> usize {
        self.inner_lists.get(list).map_or(0, |&count| count as usize)
    }

    /// A list's place among the entries.
    pub fn span(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]
    }

    fn push(&mut self, entries: impl Iterator<Item = f64> + Clone) -> Result<()> {
        let start = self.entries.len();
        let length = entries.size_hint().0;
        limits::check_vectors(length, start + length)?;
        if !self.entries.try_reserve(length) {
            return Err(limits::out_of_memory());
        }
        self.entries.extend(entries);
        self.ends.push(self.entries.len());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nan_of_any_payload_is_empty_and_never_a_word() {
        let cells = Cells::of_numbers(vec![Cell::Word(7).pack(), -f64::NAN, 1.5, f64::INFINITY]);
        assert_eq!(cells.iter().collect::<Vec<_>>(), [Cell::Empty, Cell::Empty, Cell::Number(1.5), Cell::Word(0)]);
        assert_eq!(&cells.words()[0], "inf");
    }
}
