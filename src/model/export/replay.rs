//! Holds some training rows out, and has both ksweep and the other library predict them from the rest.

use linfa_nn::{
    KdTree, NearestNeighbour,
    distance::{Distance as _, L1Dist, L2Dist, LInfDist, LpDist},
};
use ndarray::{Array2, ArrayView, Dimension, s};
use rayon::prelude::*;
use smartcore::{
    algorithm::neighbour::KNNAlgorithmName::LinearSearch,
    error::Failed,
    linalg::basic::matrix::DenseMatrix,
    metrics::distance::{Distances, cosine::Cosine},
    neighbors::{
        KNNWeightFunction,
        knn_classifier::{KNNClassifier, KNNClassifierParameters},
        knn_regressor::{KNNRegressor, KNNRegressorParameters},
    },
};

use super::{Export, Library, expressible::code_count, rust::power_of, vote};
use crate::{
    Error, Result,
    basics::Random,
    knn::Knn,
    model::Training,
    sample::{Column, Sample},
    settings::{Distance, TargetScale, VoteTies, Weights},
};

/// As many rows are replayed as take about this many differences, within these bounds.
const EFFORT: usize = 1_000_000_000;
const FEWEST_ROWS: usize = 20;
const MOST_ROWS: usize = 500;
/// The libraries take every value of a category as a column, and hold several copies of the whole.
const MOST_CELLS: usize = 60_000_000;

/// What a replay found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Replay {
    /// How many rows were held out and predicted.
    pub rows: usize,
    /// For how many of them the library predicted otherwise than ksweep.
    pub differing: usize,
}

