//! Coordinates in which no two points are farther apart than in any fold.
//!
//! Each column takes its smallest factor. A column with missing values has the interval of its fills collapsed to
//! one value, so a missing cell lies at that value whichever fold fills it. Clamping keeps 32-bit sums
//! finite. None of these steps can lengthen a difference. Under cosine they start from the rows' directions.

use super::{
    cosine::CosineBound,
    sampling::{combine, evenly_spaced, median},
};
use crate::knn::search::{
    distance::{FoldDistances, Norm, ScaledDistance},
    points::Points,
};

/// How an index adds up differences.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum IndexNorm {
    L2,
    L1,
    LInfinity,
    /// Powers in eighths. A higher power gives a shorter distance, so rounding up keeps the bound.
    Lp(u32),
}

impl IndexNorm {
    fn of(norm: Norm) -> Self {
        match norm {
            Norm::Euclidean | Norm::Cosine | Norm::Minkowski(2.0) => Self::L2,
            Norm::Manhattan | Norm::Minkowski(1.0) => Self::L1,
            Norm::Minkowski(p) if p <= 8.0 => Self::Lp((p * 8.0).ceil() as u32),
            Norm::Chebyshev | Norm::Minkowski(_) => Self::LInfinity,
        }
    }

    /// The distance for a sum of terms.
    pub fn root(self, sum: f64) -> f64 {
        match self {
            Self::L2 => sum.sqrt(),
            Self::L1 | Self::LInfinity => sum,
            Self::Lp(eighths) => sum.powf(8.0 / f64::from(eighths)),
        }
    }

    /// At least the length of the vector.
    pub fn length(self, vector: &[f64]) -> f64 {
        let mut sums = [0.0; 4];
        let term = |x: f64| if self == Self::L2 { x * x } else { x.abs() };
        let (fours, rest) = vector.as_chunks::<4>();
        for four in fours {
            (0..4).for_each(|i| sums[i] += term(four[i]));
        }
        let sum = sums.iter().sum::<f64>() + rest.iter().map(|&x| term(x)).sum::<f64>();
        if self == Self::L2 { sum.sqrt() } else { sum }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Bound {
    pub norm: IndexNorm,
    /// For each category, the difference that a mismatch makes in these coordinates.
    pub mismatches: Vec<f64>,
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// Where a query's missing cell lies, before the factor.
    missing: Vec<f64>,
    factors: Vec<f64>,
    limit: f64,
    /// What all factors were multiplied by, to bring a typical coordinate near 1.
    scale: f64,
    cosine: Option<CosineBound>,
}

/// Turns one query's distances in a bound's coordinates into the least that they can be in any fold.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    factor: f64,
    less: f64,
    is_chord: bool,
}

impl Correction {
    #[inline]
    pub fn apply(self, distance: f64) -> f64 {
        let least = (distance * self.factor - self.less).max(0.0);
        if self.is_chord { (least * least / 2.0 - 1e-24).max(0.0) } else { least }
    }
}

/// Enough points to find the bulk of the data.
const SAMPLE: usize = 63;

impl Bound {
    pub fn new(points: &Points, ids: &[u32], distances: &FoldDistances) -> Self {
        let cosine = (distances.norm == Norm::Cosine).then(|| CosineBound::new(points, ids, distances));
        let width = if cosine.is_some() { CosineBound::width(points) } else { points.width };
        let mut bound = Self {
            norm: IndexNorm::of(distances.norm),
            mismatches: distances.first().mismatches.to_vec(),
            lows: vec![0.0; width],
            highs: vec![0.0; width],
            missing: vec![0.0; width],
            factors: vec![1.0; width],
            limit: f64::MAX,
            scale: 1.0,
            cosine,
        };
        let sample = evenly_spaced(ids, SAMPLE);
        let rows = bound.place_all(points, &sample);
        let centre = |j: usize| median(rows.iter().copied().skip(j).step_by(width).collect());
        bound.lows = (0..width).map(centre).collect();
        bound.highs = bound.lows.clone();
        match &bound.cosine {
            Some(cosine) => bound.mismatches.iter_mut().for_each(|mismatch| *mismatch *= cosine.least_reciprocal),
            None => bound.lower_to(points, distances),
        }
        bound.normalise(points, &sample);
        bound
    }

    fn lower_to(&mut self, points: &Points, distances: &FoldDistances) {
        let first = distances.first();
        let Extremes { mismatches, factors, lows, highs } = Extremes::among(distances, points);
        self.mismatches = mismatches;
        self.factors = factors;
        for j in 0..points.width {
            if points.missing[j] {
                self.lows[j] = lows[j];
                self.highs[j] = highs[j];
            } else {
                self.missing[j] = first.fills[j] - self.lows[j];
            }
        }
    }

