//! Disclosure control for `report.rows = false`: takes out of finished results whatever tells of a single row.

use super::{
    results::{
        Answer, Axis, Code, Diagnostics, Effect, FeatureKind, Histogram, Regions, Residuals, Results, Spread, Value,
    },
    stats::{quantile, sorted},
};
use crate::data::{
    dataset::Dataset,
    sample::{Column, Target, TargetColumn},
};

/// The fewest rows that a category, a bin, a statistic or a decision region may stand for.
pub const FEWEST_ROWS: usize = 5;

/// Removes rows, file paths and small counts from the results, and rounds what may be one row's own value.
/// The answers to `[[predict]]` come later, from the final model, and go through [`limit_answer`].
pub fn without_rows(dataset: &Dataset, mut results: Results) -> Results {
    results.holds_rows = false;
    results.mistakes.clear();
    results.suspects.clear();
    // It names the dates of single rows, and cells and categories of a few.
    results.breakdown = None;
    limit_paths(&mut results);
    limit_findings(dataset, &mut results);
    limit_features(dataset, &mut results);
    limit_effects(dataset, &mut results);
    results.regions = results.regions.take().and_then(limited_regions);

    let rounding = Rounding::of_targets(&dataset.target).first().copied();
    if let [TargetColumn::Values(values)] = &dataset.target.columns[..] {
        limit_statistics(values, &mut results.data.target_mean, &mut results.data.target_spread);
    }
    let histogram = results.data.target_histogram.take();
    results.data.target_histogram = histogram.map(without_small_bins).filter(|it| !it.counts.is_empty());
    results.diagnostics = results.diagnostics.take().and_then(|it| limited_diagnostics(it, rounding));
    for step in results.slider.iter_mut().flat_map(|slider| &mut slider.steps) {
        step.residuals = step.residuals.take().map(without_small_bins);
    }
    results
}

/// Rounds a column's values to a power of ten. It rests on the quartiles, so that no outlier changes it.
#[derive(Clone, Copy)]
pub struct Rounding {
    median: f64,
    interquartile_range: f64,
}

impl Rounding {
    fn of(values: &[f64]) -> Self {
        Self::of_sorted(&sorted(values.iter().copied()))
    }

    fn of_sorted(ascending: &[f64]) -> Self {
        let interquartile_range = quantile(ascending, 0.75) - quantile(ascending, 0.25);
        Self { median: quantile(ascending, 0.5), interquartile_range }
    }

    /// One for each target of numbers.
    pub fn of_targets(target: &Target) -> Vec<Self> {
        (0..target.columns.len())
            .filter(|_| target.classes() == 0)
            .map(|column| Self::of(&target.values(column)))
            .collect()
    }

    fn nearest(self, value: f64) -> f64 {
        self.by(value, f64::round)
    }

    fn outwards(self, [low, high]: [f64; 2]) -> [f64; 2] {
        [self.by(low, f64::floor), self.by(high, f64::ceil)]
    }

    /// `None` if nothing is left between the ends.
    fn inwards(self, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
        Some([self.by(low, f64::ceil), self.by(high, f64::floor)]).filter(|[low, high]| low < high)
    }

    fn by(self, value: f64, round: fn(f64) -> f64) -> f64 {
        // Values are sparser far from the median, so it takes a larger step to hide one there.
        let hiding_step = f64::max(self.interquartile_range / 3.0, (value - self.median).abs() / 10.0);
        let two_digit_step = value.abs() / 10.0;
        let exponent = libm::log10(hiding_step.min(two_digit_step)).floor();
        // Dividing by a whole power of ten gives the nearest number to the decimal.
        let power = libm::exp10(exponent.abs());
        let rounded = if exponent < 0.0 { round(value * power) / power } else { round(value / power) * power };
        if rounded.is_finite() { rounded + 0.0 } else { value }
    }
}

/// A prediction may be one neighbour's own value.
pub fn limit_answer(answer: &mut Answer, roundings: &[Rounding]) {
    answer.neighbors.clear();
    // A missing series is filled from the training rows.
    answer.series.clear();
    let first = [&mut answer.prediction].into_iter().zip(roundings);
    for (prediction, rounding) in first.chain(answer.per_target.iter_mut().zip(roundings)) {
        if let Value::Number(value) = prediction {
            *value = rounding.nearest(*value);
        }
    }
    answer.interval = answer.interval.zip(roundings.first()).map(|(ends, rounding)| rounding.outwards(ends));
}

