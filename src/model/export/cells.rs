//! How a program reads one feature's cells: as `ksweep predict` does, or else not at all.

use std::collections::BTreeMap;

use super::language::Language;
use crate::{
    dataset::{Case, Feature, Kind, Matching, NumberStyle, Schema, USUALLY_MISSING},
    table::{
        Decimal,
        names::{fold, tidy},
        number,
    },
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
    let (matching, is_ordered) = (matching(feature), matches!(feature.kind, Kind::Ordered(_)));
    let by_value = match matching {
        Matching::Lenient => true,
        Matching::Format1 => named().all(|label| value(label.1).is_some()),
        Matching::Literal => false,
    };
    let is_boolean = matching == Matching::Lenient && named().all(|label| truth(label.1).is_some());
    let ignores_case = matching != Matching::Literal && schema.spelling.case != Some(Case::Keep);

    // A spelling that several labels share stands for none of them.
    let (mut words, mut values) = (BTreeMap::new(), BTreeMap::new());
    for (code, label) in named() {
        let shared = |known: &mut usize| *known = labels.len();
        if let Some(value) = if is_boolean { truth(label) } else { value(label).filter(|_| by_value) } {
            values.entry(format!("{value:?}")).and_modify(shared).or_insert(code);
            for word in TRUTHS[usize::from(value == 1.0)].iter().filter(|_| is_boolean) {
                words.entry((*word).to_owned()).and_modify(shared).or_insert(code);
            }
        } else if ignores_case {
            let stem = label.strip_suffix('.').filter(|stem| stem.ends_with(char::is_alphanumeric));
            words.entry(fold(stem.unwrap_or(label)).into_owned()).and_modify(shared).or_insert(code);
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
    let (labels, missing, numbers) = (language.texts(&labels), language.texts(missing), language.numbers(numbers));
    format!("{labels}, {missing}, {numbers}, {values}, {words}, {}", language.flag(is_ordered))
}

/// A feature's labels in the order of their codes. "Missing" is the empty one.
pub fn labels(feature: &Feature) -> Vec<&str> {
    match &feature.kind {
        Kind::Ordered(levels) => levels.iter().map(String::as_str).collect(),
        Kind::Category(category) => category.values.iter().chain(category.has_missing.then_some("")).collect(),
        _ => Vec::new(),
    }
}

const TRUTHS: [[&str; 2]; 2] = [["false", "f"], ["true", "t"]];

fn truth(label: &str) -> Option<f64> {
    let word = TRUTHS.iter().position(|words| words.contains(&&*fold(label))).map(|truth| truth as f64);
    word.or_else(|| number::value_of(label).filter(|value| [0.0, 1.0].contains(value)))
}

fn value(label: &str) -> Option<f64> {
    number::value_with(label, None).filter(|value| value.abs() < 1e15)
}

fn matching(feature: &Feature) -> Matching {
    if let Kind::Category(categories) = &feature.kind { categories.matching } else { Matching::Lenient }
}

/// The values that the user listed as missing in this column, as words and as numbers.
fn missing(feature: &Feature, schema: &Schema) -> (Vec<String>, Vec<f64>) {
    let shared = schema.spelling.missing_values.iter().filter(|_| matching(feature) != Matching::Literal);
    let words: Vec<String> = shared.chain(&feature.missing_values).map(|word| tidy(word).into_owned()).collect();
    let values = words.iter().filter_map(|word| number::value_with(word, schema.spelling.decimal));
    // A 32-bit float is the number that it prints as.
    let single = |value: f64| Some(value as f32).filter(|it| it.to_string().parse() == Ok(value)).map(f64::from);
    let mut numbers: Vec<f64> = values.flat_map(|value| [value].into_iter().chain(single(value))).collect();
    numbers.retain(|number| number.is_finite());
    numbers.dedup();
    (words, numbers)
}
