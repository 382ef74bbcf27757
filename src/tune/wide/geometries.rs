//! The geometries that the wide search tries, step by step.

use super::{Search, listed_or};
use crate::{
    preprocess::only_scales,
    sample::Column,
    settings::{CategoryCoding, Distance, FeatureWeights, Geometry, Projection, Scaling, Selection},
};

/// Gives the geometries to try, once the steps before it are scored.
type Step = fn(&Search) -> Vec<Geometry>;

pub(super) const STEPS: [(&str, Step); 4] = [
    ("scaling and distance", scalings),
    ("feature selection", selections),
    ("feature weights", feature_weights),
    ("learned projection", projections),
];

/// Selection is tried on few rows, where it is cheap, and among many features, where weights do not do its job.
const FEW_ROWS: usize = 500;
const MANY_FEATURES: usize = 25;
/// The most features for which each is tried. Their cost in every fold grows faster than a search's.
const MOST_WHITENED: usize = 40;
const MOST_PROJECTED: usize = 300;
const MOST_WEIGHED: usize = 1000;
/// With more folds than this over all repeats, as in leave-one-out, learning in each costs too much.
const MOST_LEARNINGS: usize = 250;

impl Search<'_> {
    /// Whether there are few enough folds to learn a geometry in each.
    pub(super) fn can_learn(&self) -> bool {
        let folds = self.validation.folds;
        folds.count * folds.repeats.len() <= MOST_LEARNINGS
    }

    pub(super) fn can_try(&self, geometry: &Geometry) -> bool {
        (self.can_learn() || only_scales(geometry)) && geometry.check(self.validation.sample).is_ok()
    }

    fn features(&self) -> usize {
        self.leader().geometry.features(self.validation.sample.features).len()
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
    let (leader, grid) = (&search.leader().geometry, search.grid);
    if !search.has_numbers() || matches!(leader.distance, Distance::Gower | Distance::Hamming) {
        return Vec::new();
    }
    let ours = [Scaling::ZScore, Scaling::MinMax, Scaling::Rank, Scaling::Power];
    let mut geometries = varied(leader, &grid.scaling, &ours, |geometry, scaling| geometry.scaling = scaling);
    if grid.distance.is_empty() {
        // Once for the scalings that keep a column's shape, and once for those that bend it.
        let is_due = |geometry: &&Geometry| geometry.scaling == leader.scaling || geometry.scaling == Scaling::Rank;
        let manhattan = |geometry: &Geometry| Geometry { distance: Distance::Manhattan, ..geometry.clone() };
        geometries.extend(geometries.iter().filter(is_due).map(manhattan).collect::<Vec<_>>());
    }
    geometries
}

fn selections(search: &Search) -> Vec<Geometry> {
    let is_due = search.features() > MANY_FEATURES || (search.features() > 2 && search.rows() <= FEW_ROWS);
    let ours = if is_due { &[Selection::Forward][..] } else { &[] };
    varied(&search.leader().geometry, &search.grid.selection, ours, |geometry, it| geometry.selection = it)
}

fn feature_weights(search: &Search) -> Vec<Geometry> {
    let (listed, codings) = (&search.grid.feature_weights, search.codings());
    let weigh = |categories, ours: &[FeatureWeights]| {
        let geometry = Geometry { categories, ..search.leader().geometry.clone() };
        varied(&geometry, listed, ours, |geometry, weights| geometry.feature_weights = weights)
    };
    if search.features() == 1 {
        return codings.into_iter().flat_map(|coding| weigh(coding, &[FeatureWeights::Equal])).collect();
    }
    let mut geometries =
        weigh(codings[0], if search.features() <= MOST_WEIGHED { &[FeatureWeights::Learned] } else { &[] });
    geometries.extend(codings.into_iter().flat_map(|coding| weigh(coding, &[FeatureWeights::Forest])));
    geometries
}

/// From the leader's scaling, and from whitened columns: the steps are too few to get from one to the other.
fn projections(search: &Search) -> Vec<Geometry> {
    let (grid, mut geometry) = (search.grid, search.leader().geometry.clone());
    let ours = if (2..=MOST_PROJECTED).contains(&search.features()) { Projection::Learned } else { Projection::None };
    if !listed_or(&grid.projection, &[ours]).contains(&Projection::Learned) {
        return Vec::new();
    }
    (geometry.projection, geometry.categories) = (Projection::Learned, search.codings()[0]);
    // A projection learns weights of its own.
    if grid.feature_weights.is_empty() {
        geometry.feature_weights = FeatureWeights::Equal;
    }
    if !grid.distance.is_empty() {
        return vec![geometry];
    }
    let ours = [Distance::Euclidean, Distance::Mahalanobis];
    let count = if search.features() <= MOST_WHITENED { 2 } else { 1 };
    varied(&geometry, &[], &ours[..count], |geometry, distance| geometry.distance = distance)
}
