//! Maps of which class wins where, on two features or two principal axes.

use crate::{
    assess::{
        TuningRun,
        results::{Axis, Plane, RegionGrid, Regions},
        stats::{Moments, quantile, sorted, z_scores},
    },
    basics::algebra::{Axes, Matrix, dot},
    data::sample::{Column, Features, Predictions, Sample, gather},
    knn::{
        Knn,
        settings::{FeatureSpace, Scaling, Settings},
    },
};

const MOST_ROWS: usize = 10_000;
/// The cells that principal axes are found from.
const MOST_CELLS: usize = 1_000_000;
const MOST_POINTS: usize = 400;
/// Larger neighbourhoods cost much and look alike.
const LARGEST_K: usize = 200;

/// A name, each row's value, and the share of the variance.
type Coordinate = (String, Vec<f64>, Option<f64>);

/// `None` for regression, and with fewer than two number features that vary among those `in_use`.
pub fn regions(tuning: &TuningRun, in_use: &[usize]) -> Option<Regions> {
    if tuning.target().classes() == 0 || tuning.target().are_several() {
        return None;
    }
    let chosen = tuning.chosen();
    let most = (MOST_CELLS / in_use.len().max(1)).clamp(1000, MOST_ROWS).max(chosen.k);
    let rows = tuning.some_of(&tuning.split.train, most, "regions");
    let (plane, coordinates) = plane(tuning, in_use, &rows)?;
    let feature_space = match plane {
        Plane::Features => FeatureSpace {
            scaling: chosen.feature_space.scaling,
            distance: chosen.feature_space.distance,
            ..FeatureSpace::default()
        },
        Plane::PrincipalAxes => FeatureSpace { scaling: Scaling::None, ..FeatureSpace::default() },
    };
    let features = Features { columns: coordinates.iter().map(|axis| Column::Numbers(axis.1.clone())).collect() };
    let target = tuning.target().take(&rows);
    let sample = Sample { features: &features, target: &target, rows: &features.all_rows() };
    let model = Knn::fit(sample, &Settings { feature_space, ..chosen.clone() }, tuning.recipe.seed);

    let [x, y] = coordinates.each_ref().map(axis);
    let side = if target.classes() <= 10 && chosen.k <= LARGEST_K { 96 } else { 64 };
    let ks = small_chosen_and_large(tuning, rows.len());
    let each: Vec<_> = ks.iter().map(|&k| (k, chosen.voting)).collect();
    let centres = centres(&x, &y, side);
    let maps = model.predict_each(&centres, &centres.all_rows(), &each, false);

    let point = |i: u32| (coordinates[0].1[i as usize], coordinates[1].1[i as usize], target.of(i) as usize);
    let inside = |point: &(f64, f64, usize)| (x.from..=x.to).contains(&point.0) && (y.from..=y.to).contains(&point.1);
    let shown = tuning.some_of(sample.rows, MOST_POINTS, "region points");
    let points = shown.into_iter().map(point).filter(inside).collect();
    let grids = ks.into_iter().zip(&maps).map(|(k, map)| RegionGrid { k, lines: runs(map, side) }).collect();
    Some(Regions { plane, x, y, side, rows: rows.len(), grids, points })
}

fn plane(tuning: &TuningRun, in_use: &[usize], rows: &[u32]) -> Option<(Plane, [Coordinate; 2])> {
    let number = |&j: &usize| {
        let feature = &tuning.dataset.schema.features[j];
        let values = gather(feature.quantity(&tuning.dataset.features.columns[j])?, rows);
        (Moments::of(&values).sd > 0.0).then(|| (feature.name.clone(), values, None))
    };
    match <[Coordinate; 2]>::try_from(in_use.iter().filter_map(number).collect::<Vec<_>>()) {
        Ok(two) => Some((Plane::Features, two)),
        Err(many) if many.len() > 2 => {
            let columns: Vec<_> = many.into_iter().map(|column| z_scores(column.1, rows.len())).collect();
            Some((Plane::PrincipalAxes, principal_components(&columns)?))
        }
        Err(_) => None,
    }
}

/// The first two principal components of centred columns; `None` if the second has no variance.
fn principal_components(columns: &[Vec<f64>]) -> Option<[Coordinate; 2]> {
    let rows = Matrix::from_fn(columns[0].len(), columns.len(), |i, j| columns[j][i]);
    let total = dot(&rows.cells, &rows.cells);
    let axes = Axes::find(rows.cells.clone(), rows.columns, 2, 40);
    let scores = axes.view().times(rows.view().transposed());
    let components = [0, 1].map(|axis| {
        // The sign is free, so the first column sets it.
        let sign = dot(&columns[0], scores.row(axis)).signum();
        let values: Vec<f64> = scores.row(axis).iter().map(|score| sign * score).collect();
        let share = dot(&values, &values) / total;
        (format!("principal component {}", axis + 1), values, Some(share))
    });
    components.iter().all(|component| component.2 > Some(1e-9)).then_some(components)
}

/// An axis that takes in the rows, but for far outliers, with a margin.
fn axis((name, values, variance_share): &Coordinate) -> Axis {
    let ascending = sorted(values.iter().copied());
    let [min, low, high, max] = [0.0, 0.02, 0.98, 1.0].map(|share| quantile(&ascending, share));
    let allowance = if high > low { (high - low) / 3.0 } else { max - min };
    let from = min.max(low - allowance);
    let to = max.min(high + allowance);
    let margin = (to - from) / 20.0;
    Axis { name: name.clone(), from: from - margin, to: to + margin, variance_share: *variance_share }
}

fn small_chosen_and_large(tuning: &TuningRun, rows: usize) -> Vec<usize> {
    let chosen = tuning.chosen().k;
    let largest_tried = tuning.tuned.curve().last().map_or(chosen, |&candidate| tuning.tuned.k(candidate));
    let large = largest_tried.max(3 * chosen).min(LARGEST_K).min(rows * 2 / 3).max(chosen);
    let middle = if chosen == 1 { large.isqrt() } else { chosen };
    let mut ks = vec![1, middle, large];
    ks.dedup();
    ks
}

/// The centre of every cell, line by line.
fn centres(x: &Axis, y: &Axis, side: usize) -> Features {
    let along = |axis: &Axis, index: fn(usize, usize) -> usize| {
        let centre = |cell| axis.from + (axis.to - axis.from) * (index(cell, side) as f64 + 0.5) / side as f64;
        Column::Numbers((0..side * side).map(centre).collect())
    };
    Features { columns: vec![along(x, |cell, side| cell % side), along(y, |cell, side| cell / side)] }
}

fn runs(map: &Predictions, side: usize) -> Vec<Vec<(usize, usize)>> {
    let line = |cells: &[f64]| cells.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len())).collect();
    map.values.chunks(side).map(line).collect()
}