    fn normalise(&mut self, points: &Points, sample: &[u32]) {
        let largest_mismatch = self.mismatches.iter().copied().fold(0.0, f64::max);
        let mut row = vec![0.0; self.width()];
        let mut size = |&id: &u32| {
            self.place(points, id, &mut row);
            row.iter().fold(largest_mismatch, |largest, x| largest.max(x.abs()))
        };
        let sizes: Vec<f64> = sample.iter().map(&mut size).filter(|&size| size > 0.0).collect();
        self.scale = if sizes.is_empty() { 1.0 } else { (1.0 / median(sizes)).clamp(1e-120, 1e120) };
        self.limit = if matches!(self.norm, IndexNorm::Lp(_)) { 1e3 } else { 1e12 };
        self.factors.iter_mut().for_each(|factor| *factor = (*factor * self.scale).min(f64::MAX));
        self.mismatches.iter_mut().for_each(|mismatch| *mismatch = (*mismatch * self.scale).min(self.limit));
    }

    /// The number of coordinates, not counting categories.
    pub fn width(&self) -> usize {
        self.factors.len()
    }

    /// Writes a point's coordinates.
    #[inline]
    pub fn place(&self, points: &Points, id: u32, to: &mut [f64]) {
        match &self.cosine {
            Some(cosine) => cosine.place(points, id, to),
            None => points.read(id, to),
        }
        let n = to.len();
        let lows = &self.lows[..n];
        let highs = &self.highs[..n];
        let missing = &self.missing[..n];
        let factors = &self.factors[..n];
        let clamp = |x: f64, low: f64, high: f64| {
            let raised = if x > low { x } else { low };
            if raised < high { raised } else { high }
        };
        for j in 0..n {
            let outside = if to[j].is_nan() { missing[j] } else { to[j] - clamp(to[j], lows[j], highs[j]) };
            to[j] = clamp(outside * factors[j], -self.limit, self.limit);
        }
    }

    /// The coordinates of these points, one after another.
    pub fn place_all(&self, points: &Points, ids: &[u32]) -> Vec<f64> {
        let mut rows = vec![0.0; ids.len() * self.width()];
        rows.chunks_exact_mut(self.width().max(1)).zip(ids).for_each(|(row, &id)| self.place(points, id, row));
        rows
    }

    #[inline]
    pub fn correction(&self, queries: &Points, query: u32) -> Correction {
        // The exact distances have rounding errors of their own, and squares below 1e-300 vanish.
        let factor = (1.0 - 1e-10) / self.scale;
        let Some(cosine) = &self.cosine else { return Correction { factor, less: 1e-150, is_chord: false } };
        let (shrink, turns) = cosine.allowance(queries, query);
        Correction { factor: factor * shrink, less: turns + 1e-14, is_chord: true }
    }

    /// Makes point `order[i]` point `i`, in the bound and in `order` itself.
    pub fn renumber(&mut self, order: &mut [u32]) {
        if let Some(CosineBound { outliers, .. }) = &mut self.cosine {
            *outliers =
                (0..order.len() as u32).filter(|&i| outliers.binary_search(&order[i as usize]).is_ok()).collect();
        }
        order.iter_mut().zip(0..).for_each(|(point, i)| *point = i);
    }

    /// The points, rising, for which the bound does not hold.
    #[inline]
    pub fn outliers(&self) -> &[u32] {
        self.cosine.as_ref().map_or(&[], |cosine| &cosine.outliers)
    }
}

/// For each column, the smallest mismatch or factor that any fold has, and the lowest and highest fill.
#[derive(Clone)]
struct Extremes {
    mismatches: Vec<f64>,
    factors: Vec<f64>,
    lows: Vec<f64>,
    highs: Vec<f64>,
}

impl Extremes {
    fn among(distances: &FoldDistances, points: &Points) -> Self {
        let ScaledDistance { mismatches, factors, fills, .. } = distances.first();
        let first = Self {
            mismatches: mismatches.into(),
            factors: factors[..points.width].into(),
            lows: fills.into(),
            highs: fills.into(),
        };
        let cover = |kept: &mut Self, scaled: ScaledDistance| {
            kept.cover(scaled.mismatches, scaled.factors, scaled.fills, scaled.fills)
        };
        distances.summarise(points, first, cover, |mut kept, other| {
            kept.cover(&other.mismatches, &other.factors, &other.lows, &other.highs);
            kept
        })
    }

    fn cover(&mut self, mismatches: &[f64], factors: &[f64], lows: &[f64], highs: &[f64]) {
        combine(&mut self.mismatches, mismatches, f64::min);
        combine(&mut self.factors, factors, f64::min);
        combine(&mut self.lows, lows, f64::min);
        combine(&mut self.highs, highs, f64::max);
    }
}
