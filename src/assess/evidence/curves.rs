//! The quality of the probabilities: ROC and precision-recall curves, calibration, and the effect of a threshold.

use crate::{
    assess::{
        Predicted, TuningRun,
        results::{Calibration, CalibrationBin, ClassCurves, ThresholdPoint, Thresholds, defined},
        stats::{clopper_pearson, weighted_mean},
    },
    basics::parallel,
    data::sample::{Target, TargetColumn, effective_rows},
    knn::settings::{ClassWeights, ProbabilityRule},
    tune::metrics::{auc, rank_of_probability},
};

const MOST_CURVES: usize = 6;
const MOST_POINTS: usize = 120;

/// The curves of the classes worth showing and, with over two classes, of all of them pooled.
pub fn curves(target: &Target, predicted: &Predicted) -> (Vec<ClassCurves>, Option<ClassCurves>) {
    let mut ranks = vec![Vec::new(); target.classes()];
    let mut support = vec![0.0; target.classes()];
    for (i, &row) in predicted.rows.iter().enumerate() {
        let truth = target.of(row) as u32;
        support[truth as usize] += target.sample_weight(row);
        for &(class, probability) in predicted.predictions.probabilities.listed(i) {
            ranks[class as usize].push((rank_of_probability(probability), class == truth, target.sample_weight(row)));
        }
    }
    let rows: f64 = support.iter().sum();
    let of_class = |class: usize, ranks| curves_of(Some(class), ranks, support[class], rows - support[class]);
    if target.classes() == 2 {
        let class = class_of_interest(target) as usize;
        return (of_class(class, ranks.swap_remove(class)).into_iter().collect(), None);
    }
    let pooled = curves_of(None, ranks.concat(), rows, rows * (target.classes() as f64 - 1.0));
    let mut curves: Vec<_> =
        parallel::map(ranks.into_iter().enumerate(), |(class, v)| of_class(class, v)).into_iter().flatten().collect();
    let is_other = |curve: &ClassCurves| curve.class != target.positive().map(|class| class as usize);
    curves.sort_by(|a, b| is_other(a).cmp(&is_other(b)).then(a.auc.total_cmp(&b.auc)));
    curves.truncate(MOST_CURVES);
    curves.sort_by_key(|curve| curve.class);
    (curves, pooled)
}

/// Of two classes: the positive one, or else the rarer.
fn class_of_interest(target: &Target) -> u32 {
    let TargetColumn::Classes { labels, positive, .. } = target.first() else { return 1 };
    positive.unwrap_or_else(|| u32::from(2 * labels.iter().filter(|&&class| class == 1).count() <= labels.len()))
}

/// `ranks` are (rank, is positive, weight) for the rows with a probability above 0. `None` if a side has no rows.
fn curves_of(
    class: Option<usize>,
    mut ranks: Vec<(u32, bool, f64)>,
    positives: f64,
    negatives: f64,
) -> Option<ClassCurves> {
    if positives == 0.0 || negatives == 0.0 {
        return None;
    }
    ranks.retain(|ranked| ranked.0 > 0);
    ranks.sort_unstable_by_key(|&(rank, is_positive, weight)| (rank, is_positive, weight.to_bits()));
    // The true and false positives at each threshold, from the highest down to none.
    let mut counts = Vec::new();
    let mut true_positives = 0.0;
    let mut predicted_positive = 0.0;
    for tied in ranks.chunk_by(|a, b| a.0 == b.0).rev() {
        true_positives += tied.iter().filter(|ranked| ranked.1).map(|ranked| ranked.2).sum::<f64>();
        predicted_positive += tied.iter().map(|ranked| ranked.2).sum::<f64>();
        counts.push([true_positives, predicted_positive - true_positives]);
    }
    if predicted_positive < (positives + negatives) * (1.0 - 1e-12) {
        counts.push([positives, negatives]);
    }
    let roc = counts.iter().map(|[tp, fp]| [fp / negatives, tp / positives]);
    let steps = counts.iter().map(|[tp, fp]| [tp / positives, tp / (tp + fp)]);
    let first_precision = counts[0][0] / (counts[0][0] + counts[0][1]);
    let steps: Vec<[f64; 2]> = std::iter::once([0.0, first_precision]).chain(steps).collect();
    Some(ClassCurves {
        class,
        roc: thinned(&std::iter::once([0.0; 2]).chain(roc).collect::<Vec<_>>()),
        auc: auc(ranks.iter().copied(), positives, negatives),
        average_precision: steps.windows(2).map(|pair| (pair[1][0] - pair[0][0]) * pair[1][1]).sum(),
        precision_recall: thinned(&steps),
        prevalence: positives / (positives + negatives),
    })
}

/// The ends of a curve, and points at even distances along it.
fn thinned(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    if points.len() <= MOST_POINTS {
        return points.to_vec();
    }
    let length = |pair: &[[f64; 2]]| (pair[1][0] - pair[0][0]).abs() + (pair[1][1] - pair[0][1]).abs();
    let stride = points.windows(2).map(length).sum::<f64>() / (MOST_POINTS - 2) as f64;
    let mut kept = vec![points[0]];
    let mut walked = 0.0;
    for pair in points[..points.len() - 1].windows(2) {
        walked += length(pair);
        if walked >= stride {
            kept.push(pair[1]);
            walked = 0.0;
        }
    }
    kept.extend(points.last());
    kept
}

