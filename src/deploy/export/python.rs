//! The program for scikit-learn.

use super::{Export, encode, language::Language::Python};
use crate::{
    deploy::Training,
    knn::{
        preprocess::reads_target,
        settings::{Calibrator, Distance, TargetScale, VoteTies, Weights},
    },
};

pub fn program(export: &Export) -> String {
    let voting = export.model.settings().voting;
    let estimator = estimator(export);
    let mixin = if export.is_classifier() { "ClassifierMixin" } else { "RegressorMixin" };
    let mut imports = format!("from sklearn.base import BaseEstimator, {mixin}, clone\n");
    let mut model = format!("    knn = {estimator}\n");
    if let Some((threshold, positive)) = voting.threshold.zip(export.model.training().target.positive()) {
        imports += "from sklearn.model_selection import FixedThresholdClassifier\n";
        model +=
            &Python.section("threshold", &[("threshold", &threshold.to_string()), ("positive", &positive.to_string())]);
    } else if voting.target_scale == TargetScale::Log && !export.is_classifier() {
        imports += "from sklearn.compose import TransformedTargetRegressor\n";
        model += &Python.section("log", &[]);
    }
    imports += &format!("from sklearn.neighbors import {}\n", class_name(export));
    let summary = export.summary();
    let caveat = export.caveat();
    let kind = if export.is_classifier() { "classifier" } else { "regressor" };
    let calibrate = voting.calibrator.map_or_else(String::new, |Calibrator { temperature, smoothing, .. }| {
        Python.section("calibrate", &[("temperature", &temperature.to_string()), ("smoothing", &smoothing.to_string())])
    });
    [
        Python.section("opening", &[("summary", &summary), ("caveat", &caveat), ("imports", &imports)]),
        encode::constants(export, Python),
        Python.section(kind, &[("guard", &guard(export)), ("calibrate", &calibrate)]),
        Python.section("fit", &[("model", &model)]),
        weight_function(export).map_or_else(String::new, |body| Python.section("weigh", &[("body", &body)])),
        encode::functions(export, Python),
        Python.section("main", &[]),
    ]
    .concat()
}

/// Where the constants were learned from the targets, code that refuses any other rows. Their order is free.
fn guard(export: &Export) -> String {
    if !reads_target(&export.model.settings().feature_space) {
        return String::new();
    }
    let Training { features, target, .. } = export.model.training();
    let preprocessor = &export.preprocessor;
    let columns = preprocessor.coordinates(features, &features.all_rows());
    let categories: f64 = preprocessor.categories.iter().map(|scale| scale.factor.powi(2)).sum();
    let term = |row: usize| {
        let point = || columns.iter().map(|column| column[row]);
        let centre = if preprocessor.centres_rows { point().sum::<f64>() / columns.len() as f64 } else { 0.0 };
        (point().map(|x| (x - centre).powi(2)).sum::<f64>() + categories) * (1.0 + target.of(row as u32).abs())
    };
    let checksum: f64 = (0..features.rows()).map(term).sum();
    Python.section("guard", &[("rows", &features.rows().to_string()), ("checksum", &format!("{checksum:?}"))])
}

fn class_name(export: &Export) -> &'static str {
    if export.is_classifier() { "KNeighborsClassifier" } else { "KNeighborsRegressor" }
}

fn estimator(export: &Export) -> String {
    let weights = export.model.settings().voting.weights;
    let is_kernel = matches!(weights, Weights::Triangular | Weights::Epanechnikov | Weights::Gaussian);
    let count = if is_kernel { "min(K + 1, len(table))" } else { "K" };
    let weights = if weight_function(export).is_some() { "weigh".to_owned() } else { format!("\"{weights}\"") };
    let metric = match export.distance {
        // The default search expands the square above 15 columns, which loses small differences of large values.
        Distance::Euclidean | Distance::Minkowski(2.0) => "\"euclidean\", algorithm=\"ball_tree\"".to_owned(),
        Distance::Minkowski(p) => format!("\"minkowski\", p={p}"),
        other => format!("\"{other}\""),
    };
    format!("{}(n_neighbors={count}, weights={weights}, metric={metric})", class_name(export))
}

/// The body of a function that weighs the neighbours, unless scikit-learn has a word for it.
fn weight_function(export: &Export) -> Option<String> {
    let voting = export.model.settings().voting;
    let preprocessor = &export.preprocessor;
    // Only weights that ignore the distances make tied votes on data without ties.
    let favours_nearest = matches!(voting.weights, Weights::Uniform | Weights::Rank)
        && export.is_classifier()
        && voting.vote_ties == VoteTies::Nearest
        && voting.threshold.is_none();
    let kernel = |shape: &str| Python.section("kernel", &[("shape", shape)]);
    let mut body = match voting.weights {
        Weights::Uniform if favours_nearest => Python.section("uniform", &[]),
        Weights::Uniform | Weights::Distance | Weights::Softmax | Weights::Kriging => return None,
        Weights::InverseSquare => Python.section("inverse-square", &[]),
        Weights::Triangular => kernel("1 - part"),
        Weights::Epanechnikov => kernel("1 - part**2"),
        Weights::Gaussian => Python.section("gaussian", &[]) + &kernel("np.exp(-0.5 * (z * part) ** 2)"),
        Weights::Rank => Python.section("by rank", &[]),
        Weights::Optimal => {
            let axes = preprocessor.projection.as_ref().map(|projection| projection.axes.len());
            let numbers = axes.unwrap_or(preprocessor.numbers.len() + preprocessor.effects.len());
            Python.section("optimal", &[("dimensions", &(numbers + preprocessor.categories.len()).to_string())])
        }
    };
    if favours_nearest {
        body += &Python.section("nearest", &[]);
    }
    Some(body)
}
