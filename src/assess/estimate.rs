//! The score to expect on new rows, and the verdict on each requirement.

use super::{
    Comparison, Predicted, TuningRun,
    bias_correction::{BiasCorrection, CorrectedLoss},
    holdouts::{Holdout, collect, join},
    new_rows::NewRows,
    stats::{Bootstrap, FEW_UNITS, clopper_pearson, independent_units},
};
use crate::{
    assess::results::{Estimate, EstimateMethod, Requirement, defined},
    basics::{Random, parallel},
    data::{
        sample::{Predictions, Target, TargetColumn, gather},
        split::{Constraint, SortedKeys, Split},
    },
    knn::settings::Projection,
    tune::metrics::Metric,
};

/// How many times the final model's gain over a fold's an interval allows for.
const GAIN_ALLOWANCE: f64 = 1.5;
/// The final model's further networks gain about as much as doubling the rows so often would.
const DOUBLINGS_OF_ENSEMBLE: f64 = 0.3;

/// The estimate of the first metric and of each required one, where it is defined.
pub struct Estimates(Vec<Estimate>);

impl Estimates {
    pub fn of(&self, metric: Metric) -> Option<&Estimate> {
        self.0.iter().find(|estimate| estimate.metric == metric)
    }

    /// The verdict on each (metric, limit).
    pub fn requirements(&self, required: &[(Metric, f64)]) -> Vec<Requirement> {
        required.iter().map(|&(metric, limit)| requirement(metric, limit, self.of(metric).map(|it| it.value))).collect()
    }
}

/// From all the rows that stand for new ones.
pub fn estimates(tuning: &TuningRun, correction: Option<&BiasCorrection>, test: Option<&Predicted>) -> Estimates {
    let mut all = match (correction.filter(|_| !tuning.only_test_rows_count()), test) {
        (Some(correction), test) => on_all_rows(correction, test),
        (None, Some(test)) => on_test_rows(tuning, test),
        (None, None) => Vec::new(),
    };
    let scored = scored_rows(tuning);
    all.retain(|estimate| lacking_class(tuning, estimate.metric, &scored).is_none());

    let rows = NewRows::of_split(tuning);
    let like = match () {
        () if tuning.dataset.has_test_file() => "those of the test file",
        () if !tuning.recipe.plan.shuffle && !tuning.split.test.is_empty() => "the data’s last rows",
        () => "the data’s",
    };
    let described = |it| Estimate { applies_to: rows.applies_to(), new_rows: rows.describe(like), ..it };
    Estimates(all.into_iter().map(described).collect())
}

/// The rows that the estimate rests on.
fn scored_rows(tuning: &TuningRun) -> Vec<u32> {
    let Split { train, test, folds } = tuning.split;
    let Some(folds) = folds.as_ref().filter(|_| !tuning.only_test_rows_count()) else { return test.clone() };
    if let Some(positions) = &tuning.tuned.sampled {
        return [gather(train, positions), test.clone()].concat();
    }
    let validated = train.iter().zip(&folds.repeats[0]).filter(|(_, fold)| folds.validated().contains(fold));
    validated.map(|(row, _)| row).chain(test).copied().collect()
}

/// The number of their distinct times, if the rows were split by time.
pub fn scored_periods(tuning: &TuningRun) -> Option<usize> {
    let times = tuning.dataset.times.as_ref()?;
    Some(SortedKeys::new(&gather(times, &scored_rows(tuning))).distinct())
}

/// A class of the training rows that the metric needs, and these rows lack. A score would pass over it in silence.
pub fn lacking_class(tuning: &TuningRun, metric: Metric, rows: &[u32]) -> Option<u32> {
    let [TargetColumn::Classes { labels, count, positive, .. }] = &tuning.target().columns[..] else { return None };
    let mut is_lacking = vec![false; *count];
    tuning.split.train.iter().for_each(|&row| is_lacking[labels[row as usize] as usize] = true);
    rows.iter().for_each(|&row| is_lacking[labels[row as usize] as usize] = false);
    (0..*count as u32).find(|&class| is_lacking[class as usize] && metric.needs_class(class, *positive))
}

fn on_test_rows(tuning: &TuningRun, test: &Predicted) -> Vec<Estimate> {
    let scored = (tuning.target(), &test.rows[..], &test.predictions);
    let estimate = |metric| held_out(metric, scored, tuning.constraint(), tuning.random("test resamples"));
    tuning.estimated_metrics().into_iter().filter_map(estimate).map(|it| widened(tuning, test, it)).collect()
}

