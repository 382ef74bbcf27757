//! Single predictions with their neighbours, and the map of the classes.

use serde::{Deserialize, Serialize};

/// A cell or a prediction, in the data's own terms.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A number.
    Number(f64),
    /// A class or a category.
    Text(String),
    /// A missing value.
    #[default]
    Missing,
}

/// A training row that counts in a prediction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Neighbor {
    /// Its number in the file.
    pub row: usize,
    /// Its value in the id column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// How far it is; `None` if too far for a 64-bit number.
    pub distance: Option<f64>,
    /// Its weight in the vote.
    pub weight: f64,
    /// Its class or value.
    pub target: Value,
    /// Under an additive adjustment: a regression's value, adjusted to the row that is predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjusted: Option<f64>,
    /// With `values`: the adjustment for each of them, and last for any other features together. Each is an amount, or
    /// on the log scale a factor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<f64>,
    /// Its values of [`shown_features`](super::Results::shown_features). Only the nearest 20 list them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Value>,
    /// With `values`: the rarest words that its texts share with the row that is predicted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared_words: Vec<String>,
    /// The nearest 5 list their [series](SeriesChannel), if the model has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<SeriesChannel>,
}

/// One of the first 3 channels that the model measures, as it measures it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeriesChannel {
    /// The index of its feature.
    pub feature: usize,
    /// Its number in that feature from 1, if there are several.
    pub channel: Option<usize>,
    /// The number of its steps.
    pub steps: usize,
    /// The means of up to 150 equal stretches of them, to 4 digits.
    pub values: Vec<f64>,
}

/// A class's predicted probability.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassProbability {
    /// The class's name.
    pub class: String,
    /// From 0 to 1.
    pub share: f64,
}

/// The final model's prediction for one `[[predict]]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The values asked about, of [`shown_features`](super::Results::shown_features).
    pub values: Vec<Value>,
    /// Its series, if the model has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<SeriesChannel>,
    /// The class or value.
    pub prediction: Value,
    /// Classification: the classes with a probability above 0, the largest first.
    pub shares: Vec<ClassProbability>,
    /// Regression: the ends of the model's prediction interval, if it has one.
    pub interval: Option<[f64; 2]>,
    /// With several targets: the class or value of each. The fields above tell of the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub per_target: Vec<Value>,
    /// Whether it is farther from every training row than the model's far threshold.
    #[serde(default)]
    pub far: bool,
    /// The features in which it has a category that no training row has.
    #[serde(default)]
    pub unseen: Vec<usize>,
    /// How many rows count.
    pub neighbor_count: usize,
    /// All of them, nearest first and tied rows in row order; none if row-level data is left out.
    pub neighbors: Vec<Neighbor>,
}

/// A held-out row that was predicted badly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mistake {
    /// Its number in the file.
    pub row: usize,
    /// Its value in the id column.
    pub id: Option<String>,
    /// Its values of [`shown_features`](super::Results::shown_features).
    pub values: Vec<Value>,
    /// Its series, if the model has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<SeriesChannel>,
    /// Its class or value.
    pub actual: Value,
    /// What was predicted.
    pub predicted: Value,
    /// Classification: the wrong class's probability.
    pub share: Option<f64>,
    /// Regression: the prediction minus the actual value.
    pub residual: Option<f64>,
    /// How many rows counted.
    pub neighbor_count: usize,
    /// The nearest 5 of them.
    pub neighbors: Vec<Neighbor>,
    /// The rest of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub others: Option<OtherNeighbors>,
}

/// The neighbours that a list leaves out, taken together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OtherNeighbors {
    /// How many they are.
    pub count: usize,
    /// The sum of their weights.
    pub weight: f64,
    /// Regression: the weighted mean of their adjusted values, or on the log scale the geometric one.
    pub mean: Option<f64>,
    /// Classification: the weight of each class among them, the largest first.
    pub votes: Vec<ClassProbability>,
}

impl OtherNeighbors {
    /// From each one's weight, and its class or adjusted value; `None` if there are none.
    pub(crate) fn of(all: &[(f64, Value)], is_log: bool) -> Option<Self> {
        let (mut votes, mut sum) = (std::collections::BTreeMap::<&String, f64>::new(), 0.0);
        for (weight, value) in all {
            match value {
                Value::Text(class) => *votes.entry(class).or_default() += weight,
                Value::Number(value) => sum += weight * if is_log { libm::log(*value) } else { *value },
                Value::Missing => {}
            }
        }
        let mut votes: Vec<_> =
            votes.into_iter().map(|(class, share)| ClassProbability { class: class.clone(), share }).collect();
        votes.sort_by(|a, b| b.share.total_cmp(&a.share));
        let weight: f64 = all.iter().map(|it| it.0).sum();
        let mean =
            super::defined(if is_log { libm::exp(sum / weight) } else { sum / weight }).filter(|_| votes.is_empty());
        (!all.is_empty()).then_some(Self { count: all.len(), weight, mean, votes })
    }
}

/// One of a suspect's neighbours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DisagreeingRow {
    /// Its number in the file.
    pub row: usize,
    /// Its value in the id column.
    pub id: Option<String>,
    /// Its class or value.
    pub target: Value,
}

/// A row whose target its neighbours contradict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suspect {
    /// Its number in the file.
    pub row: usize,
    /// Its value in the id column.
    pub id: Option<String>,
    /// Its values of [`shown_features`](super::Results::shown_features).
    pub values: Vec<Value>,
    /// Its class or value.
    pub actual: Value,
    /// Its neighbours' most frequent class, or their median.
    pub predicted: Value,
    /// Classification: the fraction of them that have its class, and that have the predicted one.
    pub probabilities: Option<[f64; 2]>,
    /// The nearest training rows that have the predicted class, or for a value the nearest ones.
    #[serde(default)]
    pub disagreeing: Vec<DisagreeingRow>,
}

/// What a map of the classes is drawn on. The map is that of a model fitted on these two axes alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Plane {
    /// The only two number features, in their own units.
    Features,
    /// The two leading principal components of the scaled number features.
    PrincipalAxes,
}

/// One side of a map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// A feature's name, or "principal component 1".
    pub name: String,
    /// The outer edge of the first cell.
    pub from: f64,
    /// The outer edge of the last.
    pub to: f64,
    /// A principal component's fraction of the variance.
    pub variance_share: Option<f64>,
}

/// Which class wins where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Regions {
    /// What the axes are.
    pub plane: Plane,
    /// Across.
    pub x: Axis,
    /// Up.
    pub y: Axis,
    /// The cells along each axis.
    pub side: usize,
    /// The rows that the maps were fitted on. Fewer than the training rows are a sample.
    pub rows: usize,
    /// At a small, the chosen and a large K, ascending; fewer where these coincide.
    pub grids: Vec<RegionGrid>,
    /// (x, y, class) of at most 400 training rows; none if row-level data is left out.
    pub points: Vec<(f64, f64, usize)>,
}

/// The map at one K.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegionGrid {
    /// The number of neighbours.
    pub k: usize,
    /// For each line of cells from the lowest y up, its runs from the lowest x on, as (class, cells).
    pub lines: Vec<Vec<(usize, usize)>>,
}
