//! Times one row at a time through ksweep, linfa-nn and smartcore, on generated data.
//!
//!     cargo bench --bench one_row
//!
//! ksweep takes named, unscaled values and gives a whole prediction. The others are handed a ready point and
//! give only the neighbours' mean, and each is timed with the fastest of its searches.

use std::{error::Error, hint::black_box, time::Instant};

use ksweep::{Dataset, Model, Value, Values, basics::Random, settings::Settings};
use linfa_nn::{CommonNearestNeighbour, NearestNeighbour, distance::L2Dist};
use ndarray::{Array2, aview1};
use smartcore::{
    algorithm::neighbour::KNNAlgorithmName,
    linalg::basic::matrix::DenseMatrix,
    neighbors::knn_regressor::{KNNRegressor, KNNRegressorParameters},
};

const K: usize = 10;
const QUERIES: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Rows | Columns | ksweep | linfa-nn | smartcore |\n|---|---|---|---|---|");
    for (rows, width) in [(150, 4), (50_000, 3), (50_000, 10), (5000, 200)] {
        let mut random = Random::new(0, "one row");
        let mut draw = |rows| Array2::from_shape_fn((rows, width), |_| random.normal());
        let (points, queries) = (draw(rows), draw(QUERIES));
        let queries: Vec<Vec<f64>> = queries.rows().into_iter().map(|row| row.to_vec()).collect();
        let ours = through_ksweep(&points, &queries)?;
        let (linfa, smartcore) = (through_linfa_nn(&points, &queries)?, through_smartcore(&points, &queries)?);
        println!("| {rows} | {width} | {ours:.1} µs | {linfa:.1} µs | {smartcore:.1} µs |");
    }
    Ok(())
}

/// Microseconds for each query: the mean over the queries, in the best of several passes.
/// A pass that takes over a second ends there.
fn time<T>(mut answer: impl FnMut(usize) -> T) -> f64 {
    let (start, mut passes) = (Instant::now(), Vec::new());
    while passes.len() < 2 || start.elapsed().as_secs() < 1 {
        let pass = Instant::now();
        let in_time = (0..QUERIES).take_while(|query| query % 10 != 9 || pass.elapsed().as_secs() < 1);
        let answered = in_time.map(|query| black_box(answer(query))).fold(0, |count, _| count + 1);
        passes.push(pass.elapsed().as_secs_f64() * 1e6 / f64::from(answered));
    }
    passes.into_iter().fold(f64::INFINITY, f64::min)
}

fn through_ksweep(points: &Array2<f64>, queries: &[Vec<f64>]) -> ksweep::Result<f64> {
    let names: Vec<String> = (0..points.ncols()).map(|column| format!("x{column}")).collect();
    let column = |index: usize| Values::Numbers(points.column(index).to_vec());
    let features = names.iter().cloned().zip((0..names.len()).map(column)).collect();
    let dataset = Dataset::from_columns(features, ("y".to_owned(), column(0)), None)?;
    let model = Model::from_bytes(&Model::fit(dataset, &Settings::new(K), 0)?.to_bytes())?;
    let named = |query: &Vec<f64>| names.iter().zip(query).map(|(name, &x)| (&name[..], Value::Number(x))).collect();
    let queries: Vec<Vec<(&str, Value)>> = queries.iter().map(named).collect();
    Ok(time(|query| model.predict_row(&queries[query]).expect("the row has every feature")))
}

fn through_linfa_nn(points: &Array2<f64>, queries: &[Vec<f64>]) -> Result<f64, Box<dyn Error>> {
    let (mut best, targets) = (f64::INFINITY, points.column(0).to_vec());
    for search in
        [CommonNearestNeighbour::KdTree, CommonNearestNeighbour::BallTree, CommonNearestNeighbour::LinearSearch]
    {
        let index = search.from_batch(points, L2Dist)?;
        best = best.min(time(|query| {
            let neighbors = index.k_nearest(aview1(&queries[query]), K).expect("the widths agree");
            neighbors.iter().map(|&(_, row)| targets[row]).sum::<f64>() / K as f64
        }));
    }
    Ok(best)
}

fn through_smartcore(points: &Array2<f64>, queries: &[Vec<f64>]) -> Result<f64, Box<dyn Error>> {
    let matrix = |values: Vec<f64>| DenseMatrix::new(values.len() / points.ncols(), points.ncols(), values, false);
    let (x, y) = (matrix(points.iter().copied().collect())?, points.column(0).to_vec());
    let queries = queries.iter().cloned().map(matrix).collect::<Result<Vec<_>, _>>()?;
    let mut best = f64::INFINITY;
    for search in [KNNAlgorithmName::CoverTree, KNNAlgorithmName::LinearSearch] {
        let model = KNNRegressor::fit(&x, &y, KNNRegressorParameters::default().with_k(K).with_algorithm(search))?;
        best = best.min(time(|query| model.predict(&queries[query]).expect("the widths agree")));
    }
    Ok(best)
}
