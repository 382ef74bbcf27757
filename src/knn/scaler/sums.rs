//! A column's sums, from which those of any of its rows can be taken away.

use super::column::{Dispersion, Summary, summarise};
use crate::knn::settings::Scaling;

/// Where some rows hold all but this share of a column's variation, subtracting them would leave mostly rounding.
const SAFE_REMAINDER: f64 = 1e-3;

/// A round number near the mean. Sums of whole numbers about it are exact, so a row at a fold's centre is at 0.
pub fn pivot_of(values: &[f64]) -> f64 {
    let mut whole = Dispersion::of(values);
    if whole.mean.is_nan() {
        whole = summarise(values.to_vec()).observed;
    }
    let deviation = (whole.squares / whole.count as f64).sqrt();
    let step = libm::scalbn(1.0, libm::ilogb(deviation).saturating_sub(4));
    Some((whole.mean / step).round() * step).filter(|pivot| pivot.is_finite()).unwrap_or(whole.mean)
}

/// Of some cells, about a pivot.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sums {
    observed: usize,
    pub missing: usize,
    sum: f64,
    squares: f64,
}

impl Sums {
    #[inline]
    pub fn of_cell(x: f64, pivot: f64) -> Self {
        match x - pivot {
            deviation if deviation.is_nan() => Self { missing: 1, ..Self::default() },
            deviation => Self { observed: 1, missing: 0, sum: deviation, squares: deviation * deviation },
        }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self {
            observed: self.observed + other.observed,
            missing: self.missing + other.missing,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }

    /// The dispersion of the observed cells outside a part. `None` if they must be summed from scratch.
    #[inline]
    pub fn dispersion_without(self, part: Self, pivot: f64) -> Option<Dispersion> {
        let count = self.observed - part.observed;
        let sum = self.sum - part.sum;
        let shift = sum / count as f64;
        match self.squares - part.squares - sum * shift {
            _ if count == 0 => Some(Dispersion::default()),
            squares if squares < SAFE_REMAINDER * self.squares => None,
            squares => Some(Dispersion { count, mean: pivot + shift, squares }),
        }
    }
}

/// One column's scaler: a missing value becomes `fill`, and `x` becomes `(x - centre) * factor`.
#[derive(Debug, Clone, Copy)]
pub struct Scaler {
    pub fill: f64,
    pub centre: f64,
    pub factor: f64,
}

impl Scaler {
    /// `whole` is the whole column, which needs no fill unless a value is missing.
    #[inline]
    pub fn fit(mut cells: Summary<impl FnMut(usize) -> f64>, whole: Sums, scaling: Scaling) -> Self {
        let fill = if whole.missing > 0 { cells.median() } else { 0.0 };
        let (centre, factor) = cells.centre_and_factor(scaling, fill);
        Self { fill, centre, factor }
    }
}
