//! The wide search.

use ksweep::{
    basics::Random,
    sample::{Column, TargetColumn},
    settings::{
        Adjustment, Calibration, ClassWeights, Distance, FeatureSet, Grid, Preset, Projection, Rule, Scaling,
        Selection, Settings, Weights,
    },
    split::{FoldKind, Folds},
    tune::{Tuned, metrics::Metric},
};

use super::cases::{Data, assert_close};
use crate::common::{Sandbox, regression_csv};

fn wide() -> Grid {
    Grid { preset: Preset::Wide, ..Grid::default() }
}

/// Searches, and checks what holds of every wide search.
fn tuned(data: &Data, folds: &Folds, metric: Metric, grid: &Grid) -> Tuned {
    let metrics = [metric];
    let validation = data.validation(folds, &metrics);
    let tuned = validation.tune(grid, Rule::Best).unwrap();
    assert_eq!((tuned.stages[0].name.as_str(), tuned.stages.last().unwrap().leader), ("plain KNN", tuned.chosen));
    let all: Vec<&Settings> = tuned.candidates.iter().map(|candidate| &candidate.settings).collect();
    assert!(all.iter().enumerate().all(|(i, settings)| !all[..i].contains(settings)));
    let alone = validation.score(&[all[tuned.chosen].clone()]).unwrap();
    assert_close(&[alone[0].scores[0].score], &[tuned.candidates[tuned.chosen].scores[0].score], 1e-9, &"score");
    tuned
}

fn chosen(tuned: &Tuned) -> &Settings {
    &tuned.candidates[tuned.chosen].settings
}

#[test]
fn it_beats_plain_knn_where_there_is_something_to_learn() {
    let data = Data::mixed(90, 1);
    let tuned = tuned(&data, &data.folds(3, 1), Metric::Mae, &wide());
    let loss = |i: usize| tuned.candidates[i].scores[0].score;
    assert!(loss(tuned.chosen) < 0.7 * loss(tuned.stages[0].leader));
}

#[test]
fn plain_knn_wins_a_draw() {
    let is_plain = |seed: u64| {
        let data = Data::normal(100, 3, seed, |_, noise| noise);
        let (data, metric) = if seed < 3 { (data, Metric::Mae) } else { (data.cut(&[0.0]), Metric::Accuracy) };
        let tuned = tuned(&data, &data.folds(4, 1), metric, &wide());
        tuned.chosen == tuned.stages[0].leader
    };
    assert!((0..6).filter(|&seed| is_plain(seed)).count() >= 5);
}

/// As in principal components, the later columns have little variance and tell nothing.
#[test]
fn it_finds_that_columns_are_better_unscaled() {
    let mut data = Data::normal(120, 30, 1, |x, _| (3.0 * x[0]).sin());
    for column in &mut data.features.columns[1..] {
        let Column::Numbers(values) = column else { unreachable!() };
        values.iter_mut().for_each(|value| *value *= 0.01);
    }
    let tuned = tuned(&data, &data.folds(3, 1), Metric::Mae, &wide());
    assert_eq!(chosen(&tuned).feature_space.scaling, Scaling::None);
}

#[test]
fn it_scores_a_sample_of_many_rows_unless_a_class_is_rare() {
    let data = Data::normal(24_000, 1, 0, |x, noise| x[0] + noise);
    let grid = Grid { k: vec![3], projection: vec![Projection::None], adjustment: vec![Adjustment::None], ..wide() };
    let tune = |data: &Data, metric| data.validation(&data.folds(2, 1), &[metric]).tune(&grid, Rule::Best).unwrap();
    let tuned = tune(&data, Metric::Rmse);
    let sampled = tuned.sampled.as_ref().unwrap();
    let predictions =
        data.validation(&data.folds(2, 1), &[]).out_of_fold(&[chosen(&tuned).clone()], sampled, false).concat();
    let of_sample = Metric::Rmse.score(&data.target, sampled, &predictions[0], None);
    assert_eq!(sampled.len(), 20_000);
    assert_close(&[tuned.candidates[tuned.chosen].scores[0].score], &[of_sample], 1e-9, &"score");
    assert_eq!(tune(&data.cut(&[3.0]), Metric::F1).sampled, None);
}

