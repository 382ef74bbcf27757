//! The prediction interval: conformal quantiles of held-out residuals.
//!
//! Errors often grow with the prediction, as they do for prices. So the residuals are kept in bands
//! of the predicted value, and each band gives an interval of its own.

use serde::{Deserialize, Serialize};

use super::{parts_outside, quantiles};
use crate::data::sample::effective_rows;

/// Each of n bands holds at least n times this many residuals, so that more data gives both more bands and steadier ones.
const BAND_GROWTH: usize = 30;
const MAX_BANDS: usize = 10;

/// Held-out residuals, in bands of ascending prediction. Empty where a model has no interval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ResidualBands(Vec<Band>);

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
    /// Learns from held-out rows in any order, each as its prediction, its actual value and its sample weight.
    pub fn learn(mut rows: Vec<[f64; 3]>) -> Self {
        rows.retain(|[predicted, actual, _]| (actual - predicted).is_finite());
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let effective = effective_rows(rows.iter().map(|row| row[2])).round() as usize;
        let size = rows.len() / (effective / BAND_GROWTH).isqrt().clamp(1, MAX_BANDS);
        let stops_at_zero = [1.0, -1.0].map(|sign| rows.iter().all(|row| sign * row[1] >= 0.0));
        let mut bands = Vec::new();
        let mut rest = &rows[..];
        while !rest.is_empty() {
            // Equal predictions stay together, as a new row's band is found by its prediction alone.
            let end = rest.partition_point(|row| row[0] <= rest[size.min(rest.len()) - 1][0]);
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

    /// That which every band has enough residuals for.
    pub(super) fn highest_level(&self) -> Option<f64> {
        let fewest = self.0.iter().map(|band| band.residuals.len()).min()? as f64;
        Some((fewest - 1.0) / (fewest + 1.0))
    }

    /// Whether this is what [`ResidualBands::learn`] could have made.
    pub fn is_valid(&self) -> bool {
        self.0.is_sorted_by(|a, b| a.from < b.from)
            && self.0.iter().all(|band| !band.residuals.is_empty() && band.residuals.is_sorted())
    }
}

impl Band {
    fn of(rows: &[[f64; 3]], stops_at_zero: [bool; 2]) -> Self {
        let residuals =
            quantiles(rows.iter().map(|&[predicted, actual, weight]| (actual - predicted, weight)).collect());
        Self { from: rows[0][0], residuals, stops_at_zero }
    }

    /// A new residual is as likely to fall in any of the n + 1 intervals between n residuals.
    fn bounds(&self, level: f64) -> Option<(f64, f64)> {
        let count = self.residuals.len();
        let ranks_outside = parts_outside(count, (1.0 - level) / 2.0);
        (ranks_outside > 0).then(|| (self.residuals[ranks_outside - 1], self.residuals[count - ranks_outside]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learn(pairs: impl Iterator<Item = (f64, f64)>) -> ResidualBands {
        ResidualBands::learn(pairs.map(|(predicted, actual)| [predicted, actual, 1.0]).collect())
    }

    fn around_zero(count: i32) -> ResidualBands {
        learn((0..count).map(|i| (0.0, f64::from(i - count / 2))))
    }

    #[test]
    fn nineteen_residuals_are_the_fewest_for_ninety_percent() {
        assert_eq!(around_zero(19).interval(100.0, 0.9), Some((91.0, 109.0)));
        assert_eq!(around_zero(18).interval(100.0, 0.9), None);
        let too_few = super::super::Conformal { residuals: around_zero(18), ..Default::default() };
        assert!(too_few.check_level(0.9, false).unwrap_err().to_string().contains("0.894"));
        assert!(too_few.check_level(0.894, false).is_ok());
    }

    #[test]
    fn thinning_keeps_the_quantiles() {
        assert_eq!(around_zero(9999).interval(0.0, 0.9), Some((-4500.0, 4500.0)));
    }

    #[test]
    fn larger_predictions_get_their_own_interval() {
        let error = |i: i32| if i % 2 == 0 { 1.0 } else { -1.0 };
        let pairs = (0..600).map(|i| if i < 350 { (10.0, 10.0 + error(i)) } else { (500.0, 500.0 + 50.0 * error(i)) });
        let residuals = learn(pairs);
        assert!(residuals.is_valid());
        assert_eq!(residuals.interval(5.0, 0.9), Some((4.0, 6.0)));
        assert_eq!(residuals.interval(600.0, 0.9), Some((550.0, 650.0)));
    }

    #[test]
    fn an_interval_keeps_the_sign_that_all_targets_share() {
        let around = |centre: f64| learn((-9..=9).map(|i| (centre, centre + f64::from(i))));
        assert_eq!(around(9.0).interval(2.0, 0.9), Some((0.0, 11.0)));
        assert_eq!(around(-9.0).interval(-2.0, 0.9), Some((-11.0, 0.0)));
        assert_eq!(around(8.0).interval(2.0, 0.9), Some((-7.0, 11.0)));
    }

    #[test]
    fn no_residuals_give_no_interval() {
        assert_eq!(ResidualBands::learn(Vec::new()).interval(1.0, 0.9), None);
    }
}
