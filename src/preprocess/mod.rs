//! Imputing, scaling and weighting: what a geometry learns from some rows.
#![allow(unused)]

/// What a geometry learned from its training rows.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Space {
    /// The number features in use.
    pub numbers: Vec<NumberScale>,
    /// The category features in use.
    pub categories: Vec<CategoryScale>,
}

/// A number `x` becomes `(x - centre) * factor`, where a missing `x` is `fill`.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct NumberScale {
    pub feature: usize,
    pub fill: f64,
    pub centre: f64,
    pub factor: f64,
}

/// A category is one column for each value, holding 0 or `factor`.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct CategoryScale {
    pub feature: usize,
    pub factor: f64,
}

impl Space {
    pub fn learn(geometry: &crate::settings::Geometry, sample: crate::sample::Sample, seed: u64) -> Self {
        unimplemented!()
    }
}