#[test]
fn it_learns_a_distance_among_very_many_classes() {
    let mut random = Random::new(0, "many classes");
    let labels: Vec<u32> = (0..400).map(|row| row % 50).collect();
    let mut column =
        |step: f64| Column::Numbers(labels.iter().map(|&it| step * f64::from(it) + random.normal()).collect());
    let columns = [3.0, 0.0, 0.0].map(&mut column).to_vec();
    let data = Data::new(columns, TargetColumn::of_labels(labels, 50, None).into());
    let tuned = tuned(&data, &data.folds(4, 1), Metric::Accuracy, &wide());
    let accuracy = |i: usize| tuned.candidates[i].scores[0].score;
    assert!(accuracy(tuned.chosen) > 2.0 * accuracy(tuned.stages[0].leader), "{:?}", tuned.stages);
    assert!(tuned.candidates.iter().all(|it| it.settings.voting.adjustment == Adjustment::None));
}

#[test]
fn only_classes_get_hundreds_of_neighbours() {
    let largest_k = |data: &Data, metric| {
        let grid = Grid { projection: vec![Projection::None], adjustment: vec![Adjustment::None], ..wide() };
        tuned(data, &data.folds(4, 1), metric, &grid).candidates.iter().map(|it| it.settings.k).max()
    };
    let data = Data::normal(500, 2, 0, |x, noise| x[0] + noise);
    assert_eq!(largest_k(&data, Metric::Mae), Some(120));
    assert_eq!(largest_k(&data.cut(&[0.0]), Metric::Accuracy), Some(170));
}

#[test]
fn it_leaves_alone_what_the_grid_lists() {
    let data = Data::mixed(50, 2);
    let set = |name: &str, features: &[usize]| FeatureSet { name: name.into(), features: features.to_vec() };
    let grid = Grid {
        k: vec![3, 7],
        scaling: vec![Scaling::Robust],
        distance: vec![Distance::Chebyshev],
        weights: vec![Weights::Rank, Weights::Uniform],
        adjustment: vec![Adjustment::None],
        projection: vec![Projection::None],
        feature_sets: vec![set("some", &[0, 1, 2]), set("others", &[3, 4])],
        ..wide()
    };
    let tuned = tuned(&data, &data.folds(3, 1), Metric::Mae, &grid);
    for Settings { k, feature_space, voting } in tuned.candidates.iter().map(|candidate| &candidate.settings) {
        assert!(grid.k.contains(k) && grid.weights.contains(&voting.weights) && feature_space.feature_set.is_some());
        assert_eq!((feature_space.scaling, feature_space.distance), (Scaling::Robust, Distance::Chebyshev));
        assert_eq!((feature_space.projection, voting.adjustment), (Projection::None, Adjustment::None));
    }
    assert_eq!(chosen(&tuned).feature_space.feature_set, Some(grid.feature_sets[0].clone()));
}

#[test]
fn a_setting_that_rules_out_the_neural_projection_leaves_the_linear_one() {
    let (data, grid) = (Data::mixed(50, 2), Grid { selection: vec![Selection::Forward], k: vec![3], ..wide() });
    let tuned = tuned(&data, &data.folds(3, 1), Metric::Mae, &grid);
    assert_eq!(tuned.candidates.last().unwrap().settings.feature_space.projection, Projection::Learned);
}

