//! A column becomes sorted labels and a code for each row: classes, categories, groups or folds.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{
    Case, Categories, Context, DecimalEvidence, FixableError, LabelIndex, Matching, Raw, Remedy,
    matching::{self, plain, without_case},
};
use crate::{
    Error,
    data::table::{Cell, Decimal, Dtype, Texts, quoted},
};

pub struct Labels {
    pub categories: Categories,
    pub codes: Vec<u32>,
}

/// A word that some row holds, and the label that it stands for.
struct LabelEntry<'a> {
    word: usize,
    /// The training rows that hold it.
    count: u32,
    label: Cow<'a, str>,
    /// Its value if all are numbers, else 0.
    value: f64,
}

/// The training rows decide what the labels are, and a test row's is matched to them as a new row's would be.
/// Their order depends on no order of the rows.
pub fn of(mut raw: Raw, context: &Context) -> Result<Labels, FixableError> {
    raw.cells.spell_numbers();
    let (counts, test_counts) = raw.word_counts(context);
    let entry = |word: usize| LabelEntry { word, count: counts[word], label: raw.word(word), value: 0.0 };
    let used = (0..counts.len()).filter(|&word| counts[word] + test_counts[word] > 0).map(entry);
    let (mut entries, mut new): (Vec<_>, Vec<_>) =
        used.filter(|entry| !raw.na.among_labels(&entry.label)).partition(|entry| entry.count > 0);

    let shown = || DecimalEvidence::of(entries.iter().take(1000).map(|entry| &*entry.label), &raw.na).decimal();
    let decimal = context.given_decimal.or_else(shown).or(context.file_decimal);
    let is_declared = raw.literal || raw.heading.dtype == Dtype::Labels;
    let as_written = raw.literal || raw.heading.dtype.is_typed_text();
    let case = if raw.literal { Some(Case::Keep) } else { context.case.or(is_declared.then_some(Case::Keep)) };
    let matching = if raw.literal { Matching::Literal } else { Matching::Lenient };
    let respell = |entries: &mut Vec<LabelEntry>| {
        if !raw.na.numbers.is_empty() {
            entries
                .retain(|it| matching::value(&it.label, decimal).is_none_or(|value| !raw.na.numbers.contains(&value)));
        }
        if !as_written {
            merge_whole_numbers(entries, decimal);
        }
        merge_cases(entries, case, &raw, context)
    };
    respell(&mut entries)?;

    let mut matched = Vec::new();
    if !new.is_empty() {
        let mut labels: Vec<(&str, usize)> = entries.iter().map(|entry| (&*entry.label, entry.word)).collect();
        labels.sort_unstable();
        labels.dedup_by_key(|label| label.0);
        let index = LabelIndex::new(labels.iter().map(|label| label.0), matching, case);
        new.retain(|entry| {
            let found = index.find(&entry.label, decimal).map(|code| labels[code as usize]);
            // Where the test rows have both 0231 and 231, those are two labels there as well.
            let is_other = |&(label, word): &(&str, usize)| {
                test_counts[word] > 0
                    && matching::value(label, None).is_some()
                    && plain(&entry.label, decimal) != label
                    && matching::value(&entry.label, decimal).is_some()
            };
            found.filter(|found| !is_other(found)).map(|found| matched.push((entry.word, found.1))).is_none()
        });
        respell(&mut new)?;
        entries.append(&mut new);
    }
    let values: Option<Vec<f64>> = entries.iter().map(|entry| matching::value(&entry.label, None)).collect();
    entries.iter_mut().zip(values.iter().flatten()).for_each(|(entry, &value)| entry.value = value);
    let numeric = values.is_some() && !entries.is_empty();
    entries.sort_unstable_by(|a, b| a.value.total_cmp(&b.value).then_with(|| a.label.cmp(&b.label)));

    let mut values = Texts::default();
    let mut of_word = vec![None; counts.len()];
    for same in entries.chunk_by(|a, b| a.label == b.label) {
        same.iter().for_each(|entry| of_word[entry.word] = Some(values.len() as u32));
        values.push(&same[0].label);
    }
    matched.into_iter().for_each(|(word, known)| of_word[word] = of_word[known]);
    let missing = values.len() as u32;
    let code = |cell| if let Cell::Word(word) = cell { of_word[word].unwrap_or(missing) } else { missing };
    let codes: Vec<u32> = raw.cells.iter().map(code).collect();
    Ok(Labels { categories: Categories { values, numeric, has_missing: codes.contains(&missing), matching }, codes })
}

/// Makes `1.0` the label `1`. Among words, where it may be a version, it keeps its spelling unless `1` is there too.
fn merge_whole_numbers(entries: &mut [LabelEntry], decimal: Option<Decimal>) {
    let respelled = |(i, entry): (usize, &LabelEntry)| {
        Some(plain(&entry.label, decimal)).filter(|label| *label != entry.label).map(|label| (i, label.into_owned()))
    };
    let mut changes: Vec<(usize, String)> = entries.iter().enumerate().filter_map(respelled).collect();
    if !changes.is_empty() && entries.iter().any(|entry| matching::value(&entry.label, decimal).is_none()) {
        let labels: HashSet<&str> = entries.iter().map(|entry| &*entry.label).collect();
        changes.retain(|(_, label)| labels.contains(&**label));
    }
    changes.into_iter().for_each(|(i, label)| entries[i].label = label.into());
}

/// Gives labels that differ by case alone their commonest spelling, if the user said to.
fn merge_cases(
    entries: &mut [LabelEntry],
    case: Option<Case>,
    raw: &Raw,
    context: &Context,
) -> Result<(), FixableError> {
    let lacks =
        |test: fn(&u8) -> bool| entries.iter().all(|e| e.label.is_ascii() && !e.label.as_bytes().iter().any(test));
    let any_stop = entries.iter().any(|entry| entry.label.ends_with('.'));
    if case == Some(Case::Keep) || (!any_stop && (lacks(u8::is_ascii_uppercase) || lacks(u8::is_ascii_lowercase))) {
        return Ok(());
    }
    let folded: Vec<Cow<str>> = entries.iter().map(|entry| without_case(&entry.label)).collect();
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
    if let (None, Some(&(odd, usual))) = (case, pairs.first()) {
        // Many such letters are an alphabet, and no typos.
        let is_alphabet = pairs.len() > 5 && entries.iter().all(|entry| entry.label.chars().count() == 1);
        return Err(case_refusal(&entries[odd], &entries[usual].label, is_alphabet, raw, context));
    }
    for (odd, usual) in pairs {
        entries[odd].label = entries[usual].label.clone();
    }
    Ok(())
}

fn case_refusal(odd: &LabelEntry, usual: &str, is_alphabet: bool, raw: &Raw, context: &Context) -> FixableError {
    let (place, text) = context.first(raw, |word| word == odd.word);
    let difference = if text.ends_with('.') == usual.ends_with('.') { "case" } else { "a full stop or case" };
    let cause = format!("{} and {} differ by {difference} alone", quoted(&text), quoted(usual));
    let reason = format!("in {}, {cause}", quoted(raw.name()));
    let help = r#"set data.case = "ignore" if they are one label, or data.case = "keep" if they are two"#;
    let case = if is_alphabet { Case::Keep } else { Case::Ignore };
    FixableError::new(place.mark(Error::input(cause).help(help)), raw.name(), Remedy::Case(case), reason)
}
