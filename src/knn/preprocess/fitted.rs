//! What a feature space learned from its training rows: plain data, which goes into the model file.
//!
//! A row passes through it in this order: missing values are imputed, each feature is transformed and scaled, the
//! numbers are projected, and for correlation each row is centred.

use serde::{Deserialize, Serialize};

use super::{AdditiveModel, NeuralProjection, ScalingCurve, SeriesScale, SparseScale};
use crate::{
    data::sample::{Column, Features, LARGEST_NUMBER, UNSEEN},
    knn::search::Norm,
};

/// What a feature space learned from its training rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Preprocessor {
    /// How the scaled columns' differences add up.
    pub norm: Norm,
    /// The number features in use, and then each coordinate of the vectors.
    pub numbers: Vec<NumberScale>,
    /// The category features whose values only match or differ.
    pub categories: Vec<CategoryScale>,
    /// The numbers that categories became. They follow the number features.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<EffectScale>,
    /// The number features whose values only match or differ. They follow the categories.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<LevelScale>,
    /// The texts and sparse vectors in use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sparse: Vec<SparseScale>,
    /// The time series in use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<SeriesScale>,
    /// The axes that replace the scaled numbers and effects.
    #[serde(rename = "mix", default, skip_serializing_if = "Option::is_none")]
    pub projection: Option<ProjectionMatrix>,
    /// The coordinates that replace the numbers and categories, under the neural projection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding: Option<NeuralProjection>,
    /// How many of the numbers, counted from the last, are coordinates of vectors that stay as they are: all of them
    /// unless there is an `embedding`, beside which only long vectors stay.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub kept_coordinates: usize,
    /// Whether each row's own mean is then taken from its numbers, which turns cosine into correlation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub centres_rows: bool,
    /// What the additive adjustment goes by: at most one for each scale of the target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additive: Vec<AdditiveModel>,
    /// Whether adjusted predictions are bounded. In model files of format 1 they are not.
    #[serde(default)]
    pub bounds_predictions: bool,
}

/// A number `x` becomes `(curve(x) - centre) * factor`, where a missing `x` is `fill`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NumberScale {
    /// Its index among the features.
    pub feature: usize,
    /// Of a vector, which coordinate. They all have one factor.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub coordinate: usize,
    /// The training rows' median; of a vector, their mean.
    pub fill: f64,
    /// Only for rank and power scaling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub curve: Option<ScalingCurve>,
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

/// A category's value becomes its effect, times `factor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EffectScale {
    /// Its index among the features.
    pub feature: usize,
    /// By code. Any other code is at 0, which stands for no effect.
    pub places: Vec<f64>,
    /// 1 over the spread, times the feature's weight.
    pub factor: f64,
}

/// A number is treated as a category.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LevelScale {
    /// Its index among the features.
    pub feature: usize,
    /// The training rows' median.
    pub fill: f64,
    /// The training rows' distinct values, rising.
    pub values: Vec<f64>,
    /// The feature's weight.
    pub factor: f64,
}

/// A linear map of the scaled numbers and effects.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectionMatrix {
    /// What is first subtracted from each.
    pub means: Vec<f64>,
    /// For each new axis, how much of each it holds.
    pub axes: Vec<Vec<f64>>,
}

fn is_zero(index: &usize) -> bool {
    *index == 0
}

impl NumberScale {
    /// One that changes nothing but the size.
    pub(super) fn times(factor: f64, feature: usize, coordinate: usize) -> Self {
        Self { feature, coordinate, fill: 0.0, curve: None, centre: 0.0, factor }
    }

    /// A row's scaled value.
    #[inline]
    pub(super) fn of_row(&self, features: &Features, row: u32) -> f64 {
        self.apply(features.columns[self.feature].number(row, self.coordinate))
    }

    /// Whether it gives a number for every row of these features.
    pub(super) fn fits(&self, features: &Features) -> bool {
        features.columns.get(self.feature).is_some_and(|column| self.coordinate < column.coordinates())
            && [self.fill, self.centre].iter().all(|value| value.abs() <= 1e150)
            && self.factor.is_finite()
            && self.curve.iter().all(ScalingCurve::is_sound)
    }

    /// The scaled value.
    #[inline]
    pub fn apply(&self, x: f64) -> f64 {
        let x = if x.is_nan() { self.fill } else { x };
        bounded((self.curve.as_ref().map_or(x, |curve| curve.at(x)) - self.centre) * self.factor)
    }
}

