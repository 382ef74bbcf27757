//! What the results say of each feature, over the rows kept and before imputing.

use super::{
    results::{Feature, FeatureKind, Spread, ValueCount, defined},
    stats::{Moments, mean, median},
};
use crate::{
    basics::parallel,
    data::{
        dataset::{self, Dataset, Kind},
        sample::Column,
    },
};

const MOST_FREQUENT: usize = 3;

/// Each feature's kind, missing values and mean, in one pass over the data.
pub fn outline(dataset: &Dataset) -> Vec<Feature> {
    let columns = dataset.schema.features.iter().zip(&dataset.features.columns);
    parallel::map(columns, |(about, column)| feature(about, column))
}

/// Adds each number's spread and each category's most frequent values to the outline.
pub fn add_distributions(dataset: &Dataset, outline: &mut [Feature]) {
    let columns = dataset.schema.features.iter().zip(&dataset.features.columns);
    parallel::map(outline.iter_mut().zip(columns), |(summary, (feature, column))| match (&feature.kind, column) {
        (Kind::Number(_), Column::Numbers(values)) => summary.spread = spread(values),
        (Kind::Ordered(levels), Column::Numbers(values)) => {
            let codes = values.iter().map(|&level| if level.is_nan() { u32::MAX } else { level as u32 });
            summary.commonest = most_frequent(value_counts(levels.iter().map(String::as_str), codes));
        }
        (Kind::Category(categories), Column::Categories(codes)) => {
            summary.commonest = most_frequent(value_counts(categories.values.iter(), codes.iter().copied()));
        }
        _ => {}
    });
}

fn feature(feature: &dataset::Feature, column: &Column) -> Feature {
    let (kind, categories, description) = match &feature.kind {
        Kind::Number(_) => (FeatureKind::Number, None, None),
        Kind::Ordered(levels) => (FeatureKind::Category, Some(levels.len()), None),
        Kind::Category(categories) => (FeatureKind::Category, Some(categories.values.len()), None),
        Kind::Date(_) => (FeatureKind::Number, None, Some("date, in days since 1970".to_owned())),
        Kind::Vector(kind) => (FeatureKind::Vector, None, Some(kind.describe())),
    };
    let unit = if let Kind::Number(style) = &feature.kind { style.unit.clone() } else { String::new() };
    let mean = match (kind, column) {
        (FeatureKind::Number, Column::Numbers(values)) => defined(observed_mean(values)),
        _ => None,
    };
    let (name, missing) = (feature.name.clone(), feature.missing(column));
    Feature { name, kind, description, unit, missing, mean, spread: None, categories, commonest: Vec::new() }
}

/// In several sums at once, as one is too slow for `--scores-only` on wide data.
fn observed_mean(values: &[f64]) -> f64 {
    let all = crate::knn::scaler::Moments::of(values).mean;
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
    let (mut counts, total) = (vec![0; names.len()], codes.len() as f64);
    codes.for_each(|code| counts.get_mut(code as usize).into_iter().for_each(|count| *count += 1));
    let count = |(name, rows): (&str, usize)| ValueCount { value: name.to_owned(), rows, share: rows as f64 / total };
    names.zip(counts).map(count).collect()
}

fn most_frequent(mut value_counts: Vec<ValueCount>) -> Vec<ValueCount> {
    value_counts.sort_by_key(|count| std::cmp::Reverse(count.rows));
    value_counts.into_iter().take(MOST_FREQUENT).filter(|count| count.rows > 0).collect()
}
