//! Keys that are set from outside the file.

use std::str::FromStr;

use toml::{Table, Value};

use super::keys::KEYS;
use crate::basics::{Error, Result};

/// Keys that say the same thing in two ways. Setting one from outside takes the other's place.
const ALTERNATIVES: [[[&str; 2]; 2]; 2] = [[["split", "test"], ["split", "path"]], [["cv", "folds"], ["cv", "column"]]];

/// Changes to an experiment file. Paths in them are relative to the working directory.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Overrides {
    /// Another data file or URL.
    pub data: Option<String>,
    /// Assignments such as `search.k=9`. A value that is not TOML is taken for text, and none unsets the key.
    pub set: Vec<String>,
}

/// One key, set from outside.
#[derive(Debug, Clone)]
pub struct Assignment {
    /// The argument that set it.
    pub written: String,
    pub path: Vec<String>,
    /// `None` unsets the key.
    value: Option<Value>,
}

impl Overrides {
    /// In the order in which they apply.
    pub(super) fn assignments(&self) -> Result<Vec<Assignment>> {
        let data = self.data.iter().map(|data| {
            let path = vec!["data".to_owned(), "path".to_owned()];
            Ok(Assignment { written: format!("--data {data}"), path, value: Some(data.as_str().into()) })
        });
        self.set.iter().flat_map(|text| each_assignment(text)).map(Assignment::parse).chain(data).collect()
    }
}

/// A finding's fix may be several lines of TOML, and so may one value.
fn each_assignment(text: &str) -> Vec<&str> {
    let sets_a_key = |line: &str| line.parse::<Table>().is_ok_and(|table| !table.is_empty());
    if text.contains('\n') && text.lines().all(sets_a_key) { text.lines().collect() } else { vec![text] }
}

impl Assignment {
    fn parse(text: &str) -> Result<Self> {
        let written = format!("--set {text}");
        let cuts = text.match_indices('=').map(|(at, _)| (&text[..at], text[at + 1..].trim()));
        match cuts.filter_map(|(key, value)| Some((path_of(key)?, value))).next() {
            Some((path, _)) if path.len() > 1 && path[0] == "predict" => {
                let help = "set all the rows at once, as in --set 'predict=[{ rooms = 3, area = 80 }]'";
                Err(Error::input("predict is a list of rows, so this names no one value").at(written).help(help))
            }
            Some((path, value)) => Ok(Self { written, path, value: (!value.is_empty()).then(|| value_of(value)) }),
            None => Err(Error::input("expected KEY=VALUE")
                .at(written)
                .help("write it as in --set search.k=9; if it has spaces, put all of it in quotes")),
        }
    }

    /// Whether it sets the key at `path`, or something around or within it.
    pub fn touches(&self, path: &[&str]) -> bool {
        self.path.iter().zip(path).all(|(mine, other)| mine == other)
    }

    pub fn apply(&self, root: &mut Table) {
        let Some((last, tables)) = self.path.split_last() else { return };
        let mut table = root;
        for name in tables {
            let entry = table.entry(name).or_insert(Value::Boolean(false));
            if !entry.is_table() {
                *entry = Table::new().into();
            }
            table = entry.as_table_mut().expect("it was just made a table");
        }
        let Some(value) = &self.value else {
            // A misspelt key is put in, so that the reader refuses it and suggests the right one.
            if table.remove(last).is_none()
                && !KEYS.iter().any(|key| key.path.split('.').zip(&self.path).all(|(a, b)| a == b))
            {
                table.insert(last.clone(), "".into());
            }
            return;
        };
        for [one, other] in ALTERNATIVES.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            if self.path == one {
                table.remove(other[1]);
            }
        }
        table.insert(last.clone(), value.clone());
    }
}

/// The parts of a dotted key, some of which may be quoted.
fn path_of(key: &str) -> Option<Vec<String>> {
    let mut value = Value::Table(Table::from_str(&format!("{key} = 0")).ok()?);
    let mut path = Vec::new();
    while let Value::Table(table) = value {
        let (name, inner) = table.into_iter().next()?;
        path.push(name);
        value = inner;
    }
    Some(path)
}

/// A shell takes the quotes off, so `manhattan` and `[a, b]` are text and a list of texts.
fn value_of(text: &str) -> Value {
    let plain = |text: &str| Value::from_str(text).unwrap_or_else(|_| text.into());
    match (Value::from_str(text), text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (Err(_), Some(items)) => Value::Array(items.split(',').map(str::trim).map(plain).collect()),
        _ => plain(text),
    }
}
