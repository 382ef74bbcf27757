//! Groups of equal or nearly equal rows.

use super::screen::plain_knn;
use crate::{
    basics::Random,
    data::{
        dataset::{Dataset, Feature},
        sample::{Column, Features, Sample},
        split::{connected, counts_of, equal_rows},
    },
    knn::vote::WeightedNeighbor,
};

/// Each row is linked to so many of its near copies, which connects larger groups too.
const LINKS: usize = 8;
/// Copies must be so many times as frequent as they are by chance.
const OVER_CHANCE: usize = 3;

/// The groups of rows that lie within `radius` of each other. `None` if coarse features explain them: then the columns,
/// each shuffled on its own, give about as many.
pub fn beyond_chance(dataset: &Dataset, radius: f64, seed: u64) -> Option<Vec<u32>> {
    let features = &dataset.features;
    let rows = features.all_rows();
    let group = |features: &Features| groups_within(Sample { features, ..dataset.sample(&rows) }, radius);
    let copies = |groups: &[u32]| groups.len() - counts_of(groups).len();
    // Shuffled whole, an embedding's copies would stay. They are never chance.
    if features.columns.iter().any(Column::is_high_dimensional) {
        return Some(group(features));
    }
    let mut random = Random::new(seed, "copies by chance");
    let mut random_order = || {
        let mut order = rows.clone();
        random.shuffle(&mut order);
        order
    };
    // Two coordinates are one place, and rows that share nothing else are no copies.
    let coordinates = dataset.coordinates().map(|it| it.columns);
    let of_places = random_order();
    let shuffled = |(feature, column): (&Feature, &Column)| match &coordinates {
        Some(names) if names.contains(&feature.name) => column.take(&of_places),
        _ => column.take(&random_order()),
    };
    let by_chance = copies(&group(&Features { columns: dataset.columns().map(shuffled).collect() }));
    (OVER_CHANCE * by_chance < rows.len()).then_some(())?;
    Some(group(features)).filter(|groups| copies(groups) >= OVER_CHANCE * by_chance.max(1))
}

fn groups_within(sample: Sample, radius: f64) -> Vec<u32> {
    if radius == 0.0 {
        return equal_rows(sample.features);
    }
    let k = LINKS.min(sample.rows.len());
    let near = |neighbors: &[WeightedNeighbor]| {
        neighbors.iter().take_while(|it| it.distance <= radius).map(|it| it.row).collect::<Vec<_>>()
    };
    let (_, lists) = plain_knn(sample, k).explain(sample.features, sample.rows, k, near);
    let pairs = (0..).zip(lists).flat_map(|(row, others)| others.into_iter().map(move |other| [row, other]));
    connected(sample.rows.len(), pairs)
}
