//! A few numbers that describe a text, a sparse vector or a series, for methods that need columns.

use super::{Column, Series};
use crate::basics::mix;

/// The columns that terms and sparse entries are hashed into.
const HASHED: usize = 16;
/// The values that all channels of a series are resampled to, together.
const RESAMPLED: usize = 64;

impl Column {
    /// The numbers in each of [`Column::summary`].
    pub(crate) fn summary_width(&self) -> usize {
        match self {
            Self::Series(series) => 1 + series.channels() * (3 + segments(series)),
            _ => 1 + HASHED,
        }
    }

    /// Columns that describe these rows, with NaN for a missing one. The first holds the length. Then come a text's
    /// words or a sparse vector's entries under feature hashing, or a series' statistics and resampled values.
    pub(crate) fn summary(&self, rows: &[u32]) -> Vec<Vec<f64>> {
        let describe = |&row: &u32| match self {
            _ if self.is_missing(row) => vec![f64::NAN; self.summary_width()],
            Self::Texts(documents) => {
                let words = documents.terms().row(row).iter().filter(|term| term.is_word());
                hashed(words.map(|word| (word.term(), word.count().into())))
            }
            Self::Sparse(vectors) => hashed(vectors.row(row).iter().map(|&(column, value)| (column.into(), value))),
            Self::Series(series) => of_series(series, row),
            _ => unreachable!("only a column of variable length is summarised"),
        };
        let by_row: Vec<Vec<f64>> = rows.iter().map(describe).collect();
        (0..self.summary_width()).map(|j| by_row.iter().map(|row| row[j]).collect()).collect()
    }
}

fn hashed(entries: impl Iterator<Item = (u64, f64)>) -> Vec<f64> {
    let mut summary = vec![0.0; 1 + HASHED];
    for (key, value) in entries {
        summary[0] += 1.0;
        let signs = mix(mix(0, key), key) >> 32;
        for (bit, sum) in summary[1..].iter_mut().enumerate() {
            *sum += if signs >> bit & 1 == 1 { value } else { -value };
        }
    }
    summary
}

fn segments(series: &Series) -> usize {
    RESAMPLED / series.channels()
}

fn of_series(series: &Series, row: u32) -> Vec<f64> {
    let steps = series.steps(row);
    let segments = segments(series);
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
    let channels: Vec<Vec<f64>> = (0..series.channels()).map(|channel| series.channel(row, channel)).collect();
    let deviation = |values: &[f64]| {
        let level = mean(values);
        mean(&values.iter().map(|value| (value - level).powi(2)).collect::<Vec<_>>()).sqrt()
    };
    let change = |values: &[f64]| mean(&values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect::<Vec<_>>());
    let mut summary = vec![steps as f64];
    for statistic in [&mean as &dyn Fn(&[f64]) -> f64, &deviation, &change] {
        summary.extend(channels.iter().map(|values| statistic(values)));
    }
    for values in &channels {
        summary
            .extend((0..segments).map(|i| mean(&values[i * steps / segments..((i + 1) * steps).div_ceil(segments)])));
    }
    summary
}
