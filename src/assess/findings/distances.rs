//! Uninformative distances: dominated by one column, all alike, or mostly tied.

use super::{BiasCorrection, FindingInputs, Warning, mute};
use crate::{
    assess::{
        TuningRun,
        results::Code,
        stats::{mean, median},
        wording::rough_percent,
    },
    data::sample::Column,
    knn::{
        Knn,
        neighbors::TIE,
        settings::{Distance, FeatureSpace, Scaling, Settings, Ties},
        vote::WeightedNeighbor,
    },
};

/// The fraction of a typical squared distance that makes one feature dominant.
const DOMINANT: f64 = 0.9;
/// From this ratio of the nearest distance to a typical one on, near and far are much the same.
const NO_CONTRAST: f64 = 0.8;
const QUERIES: usize = 200;

pub fn dominant_feature(inputs: &FindingInputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let feature_space = &tuning.chosen().feature_space;
    let as_given = FeatureSpace { scaling: Scaling::None, distance: feature_space.distance, ..FeatureSpace::default() };
    let scales_itself = matches!(feature_space.distance, Distance::Mahalanobis | Distance::Gower | Distance::Hamming);
    let beat_a_scaling =
        tuning.tuned.candidates.iter().any(|other| other.settings.feature_space.scaling != Scaling::None);
    if (FeatureSpace { feature_set: None, ..feature_space.clone() }) != as_given
        || scales_itself
        || beat_a_scaling
        || tuning.preprocessor().is_pairwise()
    {
        return None;
    }
    let mut rows = tuning.some_of(&tuning.split.train, 2000, "dominant feature");
    tuning.random("dominant feature pairs").shuffle(&mut rows);
    let pairs = || rows.windows(2).map(|pair| (pair[0] as usize, pair[1] as usize));
    // From the mean difference rather than the variance, which one outlier can make.
    let contribution = |feature: usize| match &tuning.dataset.features.columns[feature] {
        Column::Numbers(values) => {
            mean(pairs().map(|(a, b)| (values[a] - values[b]).abs()).filter(|difference| !difference.is_nan())).powi(2)
        }
        Column::Categories(codes) => 2.0 * mean(pairs().map(|(a, b)| f64::from(codes[a] != codes[b]))),
        Column::Vectors(vectors) => {
            let squares = |(a, b)| vectors.row(a as u32).zip(vectors.row(b as u32)).map(|(x, y)| (x - y) * (x - y));
            mean(pairs().map(|pair| squares(pair).sum::<f64>().sqrt()).filter(|length| !length.is_nan())).powi(2)
        }
        Column::Sparse(_) | Column::Texts(_) | Column::Series(_) => 0.0,
    };
    let contributions = tuning.features_in_use().into_iter().map(|j| (j, contribution(j)));
    let contributions: Vec<(usize, f64)> = contributions.filter(|entry| entry.1 > 0.0).collect();
    let &(feature, largest) = contributions.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let fraction = largest / contributions.iter().map(|contribution| contribution.1).sum::<f64>();
    (contributions.len() > 1 && fraction >= DOMINANT).then(|| Warning {
        message: format!(
            "\"{}\" makes up {} of the squared distance between two rows, only because its numbers are larger. The \
             other features have almost no effect.",
            inputs.name_of(feature),
            rough_percent(fraction),
        ),
        advice: "Standardise the features.",
        fix: Some("search.scaling = \"z-score\"".to_owned()),
    })
}

