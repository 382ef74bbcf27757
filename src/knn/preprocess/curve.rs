//! Non-linear transforms of a column: by rank, and by a power.

use serde::{Deserialize, Serialize};

use crate::data::sample::LARGEST_NUMBER;

/// The most quantiles that a rank curve keeps, and the most values that a power is fitted to.
const MOST_POINTS: usize = 256;
const POWERS: [f64; 2] = [-5.0, 7.0];

/// A rising function of a number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScalingCurve {
    /// From 0 to 1, in straight lines through these evenly spaced quantiles, as scikit-learn's `QuantileTransformer`.
    Rank(Vec<f64>),
    /// The Yeo-Johnson transform of `(x - centre) * factor`.
    #[allow(missing_docs)]
    Power { centre: f64, factor: f64, power: f64 },
}

impl ScalingCurve {
    /// The rank curve of some sorted values.
    pub(super) fn rank(sorted: &[f64]) -> Self {
        let last = sorted.len() - 1;
        let steps = sorted.len().clamp(2, MOST_POINTS) - 1;
        let quantile = |i: usize| {
            let below = i * last / steps;
            let part = (i * last % steps) as f64 / steps as f64;
            let (low, high) = (sorted[below], sorted[(below + 1).min(last)]);
            (low + (high - low) * part).min(high)
        };
        Self::Rank((0..=steps).map(quantile).collect())
    }

    /// The power under which the z-scores of some sorted values are most likely to be normal.
    pub(super) fn power(sorted: &[f64], centre: f64, factor: f64) -> Self {
        let count = sorted.len().min(MOST_POINTS);
        let picked = (0..count).map(|i| sorted[(2 * i + 1) * sorted.len() / (2 * count)]);
        let logs: Vec<f64> = picked.map(|value| signed_log((value - centre) * factor)).collect();
        // With two values, every power gives the same z-scores.
        let is_flat = logs.iter().all(|&log| log == logs[0] || log == logs[count - 1]);
        let power = if is_flat { 1.0 } else { minimise(POWERS, |power| negative_log_likelihood(&logs, power)) };
        Self::Power { centre, factor, power }
    }

    /// The curve's value at `x`.
    pub fn at(&self, x: f64) -> f64 {
        match self {
            Self::Rank(quantiles) => rank_among(quantiles, x),
            Self::Power { centre, factor, power } => yeo_johnson(signed_log((x - centre) * factor), *power),
        }
    }

    /// Whether [`ScalingCurve::at`] gives a number for every number.
    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Rank(quantiles) => {
                quantiles.len() > 1 && quantiles.is_sorted() && quantiles.iter().all(|q| q.abs() <= LARGEST_NUMBER)
            }
            Self::Power { centre, factor, power } => [centre, factor, power].iter().all(|value| value.is_finite()),
        }
    }
}

fn rank_among(quantiles: &[f64], x: f64) -> f64 {
    let last = quantiles.len() - 1;
    if x <= quantiles[0] || x >= quantiles[last] {
        return f64::from(x > quantiles[0]);
    }
    let above = quantiles.partition_point(|&quantile| quantile < x);
    let rank = if quantiles[above] == x {
        (above + quantiles.partition_point(|&quantile| quantile <= x) - 1) as f64 / 2.0
    } else {
        above as f64 - (quantiles[above] - x) / (quantiles[above] - quantiles[above - 1])
    };
    rank / last as f64
}

fn signed_log(x: f64) -> f64 {
    libm::log1p(x.abs().min(LARGEST_NUMBER)).copysign(x)
}

fn yeo_johnson(signed_log: f64, power: f64) -> f64 {
    let power = if signed_log < 0.0 { 2.0 - power } else { power };
    let size = if power.abs() < 1e-12 { signed_log.abs() } else { libm::expm1(power * signed_log.abs()) / power };
    size.min(LARGEST_NUMBER).copysign(signed_log)
}

/// Minus the mean log-likelihood, up to a constant.
fn negative_log_likelihood(signed_logs: &[f64], power: f64) -> f64 {
    let count = signed_logs.len() as f64;
    let transformed: Vec<f64> = signed_logs.iter().map(|&log| yeo_johnson(log, power)).collect();
    let mean = transformed.iter().sum::<f64>() / count;
    let variance = transformed.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count;
    libm::log(variance) / 2.0 - (power - 1.0) * signed_logs.iter().sum::<f64>() / count
}

/// Where a function with one minimum is least, by golden sections, to a part in 10,000 of the range.
fn minimise([mut low, mut high]: [f64; 2], function: impl Fn(f64) -> f64) -> f64 {
    let mut best = low + (high - low) * (3.0 - 5f64.sqrt()) / 2.0;
    let mut least = function(best);
    for _ in 0..19 {
        let mut other = low + high - best;
        let value = function(other);
        if value < least {
            (best, other, least) = (other, best, value);
        }
        (low, high) = if other < best { (other, high) } else { (low, other) };
    }
    best
}