/// A few test periods or groups cannot show how much they vary. Then the cross-validated ones show it for them.
fn widened(tuning: &TuningRun, test: &Predicted, estimate: Estimate) -> Estimate {
    let constraint = tuning.constraint();
    let units_of = |rows: &[u32]| independent_units(rows, constraint) as f64;
    let metric = estimate.metric;
    let ends = || {
        let out_of_fold = tuning.store.out_of_fold.as_ref()?;
        let is_dependent = !matches!(constraint, Constraint::None);
        (is_dependent && units_of(&test.rows) < FEW_UNITS as f64).then_some(())?;
        let rows = [&out_of_fold.rows[..], &test.rows].concat();
        let predictions = join([&out_of_fold.of(tuning.tuned.chosen)[0], &test.predictions]);
        let pooled =
            held_out(metric, (tuning.target(), &rows, &predictions), constraint, tuning.random("all periods"))?;
        let factor = (units_of(&rows) / units_of(&test.rows)).sqrt();
        let worst = metric.worst_loss().unwrap_or(f64::INFINITY);
        let within_range = |score: f64| metric.loss(metric.loss(score).clamp(0.0, worst));
        Some([pooled.low?, pooled.high?].map(|end| within_range(estimate.value + factor * (end - pooled.value))))
    };
    let Some([low, high]) = ends() else { return estimate };
    let low = Some(estimate.low.map_or(low, |own| own.min(low)));
    let high = Some(estimate.high.map_or(high, |own| own.max(high)));
    Estimate { low, high, ..estimate }
}

/// The score of predictions for rows that the model had not seen, with its interval.
pub fn held_out(
    metric: Metric,
    (target, rows, predictions): (&Target, &[u32], &Predictions),
    constraint: Constraint,
    mut random: Random,
) -> Option<Estimate> {
    let value = defined(metric.score(target, rows, predictions, None))?;
    let is_binomial = metric.counts_hits() && !target.are_several() && target.weights.is_none();
    let (ends, groups) = if is_binomial && matches!(constraint, Constraint::None) {
        (Some(clopper_pearson(value, rows.len() as f64)), None)
    } else {
        let bootstrap = Bootstrap::new(target, rows, constraint, &mut random);
        let losses = bootstrap.losses(&[&bootstrap.scorer(metric, std::slice::from_ref(predictions))]);
        (
            bootstrap.sampling_error(metric, &losses[0], predictions, 1.0).interval(metric, value),
            constraint.groups().map(|groups| distinct_groups(groups, rows)),
        )
    };
    let [low, high] = defined_ends(ends);
    Some(Estimate { low, high, groups, ..Estimate::new(metric, value, EstimateMethod::Test, rows.len()) })
}

