//! Rows as the model measures them, so that another index finds the same neighbours.

use super::Model;
use crate::{
    Error, Result,
    data::{dataset::Feature, sample::Features},
    knn::{search::Norm, settings::Distance},
};

impl Model {
    /// The coordinates of encoded rows, one row after another and [`Model::transformed_width`] in each. Under
    /// [`Model::transformed_distance`] they are as far from the transformed training rows as the model takes them to be.
    pub fn transform(&self, rows: &Features) -> Result<Vec<f64>> {
        self.check_transformable()?;
        self.check_encoded(rows)?;
        let columns = self.dense(rows, &rows.all_rows());
        Ok((0..rows.rows()).flat_map(|row| columns.iter().map(move |column| column[row])).collect())
    }

    /// Refuses a model whose rows have no coordinates, as a text, a sparse vector or a series is among its features.
    pub fn check_transformable(&self) -> Result<()> {
        let has_none = |&feature: &usize| self.training.features.columns[feature].has_variable_length();
        let Some(feature) = self.preprocessor().features().into_iter().find(has_none) else { return Ok(()) };
        let Feature { name, kind, .. } = &self.schema().features[feature];
        Err(Error::input(format!("\"{name}\" ({}) has no coordinates that a vector index could take", kind.describe()))
            .help("find a row's neighbours with `ksweep neighbors`, or with `kneighbors` in Python"))
    }

    /// The number of coordinates in a transformed row.
    pub fn transformed_width(&self) -> usize {
        self.dense(&self.training.features, &[0]).len()
    }

    /// The distance between transformed rows: Euclidean, Manhattan, Chebyshev, Minkowski or cosine.
    pub fn transformed_distance(&self) -> Distance {
        match self.preprocessor().norm {
            Norm::Euclidean => Distance::Euclidean,
            Norm::Manhattan => Distance::Manhattan,
            Norm::Chebyshev => Distance::Chebyshev,
            Norm::Minkowski(p) => Distance::Minkowski(p),
            Norm::Cosine => Distance::Cosine,
        }
    }

    fn dense(&self, features: &Features, rows: &[u32]) -> Vec<Vec<f64>> {
        let codes = |feature: usize| self.schema().features[feature].kind.categories().map_or(0, |it| it.codes());
        self.preprocessor().dense(features, rows, &codes)
    }
}
