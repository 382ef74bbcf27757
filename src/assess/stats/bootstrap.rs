//! Resampling of predictions, in units that can be taken as independent.

use super::{Moments, SamplingError, distributions::NORMAL_95, quantile, sorted};
use crate::{
    assess::results::Interval,
    basics::{Random, algebra::dot, parallel},
    data::{
        sample::{Predictions, Target, TargetColumn, effective_rows},
        split::Constraint,
    },
    tune::metrics::{Metric, Scorer},
};

/// More rows or groups are pooled at random into this many units, which are as independent and far cheaper.
const MOST_UNITS: usize = 256;
/// So few periods or groups say little about how much those vary.
pub const FEW_UNITS: usize = 5;
const MOST_RESAMPLES: usize = 1000;
const FEWEST_RESAMPLES: usize = 100;
/// The scoring steps that one comparison may take.
const STEPS: usize = 200_000_000;

/// Resamples of some rows. Every model is scored on the same ones, so comparisons are paired.
pub struct Bootstrap<'a> {
    target: &'a Target,
    rows: Vec<u32>,
    units: Vec<Vec<u32>>,
    /// The rows, groups or spans of time that the units were pooled from.
    independent: usize,
    /// For each resample, how often each unit was drawn.
    resamples: Vec<Vec<f64>>,
}

/// One model's loss under any resample.
#[derive(Debug, Clone)]
pub struct ResampledScorer {
    scorer: Scorer,
    metric: Metric,
    /// Its loss without resampling.
    pub loss: f64,
    /// The loss on the bootstrap's own rows, and the factor on departures from it.
    own_loss: f64,
    shrink: f64,
}

impl<'a> Bootstrap<'a> {
    pub fn new(target: &'a Target, rows: &[u32], constraint: Constraint, random: &mut Random) -> Self {
        let (units, independent) = units(rows, constraint, random);
        let resample = |_| {
            let mut counts = vec![0.0; units.len()];
            (0..units.len()).for_each(|_| counts[random.below(units.len())] += 1.0);
            counts
        };
        let resamples = (0..MOST_RESAMPLES).map(resample).collect();
        Self { target, rows: rows.to_vec(), units, independent, resamples }
    }

    /// A model, by its predictions for the rows in each of some repeats. A row's repeats are drawn together.
    pub fn scorer(&self, metric: Metric, repeats: &[Predictions]) -> ResampledScorer {
        let scorer = Scorer::new(metric, self.target, &self.rows, &repeats.iter().collect::<Vec<_>>(), &self.units);
        let loss = metric.loss(scorer.score(&vec![1.0; self.units.len()]));
        ResampledScorer { scorer, metric, loss, own_loss: loss, shrink: 1.0 }
    }

    /// As many resamples as can be afforded if each takes `cost` steps to score.
    pub fn resamples(&self, cost: usize) -> &[Vec<f64>] {
        &self.resamples[..(STEPS / cost.max(1)).clamp(FEWEST_RESAMPLES, MOST_RESAMPLES)]
    }

    /// Each model's loss in each resample.
    pub fn losses(&self, scorers: &[&ResampledScorer]) -> Vec<Vec<f64>> {
        let resamples = self.resamples(scorers.iter().map(|scorer| scorer.cost()).sum());
        scorers.iter().map(|scorer| of_each(resamples, &|counts| scorer.loss_in_bag(counts))).collect()
    }

    /// How the resampled `losses` of these predictions vary, where their scorer has this `shrink`.
    pub fn sampling_error(
        &self,
        metric: Metric,
        losses: &[f64],
        predictions: &Predictions,
        shrink: f64,
    ) -> SamplingError {
        let one_mistake = metric.worst_loss().map_or(0.0, |_| self.one_mistake(metric, predictions) * shrink * shrink);
        let cases = (self.independent as f64 * self.efficiency()).round().max(1.0) as usize;
        SamplingError { losses: Moments::of(losses), units: self.units.len(), cases, one_mistake }
    }

    fn weights(&self) -> impl Iterator<Item = f64> + Clone {
        self.rows.iter().map(|&row| self.target.sample_weight(row))
    }

    /// What a row is worth, in equally weighted ones.
    fn efficiency(&self) -> f64 {
        effective_rows(self.weights()) / self.rows.len() as f64
    }