/// How often the positive or rarer class of two, or else the predicted class, was the true one, in ten bins of probability.
pub fn calibration(target: &Target, predicted: &Predicted) -> Calibration {
    let class = (target.classes() == 2).then(|| class_of_interest(target));
    // Each row's weight, its probability, and whether the class was the true one.
    let mut bins: [Vec<[f64; 3]>; 10] = Default::default();
    for (i, &row) in predicted.rows.iter().enumerate() {
        let class = class.unwrap_or(predicted.predictions.values[i] as u32);
        let probability = predicted.predictions.probabilities.of_class(i, class);
        let entry = [target.sample_weight(row), probability, f64::from(target.of(row) as u32 == class)];
        bins[(rank_of_probability(probability) as usize / 100_000_000).min(9)].push(entry);
    }
    let bin = |rows: &Vec<[f64; 3]>| {
        let weights = rows.iter().map(|row| row[0]);
        let [share, observed] = [1, 2].map(|j| weighted_mean(rows.iter().map(|row| (row[j], row[0]))));
        let [low, high] = clopper_pearson(observed, effective_rows(weights.clone()));
        (CalibrationBin { rows: rows.len(), share, observed, low, high }, weights.sum::<f64>())
    };
    let bins: Vec<_> = bins.iter().filter(|rows| !rows.is_empty()).map(bin).collect();
    Calibration {
        class: class.map(|class| class as usize),
        mean_gap: weighted_mean(bins.iter().map(|(bin, weight)| ((bin.share - bin.observed).abs(), *weight))),
        bins: bins.into_iter().map(|(bin, _)| bin).collect(),
    }
}

/// With two classes: what predicting the positive or rarer one from each probability on would have given.
pub fn thresholds(tuning: &TuningRun, predicted: &Predicted) -> Option<Thresholds> {
    const STEPS: u32 = 100;
    let target = Some(tuning.target()).filter(|target| target.classes() == 2)?;
    let class = class_of_interest(target);
    let cost = |actual: u32, claimed: f64, all: f64| {
        claimed * target.costs().of(actual, class) + (all - claimed) * target.costs().of(actual, 1 - class)
    };
    // By the last threshold that they reach: the rows of the other class, and of this one.
    let mut reaching = [[0.0; 2]; STEPS as usize + 1];
    // The same in rows, whatever their weights, with this class first.
    let mut rows_reaching = [[0; 2]; STEPS as usize + 1];
    let [mut rows, mut flagged, mut flagged_in_use] = [[0; 2]; 3];
    for (i, &row) in predicted.rows.iter().enumerate() {
        let step =
            rank_of_probability(predicted.predictions.probabilities.of_class(i, class)) / (1_000_000_000 / STEPS);
        reaching[step as usize][usize::from(target.of(row) as u32 == class)] += target.sample_weight(row);
        let side = usize::from(target.of(row) as u32 != class);
        rows_reaching[step as usize][side] += 1;
        rows[side] += 1;
        flagged_in_use[side] += usize::from(predicted.predictions.values[i] as u32 == class);
    }
    let positives = Some(reaching.iter().map(|rows| rows[1]).sum::<f64>()).filter(|&rows| rows > 0.0)?;
    let negatives: f64 = reaching.iter().map(|rows| rows[0]).sum();
    let mut alarms = 0.0;
    let mut found = 0.0;
    let mut points = Vec::new();
    for step in (1..=STEPS).rev() {
        alarms += reaching[step as usize][0];
        found += reaching[step as usize][1];
        flagged = [0, 1].map(|side| flagged[side] + rows_reaching[step as usize][side]);
        points.push(ThresholdPoint {
            flagged,
            threshold: f64::from(step) / f64::from(STEPS),
            precision: defined(found / (found + alarms)),
            recall: found / positives,
            cost: (cost(class, found, positives) + cost(1 - class, alarms, negatives)) / (positives + negatives),
        });
    }
    points.reverse();
    let voting = tuning.chosen().voting;
    let train = &tuning.split.train;
    let by_weights = match (voting.class_weights, voting.probabilities) {
        (ClassWeights::Costs, _) => target.costs().threshold(class)?,
        (ClassWeights::Balanced, ProbabilityRule::Unweighted) => {
            let share = weighted_mean(
                train.iter().map(|&row| (f64::from(target.of(row) as u32 == class), target.sample_weight(row))),
            );
            voting.calibrator.map_or(share, |calibrator| calibrator.smoothed(share, 2))
        }
        (ClassWeights::Equal | ClassWeights::Balanced, _) => 0.5,
    };
    Some(Thresholds {
        class: class as usize,
        in_use: voting.threshold.unwrap_or(by_weights),
        rows,
        flagged_in_use,
        points,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_equal_those_of_scikit_learn() {
        // Two more rows, one of each side, have probability 0.
        let curves =
            curves_of(None, vec![(8, true, 1.0), (4, false, 1.0), (4, true, 1.0), (1, false, 1.0)], 3.0, 3.0).unwrap();
        let third = 1.0 / 3.0;
        assert_eq!(
            curves.roc,
            [[0.0, 0.0], [0.0, third], [third, 2.0 * third], [2.0 * third, 2.0 * third], [1.0, 1.0]]
        );
        assert!((curves.auc - 2.0 / 3.0).abs() < 1e-12);
        assert!((curves.average_precision - 0.7222222222222222).abs() < 1e-12);
    }

    #[test]
    fn a_long_curve_is_thinned_but_keeps_its_ends() {
        let roc =
            curves_of(None, (1..=5000).map(|rank| (rank, rank % 2 == 0, 1.0)).collect(), 2500.0, 2500.0).unwrap().roc;
        assert!((100..=MOST_POINTS).contains(&roc.len()));
        assert_eq!((roc[0], roc[roc.len() - 1]), ([0.0; 2], [1.0; 2]));
    }
}
