//! The library reads and refuses what an experiment file does.

use ksweep::{
    Dataset, Experiment, Metric, Recipe, Run,
    basics::Silent,
    experiment::Duplicates,
    settings::{FeatureSet, Scaling},
    split::FoldCount,
};

use super::{experiment, three_classes};

/// The 90 rows of [`three_classes`], and the recipe that a file with these keys has for them.
fn prepared(keys: &str) -> (Dataset, Recipe) {
    let sandbox = three_classes();
    let experiment = Experiment::load(sandbox.write("case.toml", experiment(keys))).unwrap();
    let run = Run::prepare(&experiment, &Silent).unwrap();
    (run.dataset().clone(), run.recipe().clone())
}

fn codes() -> Option<Vec<u32>> {
    Some((0..90).map(|row| row % 9).collect())
}

fn times() -> Option<Vec<f64>> {
    Some((0..90).map(f64::from).collect())
}

#[test]
fn what_a_file_may_not_say_a_program_may_not_either() {
    type Change = fn(&mut Dataset, &mut Recipe);
    let cases: [(&str, Change); 10] = [
        ("name = '../up'", |_, recipe| recipe.name = "../up".into()),
        ("split.test = 1", |_, recipe| recipe.plan.test = 1.0),
        ("split.test = -0.1", |_, recipe| recipe.plan.test = -0.1),
        ("cv.folds = 1", |_, recipe| recipe.plan.folds = FoldCount::Exactly(1)),
        ("cv.folds = 1\nsplit.time = 'x1'", |data, recipe| {
            (data.times, recipe.plan.folds) = (times(), FoldCount::Exactly(1))
        }),
        ("split.time = 'x1'\ncv.column = 'x2'", |data, _| (data.times, data.folds) = (times(), codes())),
        ("split = { test = 0.3, path = 'data.csv' }", |data, recipe| {
            (data.first_file_rows, recipe.plan.test) = (70, 0.3)
        }),
        ("split = { group = 'x1', duplicates = 'together' }", |data, recipe| {
            (data.groups, recipe.duplicates) = (codes(), Duplicates::Together)
        }),
        ("split = { time = 'x1', duplicates = 'together' }", |data, recipe| {
            (data.times, recipe.duplicates) = (times(), Duplicates::Together)
        }),
        ("split.duplicates = 'together'\ncv.column = 'x1'", |data, recipe| {
            (data.folds, recipe.duplicates) = (codes(), Duplicates::Together)
        }),
    ];
    let sandbox = three_classes();
    for (keys, change) in cases {
        let of_file = Experiment::load(sandbox.write("case.toml", experiment(keys))).unwrap_err().to_string();
        let of_library = refusal(change);
        assert!(of_library.lines().all(|line| of_file.contains(line)), "{of_library}\n{of_file}");
    }
}

fn refusal(change: fn(&mut Dataset, &mut Recipe)) -> String {
    let (mut dataset, mut recipe) = prepared("");
    change(&mut dataset, &mut recipe);
    let error = Run::prepare_dataset(dataset, recipe, &Silent).err().expect("it should be refused");
    assert!(error.is_bad_input());
    error.to_string()
}

#[test]
fn values_that_no_file_can_hold_are_refused() {
    assert!(refusal(|_, recipe| recipe.grid.k = vec![3, 0]).contains("K = 0"));
    assert!(refusal(|_, recipe| recipe.plan.test = f64::NAN).contains("split.test"));
    assert!(
        refusal(|_, recipe| (recipe.plan.folds, recipe.plan.repeats) = (FoldCount::LeaveOneOut, Some(0)))
            .contains("cv.repeats")
    );
    assert!(refusal(|_, recipe| recipe.require = vec![(Metric::Accuracy, f64::NAN)]).contains("finite"));
    assert!(refusal(|data, _| data.groups = Some(vec![0, 1])).contains("2 groups for 90 rows"));
    assert!(refusal(|data, _| data.times = Some(vec![f64::NAN; 90])).contains("time of row 1"));
    assert!(
        refusal(|_, recipe| recipe.grid.feature_sets = vec![
            FeatureSet { name: "a".into(), features: vec![0] },
            FeatureSet { name: "a".into(), features: vec![1] }
        ])
        .contains("two feature sets")
    );
}

#[test]
fn a_value_that_is_listed_twice_is_tried_once() {
    let (dataset, mut recipe) = prepared("");
    (recipe.grid.k, recipe.grid.scaling) = (vec![5, 1, 5], vec![Scaling::None; 2]);
    recipe.metrics = vec![Metric::Accuracy; 2];
    let run = Run::prepare_dataset(dataset, recipe, &Silent).unwrap();
    assert_eq!((run.recipe().grid.size(72), run.metrics().len()), (2, 1));
}

#[test]
fn a_recipe_is_read_from_a_table_alone() {
    let keys = "name = 'n'\ncv.folds = 3\nevaluate.metrics = 'mcc'\n[search]\nk = { to = 4 }\n\
                feature_sets = { a = ['x3', 'x1'], b = 'x2' }\nfeature_weights = ['equal', { x2 = 3 }]";
    let (dataset, of_file) = prepared(keys);
    let read = |keys: &str| Recipe::from_table(&keys.parse().unwrap(), &dataset.schema);
    assert_eq!(read(keys).unwrap(), of_file);
    assert_eq!(of_file.grid.feature_sets[0].features, [0, 2]);
    assert_eq!(read("").unwrap(), Recipe::default());
    for (keys, words) in [
        ("search.scalling = 'none'", "did you mean scaling?"),
        ("search.feature_weights.x22 = 2", "did you mean \"x2\"?"),
        ("cv.folds = 1", "at least 2"),
        ("split.group = 'x1'", "data file"),
    ] {
        assert!(read(keys).unwrap_err().to_string().contains(words), "{keys}");
    }
}
