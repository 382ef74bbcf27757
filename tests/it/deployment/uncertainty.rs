//! The spread, the prediction interval and the far flag mean what they say.

use ksweep::{
    basics::Random,
    dataset::Value,
    model::{Model, Outcome},
    sample::Task,
    settings::{Scaling, Settings, Weights},
};

use super::cases::{columns_of, dataset_of, points};
use crate::common::Sandbox;

#[test]
fn the_spread_is_the_weighted_standard_deviation_of_the_neighbors() {
    let mut settings = Settings::new(2);
    (settings.feature_space.scaling, settings.voting.weights) = (Scaling::None, Weights::Distance);
    let dataset = dataset_of(&[vec![0.0], vec![4.0], vec![50.0]], vec![10.0, 30.0, 99.0], Task::Regression);
    let model = Model::fit(dataset, &settings, 0).unwrap();
    let prediction = model.predict_row(&[("x1", Value::Number(1.0))]).unwrap();
    // Weights of 3/4 and 1/4: a mean of 15, and a variance of 25 x 3/4 + 225 x 1/4.
    assert!(matches!(prediction.value, Outcome::Number(value) if (value - 15.0).abs() < 1e-12));
    assert!((prediction.spread.unwrap() - 75f64.sqrt()).abs() < 1e-12);
    assert_eq!((prediction.distance, prediction.interval), (1.0, None));
}

#[test]
fn about_one_ordinary_row_in_a_hundred_is_far_and_every_strange_one() {
    for (copies, weights) in [(1, Weights::Uniform), (1, Weights::Distance), (2, Weights::Uniform)] {
        let mut random = Random::new(copies as u64, "far");
        let training = vec![points(1500, 4, &mut random); copies].concat();
        let target = training.iter().map(|point| point[0]).collect();
        let mut settings = Settings::new(5);
        settings.voting.weights = weights;
        let model = Model::fit(dataset_of(&training, target, Task::Regression), &settings, 0).unwrap();
        let count_far = |rows: &[Vec<f64>]| {
            let rows = model.schema().encode_columns(columns_of(rows)).unwrap();
            model.predict(&rows).unwrap().iter().filter(|prediction| prediction.far).count()
        };
        let mut new = points(3000, 4, &mut random);
        assert!((10..=60).contains(&count_far(&new)), "{} of 3000", count_far(&new));
        new.iter_mut().for_each(|point| point[2] += 12.0);
        assert_eq!(count_far(&new), 3000);
    }
}

/// Prices: skewed, with errors that grow with the value.
fn prices(rows: usize, random: &mut Random) -> (String, Vec<f64>) {
    let (mut csv, mut prices) = ("a,b,y\n".to_owned(), Vec::new());
    for point in points(rows, 2, random) {
        let price = (5.0 + 0.7 * point[0] + 0.2 * point[1] + 0.3 * random.normal()).exp();
        csv += &format!("{},{},{price}\n", point[0], point[1]);
        prices.push(price);
    }
    (csv, prices)
}

#[test]
fn the_interval_covers_its_level_of_new_rows_both_cheap_and_dear() {
    let mut random = Random::new(0, "coverage");
    let ((training, _), (new, truth)) = (prices(2000, &mut random), prices(4000, &mut random));
    let sandbox = Sandbox::with_data(training);
    sandbox.results("data = { path = 'data.csv', target = 'y' }\nsearch.k = [5, 15]\ncv.repeats = 1", &[]);
    for level in [0.5, 0.9] {
        let args = ["predict", "out/model.ksweep", "--format", "jsonl", "--level", &level.to_string()];
        let output = sandbox.ksweep_with_input(&args, new.as_bytes()).succeeded().stdout;
        let judge = |(line, truth): (&str, &f64)| {
            let record: serde_json::Value = serde_json::from_str(line).unwrap();
            let [prediction, low, high] = ["prediction", "low", "high"].map(|key| record[key].as_f64().unwrap());
            (prediction, (low..=high).contains(truth))
        };
        let mut judged: Vec<_> = output.lines().zip(&truth).map(judge).collect();
        judged.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (rows, slack) in [(&judged[..], 0.03), (&judged[..1000], 0.06), (&judged[3000..], 0.06)] {
            let covered = rows.iter().filter(|row| row.1).count() as f64 / rows.len() as f64;
            assert!((covered - level).abs() < slack, "{covered} of {} rows at level {level}", rows.len());
        }
    }
}