/// A folder may name a person or a client, and a URL leads to the rows themselves. File names stay.
fn limit_paths(results: &mut Results) {
    let file_name = |path: &str| path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default().to_owned();
    results.data.file = file_name(&results.data.file);

    let keys: toml::Table = results.experiment.parse().unwrap_or_default();
    let value = |table: &str, key: &str| keys.get(table)?.get(key);
    let arrays = super::wording::array_paths(&keys).map(|(_, path)| path);
    for path in arrays.chain(value("data", "path")).chain(value("split", "path")) {
        let name = toml::Value::from(file_name(path.as_str().unwrap_or_default()));
        results.experiment = results.experiment.replace(&path.to_string(), &name.to_string());
    }
}

/// Rewrites the messages that quote rows, or name the file by its path.
fn limit_findings(dataset: &Dataset, results: &mut Results) {
    for finding in &mut results.findings {
        if finding.code == Code::TargetOutlier {
            finding.message = format!(
                "A few values of \"{}\" lie far from all the others. Such a value dominates the scores, and every \
                 prediction that it is a neighbour for.",
                results.target
            );
        }
        let without = |message: String, quoted: &String| message.replace(quoted, "");
        let unquoted = dataset.skipped_lines.iter().fold(finding.message.clone(), without);
        if unquoted != finding.message {
            let notice = "Some lines or checks were skipped; ksweep check lists them.";
            finding.message = format!("{} {notice}", unquoted.trim()).trim_start().to_owned();
        }
    }
}

fn limit_features(dataset: &Dataset, results: &mut Results) {
    for (feature, column) in results.features.iter_mut().zip(&dataset.features.columns) {
        feature.commonest.retain(|value| value.rows >= FEWEST_ROWS);
        if let Column::Numbers(values) = column {
            limit_statistics(values, &mut feature.mean, &mut feature.spread);
        }
    }
}

fn limit_statistics(values: &[f64], mean: &mut Option<f64>, spread: &mut Option<Spread>) {
    let ascending = sorted(values.iter().copied());
    let rounding = Rounding::of_sorted(&ascending);
    // Where all other rows are equal, the mean gives away the few that differ.
    let differing = ascending.iter().filter(|&&value| value != rounding.median).count();
    if ascending.len() < FEWEST_ROWS || (1..FEWEST_ROWS).contains(&differing) {
        *mean = None;
        *spread = None;
    }
    if let Some(spread) = spread {
        [spread.min, spread.max] = rounding.outwards([spread.min, spread.max]);
        spread.median = rounding.nearest(spread.median);
    }
}

fn limit_effects(dataset: &Dataset, results: &mut Results) {
    let Some(effects) = &mut results.effects else { return };
    // The values of any other kind, such as a building's coordinates, identify rows however many share them.
    let may_be_listed =
        |effect: &Effect| matches!(results.features[effect.feature].kind, FeatureKind::Number | FeatureKind::Category);
    effects.main.retain(may_be_listed);
    for effect in &mut effects.main {
        let number =
            |(value, effect): &(Value, f64)| if let Value::Number(x) = value { Some((*x, *effect)) } else { None };
        let curve: Option<Vec<_>> = effect.points.iter().map(number).collect();
        if let (Some(curve), Column::Numbers(values)) = (curve, &dataset.features.columns[effect.feature]) {
            effect.points = between_round_ends(&curve, Rounding::of(values)).unwrap_or_default();
        }
    }
    effects.main.retain(|effect| !effect.points.is_empty());
}

/// The ends of an effect's curve are two rows' values, so it is interpolated at even steps between round ones.
fn between_round_ends(curve: &[(f64, f64)], rounding: Rounding) -> Option<Vec<(Value, f64)>> {
    let [low, high] = rounding.inwards([curve.first()?.0, curve.last()?.0])?;
    let steps = curve.len() - 1;
    let point = |step: usize| {
        let x = low + (high - low) * step as f64 / steps as f64;
        let next = curve.partition_point(|point| point.0 < x).clamp(1, steps);
        let left = curve[next - 1];
        let right = curve[next];
        let fraction = if right.0 > left.0 { (x - left.0) / (right.0 - left.0) } else { 0.0 };
        (Value::Number(x), left.1 + fraction * (right.1 - left.1))
    };
    Some((0..=steps).map(point).collect())
}

/// At a small K, a single row has a region of its own, which shows where it lies and its class.
fn limited_regions(mut regions: Regions) -> Option<Regions> {
    regions.points.clear();
    regions.grids.retain(|grid| grid.k >= FEWEST_ROWS);
    let columns = crop(&mut regions.x, regions.side)?;
    let lines = crop(&mut regions.y, regions.side)?;
    for grid in &mut regions.grids {
        let cropped_line = |&line: &usize| {
            let cells: Vec<usize> = grid.lines[line].iter().flat_map(|&(class, run)| vec![class; run]).collect();
            let kept: Vec<usize> = columns.iter().map(|&column| cells[column]).collect();
            kept.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
        };
        grid.lines = lines.iter().map(cropped_line).collect();
    }
    (!regions.grids.is_empty()).then_some(regions)
}

