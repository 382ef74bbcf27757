//! Groups and orders that a feature or the target explains. Withholding those leaves a hole among the rows, which
//! raises the loss of independent rows too.

use super::{PERIODS, times_of};
use crate::assess::stats::sorted;
use crate::data::{
    dataset::{Dataset, DateColumn, LabelColumn},
    sample::{Column, Target, TargetColumn, group_codes},
    split::{SortedKeys, counts_of},
};

/// A column may be sorted in several pieces: it goes the other way in at most these fractions of its rows and steps.
const MOST_REVERSALS: [f64; 2] = [0.01, 0.1];
/// A file is sorted by so many columns at most.
const MOST_KEYS: usize = 4;
/// Groups that each hold more of their class than this are the classes under other names.
const MOST_OF_A_CLASS: f64 = 0.41;

/// The order in which some groups were cut.
pub enum Order<'a> {
    None,
    File,
    /// That of the first, among all the dates that there are.
    Dates(&'a DateColumn, &'a [DateColumn]),
}

/// A feature or the target, as a number for each row.
struct Key<'a> {
    values: Box<dyn Fn(u32) -> f64 + 'a>,
    is_category: bool,
}

/// The target, and the features but for the named ones.
fn keys<'a>(dataset: &'a Dataset, but_for: &[String]) -> Vec<Key<'a>> {
    let targets = dataset
        .target
        .columns
        .iter()
        .map(|it| Key { values: Box::new(|row| it.of(row)), is_category: it.classes() > 0 });
    let features = dataset.columns().filter(|(feature, _)| !but_for.contains(&feature.name));
    let of_feature = |(_, column): (_, &'a Column)| match column {
        Column::Numbers(values) => Some(Key { values: Box::new(|row| values[row as usize]), is_category: false }),
        Column::Categories(codes) => {
            Some(Key { values: Box::new(|row| codes[row as usize].into()), is_category: true })
        }
        _ => None,
    };
    targets.chain(features.filter_map(of_feature)).collect()
}

impl Order<'_> {
    /// The rows to score. Where dates allow, they are those of the middle half of each period, as a row at its edge
    /// has the next period beside it.
    pub fn scored_rows(&self, rows: usize) -> Vec<u32> {
        let all = 0..rows as u32;
        let Self::Dates(dates, _) = self else { return all.collect() };
        let times = times_of(dates);
        let sorted = SortedKeys::new(&times);
        if sorted.distinct() < 4 * PERIODS {
            return all.collect();
        }
        all.zip(sorted.even_blocks(4 * PERIODS))
            .filter(|(_, quarter)| matches!(quarter % 4, 1 | 2))
            .map(|it| it.0)
            .collect()
    }

    /// A code for each row, which it shares with the rows that tie with it in all columns that are sorted in this order.
    pub fn strata(&self, dataset: &Dataset) -> Vec<u32> {
        let mut rows = dataset.features.all_rows();
        let mut strata = vec![0; rows.len()];
        let (keys, dates) = match self {
            Self::None => return strata,
            Self::File => (keys(dataset, &[]), None),
            Self::Dates(dates, all) => {
                let columns: Vec<String> = all.iter().flat_map(|dates| dates.columns.clone()).collect();
                (keys(dataset, &columns), Some(&dates.values))
            }
        };
        if let Some(dates) = dates {
            // Rows of one date have no order, so one stands for them all.
            rows.sort_by(|&a, &b| dates[a as usize].total_cmp(&dates[b as usize]));
            rows.dedup_by_key(|row| dates[*row as usize].to_bits());
        }
        for _ in 0..MOST_KEYS {
            let sorted = keys.iter().find_map(|key| Some((key, key.reversals(&rows, &strata)?)));
            let Some((key, reversals)) = sorted else { break };
            // A bin reaches across the sorted pieces.
            let bins = key.bins(strata.len(), if key.is_category { 1 } else { 2 * reversals + 1 });
            strata = group_codes(strata.iter().zip(bins).map(Some));
        }
        strata
    }
}