impl Export<'_> {
    /// Replays a fifth of the training rows, or at most 500, through smartcore or linfa-nn itself.
    pub fn replay(&self) -> Result<Replay> {
        let Training { features, target, .. } = self.model.training();
        let (held_out, rest) = self.split()?;
        let sample = Sample { features, target, rows: &rest };
        let ours = Knn::with_preprocessor(sample, self.model.settings(), self.model.preprocessor().clone())
            .predict(features, &held_out);

        let is_log = self.model.settings().voting.target_scale == TargetScale::Log;
        let targets: Vec<f64> =
            rest.iter().map(|&row| if is_log { target.of(row).ln() } else { target.of(row) }).collect();
        let failed = |error: &dyn std::fmt::Display| Error::failure(format!("{} failed: {error}", self.library));
        let (points, queries) = (self.points(&rest), self.points(&held_out));
        let theirs = match self.library {
            Library::Smartcore => self.through_smartcore(points, targets, queries).map_err(|error| failed(&error))?,
            Library::LinfaNn => self.through_linfa_nn(&points, &targets, &queries).map_err(|error| failed(&error))?,
            Library::ScikitLearn => return Err(Error::input("scikit-learn needs Python")),
        };
        let scale = ours.values.iter().map(|value| value.abs()).sum::<f64>() / held_out.len() as f64;
        let agrees =
            |(ours, theirs): &(&f64, f64)| (if is_log { theirs.exp() } else { *theirs } - *ours).abs() <= 1e-9 * scale;
        Ok(Replay {
            rows: held_out.len(),
            differing: held_out.len() - ours.values.iter().zip(theirs).filter(agrees).count(),
        })
    }

    /// The rows to hold out, and the rest.
    fn split(&self) -> Result<(Vec<u32>, Vec<u32>)> {
        let features = &self.model.training().features;
        let (rows, width) = (features.rows(), self.points(&[0]).ncols());
        if rows * width > MOST_CELLS {
            return Err(Error::input(format!("{rows} rows of {width} columns are over {MOST_CELLS} cells")));
        }
        let count = (EFFORT / (rows * width)).clamp(FEWEST_ROWS, MOST_ROWS).min(rows.div_ceil(5));
        let held_out = Random::new(0, "replay").subset(rows, count.min(rows - self.model.settings().k));
        if held_out.is_empty() {
            return Err(Error::input("K takes every row, and leaves none to hold out"));
        }
        let rest = features.all_rows().into_iter().filter(|row| held_out.binary_search(row).is_err()).collect();
        Ok((held_out, rest))
    }

    /// These rows as the program's `encode` gives them, but for the columns of unseen values, which are all 0.
    fn points(&self, rows: &[u32]) -> Array2<f64> {
        let features = &self.model.training().features;
        let mut columns = self.preprocessor.coordinates(features, rows);
        for i in (0..rows.len()).filter(|_| self.preprocessor.centres_rows) {
            let mean = columns.iter().map(|column| column[i]).sum::<f64>() / columns.len() as f64;
            columns.iter_mut().for_each(|column| column[i] -= mean);
        }
        for scale in &self.preprocessor.categories {
            let column @ Column::Categories(codes) = &features.columns[scale.feature] else { continue };
            let indicator = |code, row: u32| if codes[row as usize] == code { scale.factor } else { 0.0 };
            columns.extend((0..code_count(column)).map(|code| rows.iter().map(|&row| indicator(code, row)).collect()));
        }
        Array2::from_shape_fn((rows.len(), columns.len()), |(i, j)| columns[j][i])
    }

    fn through_smartcore(
        &self,
        points: Array2<f64>,
        targets: Vec<f64>,
        queries: Array2<f64>,
    ) -> Result<Vec<f64>, Failed> {
        let matrix =
            |rows: Array2<f64>| DenseMatrix::new(rows.nrows(), rows.ncols(), rows.into_iter().collect(), false);
        let (points, settings) = (matrix(points)?, self.model.settings());
        // smartcore predicts on one thread.
        let each_query = |predict: &(dyn Fn(&DenseMatrix<f64>) -> Result<f64, Failed> + Sync)| {
            (0..queries.nrows())
                .into_par_iter()
                .map(|i| predict(&matrix(queries.slice(s![i..=i, ..]).to_owned())?))
                .collect()
        };
        let is_uniform = settings.voting.weights == Weights::Uniform;
        let weight = if is_uniform { KNNWeightFunction::Uniform } else { KNNWeightFunction::Distance };
        if !self.is_classifier() {
            let parameters = KNNRegressorParameters::default().with_k(settings.k).with_weight(weight);
            let parameters = parameters.with_algorithm(LinearSearch).with_distance(LibraryDistance(self.distance));
            let regressor = KNNRegressor::fit(&points, &targets, parameters)?;
            return each_query(&|query| Ok(regressor.predict(query)?[0]));
        }
        let labels: Vec<u32> = targets.iter().map(|&class| class as u32).collect();
        let parameters = KNNClassifierParameters::default().with_k(settings.k).with_weight(weight);
        let parameters = parameters.with_algorithm(LinearSearch).with_distance(LibraryDistance(self.distance));
        let classifier = KNNClassifier::fit(&points, &labels, parameters)?;
        each_query(&|query| Ok(classifier.predict(query)?[0].into()))
    }

    fn through_linfa_nn(
        &self,
        points: &Array2<f64>,
        targets: &[f64],
        queries: &Array2<f64>,
    ) -> Result<Vec<f64>, Box<dyn std::error::Error + Send + Sync>> {
        let (settings, distance) = (self.model.settings(), LibraryDistance(self.distance));
        let tree = KdTree.from_batch(points, distance)?;
        let predict = |i: usize| {
            let query = queries.row(i);
            let found = tree.k_nearest(query, settings.k)?.into_iter();
            let neighbors = found.map(|(point, row)| (distance.distance(point, query), targets[row]));
            Ok(if self.is_classifier() {
                let neighbors: Vec<_> = neighbors.map(|(distance, class)| (distance, class as usize)).collect();
                vote::winner(&neighbors, power_of(settings.voting), settings.voting.vote_ties == VoteTies::Nearest)
                    as f64
            } else {
                vote::mean(&neighbors.collect::<Vec<_>>(), power_of(settings.voting))
            })
        };
        (0..queries.nrows()).into_par_iter().map(predict).collect()
    }
}

/// Each library's own distances stand behind one type, so that its search is compiled once.
#[derive(Debug, Clone, Copy)]
struct LibraryDistance(Distance);

impl smartcore::metrics::distance::Distance<Vec<f64>> for LibraryDistance {
    fn distance(&self, a: &Vec<f64>, b: &Vec<f64>) -> f64 {
        match self.0 {
            Distance::Euclidean => Distances::euclidian().distance(a, b),
            Distance::Manhattan => Distances::manhattan().distance(a, b),
            Distance::Minkowski(p) => Distances::minkowski(p as u16).distance(a, b),
            Distance::Cosine => Cosine::new().distance(a, b),
            Distance::Hamming => Distances::hamming().distance(a, b),
            _ => unreachable!("it was refused"),
        }
    }
}

impl linfa_nn::distance::Distance<f64> for LibraryDistance {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        match self.0 {
            Distance::Euclidean => L2Dist.distance(a, b),
            Distance::Manhattan => L1Dist.distance(a, b),
            Distance::Chebyshev => LInfDist.distance(a, b),
            Distance::Minkowski(p) => LpDist(p).distance(a, b),
            _ => unreachable!("it was refused"),
        }
    }

    /// The search ranks by this, and which of two tied rows wins can turn on its last bit.
    fn rdistance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        if self.0 == Distance::Euclidean { L2Dist.rdistance(a, b) } else { self.distance(a, b) }
    }
}
