//! The wide search.

use ksweep::{
    metrics::Metric,
    settings::{
        Adjustment, Distance, FeatureSet, FeatureWeights, Grid, Preset, Projection, Rule, Scaling, Settings, Weights,
    },
    split::{FoldKind, Folds},
    tune::Tuned,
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
    let loss = |i: usize| metric.loss(tuned.candidates[i].scores[0].score);
    assert!(tuned.stages.windows(2).all(|pair| loss(pair[1].leader) <= loss(pair[0].leader) + 1e-9));
    assert_eq!((tuned.stages[0].name.as_str(), tuned.stages.last().unwrap().leader), ("plain KNN", tuned.best));
    let all: Vec<&Settings> = tuned.candidates.iter().map(|candidate| &candidate.settings).collect();
    assert!(all.iter().enumerate().all(|(i, settings)| !all[..i].contains(settings)));
    let curve = all.iter().filter(|settings| settings.same_but_for_k(all[tuned.best]));
    assert_eq!(curve.count(), grid.ks(folds.fewest_train_rows()).len());
    let afresh = validation.score(&[all[tuned.best].clone()]).unwrap();
    assert_close(&[afresh[0].scores[0].score], &[tuned.candidates[tuned.best].scores[0].score], 1e-9, &"score");
    tuned
}

fn gain(tuned: &Tuned, metric: Metric) -> f64 {
    let loss = |i: usize| metric.loss(tuned.candidates[i].scores[0].score);
    1.0 - loss(tuned.best) / loss(tuned.stages[0].leader)
}

#[test]
fn it_beats_plain_knn_where_there_is_something_to_learn() {
    let data = Data::mixed(90, 1);
    assert!(gain(&tuned(&data, &data.folds(3, 1), Metric::Mae, &wide()), Metric::Mae) > 0.3);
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
    for Settings { k, geometry, voting } in tuned.candidates.iter().map(|candidate| &candidate.settings) {
        assert!(grid.k.contains(k) && grid.weights.contains(&voting.weights) && geometry.feature_set.is_some());
        assert_eq!((geometry.scaling, geometry.distance), (Scaling::Robust, Distance::Chebyshev));
        assert_eq!((geometry.projection, voting.adjustment), (Projection::None, Adjustment::None));
    }
    assert!(tuned.candidates.iter().any(|it| it.settings.geometry.feature_weights == FeatureWeights::Learned));
    assert_eq!(tuned.candidates[tuned.best].settings.geometry.feature_set, Some(grid.feature_sets[0].clone()));
}

#[test]
fn it_favours_a_rare_class_only_if_the_metric_does() {
    let data = Data::normal(120, 2, 3, |x, noise| x[0] + noise).cut(&[1.7]);
    let favours = |metric| {
        let candidates = tuned(&data, &data.folds(3, 1), metric, &wide()).candidates;
        candidates.iter().any(|candidate| candidate.settings.voting.threshold.is_some())
    };
    assert!(favours(Metric::F1) && !favours(Metric::Accuracy));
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
fn on_much_data_the_leaders_are_scored_again_on_all_of_it() {
    let data = Data::normal(10_500, 1, 6, |x, noise| x[0] + noise);
    let grid = Grid { k: vec![1, 3], weights: vec![Weights::Uniform], adjustment: vec![Adjustment::None], ..wide() };
    let grid = Grid { distance: vec![Distance::Euclidean], ..grid };
    let tuned = tuned(&data, &data.folds(2, 1), Metric::Rmse, &grid);
    assert!(tuned.candidates.len() <= 2 * tuned.stages.len());
}

#[test]
fn a_test_row_without_a_logarithm_does_not_stop_a_log_model() {
    let rows: String = (0..40).map(|i| (i * 7) % 40).map(|x| format!("{x},{}\n", 1.3f64.powi(x))).collect();
    let sandbox = Sandbox::with_data(format!("x,y\n{rows}3.5,0\n"));
    let experiment = "data = { path = 'data.csv', target = 'y' }\nsplit.shuffle = false\n\
        cv = { folds = 3, repeats = 1 }\nsearch = { preset = 'wide', k = 4 }\nevaluate.baselines = false";
    assert_eq!(sandbox.results(experiment, &[])["chosen"]["target_scale"], "log");
    sandbox.ksweep(&["predict", "out/model.ksweep", "data.csv"]).succeeded();
}

#[test]
fn its_results_are_the_same_bytes_on_any_number_of_threads() {
    let sandbox = Sandbox::with_data(regression_csv(60, 3, 7));
    let experiment =
        "data = { path = 'data.csv', target = 'y' }\ncv = { folds = 3, repeats = 1 }\nsearch.preset = 'wide'";
    let [one, three] = ["1", "3"].map(|threads| sandbox.results(experiment, &["--scores-only", "--threads", threads]));
    assert!(one == three && one["candidates"].as_array().unwrap().len() > 100);
}
