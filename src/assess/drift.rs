//! Which features are distributed otherwise in new rows than in the training rows.

use super::stats::{Difference, Moments, g_test, kolmogorov_smirnov, sorted};
use crate::{
    assess::{
        results::FeatureDrift,
        wording::{amount, percent},
    },
    basics::{Random, parallel},
    data::{
        dataset::{Feature, Kind, LabelledRows},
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
        let drawn = Random::new(0, "drift").subset(rows.target.len(), MOST_ROWS);
        rows.filtered(|row| drawn.binary_search(&(row as u32)).is_ok())
    });
    let (old, rows) = (new.schema.recoded(&training.features, &training.schema), new.target.len() as f64);
    let sizes = match [&training, &new].map(independent_cases) {
        // Rows that do not say which group they are of are taken to be grouped as the training rows are.
        [cases, _] if new.groups.iter().all(|&group| group == UNSEEN) => {
            [cases, (rows * cases / old.rows() as f64).max(1.0)]
        }
        sizes => sizes,
    };
    let test = |(j, feature): (usize, &Feature)| {
        let columns = [&old.columns[j], &new.features.columns[j]];
        let (Difference { statistic, p_value }, summary) = match columns {
            [Column::Categories(old), Column::Categories(new)] => of_category(feature, [old, new], sizes),
            _ => of_numbers(feature, columns, sizes),
        };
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

fn of_category(feature: &Feature, codes: [&Vec<u32>; 2], sizes: [f64; 2]) -> (Difference, String) {
    let mut counts = vec![[0; 2]; if let Kind::Category(categories) = &feature.kind { categories.codes() } else { 0 }];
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

/// A vector is tested coordinate by coordinate.
fn of_numbers(feature: &Feature, columns: [&Column; 2], sizes: [f64; 2]) -> (Difference, String) {
    // A missing value counts as the lowest, so that one test also sees a change in their share.
    let ascending = |coordinate: usize| {
        columns.map(|it| sorted((0..it.rows() as u32).map(|row| it.number(row, coordinate).max(f64::NEG_INFINITY))))
    };
    let test = |[old, new]: &[Vec<f64>; 2]| kolmogorov_smirnov([old, new], sizes);
    let (first, width) = (ascending(0), columns[0].coordinates());
    let others = (1..width).map(|coordinate| test(&ascending(coordinate)));
    let largest = others.fold(test(&first), |a, b| if b.statistic > a.statistic { b } else { a });

    let present = first.each_ref().map(|values| &values[values.partition_point(|value| value.is_infinite())..]);
    let missing = [0, 1].map(|side| 1.0 - present[side].len() as f64 / first[side].len() as f64);
    let summary = if (missing[1] - missing[0]).abs() > largest.statistic / 2.0 || present.iter().any(|it| it.is_empty())
    {
        changed("missing", missing.map(percent))
    } else if let Kind::Vector(kind) = &feature.kind {
        kind.describe()
    } else {
        // The quartile that moved most, as a change of spread leaves the median where it was.
        let at = |quarter: usize| present.map(|values| values[values.len() * quarter / 4]);
        let shift = |quarter: usize| (at(quarter)[1] - at(quarter)[0]).abs() * if quarter == 2 { 2.0 } else { 1.0 };
        let quarter = [1, 3, 2].into_iter().max_by(|&a, &b| shift(a).total_cmp(&shift(b))).unwrap_or(2);
        let name = ["lower quartile", "median", "upper quartile"][quarter - 1];
        match &feature.kind {
            Kind::Number(style) if shift(quarter) == 0.0 => {
                changed("mean", present.map(|values| amount(Moments::of(values).mean, &style.unit)))
            }
            _ => changed(name, at(quarter).map(|value| feature.show(&Column::Numbers(vec![value]), 0))),
        }
    };
    (Difference { p_value: largest.p_value * width as f64, ..largest }, summary)
}

fn changed(what: &str, [old, new]: [String; 2]) -> String {
    if old == new { format!("{what} {old}, unchanged") } else { format!("{what} {old} → {new}") }
}
