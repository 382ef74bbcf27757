//! Reads an experiment's keys, and refuses what is wrong whatever the data may be.

use toml::Table;

use super::{
    Recipe,
    check::SplitKeys,
    key::{Reader, parts},
    keys::KEYS,
    origin::Origin,
    unknown::refuse_unknown,
};
use crate::{
    basics::{Error, Result},
    dataset::{DataOptions, Schema},
    settings::{FeatureNames, columns_of_sets, field::Field},
};

impl Recipe {
    /// Reads an experiment's keys from a table, for data in memory that has this schema.
    ///
    /// Keys that refer to a data file, such as those under `[data]` and `split.group`, are refused.
    pub fn from_table(table: &Table, schema: &Schema) -> Result<Self> {
        refuse_unknown(table)?;
        let mut of_data = KEYS.iter().filter(|key| matches!(key.reader, Reader::Data(_)));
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
        if let (Reader::Recipe(read), Some(field)) = (&key.reader, Field::find(table, key.path)) {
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
            (Reader::Data(read), Some(field), _) => read(&mut data, field, origin)?,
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

    fn index_of(&self, name: &str) -> Option<usize> {
        self.feature_index(name)
    }
}
