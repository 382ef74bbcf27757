//! What a geometry learned from its training rows.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scaler::cells_of;
use crate::{
    sample::{Column, Features, Sample, gather},
    search::{Columns, Norm, Points, Ruler, Rulers},
    settings::{Distance, Geometry},
};

/// What a geometry learned from its training rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Space {
    /// How the scaled columns' differences add up.
    pub norm: Norm,
    /// The number features in use.
    pub numbers: Vec<NumberScale>,
    /// The category features in use.
    pub categories: Vec<CategoryScale>,
}

/// A number `x` becomes `(x - centre) * factor`, where a missing `x` is `fill`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct NumberScale {
    /// Its index among the features.
    pub feature: usize,
    /// The training rows' median.
    pub fill: f64,
    /// What is subtracted.
    pub centre: f64,
    /// 1 over the spread, times the feature's weight.
    pub factor: f64,
}

/// A category is one column for each value, holding 0 or `factor`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CategoryScale {
    /// Its index among the features.
    pub feature: usize,
    /// The feature's weight.
    pub factor: f64,
}

impl NumberScale {
    /// The scaled value.
    #[inline]
    pub fn apply(&self, x: f64) -> f64 {
        (if x.is_nan() { self.fill } else { x } - self.centre) * self.factor
    }
}

impl Space {
    /// Learns from the sample's rows, and no others.
    pub fn learn(geometry: &Geometry, sample: Sample, _seed: u64) -> Self {
        let mut space = Self::unscaled(geometry, sample.features);
        let columns = space.columns(sample.features, sample.rows).numbers;
        let scales = space.numbers.par_iter_mut().zip(columns).with_min_len(20_000 / sample.rows.len().max(1));
        scales.for_each(|(scale, column)| {
            let mut cells = cells_of(gather(column, sample.rows));
            scale.fill = cells.median();
            let (centre, factor) = cells.centre_and_factor(geometry.scaling, scale.fill);
            (scale.centre, scale.factor) = (centre, scale.factor * factor);
        });
        space
    }

    /// What is known before any row is seen: the norm, and the features in use.
    pub(super) fn unscaled(geometry: &Geometry, features: &Features) -> Self {
        let norm = match geometry.distance {
            Distance::Manhattan => Norm::Manhattan,
            Distance::Chebyshev => Norm::Chebyshev,
            Distance::Minkowski(p) => Norm::Minkowski(p),
            Distance::Cosine => Norm::Cosine,
            _ => Norm::Euclidean,
        };
        let mut space = Self { norm, numbers: Vec::new(), categories: Vec::new() };
        for (feature, column) in features.columns.iter().enumerate() {
            match column {
                Column::Numbers(_) => space.numbers.push(NumberScale { feature, fill: 0.0, centre: 0.0, factor: 1.0 }),
                Column::Categories(_) => space.categories.push(CategoryScale { feature, factor: 1.0 }),
            }
        }
        space
    }

    /// The features in use, as they are.
    pub(super) fn columns<'a>(&self, features: &'a Features, rows: &'a [u32]) -> Columns<'a> {
        let mut columns = Columns { numbers: Vec::new(), categories: Vec::new(), rows };
        for feature in self.numbers.iter().map(|n| n.feature).chain(self.categories.iter().map(|c| c.feature)) {
            match &features.columns[feature] {
                Column::Numbers(values) => columns.numbers.push(values),
                Column::Categories(codes) => columns.categories.push(codes),
            }
        }
        columns
    }

    /// The points that [`Space::rulers`] measures, for these rows. Where a scaled difference is a plain
    /// difference times a factor, they keep their values, so that no precision is lost to centring.
    pub(crate) fn place(&self, features: &Features, rows: &[u32]) -> Points {
        let columns = self.columns(features, rows);
        if self.norm != Norm::Cosine {
            return Points::new(&columns);
        }
        let scaled = |(scale, column): (&NumberScale, &&[f64])| {
            rows.iter().map(|&row| scale.apply(column[row as usize])).collect()
        };
        let mut numbers: Vec<Vec<f64>> = self.numbers.iter().zip(&columns.numbers).map(scaled).collect();
        let reciprocals = to_unit_length(&mut numbers, rows.len(), self.one_hot_square());
        numbers.push(reciprocals);
        let categories: Vec<Vec<u32>> = columns.categories.iter().map(|codes| gather(codes, rows)).collect();
        Points::new(&Columns {
            numbers: numbers.iter().map(Vec::as_slice).collect(),
            categories: categories.iter().map(Vec::as_slice).collect(),
            rows: &(0..rows.len() as u32).collect::<Vec<u32>>(),
        })
    }

    /// How to measure between the points that [`Space::place`] gives.
    pub(crate) fn rulers(&self) -> Rulers {
        let (mut fills, mut factors): (Vec<f64>, Vec<f64>) = self.numbers.iter().map(|n| (n.fill, n.factor)).unzip();
        if self.norm == Norm::Cosine {
            factors.fill(1.0);
            factors.push(self.one_hot_square().sqrt());
            fills = vec![0.0; factors.len()];
        }
        Rulers::one(Ruler { norm: self.norm, fills: &fills, factors: &factors, gaps: &self.gaps() })
    }

    pub(super) fn gaps(&self) -> Vec<f64> {
        self.categories.iter().map(|category| category.factor * self.norm.one_hot_gap()).collect()
    }

    /// What the categories' 0/1 columns add to every row's squared length.
    fn one_hot_square(&self) -> f64 {
        self.categories.iter().map(|category| category.factor * category.factor).sum()
    }
}

/// Divides each row by its length, and returns the last column that [`Norm::Cosine`] asks for.
fn to_unit_length(columns: &mut [Vec<f64>], rows: usize, one_hot_square: f64) -> Vec<f64> {
    let mut lengths = vec![one_hot_square; rows];
    for column in columns.iter_mut() {
        column.iter_mut().for_each(|x| *x = x.clamp(-1e150, 1e150));
        lengths.iter_mut().zip(column).for_each(|(square, x)| *square += *x * *x);
    }
    let reciprocals: Vec<f64> =
        lengths.iter().map(|&square| if square > 0.0 { 1.0 / square.sqrt() } else { 0.0 }).collect();
    columns
        .iter_mut()
        .for_each(|column| column.iter_mut().zip(&reciprocals).for_each(|(x, reciprocal)| *x *= reciprocal));
    // Without categories only a zero matters there, and rows of one direction can then be merged.
    if one_hot_square > 0.0 { reciprocals } else { reciprocals.iter().map(|&r| f64::from(u8::from(r > 0.0))).collect() }
}
