//! The out-of-fold mistakes at each K.

use super::Confusion;
use crate::{
    assess::{
        Comparison,
        results::{Slider, SliderStep},
        stats::{HistogramBins, evenly_spaced, sorted},
    },
    basics::parallel,
    data::sample::Predictions,
};

const MOST_STEPS: usize = 60;
const MOST_CLASSES: usize = 26;

/// The first repeat's confusion matrix or residuals, at each of some K.
pub fn slider(comparison: &Comparison) -> Slider {
    let Comparison { tuning, out_of_fold, .. } = comparison;
    let rows = &out_of_fold.rows;
    let truth: Vec<f64> = rows.iter().map(|&row| tuning.target().of(row)).collect();
    let residuals = |predicted: &Predictions| -> Vec<f64> {
        predicted.values.iter().zip(&truth).map(|(prediction, truth)| prediction - truth).collect()
    };
    let classes = commonest_classes(&truth, tuning.target().classes());
    let bins = classes
        .is_empty()
        .then(|| HistogramBins::fitted_to(&sorted(residuals(&comparison.chosen()[0]))).centred_on_zero());
    let places: Vec<usize> =
        (0..tuning.target().classes()).map(|class| classes.binary_search(&class).unwrap_or(classes.len())).collect();
    let side = places.len().min(MOST_CLASSES + 1);

    let step = |candidate: usize| {
        let predicted = &out_of_fold.of(candidate)[0];
        let confusion = Confusion::new(side, (tuning.target(), rows, predicted), |class| places[class]);
        SliderStep {
            k: tuning.tuned.k(candidate),
            metrics: tuning.scores(rows, predicted),
            confusion_shares: confusion.shares(),
            confusion: confusion.rows,
            residuals: bins.map(|bins| bins.fill(residuals(predicted))),
        }
    };
    let mut members = tuning.tuned.curve();
    let spaced = evenly_spaced(&members, MOST_STEPS - 1);
    members.retain(|candidate| spaced.contains(candidate) || *candidate == tuning.tuned.chosen);
    Slider { rows: rows.len(), steps: parallel::map(members, step), classes }
}

/// The classes that get a row of their own, in class order.
fn commonest_classes(truth: &[f64], count: usize) -> Vec<usize> {
    let mut support = vec![0; count];
    truth.iter().filter(|_| count > 0).for_each(|&class| support[class as usize] += 1);
    let mut classes: Vec<usize> = (0..count).collect();
    classes.sort_by_key(|&class| std::cmp::Reverse(support[class]));
    classes.truncate(MOST_CLASSES);
    classes.sort_unstable();
    classes
}
