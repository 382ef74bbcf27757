//! The geometries that the wide search tries, step by step.

use super::{Search, listed_or};
use crate::{
    preprocess::only_scales,
    sample::Column,
    settings::{CategoryCoding, Distance, FeatureWeights, Geometry, Projection, Scaling, Selection},
};

/// Each step's name, and the geometries that it tries once the steps before it are scored.
pub(super) const STEPS: [(&str, fn(&Search) -> Vec<Geometry>); 5] = [
    ("scaling", scalings),
    ("feature weights", feature_weights),
    ("learned projection", projections),
    ("feature selection", selections),
    ("distance", distances),
];

/// With more folds than this over all repeats, as in leave-one-out, learning in each costs too much.
const MOST_LEARNINGS: usize = 250;

impl Search<'_> {
    pub(super) fn can_afford(&self, geometry: &Geometry) -> bool {
        let folds = self.validation.folds;
        folds.count * folds.repeats.len() <= MOST_LEARNINGS
            || only_scales(geometry)
            || !only_scales(&self.leader().geometry)
    }

    fn has(&self, kind: fn(&Column) -> bool) -> bool {
        let features = self.validation.sample.features;
        self.leader().geometry.features(features).iter().any(|&feature| kind(&features.columns[feature]))
    }

    fn has_numbers(&self) -> bool {
        self.has(|column| matches!(column, Column::Numbers(_)))
    }

    /// Categories by their effect, if there are any and the grid allows it; then as they are.
    fn codings(&self) -> Vec<CategoryCoding> {
        let has_categories = self.has(|column| matches!(column, Column::Categories(_)));
        let ours = [CategoryCoding::Effect, CategoryCoding::OneHot];
        listed_or(&self.grid.categories, &ours[usize::from(!has_categories)..])
    }
}

/// The geometry with each of the values, or with those that the grid lists instead.
fn varied<T: Clone>(geometry: &Geometry, listed: &[T], ours: &[T], set: fn(&mut Geometry, T)) -> Vec<Geometry> {
    let with = |value| {
        let mut geometry = geometry.clone();
        set(&mut geometry, value);
        geometry
    };
    listed_or(listed, ours).into_iter().map(with).collect()
}

fn scalings(search: &Search) -> Vec<Geometry> {
    let ours = [Scaling::ZScore, Scaling::MinMax, Scaling::Rank, Scaling::Power];
    let leader = &search.leader().geometry;
    if !search.has_numbers() || matches!(leader.distance, Distance::Gower | Distance::Hamming) {
        return Vec::new();
    }
    varied(leader, &search.grid.scaling, &ours, |geometry, scaling| geometry.scaling = scaling)
}

fn feature_weights(search: &Search) -> Vec<Geometry> {
    let ours = [FeatureWeights::Forest, FeatureWeights::Learned];
    let weigh = |categories| {
        let geometry = Geometry { categories, ..search.leader().geometry.clone() };
        varied(&geometry, &search.grid.feature_weights, &ours, |geometry, weights| geometry.feature_weights = weights)
    };
    search.codings().into_iter().flat_map(weigh).collect()
}

fn projections(search: &Search) -> Vec<Geometry> {
    let leader = &search.leader().geometry;
    let mut geometry = Geometry { categories: search.codings()[0], ..leader.clone() };
    // A projection learns weights of its own.
    if search.grid.feature_weights.is_empty() {
        geometry.feature_weights = FeatureWeights::Equal;
    }
    varied(&geometry, &search.grid.projection, &[Projection::Learned], |geometry, it| geometry.projection = it)
}

fn selections(search: &Search) -> Vec<Geometry> {
    varied(&search.leader().geometry, &search.grid.selection, &[Selection::Forward], |geometry, it| {
        geometry.selection = it
    })
}

fn distances(search: &Search) -> Vec<Geometry> {
    varied(&search.leader().geometry, &search.grid.distance, &[Distance::Manhattan], |geometry, it| {
        geometry.distance = it
    })
}