impl Key<'_> {
    /// Each row's bin of about `size` rows, with equal values in one.
    fn bins(&self, rows: usize, size: usize) -> Vec<usize> {
        let values: Vec<f64> = (0..rows as u32).map(&self.values).collect();
        let ascending = sorted(values.iter().copied());
        let rank = |value: f64| if value.is_nan() { rows } else { ascending.partition_point(|&it| it < value) };
        values.into_iter().map(|value| rank(value) / size).collect()
    }

    /// How often it goes the other way, if it varies and along these rows is sorted within each stratum. A category
    /// need only stand in runs.
    fn reversals(&self, rows: &[u32], strata: &[u32]) -> Option<usize> {
        let allowed = (MOST_REVERSALS[0] * rows.len() as f64) as usize;
        let known = rows.iter().map(|&row| (strata[row as usize], (self.values)(row))).filter(|it| !it.1.is_nan());
        let mut seen = foldhash::HashSet::default();
        // Rises and falls; of a category, changes to a new value and to an earlier one.
        let mut steps = [0, 0];
        for ((before, from), (stratum, to)) in known.clone().zip(known.skip(1)) {
            if before != stratum || from == to {
                continue;
            }
            let is_back = if self.is_category {
                seen.insert((stratum, from.to_bits()));
                seen.contains(&(stratum, to.to_bits()))
            } else {
                to < from
            };
            steps[usize::from(is_back)] += 1;
            if steps[0].min(steps[1]) > allowed || (self.is_category && steps[1] > allowed) {
                return None;
            }
        }
        let [forward, back] = steps;
        let reversals = if self.is_category { back } else { forward.min(back) };
        (forward + back > 0 && reversals as f64 <= MOST_REVERSALS[1] * (forward + back) as f64).then_some(reversals)
    }
}

/// Whether there are only a group or two for each class.
pub fn are_classes(groups: &[u32], target: &Target) -> bool {
    let TargetColumn::Classes { labels, .. } = target.first() else { return false };
    let class_sizes = counts_of(labels);
    let cells = group_codes(groups.iter().zip(labels).map(Some));
    let cell_sizes = counts_of(&cells);
    let fraction =
        |(&cell, &class): (&u32, &u32)| cell_sizes[cell as usize] as f64 / class_sizes[class as usize] as f64;
    cells.iter().zip(labels).map(fraction).sum::<f64>() > MOST_OF_A_CLASS * groups.len() as f64
}

/// Whether a label only restates something else: a category among the features, or bins of a number or a date.
pub fn restates(label: &LabelColumn, dataset: &Dataset, dates: &[DateColumn]) -> bool {
    let labels = &label.codes;
    let by_key = |key: &Key| if key.is_category { key.determines(labels) } else { key.is_binned_by(labels) };
    let by_date = |dates: &DateColumn| {
        let key = Key { values: Box::new(|row| dates.values[row as usize]), is_category: false };
        dates.columns.contains(&label.name) || (key.determines(labels) && key.ranges(labels).is_some())
    };
    keys(dataset, std::slice::from_ref(&label.name)).iter().any(by_key) || dates.iter().any(by_date)
}

impl Key<'_> {
    fn determines(&self, labels: &[u32]) -> bool {
        let mut label_of = foldhash::HashMap::default();
        (0..).zip(labels).all(|(row, label)| *label_of.entry((self.values)(row).to_bits()).or_insert(label) == label)
    }

    /// The range of each label's values, in rising order; `None` if any two overlap.
    fn ranges(&self, labels: &[u32]) -> Option<Vec<[f64; 2]>> {
        let mut ranges = vec![[f64::NAN; 2]; counts_of(labels).len()];
        for (row, &label) in (0..).zip(labels) {
            let [low, high] = &mut ranges[label as usize];
            *low = low.min((self.values)(row));
            *high = high.max((self.values)(row));
        }
        ranges.retain(|range| !range[0].is_nan());
        ranges.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        ranges.windows(2).all(|pair| pair[0][1] <= pair[1][0]).then_some(ranges)
    }

    /// Bins fill most of the whole range, which the values of a few subjects do not.
    fn is_binned_by(&self, labels: &[u32]) -> bool {
        let ranges = self.ranges(labels).unwrap_or_default();
        let [first, .., last] = ranges[..] else { return false };
        2.0 * ranges.iter().map(|[low, high]| high - low).sum::<f64>() > last[1] - first[0]
    }
}
