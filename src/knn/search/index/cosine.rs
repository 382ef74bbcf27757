//! Under cosine: each point's direction in a middle fold, and how far another fold's scaler can rotate it.
//!
//! A fold makes of a row the vector `ρv + δ`, where `v` is the middle fold's, `ρ` the ratios of their factors
//! and `δ` the step between their centres. If that moves `v` by the share `t` of its length, it rotates it by at
//! most `asin t`. The chord between two directions then shrinks by no more than both their rotations.

use super::sampling::{combine, median};
use crate::{
    basics::{algebra::dot, parallel},
    knn::search::{
        distance::{FoldDistances, ScaledDistance},
        points::Points,
    },
};

#[derive(Debug, Clone)]
pub(super) struct CosineBound {
    middle: FoldDistances,
    /// `None` if there is only one fold.
    deviation: Option<Deviation>,
    /// The points that can rotate far more than the rest, as they lie near the centre. They are on every shortlist.
    pub outliers: Vec<u32>,
    /// The most that any other point rotates.
    angle: f64,
    /// The least that a point's mismatch in a category is scaled by.
    pub least_reciprocal: f64,
}

/// The most by which any fold differs from the middle one.
#[derive(Debug, Clone)]
struct Deviation {
    /// For each column, the largest size of `ρ - 1`.
    stretches: Vec<f64>,
    /// For each column, the farthest that another fill moves a missing cell.
    refills: Vec<f64>,
    /// The greatest length of `δ`.
    shift: f64,
}

const MOST_OUTLIERS: usize = 32;

impl CosineBound {
    pub fn new(points: &Points, ids: &[u32], distances: &FoldDistances) -> Self {
        let [fills, centres, factors] = middle(distances, points);
        let middle = ScaledDistance { fills: &fills, centres: &centres, factors: &factors, ..distances.first() };
        let deviation = (distances.count() > 1).then(|| Deviation::new(middle, distances, points));
        let mut cosine = Self {
            middle: FoldDistances::one(middle),
            deviation,
            outliers: Vec::new(),
            angle: 0.0,
            least_reciprocal: 0.0,
        };
        if cosine.deviation.is_none() && points.categories == 0 {
            return cosine;
        }
        let rotations = parallel::map(ids.chunks(256), |ids| {
            let room = &mut vec![0.0; 2 * points.width];
            ids.iter().map(|&id| (cosine.rotation(points, id, room), id)).collect::<Vec<_>>()
        });
        let mut rotations = rotations.concat();
        cosine.least_reciprocal = rotations.iter().map(|((_, reciprocal), _)| *reciprocal).fold(f64::MAX, f64::min);
        let rank = MOST_OUTLIERS.min(ids.len() / 8);
        let (most_rotated, &mut ((usual, _), _), _) =
            rotations.select_nth_unstable_by(rank, |a, b| b.0.0.total_cmp(&a.0.0));
        cosine.angle = usual;
        for &((angle, _), id) in &*most_rotated {
            if angle > 1.25 * usual {
                cosine.outliers.push(id);
            } else {
                cosine.angle = cosine.angle.max(angle);
            }
        }
        cosine.outliers.sort_unstable();
        cosine
    }

    /// The numbers, and if there are categories one more: the length of their part.
    pub fn width(points: &Points) -> usize {
        points.width + usize::from(points.categories > 0)
    }

    /// Writes a point's direction. A row without one lies at the origin, and so is nearer than it is.
    #[inline]
    pub fn place(&self, points: &Points, id: u32, to: &mut [f64]) {
        let middle = self.middle.first();
        let reciprocal = middle.scale_row(points, id, to).reciprocal;
        to[points.width..].fill(reciprocal * middle.one_hot_square().sqrt());
    }

    /// What a chord from this query is to be multiplied by, and what is then to be taken from it.
    pub fn allowance(&self, queries: &Points, query: u32) -> (f64, f64) {
        if self.deviation.is_none() && queries.categories == 0 {
            return (1.0, 0.0);
        }
        let (angle, reciprocal) = self.rotation(queries, query, &mut vec![0.0; 2 * queries.width]);
        let is_longer = queries.categories > 0 && reciprocal < self.least_reciprocal;
        (if is_longer { (reciprocal / self.least_reciprocal).sqrt() } else { 1.0 }, angle + self.angle)
    }

    /// The longest chord by which a fold moves the point's direction, and 1 over the point's length.
    fn rotation(&self, points: &Points, id: u32, room: &mut [f64]) -> (f64, f64) {
        let (moves, cells) = room.split_at_mut(points.width);
        let reciprocal = self.middle.first().scale_row(points, id, moves).reciprocal;
        let Some(deviation) = &self.deviation else { return (0.0, reciprocal) };
        moves.iter_mut().zip(&deviation.stretches).for_each(|(x, stretch)| *x = x.abs() * stretch);
        if points.has_missing {
            points.read(id, cells);
            let missing = moves.iter_mut().zip(&deviation.refills).zip(&*cells).filter(|cell| cell.1.is_nan());
            missing.for_each(|((x, refill), _)| *x += refill * reciprocal);
        }
        let share = dot(moves, moves).sqrt() + deviation.shift * reciprocal;
        // No two directions are more than 2 apart.
        (if reciprocal > 0.0 && share < 0.9 { share * (1.0 + share * share) } else { 2.0 }, reciprocal)
    }
}

/// Each column's median fill, centre and factor among some of the folds.
fn middle(distances: &FoldDistances, points: &Points) -> [Vec<f64>; 3] {
    let parts = |i: usize| {
        let room = &mut Vec::new();
        let ScaledDistance { fills, centres, factors, .. } = distances.nth(i, points, room);
        [fills, centres, factors].map(Vec::from)
    };
    let some: Vec<_> = (0..distances.count()).step_by(distances.count().div_ceil(15)).map(parts).collect();
    std::array::from_fn(|part| {
        let of_column = |j: usize| median(some.iter().map(|parts| parts[part][j]).collect());
        (0..some[0][part].len()).map(of_column).collect()
    })
}

impl Deviation {
    fn new(middle: ScaledDistance, distances: &FoldDistances, points: &Points) -> Self {
        let width = middle.factors.len();
        let none = Self { stretches: vec![0.0; width], refills: vec![0.0; width], shift: 0.0 };
        distances.summarise(points, none, |deviation, scaled| deviation.cover(middle, scaled), Self::join)
    }

    fn cover(&mut self, middle: ScaledDistance, scaled: ScaledDistance) {
        // The bound on the categories' part holds only if they weigh the same in every fold.
        let mut square = if scaled.mismatches == middle.mismatches { 0.0 } else { f64::INFINITY };
        for (j, &factor) in scaled.factors.iter().enumerate() {
            // The padding's factors are all 0, and `max` passes over their NaN.
            self.stretches[j] = self.stretches[j].max((factor / middle.factors[j] - 1.0).abs());
            self.refills[j] = self.refills[j].max(((scaled.fills[j] - middle.fills[j]) * factor).abs());
            square += ((scaled.centres[j] - middle.centres[j]) * factor).powi(2);
        }
        self.shift = self.shift.max(square.sqrt());
    }

    fn join(mut self, other: Self) -> Self {
        combine(&mut self.stretches, &other.stretches, f64::max);
        combine(&mut self.refills, &other.refills, f64::max);
        Self { shift: self.shift.max(other.shift), ..self }
    }
}
