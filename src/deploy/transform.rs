//! Rows as the model measures them, so that another index finds the same neighbours.

use super::Model;
use crate::{
    Result,
    data::sample::Features,
    knn::{search::Norm, settings::Distance},
};

impl Model {
    /// The coordinates of encoded rows, one row after another and [`Model::transformed_width`] in each. Under
    /// [`Model::transformed_distance`] they are as far from the transformed training rows as the model takes them to be.
    pub fn transform(&self, rows: &Features) -> Result<Vec<f64>> {
        self.check_encoded(rows)?;
        let columns = self.dense(rows, &rows.all_rows());
        Ok((0..rows.rows()).flat_map(|row| columns.iter().map(move |column| column[row])).collect())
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