pub fn high_dimension(inputs: &FindingInputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let preprocessor = tuning.preprocessor();
    let features = preprocessor.features().len();
    // A model that does far better than the trivial one has contrast where it matters.
    let trivial = inputs.results.baselines.first().and_then(|trivial| *trivial.metrics.get(&tuning.metric())?);
    let is_far_better = |(knn, score): (&BiasCorrection, f64)| knn.losses[0].loss < tuning.metric().loss(score) / 4.0;
    if features < 20 || inputs.correction.zip(trivial).is_some_and(is_far_better) || tuning.split.train.len() < 20 {
        return None;
    }
    let queries = tuning.some_of(&tuning.split.train, QUERIES, "contrast");
    let median_distance = |model: &Knn, place: usize| {
        let farthest = |found: &[WeightedNeighbor]| found.iter().map(|near| near.distance).fold(0.0, f64::max);
        median(&mut model.explain(&tuning.dataset.features, &queries, place, farthest).1)
    };
    let settings = Settings { k: 1, ..tuning.chosen().clone() };
    let among_queries = Knn::with_preprocessor(tuning.sample(&queries), &settings, (*preprocessor).clone());
    // A query's first neighbour is itself.
    let mut ratio = median_distance(&tuning.model(), 2) / median_distance(&among_queries, queries.len() / 2);
    if matches!(settings.feature_space.distance, Distance::Cosine | Distance::Correlation) {
        ratio = ratio.sqrt();
    }
    let fix = inputs.wide_search();
    (ratio >= NO_CONTRAST).then(|| Warning {
        message: format!(
            "With {features} features, a row's nearest neighbour is {} as far from it as a row picked at random. \
             This is the curse of dimensionality: irrelevant features outweigh the informative ones.",
            rough_percent(ratio),
        ),
        advice: match fix {
            Some(_) => "Name fewer features under data.features, or let the wide search learn which matter.",
            None => "Name fewer features under data.features. If all are needed, mute this.",
        },
        fix,
    })
}

pub fn many_ties(inputs: &FindingInputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let k = tuning.chosen().k;
    // A query is among its own neighbours, and one place more shows whether the K-th is contested.
    if k + 2 > tuning.split.train.len() {
        return None;
    }
    let queries = tuning.some_of(&tuning.split.train, QUERIES, "ties");
    let digest = |found: &[WeightedNeighbor]| deciding_tie(tuning, found, k + 1);
    let ties: Vec<usize> =
        tuning.model().explain(&tuning.dataset.features, &queries, k + 2, digest).1.into_iter().flatten().collect();
    let fraction = ties.len() as f64 / queries.len() as f64;
    let shared = tuning.chosen().voting.ties == Ties::Share;
    let typical = median(&mut ties.iter().map(|&rows| rows as f64).collect::<Vec<_>>());
    let outcome = match shared {
        true => format!(
            "Typically {typical:.0} rows tie, and they share that weight equally. A tool that picks among them by \
                         row order will give other predictions."
        ),
        false => "The order of the rows in the file decides which of them are used.".to_owned(),
    };
    (fraction >= 0.5).then(|| Warning {
        message: format!(
            "In {} of predictions, rows that tie at the K-th distance and have different targets make up at least a \
             quarter of the K = {k} neighbours. {outcome}",
            rough_percent(fraction),
        ),
        advice: match shared {
            true => "Add a feature that tells such rows apart. If there is none, mute this.",
            false => "Let tied rows share the weight. They still tie, so mute this too.",
        },
        fix: (!shared).then(|| format!("search.ties = \"share\"\n{}", mute(tuning, Code::ManyTies))),
    })
}

/// The rows that tie for the last of so many places, if they disagree and contest a quarter of them.
fn deciding_tie(tuning: &TuningRun, found: &[WeightedNeighbor], places: usize) -> Option<usize> {
    let last = found.get(places - 1)?.distance;
    let closer = found.iter().filter(|near| near.distance < last - TIE * last).count();
    let tied: Vec<u32> =
        found[closer..].iter().filter(|near| near.distance <= last + TIE * last).map(|near| near.row).collect();
    let disagree = tied.iter().any(|&row| tuning.target().of(row) != tuning.target().of(tied[0]));
    (closer + tied.len() > places && 4 * (places - closer) >= places - 1 && disagree).then_some(tied.len())
}
