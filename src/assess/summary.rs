//! The parts of the results that only restate the data and the search.

use super::{
    TuningRun,
    stats::{Bins, Moments, mean, median, sorted},
};
use crate::{
    assess::results::{
        Candidate, DataSummary, FORMAT, Feature, FeatureKind, FoldScheme, LeftOut, Method, Results, RowCounts, Score,
        Spread, Stage, ValueCount, defined,
    },
    basics::{mix, parallel},
    data::{
        dataset::{self, Dataset, Kind},
        sample::{Column, Target},
        split::{FoldKind, Split},
    },
    experiment::Duplicates,
    tune,
    tune::metrics::Metric,
};

const MOST_FREQUENT: usize = 3;

/// The results without any assessment: no more than one pass over the data.
pub fn outline(tuning: &TuningRun) -> Results {
    let Dataset { schema, features, target, .. } = tuning.dataset;
    let (read, train, test) = (tuning.dataset.rows_read, tuning.split.train.len(), tuning.split.test.len());
    Results {
        format: FORMAT,
        generator: concat!("ksweep ", env!("CARGO_PKG_VERSION")).to_owned(),
        name: tuning.recipe.name.clone(),
        seed: tuning.recipe.seed,
        task: target.task(),
        target: schema.target.clone(),
        target_unit: schema.target_style.unit.clone(),
        classes: schema.classes.clone(),
        positive: target.positive().map(|class| class as usize),
        costs: target.costs().to_vec(),
        rows: RowCounts { read, dropped: read - train - test, train, test },
        features: parallel::map(schema.features.iter().zip(&features.columns), |(f, column)| feature(f, column)),
        data: data(tuning),
        experiment: tuning.about.experiment.clone(),
        method: method(tuning),
        metrics: tuning.metrics.to_vec(),
        candidates: tuning.tuned.candidates.iter().map(|scored| candidate(tuning, scored)).collect(),
        chosen: tuning.chosen().clone(),
        chosen_candidate: tuning.tuned.chosen,
        best_candidate: tuning.tuned.best,
        selected_features: None,
        stages: stages(tuning),
        test: None,
        out_of_fold: None,
        estimate: None,
        requirements: Vec::new(),
        findings: Vec::new(),
        predictions: Vec::new(),
        shown_features: super::evidence::shown_features(features.columns.len(), None),
        holds_rows: false,
        curve: None,
        slider: None,
        baselines: Vec::new(),
        diagnostics: None,
        mistakes: Vec::new(),
        suspects: Vec::new(),
        regions: None,
        importance: None,
        effects: None,
        learning_curve: None,
    }
}

/// Adds the data's hash, and the spread of each column.
pub fn describe(tuning: &TuningRun, results: &mut Results) {
    let Dataset { schema, features, target, .. } = tuning.dataset;
    results.data.hash = tuning.dataset.hash();
    let columns = schema.features.iter().zip(&features.columns);
    parallel::map(results.features.iter_mut().zip(columns), |(summary, (feature, column))| {
        match (&feature.kind, column) {
            (Kind::Number(_), Column::Numbers(values)) => summary.spread = spread(values),
            (Kind::Ordered(levels), Column::Numbers(values)) => {
                let codes = values.iter().map(|&level| if level.is_nan() { u32::MAX } else { level as u32 });
                summary.commonest = most_frequent(value_counts(levels.iter().map(String::as_str), codes));
            }
            (Kind::Category(categories), Column::Categories(codes)) => {
                summary.commonest = most_frequent(value_counts(categories.values.iter(), codes.iter().copied()));
            }
            _ => {}
        }
    });
    if let Target::Values(values) = target {
        let bins = Bins::fitted_to(&sorted(tuning.some_of(values, 20_000, "target bins")));
        results.data.target_spread = spread(values);
        results.data.target_histogram = Some(bins.fill(values.iter().copied()));
    }
}

fn feature(feature: &dataset::Feature, column: &Column) -> Feature {
    let (kind, categories, description) = match &feature.kind {
        Kind::Number(_) => (FeatureKind::Number, None, None),
        Kind::Ordered(levels) => (FeatureKind::Category, Some(levels.len()), None),
        Kind::Category(categories) => (FeatureKind::Category, Some(categories.values.len()), None),
        Kind::Date(_) => (FeatureKind::Number, None, Some("date, in days since 1970".to_owned())),
        Kind::Vector(kind) => (FeatureKind::Vector, None, Some(kind.describe())),
    };
    let unit = if let Kind::Number(style) = &feature.kind { style.unit.clone() } else { String::new() };
    let mean = match (kind, column) {
        (FeatureKind::Number, Column::Numbers(values)) => defined(observed_mean(values)),
        _ => None,
    };
    let (name, missing) = (feature.name.clone(), feature.missing(column));
    Feature { name, kind, description, unit, missing, mean, spread: None, categories, commonest: Vec::new() }
}

