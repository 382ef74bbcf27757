//! The settings that decide which rows are near each other.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Named, is_default, named, named::parse_among, unknown_name};
use crate::basics::Error;

/// Which features count, how they are scaled, and how distance is measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    /// How each number column is brought to a common scale.
    pub scaling: Scaling,
    /// How the columns' differences make a distance.
    pub distance: Distance,
    /// The features to use; all of them if `None`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub feature_set: Option<FeatureSet>,
    /// Whether a subset of them is picked from the training rows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selection: Selection,
    /// How a category enters the distance.
    #[serde(default, skip_serializing_if = "is_default")]
    pub categories: CategoryCoding,
    /// How much each feature counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub feature_weights: FeatureWeights,
    /// The number of principal components to keep; no PCA if `None`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pca: Option<usize>,
    /// Whether the numbers are mixed into new axes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub projection: Projection,
}

named! {
    /// How a number column is brought to a common scale.
    Scaling, "scaling" {
        /// Less the mean, over the standard deviation.
        ZScore = "z-score",
        /// Less the minimum, over the range.
        MinMax = "min-max",
        /// Less the median, over the interquartile range.
        Robust = "robust",
        /// The value's place among the training values.
        Rank = "rank",
        /// Made as near to normal as a Yeo-Johnson power can, then as a z-score.
        Power = "power",
        /// As it is.
        None = "none",
    }
}

named! {
    /// Whether a subset of the features is picked.
    Selection, "selection" {
        /// Every feature is used.
        All = "all",
        /// Features are added one at a time for as long as they help.
        Forward = "forward",
    }
}

named! {
    /// How a category enters the distance.
    CategoryCoding, "coding of categories" {
        /// Its values are all equally far from each other.
        OneHot = "one-hot",
        /// It becomes a number: each value's effect on the target.
        Effect = "effect",
    }
}

named! {
    /// Whether the numbers are mixed into new axes.
    Projection, "projection" {
        /// They are not.
        None = "none",
        /// By the linear map under which near rows predict each other best.
        Learned = "learned",
    }
}

/// Some of the features, under a name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FeatureSet {
    /// The name that the experiment gives it.
    pub name: String,
    /// Indices into the features, in rising order.
    pub features: Vec<usize>,
}

/// How much each feature counts in a distance.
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

/// How the columns' differences make a distance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Distance {
    /// The root of the sum of squares.
    #[default]
    Euclidean,
    /// The sum of sizes.
    Manhattan,
    /// The largest size.
    Chebyshev,
    /// The p-th root of the sum of p-th powers, for a p of at least 1.
    Minkowski(f64),
    /// 1 minus the cosine of the angle.
    Cosine,
    /// 1 minus the correlation of the two rows.
    Correlation,
    /// Euclidean, after the columns are made uncorrelated.
    Mahalanobis,
    /// The mean over features of the difference as a share of the range, or of a mismatch.
    Gower,
    /// The share of features that differ.
    Hamming,
}

const PLAIN_DISTANCES: [(&str, Distance); 8] = [
    ("euclidean", Distance::Euclidean),
    ("manhattan", Distance::Manhattan),
    ("chebyshev", Distance::Chebyshev),
    ("cosine", Distance::Cosine),
    ("correlation", Distance::Correlation),
    ("mahalanobis", Distance::Mahalanobis),
    ("gower", Distance::Gower),
    ("hamming", Distance::Hamming),
];

impl Named for Distance {
    const NAMES: &'static [&'static str] = &[
        "euclidean",
        "manhattan",
        "chebyshev",
        "minkowski:3",
        "cosine",
        "correlation",
        "mahalanobis",
        "gower",
        "hamming",
    ];
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minkowski(p) => f.pad(&format!("minkowski:{p}")),
            _ => f.pad(PLAIN_DISTANCES.iter().find(|entry| entry.1 == *self).map_or("", |entry| entry.0)),
        }
    }
}

impl FromStr for Distance {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        if let Some(power) = word.strip_prefix("minkowski:") {
            return match power.trim().parse() {
                Ok(p) if (1.0..=100.0).contains(&p) => Ok(Self::Minkowski(p)),
                _ => Err(Error::input(format!("the power in \"{word}\" must be a number from 1 to 100"))
                    .help("write it as in \"minkowski:3\"; for an endless power use \"chebyshev\"")),
            };
        }
        let found = PLAIN_DISTANCES.iter().find(|entry| entry.0 == word);
        found.map(|entry| entry.1).ok_or_else(|| unknown_name("distance", word, Self::NAMES))
    }
}

impl From<Distance> for String {
    fn from(distance: Distance) -> Self {
        distance.to_string()
    }
}

impl TryFrom<String> for Distance {
    type Error = Error;

    fn try_from(word: String) -> Result<Self, Error> {
        word.parse()
    }
}
