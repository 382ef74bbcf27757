//! Prediction intervals and prediction sets, from the errors on rows that were not learned from. Knows no neighbours.

mod errors;
mod interval;
mod sets;

use serde::{Deserialize, Serialize};

pub(super) use self::interval::ResidualBands;
pub(crate) use self::{
    errors::{ResidualMoments, UsualErrors},
    sets::TrueProbabilities,
};
use crate::{
    Error, Result,
    data::sample::{Predictions, Target, effective_rows},
};

/// A list of errors keeps this many of them, at even steps of 0.1%.
const MAX_KEPT: usize = 999;

/// What held-out rows have shown of one target. The part for the other task is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Conformal {
    pub(super) residuals: ResidualBands,
    pub probabilities: TrueProbabilities,
    #[serde(default)]
    pub errors: UsualErrors,
}

impl Conformal {
    /// One for each target, from predictions for these of its rows. Those of classes have probabilities.
    pub fn learn(target: &Target, rows: &[u32], predictions: &Predictions) -> Vec<Self> {
        let of_target = |(column, predictions): (usize, &Predictions)| {
            let truth = |(i, &row): (usize, &u32)| Some((i, target.get(column, row)?, target.sample_weight(row)));
            let truths = rows.iter().enumerate().filter_map(truth);
            let held_out: Vec<_> =
                truths.clone().map(|(i, actual, weight)| [predictions.values[i], actual, weight]).collect();
            let errors = UsualErrors::learn(&held_out, target.columns[column].classes());
            if target.classes() == 0 {
                return Self { residuals: ResidualBands::learn(held_out), errors, ..Self::default() };
            }
            let held_out =
                truths.map(|(i, class, weight)| (predictions.probabilities.of_class(i, class as u32), weight));
            Self { probabilities: TrueProbabilities::learn(held_out.collect()), errors, ..Self::default() }
        };
        predictions.by_target().enumerate().map(of_target).collect()
    }

    /// Says why a level cannot be had.
    pub fn check_level(&self, level: f64, has_classes: bool) -> Result<()> {
        let what = if has_classes { "prediction set" } else { "prediction interval" };
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::input(format!("the level is {level}, but it must lie between 0 and 1"))
                .help(format!("for a {what} that covers 95% of new rows, write 0.95")));
        }
        let Some(highest) = self.residuals.highest_level().or(self.probabilities.highest_level()) else {
            return Err(Error::input(format!("this model has no {what}"))
                .help("run its experiment again, with cross-validation or test rows"));
        };
        if level <= highest + 1e-12 {
            return Ok(());
        }
        Err(Error::input(format!("the model has too few held-out rows for a level of {level}"))
            .help(format!("the highest level that they support is {}", (1000.0 * highest + 1e-9).floor() / 1000.0)))
    }

    /// Whether this is what [`Conformal::learn`] could have made.
    pub fn is_valid(&self) -> bool {
        self.residuals.is_valid() && self.probabilities.is_valid() && self.errors.is_valid()
    }
}

/// The n rising quantiles that cut (value, weight) pairs into n + 1 equally likely parts. n is their effective number.
fn quantiles(mut pairs: Vec<(f64, f64)>) -> Vec<f64> {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let weights = pairs.iter().map(|pair| pair.1);
    let (rows, total) = (effective_rows(weights.clone()).round(), weights.clone().sum::<f64>());
    let so_far = weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    let so_far: Vec<f64> = so_far.collect();
    let count = (rows as usize).min(MAX_KEPT);
    let quantile = |step: usize| {
        let rank = step as f64 * (rows + 1.0) / (count + 1) as f64;
        pairs[so_far.partition_point(|&sum| sum <= (rank - 0.5) / rows * total).min(pairs.len() - 1)].0
    };
    (1..=count).map(quantile).collect()
}

/// Of `count` + 1 equally likely parts, how many may lie outside for a miss to have this chance.
fn parts_outside(count: usize, chance: f64) -> usize {
    // The nudge keeps 20 x (1 - 0.9) / 2 from rounding down to 0.
    ((count + 1) as f64 * chance + 1e-9) as usize
}
