//! Which features and targets are distributed otherwise in new rows than in the training rows.

mod numbers;

use crate::{
    assess::{
        results::{DriftBin, FeatureDrift},
        stats::{Difference, fisher_exact, g_test},
        wording::percent,
    },
    basics::{Random, parallel},
    data::{
        dataset::{Feature, LabelledRows, Marginal},
        sample::{Column, UNSEEN},
        table::names::quoted,
    },
};

/// How often rows like the training rows may have any feature named.
const FALSE_ALARM_RATE: f64 = 0.01;
/// Enough rows make any difference significant. This one is a shift by a quarter of a standard deviation.
const LEAST_STATISTIC: f64 = 0.1;
/// The least change in the share of missing values, or of a tail.
const LEAST_SHARE: f64 = 0.05;
/// The part of the false alarm rate that the test of a whole distribution has. Missing values and each tail share the rest.
const OF_WHOLE: f64 = 0.7;
const OF_PART: f64 = 0.1;
/// The rows of each side that are compared. They show a third of that difference.
const MOST_ROWS: usize = 10_000;
const MOST_BINS: usize = 6;

/// One way in which a feature may have changed.
struct Test {
    difference: Difference,
    is_sizeable: bool,
    summary: String,
    bins: Vec<DriftBin>,
}

/// Each feature's test: those that have drifted first, and then by the size of the difference.
pub fn of_features(training: &LabelledRows, new: &LabelledRows) -> Vec<FeatureDrift> {
    let ([training, new], sizes) = sampled([training, new]);
    let old = new.schema.recoded(&training.features, &training.schema);
    let columns = old.columns.iter().zip(&new.features.columns).map(Into::into);
    tests(new.schema.features.iter().zip(columns).collect(), sizes)
}

/// The same for each target that some new row has.
pub fn of_targets(training: &LabelledRows, new: &LabelledRows) -> Vec<FeatureDrift> {
    let ([training, new], sizes) = sampled([training, new]);
    let old = training.followed_by(&new.filtered(|_| false));
    let targets = new.schema.targets();
    let column = |target: &Feature, values: &[f64]| {
        let present = values.iter().copied().filter(|value| !value.is_nan());
        match target.kind.categories() {
            Some(_) => Column::Categories(present.map(|class| class as u32).collect()),
            None => Column::Numbers(present.collect()),
        }
    };
    let columns = (0..targets.len()).map(|i| [&old, &new].map(|rows| column(&targets[i], &rows.targets[i])));
    let columns: Vec<[Column; 2]> = columns.collect();
    let both = targets.iter().zip(columns.iter().map(<[_; 2]>::each_ref));
    tests(both.filter(|(_, sides)| sides.iter().all(|column| column.rows() > 0)).collect(), sizes)
}

/// The rows to compare, and the independent cases among them.
fn sampled(both: [&LabelledRows; 2]) -> ([LabelledRows; 2], [f64; 2]) {
    let both = both.map(|rows| {
        let drawn = Random::new(0, "drift").subset(rows.features.rows(), MOST_ROWS);
        rows.filtered(|row| drawn.binary_search(&(row as u32)).is_ok())
    });
    let [old_rows, new_rows] = both.each_ref().map(|rows| rows.features.rows() as f64);
    let sizes = match both.each_ref().map(independent_cases) {
        // Rows that do not say which group they are of are taken to be grouped as the training rows are.
        [cases, _] if both[1].groups.iter().all(|&group| group == UNSEEN) => {
            [cases, (new_rows * cases / old_rows).max(1.0)]
        }
        sizes => sizes,
    };
    (both, sizes)
}

/// Kish's effective sample size, were all the rows of a group alike.
fn independent_cases(rows: &LabelledRows) -> f64 {
    let mut sizes = vec![0.0; rows.groups.len()];
    rows.group_codes().into_iter().for_each(|group| sizes[group as usize] += 1.0);
    (sizes.len() as f64).powi(2) / sizes.iter().map(|size| size * size).sum::<f64>()
}

