//! A scan of all categories and areas, in all stretches of time, for rows whose errors stand out from the others'.

use std::ops::Range;

use super::{
    Rows,
    grid::{Area, Cell},
    sums::ErrorSums,
};

const MOST_SEGMENTS: usize = 3;
const FEWEST_ROWS: usize = 20;
/// The longest side of an area, in cells.
const LONGEST_SIDE: usize = 6;
/// In standard errors. The best of a million segments of noise stays below it.
const SIGNIFICANT: f64 = 5.5;
/// A bias must be this fraction of the segment's own mean absolute error.
const LEAST_BIAS: f64 = 0.6;
/// Errors must be so many times those of the other rows.
const LEAST_RATIO: f64 = 1.5;
/// A category's name says more than coordinates, so an area replaces it only if it stands out so much more.
const AREA_MARGIN: f64 = 1.1;

#[derive(Debug, Clone, PartialEq)]
pub enum Subset {
    All,
    Category { column: usize, code: u32 },
    Area(Area),
}

/// The rows of a subset in some periods.
pub struct Scope {
    pub subset: Subset,
    pub periods: Range<usize>,
}

pub struct Found {
    pub scope: Scope,
    pub inside: ErrorSums,
    pub outside: ErrorSums,
    pub is_biased: bool,
    standard_errors: f64,
}

impl Found {
    /// The standard errors that a segment of this subset must exceed to replace it.
    fn to_be_beaten_by(&self, subset: &Subset) -> f64 {
        let loses_a_name = matches!((&self.scope.subset, subset), (Subset::Category { .. }, Subset::Area(_)));
        self.standard_errors * if loses_a_name { AREA_MARGIN } else { 1.0 }
    }
}

/// The segment that stands out most, then the one that does among the remaining rows, and so on.
pub fn find_segments(rows: &Rows) -> Vec<Found> {
    let mut remaining: Vec<usize> = (0..rows.errors.len()).collect();
    let next = || {
        let found = clearest(rows, &remaining)?;
        let Scope { subset, periods } = &found.scope;
        remaining.retain(|&row| !(rows.holds(subset, row) && periods.contains(&(rows.periods[row] as usize))));
        Some(found)
    };
    std::iter::from_fn(next).take(MOST_SEGMENTS).collect()
}

fn clearest(rows: &Rows, remaining: &[usize]) -> Option<Found> {
    let all: ErrorSums = remaining.iter().map(|&row| rows.errors[row]).sum();
    let mut best: Option<Found> = None;
    for_each_subset(rows, remaining, &mut |subset, by_period| {
        for start in 0..by_period.len() {
            let mut inside = ErrorSums::default();
            for (last, &sums) in by_period.iter().enumerate().skip(start) {
                inside += sums;
                let outside = all - inside;
                let Some((standard_errors, is_biased)) = contrast(&inside, &outside) else { continue };
                if standard_errors > best.as_ref().map_or(SIGNIFICANT, |best| best.to_be_beaten_by(subset)) {
                    let scope = Scope { subset: subset.clone(), periods: start..last + 1 };
                    best = Some(Found { scope, inside, outside, is_biased, standard_errors });
                }
            }
        }
    });
    best
}

/// Hands on each subset, with the sums of its remaining rows in each period.
fn for_each_subset(rows: &Rows, remaining: &[usize], each: &mut dyn FnMut(&Subset, &[ErrorSums])) {
    let periods = rows.spans.len().max(1);
    let table = |count: usize, index_of: &dyn Fn(usize) -> Option<usize>| {
        let mut table = vec![vec![ErrorSums::default(); periods]; count];
        for (row, index) in remaining.iter().filter_map(|&row| Some((row, index_of(row)?))) {
            table[index][rows.periods[row] as usize] += rows.errors[row];
        }
        table
    };
    each(&Subset::All, &table(1, &|_| Some(0))[0]);
    for (column, categories) in rows.categories.iter().enumerate() {
        let count = categories.names.len();
        let code_of = |row: usize| Some(categories.labels.codes[row] as usize).filter(|&code| code < count);
        (0..).zip(table(count, &code_of)).for_each(|(code, sums)| each(&Subset::Category { column, code }, &sums));
    }
    let Some(grid) = &rows.grid else { return };
    let index = |[east, north]: Cell| east * grid.counts[1] + north;
    let by_cell = table(grid.counts[0] * grid.counts[1], &|row| grid.cells[row].map(index));
    for area in grid.areas(LONGEST_SIDE) {
        let in_period = |period: usize| area.cells().map(|cell| by_cell[index(cell)][period]).sum();
        let sums: Vec<ErrorSums> = (0..periods).map(in_period).collect();
        each(&Subset::Area(area), &sums);
    }
}

/// By how many standard errors the rows inside stand out, and whether by their bias. `None` if too little to matter.
fn contrast(inside: &ErrorSums, outside: &ErrorSums) -> Option<(f64, bool)> {
    (inside.rows.min(outside.rows) >= FEWEST_ROWS).then_some(())?;
    // The larger variance, so that neither a few outliers nor a few equal errors make a segment.
    let standard_errors = |[own, others]: [f64; 2]| {
        let variance = inside.variance(own).max(outside.variance(others));
        (own - others).abs() / (variance * (1.0 / inside.effective_rows() + 1.0 / outside.effective_rows())).sqrt()
    };
    let is_large = |&(own, others): &(f64, f64)| own.abs() > others.abs().max(LEAST_BIAS * inside.error());
    let biased = inside.bias().zip(outside.bias()).filter(is_large).map(|(own, others)| standard_errors([own, others]));
    let worse =
        (inside.error() > LEAST_RATIO * outside.error()).then(|| standard_errors([inside.error(), outside.error()]));
    let is_biased = biased.is_some_and(|it| it > SIGNIFICANT);
    let larger = biased.into_iter().chain(worse).reduce(f64::max)?;
    larger.is_finite().then_some((larger, is_biased))
}
