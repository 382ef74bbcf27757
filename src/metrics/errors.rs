//! The metrics that follow from summing errors.

use super::Metric;

/// The sums that every regression metric but `median-ae` needs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ErrorSums {
    /// The number of rows.
    pub rows: f64,
    /// The sum of the errors' sizes.
    pub absolute: f64,
    /// The sum of their squares.
    pub squared: f64,
    /// The sum of [`ErrorSums::relative_error`].
    pub relative: f64,
    /// The sum of the squared deviations of the truth from its mean.
    pub truth_variation: f64,
}

impl ErrorSums {
    /// An error's size as a share of the truth's, which is taken to be no less than the 64-bit epsilon.
    #[inline]
    pub fn relative_error(error: f64, truth: f64) -> f64 {
        error.abs() / truth.abs().max(f64::EPSILON)
    }

    /// The metric's value; NaN without rows, for `r2` of one row, and for a metric that needs more than these sums.
    pub fn score(&self, metric: Metric) -> f64 {
        match metric {
            Metric::Mae => self.absolute / self.rows,
            Metric::Mse => self.squared / self.rows,
            Metric::Rmse => (self.squared / self.rows).sqrt(),
            Metric::Mape => self.relative / self.rows,
            Metric::R2 if self.rows < 2.0 => f64::NAN,
            Metric::R2 if self.truth_variation > 0.0 => 1.0 - self.squared / self.truth_variation,
            Metric::R2 => f64::from(self.squared == 0.0),
            _ => f64::NAN,
        }
    }
}
