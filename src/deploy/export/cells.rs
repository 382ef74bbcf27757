//! How a program reads one feature's cells: as `ksweep predict` does, or else not at all.

use std::collections::BTreeMap;

use super::language::Language;
use crate::data::{
    dataset::{
        Case, Feature, Matching, NumberStyle, Schema, USUALLY_MISSING,
        matching::{TRUTHS, truth, value, without_case},
    },
    table::{Decimal, fold, tidy},
};

/// The arguments of the program's `number` that follow the cell and the fill.
pub fn number_rules(feature: &Feature, style: &NumberStyle, schema: &Schema, language: Language) -> String {
    let (words, numbers) = missing(feature, schema);
    let mark = style.decimal.map_or("", |mark| if mark == Decimal::Comma { "," } else { "." });
    let words = language.texts(words.iter().map(|word| word.to_ascii_lowercase()));
    format!("{words}, {}, {}, {}", language.numbers(numbers), language.text(&style.unit), language.text(mark))
}

/// The arguments of the program's `code` that follow the cell.
pub fn label_rules(feature: &Feature, schema: &Schema, language: Language) -> String {
    let labels: Vec<_> = labels(feature).into_iter().map(tidy).collect();
    let named = || labels.iter().enumerate().filter(|label| !label.1.is_empty());
    let matching = feature.matching();
    let is_ordered = feature.kind.categories().is_none();
    let by_value = match matching {
        Matching::Lenient => true,
        Matching::Format1 => named().all(|label| value(label.1, None).is_some()),
        Matching::Literal => false,
    };
    let is_boolean = matching == Matching::Lenient && named().all(|label| truth(label.1).is_some());
    let ignores_case = matching != Matching::Literal && schema.spelling.case != Some(Case::Keep);

    // A spelling that several labels share stands for none of them.
    let mut words = BTreeMap::new();
    let mut values = BTreeMap::new();
    for (code, label) in named() {
        let shared = |known: &mut usize| *known = labels.len();
        if let Some(value) = if is_boolean { truth(label) } else { value(label, None).filter(|_| by_value) } {
            values.entry(format!("{value:?}")).and_modify(shared).or_insert(code);
            for word in TRUTHS[usize::from(value == 1.0)].iter().filter(|_| is_boolean) {
                words.entry((*word).to_owned()).and_modify(shared).or_insert(code);
            }
        } else if ignores_case {
            words.entry(without_case(label).into_owned()).and_modify(shared).or_insert(code);
        }
    }
    let (mut missing, mut numbers) = missing(feature, schema);
    missing.extend(USUALLY_MISSING.iter().filter(|_| matching != Matching::Literal).map(|&word| word.to_owned()));
    if is_ordered {
        // Any spelling of a level counts before a missing value does.
        missing.retain(|word| !words.contains_key(&*fold(word)));
        numbers.retain(|number| !values.contains_key(&format!("{number:?}")));
    }
    let words = language.list(words.iter().map(|(word, code)| format!("({}, {code})", language.text(word))));
    let values = language.list(values.iter().map(|(value, code)| format!("({value}, {code})")));
    let labels = language.texts(&labels);
    let missing = language.texts(missing);
    let numbers = language.numbers(numbers);
    format!("{labels}, {missing}, {numbers}, {values}, {words}, {}", language.flag(is_ordered))
}

/// A feature's labels in the order of their codes. "Missing" is the empty one.
pub fn labels(feature: &Feature) -> Vec<&str> {
    let has_missing = feature.kind.categories().is_some_and(|categories| categories.has_missing);
    feature.kind.labels().into_iter().flatten().chain(has_missing.then_some("")).collect()
}

/// The values that the user listed as missing in this column, as words and as numbers.
fn missing(feature: &Feature, schema: &Schema) -> (Vec<String>, Vec<f64>) {
    let na = feature.na_values(&schema.spelling);
    (na.words, na.numbers.into_iter().filter(|number| number.is_finite()).collect())
}
