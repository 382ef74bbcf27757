//! Sample weights, several targets, ordered classes, costs and prediction sets. All data is generated.

mod classes;
mod several;
mod weights;

use ksweep::basics::Random;
use serde_json::Value;

use crate::common::{Sandbox, tables::*};

/// A row of one feature, for the slow twin. A target of NaN is missing.
#[derive(Clone, Copy)]
struct Row {
    x: f64,
    y: f64,
    weight: f64,
}

/// Each row's part in the vote on `x` by the definition: its share of the K places, times its sample weight.
fn votes(rows: &[Row], x: f64, k: usize) -> Vec<f64> {
    let mut distances: Vec<f64> = rows.iter().map(|row| (row.x - x).abs()).collect();
    distances.sort_by(f64::total_cmp);
    let kth = distances[k - 1];
    let [closer, tied] = [f64::lt, f64::eq].map(|test| distances.iter().filter(|it| test(it, &kth)).count() as f64);
    let part = |distance: f64| if distance == kth { (k as f64 - closer) / tied } else { f64::from(distance < kth) };
    let weight = |row: &Row| if row.y.is_nan() { 0.0 } else { row.weight };
    let near: Vec<f64> = rows.iter().map(|row| part((row.x - x).abs()) * weight(row)).collect();
    if near.iter().any(|&vote| vote > 0.0) { near } else { rows.iter().map(weight).collect() }
}

/// The weighted mean of what `of` makes of the neighbours' targets.
fn vote(rows: &[Row], x: f64, k: usize, of: impl Fn(f64) -> f64) -> f64 {
    let votes = votes(rows, x, k);
    let terms = rows.iter().zip(&votes).filter(|it| *it.1 > 0.0).map(|(row, vote)| vote * of(row.y));
    terms.sum::<f64>() / votes.iter().sum::<f64>()
}

/// The weighted mean of a loss over the rows that have a target, each predicted by the rows of the other three folds.
fn cross_validated(rows: &[Row], loss: impl Fn(&[Row], Row) -> f64) -> f64 {
    let others = |fold: usize| Vec::from_iter((0..rows.len()).filter(|i| i % 4 != fold).map(|i| rows[i]));
    let scored = || rows.iter().enumerate().filter(|(_, row)| !row.y.is_nan());
    scored().map(|(i, &row)| row.weight * loss(&others(i % 4), row)).sum::<f64>()
        / scored().map(|it| it.1.weight).sum::<f64>()
}

const GIVEN_FOLDS: &str =
    "split.test = 0\ncv.column = 'fold'\nsearch.scaling = 'none'\nsplit.duplicates = 'independent'";

#[track_caller]
fn assert_close(found: &Value, wanted: f64) {
    assert!((found.as_f64().unwrap() - wanted).abs() < 1e-9 * (1.0 + wanted.abs()), "{found} is not {wanted}");
}
