//! Calibrated probabilities, from the neighbours' vote to every command.

use ksweep::{
    knn::Knn,
    sample::Predictions,
    settings::{Calibration, Calibrator, Grid, Preset, Rule, Settings},
    tune::metrics::Metric,
};
use serde_json::json;

use super::cases::{Data, assert_close, settings};
use crate::common::{Sandbox, classification_csv};

const KNOWN: usize = 80;

fn probabilities(predictions: &Predictions, classes: usize) -> Vec<Vec<f64>> {
    (0..predictions.values.len()).map(|i| predictions.probabilities.of_all(i, classes)).collect()
}

fn predict(data: &Data, model: &Knn) -> Vec<Vec<f64>> {
    probabilities(&model.predict(&data.features, &data.rows[KNOWN..]), data.target.classes())
}

#[test]
fn the_probabilities_follow_from_the_shares_of_the_vote() {
    let data = Data::mixed(KNOWN + 20, 1).cut(&[1.0, 3.0, 9.0]);
    for (calibration, additive_weight) in [(Calibration::Temperature, 0.0), (Calibration::Additive, 0.3)] {
        for changes in [json!({}), json!({"weights": "kriging"}), json!({"adjustment": "additive", "k": 9})] {
            let mut settings = settings(changes);
            let shares = predict(&data, &data.fit(KNOWN, &settings));
            settings.voting.calibration = calibration;
            settings.voting.calibrator = Some(Calibrator { additive_weight, temperature: 1.4, smoothing: 0.05 });
            let model = data.fit(KNOWN, &settings);
            for ((found, shares), &row) in predict(&data, &model).iter().zip(shares).zip(&data.rows[KNOWN..]) {
                let additive = model.preprocessor().additive.first();
                let additive = additive.map_or(vec![0.0; 4], |it| it.predict(&data.features, &[row], 4));
                let mean = |class: usize| (1.0 - additive_weight) * shares[class] + additive_weight * additive[class];
                let scaled = [0, 1, 2, 3].map(|class| mean(class).powf(1.0 / 1.4));
                let wanted = scaled.map(|it| 0.95 * it / scaled.iter().sum::<f64>() + 0.05 / 4.0);
                assert_close(found, &wanted, 2e-6, &settings);
            }
        }
    }
}

/// The chance of the second class is the normal distribution function of the first column.
fn noisy_classes(rows: usize) -> Data {
    Data::normal(rows, 3, 2, |x, noise| x[0] + noise).cut(&[0.0])
}

#[test]
fn the_wide_search_comes_near_the_true_probabilities_on_fresh_rows() {
    let (all, known) = (noisy_classes(3400), noisy_classes(400));
    let known = Data { target: all.target.clone(), ..known };
    let folds = known.folds(3, 1);
    let grid = Grid { preset: Preset::Wide, ..Grid::default() };
    let tuned = known.validation(&folds, &[Metric::LogLoss]).tune(&grid, Rule::Best).unwrap();
    let chosen = &tuned.candidates[tuned.chosen];
    let predictions = all.fit(400, &chosen.settings).predict(&all.features, &all.rows[400..]);
    let loss = Metric::LogLoss.score(&all.target, &all.rows[400..], &predictions, None);
    // The true probabilities have a log loss of 0.5.
    assert!(loss < 0.53 && (loss - chosen.scores[0].score).abs() < 2.5 * chosen.scores[0].se, "{loss} {chosen:?}");
    assert!(probabilities(&predictions, 2).concat().iter().all(|&probability| probability > 1e-4));
}

#[test]
fn calibration_mends_the_log_loss_of_few_neighbours_and_keeps_their_classes() {
    let data = noisy_classes(300);
    let folds = data.folds(3, 1);
    let candidates: [Settings; 2] = ["none", "temperature"].map(|it| settings(json!({"k": 3, "calibration": it})));
    let [plain, calibrated] =
        &data.validation(&folds, &[Metric::LogLoss, Metric::Accuracy]).score(&candidates).unwrap()[..]
    else {
        panic!("there are two candidates")
    };
    assert!(plain.scores[0].score > 1.5 && calibrated.scores[0].score < 0.65, "{plain:?} {calibrated:?}");
    assert_eq!(plain.scores[1], calibrated.scores[1]);
}

#[test]
fn a_saved_or_refitted_model_keeps_its_calibration() {
    let sandbox = Sandbox::with_data(classification_csv(90, 2, 3, 1));
    sandbox.write("new.csv", classification_csv(30, 2, 3, 2));
    for more in ["search.calibration = 'additive'", "search.calibration = 'temperature'\ncv.folds = 0"] {
        let experiment = format!("data = {{ path = 'data.csv', target = 'y' }}\nsearch.k = 3\n{more}");
        let smoothing = sandbox.results(&experiment, &[])["chosen"]["calibrator"]["smoothing"].as_f64().unwrap();
        sandbox.ksweep(&["refit", "out", "new.csv", "--out", "refitted.ksweep"]).succeeded();
        for model in ["out", "refitted.ksweep"] {
            let said = sandbox.ksweep(&["predict", model, "new.csv"]).succeeded().stdout;
            let mut lines = said.lines().map(|line| line.split(',').collect::<Vec<_>>());
            let first = lines.next().unwrap().iter().position(|&name| name == "p_c0").unwrap();
            for line in lines {
                let row: Vec<f64> = line[first..first + 3].iter().map(|cell| cell.parse().unwrap()).collect();
                assert!(row.iter().all(|&it| it > 0.999 * smoothing / 3.0), "{row:?}");
                assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-5, "{row:?}");
            }
        }
    }
}
