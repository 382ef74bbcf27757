//! What the results say of each feature, over the rows kept and before imputing.

use super::{
    results::{Feature, FeatureKind, Spread, ValueCount, defined},
    stats::{Moments, mean, median},
};
use crate::{
    basics::parallel,
    data::{
        dataset::{self, Dataset},
        sample::Column,
    },
};

const MOST_FREQUENT: usize = 3;

/// Each feature's kind, missing values and mean, in one pass over the data.
pub fn outline(dataset: &Dataset) -> Vec<Feature> {
    parallel::map(dataset.columns(), |(feature, column)| summary(feature, column))
}

/// Adds each number's spread and each category's most frequent values to the outline.
pub fn add_distributions(dataset: &Dataset, outline: &mut [Feature]) {
    parallel::map(outline.iter_mut().zip(dataset.columns()), |(summary, (feature, column))| {
        summary.spread = feature.quantity(column).and_then(spread);
        if let Some(labels) = feature.kind.labels() {
            let code = |row: usize| match column {
                Column::Categories(codes) => codes[row],
                _ => defined(column.number(row as u32, 0)).map_or(u32::MAX, |level| level as u32),
            };
            summary.commonest = most_frequent(value_counts(labels.into_iter(), (0..column.rows()).map(code)));
        }
    });
}

fn summary(feature: &dataset::Feature, column: &Column) -> Feature {
    let kind = &feature.kind;
    let mean = match (kind.feature_kind(), column) {
        (FeatureKind::Number, Column::Numbers(values)) => defined(observed_mean(values)),
        _ => None,
    };
    Feature {
        name: feature.name.clone(),
        kind: kind.feature_kind(),
        description: (!kind.is_basic()).then(|| kind.describe()),
        sparse: column.is_sparse(),
        unit: kind.number_style().map(|style| style.unit.clone()).unwrap_or_default(),
        missing: feature.missing(column),
        mean,
        spread: None,
        categories: kind.labels().map(|labels| labels.len()),
        commonest: Vec::new(),
    }
}

/// In several sums at once, as one is too slow for `--scores-only` on wide data.
fn observed_mean(values: &[f64]) -> f64 {
    let all = crate::knn::scaler::Dispersion::of(values).mean;
    if all.is_nan() { mean(values.iter().copied().filter(|value| !value.is_nan())) } else { all }
}

pub fn spread(values: &[f64]) -> Option<Spread> {
    let mut values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let (min, max) = values.iter().fold((f64::MAX, f64::MIN), |(min, max), &value| (min.min(value), max.max(value)));
    Some(Spread { sd: defined(Moments::of(&values).sd)?, min, median: median(&mut values), max })
}

/// How often each name's code occurs. Other codes count only towards the whole.
pub fn value_counts<'a>(
    names: impl ExactSizeIterator<Item = &'a str>,
    codes: impl ExactSizeIterator<Item = u32>,
) -> Vec<ValueCount> {
    let mut counts = vec![0; names.len()];
    let total = codes.len() as f64;
    codes.for_each(|code| counts.get_mut(code as usize).into_iter().for_each(|count| *count += 1));
    let count = |(name, rows): (&str, usize)| ValueCount { value: name.to_owned(), rows, share: rows as f64 / total };
    names.zip(counts).map(count).collect()
}

fn most_frequent(mut value_counts: Vec<ValueCount>) -> Vec<ValueCount> {
    value_counts.sort_by_key(|count| std::cmp::Reverse(count.rows));
    value_counts.into_iter().take(MOST_FREQUENT).filter(|count| count.rows > 0).collect()
}