    /// The interval around `value`, a difference of two losses that came out as `a - b` in the resamples.
    pub fn difference(&self, value: f64, a: &[f64], b: &[f64]) -> Option<Interval> {
        // Equal losses that were summed in another order differ by rounding error.
        let exact = |difference: f64, loss: f64| if difference.abs() <= 1e-12 * loss.abs() { 0.0 } else { difference };
        let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| exact(a - b, *b)).collect();
        let value = exact(value, Moments::of(b).mean);
        let half_width =
            SamplingError { losses: Moments::of(&differences), units: self.units.len(), cases: 0, one_mistake: 0.0 }
                .half_width();
        let interval = Interval { value, low: value - half_width, high: value + half_width };
        (self.units.len() > 1 && (interval.high - interval.low).is_finite()).then_some(interval)
    }

    /// The p-value of the difference between two models' scores: how often it is as large when each unit's two
    /// predictions are swapped at random.
    pub fn permutation_test(&self, metric: Metric, both: [&Predictions; 2], random: &mut Random) -> f64 {
        let mut joined = both[0].clone();
        (0..self.rows.len()).for_each(|i| joined.push_from(both[1], i));
        let of_second = self.units.iter().map(|unit| unit.iter().map(|i| i + self.rows.len() as u32).collect());
        let units: Vec<Vec<u32>> = self.units.iter().cloned().chain(of_second).collect();
        let scorer = Scorer::new(metric, self.target, &self.rows.repeat(2), &[&joined], &units);
        let gap = |keeps: &[f64]| {
            let swaps: Vec<f64> = keeps.iter().map(|keep| 1.0 - keep).collect();
            (scorer.score(&[keeps, &swaps].concat()) - scorer.score(&[&swaps, keeps].concat())).abs()
        };
        let draw = |_| self.units.iter().map(|_| random.below(2) as f64).collect();
        let draws: Vec<Vec<f64>> = (0..self.resamples(scorer.cost()).len()).map(draw).collect();
        // Equal gaps that were summed in another order differ by rounding error.
        let observed = gap(&vec![1.0; self.units.len()]) * (1.0 - 1e-9);
        let as_large = of_each(&draws, &gap).into_iter().filter(|&it| it >= observed || it.is_nan()).count();
        (as_large + 1) as f64 / (draws.len() + 1) as f64
    }

    /// The weighted mean of a value for each row, with its interval.
    pub fn mean(&self, values: &[f64]) -> Option<Interval> {
        let weights: Vec<f64> = self.weights().collect();
        let by_unit = |of: &dyn Fn(usize) -> f64| {
            Vec::from_iter(self.units.iter().map(|unit| unit.iter().map(|&i| of(i as usize)).sum::<f64>()))
        };
        let (sums, sizes) = (by_unit(&|i| weights[i] * values[i]), by_unit(&|i| weights[i]));
        let mean = |counts: &[f64]| dot(&sums, counts) / dot(&sizes, counts);
        let means = of_each(&self.resamples, &mean);
        self.percentile_difference(mean(&vec![1.0; sums.len()]), &means, &vec![0.0; means.len()])
    }

    /// A [`Bootstrap::difference`] with ends that follow the resamples' percentiles. A single outlier then stretches only the end
    /// that it lies towards, and does not hide which model is better.
    pub fn percentile_difference(&self, value: f64, a: &[f64], b: &[f64]) -> Option<Interval> {
        let half_width = self.difference(value, a, b)?.high - value;
        let differences = sorted(a.iter().zip(b).map(|(a, b)| a - b).filter(|difference| difference.is_finite()));
        let Moments { mean, sd, .. } = Moments::of(&differences);
        let end = |probability| {
            if sd > 0.0 { (quantile(&differences, probability) - mean) / (NORMAL_95 * sd) * half_width } else { 0.0 }
        };
        Some(Interval { value, low: value + end(0.025).min(0.0), high: value + end(0.975).max(0.0) })
    }

    /// What the loss would grow by if one more row, group or span of time were wrong, either way, about the class that
    /// the score knows least of.
    fn one_mistake(&self, metric: Metric, predictions: &Predictions) -> f64 {
        // Of several targets, the first stands for any. Two more rows are made of one that has it.
        let Some(&spare) = self.target.present(0, &self.rows).first() else { return 0.0 };
        let mut target = self.target.take(&[&self.rows[..], &[spare; 2]].concat()).only(0);
        let TargetColumn::Classes { ref mut labels, count, positive, .. } = target.columns[0] else { return 0.0 };
        let rows = self.rows.len();
        labels.truncate(rows);
        let mut support = vec![0; count];
        labels.iter().for_each(|&class| support[class as usize] += 1);
        let by_size = |class: &u32| support[*class as usize];
        let rarest = (0..count as u32).filter(|class| by_size(class) > 0).min_by_key(by_size);
        let rare = positive.filter(|_| metric.is_of_positive_class()).or(rarest).unwrap_or(0);
        let common = (0..count as u32).filter(|&class| class != rare).max_by_key(by_size).unwrap_or(rare);
        let mut predictions = predictions.clone();
        for (truth, predicted) in [(rare, common), (common, rare)] {
            labels.push(truth);
            predictions.values.push(predicted.into());
            if !predictions.probabilities.is_empty() {
                predictions.probabilities.push([(predicted, 1.0)]);
            }
        }
        // A mistake is as likely to be made in a row as that row is heavy.
        let typical = self.weights().sum::<f64>() / rows as f64 / self.efficiency();
        target.weights.iter_mut().for_each(|weights| weights[rows..].fill(typical));
        let all = (0..rows as u32 + 2).collect::<Vec<_>>();
        let bins = [all[..rows].to_vec(), vec![all[rows]], vec![all[rows + 1]]];
        let scorer = Scorer::new(metric, &target, &all, &[&predictions], &bins);
        let size = (rows / self.independent) as f64;
        let loss = |missed, claimed| metric.loss(scorer.score(&[1.0, missed, claimed]));
        (loss(size, 0.0).max(loss(0.0, size)) - loss(0.0, 0.0)).max(0.0) / self.target.columns.len() as f64
    }
}

