//! The loops that a Rust engineer would write to choose K, on one thread, with `smartcore` and with `linfa-nn`.
//!
//! `compare.py` calls this with a CSV file whose last column is the target, the folds, the repeats, the largest K,
//! and whether it is regression. Each loop is timed on a part of one fold, and the seconds are scaled up to the job.

use std::{error::Error, hint::black_box, time::Instant};

use linfa_nn::{KdTree, NearestNeighbour, distance::L2Dist};
use ndarray::{Array2, ArrayView2, Axis, s};
use smartcore::{
    linalg::basic::matrix::DenseMatrix,
    neighbors::{
        knn_classifier::{KNNClassifier, KNNClassifierParameters},
        knn_regressor::{KNNRegressor, KNNRegressorParameters},
    },
};

type Outcome<T> = Result<T, Box<dyn Error>>;

const MOST_QUERIES: usize = 500;

/// The seconds to fit, and to answer the queries.
type Seconds = [f64; 2];

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [path, folds, repeats, k, is_regression] = &arguments[..] else {
        println!("run this through benches/compare/run");
        return Ok(());
    };
    let (folds, repeats, k): (usize, f64, usize) = (folds.parse()?, repeats.parse()?, k.parse()?);
    let rows: Vec<Vec<f64>> = csv::Reader::from_path(path)?.deserialize().collect::<Result<_, _>>()?;
    let table = Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat())?;
    let (fold, features) = (rows.len() / folds, table.slice(s![.., ..-1]));
    let learned = features.slice(s![fold.., ..]);
    let spreads = learned.std_axis(Axis(0), 0.0).mapv(|spread| if spread > 0.0 { spread } else { 1.0 });
    let scaled = (&features - &learned.mean_axis(Axis(0)).ok_or("no rows")?) / spreads;
    let (known, asked) = (scaled.slice(s![fold.., ..]), scaled.slice(s![..fold.min(MOST_QUERIES), ..]));
    let targets = table.slice(s![fold.., -1]).to_vec();
    let whole = |[fit, answer]: Seconds| (fit + answer * fold as f64 / asked.nrows() as f64) * folds as f64 * repeats;
    // smartcore's models hold one K and one weighting each, whereas one list from linfa-nn serves them all.
    let smartcore = whole(with_smartcore(known, &targets, asked, k / 2, is_regression.parse()?)?) * 2.0 * k as f64;
    println!("{smartcore} {}", whole(with_linfa_nn(known, asked, k)?));
    Ok(())
}

fn with_smartcore(
    known: ArrayView2<f64>,
    targets: &[f64],
    asked: ArrayView2<f64>,
    k: usize,
    is_regression: bool,
) -> Outcome<Seconds> {
    let dense = |rows: ArrayView2<f64>| DenseMatrix::from_2d_vec(&rows.outer_iter().map(|row| row.to_vec()).collect());
    let (known, asked, start) = (dense(known)?, dense(asked)?, Instant::now());
    let fitted;
    if is_regression {
        let model = KNNRegressor::fit(&known, &targets.to_vec(), KNNRegressorParameters::default().with_k(k))?;
        fitted = start.elapsed();
        black_box(model.predict(&asked)?);
    } else {
        let labels: Vec<u32> = targets.iter().map(|&label| label as u32).collect();
        let model = KNNClassifier::fit(&known, &labels, KNNClassifierParameters::default().with_k(k))?;
        fitted = start.elapsed();
        black_box(model.predict(&asked)?);
    }
    Ok([fitted, start.elapsed() - fitted].map(|time| time.as_secs_f64()))
}

/// The search alone. Counting the votes would add to it.
fn with_linfa_nn(known: ArrayView2<f64>, asked: ArrayView2<f64>, k: usize) -> Outcome<Seconds> {
    let start = Instant::now();
    let index = KdTree::new().from_batch(&known, L2Dist)?;
    let fitted = start.elapsed();
    for query in asked.outer_iter() {
        black_box(index.k_nearest(query, k)?);
    }
    Ok([fitted, start.elapsed() - fitted].map(|time| time.as_secs_f64()))
}
