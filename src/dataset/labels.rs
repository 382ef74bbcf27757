//! A column becomes sorted labels and a code for each row: classes, categories, groups or folds.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::slice::ParallelSliceMut;

use super::{
    Case, Categories, NumberStyle,
    context::{Context, Raw},
    notation::Evidence,
    refusal::{Refusable, Refusal, Remedy},
};
use crate::{
    Error,
    table::{
        Cell, Decimal, Texts,
        names::{fold, quoted},
        number::{self, Number},
    },
};

pub struct Labels {
    pub categories: Categories,
    pub codes: Vec<u32>,
}

/// A word that some row holds, and the label that it stands for.
struct Entry<'a> {
    word: usize,
    count: u32,
    label: Cow<'a, str>,
    /// Its value if all are numbers, else 0.
    value: f64,
}

/// The order of the labels depends on no order of the rows.
pub fn of(mut raw: Raw, context: &Context) -> Refusable<Labels> {
    raw.cells.spell_numbers();
    let counts = raw.cells.word_counts();
    let entry = |(word, &count): (usize, &u32)| Entry { word, count, label: raw.word(word), value: 0.0 };
    let is_label = |entry: &Entry| entry.count > 0 && !context.marks.hides_label(&entry.label);
    let mut entries: Vec<Entry> = counts.iter().enumerate().map(entry).filter(is_label).collect();

    let numeric = read_as_numbers(&mut entries, context);
    if !numeric && context.case != Some(Case::Keep) {
        merge_cases(&mut entries, &raw, context)?;
    }
    entries.par_sort_unstable_by(|a, b| a.value.total_cmp(&b.value).then_with(|| a.label.cmp(&b.label)));

    let mut values = Texts::default();
    let mut of_word = vec![None; counts.len()];
    for same in entries.chunk_by(|a, b| if numeric { a.value == b.value } else { a.label == b.label }) {
        same.iter().for_each(|entry| of_word[entry.word] = Some(values.len() as u32));
        values.push(same.iter().map(|entry| &entry.label).min_by_key(|label| label.len()).unwrap_or(&same[0].label));
    }
    let missing = values.len() as u32;
    let code = |cell| if let Cell::Word(word) = cell { of_word[word].unwrap_or(missing) } else { missing };
    let codes: Vec<u32> = raw.cells.iter().map(code).collect();
    Ok(Labels { categories: Categories { values, numeric, has_missing: codes.contains(&missing) }, codes })
}

/// If all are numbers of one unit, gives each its value and a spelling with a decimal point.
fn read_as_numbers(entries: &mut Vec<Entry>, context: &Context) -> bool {
    let shown = || Evidence::of(entries.iter().take(1000).map(|entry| &*entry.label), &context.marks).decimal();
    let decimal = context.given_decimal.or_else(shown).or(context.file_decimal).or(Some(Decimal::Point));
    // Longer identifiers would lose their last digits.
    let exact =
        |entry: &Entry| number::parse(entry.label.as_bytes(), decimal).filter(|number| number.value.abs() < 1e15);
    let Some(numbers) = entries.iter().map(exact).collect::<Option<Vec<Number>>>() else { return false };
    if numbers.iter().any(|number| number.unit != numbers[0].unit) {
        return false;
    }
    for (entry, number) in entries.iter_mut().zip(numbers) {
        entry.value = number.value;
        // A postcode keeps its leading zero.
        if !entry.label.bytes().all(|byte| byte.is_ascii_digit()) {
            entry.label = NumberStyle { decimal: None, unit: number.unit.to_owned() }.show(number.value).into();
        }
    }
    entries.retain(|entry| !context.marks.numbers.contains(&entry.value));
    !entries.is_empty()
}

/// What labels share that differ only by case or by a closing full stop.
pub fn key(label: &str) -> Cow<'_, str> {
    fold(label.strip_suffix('.').filter(|rest| rest.ends_with(char::is_alphanumeric)).unwrap_or(label))
}

/// Gives labels that differ by case alone their commonest spelling, if the user said to.
fn merge_cases(entries: &mut [Entry], raw: &Raw, context: &Context) -> Refusable<()> {
    let lacks =
        |test: fn(&u8) -> bool| entries.iter().all(|e| e.label.is_ascii() && !e.label.as_bytes().iter().any(test));
    let any_stop = entries.iter().any(|entry| entry.label.ends_with('.'));
    if !any_stop && (lacks(u8::is_ascii_uppercase) || lacks(u8::is_ascii_lowercase)) {
        return Ok(());
    }
    let folded: Vec<Cow<str>> = entries.iter().map(|entry| key(&entry.label)).collect();
    let mut commonest: HashMap<&str, usize> = HashMap::default();
    let rank = |i: usize| (entries[i].count, std::cmp::Reverse(&entries[i].label));
    for (i, key) in folded.iter().enumerate() {
        commonest.entry(key).and_modify(|best| *best = if rank(i) > rank(*best) { i } else { *best }).or_insert(i);
    }
    if commonest.len() == entries.len() {
        return Ok(());
    }
    let pairs = folded.iter().enumerate().map(|(i, key)| (i, commonest[&**key]));
    let pairs: Vec<(usize, usize)> = pairs.filter(|&(i, best)| entries[i].label != entries[best].label).collect();
    if let (None, Some(&(odd, usual))) = (context.case, pairs.first()) {
        // Many such letters are an alphabet, and no slips.
        let is_alphabet = pairs.len() > 5 && entries.iter().all(|entry| entry.label.chars().count() == 1);
        return Err(case_refusal(&entries[odd], &entries[usual].label, is_alphabet, raw, context));
    }
    for (odd, usual) in pairs {
        entries[odd].label = entries[usual].label.clone();
    }
    Ok(())
}

fn case_refusal(odd: &Entry, usual: &str, is_alphabet: bool, raw: &Raw, context: &Context) -> Refusal {
    let (place, text) = context.first(raw, |word| word == odd.word);
    let difference = if text.ends_with('.') == usual.ends_with('.') { "case" } else { "a full stop or case" };
    let cause = format!("{} and {} differ by {difference} alone", quoted(&text), quoted(usual));
    let reason = format!("in {}, {cause}", quoted(raw.name()));
    let help = r#"set data.case = "ignore" if they are one label, or data.case = "keep" if they are two"#;
    let case = if is_alphabet { Case::Keep } else { Case::Ignore };
    Refusal::new(Error::input(cause).at(place).help(help), raw.name(), Remedy::Case(case), reason)
}

/// Finds a label among known ones: as it is spelled, else by its value, else despite its case.
pub struct Finder<'a> {
    labels: Vec<&'a str>,
    keeps_case: bool,
}

impl<'a> Finder<'a> {
    pub fn new(labels: &'a [String], case: Option<Case>) -> Self {
        Self { labels: labels.iter().map(String::as_str).collect(), keeps_case: case == Some(Case::Keep) }
    }

    /// For short lists: each search is a walk through them.
    pub fn find(&self, text: &str) -> Option<usize> {
        let only = |test: &dyn Fn(&str) -> bool| {
            let mut matches = (0..self.labels.len()).filter(|&i| test(self.labels[i]));
            matches.next().filter(|_| matches.next().is_none())
        };
        only(&|label| crate::table::names::tidy(label) == text)
            .or_else(|| number::value_of(text).and_then(|value| only(&|label| number::value_of(label) == Some(value))))
            .or_else(|| only(&|label| !self.keeps_case && key(label) == key(text)))
    }
}
