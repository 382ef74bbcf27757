//! A regression's errors, in the target's units.

use crate::{
    assess::{
        Predicted, TuningRun,
        results::{ErrorBand, Residuals},
        stats::{HistogramBins, mean, quantile, sorted},
    },
    basics::parallel,
};

const MOST_POINTS: usize = 1500;
const MOST_BANDS: usize = 10;
/// A band with fewer rows would say little, and would come close to showing single ones.
const SMALLEST_BAND: usize = 10;

pub fn residuals(tuning: &TuningRun, predicted: &Predicted) -> Residuals {
    let point =
        |(&row, &prediction): (&u32, &f64)| [tuning.target().of(row), prediction, prediction - tuning.target().of(row)];
    let all: Vec<[f64; 3]> = predicted.rows.iter().zip(&predicted.predictions.values).map(point).collect();
    let points = tuning.some_of(&all, MOST_POINTS, "residual points");
    summarised(all, points)
}

/// The summary of every row's (actual, predicted, residual), with those `points` that may be shown.
pub fn summarised(mut all: Vec<[f64; 3]>, points: Vec<[f64; 3]>) -> Residuals {
    let (signed, sizes) =
        parallel::join(|| sorted(all.iter().map(|p| p[2])), || sorted(all.iter().map(|p| p[2].abs())));
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Residuals {
        points,
        histogram: HistogramBins::fitted_to(&signed).centred_on_zero().fill(signed.iter().copied()),
        bias: mean(signed),
        half_within: quantile(&sizes, 0.5),
        nine_tenths_within: quantile(&sizes, 0.9),
        by_size: parallel::map(cut(&all), band),
    }
}

/// Bands of about equal size, in which equal actual values stay together.
fn cut(mut ascending: &[[f64; 3]]) -> Vec<&[[f64; 3]]> {
    let mut bands = Vec::new();
    while !ascending.is_empty() {
        let wanted = (ascending.len() / SMALLEST_BAND).clamp(1, MOST_BANDS - bands.len());
        let last = ascending[ascending.len().div_ceil(wanted) - 1][0];
        let end = ascending.partition_point(|point| point[0] <= last);
        let (band, rest) =
            ascending.split_at(if ascending.len() - end < SMALLEST_BAND / 2 { ascending.len() } else { end });
        bands.push(band);
        ascending = rest;
    }
    bands
}

fn band(points: &[[f64; 3]]) -> ErrorBand {
    let column = |j: usize| points.iter().map(move |point| point[j]);
    let predictions = sorted(column(1));
    ErrorBand {
        from: points[0][0],
        to: points[points.len() - 1][0],
        rows: points.len(),
        actual: mean(column(0)),
        predicted: mean(column(1)),
        predicted_range: [0.1, 0.9].map(|share| quantile(&predictions, share)),
        mae: mean(column(2).map(f64::abs)),
        bias: mean(column(2)),
    }
}
