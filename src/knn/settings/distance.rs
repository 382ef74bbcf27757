//! The distances, and their names.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::basics::{Error, Named, parse_among};

/// How the columns' differences make a distance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Distance {
    /// The root of the sum of squares.
    #[default]
    Euclidean,
    /// The sum of absolute differences.
    Manhattan,
    /// The largest absolute difference.
    Chebyshev,
    /// The p-th root of the sum of p-th powers, for a p of at least 1.
    Minkowski(f64),
    /// 1 minus the cosine of the angle.
    Cosine,
    /// 1 minus the correlation of the two rows.
    Correlation,
    /// Euclidean, after the columns are made uncorrelated.
    Mahalanobis,
    /// The mean over features of the difference as a fraction of the range, or of a mismatch.
    Gower,
    /// The fraction of features that differ.
    Hamming,
    /// Euclidean, but time series are compared by dynamic time warping.
    Dtw,
}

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
        "dtw",
    ];
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minkowski(p) => f.pad(&format!("minkowski:{p}")),
            _ => f.pad(&format!("{self:?}").to_lowercase()),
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
                    .help("write it as in \"minkowski:3\"; for an infinite power use \"chebyshev\"")),
            };
        }
        use Distance::*;
        let others = [Euclidean, Manhattan, Chebyshev, Cosine, Correlation, Mahalanobis, Gower, Hamming, Dtw];
        parse_among(others, "distance", word)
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
