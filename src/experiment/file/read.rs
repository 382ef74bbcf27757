//! Reads an experiment's keys, and refuses what is wrong whatever the data may be.

use toml::{Table, Value};

use super::{
    Recipe,
    check::SplitKeys,
    key::{KeyReader, parts},
    keys::KEYS,
    origin::Origin,
};
use crate::{
    basics::{Error, Result, nearest_name},
    data::dataset::{DataOptions, Schema},
    knn::settings::{FeatureNames, columns_of_sets, field::Field},
};

impl Recipe {
    /// Reads an experiment's keys from a table, for data in memory that has this schema.
    ///
    /// Keys that refer to a data file, such as those under `[data]` and `split.group`, are refused.
    pub fn from_table(table: &Table, schema: &Schema) -> Result<Self> {
        refuse_unknown(table)?;
        let mut of_data = KEYS.iter().filter(|key| matches!(key.reader, KeyReader::Data(_)));
        if let Some(field) = of_data.find_map(|key| Field::find(table, key.path)) {
            let error = Error::input(format!("{} is for an experiment with a data file", field.key));
            return Err(field.fault(error).help("remove it; data in memory is described by its `Dataset`"));
        }
        recipe(table, Self::default().name, Some(schema))
    }
}

/// Without a schema, the settings that name features are checked but left incomplete.
pub fn recipe(table: &Table, default_name: String, schema: Option<&Schema>) -> Result<Recipe> {
    let mut recipe = Recipe { name: default_name, ..Recipe::default() };
    for key in KEYS.iter() {
        if let (KeyReader::Recipe(read), Some(field)) = (&key.reader, Field::find(table, key.path)) {
            read(&mut recipe, Field { features: schema.map(|schema| schema as _), ..field })?;
        }
    }
    recipe.checked()
}

pub fn experiment(origin: &Origin) -> Result<(DataOptions, Recipe)> {
    refuse_unknown(origin.table())?;
    let recipe = recipe(origin.table(), origin.default_name(), None)?;
    let mut data = data(origin)?;
    data.task_hint = recipe.named_metrics().next().map(|(_, metric)| metric.task());
    if let Some(field) = origin.field("search.feature_sets") {
        let columns = columns_of_sets(field)?.into_iter().flat_map(|(_, columns)| columns);
        data.also_features = columns.map(|column| (field.key.to_owned(), column)).collect();
    }
    recipe.check_split_keys(SplitKeys {
        test: origin.field("split.test").is_some(),
        path: data.test_path.is_some(),
        group: data.group.is_some(),
        time: data.time.is_some(),
        column: data.fold.is_some(),
    })?;
    Ok((data, recipe))
}

fn data(origin: &Origin) -> Result<DataOptions> {
    let mut data = DataOptions::default();
    for key in KEYS.iter() {
        match (&key.reader, origin.field(key.path), key.required) {
            (KeyReader::Data(read), Some(field), _) => read(&mut data, field, origin)?,
            (_, None, Some(example)) => {
                let (table, name) = parts(key.path);
                let help = format!("under [{table}], write {name} = \"{example}\"");
                return Err(Error::input(format!("{} is missing", key.path)).key(key.path, None).help(help));
            }
            _ => {}
        }
    }
    Ok(data)
}

impl FeatureNames for Schema {
    fn names(&self) -> Vec<&str> {
        self.features.iter().map(|feature| feature.name.as_str()).collect()
    }

    fn indices_of(&self, name: &str) -> Vec<usize> {
        self.feature_index(name)
            .map_or_else(|| crate::data::dataset::matching_names(name, self.names().into_iter()), |it| vec![it])
    }
}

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

/// Refuses any key that is not one of [`KEYS`], and suggests the right one.
fn refuse_unknown(root: &Table) -> Result<()> {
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
