//! The library's entries.

use std::{convert::Infallible, path::Path};

use ksweep::{
    Dataset, Model, Recipe, Value, Values,
    dataset::{Layout, Source},
    model::{
        estimators::{KnnClassifier, KnnRegressor},
        export::{Export, Library},
    },
    settings::Scaling,
};
use linfa::prelude::{Fit, Predict};
use linfa_nn::distance::L1Dist;
use ndarray::{Array1, s};

use crate::{Result, Timings, flats::Flats};

/// Leaves `model.ksweep` in the folder. An entry that consumes its input is timed with a copy of it.
pub fn time_all(timings: &mut Timings, folder: &Path, training: &Flats, new: &Flats) -> Result {
    let (experiment, model_file) = (folder.join("flats.toml"), folder.join("model.ksweep"));
    let mut outcome = None;
    timings.time("`run_experiment`", || ksweep::run_experiment(&experiment).map(|made| outcome = Some(made)))?;
    let outcome = outcome.map_or_else(|| ksweep::run_experiment(&experiment), Ok)?;
    timings.time("`Outcome::write`", || outcome.write(folder.join("outcome")))?;

    let (features, target) = (training.features(), ("price".to_owned(), Values::Numbers(training.prices())));
    let from_columns = || Dataset::from_columns(features.clone(), target.clone(), None);
    timings.time("`Dataset::from_columns`", from_columns)?;
    let dataset = from_columns()?;
    timings.time("`tune_dataset`", || ksweep::tune_dataset(dataset.clone(), Recipe::default()))?;
    timings.time("`Model::fit`", || Model::fit(dataset.clone(), outcome.model.settings(), 0))?;

    outcome.model.save(&model_file)?;
    timings.time("`Model::save`", || outcome.model.save(&model_file))?;
    timings.time("`Model::load`", || Model::load(&model_file))?;
    time_model(timings, &Model::load(&model_file)?, folder, new)?;
    time_estimators(timings, training, new)
}

fn time_model(timings: &mut Timings, model: &Model, folder: &Path, new: &Flats) -> Result {
    let (schema, columns, file) = (model.schema(), new.features(), Source::File(folder.join("new.csv")));
    timings.time("`Schema::read_rows`", || schema.read_rows(&file, &Layout::default(), &mut |_| Ok(())))?;
    timings.time("`Schema::encode_columns`", || schema.encode_columns(columns.clone()))?;
    let rows = schema.encode_columns(columns.clone())?;
    timings.time("`Model::predict`", || model.predict(&rows))?;
    timings.time("`Model::neighbors`, 5 each", || model.neighbors(&rows, 5))?;

    let mut next = (0..rows.rows()).cycle();
    timings.time("`Model::predict_row`, one row", || {
        let row = next.next().unwrap_or(0);
        model.predict_row(&columns.iter().map(|(name, values)| (&name[..], value_at(values, row))).collect::<Vec<_>>())
    })?;
    timings.time("`Export::code`", || Export::new(model, Library::ScikitLearn).map(|export| export.code()))?;
    Ok(())
}

fn value_at(values: &Values, row: usize) -> Value<'_> {
    match values {
        Values::Numbers(numbers) => Value::Number(numbers[row]),
        Values::Texts(texts) => Value::Text(&texts[row]),
        _ => unreachable!("the flats have only numbers and texts"),
    }
}

/// On the number columns, with K = 10.
fn time_estimators(timings: &mut Timings, training: &Flats, new: &Flats) -> Result {
    let (prices, queries) = (Array1::from(training.prices()), new.records());
    let classes = linfa::Dataset::new(training.records(), prices.mapv(|price| (price / 1e5) as usize));
    let amounts = linfa::Dataset::new(training.records(), prices);
    let regressor = KnnRegressor::params(10).scaling(Scaling::ZScore);
    let classifier = KnnClassifier::params(10).scaling(Scaling::ZScore);
    timings.time("`KnnRegressor`: `fit`", || regressor.fit(&amounts))?;
    timings.time("`KnnRegressor`: `fit`, `predict`", || regressor.fit(&amounts).map(|it| it.predict(&queries)))?;
    timings.time("`KnnClassifier`: `fit`, `predict_proba`", || {
        classifier.fit(&classes).map(|it| it.predict_proba(&queries))
    })?;
    let (custom, few) = (regressor.custom_distance(L1Dist).fit(&amounts)?, queries.slice(s![..50, ..]));
    timings.time("`custom_distance`: `predict`, 50 rows", || Ok::<_, Infallible>(custom.predict(&few)))?;
    Ok(())
}