/// The metric over the out-of-fold and the test predictions together, with the former corrected for selection bias.
fn on_all_rows(correction: &BiasCorrection, test: Option<&Predicted>) -> Vec<Estimate> {
    let comparison = correction.comparison;
    let Comparison { tuning, out_of_fold, .. } = comparison;
    let none = Predictions::default();
    let (test_rows, tested) = test.map_or((&[][..], &none), |test| (&test.rows, &test.predictions));
    let validated = out_of_fold.validated.len();
    let share = validated as f64 / (validated + test_rows.len()) as f64;

    // Where the out-of-fold predictions are a sample, the test rows are sampled alike.
    let wanted = (test_rows.len() * out_of_fold.rows.len()).div_ceil(validated);
    let drawn = tuning.random("pooled test rows").subset(test_rows.len(), wanted);
    let drawn_rows = gather(test_rows, &drawn);
    let drawn = collect(drawn.iter().map(|&i| (tested, i as usize)));
    let rows = [&out_of_fold.rows[..], &drawn_rows].concat();
    let repeats: Vec<Predictions> = comparison.chosen().iter().map(|repeat| join([repeat, &drawn])).collect();
    let bootstrap = Bootstrap::new(tuning.target(), &rows, tuning.constraint(), &mut tuning.random("pooled resamples"));

    let gains = gains_of_final_model(correction);
    let picked = tuning.tuned.candidates.len() > 1;
    let method = match test {
        Some(_) => EstimateMethod::TestAndCrossValidation,
        None if picked => EstimateMethod::CorrectedCrossValidation,
        None => EstimateMethod::CrossValidation,
    };
    let estimate = |(&CorrectedLoss { metric, loss, optimism, .. }, gain): (&CorrectedLoss, f64)| {
        let loss_on = |rows, predictions| metric.loss(metric.score(tuning.target(), rows, predictions, None));
        // Each part moves the pooled loss by what its own loss on all its rows differs from that on the sample.
        let of_folds = loss - comparison.bootstrap.scorer(metric, comparison.chosen()).loss;
        let of_test = defined(loss_on(test_rows, tested) - loss_on(&drawn_rows, &drawn)).unwrap_or(0.0);
        let scorer = bootstrap.scorer(metric, &repeats);
        let loss = defined(scorer.loss + share * of_folds + (1.0 - share) * of_test)?;
        let loss = loss.clamp(0.0, metric.worst_loss().unwrap_or(f64::INFINITY));
        // Out-of-bag losses vary 1.3 times as much as in-bag ones. Out-of-fold predictions need that room: they share
        // training rows, and come from smaller models than the final one.
        let scorer = scorer.rescaled(loss, comparison.shrink());
        let losses = scorer.out_of_bag_losses(bootstrap.resamples(scorer.cost()));
        let error = bootstrap.sampling_error(metric, &losses, &repeats[0], comparison.shrink());
        // Sampling error shrinks with the rows and this gain does not, so on large data it sets the good end.
        let allow_for_gain = |end: f64| match loss - metric.loss(end) {
            better if better > 0.0 => metric.loss((loss - better.hypot(GAIN_ALLOWANCE * gain)).max(0.0)),
            _ => end,
        };
        let [low, high] = defined_ends(error.interval(metric, metric.loss(loss)).map(|ends| ends.map(allow_for_gain)));
        Some(Estimate {
            low,
            high,
            groups: tuning.groups.map(|groups| distinct_groups(groups, &rows)),
            optimism: picked.then_some(optimism),
            ..Estimate::new(
                metric,
                metric.loss(loss),
                method,
                (comparison.effective_rows() as f64 / share).round() as usize,
            )
        })
    };
    correction.losses.iter().zip(gains).filter_map(estimate).collect()
}

/// For each metric, how much less the final model may lose than a fold's, as it has more rows. That is extrapolated
/// from what a fold's model loses with half of its rows.
fn gains_of_final_model(correction: &BiasCorrection) -> Vec<f64> {
    let tuning = correction.comparison.tuning;
    let folds = &correction.comparison.out_of_fold.folds;
    if matches!(tuning.constraint(), Constraint::Times(_)) {
        return vec![0.0; correction.losses.len()];
    }
    let holdouts = Holdout::enough(tuning, folds, tuning.store.budget.gain_rows()).0;
    let predict = |holdout: &Holdout| {
        [0, 1].map(|halvings| holdout.model(tuning, halvings).predict(&tuning.dataset.features, &holdout.validation))
    };
    let parts = parallel::map_in_tasks(tuning.jobs_per_task(), &holdouts, predict);
    let rows: Vec<u32> = holdouts.iter().flat_map(|holdout| holdout.validation.clone()).collect();
    let both = [0, 1].map(|i| join(parts.iter().map(|part| &part[i])));
    let doublings =
        libm::log2((tuning.split.train.len() + tuning.split.test.len()) as f64 / folds.fewest_train_rows() as f64);
    let has_networks = tuning.chosen().feature_space.projection == Projection::Neural;
    let doublings = doublings + if has_networks { DOUBLINGS_OF_ENSEMBLE } else { 0.0 };
    let gain = |&CorrectedLoss { metric, loss, .. }: &CorrectedLoss| {
        let [whole, half] = both.each_ref().map(|it| metric.loss(metric.score(tuning.target(), &rows, it, None)));
        (loss * (1.0 - libm::pow(whole / half, doublings))).max(0.0)
    };
    correction.losses.iter().map(gain).collect()
}

pub fn requirement(metric: Metric, limit: f64, value: Option<f64>) -> Requirement {
    // A score that equals its limit meets it, however the two were rounded.
    let slack = 1e-12 * limit.abs();
    let meets = |value: f64| if metric.lower_is_better() { value <= limit + slack } else { value >= limit - slack };
    Requirement { metric, limit, value, met: value.is_some_and(meets) }
}

fn distinct_groups(groups: &[u32], rows: &[u32]) -> usize {
    independent_units(rows, Constraint::Groups(groups))
}

fn defined_ends(ends: Option<[f64; 2]>) -> [Option<f64>; 2] {
    ends.filter(|ends| ends.iter().all(|end| end.is_finite())).map_or([None; 2], |ends| ends.map(Some))
}
