//! The calibrator under which held-out rows' true classes are most likely, by Gauss-Newton steps on the log loss.

use crate::{
    basics::algebra::{Matrix, add_scaled, solve},
    data::sample::{Predictions, Target, effective_rows},
    knn::settings::Calibrator,
};

/// The logarithm of 1 over the temperature, the logit of the additive model's weight, and that of twice the smoothing.
type Parameters = [f64; 3];

/// Where the steps start. The first two have a normal prior around it, which decides where the rows are few.
const START: Parameters = [0.0, -2.0, -4.0];
const PRECISIONS: [f64; 2] = [4.0, 0.2];
const BOUNDS: Parameters = [3.0, 8.0, 14.0];
const MOST_STEPS: usize = 20;
const MOST_HALVINGS: i32 = 6;
/// The steps end once the summed loss falls by less.
const TOLERANCE: f64 = 0.02;

/// What was said of some rows that were not learned from.
pub struct HeldOutVotes {
    /// For one row after another, each class that has a probability: its share of the vote, and the additive model's.
    entries: Vec<[f64; 2]>,
    rows: Vec<HeldOutRow>,
    has_additive: bool,
}

/// One row of one target.
struct HeldOutRow {
    entries: std::ops::Range<usize>,
    /// Which entry is the true class's.
    truth: Option<usize>,
    classes: usize,
    weight: f64,
}

/// The loss with its prior, its gradient, and the sum of the products of each row's gradient with itself.
struct Objective {
    loss: f64,
    gradient: Vec<f64>,
    curvature: Matrix<f64>,
}

impl HeldOutVotes {
    /// Several targets share one calibrator.
    pub fn new(target: &Target, scored: &[u32], votes: &Predictions, additive: Option<&Predictions>) -> Self {
        let mut entries = Vec::new();
        let mut rows = Vec::new();
        // The weights add up to the rows that they are worth, which is what the prior is measured against.
        let weights = scored.iter().map(|&row| target.sample_weight(row));
        let per_weight = effective_rows(weights.clone()) / weights.sum::<f64>();
        let cells = (0..target.columns.len())
            .flat_map(|column| scored.iter().enumerate().map(move |(i, &row)| (column, i, row)));
        for (column, i, row) in cells {
            let Some(truth) = target.get(column, row).map(|class| class as u32) else { continue };
            let (votes, classes) = (&votes.of_target(column).probabilities, target.columns[column].classes());
            let start = entries.len();
            let place = match additive {
                None => {
                    entries.extend(votes.listed(i).iter().map(|&(_, share)| [share, share]));
                    votes.listed(i).iter().position(|entry| entry.0 == truth)
                }
                Some(additive) => {
                    let both = votes.of_all(i, classes).into_iter().zip(additive.probabilities.of_all(i, classes));
                    // A logarithm needs more than 0.
                    entries.extend(both.map(|(share, probability)| [share, probability.max(1e-12)]));
                    Some(truth as usize)
                }
            };
            let weight = per_weight * target.sample_weight(row);
            rows.push(HeldOutRow {
                entries: start..entries.len(),
                truth: place.map(|place| start + place),
                classes,
                weight,
            });
        }
        Self { entries, rows, has_additive: additive.is_some() }
    }

    /// That of the highest likelihood.
    pub fn calibrator(&self) -> Calibrator {
        let mut at = START;
        let mut objective = self.objective(at);
        for _ in 0..MOST_STEPS {
            let mut step = objective.gradient;
            solve(&mut objective.curvature, &mut step);
            let longest = step.iter().fold(2.0, |longest: f64, it| longest.max(it.abs()));
            let tried = (0..MOST_HALVINGS).map(|halvings| {
                let size = 2.0 / longest / 2f64.powi(halvings);
                let next = std::array::from_fn(|i| (at[i] - size * step[i]).clamp(-BOUNDS[i], BOUNDS[i]));
                (next, self.objective(next))
            });
            let Some((next, better)) = tried.into_iter().find(|it| it.1.loss < objective.loss) else { break };
            at = next;
            if objective.loss - better.loss < TOLERANCE {
                break;
            }
            objective = better;
        }
        self.calibrator_at(at)
    }

    fn calibrator_at(&self, [sharpness, weight, smoothing]: Parameters) -> Calibrator {
        let logistic = |logit: f64| 1.0 / (1.0 + libm::exp(-logit));
        Calibrator {
            additive_weight: if self.has_additive { logistic(weight) } else { 0.0 },
            temperature: libm::exp(-sharpness),
            smoothing: logistic(smoothing) / 2.0,
        }
    }

    fn objective(&self, at: Parameters) -> Objective {
        let calibrator = self.calibrator_at(at);
        let mut objective = prior(at, 2.0 * calibrator.smoothing);
        for row in &self.rows {
            let (probability, gradient) = self.of_row(&calibrator, row);
            objective.loss -= row.weight * libm::log(probability);
            add_scaled(&mut objective.gradient, row.weight, &gradient);
            (0..3).for_each(|i| add_scaled(objective.curvature.row_mut(i), row.weight * gradient[i], &gradient));
        }
        objective
    }

