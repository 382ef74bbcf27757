//! Coordinates in which no two points are farther apart than under any of the rulers.
//!
//! Each column takes its smallest factor. A column with gaps has the interval of its fills collapsed to
//! one value, so a missing cell lies at that value whichever ruler fills it. Clamping keeps 32-bit sums
//! finite. None of these steps can lengthen a difference. Under cosine they start from a [`Sphere`]'s directions.

use super::sphere::Sphere;
use crate::search::{Norm, Points, Ruler, Rulers};

/// How an index adds up differences.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Squares,
    Sizes,
    Largest,
    /// Powers in eighths. A higher power gives a shorter distance, so rounding up keeps the bound.
    Powers(u32),
}

impl Shape {
    fn of(norm: Norm) -> Self {
        match norm {
            Norm::Euclidean | Norm::Cosine | Norm::Minkowski(2.0) => Self::Squares,
            Norm::Manhattan | Norm::Minkowski(1.0) => Self::Sizes,
            Norm::Minkowski(p) if p <= 8.0 => Self::Powers((p * 8.0).ceil() as u32),
            Norm::Chebyshev | Norm::Minkowski(_) => Self::Largest,
        }
    }

    /// The distance for a sum of terms.
    pub fn root(self, sum: f64) -> f64 {
        match self {
            Self::Squares => sum.sqrt(),
            Self::Sizes | Self::Largest => sum,
            Self::Powers(eighths) => sum.powf(8.0 / f64::from(eighths)),
        }
    }

