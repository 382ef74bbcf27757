//! A 95% confidence interval for a score, of the shape that suits its metric.

use super::{
    Moments,
    distributions::{NORMAL_95, beta_quantile, student_95},
};
use crate::tune::metrics::Metric;

/// The skew that single errors are taken to have at least, as a few dozen of them cannot show a long tail.
const LEAST_SKEW: f64 = 4.0;

/// How a loss varied under resampling.
#[derive(Debug, Clone, Copy)]
pub struct SamplingError {
    /// The moments of the resampled losses.
    pub losses: Moments,
    /// The units that were resampled.
    pub units: usize,
    /// The independent cases behind the score.
    pub cases: usize,
    /// What one more wrong case would add to a bounded loss.
    pub one_mistake: f64,
}

impl SamplingError {
    /// The ends of the interval around `score`; `None` if it rests on a single unit.
    pub fn interval(&self, metric: Metric, score: f64) -> Option<[f64; 2]> {
        let half_width = self.half_width();
        if self.units < 2 || !half_width.is_finite() {
            return None;
        }
        let loss = metric.loss(score).max(0.0);
        let ends = match metric.worst_loss() {
            Some(worst) => {
                let proportion = (loss / worst).min(1.0);
                // Korn and Graubard: as many trials as would make a binomial proportion vary this much. One more mistake
                // is counted in, since a rare class that happens to be all right does not vary at all.
                let mistake = self.one_mistake / worst;
                let smoothed = proportion + mistake;
                let variance = (half_width / (NORMAL_95 * worst)).powi(2);
                let trials = smoothed * (1.0 - smoothed) / (variance + mistake * mistake);
                let trials = if trials > 0.0 && trials < 1e10 { trials } else { self.cases as f64 };
                clopper_pearson(proportion, trials).map(|end| end * worst)
            }
            None if loss == 0.0 => [0.0, half_width],
            None => {
                // Errors are skewed: a sample that missed the large ones also looks steadier than it is.
                let least = if metric == Metric::MedianAe { 0.0 } else { LEAST_SKEW / (self.cases as f64).sqrt() };
                let skew_correction =
                    self.losses.skew.max(least) * (2.0 * NORMAL_95 * NORMAL_95 + 1.0) / 6.0 * self.losses.sd;
                let factor = |half_width: f64| libm::exp((half_width / loss).min(20.0));
                [loss / factor(half_width), loss * factor(half_width + skew_correction)]
            }
        };
        let [a, b] = ends.map(|end| metric.loss(end));
        Some([a.min(b).min(score), a.max(b).max(score)])
    }

    /// Half the width of a symmetric interval. The bootstrap of a few units understates their variance.
    pub fn half_width(&self) -> f64 {
        let units = self.units.max(2) as f64;
        student_95(self.units.saturating_sub(1)) * self.losses.sd * (units / (units - 1.0)).sqrt()
    }
}

/// The Clopper-Pearson interval of a proportion of so many trials.
pub fn clopper_pearson(proportion: f64, trials: f64) -> [f64; 2] {
    let yes = proportion * trials;
    let no = (1.0 - proportion) * trials;
    let low = if yes > 0.0 { beta_quantile(0.025, yes, no + 1.0) } else { 0.0 };
    [low, if no > 0.0 { beta_quantile(0.975, yes + 1.0, no) } else { 1.0 }]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampling_error(sd: f64, units: usize) -> SamplingError {
        SamplingError { losses: Moments { mean: 0.0, sd, skew: 0.0 }, units, cases: 10, one_mistake: 0.0 }
    }

    #[test]
    fn a_perfect_score_on_few_cases_has_a_wide_interval() {
        let [low, high] = sampling_error(0.0, 50).interval(Metric::F1, 1.0).unwrap();
        assert!((low - 0.025f64.powf(0.1)).abs() < 1e-9 && high == 1.0);
    }

    #[test]
    fn intervals_stay_where_their_metric_can_be() {
        assert!(sampling_error(5.0, 3).interval(Metric::Mae, 1.0).unwrap()[0] > 0.0);
        assert!(sampling_error(5.0, 3).interval(Metric::R2, 0.9).unwrap()[1] < 1.0);
        assert!(sampling_error(5.0, 3).interval(Metric::Mcc, -0.9).unwrap()[0] >= -1.0);
    }

    #[test]
    fn a_few_errors_leave_more_room_above_than_below() {
        let [low, high] = sampling_error(0.1, 10).interval(Metric::Mae, 1.0).unwrap();
        assert!(high > 1.15 / low, "{low}, {high}");
    }

    #[test]
    fn one_unit_gives_no_interval() {
        assert_eq!(sampling_error(0.0, 1).interval(Metric::Accuracy, 0.8), None);
    }
}
