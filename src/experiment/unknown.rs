//! Refuses unknown keys, and suggests the right one.

use toml::{Table, Value};

use super::{key::parts, keys::KEYS};
use crate::basics::{Error, Result, nearest_name};

/// What other tools, and plain English, call some of the keys.
const SYNONYMS: &[(&str, &str)] = &[
    ("n_neighbors", "search.k"),
    ("neighbors", "search.k"),
    ("neighbours", "search.k"),
    ("metric", "evaluate.metrics"),
    ("metric", "search.distance"),
    ("scaler", "search.scaling"),
    ("normalize", "search.scaling"),
    ("random_state", "seed"),
    ("test_size", "split.test"),
    ("n_splits", "cv.folds"),
    ("scoring", "evaluate.metrics"),
    ("file", "data.path"),
    ("url", "data.path"),
    ("label", "data.target"),
    ("ignore", "data.exclude"),
    ("drop", "data.exclude"),
    ("sep", "data.delimiter"),
    ("separator", "data.delimiter"),
    ("na_values", "data.missing_values"),
];

/// Refuses any key that is not one of [`KEYS`].
pub fn refuse_unknown(root: &Table) -> Result<()> {
    for (name, value) in root {
        if !names_in("").contains(&name.as_str()) {
            return Err(unknown("", name, value));
        }
        let names = names_in(name);
        match value {
            _ if names.is_empty() => {}
            Value::Table(table) => {
                if let Some((stray, value)) = table.iter().find(|(key, _)| !names.contains(&key.as_str())) {
                    return Err(unknown(name, stray, value));
                }
            }
            _ => {
                return Err(Error::input(format!("{name} must be one table"))
                    .key(name, None)
                    .help(format!("write a line [{name}], and under it keys such as {}", names[0])));
            }
        }
    }
    Ok(())
}

fn names_in(table: &str) -> Vec<&'static str> {
    let name_here = |path: &'static str| match parts(path) {
        (home, name) if home == table => Some(name),
        (home, _) => table.is_empty().then_some(home),
    };
    let mut names: Vec<_> = KEYS.iter().filter_map(|key| name_here(key.path)).collect();
    names.dedup();
    names
}

fn unknown(table: &str, name: &str, value: &Value) -> Error {
    let paths = || KEYS.iter().map(|key| key.path);
    // Under [search], TOML takes `data.exclude = ...` for a table named data.
    let dotted = value.as_table().and_then(|inner| inner.keys().next()).map(|key| format!("{name}.{key}"));
    let elsewhere = paths().find(|&path| path == name || Some(path) == dotted.as_deref() || parts(path).1 == name);
    let synonyms = || SYNONYMS.iter().filter(|pair| pair.0 == name).map(|pair| pair.1);
    let synonym = || synonyms().min_by_key(|path| parts(path).0 != table);
    let names = names_in(table);
    let help = match (elsewhere.or_else(synonym).map(parts), nearest_name(name, names.iter().copied())) {
        (Some((home, key)), _) if home == name => format!("write {key} = ... under [{home}], without \"{home}.\""),
        (Some((home, key)), _) if home == table => format!("did you mean {key}?"),
        (Some(("", key)), _) => format!("{key} belongs at the top, above the first [table]"),
        (Some((home, key)), _) => format!("did you mean {home}.{key}? Write {key} under [{home}]"),
        (None, Some(near)) => format!("did you mean {near}?"),
        (None, None) => format!("the keys here are {}", names.join(", ")),
    };
    let within = if table.is_empty() { String::new() } else { format!(" in [{table}]") };
    Error::input(format!("unknown key \"{name}\"{within}")).key(table, Some(name)).help(help)
}