fn tests(features: Vec<(&Feature, [&Column; 2])>, sizes: [f64; 2]) -> Vec<FeatureDrift> {
    let count = features.len() as f64;
    let mut tests = parallel::map(features, |(feature, columns)| {
        let all = tests_of(feature, columns, sizes);
        let p_value = |test: &Test| (test.difference.p_value * count).min(1.0);
        let has_drifted = |test: &Test| test.is_sizeable && p_value(test) < FALSE_ALARM_RATE;
        let by_size = |a: &Test, b: &Test| a.difference.statistic.total_cmp(&b.difference.statistic);
        let largest = all.into_iter().max_by(|a, b| has_drifted(a).cmp(&has_drifted(b)).then(by_size(a, b)));
        let test = largest.expect("missing values are always tested");
        let drifted = has_drifted(&test);
        FeatureDrift {
            name: feature.name.clone(),
            statistic: test.difference.statistic,
            p_value: p_value(&test),
            drifted,
            summary: test.summary,
            bins: if drifted { test.bins } else { Vec::new() },
        }
    });
    tests.sort_by(|a, b| b.drifted.cmp(&a.drifted).then(b.statistic.total_cmp(&a.statistic)));
    tests
}

/// That of its missing values, and those of each of its marginal distributions.
fn tests_of(feature: &Feature, columns: [&Column; 2], sizes: [f64; 2]) -> Vec<Test> {
    let [old, new] = columns.map(|column| feature.kind.marginals(column));
    let of_marginal = |(index, marginals)| match marginals {
        (Marginal::Codes(old, count), Marginal::Codes(new, _)) => vec![of_codes(feature, [old, new], count, sizes)],
        (Marginal::Numbers(old), Marginal::Numbers(new)) => numbers::tests(feature, index, [old, new], sizes),
        _ => unreachable!("one kind gave both"),
    };
    let by_marginal: Vec<Vec<Test>> = old.zip(new).enumerate().map(of_marginal).collect();
    let marginals = by_marginal.len() as f64;
    let missing = columns.map(|column| feature.missing(column) as f64 / column.rows() as f64);
    let bins = vec![bin("missing".to_owned(), missing), bin("present".to_owned(), missing.map(|share| 1.0 - share))];
    let mut all = vec![of_share(&bins[0].clone(), bins, sizes)];
    for mut test in by_marginal.into_iter().flatten() {
        test.difference.p_value *= marginals;
        all.push(test);
    }
    all
}

/// Whether the share of the rows in one part of a distribution has changed.
fn of_share(part: &DriftBin, bins: Vec<DriftBin>, sizes: [f64; 2]) -> Test {
    let shares = [part.training, part.new];
    let statistic = (shares[1] - shares[0]).abs();
    Test {
        difference: Difference {
            statistic,
            p_value: if statistic > 0.0 { fisher_exact(shares, sizes) / OF_PART } else { 1.0 },
        },
        is_sizeable: statistic >= LEAST_SHARE,
        summary: in_words(part),
        bins,
    }
}

fn of_whole(Difference { statistic, p_value }: Difference, summary: String, bins: Vec<DriftBin>) -> Test {
    let difference = Difference { statistic, p_value: p_value / OF_WHOLE };
    Test { difference, is_sizeable: statistic >= LEAST_STATISTIC, summary, bins }
}

fn of_codes(feature: &Feature, codes: [&[u32]; 2], count: usize, sizes: [f64; 2]) -> Test {
    let mut counts = vec![[0; 2]; count];
    for (side, codes) in codes.into_iter().enumerate() {
        codes.iter().for_each(|&code| counts[code as usize][side] += 1);
    }
    let shares = |code: usize| [0, 1].map(|side| counts[code][side] as f64 / codes[side].len() as f64);
    let change = |&code: &usize| shares(code)[1] - shares(code)[0];
    // Of two categories that changed alike, the one that grew is named.
    let size = |code: &usize| change(code).abs() + 1e-9 * change(code);
    let mut by_change: Vec<usize> = (0..count).collect();
    by_change.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let bin_of = |code: usize| {
        let value = feature.show(&Column::Categories(vec![code as u32]), 0);
        bin(if value.is_empty() { "missing".to_owned() } else { quoted(&value) }, shares(code))
    };
    let bins: Vec<DriftBin> = by_change.into_iter().take(MOST_BINS).map(bin_of).collect();
    of_whole(g_test(&counts, sizes), bins.first().map(in_words).unwrap_or_default(), bins)
}

fn bin(values: String, [training, new]: [f64; 2]) -> DriftBin {
    DriftBin { values, training, new }
}

fn in_words(bin: &DriftBin) -> String {
    changed(&bin.values, [bin.training, bin.new].map(percent))
}

fn changed(what: &str, [old, new]: [String; 2]) -> String {
    if old == new { format!("{what} {old}, unchanged") } else { format!("{what} {old} → {new}") }
}
