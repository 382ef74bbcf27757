//! The two axes that the charts of K share.

use crate::{
    assess::{
        results::Results,
        wording::{capitalised, direction, name},
    },
    report::drawing::{ChartAxis, extent},
    tune::metrics::Metric,
};

/// A metric as it is plotted: as it is, or as its shortfall from a perfect 1.
#[derive(Clone, Copy)]
pub struct PlottedMetric {
    pub metric: Metric,
    pub is_flipped: bool,
}

impl PlottedMetric {
    pub fn of(self, score: Option<f64>) -> Option<f64> {
        score.map(|score| if self.is_flipped { 1.0 - score } else { score })
    }

    pub fn name(self) -> String {
        match (self.is_flipped, self.metric) {
            (false, metric) => capitalised(&name(metric)),
            (true, Metric::Accuracy) => "Error rate".to_owned(),
            (true, metric) => format!("1 − {}", name(metric)),
        }
    }

    pub fn axis_title(self) -> String {
        format!("{} ({})", self.name(), direction(if self.is_flipped { Metric::Error } else { self.metric }))
    }
}

/// The first metric, such that lower is better.
pub fn loss(results: &Results) -> PlottedMetric {
    PlottedMetric { metric: results.metric(), is_flipped: !results.metric().lower_is_better() }
}

/// The same for the metric that chose K.
pub fn selection_loss(results: &Results) -> PlottedMetric {
    let metric = results.selection_metric();
    PlottedMetric { metric, is_flipped: !metric.lower_is_better() }
}

/// About `most` of these points or all of them, in order, so that a page of many K stays small. The first few and
/// the last are kept, as is any that `matters`.
pub fn thinned<T>(points: &[T], most: usize, matters: impl Fn(&T) -> bool) -> Vec<&T> {
    // An odd stride, as odd and even K can score differently.
    let stride = points.len().div_ceil(most) | 1;
    let is_kept = |&(i, point): &(usize, &T)| i < 15 || i % stride == 0 || i + 1 == points.len() || matters(point);
    points.iter().enumerate().filter(is_kept).map(|(_, point)| point).collect()
}

/// Logarithmic where the values of K grow in ever larger steps.
pub fn k_axis(ks: &[usize]) -> ChartAxis<'static> {
    let steps = extent(ks.windows(2).map(|pair| pair[1].abs_diff(pair[0]) as f64));
    let (low, high) = extent(ks.iter().map(|&k| k as f64));
    let is_log = high >= 50.0 && high >= 20.0 * low && (steps.1 >= 4.0 * steps.0 || ks.len() > 150);
    ChartAxis::counting("K, the number of neighbours", [low, high]).log_if(is_log).padded(0.02, 0.02)
}
