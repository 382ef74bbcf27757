//! A regression's errors, in the target's units.

use crate::{
    assess::{
        Predicted, TuningRun,
        results::{ErrorBand, Residuals},
        stats::{HistogramBins, sorted, weighted_mean, weighted_quantile},
    },
    basics::parallel,
    data::sample::{Predictions, Target},
};

const MOST_POINTS: usize = 1500;
const MOST_BANDS: usize = 10;
/// A band with fewer rows would say little, and would come close to showing single ones.
const SMALLEST_BAND: usize = 10;

#[derive(Clone, Copy)]
struct Point {
    actual: f64,
    predicted: f64,
    weight: f64,
}

impl Point {
    fn residual(&self) -> f64 {
        self.predicted - self.actual
    }
}

pub fn residuals(tuning: &TuningRun, Predicted { rows, predictions, .. }: &Predicted) -> Residuals {
    let all = points(tuning.target(), rows, predictions);
    let shown = tuning.some_of(&all, MOST_POINTS, "residual points");
    Residuals {
        points: shown.iter().map(|it| [it.actual, it.predicted, it.residual()]).collect(),
        ..summarised(tuning.target(), rows, predictions)
    }
}

fn points(target: &Target, rows: &[u32], predictions: &Predictions) -> Vec<Point> {
    let point = |(&row, &predicted)| Point { actual: target.of(row), predicted, weight: target.sample_weight(row) };
    rows.iter().zip(&predictions.values).map(point).collect()
}

/// The summary alone, without any single row.
pub fn summarised(target: &Target, rows: &[u32], predictions: &Predictions) -> Residuals {
    let mut all = points(target, rows, predictions);
    let (signed, [half_within, nine_tenths_within]) = parallel::join(
        || sorted(all.iter().map(Point::residual)),
        || quantiles(&all, |it| it.residual().abs(), [0.5, 0.9]),
    );
    all.sort_by(|a, b| a.actual.total_cmp(&b.actual));
    Residuals {
        points: Vec::new(),
        histogram: HistogramBins::fitted_to(&signed).centred_on_zero().fill(signed.iter().copied()),
        bias: mean(&all, Point::residual),
        half_within,
        nine_tenths_within,
        by_size: parallel::map(cut(&all), band),
    }
}

fn mean(points: &[Point], of: fn(&Point) -> f64) -> f64 {
    weighted_mean(points.iter().map(|it| (of(it), it.weight)))
}

fn quantiles(points: &[Point], of: fn(&Point) -> f64, probabilities: [f64; 2]) -> [f64; 2] {
    let mut pairs: Vec<(f64, f64)> = points.iter().map(|it| (of(it), it.weight)).collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    probabilities.map(|probability| weighted_quantile(&pairs, probability))
}

/// Bands of about equal size, in which equal actual values stay together.
fn cut(mut ascending: &[Point]) -> Vec<&[Point]> {
    let mut bands = Vec::new();
    while !ascending.is_empty() {
        let wanted = (ascending.len() / SMALLEST_BAND).clamp(1, MOST_BANDS - bands.len());
        let last = ascending[ascending.len().div_ceil(wanted) - 1].actual;
        let end = ascending.partition_point(|point| point.actual <= last);
        let (band, rest) =
            ascending.split_at(if ascending.len() - end < SMALLEST_BAND / 2 { ascending.len() } else { end });
        bands.push(band);
        ascending = rest;
    }
    bands
}

fn band(points: &[Point]) -> ErrorBand {
    ErrorBand {
        from: points[0].actual,
        to: points[points.len() - 1].actual,
        rows: points.len(),
        actual: mean(points, |it| it.actual),
        predicted: mean(points, |it| it.predicted),
        predicted_range: quantiles(points, |it| it.predicted, [0.1, 0.9]),
        mae: mean(points, |it| it.residual().abs()),
        bias: mean(points, Point::residual),
    }
}
