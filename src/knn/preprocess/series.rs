//! Time series: how each is prepared for warping, and its scale beside other features.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::vectors::factor_for;
use crate::{
    data::sample::{Column, Features, LARGEST_NUMBER, SERIES_STEPS, Series},
    knn::{
        scaler::Dispersion,
        search::pairwise::dtw::Warping,
        settings::{Distance, FeatureSpace, Normalization, Scaling},
    },
};

/// Two series are as far apart as dynamic time warping says, times `factor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeriesScale {
    /// Its index among the features.
    pub feature: usize,
    /// 1 over the spread, times the feature's weight.
    pub factor: f64,
    /// How far a series may warp, as a fraction of the longer length.
    pub window: f64,
    /// Whether each channel of each series is first turned into z-scores.
    pub is_normalized: bool,
    /// A missing series stays at these means of the channels, for the training rows' mean number of steps.
    fill: Vec<f64>,
    fill_steps: usize,
}

impl SeriesScale {
    pub(super) fn times(factor: f64, feature: usize, feature_space: &FeatureSpace) -> Self {
        Self {
            feature,
            factor,
            window: if feature_space.distance == Distance::Dtw { feature_space.window.unwrap_or(1.0) } else { 0.0 },
            is_normalized: feature_space.normalization == Normalization::ZScore,
            fill: Vec::new(),
            fill_steps: 1,
        }
    }

    /// The spread is the distance of a series from the channels' means.
    pub(super) fn learn(&mut self, features: &Features, rows: &[u32], scaling: Scaling) {
        let channels = self.series(features).channels();
        let present = rows.iter().filter(|&&row| self.series(features).steps(row) > 0);
        let mut by_channel = vec![Vec::new(); channels];
        for values in present.clone().map(|&row| self.values(features, row)) {
            for (channel, all) in by_channel.iter_mut().enumerate() {
                all.push(Dispersion::of(&Vec::from_iter(values[channel..].iter().step_by(channels).copied())));
            }
        }
        let count = present.count().max(1);
        let steps = by_channel[0].iter().map(|it| it.count).sum::<usize>().max(1);
        let mut squares = 0.0;
        self.fill.clear();
        for all in by_channel {
            let mean = all.iter().map(|it| it.mean * it.count as f64).sum::<f64>() / steps as f64;
            squares += all.iter().map(|it| it.squares + it.count as f64 * (it.mean - mean).powi(2)).sum::<f64>();
            self.fill.push(mean);
        }
        self.fill_steps = steps.div_ceil(count);
        self.factor = (self.factor * factor_for((squares / count as f64).sqrt(), scaling)).min(f64::MAX);
    }

    pub(super) fn unwarped(&self) -> Self {
        Self { window: 0.0, ..self.clone() }
    }

    pub(crate) fn warping(&self) -> Warping {
        Warping { channels: self.fill.len(), window: self.window }
    }

    /// A row's series as it is warped: one step's channels after another.
    pub(crate) fn values<'a>(&self, features: &'a Features, row: u32) -> Cow<'a, [f64]> {
        let series = self.series(features);
        let mut values = Cow::Borrowed(series.values().row(row));
        if values.is_empty() {
            return self.fill.repeat(self.fill_steps).into();
        }
        for channel in (0..series.channels()).filter(|_| self.is_normalized) {
            let Dispersion { count, mean, squares } = Dispersion::of(&series.channel(row, channel));
            let deviation = (squares / count as f64).sqrt();
            // Rounding alone must not give a constant channel a shape.
            let factor = if deviation > 1e-12 * mean.abs() + 1e-150 { 1.0 / deviation } else { 0.0 };
            values.to_mut()[channel..].iter_mut().step_by(series.channels()).for_each(|x| *x = (*x - mean) * factor);
        }
        values
    }

    fn series<'a>(&self, features: &'a Features) -> &'a Series {
        match &features.columns[self.feature] {
            Column::Series(series) => series,
            _ => unreachable!("a preprocessor is used only on features that it fits"),
        }
    }

    /// Whether it can prepare rows of these features. One that was read from a file may not.
    pub(super) fn fits(&self, features: &Features) -> bool {
        matches!(features.columns.get(self.feature), Some(Column::Series(it)) if it.channels() == self.fill.len())
            && (0.0..=1.0).contains(&self.window)
            && (1..=SERIES_STEPS).contains(&self.fill_steps)
            && self.fill.iter().all(|mean| mean.abs() <= 2.0 * LARGEST_NUMBER)
    }
}