impl EffectScale {
    /// The scaled effect of a value.
    #[inline]
    pub fn apply(&self, code: u32) -> f64 {
        self.places.get(code as usize).map_or(0.0, |effect| bounded(effect * self.factor))
    }
}

impl LevelScale {
    /// The code of a number.
    pub(super) fn code(&self, x: f64) -> u32 {
        let x = if x.is_nan() { self.fill } else { x };
        let at = self.values.partition_point(|&value| value < x);
        if self.values.get(at) == Some(&x) { at as u32 } else { UNSEEN }
    }
}

/// Within the size whose squares can be summed.
#[inline]
pub(super) fn bounded(x: f64) -> f64 {
    x.clamp(-LARGEST_NUMBER, LARGEST_NUMBER)
}

impl Preprocessor {
    /// The features that count in a distance, in rising order.
    pub fn features(&self) -> Vec<usize> {
        let mut features: Vec<usize> = self.all_scales().filter(|scale| scale.1 > 0.0).map(|scale| scale.0).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    /// The feature and factor of each column, before any projection: numbers, effects, categories, levels.
    pub(super) fn scales(&self) -> impl Iterator<Item = (usize, f64)> {
        (self.numbers.iter().map(|scale| (scale.feature, scale.factor)))
            .chain(self.effects.iter().map(|scale| (scale.feature, scale.factor)))
            .chain(self.categories.iter().map(|scale| (scale.feature, scale.factor)))
            .chain(self.levels.iter().map(|scale| (scale.feature, scale.factor)))
    }

    /// The same, and then those of the features of variable length.
    fn all_scales(&self) -> impl Iterator<Item = (usize, f64)> {
        let sparse = self.sparse.iter().map(|scale| (scale.feature, scale.factor));
        self.scales().chain(sparse).chain(self.series.iter().map(|scale| (scale.feature, scale.factor)))
    }

    /// The factors, in the order of [`Preprocessor::scales`].
    pub(super) fn factors_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        (self.numbers.iter_mut().map(|scale| &mut scale.factor))
            .chain(self.effects.iter_mut().map(|scale| &mut scale.factor))
            .chain(self.categories.iter_mut().map(|scale| &mut scale.factor))
            .chain(self.levels.iter_mut().map(|scale| &mut scale.factor))
    }

    /// Whether the numbers come first, and then every coordinate of each vector in order.
    fn has_whole_vectors(&self, features: &Features) -> bool {
        let column = |scale: &NumberScale| &features.columns[scale.feature];
        let vectors =
            &self.numbers[self.numbers.iter().take_while(|it| matches!(column(it), Column::Numbers(_))).count()..];
        self.kept_coordinates <= vectors.len() && vectors.chunk_by(|a, b| a.feature == b.feature).all(|scales| {
            matches!(column(&scales[0]), Column::Vectors(it) if scales.iter().map(|it| it.coordinate).eq(0..it.width()))
        })
    }

    /// Whether it can transform rows of these features. One that was read from a file may not.
    pub fn fits(&self, features: &Features) -> bool {
        let is_number = |feature: usize| matches!(features.columns.get(feature), Some(Column::Numbers(_)));
        let is_category = |feature: usize| matches!(features.columns.get(feature), Some(Column::Categories(_)));
        let are_usual = |values: &[f64]| values.iter().all(|value| value.abs() <= 1e150);
        let width = self.numbers.len() + self.effects.len();
        let is_whole = |row: &Vec<f64>| row.len() == width && are_usual(row);
        self.all_scales().next().is_some()
            && self.all_scales().all(|scale| scale.1.is_finite() && scale.1 >= 0.0)
            && self.sparse.iter().all(|scale| scale.factor > 0.0 && scale.fits(features))
            && self.series.iter().all(|scale| scale.factor > 0.0 && scale.fits(features))
            && self.numbers.iter().all(|scale| scale.fits(features))
            && self.has_whole_vectors(features)
            && self.embedding.iter().all(|embedding| embedding.fits(features))
            && self.categories.iter().all(|scale| is_category(scale.feature))
            && self.effects.iter().all(|scale| is_category(scale.feature) && are_usual(&scale.places))
            && self.levels.iter().all(|scale| is_number(scale.feature))
            && self.projection.iter().all(|projection| {
                is_whole(&projection.means) && !projection.axes.is_empty() && projection.axes.iter().all(is_whole)
            })
            && !matches!(self.norm, Norm::Minkowski(p) if !(1.0..=100.0).contains(&p))
    }
}
