//! Which settings each library can express. No pattern here has a catch-all, so that a new setting
//! does not compile until it is either exported or refused.

use super::{Library, cells::labels};
use crate::{
    Error, Result,
    data::sample::TargetColumn,
    deploy::Model,
    knn::{
        preprocess::{EffectScale, NumberScale, Preprocessor},
        settings::{
            Adjustment, Average, Calibration, ClassWeights, Distance, FeatureSpace, Projection, TargetScale, Voting,
            Weights,
        },
    },
};

const AS_IT_IS: &str = "this model as it is, with `ksweep predict`, the ksweep crate, or the ksweep package for Python:
ksweep.load(\"model.ksweep\") gives a scikit-learn estimator";

/// The distance that is left to the library once the rows are encoded, or an error that names all that it
/// cannot express.
pub fn check(model: &Model, library: Library) -> Result<Distance> {
    // All but the distance is learned into the preprocessor, which the code holds as constants.
    let FeatureSpace {
        distance,
        scaling: _,
        // These apply only to series, which are refused.
        window: _,
        normalization: _,
        feature_set: _,
        selection: _,
        categories: _,
        feature_weights: _,
        pca: _,
        projection,
    } = model.settings().feature_space;
    if let Some(feature) = model.schema().features.iter().find(|feature| !feature.kind.is_basic()) {
        let cause = format!("\"{}\" ({}) cannot be exported", feature.name, feature.kind.describe());
        return Err(Error::input(cause).help(format!("deploy {AS_IT_IS}")));
    }
    let target = &model.training().target;
    if target.are_several() || target.weights.is_some() {
        let what = if target.are_several() { "several targets" } else { "sample weights" };
        return Err(
            Error::input(format!("a model with {what} cannot be exported as code")).help(format!("deploy {AS_IT_IS}"))
        );
    }
    let library_distance = match distance {
        Distance::Mahalanobis | Distance::Dtw => Distance::Euclidean,
        Distance::Gower => Distance::Manhattan,
        Distance::Correlation => Distance::Cosine,
        Distance::Euclidean | Distance::Manhattan | Distance::Chebyshev | Distance::Minkowski(_) => distance,
        Distance::Cosine | Distance::Hamming => distance,
    };
    let mut unsupported = Vec::new();
    if !has_distance(library, distance) {
        unsupported.push((format!("distance = \"{distance}\""), "distance=manhattan"));
    } else if distance == Distance::Hamming && !weighs_alike(model.preprocessor()) {
        unsupported.push(("feature_weights under distance = \"hamming\"".into(), "feature_weights=equal"));
    }
    match projection {
        Projection::None | Projection::Learned => {}
        Projection::Neural => unsupported.push((format!("projection = \"{projection}\""), "projection=learned")),
    }
    unsupported.extend(unsupported_voting(model, library));
    if unsupported.is_empty() {
        return Ok(library_distance);
    }
    let (settings, fixes): (Vec<_>, Vec<_>) = unsupported.into_iter().unzip();
    let overrides: String = fixes.iter().map(|value| format!(" --set search.{value}")).collect();
    Err(Error::input(format!("{library} cannot express {}", settings.join(", or ")))
        .help(format!("run the experiment again with{overrides}\nor deploy {AS_IT_IS}")))
}

fn has_distance(library: Library, distance: Distance) -> bool {
    match distance {
        Distance::Euclidean | Distance::Mahalanobis | Distance::Manhattan | Distance::Gower => true,
        Distance::Dtw => false,
        Distance::Chebyshev => library != Library::Smartcore,
        Distance::Minkowski(p) => library != Library::Smartcore || p.fract() == 0.0,
        Distance::Cosine | Distance::Correlation | Distance::Hamming => library != Library::LinfaNn,
    }
}

fn weighs_alike(preprocessor: &Preprocessor) -> bool {
    let categories = preprocessor.categories.iter().map(|scale| scale.factor);
    let factors: Vec<f64> = preprocessor.levels.iter().map(|scale| scale.factor).chain(categories).collect();
    factors.iter().all(|&factor| factor == factors[0])
}

/// Each unsupported setting, with a value that would do.
fn unsupported_voting(model: &Model, library: Library) -> Vec<(String, &'static str)> {
    // No library has the tie rules. They only move some predictions, so they are a caveat.
    let Voting {
        weights,
        adjustment,
        average,
        target_scale,
        class_weights,
        threshold,
        ties: _,
        vote_ties: _,
        temperature: _,
        nugget: _,
        probabilities: _,
        calibration,
        calibrator: _,
    } = model.settings().voting;
    let is_python = library == Library::ScikitLearn;
    let has_weights = match weights {
        Weights::Uniform | Weights::Distance => true,
        Weights::InverseSquare => library != Library::Smartcore,
        Weights::Triangular | Weights::Epanechnikov | Weights::Gaussian | Weights::Rank | Weights::Optimal => is_python,
        Weights::Softmax | Weights::Kriging => false,
    };
    let has_adjustment = match adjustment {
        Adjustment::None => true,
        Adjustment::Linear | Adjustment::Damped | Adjustment::Additive | Adjustment::HalfAdditive => false,
    };
    let has_average = match average {
        Average::Mean => true,
        Average::Median | Average::TrimmedMean => false,
    };
    let has_scale = match target_scale {
        TargetScale::Plain => true,
        TargetScale::Log => {
            matches!(model.training().target.first(), TargetColumn::Values(all) if all.iter().all(|&y| y > 0.0))
        }
    };
    let has_class_weights = match class_weights {
        ClassWeights::Equal => true,
        ClassWeights::Balanced | ClassWeights::Costs => false,
    };
    // Temperature scaling keeps the order of the classes, so it changes no prediction but by a threshold.
    let has_calibration = match calibration {
        Calibration::None => true,
        Calibration::Temperature => threshold.is_none(),
        Calibration::Additive => false,
    };
    let settings = [
        (has_calibration, format!("calibration = \"{calibration}\""), "calibration=none"),
        (has_weights, format!("weights = \"{weights}\""), "weights=distance"),
        (has_adjustment, format!("adjustment = \"{adjustment}\""), "adjustment=none"),
        (has_average, format!("average = \"{average}\""), "average=mean"),
        (has_scale, format!("target_scale = \"{target_scale}\" with a target of 0 or less"), "target_scale=plain"),
        (has_class_weights, format!("class_weights = \"{class_weights}\""), "class_weights=equal"),
        (threshold.is_none() || is_python, format!("threshold = {}", threshold.unwrap_or_default()), "threshold=none"),
    ];
    settings.into_iter().filter(|setting| !setting.0).map(|(_, setting, fix)| (setting, fix)).collect()
}

/// The model's preprocessor. A library's Hamming distance compares plain numbers, so for it categories become their codes.
pub fn preprocessor_for(distance: Distance, model: &Model) -> Preprocessor {
    let mut preprocessor = model.preprocessor().clone();
    if distance == Distance::Hamming {
        for level in std::mem::take(&mut preprocessor.levels) {
            let feature = level.feature;
            let fill = level.fill;
            let unscaled = NumberScale { coordinate: 0, feature, fill, curve: None, centre: 0.0, factor: 1.0 };
            preprocessor.numbers.push(unscaled);
        }
        for category in std::mem::take(&mut preprocessor.categories) {
            let codes = labels(&model.schema().features[category.feature]).len() as u32;
            let places = (1..=codes).map(f64::from).collect();
            preprocessor.effects.push(EffectScale { feature: category.feature, places, factor: 1.0 });
        }
    }
    preprocessor
}
