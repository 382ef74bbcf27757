//! The chosen candidate's score on other kinds of new rows than the estimate is for.

use super::{
    TuningRun,
    dependence::{COPIES_RATIO, Cause, Dependence, times_of},
    estimate,
    new_rows::{INDEPENDENT, NewRows, lines_to_follow, naming},
    results::{Estimate, EstimateMethod},
};
use crate::{
    basics::Silent,
    data::{
        sample::gather,
        split::{Constraint, FoldCount, FoldKind, Folds, Plan, SplitInput, joined},
    },
    knn::{preprocess::only_scales, settings::Settings},
    tune::Validation,
};

const MOST_SCORED: usize = 5000;
/// The folds, where each has to learn a distance.
const SLOW_FOLDS: usize = 5;

/// Another kind of new rows, and the split that stands for it.
struct Alternative {
    rows: NewRows,
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
    fix: Option<String>,
}

/// Those that differ clearly from `headline`.
pub fn other_estimates(tuning: &TuningRun, headline: &Estimate) -> Vec<Estimate> {
    let stricter = tuning.about.dependence.iter().filter(|it| tuning.is_reached_by(it)).map(|it| following(tuning, it));
    let alternatives: Vec<Alternative> =
        as_given(tuning).into_iter().chain(by_time_alone(tuning)).chain(stricter).collect();
    if !alternatives.is_empty() {
        tuning.progress.begin("Scoring other kinds of new rows", 0);
    }
    alternatives.into_iter().filter_map(|it| scored(tuning, it)).filter(|other| differs(headline, other)).collect()
}

/// The split as the experiment gave it, if a dependence changed that.
fn as_given(tuning: &TuningRun) -> Option<Alternative> {
    tuning.followed().next()?;
    let groups = tuning.recipe.given_groups(tuning.dataset);
    Some(Alternative { rows: NewRows::as_given(tuning), groups, times: None, fix: Some(INDEPENDENT.to_owned()) })
}

/// The future of the known groups, if the split is for new groups at a later time.
fn by_time_alone(tuning: &TuningRun) -> Option<Alternative> {
    tuning.followed().find(|cause| matches!(cause, Cause::Identifier(_)))?;
    let cause = tuning.followed().find(|cause| cause.dates().is_some())?;
    let fix = lines_to_follow(tuning, cause, std::iter::empty());
    Some(Alternative {
        rows: NewRows::default().without(cause),
        groups: None,
        times: tuning.dataset.times.clone(),
        fix,
    })
}

/// The run's split, with one more dependence followed.
fn following(tuning: &TuningRun, dependence: &Dependence) -> Alternative {
    let cause = &dependence.cause;
    let fix = lines_to_follow(tuning, cause, tuning.followed());
    let Some(dates) = cause.dates() else {
        let groups = Some(joined(&dependence.groups, tuning.groups));
        return Alternative {
            rows: NewRows::of_split(tuning).without(cause),
            groups,
            times: tuning.dataset.times.clone(),
            fix,
        };
    };
    // Under `split.time`, only the groups that an experiment can name are kept.
    let mut rows = NewRows::as_given(tuning);
    let mut groups = tuning.recipe.given_groups(tuning.dataset);
    for named in tuning.about.dependence.iter().filter(|it| it.is_followed && naming(tuning, &it.cause).is_some()) {
        rows = rows.without(&named.cause);
        groups = Some(joined(&named.groups, groups.as_deref()));
    }
    Alternative { rows: rows.without(cause), groups, times: Some(times_of(dates).into_owned()), fix }
}

/// `None` if the rows cannot be split so, or the metric is not defined on them.
fn scored(tuning: &TuningRun, Alternative { rows, groups, times, fix }: Alternative) -> Option<Estimate> {
    let constraint = Constraint::new(groups.as_deref(), times.as_deref());
    let folds = &folds_of_all_rows(tuning, constraint)?;
    let all = tuning.dataset.features.all_rows();
    let validated: Vec<u32> =
        all.iter().copied().filter(|&row| folds.validated().contains(&folds.repeats[0][row as usize])).collect();
    let scored = gather(&validated, &tuning.random("other new rows").subset(validated.len(), MOST_SCORED));

    let metric = tuning.metric();
    estimate::lacking_class(tuning, metric, &scored).is_none().then_some(())?;
    let settings = Settings { k: tuning.chosen().k.min(folds.fewest_train_rows()), ..tuning.chosen().clone() };
    let validation = Validation { sample: tuning.sample(&all), progress: &Silent, ..tuning.validation(folds) };
    let predictions = validation.out_of_fold(&[settings], &scored, metric.needs_probabilities()).remove(0).remove(0);
    let random = tuning.random("other resamples");
    Some(Estimate {
        method: EstimateMethod::CrossValidation,
        applies_to: rows.applies_to(),
        new_rows: rows.describe("the data’s"),
        fix,
        ..estimate::held_out(metric, (tuning.target(), &scored, &predictions), constraint, random)?
    })
}

/// In time, the one fold is what would be the test rows.
fn folds_of_all_rows(tuning: &TuningRun, constraint: Constraint) -> Option<Folds> {
    let count = tuning.dataset.features.rows();
    let rows =
        SplitInput { count, constraint, gap: tuning.recipe.gap_in_times(tuning.dataset), ..SplitInput::default() };
    let split =
        |test, folds| Plan { test, folds, repeats: Some(1), ..Plan::default() }.split(&rows, tuning.recipe.seed).ok();
    if constraint.times().is_none() {
        let fewer = (!only_scales(&tuning.chosen().feature_space)).then(|| split(0.0, FoldCount::Exactly(SLOW_FOLDS)));
        return fewer.flatten().or_else(|| split(0.0, FoldCount::Usual))?.folds;
    }
    let split = split(Plan::default().test, FoldCount::None)?;
    let mut blocks = vec![Folds::UNUSED; count];
    split.train.iter().for_each(|&row| blocks[row as usize] = 0);
    split.test.iter().for_each(|&row| blocks[row as usize] = 1);
    Some(Folds { kind: FoldKind::TimeSeries, count: 2, repeats: vec![blocks] })
}

fn differs(headline: &Estimate, other: &Estimate) -> bool {
    let [a, b] = [headline, other].map(|estimate| estimate.metric.loss(estimate.value));
    let holds = |estimate: &Estimate, value: f64| {
        estimate.low.zip(estimate.high).is_some_and(|(low, high)| (low..=high).contains(&value))
    };
    a.max(b) > COPIES_RATIO * a.min(b) && !(holds(headline, other.value) && holds(other, headline.value))
}
