//! A point as a scaled distance sees it, and the offset from one point to another, column by column.

use super::{
    distance::{Norm, ScaledDistance},
    points::Points,
};
use crate::basics::algebra::dot;

/// A row to measure from.
#[derive(Clone, Copy)]
pub struct ScaledRow<'a> {
    /// With missing values filled. Under cosine they are also centred, scaled and divided by the row's length.
    pub(super) numbers: &'a [f64],
    pub(super) codes: &'a [u32],
    /// Under cosine 1 over that length, or 0 for a row without a direction. Otherwise 1.
    pub(super) reciprocal: f64,
}

impl ScaledDistance<'_> {
    /// Reads a point, with its numbers at the start of `buffer`.
    #[inline(always)]
    pub fn scale_row<'a>(&self, points: &'a Points, point: u32, buffer: &'a mut [f64]) -> ScaledRow<'a> {
        let numbers = &mut buffer[..points.width];
        points.read(point, numbers);
        if points.has_missing {
            numbers.iter_mut().zip(self.fills).for_each(|(x, &fill)| *x = if x.is_nan() { fill } else { *x });
        }
        let reciprocal = if self.norm == Norm::Cosine { self.to_unit_length(numbers) } else { 1.0 };
        ScaledRow { numbers: buffer, codes: points.codes(point), reciprocal }
    }

    #[inline(always)]
    fn to_unit_length(self, numbers: &mut [f64]) -> f64 {
        numbers.iter_mut().zip(self.centres).zip(self.factors).for_each(|((x, c), factor)| *x = (*x - c) * factor);
        let reciprocal = reciprocal_root(dot(numbers, numbers) + self.one_hot_square());
        numbers.iter_mut().for_each(|x| *x = if reciprocal > 0.0 { *x * reciprocal } else { 0.0 });
        reciprocal
    }

    /// Under cosine, what the categories' 0/1 columns add to every row's squared length.
    #[inline(always)]
    pub(super) fn one_hot_square(&self) -> f64 {
        self.mismatches.iter().map(|mismatch| mismatch * mismatch / 2.0).sum()
    }

    /// Writes the scaled differences from a query to a point. A category's is 0 for a match.
    #[inline]
    pub fn offset(&self, query: ScaledRow, points: &Points, point: u32, to: &mut [f64]) {
        let (differences, of_categories) = to.split_at_mut(points.width);
        let shrink = (query.reciprocal * self.scale_row(points, point, differences).reciprocal).sqrt();
        differences.iter_mut().zip(query.numbers).for_each(|(x, from)| *x -= from);
        if self.norm != Norm::Cosine {
            differences.iter_mut().zip(self.factors).for_each(|(x, factor)| *x *= factor);
        }
        for (((to, a), b), &mismatch) in
            of_categories.iter_mut().zip(query.codes).zip(points.codes(point)).zip(self.mismatches)
        {
            *to = if a == b { 0.0 } else { mismatch * shrink };
        }
    }
}

/// 0 for a length of 0, and for one that overflowed.
#[inline(always)]
pub(super) fn reciprocal_root(square: f64) -> f64 {
    if square > 0.0 { 1.0 / square.sqrt() } else { 0.0 }
}
