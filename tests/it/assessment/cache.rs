//! Memory changes how the assessment is made, and not what it finds.

use ksweep::{
    Dataset, Metric, Recipe, Results, Values,
    assess::{ExperimentInfo, TuningRun},
    basics::{Random, Silent},
    split::{Plan, SplitInput},
    tune::Validation,
};

#[test]
fn a_model_that_is_not_cached_gives_the_same_assessment() {
    let mut random = Random::new(0, "cache");
    let column = |j: usize| {
        let values = (0..200).map(|row| (random.below(60) + row % 2 * 8) as f64);
        (format!("x{j}"), Values::Numbers(values.collect()))
    };
    let target = ("y".to_owned(), Values::Texts((0..200).map(|row| ["a", "b"][row % 2]).collect()));
    let dataset = &Dataset::from_columns((0..24).map(column).collect(), target, None).unwrap();
    let mut recipe = Recipe { baselines: Some(false), ..Recipe::default() };
    recipe.grid.k = vec![1, 5];
    let (recipe, metrics, progress) = (&recipe, &[Metric::Accuracy], &Silent);

    for test in [0.0, 0.2] {
        let plan = Plan { test, repeats: Some(1), ..Plan::default() };
        let split = &plan.split(&SplitInput { count: 200, ..SplitInput::default() }, 0).unwrap();
        let sample =
            ksweep::sample::Sample { features: &dataset.features, target: &dataset.target, rows: &split.train };
        let folds = split.folds.as_ref().unwrap();
        let preprocessors = &Default::default();
        let validation = Validation { sample, folds, metrics, seed: 0, preprocessors, progress, work: None };
        let assess = |model_bytes: usize| {
            let (tuned, mut store) = validation.tune_and_keep(&validation.space(&recipe.grid), recipe.rule).unwrap();
            store.budget.model_bytes = model_bytes;
            let about = ExperimentInfo::default();
            let store = &store;
            TuningRun { store, about, recipe, dataset, split, groups: None, tuned: &tuned, metrics, progress }.full()
        };
        let kept = assess(usize::MAX);
        let Results { mistakes, importance, learning_curve, .. } = &kept.results;
        assert!(!mistakes.is_empty() && importance.is_some() && learning_curve.is_some());
        assert_eq!(assess(0), kept);
    }
}
