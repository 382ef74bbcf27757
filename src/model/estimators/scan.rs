//! Predictions under a custom distance, which is measured to every training record. A tree would miss
//! neighbours wherever the distance is no metric. The votes are counted as for any other distance.

use std::fmt;

use linfa::Float;
use linfa_nn::distance::Distance;
use ndarray::aview1;
use rayon::prelude::*;

use super::fitted::to_f64;
use crate::{
    knn::Knn,
    sample::{Features, Predictions},
};

/// Rounding may take a distance such as 1 less a cosine this far below 0.
const ROUNDING: f64 = 1e-5;
/// Stands for an endless or undefined distance.
const FARTHEST: f64 = 1e300;
/// Records that one thread predicts at a time.
const BLOCK: usize = 32;

type PredictRows = dyn Fn(&Knn, &Features, &[u32]) -> Predictions + Send + Sync;

/// The training records and the distance, behind one type whatever theirs are.
pub struct Scan(Box<PredictRows>);

impl Scan {
    pub fn new<F: Float>(knn: &Knn, training: &Features, distance: impl Distance<F> + 'static) -> Self {
        let records = scaled_records::<F>(knn, training, &training.all_rows());
        let width = records.len() / training.rows();
        Self(Box::new(move |knn, features, rows| {
            let queries = scaled_records::<F>(knn, features, rows);
            knn.predict_by(features, rows, &|query, record| {
                let (query, record) = (&queries[query * width..][..width], &records[record * width..][..width]);
                usable(to_f64(distance.distance(aview1(query), aview1(record))))
            })
        }))
    }

    pub fn predict(&self, knn: &Knn, features: &Features) -> Predictions {
        let blocks: Vec<_> = features.all_rows().par_chunks(BLOCK).map(|rows| self.0(knn, features, rows)).collect();
        let mut all = Predictions::default();
        for Predictions { values, probabilities } in blocks {
            (0..values.len())
                .filter(|_| !probabilities.is_empty())
                .for_each(|i| all.probabilities.push(probabilities.of(i).iter().copied()));
            all.values.extend(values);
        }
        all
    }
}

fn usable(distance: f64) -> f64 {
    assert!(distance.is_nan() || distance >= -ROUNDING, "a custom distance gave {distance}, which is below 0");
    if distance <= 0.0 { 0.0 } else { distance.min(FARTHEST) }
}

/// These rows, one after another.
fn scaled_records<F: Float>(knn: &Knn, features: &Features, rows: &[u32]) -> Vec<F> {
    let columns = &knn.preprocessor().coordinates(features, rows);
    (0..rows.len()).flat_map(|row| columns.iter().map(move |column| F::cast(column[row]))).collect()
}

impl fmt::Debug for Scan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").finish_non_exhaustive()
    }
}
