//! The parts of an experiment that name features, and so wait until the data is read.

use super::field::Field;
use crate::{
    basics::{Error, Result, nearest_name},
    dataset::{Schema, Value},
    sample::Features,
    settings::{FeatureSet, FeatureWeights, Grid},
};

/// Settings and new rows, with features by name.
#[derive(Debug, Clone)]
pub struct ByName {
    pub feature_sets: Vec<(String, Vec<String>)>,
    pub feature_weights: Vec<Weighing>,
    pub predict: Vec<Vec<(String, Cell)>>,
}

/// One value of `search.feature_weights`.
#[derive(Debug, Clone, PartialEq)]
pub enum Weighing {
    Method(FeatureWeights),
    /// A feature that is not named has the factor 1.
    Factors(Vec<(String, f64)>),
}

/// One value of a `[[predict]]` row.
#[derive(Debug, Clone)]
pub enum Cell {
    Number(f64),
    Text(String),
}

impl Cell {
    pub fn read(field: Field) -> Result<Self> {
        Ok(match *field.value {
            toml::Value::Integer(whole) => Self::Number(whole as f64),
            toml::Value::Float(number) => Self::Number(number),
            toml::Value::Array(_) => {
                return Err(field.expected("one value").help("write one [[predict]] for each row"));
            }
            _ => Self::Text(field.label()?),
        })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text),
        }
    }
}

impl ByName {
    /// The grid, with its feature sets and weights.
    pub fn complete(&self, grid: &Grid, schema: &Schema) -> Result<Grid> {
        let set = |(name, columns): &(String, Vec<String>)| {
            let indices = columns.iter().map(|column| index_of(schema, column, "search.feature_sets"));
            let mut features = indices.collect::<Result<Vec<_>>>()?;
            features.sort_unstable();
            features.dedup();
            Ok(FeatureSet { name: name.clone(), features })
        };
        let weights = |weighing: &Weighing| match weighing {
            Weighing::Method(method) => Ok(method.clone()),
            Weighing::Factors(named) => {
                let mut factors = vec![1.0; schema.features.len()];
                for (column, factor) in named {
                    factors[index_of(schema, column, "search.feature_weights")?] = *factor;
                }
                Ok(FeatureWeights::Given(factors))
            }
        };
        Ok(Grid {
            feature_sets: self.feature_sets.iter().map(set).collect::<Result<_>>()?,
            feature_weights: self.feature_weights.iter().map(weights).collect::<Result<_>>()?,
            ..grid.clone()
        })
    }

    pub fn questions(&self, schema: &Schema) -> Result<Vec<Features>> {
        let encode = |(index, row): (usize, &Vec<(String, Cell)>)| {
            let values: Vec<_> = row.iter().map(|(name, cell)| (name.as_str(), cell.value())).collect();
            schema.encode_row(&values).map_err(|error| {
                let item = error.key_at_fault().and_then(|(_, item)| item).map(str::to_owned);
                error.key(&format!("predict.{index}"), item.as_deref())
            })
        };
        self.predict.iter().enumerate().map(encode).collect()
    }
}

fn index_of(schema: &Schema, column: &str, key: &str) -> Result<usize> {
    schema.feature_index(column).ok_or_else(|| {
        let help = match nearest_name(column, schema.features.iter().map(|feature| feature.name.as_str())) {
            Some(name) => format!("did you mean \"{name}\"?"),
            None => "name a feature; data.features says which columns are".to_owned(),
        };
        Error::input(format!("\"{column}\" is not a feature")).key(key, Some(column)).help(help)
    })
}
