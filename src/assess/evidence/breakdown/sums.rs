//! Sums of errors, which add up over rows, periods and cells.

use std::{
    iter::Sum,
    ops::{AddAssign, Sub},
};

use crate::{assess::results::ErrorSummary, data::sample::Target};

/// A class's residual is 1 if it is wrong, and else 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct ErrorSums {
    pub rows: usize,
    /// Whether the target is a number.
    is_signed: bool,
    /// The sample weights, and their squares. All sums below are weighted.
    weights: [f64; 2],
    residuals: f64,
    absolute: f64,
    squares: f64,
    actual: f64,
}

impl ErrorSums {
    pub fn of(target: &Target, row: u32, prediction: f64) -> Self {
        let actual = target.of(row);
        let is_number = target.classes() == 0;
        let residual = if is_number { prediction - actual } else { f64::from(prediction != actual) };
        let weight = target.sample_weight(row);
        Self {
            rows: 1,
            weights: [weight, weight * weight],
            is_signed: is_number,
            residuals: weight * residual,
            absolute: weight * residual.abs(),
            squares: weight * residual * residual,
            actual: weight * actual,
        }
    }

    pub fn is_finite(&self) -> bool {
        self.squares.is_finite()
    }

    /// The equally weighted rows that would tell as much.
    pub fn effective_rows(&self) -> f64 {
        self.weights[0] * self.weights[0] / self.weights[1]
    }

    /// The mean absolute residual.
    pub fn error(&self) -> f64 {
        self.absolute / self.weights[0]
    }

    /// The mean residual of numbers.
    pub fn bias(&self) -> Option<f64> {
        self.is_signed.then(|| self.residuals / self.weights[0])
    }

    pub fn relative_bias(&self) -> Option<f64> {
        self.bias().filter(|_| self.actual > 0.0).map(|_| self.residuals / self.actual)
    }

    /// The variance of the residuals or of their sizes, given that one's mean.
    pub fn variance(&self, mean: f64) -> f64 {
        self.squares / self.weights[0] - mean * mean
    }

    pub fn summary(&self) -> ErrorSummary {
        ErrorSummary { rows: self.rows, error: self.error().max(0.0), bias: self.bias() }
    }
}

impl AddAssign for ErrorSums {
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.weights = [0, 1].map(|i| self.weights[i] + other.weights[i]);
        self.is_signed |= other.is_signed;
        self.residuals += other.residuals;
        self.absolute += other.absolute;
        self.squares += other.squares;
        self.actual += other.actual;
    }
}

impl Sub for ErrorSums {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            rows: self.rows - part.rows,
            weights: [0, 1].map(|i| self.weights[i] - part.weights[i]),
            is_signed: self.is_signed,
            residuals: self.residuals - part.residuals,
            absolute: self.absolute - part.absolute,
            squares: self.squares - part.squares,
            actual: self.actual - part.actual,
        }
    }
}

impl Sum for ErrorSums {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.for_each(|part| all += part);
        all
    }
}