/// In several sums at once, as one is too slow for `--scores-only` on wide data.
fn observed_mean(values: &[f64]) -> f64 {
    let all = crate::knn::scaler::Moments::of(values).mean;
    if all.is_nan() { mean(values.iter().copied().filter(|value| !value.is_nan())) } else { all }
}

fn spread(values: &[f64]) -> Option<Spread> {
    let mut values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let (min, max) = values.iter().fold((f64::MAX, f64::MIN), |(min, max), &value| (min.min(value), max.max(value)));
    Some(Spread { sd: defined(Moments::of(&values).sd)?, min, median: median(&mut values), max })
}

/// How often each name's code occurs. Other codes count only towards the whole.
fn value_counts<'a>(
    names: impl ExactSizeIterator<Item = &'a str>,
    codes: impl ExactSizeIterator<Item = u32>,
) -> Vec<ValueCount> {
    let (mut counts, total) = (vec![0; names.len()], codes.len() as f64);
    codes.for_each(|code| counts.get_mut(code as usize).into_iter().for_each(|count| *count += 1));
    let count = |(name, rows): (&str, usize)| ValueCount { value: name.to_owned(), rows, share: rows as f64 / total };
    names.zip(counts).map(count).collect()
}

fn most_frequent(mut value_counts: Vec<ValueCount>) -> Vec<ValueCount> {
    value_counts.sort_by_key(|count| std::cmp::Reverse(count.rows));
    value_counts.into_iter().take(MOST_FREQUENT).filter(|count| count.rows > 0).collect()
}

fn data(tuning: &TuningRun) -> DataSummary {
    let Dataset { schema, target, left_out, row_numbers, .. } = tuning.dataset;
    let add_row = |hash, &row: &u32| mix(mix(hash, row_numbers[row as usize].into()), target.of(row).to_bits());
    let Split { train, test, .. } = tuning.split;
    let left_out =
        left_out.iter().map(|column| LeftOut { column: column.name.clone(), reason: column.reason.to_string() });
    let mut data = DataSummary {
        file: tuning.about.file.clone(),
        split_hash: format!("{:016x}", train.iter().chain(test).fold(test.len() as u64, add_row)),
        id: schema.id.clone(),
        left_out: left_out.collect(),
        ..DataSummary::default()
    };
    match target {
        Target::Classes { labels, .. } => {
            data.classes = value_counts(schema.classes.iter().map(String::as_str), labels.iter().copied());
        }
        Target::Values(values) => data.target_mean = defined(mean(values.iter().copied())),
    }
    data
}

pub fn selection_metric(tuning: &TuningRun) -> Metric {
    tune::selection_metric(tuning.recipe.grid.preset, tuning.metric())
}

fn method(tuning: &TuningRun) -> Method {
    let folds = tuning.split.folds.as_ref();
    let held_together = || tuning.about.leaks.iter().filter(|leak| leak.held_together);
    Method {
        scheme: folds.map_or(FoldScheme::None, |folds| match folds.kind {
            FoldKind::KFold => FoldScheme::Rotating,
            FoldKind::LeaveOneOut => FoldScheme::LeaveOneOut,
            FoldKind::TimeSeries => FoldScheme::Forward,
        }),
        folds: folds.map_or(0, |folds| folds.validated().len()),
        repeats: folds.map_or(0, |folds| folds.repeats.len()),
        group: tuning.about.group.clone().or_else(|| held_together().find_map(|leak| leak.column.clone())),
        copies_together: tuning.recipe.duplicates == Duplicates::Together
            || held_together().any(|leak| leak.column.is_none()),
        time: tuning.about.time.clone(),
        preset: tuning.recipe.grid.preset,
        selection_metric: Some(selection_metric(tuning)).filter(|&metric| metric != tuning.metric() && folds.is_some()),
        rule: tuning.recipe.rule,
    }
}

fn candidate(tuning: &TuningRun, scored: &tune::Candidate) -> Candidate {
    let score = |&tune::Score { score, fold_mean, se }: &tune::Score| Score {
        score: defined(score),
        fold_mean: defined(fold_mean),
        se: defined(se),
    };
    let cv =
        tuning.metrics.iter().copied().chain([selection_metric(tuning)]).zip(scored.scores.iter().map(score)).collect();
    Candidate { settings: scored.settings.clone(), cv }
}

fn stages(tuning: &TuningRun) -> Vec<Stage> {
    let (metric, stages) = (tuning.metric(), &tuning.tuned.stages);
    let loss = |stage: usize| tuning.loss_of(stages[stage].leader, metric);
    let stage = |i: usize| Stage {
        name: stages[i].name.clone(),
        leader: stages[i].leader,
        score: defined(metric.loss(loss(i))),
        gain: defined((loss(0) - loss(i)) / loss(0)),
        step_gain: defined((loss(i.saturating_sub(1)) - loss(i)) / loss(0)),
    };
    (0..stages.len()).map(stage).collect()
}
