//! The one 64-bit definition of each distance. Every engine's results are ordered by it.
//!
//! Column j's term goes to lane j mod 4, the lanes are joined as (0 + 1) + (2 + 3), and categories follow.
//! Nothing is fused, so every processor gives the same bits.

mod cosine;
mod pairs;

use pairs::{L1, L2, LInfinity, Lp, Pairs};

use super::{
    distance::{Norm, ScaledDistance},
    offsets::ScaledRow,
    points::{Points, with_elements},
    simd::Blocks,
};

/// Writes the distance to each of the points `ids`, which come in fours. The query's numbers are padded like theirs.
#[inline(always)]
pub(super) fn measure<B: Blocks>(
    blocks: B,
    scaled: ScaledDistance,
    query: ScaledRow,
    points: &Points,
    ids: &[u32],
    to: &mut [f64],
) {
    let pairs = Pairs { scaled, query, points, ids };
    match scaled.norm {
        Norm::Euclidean => {
            pairs.join_numbers(blocks, L2, to);
            pairs.join_categories(to, |sum, mismatch| sum + mismatch * mismatch);
            for sum in &mut *to {
                *sum = sum.sqrt();
            }
        }
        Norm::Manhattan => {
            pairs.join_numbers(blocks, L1, to);
            pairs.join_categories(to, |sum, mismatch| sum + mismatch);
        }
        Norm::Chebyshev => {
            pairs.join_numbers(blocks, LInfinity, to);
            pairs.join_categories(to, f64::max);
        }
        Norm::Minkowski(p) => {
            pairs.join_numbers(blocks, Lp(p), to);
            pairs.finish_minkowski(p, to);
        }
        Norm::Cosine => with_elements!(&points.cells, cells => pairs.cosines(blocks, cells.as_chunks().0, to)),
    }
    for distance in to {
        // A row far outside a tiny scale overflows. It is then as far as can be, and never NaN.
        *distance = if *distance < FARTHEST { *distance } else { FARTHEST };
    }
}

const FARTHEST: f64 = 1e300;
