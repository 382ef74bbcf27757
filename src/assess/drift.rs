//! Which features are distributed otherwise in new rows than in the training rows.

use super::stats::{Difference, Moments, g_test, kolmogorov_smirnov, sorted};
use crate::{
    assess::{
        results::FeatureDrift,
        wording::{amount, percent},
    },
    basics::{Random, parallel},
    data::{
        dataset::{Feature, LabelledRows, Marginal, Storage},
        sample::{Column, UNSEEN},
        table::names::quoted,
    },
};

/// How often rows like the training rows may have any feature named.
const FALSE_ALARM_RATE: f64 = 0.01;
/// Enough rows make any difference significant. This one is a shift by a quarter of a standard deviation.
const LEAST_STATISTIC: f64 = 0.1;
/// The rows of each side that are compared. They show a third of that difference.
const MOST_ROWS: usize = 10_000;

/// Each feature's test: those that have drifted first, and then by the size of the difference.
pub fn tests(training: &LabelledRows, new: &LabelledRows) -> Vec<FeatureDrift> {
    let [training, new] = [training, new].map(|rows| {
        let drawn = Random::new(0, "drift").subset(rows.features.rows(), MOST_ROWS);
        rows.filtered(|row| drawn.binary_search(&(row as u32)).is_ok())
    });
    let old = new.schema.recoded(&training.features, &training.schema);
    let rows = new.features.rows() as f64;
    let sizes = match [&training, &new].map(independent_cases) {
        // Rows that do not say which group they are of are taken to be grouped as the training rows are.
        [cases, _] if new.groups.iter().all(|&group| group == UNSEEN) => {
            [cases, (rows * cases / old.rows() as f64).max(1.0)]
        }
        sizes => sizes,
    };
    let test = |(j, feature): (usize, &Feature)| {
        let (Difference { statistic, p_value }, summary) =
            compare(feature, [&old.columns[j], &new.features.columns[j]], sizes);
        let p_value = (p_value * old.columns.len() as f64).min(1.0);
        let drifted = p_value < FALSE_ALARM_RATE && statistic >= LEAST_STATISTIC;
        FeatureDrift { name: feature.name.clone(), statistic, p_value, drifted, summary }
    };
    let mut tests = parallel::map(new.schema.features.iter().enumerate(), test);
    tests.sort_by(|a, b| b.drifted.cmp(&a.drifted).then(b.statistic.total_cmp(&a.statistic)));
    tests
}

/// Kish's effective sample size, were all the rows of a group alike.
fn independent_cases(rows: &LabelledRows) -> f64 {
    let mut sizes = vec![0.0; rows.groups.len()];
    rows.group_codes().into_iter().for_each(|group| sizes[group as usize] += 1.0);
    (sizes.len() as f64).powi(2) / sizes.iter().map(|size| size * size).sum::<f64>()
}

/// The largest difference in any of a feature's marginal distributions, and what it is in words.
fn compare(feature: &Feature, columns: [&Column; 2], sizes: [f64; 2]) -> (Difference, String) {
    let [old, new] = columns.map(|column| feature.kind.marginals(column));
    let mut largest = Difference { statistic: 0.0, p_value: 1.0 };
    let mut summary = String::new();
    let mut tests = 0.0;
    for (index, marginals) in old.zip(new).enumerate() {
        let (difference, words) = match marginals {
            (Marginal::Codes(old, count), Marginal::Codes(new, _)) => of_codes(feature, [old, new], count, sizes),
            (Marginal::Numbers(old), Marginal::Numbers(new)) => of_numbers(feature, index, [old, new], sizes),
            _ => unreachable!("one kind gave both"),
        };
        if tests == 0.0 || difference.statistic > largest.statistic {
            largest = difference;
            summary = words;
        }
        tests += 1.0;
    }
    (Difference { p_value: largest.p_value * tests, ..largest }, summary)
}

fn of_codes(feature: &Feature, codes: [&[u32]; 2], count: usize, sizes: [f64; 2]) -> (Difference, String) {
    let mut counts = vec![[0; 2]; count];
    for (side, codes) in codes.into_iter().enumerate() {
        codes.iter().for_each(|&code| counts[code as usize][side] += 1);
    }
    let shares = |code: usize| [0, 1].map(|side| counts[code][side] as f64 / codes[side].len() as f64);
    let change = |&code: &usize| (shares(code)[1] - shares(code)[0]).abs();
    let most_changed = (0..counts.len()).max_by(|a, b| change(a).total_cmp(&change(b))).unwrap_or(0);
    let value = feature.show(&Column::Categories(vec![most_changed as u32]), 0);
    let value = if value.is_empty() { "missing".to_owned() } else { quoted(&value) };
    (g_test(&counts, sizes), changed(&value, shares(most_changed).map(percent)))
}

fn of_numbers(feature: &Feature, index: usize, values: [Vec<f64>; 2], sizes: [f64; 2]) -> (Difference, String) {
    // A missing value counts as the lowest, so that one test also sees a change in their share.
    let ascending = values.map(|values| sorted(values.into_iter().map(|value| value.max(f64::NEG_INFINITY))));
    let difference = kolmogorov_smirnov([&ascending[0], &ascending[1]], sizes);
    let present = ascending.each_ref().map(|values| &values[values.partition_point(|value| value.is_infinite())..]);
    let missing = [0, 1].map(|side| 1.0 - present[side].len() as f64 / ascending[side].len() as f64);
    let is_mostly_missing_values = (missing[1] - missing[0]).abs() > difference.statistic / 2.0;
    let summary = if is_mostly_missing_values || present.iter().any(|values| values.is_empty()) {
        changed("missing", missing.map(percent))
    } else if feature.kind.storage() == Storage::Numbers {
        shift_of(feature, present)
    } else if let Some(name) = feature.kind.marginal_name(index) {
        changed(&format!("average {name}"), present.map(|values| amount(Moments::of(values).mean, "")))
    } else {
        feature.kind.describe()
    };
    (difference, summary)
}

/// Names the quartile that moved most, as a change of spread leaves the median where it was.
fn shift_of(feature: &Feature, ascending: [&[f64]; 2]) -> String {
    let at = |quarter: usize| ascending.map(|values| values[values.len() * quarter / 4]);
    let shift = |quarter: usize| (at(quarter)[1] - at(quarter)[0]).abs() * if quarter == 2 { 2.0 } else { 1.0 };
    let quarter = [1, 3, 2].into_iter().max_by(|&a, &b| shift(a).total_cmp(&shift(b))).unwrap_or(2);
    if let Some(style) = feature.kind.number_style().filter(|_| shift(quarter) == 0.0) {
        return changed("mean", ascending.map(|values| amount(Moments::of(values).mean, &style.unit)));
    }
    let name = ["lower quartile", "median", "upper quartile"][quarter - 1];
    changed(name, at(quarter).map(|value| feature.show(&Column::Numbers(vec![value]), 0)))
}

fn changed(what: &str, [old, new]: [String; 2]) -> String {
    if old == new { format!("{what} {old}, unchanged") } else { format!("{what} {old} → {new}") }
}
