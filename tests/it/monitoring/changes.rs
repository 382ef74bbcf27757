//! What `evaluate` says of planted changes, and that it says nothing of rows that have not changed.

use ksweep::{
    Dataset, Metric, Model, Recipe, Values,
    basics::{Random, Silent},
    dataset::{DataOptions, Unlabelled},
    results::{Change, Evaluation},
    settings::Settings,
};

type Table = Vec<(String, Values)>;

fn numbers(name: &str, rows: usize, mut value: impl FnMut(usize) -> f64) -> (String, Values) {
    (name.to_owned(), Values::Numbers((0..rows).map(&mut value).collect()))
}

fn tuned(table: Table, metric: Metric, positive: Option<&str>) -> Model {
    let options = DataOptions { target: "y".into(), positive: positive.map(str::to_owned), ..DataOptions::default() };
    let mut recipe = Recipe { baselines: Some(false), inspection: false, metrics: vec![metric], ..Recipe::default() };
    (recipe.grid.k, recipe.plan.repeats) = (vec![9, 15], Some(1));
    ksweep::tune_dataset(Dataset::from_table(table, options).unwrap(), recipe).unwrap().model
}

fn evaluate(model: &Model, table: Table) -> Evaluation {
    model.evaluate(&model.schema().encode_labelled(table, Unlabelled::Keep).unwrap(), &Silent).unwrap()
}

fn prices(rows: usize, factor: f64, random: &mut Random) -> Table {
    let x: Vec<f64> = (0..rows).map(|_| random.normal()).collect();
    vec![numbers("x", rows, |i| x[i]), numbers("y", rows, |i| factor * (5.0 + 0.3 * (x[i] + random.normal())).exp())]
}

/// One row in twenty is rare. It lies apart from the others by `apart`.
fn cases(rows: usize, apart: f64, random: &mut Random) -> Table {
    let is_rare: Vec<bool> = (0..rows).map(|_| random.below(20) == 0).collect();
    let classes = is_rare.iter().map(|&rare| if rare { "rare" } else { "usual" }).collect();
    vec![
        numbers("x", rows, |i| random.normal() + apart * f64::from(is_rare[i])),
        ("y".to_owned(), Values::Texts(classes)),
    ]
}

#[test]
fn risen_prices_are_said_first_with_their_size() {
    let random = &mut Random::new(0, "prices");
    let model = tuned(prices(1000, 1.0, random), Metric::Mae, None);
    let risen = evaluate(&model, prices(1000, 1.15, random));
    let bias = risen.bias.unwrap();
    assert!(bias.is_new && (bias.relative.unwrap() + 0.13).abs() < 0.03 && risen.target_drift[0].drifted, "{bias:?}");
    let summary = ksweep::report::evaluation_summary(&risen, false);
    assert!(
        summary.starts_with("y: predictions are ") && summary.lines().next().unwrap().contains("too low"),
        "{summary}"
    );
    let alarms =
        (0..200).filter(|turn| evaluate(&model, prices([10, 200][turn % 2], 1.0, random)).bias.unwrap().is_new);
    assert!(alarms.count() <= 6);
}

#[test]
fn small_batches_with_a_rare_class_raise_few_alarms_and_a_lost_class_is_named() {
    let random = &mut Random::new(0, "cases");
    for metric in [Metric::F1, Metric::LogLoss, Metric::Accuracy] {
        let model = tuned(cases(2000, 3.0, random), metric, Some("rare"));
        let batches: Vec<_> = (0..200).map(|turn| evaluate(&model, cases([20, 100][turn % 2], 3.0, random))).collect();
        let has_changed = |it: &&Evaluation| matches!(it.change, Some(Change::Better | Change::Worse));
        let alarms = batches.iter().filter(|it| has_changed(it) || it.recalls.iter().any(|it| it.has_fallen)).count();
        assert!(alarms <= 12, "{alarms} by {metric}");
        let without_rare = batches.iter().find(|it| it.recalls.len() == 1).unwrap();
        assert_eq!(without_rare.scores[0].value.is_none(), metric == Metric::F1);
        let fallen = evaluate(&model, cases(1000, 0.5, random)).recalls.into_iter().filter(|it| it.has_fallen);
        assert_eq!(Vec::from_iter(fallen.map(|it| it.class)), ["rare"]);
    }
}

#[test]
fn drift_is_named_by_what_moved() {
    let random = &mut Random::new(0, "drift");
    let mut table = |changed: &str, change: &dyn Fn(usize, f64) -> f64| -> Table {
        let mut column = |name: &str| {
            let mut drawn = |i: usize| match name {
                "hour" => (i % 24) as f64,
                "rate" => (1 + i % 3) as f64 / 10.0,
                "lat" | "lon" => 40.1 + (i % 7) as f64 / 3.0,
                _ => 100.0 + 10.0 * random.normal(),
            };
            numbers(name, 1000, |i| if name == changed { change(i, drawn(i)) } else { drawn(i) })
        };
        ["x", "rate", "hour", "lat", "lon", "y"].map(&mut column).into()
    };
    let (cyclic, location) = (vec![("hour".into(), 24.0)], Some(["lat".into(), "lon".into()]));
    let options = DataOptions { target: "y".into(), cyclic, location, ..DataOptions::default() };
    let model = Model::fit(Dataset::from_table(table("", &|_, x| x), options).unwrap(), &Settings::new(1), 0).unwrap();
    let mut drift = |name: &str, change: &dyn Fn(usize, f64) -> f64| {
        let drifted =
            evaluate(&model, table(name, change)).drift.into_iter().filter(|it| it.drifted && !it.bins.is_empty());
        Vec::from_iter(drifted.map(|it| it.summary)).join("; ")
    };
    assert_eq!(drift("x", &|i, x| if i % 25 < 2 { f64::NAN } else { x }), "missing 0% → 8.0%");
    assert!(drift("x", &|i, x| if i % 14 == 0 { 500.0 } else { x }).starts_with("above 12"));
    assert!(drift("x", &|_, x| 100.0 + 2.0 * (x - 100.0)).starts_with("middle half 9"));
    assert_eq!(drift("hour", &|i, x| if i % 2 == 0 { 23.0 } else { x }), "23 or more 4.1% → 54.1%");
    assert_eq!(drift("lat", &|_, x| x + 1.0), "latitude: median 41.1 → 42.1");
    for name in ["rate", "lat"] {
        assert_eq!(drift(name, &|_, x| f64::from(x as f32)), "");
    }
}