#[test]
fn it_favours_a_rare_class_only_if_the_metric_does_and_keeps_the_probabilities() {
    let data = Data::normal(400, 2, 3, |x, noise| x[0] + noise).cut(&[1.9]);
    let folds = data.folds(3, 1);
    let favours = |settings: &Settings| {
        settings.voting.threshold.is_some() || settings.voting.class_weights != ClassWeights::Equal
    };
    assert!(!tuned(&data, &folds, Metric::Accuracy, &wide()).candidates.iter().any(|it| favours(&it.settings)));
    for grid in [wide(), Grid { class_weights: vec![ClassWeights::Balanced], ..wide() }] {
        let settings = chosen(&tuned(&data, &folds, Metric::BalancedAccuracy, &grid)).clone();
        let predictions = data
            .validation(&folds, &[])
            .out_of_fold(std::slice::from_ref(&settings), &data.rows, true)
            .concat()
            .remove(0);
        let positives: f64 = data.rows.iter().map(|&row| data.target.of(row)).sum();
        let expected: f64 = (0..400).map(|i| predictions.probabilities.of_class(i, 1)).sum();
        assert!(favours(&settings) && predictions.values.iter().sum::<f64>() > 1.5 * positives, "{settings:?}");
        assert!((0.75..1.25).contains(&(expected / positives)), "{settings:?}");
    }
}

/// Calibration leaves it a little probability, as the final model is going to.
#[test]
fn a_class_that_no_training_row_has_changes_no_vote() {
    let data = Data::mixed(60, 8).cut(&[3.0]);
    let TargetColumn::Classes { labels, .. } = &data.target.columns[0] else { unreachable!() };
    let target = TargetColumn::of_labels(labels.iter().map(|label| label + 1).collect(), 3, Some(2)).into();
    let scores = |data: &Data| {
        let tuned =
            tuned(data, &data.folds(3, 1), Metric::F1, &Grid { calibration: vec![Calibration::None], ..wide() });
        (tuned.chosen, tuned.candidates.iter().map(|it| it.scores[0].score).collect::<Vec<_>>())
    };
    assert_eq!(scores(&data), scores(&Data { target, ..data.clone() }));
}

#[test]
fn it_runs_on_a_handful_of_rows_and_on_every_kind_of_folds() {
    for data in [Data::mixed(4, 4), Data::normal(12, 1, 5, |x, _| x[0]).cut(&[0.0])] {
        let metric = if data.target.classes() == 0 { Metric::Mae } else { Metric::Brier };
        for folds in [data.folds(2, 2), data.leave_one_out(), Folds { kind: FoldKind::TimeSeries, ..data.folds(3, 1) }]
        {
            tuned(&data, &folds, metric, &wide());
        }
    }
}

#[test]
fn a_test_row_without_a_logarithm_does_not_stop_a_log_model() {
    let rows: String = (0..40).map(|i| (i * 7) % 40).map(|x| format!("{x},{}\n", 1.3f64.powi(x))).collect();
    let sandbox = Sandbox::with_data(format!("x,y\n{rows}3.5,0\n"));
    let experiment = "data = { path = 'data.csv', target = 'y' }\nsplit.shuffle = false\n\
        cv = { folds = 8, repeats = 1 }\nsearch = { preset = 'wide', k = 4 }\nevaluate.baselines = false";
    assert_eq!(sandbox.results(experiment, &[])["chosen"]["target_scale"], "log");
    sandbox.ksweep(&["predict", "out/model.ksweep", "data.csv"]).succeeded();
}

#[test]
fn its_results_are_the_same_bytes_on_any_number_of_threads_and_shards() {
    let sandbox = Sandbox::with_data(regression_csv(60, 3, 7));
    let experiment =
        "data = { path = 'data.csv', target = 'y' }\ncv = { folds = 3, repeats = 1 }\nsearch.preset = 'wide'";
    let [one, three] = ["1", "3"].map(|threads| sandbox.results(experiment, &["--scores-only", "--threads", threads]));
    assert!(one == three && one["candidates"].as_array().unwrap().len() > 100);
    for shard in ["1/2", "2/2"] {
        sandbox.run(experiment, &["--work", "work", "--shard", shard]).succeeded();
    }
    assert_eq!(sandbox.results(experiment, &["--scores-only", "--work", "work"]), one);
}