impl ResampledScorer {
    /// The same model, known to have `loss` on more rows, whose standard error is `shrink` times that of the bootstrap's.
    pub fn rescaled(self, loss: f64, shrink: f64) -> Self {
        Self { loss, shrink, ..self }
    }

    /// Its loss when each unit counts so many times.
    pub fn loss_in_bag(&self, counts: &[f64]) -> f64 {
        self.loss + self.shrink * (self.metric.loss(self.scorer.score(counts)) - self.own_loss)
    }

    /// The same as a score.
    pub fn score_in_bag(&self, counts: &[f64]) -> f64 {
        self.metric.loss(self.loss_in_bag(counts))
    }

    /// Its loss on the units that a resample did not draw.
    pub fn loss_out_of_bag(&self, counts: &[f64]) -> f64 {
        self.loss_in_bag(&counts.iter().map(|&count| f64::from(count == 0.0)).collect::<Vec<_>>())
    }

    /// The same for each resample.
    pub fn out_of_bag_losses(&self, resamples: &[Vec<f64>]) -> Vec<f64> {
        of_each(resamples, &|counts| self.loss_out_of_bag(counts))
    }

    /// About how many steps a loss takes.
    pub fn cost(&self) -> usize {
        self.scorer.cost()
    }
}

/// A number for each resample.
pub fn of_each(resamples: &[Vec<f64>], number: &(dyn Fn(&[f64]) -> f64 + Sync)) -> Vec<f64> {
    parallel::map(resamples.chunks(50), |some| some.iter().map(|counts| number(counts)).collect::<Vec<_>>()).concat()
}

/// The number of rows, groups or spans of time among these rows that count as independent.
pub fn independent_units(rows: &[u32], constraint: Constraint) -> usize {
    clusters(rows, constraint, &mut Vec::new()).len()
}

/// Units as indices into `rows`, and the number of independent things in them.
fn units(rows: &[u32], constraint: Constraint, random: &mut Random) -> (Vec<Vec<u32>>, usize) {
    let mut order = Vec::new();
    let mut clusters = clusters(rows, constraint, &mut order);
    random.shuffle(&mut clusters);
    let mut units = vec![Vec::new(); clusters.len().min(MOST_UNITS)];
    clusters.iter().enumerate().for_each(|(i, cluster)| units[i % MOST_UNITS].extend_from_slice(cluster));
    (units, clusters.len())
}

