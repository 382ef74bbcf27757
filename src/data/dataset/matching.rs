//! Finds a label among those of training, however another file spells it.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Case, Matching};
use crate::data::table::{Decimal, fold, number, tidy};

/// The labels of one column.
pub struct LabelIndex {
    exact: HashMap<String, u32>,
    /// By [`LabelIndex::key`]; `None` where several labels have one key.
    loose: HashMap<String, Option<u32>>,
    by_value: bool,
    is_boolean: bool,
    keeps_case: bool,
}

impl LabelIndex {
    pub fn new<'a>(labels: impl Iterator<Item = &'a str> + Clone, matching: Matching, case: Option<Case>) -> Self {
        let mut index = Self {
            exact: labels.clone().map(|label| tidy(label).into_owned()).zip(0..).collect(),
            loose: HashMap::default(),
            by_value: matching == Matching::Lenient || labels.clone().all(|label| value(label, None).is_some()),
            is_boolean: matching == Matching::Lenient && labels.clone().all(|label| truth(label).is_some()),
            keeps_case: case == Some(Case::Keep),
        };
        for (label, code) in labels.zip(0..).filter(|_| matching != Matching::Literal) {
            index.loose.entry(index.key(label, None)).and_modify(|only| *only = None).or_insert(Some(code));
        }
        index
    }

    /// The label that is spelled so, or else the only one with the same value, or the same but for case.
    pub fn find(&self, text: &str, decimal: Option<Decimal>) -> Option<u32> {
        self.exact.get(text).copied().or_else(|| {
            let only = *self.loose.get(&self.key(text, decimal))?;
            only.or_else(|| self.exact.get(&*plain(text, decimal)).copied())
        })
    }

    fn key(&self, text: &str, decimal: Option<Decimal>) -> String {
        let truth = self.is_boolean.then(|| truth(text)).flatten();
        match truth.or_else(|| value(text, decimal).filter(|_| self.by_value)) {
            // No tidy text begins with a space.
            Some(value) => format!(" {}", number::as_label(value)),
            None if self.keeps_case => text.to_owned(),
            None => without_case(text).into_owned(),
        }
    }
}

/// A label's value. Longer identifiers would lose their last digits.
pub fn value(label: &str, decimal: Option<Decimal>) -> Option<f64> {
    number::value_with(label, decimal).filter(|value| value.abs() < 1e15)
}

/// The words for 0 and for 1.
pub const TRUTHS: [[&str; 2]; 2] = [["false", "f"], ["true", "t"]];

pub fn truth(label: &str) -> Option<f64> {
    let label = &*fold(label);
    let word = TRUTHS.iter().position(|words| words.contains(&label)).map(|truth| truth as f64);
    word.or_else(|| number::value_of(label).filter(|value| [0.0, 1.0].contains(value)))
}

/// A number with a decimal point, and without it if it is whole: `1.0` is `1`, but `01` and `1.10` stay as they are.
pub fn plain(label: &str, decimal: Option<Decimal>) -> Cow<'_, str> {
    let may_differ = label.contains(['.', ',']) || label.starts_with('-');
    let Some(value) = may_differ.then(|| value(label, decimal)).flatten() else { return label.into() };
    let swapped = |c| match c {
        '.' => ',',
        ',' => '.',
        other => other,
    };
    let label: String = match number::parse(label.as_bytes(), decimal.or(Some(Decimal::Point))) {
        Some(_) if decimal != Some(Decimal::Comma) => label.to_owned(),
        _ => label.chars().map(swapped).collect(),
    };
    match label.split_once('.') {
        _ if value == 0.0 && label.starts_with('-') => "0".into(),
        Some((whole, zeros)) if !whole.is_empty() && zeros.bytes().all(|byte| byte == b'0') => whole.to_owned().into(),
        // As NumPy writes it: 1.000000000000000000e+00.
        Some((_, rest)) if rest.contains("e+") || rest.contains("e-") => number::shortest(value).into(),
        _ => label.into(),
    }
}

/// What labels share that differ only by case or by a closing full stop.
pub fn without_case(label: &str) -> Cow<'_, str> {
    fold(label.strip_suffix('.').filter(|rest| rest.ends_with(char::is_alphanumeric)).unwrap_or(label))
}
