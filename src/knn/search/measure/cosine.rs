//! Cosine distance: 1 minus the dot product of two unit vectors, which is also half their squared difference.

use super::pairs::{Four, Pairs};
use crate::knn::search::{
    offsets::reciprocal_root,
    points::Element,
    simd::{Blocks, Join::Sum},
};

/// A cosine distance below this is rounding noise.
const NOISE: f64 = 1e-24;

/// Below this, 1 minus a dot product has lost digits, and the distance is taken from differences instead.
const NEAR: f64 = 1e-3;

impl Pairs<'_> {
    #[inline(always)]
    pub(super) fn cosines<B: Blocks, T: Element>(&self, blocks: B, cells: &[[T; 4]], to: &mut [f64]) {
        let one_hot_square = self.scaled.one_hot_square();
        let ours = self.query.reciprocal;
        for (at, to) in to.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let four = self.four(cells, at);
            let (squares, dots) = self.squares_and_dots(blocks, &four);
            let mut theirs = squares;
            for square in &mut theirs {
                *square = reciprocal_root(*square + one_hot_square);
            }
            let mut mismatches = [0.0; 4];
            if self.points.categories > 0 {
                for (sum, &id) in mismatches.iter_mut().zip(&self.ids[4 * at..]) {
                    *sum = self.mismatches(id).map(|mismatch| mismatch * mismatch).sum();
                }
            }
            for i in 0..4 {
                to[i] = 1.0 - (dots[i] + ours * (one_hot_square - mismatches[i] / 2.0)) * theirs[i];
            }
            if to.iter().any(|&distance| distance < NEAR) {
                for (i, sum) in self.squared_differences(blocks, &four, theirs).into_iter().enumerate() {
                    let step = ours - theirs[i];
                    let half = (sum + one_hot_square * step * step + ours * theirs[i] * mismatches[i]) / 2.0;
                    if to[i] < NEAR {
                        to[i] = if half < NOISE { 0.0 } else { half };
                    }
                }
            }
            for i in 0..4 {
                to[i] = if ours == 0.0 || theirs[i] == 0.0 { 1.0 } else { to[i] };
            }
        }
    }

    /// The numbers of the query's unit vector, the centres and the factors, all of one length.
    #[inline(always)]
    fn query_and_scaler(&self) -> [&[[f64; 4]]; 3] {
        let length = self.points.quads();
        let Self { query, scaled, .. } = self;
        [
            &query.numbers.as_chunks().0[..length],
            &scaled.centres.as_chunks().0[..length],
            &scaled.factors.as_chunks().0[..length],
        ]
    }

    /// Of each point's scaled numbers: their squared length, and their dot product with the query's.
    #[inline(always)]
    fn squares_and_dots<B: Blocks, T: Element>(&self, blocks: B, four: &Four<T>) -> ([f64; 4], [f64; 4]) {
        let [query, centres, factors] = self.query_and_scaler();
        let [mut squares, mut dots] = [blocks.splat(&[0.0; 4]); 2];
        for j in 0..query.len() {
            let scaled =
                blocks.mul(blocks.sub(four.cells(blocks, j), blocks.splat(&centres[j])), blocks.splat(&factors[j]));
            squares = blocks.join(Sum, squares, blocks.mul(scaled, scaled));
            dots = blocks.join(Sum, dots, blocks.mul(scaled, blocks.splat(&query[j])));
        }
        (blocks.totals(Sum, squares), blocks.totals(Sum, dots))
    }

    /// Between the numbers of the query's unit vector and of each point's, given the reciprocals of their lengths.
    #[inline(always)]
    fn squared_differences<B: Blocks, T: Element>(&self, blocks: B, four: &Four<T>, reciprocals: [f64; 4]) -> [f64; 4] {
        let [query, centres, factors] = self.query_and_scaler();
        let mut sums = blocks.splat(&[0.0; 4]);
        let reciprocals = blocks.load(reciprocals.map(|it| [it; 4]).each_ref());
        for j in 0..query.len() {
            let scaled =
                blocks.mul(blocks.sub(four.cells(blocks, j), blocks.splat(&centres[j])), blocks.splat(&factors[j]));
            let difference = blocks.sub(blocks.mul(scaled, reciprocals), blocks.splat(&query[j]));
            sums = blocks.join(Sum, sums, blocks.mul(difference, difference));
        }
        blocks.totals(Sum, sums)
    }
}
