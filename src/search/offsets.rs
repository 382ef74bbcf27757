//! The step from one point to another, column by column.

use super::{Points, Ruler};

impl Points {
    /// How many columns a step has: the numbers, then the categories.
    pub fn dimensions(&self) -> usize {
        self.width + self.categories
    }
}

impl Ruler<'_> {
    /// Writes a point's numbers, with the gaps filled, to the start of `to`.
    #[inline]
    pub fn locate(&self, points: &Points, point: u32, to: &mut [f64]) {
        points.read(point, &mut to[..points.width]);
        if points.has_gaps {
            to.iter_mut()
                .zip(&self.fills[..points.width])
                .for_each(|(x, &fill)| *x = if x.is_nan() { fill } else { *x });
        }
    }

    /// Writes the scaled differences from a located query to a point. A category's is its gap, or 0 for a match.
    #[inline]
    pub fn offset(&self, (numbers, codes): (&[f64], &[u32]), points: &Points, point: u32, to: &mut [f64]) {
        self.locate(points, point, to);
        let (differences, mismatches) = to.split_at_mut(points.width);
        differences.iter_mut().zip(numbers).zip(self.factors).for_each(|((x, from), factor)| *x = (*x - from) * factor);
        for (((to, a), b), &gap) in mismatches.iter_mut().zip(codes).zip(points.codes(point)).zip(self.gaps) {
            *to = if a == b { 0.0 } else { gap };
        }
    }
}
