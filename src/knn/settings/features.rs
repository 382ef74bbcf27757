//! The values of the settings that refer to features. An experiment gives features by name, and a model by index.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{
    Named,
    field::Field,
    form::{Form, LABELS, Shape},
};
use crate::basics::{Error, Result, nearest_name, parse_among};

/// The features of the data that settings are read for.
pub(crate) trait FeatureNames {
    fn names(&self) -> Vec<&str>;
    /// The feature of this name, or else those that it matches as a pattern.
    fn indices_of(&self, name: &str) -> Vec<usize>;
}

/// Some of the features, under a name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FeatureSet {
    /// The name that the experiment gives it.
    pub name: String,
    /// Indices into the features, in rising order.
    pub features: Vec<usize>,
}

/// Each feature's weight in the distance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureWeights {
    /// All alike.
    #[default]
    Equal,
    /// By the root of a small forest's importances.
    Forest,
    /// By the factors under which near rows predict each other best.
    Learned,
    /// A factor for each feature, applied after scaling.
    Given(Vec<f64>),
}

impl Named for FeatureWeights {
    const NAMES: &'static [&'static str] = &["equal", "forest", "learned"];
}

impl fmt::Display for FeatureWeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equal => f.pad("equal"),
            Self::Forest => f.pad("forest"),
            Self::Learned => f.pad("learned"),
            Self::Given(factors) => f.pad(&format!("{factors:?}")),
        }
    }
}

impl FromStr for FeatureWeights {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        parse_among([Self::Equal, Self::Forest, Self::Learned], "feature weighting", word)
    }
}

pub(super) const FEATURE_SETS: Form<Vec<FeatureSet>> = Form {
    shape: Shape::Table(&LABELS.shape),
    read: |field| {
        let sets = columns_of_sets(field)?;
        let Some(data) = field.features else { return Ok(Vec::new()) };
        let set = |(name, columns): (String, Vec<String>)| {
            let each = columns.iter().map(|name| indices_of(data, name, field));
            let mut features = each.collect::<Result<Vec<_>>>()?.concat();
            features.sort_unstable();
            features.dedup();
            Ok(FeatureSet { name, features })
        };
        sets.into_iter().map(set).collect()
    },
};

pub(super) const FEATURE_WEIGHTS: Form<Vec<FeatureWeights>> = Form {
    shape: Shape::Several(&Shape::Either(&Shape::Word(FeatureWeights::NAMES), &Shape::Table(&Shape::Number))),
    read: |field| field.filled_list(|item| if item.value.is_str() { item.word() } else { given_weights(item) }),
};

/// Each feature set's name and columns, as they are written.
pub(crate) fn columns_of_sets(field: Field) -> Result<Vec<(String, Vec<String>)>> {
    field.entries(r#"{ size = ["rooms", "area"] }"#, |columns| columns.filled_list(Field::label))
}

/// A feature that is not named has the factor 1.
fn given_weights(field: Field) -> Result<FeatureWeights> {
    let named = field.entries("{ area = 2, rooms = 0.5 }", Field::number)?;
    let Some(data) = field.features else { return Ok(FeatureWeights::Given(Vec::new())) };
    let mut factors = vec![1.0; data.names().len()];
    for (column, factor) in named {
        indices_of(data, &column, field)?.into_iter().for_each(|feature| factors[feature] = factor);
    }
    Ok(FeatureWeights::Given(factors))
}

fn indices_of(data: &dyn FeatureNames, column: &str, field: Field) -> Result<Vec<usize>> {
    Some(data.indices_of(column)).filter(|indices| !indices.is_empty()).ok_or_else(|| {
        let help = match nearest_name(column, data.names()) {
            Some(name) => format!("did you mean \"{name}\"?"),
            None => "name one of the features; data.features sets them".to_owned(),
        };
        Error::input(format!("\"{column}\" is not a feature")).key(field.key, Some(column)).help(help)
    })
}
