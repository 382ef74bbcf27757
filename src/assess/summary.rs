//! The parts of the results that only restate the data and the search.

use super::{
    Duplicates, TuningRun,
    dependence::Cause,
    features::{self, spread, value_counts},
    stats::{HistogramBins, mean, sorted},
};
use crate::{
    assess::results::{
        Candidate, DataSummary, FORMAT, FoldScheme, LeftOut, Method, Results, RowCounts, SampleWeights, Score, Stage,
        defined,
    },
    basics::mix,
    data::{
        dataset::Dataset,
        sample::{TargetColumn, effective_rows},
        split::{FoldKind, Split},
    },
    tune,
};

/// The results without any assessment: no more than one pass over the data.
pub fn outline(tuning: &TuningRun) -> Results {
    let Dataset { schema, features, target, .. } = tuning.dataset;
    let read = tuning.dataset.rows_read;
    let train = tuning.split.train.len();
    let test = tuning.split.test.len();
    Results {
        format: FORMAT,
        generator: concat!("ksweep ", env!("CARGO_PKG_VERSION")).to_owned(),
        name: tuning.recipe.name.clone(),
        seed: tuning.recipe.seed,
        task: target.task(),
        target: schema.target.clone(),
        targets: schema.target_names().filter(|_| target.are_several()).cloned().collect(),
        weights: target.weights.as_ref().map(|weights| SampleWeights {
            column: schema.weight.as_ref().map(|weight| weight.name.clone()),
            effective_rows: effective_rows(weights.iter().copied()).round() as usize,
        }),
        target_unit: schema.common_unit(),
        classes: if target.are_several() { Vec::new() } else { schema.classes.clone() },
        ordinal: target.is_ordinal(),
        positive: target.positive().map(|class| class as usize),
        costs: target.costs().by_class.clone(),
        pair_costs: target.costs().pairs.clone(),
        rows: RowCounts { read, dropped: read - train - test, train, test },
        features: features::outline(tuning.dataset),
        data: data(tuning),
        experiment: tuning.about.experiment.clone(),
        method: method(tuning),
        metrics: tuning.metrics.to_vec(),
        candidates: (0..tuning.tuned.candidates.len()).map(|i| candidate(tuning.tuned, i)).collect(),
        chosen: tuning.chosen().clone(),
        chosen_candidate: tuning.tuned.chosen,
        best_candidate: tuning.tuned.best,
        selected_features: None,
        stages: stages(tuning),
        test: None,
        out_of_fold: None,
        estimate: None,
        other_estimates: Vec::new(),
        requirements: Vec::new(),
        findings: Vec::new(),
        predictions: Vec::new(),
        shown_features: super::evidence::shown_features(features.columns.len(), None),
        holds_rows: false,
        curve: None,
        slider: None,
        baselines: Vec::new(),
        diagnostics: None,
        prediction_sets: Vec::new(),
        breakdown: None,
        mistakes: Vec::new(),
        suspects: Vec::new(),
        suspect_count: None,
        regions: None,
        importance: None,
        effects: None,
        learning_curve: None,
    }
}

/// The outline, with the data's hash and the spread of each column.
pub fn detailed(tuning: &TuningRun) -> Results {
    let mut results = outline(tuning);
    let target = &tuning.dataset.target;
    results.data.hash = tuning.dataset.hash();
    features::add_distributions(tuning.dataset, &mut results.features);
    if let [TargetColumn::Values(values)] = &target.columns[..] {
        let bins = HistogramBins::fitted_to(&sorted(tuning.some_of(values, 20_000, "target bins")));
        results.data.target_spread = spread(values);
        results.data.target_histogram = Some(bins.fill(values.iter().copied()));
    }
    results
}

fn data(tuning: &TuningRun) -> DataSummary {
    let Dataset { schema, target, left_out, row_numbers, .. } = tuning.dataset;
    let add_row = |hash, &row: &u32| target.words(row).fold(mix(hash, row_numbers[row as usize].into()), mix);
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
    match &target.columns[..] {
        [TargetColumn::Classes { labels, .. }] => {
            data.classes = value_counts(schema.classes.iter().map(String::as_str), labels.iter().copied());
        }
        [TargetColumn::Values(values)] => data.target_mean = defined(mean(values.iter().copied())),
        _ => {}
    }
    data
}

fn method(tuning: &TuningRun) -> Method {
    let folds = tuning.split.folds.as_ref();
    let identifier = |cause: &Cause| if let Cause::Identifier(column) = cause { Some(column.clone()) } else { None };
    Method {
        scheme: folds.map_or(FoldScheme::None, |folds| match folds.kind {
            FoldKind::KFold => FoldScheme::Rotating,
            FoldKind::LeaveOneOut => FoldScheme::LeaveOneOut,
            FoldKind::TimeSeries => FoldScheme::Forward,
        }),
        folds: folds.map_or(0, |folds| folds.validated().len()),
        repeats: folds.map_or(0, |folds| folds.repeats.len()),
        scored_rows: tuning.tuned.sampled.as_ref().map(Vec::len),
        group: tuning.about.group.clone().or_else(|| tuning.followed().find_map(identifier)),
        copies_together: tuning.recipe.duplicates == Duplicates::Together
            || tuning.followed().any(|cause| matches!(cause, Cause::Copies | Cause::NearCopies)),
        runs_together: tuning.followed().any(|cause| *cause == Cause::Runs),
        block: tuning.recipe.block,
        gap: tuning.recipe.gap,
        separates_related_rows: tuning
            .about
            .dependence
            .iter()
            .any(|it| tuning.is_reached_by(it) && !it.cause.may_be_known()),
        time: tuning.about.time.clone().or_else(|| tuning.followed().find_map(|cause| Some(cause.dates()?.name()))),
        preset: tuning.recipe.grid.preset,
        selection_metric: Some(tuning.tuned.selector.selection_metric).filter(|&metric| metric != tuning.metric()),
        rule: tuning.recipe.rule,
    }
}

fn candidate(tuned: &tune::Tuned, index: usize) -> Candidate {
    let scored = &tuned.candidates[index];
    let score = |&tune::Score { score, fold_mean, se }: &tune::Score| Score {
        score: defined(score),
        fold_mean: defined(fold_mean),
        se: defined(se),
    };
    let cv = tuned.metrics.iter().copied().zip(scored.scores.iter().map(score)).collect();
    Candidate { settings: scored.settings.clone(), cv, rank: tuned.ranks[index] }
}

fn stages(tuning: &TuningRun) -> Vec<Stage> {
    let metric = tuning.metric();
    let stages = &tuning.tuned.stages;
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
