//! How large the prediction sets are, and how often one of a single class is right.

use crate::{
    assess::{
        Predicted,
        results::{PredictionSets, defined},
    },
    data::sample::Target,
    deploy::conformal::Conformal,
};

const LEVELS: [f64; 4] = [0.8, 0.9, 0.95, 0.99];

/// At each level that the rows are enough for. Empty for anything but one target of classes.
pub fn prediction_sets(target: &Target, predicted: &Predicted, conformal: &[Conformal]) -> Vec<PredictionSets> {
    let [Conformal { probabilities: learned, .. }] = conformal else { return Vec::new() };
    let probabilities = &predicted.predictions.probabilities;
    let at_level = |level: f64| {
        let threshold = learned.threshold(level)?;
        let mut sums = [0.0; 6];
        for (i, &row) in predicted.rows.iter().enumerate() {
            let listed = probabilities.listed(i).iter().filter(|entry| entry.1 >= threshold).count();
            let size = if probabilities.unlisted(i) >= threshold { target.classes() } else { listed };
            let is_covered = probabilities.of_class(i, target.of(row) as u32) >= threshold;
            let terms = [
                1.0,
                size as f64,
                is_covered.into(),
                (size == 0).into(),
                (size == 1).into(),
                (size == 1 && is_covered).into(),
            ];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += target.sample_weight(row) * term);
        }
        let [_, mean_size, coverage, empty, single, right] = sums.map(|sum| sum / sums[0]);
        Some(PredictionSets {
            level,
            rows: predicted.rows.len(),
            coverage,
            mean_size,
            single,
            single_accuracy: defined(right / single),
            empty,
        })
    };
    LEVELS.into_iter().filter_map(at_level).collect()
}
