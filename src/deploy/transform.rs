//! Rows as the model measures them, so that another index finds the same neighbours.

use super::Model;
use crate::{
    Error, Result,
    data::{dataset::Feature, sample::Features},
    knn::{search::Norm, settings::Distance},
};

const ROWS_AT_ONCE: usize = 4096;

impl Model {
    /// The coordinates of encoded rows, one row after another and [`Model::transformed_width`] in each. Under
    /// [`Model::transformed_distance`] they are as far from the transformed training rows as the model takes them to be.
    pub fn transform(&self, rows: &Features) -> Result<Vec<f64>> {
        self.check_transformable()?;
        self.check_encoded(rows)?;
        let mut columns = self.dense(rows, &rows.all_rows());
        for (column, mean) in columns.iter_mut().zip(self.means()) {
            column.iter_mut().for_each(|value| *value -= mean);
        }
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

    /// The training rows' mean in each coordinate that is a number. An index of 32-bit floats loses the differences
    /// between rows that lie far from the origin, as places do. Only the cosine depends on the origin.
    fn means(&self) -> &[f64] {
        if let Some(means) = self.coordinate_means.get() {
            return means;
        }
        let features = &self.training.features;
        let mut means = Vec::new();
        for rows in features.all_rows().chunks(ROWS_AT_ONCE).filter(|_| self.preprocessor().norm != Norm::Cosine) {
            let columns = self.preprocessor().coordinates(features, rows);
            means.resize(columns.len(), 0.0);
            means
                .iter_mut()
                .zip(columns)
                .for_each(|(mean, it)| *mean += it.iter().sum::<f64>() / features.rows() as f64);
        }
        // Computed outside the lock: a thread that waits for a parallel loop may be handed another call.
        self.coordinate_means.get_or_init(|| means)
    }

    fn dense(&self, features: &Features, rows: &[u32]) -> Vec<Vec<f64>> {
        let codes = |feature: usize| self.schema().features[feature].kind.categories().map_or(0, |it| it.codes());
        self.preprocessor().dense(features, rows, &codes)
    }
}
