//! Permutation importance: how much worse unseen rows are predicted once a feature is shuffled among them.

use crate::{
    assess::{
        TuningRun,
        association::Association,
        holdouts::{Holdout, collect},
        results::{FeatureImportance, PermutationImportance, Source},
        stats::{Bootstrap, ResampledScorer},
    },
    data::sample::{Column, Features, Predictions, gather},
};

const MOST_FEATURES: usize = 40;
const MOST_SHUFFLES: usize = 5;
const FEWEST_ROWS: usize = 100;
const MOST_ROWS: usize = 2000;
/// Fewer test rows than this give a noisier result than the folds do.
const ENOUGH_TEST_ROWS: usize = 500;

/// `None` if too few rows are held out.
pub fn importance(tuning: &TuningRun) -> Option<PermutationImportance> {
    let features = features_to_permute(tuning);
    let affordable = tuning.store.budget.permuted_rows(features.len());
    let wanted = affordable.clamp(FEWEST_ROWS, MOST_ROWS);
    let test = &tuning.split.test;
    let (source, (holdouts, sampled)) = match &tuning.split.folds {
        Some(folds) if test.len() < ENOUGH_TEST_ROWS => (Source::OutOfFold, Holdout::enough(tuning, folds, wanted)),
        _ => {
            let holdout =
                Holdout { train: tuning.split.train.clone(), validation: tuning.some_of(test, wanted, "importance") };
            (Source::Test, (vec![holdout], test.len() > wanted))
        }
    };
    let rows: Vec<u32> = holdouts.iter().flat_map(|holdout| holdout.validation.iter().copied()).collect();
    let shuffles = (affordable / rows.len().max(1)).clamp(1, MOST_SHUFFLES);
    if rows.len() < 2 {
        return None;
    }

    let variants = variants(tuning, &rows, &features, shuffles);
    let predictions = predict(tuning, &holdouts, &rows, &variants);
    let bootstrap =
        Bootstrap::new(tuning.target(), &rows, tuning.constraint(), &mut tuning.random("importance resamples"));
    let sets = std::iter::once(&predictions[..1]).chain(predictions[1..].chunks(shuffles));
    let scorers: Vec<ResampledScorer> = sets.map(|repeats| bootstrap.scorer(tuning.metric(), repeats)).collect();
    let losses = bootstrap.losses(&scorers.iter().collect::<Vec<_>>());
    let importance_of = |(i, &feature): (usize, &usize)| {
        let worse_by = bootstrap.difference(scorers[i].loss - scorers[0].loss, &losses[i], &losses[0])?;
        Some(FeatureImportance { feature, worse_by })
    };
    let mut features: Vec<FeatureImportance> = (1..).zip(&features).map(importance_of).collect::<Option<_>>()?;
    features.sort_by(|a, b| b.worse_by.value.total_cmp(&a.worse_by.value));
    Some(PermutationImportance {
        source,
        rows: rows.len(),
        fitted_rows: holdouts[0].train.len(),
        sampled,
        shuffles,
        features,
    })
}

/// The features in use or, of very many, those that the model kept and that explain most on their own.
fn features_to_permute(tuning: &TuningRun) -> Vec<usize> {
    let mut features = tuning.features_in_use();
    if features.len() > MOST_FEATURES {
        let association = Association::new(tuning.dataset, 0, &tuning.split.train, tuning.groups, tuning.recipe.seed);
        let explained = association.explained_variation(&Vec::from_iter(0..tuning.dataset.features.columns.len()));
        let kept = tuning.preprocessor().features();
        features.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
        features.sort_by_key(|feature| kept.binary_search(feature).is_err());
        features.truncate(MOST_FEATURES);
    }
    features
}

/// A feature, and for each held-out row the row that it takes that feature from.
type Variant = (usize, Vec<u32>);

/// The rows as they are, then each feature's shuffles.
fn variants(tuning: &TuningRun, rows: &[u32], features: &[usize], shuffles: usize) -> Vec<Variant> {
    let mut random = tuning.random("importance shuffles");
    let mut variants = vec![(0, rows.to_vec())];
    for &feature in features.iter().flat_map(|feature| std::iter::repeat_n(feature, shuffles)) {
        let mut donors = rows.to_vec();
        random.shuffle(&mut donors);
        variants.push((feature, donors));
    }
    variants
}

/// Each variant's predictions for all the rows, from one search for each holdout.
fn predict(tuning: &TuningRun, holdouts: &[Holdout], rows: &[u32], variants: &[Variant]) -> Vec<Predictions> {
    let mut parts = Vec::new();
    let mut start = 0;
    for Holdout { train, validation } in holdouts {
        let places: Vec<u32> = (start..start + validation.len() as u32).collect();
        start += validation.len() as u32;
        let column = |(j, column): (usize, &Column)| {
            let taken = |(feature, donors): &Variant| gather(if *feature == j { donors } else { rows }, &places);
            column.take(&variants.iter().flat_map(taken).collect::<Vec<_>>())
        };
        let queries = Features { columns: tuning.dataset.features.columns.iter().enumerate().map(column).collect() };
        let advance = &|fraction| tuning.progress.advance_part(fraction / holdouts.len() as f64);
        let predictions = tuning.model_of(train).predict_with_progress(&queries, &queries.all_rows(), advance);
        parts.push((predictions, validation.len()));
    }
    let of_variant =
        |v: usize| collect(parts.iter().flat_map(|(part, n)| (v * n..(v + 1) * n).map(move |i| (part, i))));
    (0..variants.len()).map(of_variant).collect()
}