    /// At least the length of the vector.
    pub fn length(self, vector: &[f64]) -> f64 {
        let mut sums = [0.0; 4];
        let term = |x: f64| if self == Self::Squares { x * x } else { x.abs() };
        let (fours, rest) = vector.as_chunks::<4>();
        fours.iter().for_each(|four| sums = std::array::from_fn(|i| sums[i] + term(four[i])));
        let sum = sums.iter().sum::<f64>() + rest.iter().map(|&x| term(x)).sum::<f64>();
        if self == Self::Squares { sum.sqrt() } else { sum }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Bound {
    pub shape: Shape,
    /// For each category, the difference that a mismatch makes in these coordinates.
    pub gaps: Vec<f64>,
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// Where a query's missing cell lies, before the factor.
    missing: Vec<f64>,
    factors: Vec<f64>,
    limit: f64,
    /// What all factors were multiplied by, to bring a typical coordinate near 1.
    scale: f64,
    sphere: Option<Sphere>,
}

/// Turns one query's distances in a bound's coordinates into the least that they can be under any ruler.
#[derive(Clone, Copy)]
pub(super) struct Discount {
    factor: f64,
    less: f64,
    is_chord: bool,
}

impl Discount {
    #[inline]
    pub fn apply(self, distance: f64) -> f64 {
        let least = (distance * self.factor - self.less).max(0.0);
        if self.is_chord { (least * least / 2.0 - 1e-24).max(0.0) } else { least }
    }
}

/// Enough points to find the bulk of the data.
const SAMPLE: usize = 63;

impl Bound {
    pub fn new(points: &Points, ids: &[u32], rulers: &Rulers) -> Self {
        let sphere = (rulers.norm == Norm::Cosine).then(|| Sphere::new(points, ids, rulers));
        let width = if sphere.is_some() { Sphere::width(points) } else { points.width };
        let mut bound = Self {
            shape: Shape::of(rulers.norm),
            gaps: rulers.first().gaps.to_vec(),
            lows: vec![0.0; width],
            highs: vec![0.0; width],
            missing: vec![0.0; width],
            factors: vec![1.0; width],
            limit: f64::MAX,
            scale: 1.0,
            sphere,
        };
        let sample = spread_out(ids, SAMPLE);
        let rows = bound.place_all(points, &sample);
        let centre = |j: usize| middle(rows.iter().copied().skip(j).step_by(width).collect());
        bound.lows = (0..width).map(centre).collect();
        bound.highs = bound.lows.clone();
        match &bound.sphere {
            Some(sphere) => bound.gaps.iter_mut().for_each(|gap| *gap *= sphere.least_reciprocal),
            None => bound.lower_to(points, rulers),
        }
        bound.normalise(points, &sample);
        bound
    }

    fn lower_to(&mut self, points: &Points, rulers: &Rulers) {
        let first = rulers.first();
        let Extremes { gaps, factors, lows, highs } = Extremes::among(rulers, points);
        (self.gaps, self.factors) = (gaps, factors);
        for j in 0..points.width {
            if points.gaps[j] {
                (self.lows[j], self.highs[j]) = (lows[j], highs[j]);
            } else {
                self.missing[j] = first.fills[j] - self.lows[j];
            }
        }
    }

    fn normalise(&mut self, points: &Points, sample: &[u32]) {
        let largest_gap = self.gaps.iter().copied().fold(0.0, f64::max);
        let mut row = vec![0.0; self.width()];
        let mut size = |&id: &u32| {
            self.place(points, id, &mut row);
            row.iter().fold(largest_gap, |largest, x| largest.max(x.abs()))
        };
        let sizes: Vec<f64> = sample.iter().map(&mut size).filter(|&size| size > 0.0).collect();
        self.scale = if sizes.is_empty() { 1.0 } else { (1.0 / middle(sizes)).clamp(1e-120, 1e120) };
        self.limit = if matches!(self.shape, Shape::Powers(_)) { 1e3 } else { 1e12 };
        self.factors.iter_mut().for_each(|factor| *factor = (*factor * self.scale).min(f64::MAX));
        self.gaps.iter_mut().for_each(|gap| *gap = (*gap * self.scale).min(self.limit));
    }

    /// The number of coordinates, not counting categories.
    pub fn width(&self) -> usize {
        self.factors.len()
    }

    /// Writes a point's coordinates.
    #[inline]
    pub fn place(&self, points: &Points, id: u32, to: &mut [f64]) {
        match &self.sphere {
            Some(sphere) => sphere.place(points, id, to),
            None => points.read(id, to),
        }
        let n = to.len();
        let (lows, highs, missing, factors) =
            (&self.lows[..n], &self.highs[..n], &self.missing[..n], &self.factors[..n]);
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
    pub fn discount(&self, queries: &Points, query: u32) -> Discount {
        // The exact distances have rounding errors of their own, and squares below 1e-300 vanish.
        let factor = (1.0 - 1e-10) / self.scale;
        let Some(sphere) = &self.sphere else { return Discount { factor, less: 1e-150, is_chord: false } };
        let (shrink, turns) = sphere.allowance(queries, query);
        Discount { factor: factor * shrink, less: turns + 1e-14, is_chord: true }
    }

    /// Makes point `order[i]` point `i`, in the bound and in `order` itself.
    pub fn renumber(&mut self, order: &mut [u32]) {
        if let Some(Sphere { strays, .. }) = &mut self.sphere {
            *strays = (0..order.len() as u32).filter(|&i| strays.binary_search(&order[i as usize]).is_ok()).collect();
        }
        order.iter_mut().zip(0..).for_each(|(point, i)| *point = i);
    }

    /// The points, rising, for which the bound does not hold.
    #[inline]
    pub fn strays(&self) -> &[u32] {
        self.sphere.as_ref().map_or(&[], |sphere| &sphere.strays)
    }
}

/// For each column, the smallest gap or factor that any ruler has, and the lowest and highest fill.
#[derive(Clone)]
struct Extremes {
    gaps: Vec<f64>,
    factors: Vec<f64>,
    lows: Vec<f64>,
    highs: Vec<f64>,
}

impl Extremes {
    fn among(rulers: &Rulers, points: &Points) -> Self {
        let Ruler { gaps, factors, fills, .. } = rulers.first();
        let first = Self {
            gaps: gaps.into(),
            factors: factors[..points.width].into(),
            lows: fills.into(),
            highs: fills.into(),
        };
        let cover = |kept: &mut Self, ruler: Ruler| kept.cover(ruler.gaps, ruler.factors, ruler.fills, ruler.fills);
        rulers.summarise(points, first, cover, |mut kept, other| {
            kept.cover(&other.gaps, &other.factors, &other.lows, &other.highs);
            kept
        })
    }

    fn cover(&mut self, gaps: &[f64], factors: &[f64], lows: &[f64], highs: &[f64]) {
        narrow(&mut self.gaps, gaps, f64::min);
        narrow(&mut self.factors, factors, f64::min);
        narrow(&mut self.lows, lows, f64::min);
        narrow(&mut self.highs, highs, f64::max);
    }
}

pub(super) fn narrow(kept: &mut [f64], others: &[f64], pick: impl Fn(f64, f64) -> f64) {
    kept.iter_mut().zip(others).for_each(|(kept, &other)| *kept = pick(*kept, other));
}

/// At most `count` of the ids, at even steps.
pub fn spread_out(ids: &[u32], count: usize) -> Vec<u32> {
    let count = count.min(ids.len());
    (0..count).map(|i| ids[i * ids.len() / count]).collect()
}

/// A middle one of the values.
pub(super) fn middle(mut values: Vec<f64>) -> f64 {
    let half = values.len() / 2;
    *values.select_nth_unstable_by(half, f64::total_cmp).1
}