/// The indices into `rows` of each independent thing. They are kept in `order`.
fn clusters<'a>(rows: &[u32], constraint: Constraint, order: &'a mut Vec<u32>) -> Vec<&'a [u32]> {
    *order = (0..rows.len() as u32).collect();
    let row = |i: &u32| rows[*i as usize] as usize;
    match constraint {
        Constraint::None => order.chunks(1).collect(),
        Constraint::Groups(groups) => {
            order.sort_by_key(|i| groups[row(i)]);
            order.chunk_by(|a, b| groups[row(a)] == groups[row(b)]).collect()
        }
        // Errors that are close in time are alike, so whole spans are drawn.
        Constraint::Times(times) => {
            order.sort_by(|a, b| times[row(a)].total_cmp(&times[row(b)]));
            let order = &*order;
            let spans = rows.len().isqrt().clamp(10, 30);
            let span_of = |i: &u32| order.partition_point(|j| times[row(j)] < times[row(i)]) * spans / rows.len();
            order.chunk_by(|a, b| span_of(a) == span_of(b)).collect()
        }
        // Groups of a row or two are copies, and leave most of the dependence to time. So do a few times.
        Constraint::GroupsInTime(groups, times) => {
            let are_small = 2 * independent_units(rows, Constraint::Groups(groups)) > rows.len();
            let by_time = are_small || independent_units(rows, Constraint::Times(times)) < FEW_UNITS;
            clusters(rows, if by_time { Constraint::Times(times) } else { Constraint::Groups(groups) }, order)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread_of_mae(errors: &[f64], constraint: Constraint, repeats: usize) -> f64 {
        let target = TargetColumn::Values(vec![0.0; errors.len()]).into();
        let rows = (0..errors.len() as u32).collect::<Vec<_>>();
        let bootstrap = Bootstrap::new(&target, &rows, constraint, &mut Random::new(0, "test"));
        let predictions = vec![Predictions { values: errors.to_vec(), ..Predictions::default() }; repeats];
        Moments::of(&bootstrap.losses(&[&bootstrap.scorer(Metric::Mae, &predictions)])[0]).sd
    }

    #[test]
    fn pooled_rows_give_the_standard_error_of_single_ones() {
        let errors: Vec<f64> = (0..10_000).map(|i| f64::from(i % 2)).collect();
        assert!((spread_of_mae(&errors, Constraint::None, 1) / 0.005 - 1.0).abs() < 0.12);
    }

    #[test]
    fn one_outlier_does_not_hide_the_better_model() {
        let target = TargetColumn::Values(vec![0.0; 200]).into();
        let rows = (0..200).collect::<Vec<_>>();
        let bootstrap = Bootstrap::new(&target, &rows, Constraint::None, &mut Random::new(0, "test"));
        let [wild, steady] = [[vec![2.0; 199], vec![2000.0]].concat(), vec![1.0; 200]]
            .map(|values| bootstrap.scorer(Metric::Mae, &[Predictions { values, ..Predictions::default() }]));
        let losses = bootstrap.losses(&[&wild, &steady]);
        let difference = bootstrap.percentile_difference(wild.loss - steady.loss, &losses[0], &losses[1]).unwrap();
        assert!(difference.low > 0.0 && difference.high > 25.0, "{difference:?}");
    }

    #[test]
    fn repeats_and_rows_of_one_group_or_time_are_no_new_evidence() {
        let groups: Vec<u32> = (0..200).map(|i| i / 20).collect();
        let times: Vec<f64> = groups.iter().map(|&group| f64::from(group)).collect();
        let errors: Vec<f64> = times.iter().map(|time| time % 2.0).collect();
        assert_eq!(spread_of_mae(&errors, Constraint::None, 5), spread_of_mae(&errors, Constraint::None, 1));
        for constraint in [Constraint::Groups(&groups), Constraint::Times(&times)] {
            assert!((spread_of_mae(&errors, constraint, 1) / (0.5 / 10f64.sqrt()) - 1.0).abs() < 0.1);
        }
    }
}
