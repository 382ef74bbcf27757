//! The prediction interval: conformal quantiles of held-out residuals. Knows nothing of neighbours.
//!
//! Errors often grow with the prediction, as they do for prices. So the residuals are kept in bands
//! of the predicted value, and each band gives an interval of its own.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Each of n bands holds at least n times this many residuals, so that more data gives both more bands and steadier ones.
const BAND_GROWTH: usize = 30;
const MAX_BANDS: usize = 10;
/// A band keeps this many of its residuals, at even steps of 0.1%.
const MAX_KEPT: usize = 999;

/// Held-out residuals, in bands of ascending prediction. Empty where a model has no interval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct ResidualBands(Vec<Band>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Band {
    /// The band's smallest prediction.
    from: f64,
    /// Actual minus predicted, in ascending order.
    residuals: Vec<f64>,
    /// Whether no actual value of any band is below 0, and whether none is above.
    #[serde(default)]
    stops_at_zero: [bool; 2],
}

impl ResidualBands {
    /// Learns from (predicted, actual) pairs, in any order.
    pub fn learn(mut pairs: Vec<(f64, f64)>) -> Self {
        pairs.retain(|(predicted, actual)| (actual - predicted).is_finite());
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let size = pairs.len() / (pairs.len() / BAND_GROWTH).isqrt().clamp(1, MAX_BANDS);
        let stops_at_zero = [1.0, -1.0].map(|sign| pairs.iter().all(|pair| sign * pair.1 >= 0.0));
        let mut bands = Vec::new();
        let mut rest = &pairs[..];
        while !rest.is_empty() {
            // Equal predictions stay together, as a new row's band is found by its prediction alone.
            let end = rest.partition_point(|pair| pair.0 <= rest[size.min(rest.len()) - 1].0);
            let (band, after) = rest.split_at(if rest.len() - end < size * 3 / 4 { rest.len() } else { end });
            bands.push(Band::of(band, stops_at_zero));
            rest = after;
        }
        Self(bands)
    }

    /// The interval around a prediction, if there are enough residuals for this level.
    pub fn interval(&self, prediction: f64, level: f64) -> Option<(f64, f64)> {
        let band = self.0.get(self.0.partition_point(|band| band.from <= prediction).saturating_sub(1))?;
        let (below, above) = band.bounds(level)?;
        let [floor, ceiling] = band.stops_at_zero.map(|stops| if stops { 0.0 } else { f64::INFINITY });
        let low = (prediction + below).max(0.0 - floor);
        let high = (prediction + above).min(ceiling);
        Some((low.min(prediction), high.max(prediction)))
    }

    /// Says why a level cannot be had.
    pub fn check_level(&self, level: f64) -> Result<()> {
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::input(format!("the level is {level}, but it must lie between 0 and 1"))
                .help("for an interval that covers 95% of new rows, write 0.95"));
        }
        let Some(fewest) = self.0.iter().map(|band| band.residuals.len()).min() else {
            return Err(Error::input("this model has no prediction interval")
                .help("an interval needs a regression that was run with cross-validation or test rows"));
        };
        if self.0.iter().all(|band| band.bounds(level).is_some()) {
            return Ok(());
        }
        let highest = (1000 * (fewest - 1) / (fewest + 1)) as f64 / 1000.0;
        Err(Error::input(format!("the model has too few held-out residuals for a level of {level}"))
            .help(format!("the highest level that they support is {highest}")))
    }

    /// Whether this is what [`ResidualBands::learn`] could have made.
    pub fn is_valid(&self) -> bool {
        self.0.is_sorted_by(|a, b| a.from < b.from)
            && self.0.iter().all(|band| !band.residuals.is_empty() && band.residuals.is_sorted())
    }
}

impl Band {
    fn of(pairs: &[(f64, f64)], stops_at_zero: [bool; 2]) -> Self {
        let mut residuals: Vec<f64> = pairs.iter().map(|(predicted, actual)| actual - predicted).collect();
        residuals.sort_unstable_by(f64::total_cmp);
        if residuals.len() > MAX_KEPT {
            let rank = |step: usize| ((step * (residuals.len() + 1)) as f64 / (MAX_KEPT + 1) as f64).round() as usize;
            residuals = (1..=MAX_KEPT).map(|step| residuals[rank(step) - 1]).collect();
        }
        Self { from: pairs[0].0, residuals, stops_at_zero }
    }

    /// A new residual is as likely to fall in any of the n + 1 intervals between n residuals.
    fn bounds(&self, level: f64) -> Option<(f64, f64)> {
        let count = self.residuals.len();
        // The nudge keeps 20 x (1 - 0.9) / 2 from rounding down to 0.
        let ranks_outside = ((count + 1) as f64 * (1.0 - level) / 2.0 + 1e-9) as usize;
        (ranks_outside > 0).then(|| (self.residuals[ranks_outside - 1], self.residuals[count - ranks_outside]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around_zero(count: i32) -> ResidualBands {
        ResidualBands::learn((0..count).map(|i| (0.0, f64::from(i - count / 2))).collect())
    }

    #[test]
    fn nineteen_residuals_are_the_fewest_for_ninety_percent() {
        assert_eq!(around_zero(19).interval(100.0, 0.9), Some((91.0, 109.0)));
        assert_eq!(around_zero(18).interval(100.0, 0.9), None);
        assert!(around_zero(18).check_level(0.9).unwrap_err().to_string().contains("0.894"));
        assert!(around_zero(18).check_level(0.894).is_ok());
    }

    #[test]
    fn thinning_keeps_the_quantiles() {
        assert_eq!(around_zero(9999).interval(0.0, 0.9), Some((-4500.0, 4500.0)));
    }

    #[test]
    fn larger_predictions_get_their_own_interval() {
        let error = |i: i32| if i % 2 == 0 { 1.0 } else { -1.0 };
        let pairs = (0..600).map(|i| if i < 350 { (10.0, 10.0 + error(i)) } else { (500.0, 500.0 + 50.0 * error(i)) });
        let residuals = ResidualBands::learn(pairs.collect());
        assert!(residuals.is_valid());
        assert_eq!(residuals.interval(5.0, 0.9), Some((4.0, 6.0)));
        assert_eq!(residuals.interval(600.0, 0.9), Some((550.0, 650.0)));
    }

    #[test]
    fn an_interval_keeps_the_sign_that_all_targets_share() {
        let around = |centre: f64| ResidualBands::learn((-9..=9).map(|i| (centre, centre + f64::from(i))).collect());
        assert_eq!(around(9.0).interval(2.0, 0.9), Some((0.0, 11.0)));
        assert_eq!(around(-9.0).interval(-2.0, 0.9), Some((-11.0, 0.0)));
        assert_eq!(around(8.0).interval(2.0, 0.9), Some((-7.0, 11.0)));
    }

    #[test]
    fn no_residuals_give_no_interval() {
        assert_eq!(ResidualBands::learn(Vec::new()).interval(1.0, 0.9), None);
    }
}
