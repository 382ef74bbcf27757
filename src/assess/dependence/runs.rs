//! Cuts the file into runs of rows, where it can at the places where one row differs most from the next.

use crate::{
    assess::stats::Moments,
    data::sample::{Column, Features},
};

/// About how many runs there are at each length.
const COUNTS: [usize; 3] = [40, 12, 6];
const SHORTEST: usize = 4;
/// Of a long vector, so many coordinates tell how far apart two rows are.
const MOST_COORDINATES: usize = 64;

/// Runs of one length, for the screen.
pub fn even(rows: usize) -> Vec<u32> {
    (0..rows).map(|row| (row * COUNTS[1] / rows) as u32).collect()
}

/// Each row's run, from the shortest runs to the longest.
pub fn at_each_length(features: &Features) -> Vec<Vec<u32>> {
    let steps = steps(features);
    let mut lengths = COUNTS.map(|count| (steps.len() / count).max(SHORTEST)).to_vec();
    lengths.dedup();
    lengths.into_iter().map(|length| cut(&steps, length)).collect()
}

/// Runs of half to one and a half times this length, each of which ends before the largest step in that range.
fn cut(steps: &[f64], length: usize) -> Vec<u32> {
    let mut runs = Vec::with_capacity(steps.len());
    for run in 0.. {
        let ends = runs.len() + length / 2..=runs.len() + length + length / 2;
        if *ends.end() >= steps.len() {
            runs.resize(steps.len(), run);
            break;
        }
        runs.resize(ends.max_by(|&a, &b| steps[a].total_cmp(&steps[b])).unwrap_or(steps.len()), run);
    }
    runs
}

/// Each row's squared distance from the one before it, in z-scores.
fn steps(features: &Features) -> Vec<f64> {
    let mut steps = vec![0.0; features.rows()];
    for column in &features.columns {
        if let Column::Categories(codes) = column {
            steps[1..].iter_mut().zip(codes.windows(2)).for_each(|(step, it)| *step += 2.0 * f64::from(it[0] != it[1]));
        }
        let summary = if column.has_variable_length() { column.summary(&features.all_rows()) } else { Vec::new() };
        let coordinate = |index| (0..column.rows() as u32).map(|row| column.number(row, index)).collect();
        for values in (0..column.coordinates()).map(coordinate).chain(summary).take(MOST_COORDINATES) {
            let known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
            let sd = Moments::of(&known).sd;
            for (step, pair) in steps[1..].iter_mut().zip(values.windows(2)) {
                // A missing value or a constant column gives NaN, and adds nothing.
                *step += ((pair[1] - pair[0]) / sd).powi(2).max(0.0);
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_end_where_the_rows_change() {
        let subjects: Vec<u32> =
            [7, 5, 9, 6, 8, 7].into_iter().zip(0..).flat_map(|(rows, it)| vec![it; rows]).collect();
        let values = subjects.iter().zip(0..).map(|(&subject, row)| f64::from(subject % 2) + 0.01 * f64::from(row % 3));
        assert_eq!(cut(&steps(&Features { columns: vec![Column::Numbers(values.collect())] }), 6), subjects);
    }
}