    /// The true class's probability, and the gradient of minus its logarithm.
    fn of_row(&self, calibrator: &Calibrator, row: &HeldOutRow) -> (f64, Parameters) {
        let Calibrator { additive_weight: weight, temperature, smoothing } = *calibrator;
        // A class's odds, and the derivatives of their logarithm by the first two parameters.
        let odds_of = |[share, additive]: [f64; 2]| {
            let mean = share + weight * (additive - share);
            let log = libm::log(mean) / temperature;
            (libm::exp(log), [log, weight * (1.0 - weight) * (additive - share) / mean / temperature])
        };
        let mut total = 0.0;
        let mut sums = [0.0; 2];
        let mut of_truth = (0.0, [0.0; 2]);
        for entry in row.entries.clone() {
            let (odds, derivatives) = odds_of(self.entries[entry]);
            total += odds;
            add_scaled(&mut sums, odds, &derivatives);
            if Some(entry) == row.truth {
                of_truth = (odds, derivatives);
            }
        }
        let share = of_truth.0 / total;
        let probability = calibrator.smoothed(share, row.classes);
        let through_share = |i: usize| (1.0 - smoothing) * share * (of_truth.1[i] - sums[i] / total);
        let by_smoothing = smoothing * (1.0 - 2.0 * smoothing) * (1.0 / row.classes as f64 - share);
        (probability, [through_share(0), through_share(1), by_smoothing].map(|derivative| -derivative / probability))
    }
}

/// That of the smoothing counts as one more row that only smoothing explains, and one that it does not, as in
/// Laplace's rule of succession. So it is never much below 1 over the rows.
fn prior(at: Parameters, twice_smoothing: f64) -> Objective {
    let gradient = |i: usize| PRECISIONS[i] * (at[i] - START[i]);
    let spread = twice_smoothing * (1.0 - twice_smoothing);
    // A logit has little curvature far out, where a step would then overshoot.
    let curvatures = [PRECISIONS[0], PRECISIONS[1], 0.5];
    Objective {
        loss: (0..2).map(|i| gradient(i) * (at[i] - START[i]) / 2.0).sum::<f64>() - libm::log(spread),
        gradient: vec![gradient(0), gradient(1), 2.0 * twice_smoothing - 1.0],
        curvature: Matrix::from_fn(3, 3, |i, j| if i == j { curvatures[i] } else { 0.0 }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        basics::Random,
        data::sample::{Probabilities, TargetColumn},
    };

    /// Rows of four classes, whose true class is drawn from what this calibrator makes of random votes.
    fn drawn_by(calibrator: Calibrator, rows: usize) -> HeldOutVotes {
        let mut random = Random::new(0, "calibration");
        let [mut votes, mut additive] = [(); 2].map(|()| Probabilities::default());
        let to_shares = |values: [f64; 4]| values.map(|value| value / values.iter().sum::<f64>());
        let mut truths = Vec::new();
        for _ in 0..rows {
            let shares = to_shares([random.uniform(), random.uniform(), random.below(2) as f64, 0.0]);
            let probabilities = to_shares([(); 4].map(|()| random.uniform().powi(3)));
            votes.push((0..).zip(shares).filter(|entry| entry.1 > 0.0));
            additive.push((0..).zip(probabilities));
            let weight = calibrator.additive_weight;
            let mean = |class: usize| (1.0 - weight) * shares[class] + weight * probabilities[class];
            let scaled = to_shares(std::array::from_fn(|class| mean(class).powf(1.0 / calibrator.temperature)));
            let mut left = random.uniform();
            let is_drawn = |&share: &f64| {
                left -= calibrator.smoothed(share, 4);
                left < 0.0
            };
            truths.push(scaled.iter().position(is_drawn).unwrap() as u32);
        }
        let [votes, additive] =
            [votes, additive].map(|probabilities| Predictions { probabilities, ..Predictions::default() });
        let target = TargetColumn::of_labels(truths, 4, None).into();
        HeldOutVotes::new(
            &target,
            &Vec::from_iter(0..rows as u32),
            &votes,
            (calibrator.additive_weight > 0.0).then_some(&additive),
        )
    }

    #[test]
    fn the_calibrator_behind_the_rows_is_found() {
        for (additive_weight, temperature, smoothing) in [(0.0, 0.5, 0.1), (0.0, 2.0, 0.02), (0.4, 0.6, 0.05)] {
            let found = drawn_by(Calibrator { additive_weight, temperature, smoothing }, 30_000).calibrator();
            assert!((found.additive_weight - additive_weight).abs() < 0.02, "{found:?}");
            assert!((found.temperature / temperature - 1.0).abs() < 0.07, "{found:?}");
            assert!((found.smoothing - smoothing).abs() < 0.015, "{found:?}");
        }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let votes = drawn_by(Calibrator { additive_weight: 0.3, temperature: 0.7, smoothing: 0.1 }, 50);
        let at = [0.3, -0.5, -1.0];
        let objective = votes.objective(at);
        for (i, found) in objective.gradient.iter().enumerate() {
            let mut moved = at;
            moved[i] += 1e-7;
            assert!((found - (votes.objective(moved).loss - objective.loss) / 1e-7).abs() < 1e-4, "{i}");
        }
    }
}