/// Moves the ends of an axis, which follow from two rows' values, in to round ones. Returns, for each of its `side`
/// cells, the earlier cell that holds its centre.
fn crop(axis: &mut Axis, side: usize) -> Option<Vec<usize>> {
    let length = axis.to - axis.from;
    let rounding = Rounding { median: axis.from + length / 2.0, interquartile_range: length / 4.0 };
    let [from, to] = rounding.inwards([axis.from, axis.to])?;
    let earlier_cell = |cell: usize| {
        let centre = from + (to - from) * (cell as f64 + 0.5) / side as f64;
        (((centre - axis.from) / length * side as f64) as usize).min(side - 1)
    };
    let cells = (0..side).map(earlier_cell).collect();
    axis.from = from;
    axis.to = to;
    Some(cells)
}

fn limited_diagnostics(mut diagnostics: Diagnostics, rounding: Option<Rounding>) -> Option<Diagnostics> {
    if let Some(calibration) = &mut diagnostics.calibration {
        calibration.bins.retain(|bin| bin.rows >= FEWEST_ROWS);
    }
    if let (Some(residuals), Some(rounding)) = (&mut diagnostics.residuals, rounding) {
        limit_residuals(residuals, rounding);
    }
    (diagnostics.rows >= FEWEST_ROWS).then_some(diagnostics)
}

fn limit_residuals(residuals: &mut Residuals, rounding: Rounding) {
    residuals.points.clear();
    residuals.histogram = without_small_bins(std::mem::take(&mut residuals.histogram));
    residuals.by_size.retain(|band| band.rows >= FEWEST_ROWS);
    for band in &mut residuals.by_size {
        [band.from, band.to] = rounding.outwards([band.from, band.to]);
        band.predicted_range = rounding.outwards(band.predicted_range);
    }
}

/// Small bins at either end join the outliers, and any count that is still small becomes 0.
fn without_small_bins(Histogram { edges, counts, below, above }: Histogram) -> Histogram {
    let is_large = |&count: &usize| count >= FEWEST_ROWS;
    let suppressed = |count: usize| if is_large(&count) { count } else { 0 };
    let Some((first, last)) = counts.iter().position(is_large).zip(counts.iter().rposition(is_large)) else {
        return Histogram::default();
    };
    Histogram {
        edges: edges[first..=last + 1].to_vec(),
        counts: counts[first..=last].iter().copied().map(suppressed).collect(),
        below: suppressed(below + counts[..first].iter().sum::<usize>()),
        above: suppressed(above + counts[last + 1..].iter().sum::<usize>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assess::results::{Plane, RegionGrid};

    #[test]
    fn rounding_keeps_two_digits_and_ignores_outliers() {
        let prices: Vec<f64> = (100..300).map(f64::from).chain([151_234.0]).collect();
        assert_eq!([203.0, 4.56, 151_234.0].map(|price| Rounding::of(&prices).nearest(price)), [200.0, 4.6, 150_000.0]);
        let latitudes: Vec<f64> = (0..100).map(|i| 38.85 + f64::from(i) / 1000.0).collect();
        assert_eq!(Rounding::of(&latitudes).outwards([38.851_234, 38.912_345]), [38.85, 38.92]);
        let mostly_zero = Rounding::of(&[0.0, 0.0, 0.0, 0.0, 0.0, 4321.0]);
        assert_eq!([0.0, 4321.0].map(|claim| mostly_zero.nearest(claim)), [0.0, 4300.0]);
    }

    #[test]
    fn a_curve_and_a_map_keep_their_shape_between_round_ends() {
        let curve = [(1.234, 2.468), (5.0, 10.0), (8.766, 17.532)];
        let points = between_round_ends(&curve, Rounding::of(&[1.0, 4.0, 5.0, 6.0, 9.0])).unwrap();
        assert_eq!(points[0].0, Value::Number(1.3));
        for (x, effect) in points {
            assert!(matches!(x, Value::Number(x) if (effect - 2.0 * x).abs() < 1e-12));
        }

        // The classes meet at x = 140.
        let axis = Axis { name: String::new(), from: 101.0, to: 491.0, variance_share: None };
        let grids = [1, 5].map(|k| RegionGrid { k, lines: vec![vec![(0, 39), (1, 351)]; 390] }).to_vec();
        let x = axis.clone();
        let y = axis;
        let regions = Regions { plane: Plane::Features, x, y, side: 390, rows: 9, grids, points: Vec::new() };
        let limited = limited_regions(regions).unwrap();
        assert_eq!([limited.x.from, limited.x.to], [110.0, 490.0]);
        assert_eq!(limited.grids, [RegionGrid { k: 5, lines: vec![vec![(0, 31), (1, 359)]; 390] }]);
    }
}
